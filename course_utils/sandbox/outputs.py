"""Turning what a kernel says that it displayed into notebook outputs that are safe to show."""

import re
from typing import Any

import nh3

from course_utils.lab.calls import Failure

Output = dict[str, Any]


def notebook_outputs(items: list[Any], failure: Failure | None) -> list[Output]:
    """Text, pictures and inert HTML survive. Scripts, SVG and widgets do not."""
    outputs: list[Output] = []
    for item in items:
        match item:
            case ["text", *parts]:
                text = "".join(part for part in parts if isinstance(part, str))
                outputs.append({"output_type": "stream", "name": "stdout", "text": text})
            case ["display", dict(bundle)]:
                outputs.append(display_output(_safe(bundle)))
            case ["result", dict(bundle)]:
                outputs.append(result_output(_safe(bundle)))
    if failure:
        outputs.append(error_output(failure.kind, failure.message, failure.line))
    return outputs


def display_output(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def result_output(data: dict[str, str]) -> Output:
    return {**display_output(data), "output_type": "execute_result", "execution_count": None}


def error_output(kind: str, message: str, details: str = "") -> Output:
    lines = [*details.splitlines(), f"{kind}: {message}"]
    return {"output_type": "error", "ename": kind, "evalue": message, "traceback": lines}


def picture_of(value: object) -> str:
    """`value` if it is base64, which cannot break out of an HTML attribute, or else nothing."""
    return value if isinstance(value, str) and re.fullmatch(r"[A-Za-z0-9+/=\n]+", value) else ""


def _safe(bundle: dict[str, Any]) -> dict[str, str]:
    data = {"text/plain": str(bundle.get("text/plain", ""))}
    if isinstance(html := bundle.get("text/html"), str):
        # No image, so that a page never fetches anything for a student.
        valid = html.encode(errors="replace").decode()
        data["text/html"] = nh3.clean(valid, tags=nh3.ALLOWED_TAGS - {"img"})
    for mime in ("image/png", "image/jpeg"):
        if picture := picture_of(bundle.get(mime)):
            data[mime] = picture
    return data
