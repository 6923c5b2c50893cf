"""Suggestions for the arguments of resource templates and prompts."""

from mcp import types

from ...errors import GatewayError
from ...gate.own import Reader
from .components import ComponentProvider
from .failures import serving
from .resources import CAPABILITIES
from .tool_context import current_request

_MOST = 100  # the protocol's limit
_LIBRARY_MATCHES = 20
_MAX_TYPED = 200


async def complete(
    components: ComponentProvider,
    reference: types.PromptReference | types.ResourceTemplateReference,
    argument: types.CompletionArgument,
    _context: types.CompletionContext | None,
) -> types.Completion:
    """Answer `completion/complete`."""
    request, values = current_request(), []
    with serving(request):
        reader = request.gate.reader(request.caller)
        if isinstance(reference, types.PromptReference):
            prompt = components.prompts[reference.name]
            if any(each.name == argument.name and each.is_player for each in prompt.places):
                values = list(dict.fromkeys(_players(reader, "player", argument.value).values()))
        elif any(each.uri_template == reference.uri for each in components.resources.templates):
            values = await _template_values(reader, reference.uri, argument.name, argument.value)
    return types.Completion(values=values[:_MOST], has_more=len(values) > _MOST)


async def _template_values(reader: Reader, template: str, argument: str, typed: str) -> list[str]:
    """Complete an id from its beginning, or from a part of the name that goes with it."""
    scheme, _, path = template.partition("://")
    if f"{{{argument}}}" in path and scheme in CAPABILITIES:
        return list(_players(reader, scheme, typed))
    if scheme == "library" and argument == "id":
        return await _library_ids(reader, path.partition("/")[0], typed)
    if scheme == "catalog" and argument == "limit":
        return [each for each in ("10", "25", "50") if each.startswith(typed)]
    return []


def _players(reader: Reader, kind: str, typed: str) -> dict[str, str]:
    if not reader.allows(CAPABILITIES[kind]):
        return {}
    wanted = typed.strip().casefold()
    # Matched after redaction, or the suggestions could spell a secret out.
    shown = {
        reader.scrub(each.id): reader.scrub(each.name)
        for each in reader.players().values()
        if each.enabled and each.is_room
    }
    return {
        key: name
        for key, name in shown.items()
        if key.casefold().startswith(wanted) or wanted in name.casefold()
    }


async def _library_ids(reader: Reader, kind: str, typed: str) -> list[str]:
    typed = typed.strip()
    if len(typed) > _MAX_TYPED:
        return []
    command = f"music/{kind}s/library_items"
    try:
        named = await reader.read(command, search=typed or None, limit=_LIBRARY_MATCHES)
        # MA cannot search by id, so digits are matched against its first rows.
        first = await reader.read(command, limit=_MOST) if typed.isdecimal() else []
    except GatewayError:
        return []
    by_id = [row for row in first if str(row["item_id"]).startswith(typed)]
    return list(dict.fromkeys(str(row["item_id"]) for row in (*by_id, *named)))
