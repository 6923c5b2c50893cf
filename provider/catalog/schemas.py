"""The JSON Schemas that clients are given for a command."""

import copy

from ..host.interface import Json
from ..specs.spec import Role
from .entry import Entry
from .fields import PLAYER_ROLES, Field
from .shapes import NULL, Schema, branches, returned_by

_FLAT_KEYWORDS = ("type", "enum", "minimum", "maximum")


def input_schema(entry: Entry, *, may_impersonate: bool) -> Schema:
    """Return the whole schema of a command's arguments."""
    fields = [
        field for field in entry.fields.values() if may_impersonate or field.role is not Role.USER
    ]
    either = entry.filled_by_uri | {"uri"} if entry.filled_by_uri else frozenset()
    schema: Schema = {
        "type": "object",
        "properties": {field.name: _property(field) for field in fields},
        "required": [each.name for each in fields if each.required and each.name not in either],
        "additionalProperties": False,
    }
    if ids := [each.name for each in fields if each.required and each.name in entry.filled_by_uri]:
        schema["anyOf"] = [{"required": ["uri"]}, {"required": ids}]
    return schema


def flat_schema(entry: Entry) -> Schema:
    """Return a schema that every client can convert: one plain type for each argument.

    It has no `user`: nobody acts as another through a direct tool.
    """
    fields = {_flat_name(entry, field): field for field in entry.friendly_fields}
    return {
        "type": "object",
        "properties": {name: _flat_property(field) for name, field in fields.items()},
        "required": [name for name, field in fields.items() if field.required],
    }


def data_schema(entry: Entry) -> Schema | None:
    """Return the outline of what a command returns; None if its annotation does not say."""
    schema = returned_by(entry.command.returns)
    if schema in ({}, NULL):
        return None
    description = "data in full mode, and the names for `fields`. Compact rows are leaner."
    return copy.deepcopy(schema) | {"description": description}


def envelope_schema() -> Schema:
    """Return the schema of every call_tool result."""
    return {
        "type": "object",
        "properties": {
            "command": {"type": "string"},
            "data": {},
            "truncated": {"type": "boolean"},
            "next_cursor": {"type": ["string", "null"]},
            "returned_count": {"type": "integer"},
            "total_count": {"type": ["integer", "null"]},
            "bytes": {"type": "integer"},
            "applied": {"type": "object"},
        },
        "required": ["command", "data", "truncated"],
    }


def _property(field: Field) -> Schema:
    schema = copy.deepcopy(field.schema) | {"description": field.description}
    if _is_worth_showing(field.default, field.schema):
        schema["default"] = field.default
    if field.is_deprecated:
        schema["deprecated"] = True
    if field.example is not None:
        schema["examples"] = [copy.deepcopy(field.example)]
    return schema


def _is_worth_showing(default: Json, schema: Schema) -> bool:
    """Leave out lists, which are long, and any default that could not be sent."""
    if not isinstance(default, bool | int | float | str):
        return False
    if "enum" in schema:
        return default in schema["enum"]
    return "minimum" not in schema or (
        isinstance(default, int | float) and default >= schema["minimum"]
    )


def _flat_name(entry: Entry, field: Field) -> str:
    is_only_player = len({"player", "player_id", "queue_id"} & entry.fields.keys()) == 1
    is_main = field.role in PLAYER_ROLES and field.name in ("player_id", "queue_id")
    return "player" if is_main and is_only_player else field.name


def _flat_property(field: Field) -> Schema:
    holds_objects = all(_holds_objects(each) for each in branches(field.schema))
    if holds_objects:
        return {"type": "string", "description": f"{field.description} Send it as JSON text."}
    return _flat(field.schema) | {"description": field.description}


def _holds_objects(schema: Schema) -> bool:
    if "items" in schema:
        return all(map(_holds_objects, branches(schema["items"])))
    return schema.get("type") == "object"


def _flat(schema: Schema) -> Schema:
    """Choose the alternative that says the most: a list if it comes first, else text."""
    options = [each for each in branches(schema) if each != NULL and not _holds_objects(each)]
    texts = [each for each in options if each.get("type") == "string"]
    chosen = options[0] if options else {}
    if chosen.get("type") == "array":
        return {"type": "array", "items": _flat(chosen.get("items", {}))}
    chosen = texts[0] if texts else chosen
    return {"type": "string"} | {key: chosen[key] for key in _FLAT_KEYWORDS if key in chosen}
