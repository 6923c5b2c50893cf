"""MA's command handlers as `Command` records, and the other way round."""

import inspect
import operator
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping, Sequence
from functools import reduce
from types import GenericAlias, NoneType, UnionType
from typing import Any, ForwardRef, Literal, TypeAliasType, TypeVar, Union, get_args, get_origin

import orjson
from music_assistant.helpers.api import APICommandHandler
from music_assistant.helpers.json import json_dumps
from music_assistant_models.config_entries import ConfigValueType
from music_assistant_models.media_items import MediaItemType

from .interface import Command, Json, Parameter
from .metadata_refresh import REFRESH_PARAMETER

_ALIASES = {"ConfigValueType": ConfigValueType, "MediaItemType": MediaItemType}
_CONTAINERS = (list, tuple, set, frozenset, dict, Sequence, Iterable, Mapping)
_EMPTY = inspect.Parameter.empty


def describe(name: str, handler: APICommandHandler) -> Command:
    """Describe a handler, with every annotation resolved to a real type."""
    # The media controllers share one generic base class, whose methods MA registers for each.
    owner = handler.target.__self__ if inspect.ismethod(handler.target) else None
    required = handler.required_scope or ()
    scopes = required if isinstance(required, tuple) else (required,)
    declared = handler.signature.parameters.values()
    parameters = (
        Parameter(
            each.name,
            _resolve(handler.type_hints.get(each.name, Any), owner),
            required=each.default is _EMPTY,
            default=False if each.name == REFRESH_PARAMETER else _json_default(each.default),
        )
        for each in declared
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    )
    return Command(
        name,
        doc=inspect.getdoc(handler.target) or "",
        parameters=tuple(each for each in parameters if not _names_a_type(each.annotation)),
        returns=_one_list(_resolve(handler.type_hints.get("return", Any), owner)),
        scopes=tuple(map(str, scopes)),
        authenticated=handler.authenticated,
        alias=handler.alias,
        variadic=any(each.kind is each.VAR_POSITIONAL for each in declared),
        allows_impersonation=handler.allow_impersonation,
    )


def signature_of(command: Command) -> inspect.Signature:
    """Return the signature under which MA's own API offers one of the plugin's commands."""
    parameters = [
        inspect.Parameter(
            each.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=_EMPTY if each.required else each.default,
            annotation=_plain(each.annotation),
        )
        for each in command.parameters
    ]
    return inspect.Signature(parameters, return_annotation=_plain(command.returns))


def without_none(annotation: Any) -> Any:
    """Return an optional type's other members."""
    members = [each for each in _members(annotation) if each is not NoneType]
    return reduce(operator.or_, members) if members else annotation


def _resolve(hint: Any, owner: Any) -> Any:
    if isinstance(hint, ForwardRef):
        hint = hint.__forward_arg__
    if isinstance(hint, str):
        return _ALIASES.get(hint, Any)
    if isinstance(hint, TypeAliasType):
        # A recursive alias would never end, so what it holds is left as it is.
        return hint.__value__
    if isinstance(hint, TypeVar):
        is_item = hint.__name__ == "ItemCls" and hasattr(owner, "item_cls")
        return owner.item_cls if is_item else _resolve(hint.__bound__ or Any, owner)
    return _resolve_members(hint, owner)


def _resolve_members(hint: Any, owner: Any) -> Any:
    origin = get_origin(hint)
    if origin in (AsyncGenerator, AsyncIterator):
        return GenericAlias(list, (_resolve(get_args(hint)[0], owner),))
    is_union = origin in (Union, UnionType)
    is_container = origin in _CONTAINERS or (inspect.isclass(origin) and issubclass(origin, list))
    if not is_union and not is_container:
        return hint
    members = tuple(_resolve(each, owner) for each in get_args(hint))
    if is_union:
        return reduce(operator.or_, members)
    return GenericAlias(origin if origin in _CONTAINERS else list, members)


def _one_list(returns: Any) -> Any:
    """Listings declare a union of lists, of which the first is the default."""
    members = _members(returns)
    return members[0] if all(get_origin(each) is list for each in members) else returns


def _plain(hint: Any) -> Any:
    """Reduce a type to what MA's parser and API documentation can read. The gate checks more."""
    origin, members = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        # MA would silently turn a value that fits no member into null.
        rest = without_none(hint)
        return Any if len(_members(rest)) > 1 else _plain(rest)
    if origin is Literal:
        return _plain(type(members[0]))
    if origin is list and (item := _plain(members[0])) is not Any:
        return GenericAlias(list, (item,))
    return hint if hint in (str, int, float, bool) else Any


def _members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _names_a_type(annotation: Any) -> bool:
    """Return whether the parameter takes a class, which JSON cannot express."""
    return any(type in (each, get_origin(each)) for each in _members(annotation))


def _json_default(default: Any) -> Json:
    try:
        return None if default is _EMPTY else orjson.loads(json_dumps(default))
    except TypeError:
        return None  # A sentinel, which stands for "not given".
