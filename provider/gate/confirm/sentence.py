"""Fill a spec's sentence with the names of one call's music, rooms and values."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ...host.interface import HostError, Json, MediaRecord, MediaRef
from ...policy.capabilities import Capability
from ...policy.reach import SHARED_SOURCES
from ...results.patterns import MARKER
from ...specs.families.library import LIBRARY_TYPES, SPOKEN_TYPES
from ...specs.parameters import item_parameters, role_of
from ...specs.spec import Risk, Role
from ...text.quoting import counted, quoted, series
from ...text.secret_names import is_secret_name
from ..bind.media import item_type_of, source_item
from ..bind.updates import differences
from ..bind.uris import existing_item, library_item, uri_of
from ..context import CallContext
from ..plan import BoundStep
from .picked_rows import MOST_NAMED

_CONTENTS = {"album": ", with all its tracks", "artist": ", with all their albums and tracks"}
_ON_SOURCES = (*LIBRARY_TYPES, *SPOKEN_TYPES)
_ITEM_ROLES = (Role.MEDIA, Role.LIBRARY_ID, Role.ITEM_ID)
_PLAYER_ROLES = (Role.PLAYER, Role.QUEUE, Role.ROOMS)
_LABELS: dict[Role | None, str] = {Role.SOURCE: "source", **dict.fromkeys(_PLAYER_ROLES, "player")}
_MOST_VALUES = 20
_SLOT = re.compile(r"{(\w+)}")
_OPTIONAL = re.compile(r"\[(.*?)\]")
_HOST = re.compile(r"https?://(?:[^\s/?#]*@)?([\w.:\[\]-]{1,260})", re.IGNORECASE)


async def sentence_for(context: CallContext, step: BoundStep, rows: str) -> str:
    """Say what a direct call does. Every argument shows, so that nothing is agreed to unseen."""
    # Binding adds `overwrite` to an update that only renames.
    if step.arguments.get("overwrite") and not step.asked[1].get("overwrite"):
        item = await _item(context, step.media[0])
        return f"Rename {item} to {quoted(step.arguments['update']['name'])}"
    defaults = {each.name: each.default for each in step.entry.command.parameters}
    given = {name: each for name, each in defaults.items() if each is not None} | step.arguments
    template, used = _template(step, given)
    values = {
        name: await _value(context, step, name, each)
        for name, each in given.items()
        if name in step.arguments or f"{{{name}}}" in template
    }
    slots = {name: text for name, text in values.items() if given[name] is not None}
    slots |= await _slots(context, step, template, values) | {"rows": rows}
    template = _OPTIONAL.sub(lambda part: part[1] * _is_filled(part[1], slots), template)
    # Another version of MA may have other parameters than the sentence expects.
    if not template or not _is_filled(template.replace("{contents}", ""), slots):
        slots |= await _slots(context, step, "", values) | {"command": step.command}
        slots["summary"] = quoted(slots["summary"])
        targets = " and ".join(f"{{{name}}}" for name in ("items", "players") if slots[name])
        template, used = "Use {summary} ({command})" + f" on {targets}" * bool(targets), set()
    details = list(_details(step, used | set(_SLOT.findall(template)), values, slots))
    return template.format_map(slots) + (f" ({'; '.join(details)})" if details else "")


def _template(step: BoundStep, given: Mapping[str, Json]) -> tuple[str, set[str]]:
    """Choose the sentence, and return the argument that the choice stands for."""
    for (name, value), text in step.spec.says_if.items():
        if given.get(name) == value:
            return text, {name}
    return step.spec.says, set()


def _is_filled(text: str, slots: Mapping[str, str]) -> bool:
    return all(map(slots.get, _SLOT.findall(text)))


async def _slots(
    context: CallContext, step: BoundStep, template: str, values: Mapping[str, str]
) -> dict[str, str]:
    refs = list(step.media)
    for name in _SLOT.findall(template):
        given = step.arguments.get(name)
        for each in given if isinstance(given, list) else [given]:
            if (ref := _ref(step, name, each)) in refs:
                refs.remove(ref)
    items = [await _item(context, ref) for ref in refs[:MOST_NAMED]]
    players = [
        text
        for name, text in values.items()
        if role_of(step.command, name) in _PLAYER_ROLES and step.arguments.get(name)
    ]
    if step.target_player_id and "{players}" in template:
        players.append(quoted(_get_player_label(context, step.target_player_id)))
    with_contents = refs if step.arguments.get("recursive", True) else []
    return {
        "items": series(items + [""] * (len(refs) - len(items)), MOST_NAMED),
        "players": series(players),
        "contents": "".join(_CONTENTS.get(ref.media_type, "") for ref in with_contents),
        "item_type": step.spec.item_type.replace("radio", "radio station"),
        "summary": step.entry.summary.removesuffix("."),
    }


def _details(
    step: BoundStep, used: set[str], values: Mapping[str, str], slots: Mapping[str, str]
) -> Iterator[str]:
    """Yield the arguments that the sentence leaves out."""
    said = set(used)
    if step.media:
        said |= {"media_type", *filter(None, item_parameters(step.entry.command) or ())}
    if "rows" in used and step.spec.rows:
        said.add(step.spec.rows.parameter)
    if "players" in used and step.spec.target_query:
        said.update(step.spec.target_query.parameters)
    if "instance_id" in used:
        said.add("provider_domain")
    if slots["items"] and "items" not in used:
        yield f"about {slots['items']}"
    for name in step.arguments:
        role = role_of(step.command, name)
        is_item = role in _ITEM_ROLES and bool(step.media)
        is_player = role in _PLAYER_ROLES and "players" in used
        if not (name in said or is_item or is_player or role is Role.USER):
            yield f"{_LABELS.get(role) or name.replace('_', ' ')}: {values[name]}"


def _ref(step: BoundStep, name: str, value: Json) -> MediaRef | None:
    """Return the item that an argument names, if it is one that a sentence can name by itself."""
    role = role_of(step.command, name)
    if role is Role.LIBRARY_ID:
        return MediaRef("library", item_type_of(step, name) or "unknown", str(value))
    starts = (ref for ref in step.media if role is Role.START_ITEM and uri_of(ref) == value)
    return next(starts, None)


async def _value(context: CallContext, step: BoundStep, name: str, value: Json) -> str:
    role = role_of(step.command, name)
    if role is Role.MEDIA:
        return ""  # always in {items}
    if isinstance(value, list):
        shown = [await _value(context, step, name, each) for each in value[:_MOST_VALUES]]
        return series(shown + [""] * (len(value) - len(shown)), _MOST_VALUES)
    if is_secret_name(name):
        return MARKER
    if name == "update" and step.spec.loses is Risk.RECORD_UPDATED:
        record = await existing_item(context, step.media[0])
        changes = differences(record.raw, value, clears=bool(step.arguments.get("overwrite")))
        value = {key: new for key, _, new in changes}
    if isinstance(value, dict) and role is Role.PLAYER:
        value = {_get_player_label(context, key): each for key, each in value.items()}
    if isinstance(value, dict):
        return await _pairs(context, step, value, len(value) if name == "values" else _MOST_VALUES)
    if value is not None and (ref := _ref(step, name, value)):
        return await _item(context, ref)
    return await _name(context, role, value) or _plain(value)


def _get_player_label(context: CallContext, player_id: str) -> str:
    may_read = context.may_read(Capability.QUERY_PLAYERS) and player_id in context.players
    return context.players[player_id].name if may_read else player_id


async def _name(context: CallContext, role: Role | None, value: Json) -> str | None:
    """Return the name behind the id of a player, a source or a user."""
    if role in _PLAYER_ROLES and value in context.players:
        may_read = context.may_read(Capability.QUERY_PLAYERS)
        return quoted(context.players[value].name) if may_read else None
    if role is Role.SOURCE and value in context.providers:
        return quoted(context.providers[value].name)
    if role is Role.SHARED_WITH and (user := await context.host.accounts.get_user(str(value))):
        return quoted(user.username)
    return None


async def _pairs(
    context: CallContext, step: BoundStep, record: Mapping[str, Json], most: int
) -> str:
    """List an object's values by their keys."""
    pairs = []
    for path, value in _leaves((), record):
        name = await _name(context, role_of(step.command, path[-1]), str(value))
        shown = "a new secret" if _is_secret(step, path) else name or _plain(value)
        pairs.append(f"{quoted(' '.join(path))} to {shown}")
    return series(pairs, most) + _hosts(pairs[most:], "")


