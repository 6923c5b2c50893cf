"""Step two of the gate: resolve a command's arguments, and check all that they name."""

from ...catalog.entry import Entry
from ...catalog.shapes import takes_list
from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import Json, Parameter
from ...pace import pace
from ...policy.capabilities import Capability
from ...policy.decision import Needs
from ...policy.reach import Reach
from ...specs.effects import added_by_arguments
from ...specs.parameters import is_main_player, role_of
from ...specs.spec import Role, Sound
from ...text.quoting import quoted
from ..context import CallContext
from ..own import Created, OwnQueue
from ..plan import BoundStep
from . import locations, media, records
from .ceiling import bind_ceiling
from .contents import bind_contents
from .players import bind_player, bind_player_keys, bind_rooms, group_of
from .playlists import bind_playlist_change
from .settings import bind_settings
from .sources import bind_source_parameter, spread_domains
from .target import bind_target
from .volume import bind_announcement, bind_volume


async def bind(
    context: CallContext, entry: Entry, arguments: dict[str, Json]
) -> tuple[BoundStep, CallContext]:
    """Bind normalised arguments. Acting as another user narrows the context that comes back."""
    step = BoundStep(
        entry, dict(arguments), Needs(entry.effect.capabilities), (entry.name, arguments)
    )
    if other := entry.spec.runs_as:
        step.entry = entry = (
            context.services.catalog.find(other.command, context.caller.user) or entry
        )
        step.arguments = {new: arguments[old] for old, new in other.parameters.items()}
    context = await _bind_user(context, step)
    await media.spread_uri(context, step)
    for parameter in entry.command.parameters:
        await _bind_parameter(context, step, parameter)
    defaults = {parameter.name: parameter.default for parameter in entry.command.parameters}
    step.needs |= Needs(added_by_arguments(entry.name, defaults | step.arguments))
    await media.check_item(context, step)
    await bind_playlist_change(context, step)
    await bind_contents(context, step)
    spec = entry.spec
    if spec.target_query:
        await bind_target(context, step, spec.target_query)
    if spec.settings:
        await bind_settings(context, step, spec.settings)
    if spec.sound is Sound.ANNOUNCES:
        bind_announcement(context, step)
    if spec.volume:
        command = await bind_volume(context, step, spec.volume)
        step.entry = context.services.catalog.find(command, context.caller.user) or entry
    if spec.all_sources and context.reach.sources is not None:
        sources = [each.id for each in context.providers.values() if each.type == "music"]
        step.arguments[spec.all_sources] = step.arguments.get(spec.all_sources) or sources
    bind_ceiling(context, step)
    return step, context


async def _bind_parameter(context: CallContext, step: BoundStep, parameter: Parameter) -> None:
    name = parameter.name
    role = role_of(step.command, name)
    given = step.arguments.get(name)
    if isinstance(given, Created):
        return
    if role is Role.SOURCE and given and takes_list(step.entry.fields[name].schema):
        given = spread_domains(context, step, name, given)
    if role is None:
        if not step.spec.needs:
            await records.check_unexamined(context, step, given)
    elif given is None:
        if is_main_player(step.command, name):
            step.arguments[name] = bind_player(context, step, name, role, None)
    elif role is Role.ROOMS:
        step.arguments[name] = bind_rooms(context, step, given)
    elif isinstance(given, OwnQueue):
        step.arguments[name] = bind_player(context, step, name, Role.PLAYER, given.player_id)
    elif role is Role.PLAYER and isinstance(given, dict):
        step.arguments[name] = bind_player_keys(context, step, name, given)
    elif isinstance(given, list):
        step.arguments[name] = bound = []
        for each in given:
            bound.append(await _bind_value(context, step, parameter, role, each))
            await pace()
    else:
        step.arguments[name] = await _bind_value(context, step, parameter, role, given)


async def _bind_value(  # noqa: C901 - one branch for each role
    context: CallContext, step: BoundStep, parameter: Parameter, role: Role, given: Json
) -> Json:
    match role:
        case Role.PLAYER | Role.QUEUE:
            return bind_player(context, step, parameter.name, role, str(given))
        case Role.SOURCE:
            return bind_source_parameter(context, step, parameter.name, str(given))
        case Role.START_ITEM if isinstance(given, str) and ":" not in given:
            return given
        case Role.MEDIA | Role.START_ITEM:
            return await media.bind_media(context, step, parameter, given)
        case Role.LIBRARY_ID:
            return await media.bind_library_id(context, step, parameter, given)
        case Role.WEB_URL:
            return locations.bind_web_url(step, str(given))
        case Role.BROWSE_PATH:
            return locations.bind_browse_path(context, step, given)
        case Role.PLAYLIST_TEXT:
            await records.check_playlist_text(context, step, given)
        case Role.PLAYER_INPUT if player := context.all_players.get(
            context.host.home.resolve_player_id(str(given))
        ):
            # That player's queue sounds on its whole group.
            step.needs |= Needs(players=frozenset(group_of(context, player)))
            if step.spec.sound and player.id != step.arguments.get("player_id"):
                step.need(Capability.CONTROL_PLAYBACK)  # MA plays or transfers that queue
        case Role.RECORD | Role.PLAYER_INPUT:
            return await records.bind_record(context, step, given)
        case Role.SHARED_WITH:
            user = await context.host.accounts.get_user(str(given))
            if user is None:
                raise InvalidArguments(f"There is no user {quoted(given)}.")
            step.needs |= Needs(other_users=frozenset({user.username}))
            return user.id
    return given


async def _bind_user(context: CallContext, step: BoundStep) -> CallContext:
    """Resolve whom the command acts as. Both users' limits then apply."""
    declared = {parameter.name for parameter in step.entry.command.parameters}
    named = [name for name in step.arguments if role_of(step.command, name) is Role.USER]
    me, host = context.caller.user, context.host
    for name in named:
        given = str(step.arguments[name] if name in declared else step.arguments.pop(name))
        if given in (me.id, me.username):
            continue
        may = me.is_admin or host.registry.may_impersonate(me)
        other = await host.accounts.get_user(given) if may else None
        if other is None or other.is_system or not host.registry.permits(other, step.entry.command):
            raise NotFoundOrForbidden(f"You cannot run this as the user {quoted(given)}.")
        if name in declared:
            step.arguments[name] = other.username
        else:
            step.acting_as = other
        step.needs |= Needs(other_users=frozenset({other.username}))
        reach = context.reach & Reach.of(other, context.all_providers)
        context = context.renewed(reach)
    return context
