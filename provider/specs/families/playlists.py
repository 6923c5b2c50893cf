"""Playlists and smart playlists."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import ArgumentRule, Harmless, Inference, Risk, Role, RowArgument, Spec, UndoKind

PLAYLIST_ROWS = "music/playlists/playlist_tracks"
LIST_PLAYLISTS = "music/playlists/library_items"
SET_ACCESS = "music/playlists/set_access"
REMOVE_LIBRARY_ITEM = "music/library/remove_item"

_read = partial(Spec, needs=(Cap.QUERY_LIBRARY,))
_edit = partial(Spec, needs=(Cap.EDIT_PLAYLISTS,), loses=Harmless.ADDS)
_move = partial(_edit, shifts_rows=True, loses=Harmless.MOVES, undo=UndoKind.PLAYLIST_EDIT)
_delete = partial(Spec, needs=(Cap.DELETE_PLAYLISTS,))

SPECS = (
    Spec(
        "music/playlists/** smart_playlists/**",
        inference=Inference(Cap.QUERY_LIBRARY, None, Cap.EDIT_PLAYLISTS, Cap.DELETE_PLAYLISTS),
    ),
    Spec("smart_playlists/**", roles={"playlist_id": Role.LIBRARY_ID}),
    _read(PLAYLIST_ROWS, "List the tracks of {items}", reads_from_start=True),
    _read("music/playlists/export_playlist", "Export {items}", whole_server=True),
    _read("smart_playlists/count_tracks", "Count the tracks that fit these rules: {rules}"),
    _read("smart_playlists/preview_tracks", "List the tracks that fit these rules: {rules}"),
    _read("smart_playlists/list", "List the smart playlists and their rules"),
    _read("smart_playlists/get_rules", "Read the rules of {items}"),
    _edit(
        "music/playlists/create_playlist",
        "Create the playlist {name}[ on {provider_instance_or_domain}]",
        aliases={"provider_instance_id": "provider_instance_or_domain"},
        undo=UndoKind.NEW_PLAYLIST,
    ),
    _edit(
        "player_queues/save_as_playlist",
        "Save the queue of {players} as the playlist {name}",
        undo=UndoKind.NEW_PLAYLIST,
    ),
    _edit("music/playlists/import_playlist", "Import a playlist[ of {items}]"),
    _edit(
        "music/playlists/migrate_playlist",
        "Copy {items} to {destination_provider}[ as {name}]",
        takes_contents=True,
    ),
    _edit("smart_playlists/create", "Create the smart playlist {name}[, with the rules {rules}]"),
    _edit(
        "smart_playlists/generate",
        "Create the playlist {name}[, of the tracks that fit these rules: {rules}]",
        undo=UndoKind.NEW_PLAYLIST,
    ),
    _edit(
        "smart_playlists/update_rules",
        "Replace the rules of {items}[ with {rules}]",
        loses=Risk.RULES_REPLACED,
    ),
    _edit(
        "music/playlists/update",
        rules=(ArgumentRule("overwrite", Cap.DELETE_PLAYLISTS),),
        loses=Risk.RECORD_UPDATED,
    ),
    _edit(
        SET_ACCESS,
        "Set the sharing of {items} to {sharing}",
        loses=Harmless.SETS,
        undo=UndoKind.PLAYLIST_ACCESS,
    ),
    _edit(
        "music/playlists/add_playlist_tracks",
        "Add {items} to {db_playlist_id}",
        aliases={"track_uri": "uris"},
        opens="uris",
        undo=UndoKind.PLAYLIST_ADDITION,
    ),
    _edit(
        "player_queues/add_to_playlist",
        "Add the queue of {players} to {items}",
        undo=UndoKind.PLAYLIST_ADDITION,
    ),
    _move(
        "music/playlists/move_playlist_track",
        "Move {rows} to position {to_position} of {db_playlist_id}",
        rows=RowArgument("playlist", "from_position", "move"),
        roles={"uri": Role.ROW_GUARD},
    ),
    _move(
        "music/playlists/move_playlist_tracks",
        "Move {rows} within {db_playlist_id}[, to position {to_position}]",
        rows=RowArgument("playlist", "positions", "move"),
        roles={"uris": Role.ROW_GUARD},
    ),
    _delete(
        "music/playlists/remove_playlist_tracks",
        "Remove {rows} from {db_playlist_id}",
        aliases={"positions": "positions_to_remove"},
        roles={"uris": Role.ROW_GUARD},
        rows=RowArgument("playlist", "positions_to_remove", "remove"),
        shifts_rows=True,
        undo=UndoKind.PLAYLIST_EDIT,
    ),
    _delete("music/playlists/remove", undo=UndoKind.PLAYLIST_DELETION),
)
