"""Turning what a kernel says that it displayed into notebook outputs that are safe to show."""

import re
from typing import TYPE_CHECKING, Any

import nh3

if TYPE_CHECKING:  # The pages use this module, and `lab` would bring pandas and matplotlib.
    from course_utils.lab.calls import Failure

Output = dict[str, Any]

KEPT = ("text/plain", "text/html", "image/png", "image/jpeg")
# What an output costs to keep even when it is empty.
OVERHEAD = 100
SAVED = "(As saved by the student. The grader did not run all of this cell.)"


def notebook_outputs(items: list[Any], failure: "Failure | None") -> list[Output]:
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


def saved_outputs(stored: list[Any], room: int) -> list[Output]:
    """What a submitted cell says that it showed, as far as it fits in `room` characters."""
    items: list[Any] = []
    for output in stored:
        match output:
            case {"data": dict(bundle)}:
                data = {mime: _text(bundle[mime]) for mime in KEPT if mime in bundle}
            case {"ename": kind, "evalue": message}:
                data = {"text/plain": f"{kind}: {message}"}
            case {"text": text}:
                data = {"text/plain": _text(text)}
            case _:
                continue
        room -= OVERHEAD + sum(map(len, data.values()))
        if room < 0:
            break
        items.append(["display", data])
    return notebook_outputs([["text", SAVED], *items], None) if items else []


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


def _text(value: object) -> str:
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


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