def _is_secret(step: BoundStep, path: tuple[str, ...]) -> bool:
    return path[0] in step.secret_keys or any(map(is_secret_name, path))


def _leaves(path: tuple[str, ...], value: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    if isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _leaves((*path, str(key)), each)
    else:
        yield path, value


def _plain(value: Json) -> str:
    """Quote a value. Where an address is cut short, the host that it leads to is added."""
    if value is None or value == []:
        return "none"
    if isinstance(value, int | float):
        return str(value).lower()
    text = series(map(quoted, value)) if isinstance(value, list) else quoted(value)
    return text + _hosts(value, text)


def _hosts(value: Json, shown: str) -> str:
    hosts = dict.fromkeys(host for host in _HOST.findall(str(value)) if host not in shown)
    return f" (at {series(hosts)})" if hosts else ""


async def _item(context: CallContext, ref: MediaRef) -> str:
    record = await _record(context, ref) if context.may_read(Capability.QUERY_LIBRARY) else None
    if record is None:
        return _plain(uri_of(ref))
    text = f"the {ref.media_type.replace('_', ' ')} {quoted(record.name)}"
    if ref.media_type == "playlist" and record.in_library:
        listed = await context.records.contents(ref)
        text += f" ({counted(len(listed or ()), 'track')})"
    return text


async def _record(context: CallContext, ref: MediaRef) -> MediaRecord | None:
    """Ask the library and then the item's source, which is asked anyway when the call runs."""
    record = await library_item(context, ref)
    if record is None and ref.source not in SHARED_SOURCES and ref.media_type in _ON_SOURCES:
        with suppress(HostError):
            record = await source_item(context, ref)
    return record
