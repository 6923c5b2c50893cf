"""Python annotations as small, self-contained JSON Schemas.

The types are only inspected, so a model from any plugin is described like one of MA's own.
Schemas are shared between commands: copy one before changing it.
"""

import dataclasses
import typing
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NewType, TypeAliasType, TypeVar, Union

import orjson

type Schema = dict[str, Any]

NULL: Schema = {"type": "null"}
TEXT: Schema = {"type": "string"}
MEDIA_OBJECT: Schema = {"type": "object", "title": "media item"}

_SCALARS: dict[type, str] = {
    NoneType: "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
}
_MEDIA_FIELDS = frozenset({"item_id", "provider", "media_type", "uri"})
_FALLBACK = "UNKNOWN"
_HOOKS = ("__pre_deserialize__", "__post_serialize__")
_MAX_NESTING = 12
_MAX_MODELS = 100  # in one list, as each is tried against every alternative
# How many levels of models are spelled out, if they fit in so many bytes.
_INPUT_LEVELS, _INPUT_BYTES = 3, 4_000
_OUTPUT_LEVELS, _OUTPUT_BYTES = 1, 1_800


def accepted_by(annotation: Any) -> Schema:
    """Return the schema of a parameter. A media model is one opaque object."""
    return _bounded(annotation, _INPUT_LEVELS, _INPUT_BYTES, is_input=True)


def returned_by(annotation: Any) -> Schema:
    """Return the outline of a result: its fields and their kinds, with nothing demanded."""
    return _bounded(annotation, _OUTPUT_LEVELS, _OUTPUT_BYTES, is_input=False)


def takes_list(schema: Schema) -> bool:
    """Say whether a list is among what a schema accepts."""
    return any(branch.get("type") == "array" for branch in branches(schema))


def branches(schema: Schema) -> list[Schema]:
    """Return a schema's alternatives: itself, if it has none."""
    return list(schema.get("anyOf", (schema,)))


def any_of(schemas: Iterable[Schema]) -> Schema:
    """Return the flat union of schemas, without repeats."""
    unique: list[Schema] = []
    for schema in schemas:
        unique += [branch for branch in branches(schema) if branch not in unique]
    if not unique or {} in unique:
        return {}
    return unique[0] if len(unique) == 1 else {"anyOf": unique}


@dataclasses.dataclass(frozen=True, slots=True)
class _Walk:
    """A position in a type: the levels of models left to spell out, and the nesting so far."""

    levels: int
    is_input: bool
    nesting: int = 0

    def schema(self, annotation: Any) -> Schema:
        if self.nesting > _MAX_NESTING:
            return {}
        inner = _Walk(self.levels, self.is_input, self.nesting + 1)
        origin, members = typing.get_origin(annotation), typing.get_args(annotation)
        if isinstance(annotation, TypeAliasType):
            return inner.schema(annotation.__value__)
        if isinstance(annotation, NewType):
            return inner.schema(annotation.__supertype__)
        if isinstance(annotation, TypeVar):
            return inner.schema(annotation.__bound__ or Any)
        if origin is Annotated:
            return inner.schema(members[0]) | _keywords(members[1:])
        if origin in (Union, UnionType):
            return any_of(map(inner.schema, members))
        if origin is Literal:
            return _choice([each.value if isinstance(each, Enum) else each for each in members])
        kind = NoneType if annotation is None else origin or annotation
        return inner._of_class(kind, members) if isinstance(kind, type) else {}

    def _of_class(self, kind: type, members: tuple[Any, ...]) -> Schema:
        if issubclass(kind, Enum):
            choice = _choice([each.value for each in kind if each.name != _FALLBACK])
            return choice if self.is_input else {k: v for k, v in choice.items() if k == "type"}
        for scalar, name in _SCALARS.items():
            if issubclass(kind, scalar):
                return {"type": name}
        if issubclass(kind, date):
            return {"type": "string", "format": "date" if kind is date else "date-time"}
        if dataclasses.is_dataclass(kind) or typing.is_typeddict(kind):
            return self._of_model(kind)
        if issubclass(kind, Mapping):
            values = self.schema(members[-1]) if members else {}
            return {"type": "object"} | ({"additionalProperties": values} if values else {})
        is_list = kind is Iterable or (issubclass(kind, Collection) and kind is not bytes)
        return self._of_list(kind, members) if is_list else {}

    def _of_list(self, kind: type, members: tuple[Any, ...]) -> Schema:
        if kind is tuple and members and members[-1] is not ...:
            items, count = [self.schema(each) for each in members], len(members)
            return {"type": "array", "prefixItems": items, "minItems": count, "maxItems": count}
        item = self.schema(members[0]) if members else {}
        holds_models = self.is_input and any("properties" in each for each in branches(item))
        return {"type": "array", "items": item} | (
            {"maxItems": _MAX_MODELS} if holds_models else {}
        )

    def _of_model(self, model: type) -> Schema:
        if self.is_input and _is_media(model):
            return MEDIA_OBJECT
        fields = _fields(model) if self.levels else None
        if fields is None:
            return {"type": "object"}
        inner = _Walk(self.levels - 1, self.is_input, self.nesting)
        if not self.is_input:
            outline = {each.name: _kinds(inner.schema(each.type)) for each in fields if each.shown}
            return {"type": "object", "properties": outline}
        properties = {each.name: inner.schema(each.type) for each in fields}
        schema: Schema = {"type": "object", "properties": properties}
        if required := [each.name for each in fields if each.required]:
            schema["required"] = required
        if not _has_computed_keys(model):
            schema["additionalProperties"] = False
        return schema


