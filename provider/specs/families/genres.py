"""Genres, their other names, and which music belongs to them."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import ArgumentRule, Harmless, Risk, Role, Spec

_read = partial(Spec, needs=(Cap.QUERY_LIBRARY,))
_edit = partial(Spec, needs=(Cap.EDIT_LIBRARY,), loses=Harmless.ADDS)
_delete = partial(Spec, needs=(Cap.DELETE_LIBRARY,))

SPECS = (
    _read(
        "music/genres/{albums,tracks}",
        "List the music of {items}",
        roles={"item_id": Role.LIBRARY_ID},
    ),
    _read("music/genres/overview", "List some music of {items}"),
    _read("music/genres/media_counts", "Count the music of {items}", counts_by_genre=True),
    _read("music/genres/genres_for_media_item", "List the genres of {items}"),
    _read(
        "music/genres/{genre_exclusions_for_media_item,global_exclusions}",
        "List the genres that are excluded[ from {items}]",
    ),
    _read("music/genres/scanner_status", "See whether music is being sorted into genres"),
    _edit(
        "music/genres/add",
        "Add a genre: {item}",
        roles={"item": Role.RECORD},
        loses=Risk.GENRE_REPLACED,
    ),
    _edit("music/genres/add_alias", "Let {items} also go by {alias}"),
    _edit("music/genres/add_media_mapping", "Put {media_id} in {genre_id}"),
    _edit(
        "music/genres/set_image",
        "Set the image of {items}",
        roles={"item_id": Role.LIBRARY_ID},
        loses=Risk.IMAGE_REPLACED,
    ),
    _edit(
        "music/genres/promote_alias",
        "Make {alias} a genre of its own, apart from {items}",
        loses=Harmless.MOVES,
    ),
    _edit(
        "music/genres/restore_defaults",
        "Bring back the standard genres that are missing",
        {("full_restore", True): "Delete all genres, and bring back the standard ones"},
        rules=(ArgumentRule("full_restore", Cap.DELETE_LIBRARY),),
    ),
    _edit("music/genres/scan_mappings", "Sort the music into genres", loses=Harmless.SCHEDULED),
    Spec(
        "music/genres/merge",
        "Merge {genre_ids} into {target_genre_id}",
        needs=(Cap.EDIT_LIBRARY, Cap.DELETE_LIBRARY),
    ),
    # It deletes the item's mapping to the genre, as `remove_media_mapping` does.
    Spec(
        "music/genres/exclude_genre_from_media_item",
        "Take {media_id} out of {genre_id}, and keep it out",
        needs=(Cap.EDIT_LIBRARY, Cap.DELETE_LIBRARY),
    ),
    _delete(
        "music/genres/remove_image",
        "Delete the uploaded image of {items}",
        roles={"item_id": Role.LIBRARY_ID},
    ),
    _delete("music/genres/remove_alias", "Take the name {alias} from {items}"),
    _delete("music/genres/remove_media_mapping", "Take {media_id} out of {genre_id}"),
    _delete("music/genres/remove_genre_exclusion", "Let {media_id} back into {genre_id}"),
    _delete("music/genres/remove_global_exclusion", "Stop excluding {items} from the library"),
)
