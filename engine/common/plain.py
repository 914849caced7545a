"""Frozen values to and from the plain tables of a lesson file, with errors that name the key."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, TypeVar

import msgspec

from engine.common.errors import InputError, unknown
from engine.common.values import Bounds, Named, Value

V = TypeVar("V", bound=Value)
Plain = dict[str, Any]
TYPE_NAMES = {
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list in [ ]",
    "object": "a table",
}


def from_plain(table: object, kind: type[V], where: str) -> V:
    """Return the value that a table states. `where` is the table's key, for messages."""
    fields, hints = dict(converted(table, Plain, where)), _hints(kind)
    check_keys(fields, hints, f"{where} key")
    for name, each in fields.items():
        if hints[name] == Named:
            fields[name] = named(each, f"{where}.{name}")
        elif hints[name] == Bounds | None:
            fields[name] = from_plain(each, Bounds, f"{where}.{name}")
    value: V = converted(fields, kind, where)
    return value


def to_plain(value: Value) -> Plain:
    """Return the table that states a value, without the fields that are at their defaults."""
    hints, plain = _hints(type(value)), msgspec.to_builtins(value)
    return {name: dict(each) if hints[name] == Named else each for name, each in plain.items()}


def named(table: object, where: str) -> Named:
    return tuple(converted(table, dict[str, float], where).items())


def check_keys(table: Plain, known: Collection[str], noun: str) -> None:
    for key in table:
        if key not in known:
            raise unknown(noun, key, known)


def converted(value: object, kind: Any, where: str) -> Any:
    """Convert with msgspec, and put its complaint as someone who edits the file would want it."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).partition(" - at `$")
    key = re.sub(r"\[.*?\]", "", f"{where}{path}").strip(".`")
    if wanted := re.match(r"Expected `(\w+)[^`]*`(.*), got", complaint):
        subject = f"Each entry of {key}" if path.endswith("]`") else key
        raise InputError(f"{subject} must be {TYPE_NAMES.get(wanted[1], wanted[1])}{wanted[2]}.")
    if lacking := re.match(r"Object missing required field `(\w+)`", complaint):
        raise InputError(f"{key} needs {lacking[1]}.")
    if word := re.match(r"Invalid enum value '(.*)'", complaint, re.DOTALL):
        hint = _hints(kind).get(key.rpartition(".")[2]) if isinstance(kind, type(Value)) else kind
        raise unknown(key, word[1], re.findall(r"'([^']+)'", str(hint)))
    raise InputError(f"{key or 'It'} is wrong: {complaint.replace('`', '')}.")


@cache
def _hints(kind: type[Value]) -> dict[str, Any]:
    return {field.encode_name: field.type for field in msgspec.structs.fields(kind)}
