"""What the page may send: a request to the server, or an assistant's file of marks."""

import json
from typing import Any, NoReturn

import fastjsonschema

MAX_COMMENT = 20_000
MAX_POINTS = 10_000


def _record(**fields: Any) -> dict[str, Any]:
    """The JSON schema of an object that has all of these fields."""
    return {"type": "object", "required": list(fields), "properties": fields}


TEXT = {"type": "string", "maxLength": MAX_COMMENT}
YES_OR_NO = {"type": "boolean"}
POINTS = {"type": ["number", "null"], "minimum": 0, "maximum": MAX_POINTS}
SAVE = _record(
    item=TEXT,
    out_of=POINTS,
    time={"type": "number", "minimum": 0, "maximum": 1e15},
    members={"type": "array", "items": _record(id=TEXT, basis=TEXT, revision=TEXT)},
    mark=_record(
        ticks={"type": "array", "maxItems": 100, "items": _record(text=TEXT, on=YES_OR_NO)},
        score=POINTS,
        extra_credit=POINTS,
        comment=TEXT,
        is_flagged=YES_OR_NO,
    ),
)
LINE_POINTS = {"type": "number", "minimum": -MAX_POINTS, "maximum": MAX_POINTS}
# Each request, which a method of Desk answers, and the schema of what it sends.
REQUESTS = {
    "questions": _record(lab=TEXT),
    "question": _record(lab=TEXT, item=TEXT),
    "exhibit": _record(lab=TEXT, item=TEXT),
    "notebook": _record(lab=TEXT, item=TEXT, id=TEXT),
    "save": _record(lab=TEXT, save=SAVE),
    "repoint": _record(lab=TEXT, item=TEXT, line=TEXT, old=LINE_POINTS, new=LINE_POINTS),
}
MARKS_FILE = _record(
    format={"const": 1},
    lab=TEXT,
    marker={"type": "string", "maxLength": 100, "pattern": r"\S"},
    saves={"type": "array", "items": SAVE},
)


def read_json(text: bytes, schema: dict[str, Any]) -> Any:
    """JSON from outside. Raises ValueError, with the place of the fault, unless it fits."""

    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a number")

    try:
        data = json.loads(text, parse_constant=refuse)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise ValueError("it is not JSON, or is cut short") from None
    try:
        fastjsonschema.validate(schema, data)
    except fastjsonschema.JsonSchemaValueException as fault:
        place = str(fault.name).removeprefix("data").removeprefix(".") or "it"
        raise ValueError(f"{place} is not as the marking page writes it") from None
    return data
