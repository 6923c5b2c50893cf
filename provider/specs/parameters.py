"""Which parameters name a player, a source, media or a user, and so must be checked."""

from functools import lru_cache

from ..host.interface import Command
from .lookup import spec_of
from .spec import Role

_OTHERS_HISTORY = "Only your own listening history is available."
_REFUSALS = {
    "userid": _OTHERS_HISTORY,
    "user_id": _OTHERS_HISTORY,
    "user_ids": _OTHERS_HISTORY,
    "users": _OTHERS_HISTORY,
    "all_users": _OTHERS_HISTORY,
    "provider_instance_id": "It would change the listening history of that source's owner.",
    "radio_mode": "To play a station, give its URI as media. For an endless mix, play something "
    "and switch on player_queues/autoplay.",
    "return_type": "Music Assistant would evaluate it as code.",
}

# What a name means in any command, known or not, unless its spec says otherwise.
_ANYWHERE: dict[Role, str] = {
    Role.PLAYER: "player player_id player_ids target_player player_ids_to_add player_ids_to_remove",
    Role.QUEUE: "queue_id",
    Role.SOURCE: """
        provider providers provider_filter provider_domain provider_instance provider_instance_id
        provider_instance_id_or_domain provider_instance_or_domain instance_id aa_domain
        instance_id_or_domain preferred_provider_instances match_providers destination_provider
        reachable_via""",
    Role.MEDIA: "media media_item uri uris",
    Role.START_ITEM: "start_item",
    Role.ITEM_ID: "item_id provider_item_id",
    Role.LIBRARY_ID: """
        db_id db_playlist_id library_item_id media_id genre_id genre_ids target_genre_id""",
    Role.WEB_URL: "url",
    Role.PLAYLIST_TEXT: "m3u_data",
    Role.RECORD: "update mapping values config rules",
    Role.USER: "user username",
    Role.SHARED_WITH: "owner shared_users",
    Role.REFUSED: "userid user_id user_ids users all_users radio_mode return_type",
}
_SUFFIXES = {
    "_player_id": Role.PLAYER,
    "_player_ids": Role.PLAYER,
    "_queue_id": Role.QUEUE,
    "_uri": Role.MEDIA,
    "_url": Role.WEB_URL,
}

_SOURCE_OF_ITEM = ("provider", "provider_instance_id", "provider_instance_id_or_domain")
# MA compares these with instance ids alone, so a domain would match nothing.
_INSTANCES_ONLY = (
    "instance_id",
    "provider_filter",
    "preferred_provider_instances",
    "reachable_via",
)

_BY_NAME = {name: role for role, names in _ANYWHERE.items() for name in names.split()}


@lru_cache(maxsize=4096)
def role_of(command: str, parameter: str) -> Role | None:
    """Return a parameter's role; None for a plain value."""
    if parameter in (roles := spec_of(command).roles):
        return roles[parameter]
    by_suffix = (role for suffix, role in _SUFFIXES.items() if parameter.endswith(suffix))
    return _BY_NAME.get(parameter) or next(by_suffix, None)


def needs_instance(command: str, parameter: str) -> bool:
    """Say whether a SOURCE parameter works only with an instance id."""
    return parameter in _INSTANCES_ONLY or spec_of(command).instance_ids_only


def refusal(parameter: str) -> str:
    """Say why a REFUSED parameter is."""
    return _REFUSALS[parameter]


def is_main_player(command: str, parameter: str) -> bool:
    """Say whether the parameter may be left out in favour of the default or playing player."""
    is_main = parameter in ("player_id", "player_id_override", "queue_id", "source_queue_id")
    return is_main and bool(spec_of(command).implies_player)


def item_parameters(command: Command) -> tuple[str, str | None] | None:
    """Return the parameter that holds the command's item, and the one that holds its source."""
    roles = [(each.name, role_of(command.name, each.name)) for each in command.parameters]
    item = next((name for name, role in roles if role is Role.ITEM_ID), None)
    sources = [name for name, role in roles if role is Role.SOURCE and name in _SOURCE_OF_ITEM]
    if item and sources:
        return item, sources[0]
    # `genre` only narrows a listing.
    library_ids = [name for name, role in roles if role is Role.LIBRARY_ID and name != "genre"]
    # Where a command takes both a genre's id and an item's, `uri` stands for the item.
    library_ids = ["media_id"] if "media_id" in library_ids else library_ids
    return (library_ids[0], None) if len(library_ids) == 1 else None


def uri_fills(command: Command) -> frozenset[str]:
    """Return the parameters that one `uri` argument can stand in for."""
    names = {parameter.name for parameter in command.parameters}
    held = item_parameters(command)
    if held is None or "uri" in names:
        return frozenset()
    return frozenset(name for name in (*held, "media_type") if name in names and name)