@dataclasses.dataclass(frozen=True, slots=True)
class _Field:
    name: str
    type: Any
    required: bool
    shown: bool = True


def _bounded(annotation: Any, levels: int, size: int, *, is_input: bool) -> Schema:
    for level in range(levels, -1, -1):
        schema = _Walk(level, is_input).schema(annotation)
        if len(orjson.dumps(schema)) <= size:
            break
    return schema


def _choice(values: list[Any]) -> Schema:
    kinds = dict.fromkeys(type(value) for value in values)
    if not kinds.keys() <= _SCALARS.keys():
        return {}
    return any_of(
        NULL
        if kind is NoneType
        else {"type": _SCALARS[kind], "enum": [each for each in values if type(each) is kind]}
        for kind in kinds
    )


def _keywords(metadata: tuple[Any, ...]) -> Schema:
    """Read `Annotated` extras: text describes, a range bounds, and a dict holds keywords."""
    keywords: Schema = {}
    for extra in metadata:
        if isinstance(extra, str):
            keywords["description"] = extra
        elif isinstance(extra, range):
            keywords |= {"minimum": extra.start, "maximum": extra.stop - 1}
        elif isinstance(extra, dict):
            keywords |= extra
    return keywords


def _kinds(schema: Schema) -> Schema:
    kinds = list(dict.fromkeys(branch.get("type") for branch in branches(schema)))
    return {} if None in kinds else {"type": kinds[0] if len(kinds) == 1 else kinds}


def _is_media(model: type) -> bool:
    names = {each.name for each in _declared(model)}
    return names >= _MEDIA_FIELDS


def _declared(model: type) -> tuple[dataclasses.Field[Any], ...]:
    return dataclasses.fields(model) if dataclasses.is_dataclass(model) else ()


def _has_computed_keys(model: type) -> bool:
    """Say whether the model's JSON may hold keys that are not its fields."""
    own = (each for each in model.__mro__ if not each.__module__.startswith("mashumaro"))
    return any(hook in vars(each) for each in own for hook in _HOOKS)


@lru_cache(maxsize=256)
def _fields(model: type) -> tuple[_Field, ...] | None:
    """Return a model's fields; None if their types name what is not there at run time."""
    try:
        types = typing.get_type_hints(model)
    except NameError, TypeError:
        return None
    if typing.is_typeddict(model):
        required = vars(model)["__required_keys__"]
        return tuple(_Field(name, each, name in required) for name, each in types.items())
    return tuple(
        _field(each, types[each.name]) for each in _declared(model) if not each.name.startswith("_")
    )


def _field(field: dataclasses.Field[Any], annotation: Any) -> _Field:
    # MA's own records may hold the enum's fallback member, so any value of its type is accepted.
    if isinstance(field.default, Enum) and field.default.name == _FALLBACK:
        annotation = type(field.default.value)
    has_default = not (field.default is field.default_factory is dataclasses.MISSING)
    writer = field.metadata.get("serialize")
    return _Field(
        name=field.metadata.get("alias") or field.name,
        type=Any if callable(writer) else annotation,
        required=field.init and not has_default,
        shown=writer != "omit",
    )
