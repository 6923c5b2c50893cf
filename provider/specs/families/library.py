"""The library: looking things up, adding, editing and deleting them, favourites and progress."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import ArgumentRule, Harmless, Inference, Risk, Role, Spec, UndoKind

LIST_TRACKS = "music/tracks/library_items"
FAVOURITES = "music/favorites/*"
LIBRARY_TYPES = ("album", "artist", "audiobook", "genre", "playlist", "podcast", "radio", "track")
SPOKEN_TYPES = ("audiobook", "podcast_episode")

_TYPES = f"music/{{{','.join(LIBRARY_TYPES)}}}s"
# With this argument, MA records the play for the source's owner instead of the caller.
_OWN_HISTORY = {"provider_instance_id": Role.REFUSED}
_OTHER_WORDS = "wider filters or other words, such as the title without its artist"
_ID = {"item_id": Role.LIBRARY_ID}
_DELETES_PLAYLIST = ArgumentRule("media_type", Cap.DELETE_PLAYLISTS, "playlist")

_read = partial(Spec, needs=(Cap.QUERY_LIBRARY,))
_metadata = partial(Spec, needs=(Cap.QUERY_METADATA,))
_edit = partial(Spec, needs=(Cap.EDIT_LIBRARY,), loses=Harmless.ADDS)
_delete = partial(Spec, needs=(Cap.DELETE_LIBRARY,))
_mark = partial(Spec, needs=(Cap.CONTROL_MEDIA,), roles=_OWN_HISTORY)
_favour = partial(Spec, needs=(Cap.EDIT_FAVORITES,), loses=Harmless.SETS, undo=UndoKind.FAVOURITE)

SPECS = (
    Spec(
        "music/**",
        inference=Inference(
            Cap.QUERY_LIBRARY, Cap.CONTROL_MEDIA, Cap.EDIT_LIBRARY, Cap.DELETE_LIBRARY
        ),
        rules=(ArgumentRule("overwrite_existing", Cap.DELETE_LIBRARY),),
        records="stored",
    ),
    Spec(
        "metadata/**",
        inference=Inference(Cap.QUERY_METADATA, None, Cap.EDIT_LIBRARY, Cap.DELETE_LIBRARY),
    ),
    Spec("music/** metadata/**", roles={"item": Role.MEDIA, "track": Role.MEDIA}),
    Spec(
        "music/favorites/**",
        inference=Inference(Cap.QUERY_LIBRARY, None, Cap.EDIT_FAVORITES, Cap.DELETE_FAVORITES),
    ),
    Spec("statistics/**", inference=Inference(Cap.QUERY_LIBRARY)),
    *(Spec(f"music/{each}s/**", item_type=each) for each in LIBRARY_TYPES),
    Spec("music/*/set_access", roles=_ID),
    # Reading.
    _read(f"{_TYPES}/count", "Count the {item_type}s in the library"),
    _read(
        "music/{albums,artists,tracks}/letter_index",
        "Find where each letter starts in the list of {item_type}s",
        roles={"genre": Role.LIBRARY_ID},
        instance_ids_only=True,
    ),
    _read(
        f"{_TYPES}/library_items",
        "List the {item_type}s in the library[ that match {search}]",
        roles={"genre": Role.LIBRARY_ID},
        instance_ids_only=True,
        if_empty=f"Nothing matched. Retrying helps only with {_OTHER_WORDS}.",
    ),
    _read(
        "music/search",
        "Search for {search_query}",
        aliases={"query": "search_query"},
        # MA silently leaves out a source that fails or takes 8 s.
        if_empty="Nothing matched in the sources that answered. One that fails or is slow is not "
        f"reported, so one retry may help; after that, try {_OTHER_WORDS}. For a genre or a "
        "mood, call assistant/play or assistant/pick_tracks.",
    ),
    _read(
        f"{_TYPES}/get music/{{get_library_item,item,item_by_uri,verify_item_uri}}",
        "Look up {items}",
    ),
    _read("music/podcasts/podcast_episode", "Look up {items}", item_type="podcast_episode"),
    _read(
        "music/podcasts/podcast_episode_transcript",
        "Read the transcript of {items}",
        item_type="podcast_episode",
    ),
    _read(f"{_TYPES}/get_collection", "Look up a collection of {item_type}s"),
    _read(f"{_TYPES}/get_by_external_id", "Look up the {item_type} that has the id {external_id}"),
    _read("music/item_by_name", "Look up {name}[ by {artist}]"),
    _read("music/track_by_name", "Look up the track {track_name}[ by {artist_name}]"),
    _read(
        """music/{albums/album,audiobooks/audiobook,podcasts/podcast}_versions
        music/{radios/radio,tracks/track}_versions""",
        "List the versions of {items}",
    ),
    _read(
        "music/albums/album_tracks music/artists/{artist,top}_tracks music/radios/radio_tracks",
        "List the tracks of {items}",
    ),
    _read(
        """music/artists/{artist_albums,artist_appears_on,discography,top_albums}
        music/tracks/track_albums""",
        "List the albums with {items}",
    ),
    _read(
        "music/artists/{artist_albums,artist_appears_on,artist_tracks,discography}_count",
        "Count the albums or tracks of {items}",
    ),
    _read("music/artists/artist_audiobooks", "List the audiobooks of {items}"),
    _read("music/artists/library_artist_types", "List the kinds of artist in the library"),
    _read("music/artists/similar_artists music/tracks/similar_tracks", "Find music like {items}"),
    _read("music/podcasts/podcast_episodes", "List the episodes of {items}"),
    _read("music/radios/export_radios", "Export the radio stations", whole_server=True),
    _read("music/bookmarks", "List the bookmarks[ in {items}]"),
    _read("music/browse", "Browse the music sources[ at {path}]", roles={"path": Role.BROWSE_PATH}),
    _read("music/in_progress_items", "List the audiobooks and episodes that have been started"),
    _read("music/live_sources", "List the live sources[ for {players}]"),
    _read("music/recently_added_tracks", "List the tracks that were added last"),
    _read("music/sort_options", "List the ways to sort music"),
    _read("music/sound_effects", "List the sound effects"),
    _read("ai/search/info", "See whether the AI engine can suggest searches"),
    _read("ai/search/suggestions", "Ask the AI engine what {search_query} may mean"),
    _read("share/item", "Look up the public links of {items}"),
    _read("share/generate", "Make a link that describes {items}"),
    _read("share/resolve", "Look up the item that a shared link describes"),
    _read(
        """statistics/{decade_distribution,genre_distribution,listening_activity,listening_time}
        statistics/{play_count,play_history,plays_over_time,seasonal_wrap,top_items}
        statistics/listening_time_{activity,over_time}""",
        "Read the listening statistics[ of {items}]",
    ),
    _metadata("metadata/get_image_palette", "Look at the colours of a piece of artwork"),
    _metadata("metadata/get_track_lyrics", "Read the lyrics of {items}"),
    _metadata("audio_analysis/wave_form", "Look at the waveform of {items}"),
    _metadata("music/recommendations music/recommendations/items", "List recommended music"),
    _metadata("music/recently_played_items", "List what was played last[ on {players}]"),
    # Progress and favourites.
    _mark(
        "music/mark_played",
        "Mark {items} as played",
        loses=Risk.PROGRESS_REPLACED,
        undo=UndoKind.PLAYED,
    ),
    _mark(
        "music/mark_unplayed",
        "Mark {items} as not played",
        loses=Risk.PLAYS_ERASED,
        undo=UndoKind.UNPLAYED,
    ),
    _favour("music/favorites/add_item", "Add {items} to the favourites"),
    _favour(
        "music/favorites/set_item",
        "Clear the like or dislike of {items}",
        {
            ("favorite", True): "Add {items} to the favourites",
            ("favorite", False): "Mark {items} as disliked",
        },
        rules=(
            ArgumentRule("favorite", Cap.DELETE_FAVORITES, None),
            ArgumentRule("favorite", Cap.DELETE_FAVORITES, False),
        ),
    ),
    _favour(
        "players/add_currently_playing_to_favorites",
        "Add what is on in {players} to the favourites",
        implies_player=True,
        about_current_item=True,
    ),
    Spec(
        "music/favorites/remove_item",
        "Remove {items} from the favourites",
        needs=(Cap.DELETE_FAVORITES,),
        undo=UndoKind.FAVOURITE,
    ),
    # Editing.
    _edit(
        f"{_TYPES}/update",
        "Change {items}[: {update}]",
        rules=(ArgumentRule("overwrite", Cap.DELETE_LIBRARY),),
        roles=_ID,
        loses=Risk.RECORD_UPDATED,
        undo=UndoKind.NAME,
    ),
    _edit("music/library/add_item", "Add {items} to the library"),
    _edit("music/radios/import_radios", "Import radio stations[: {items}]"),
    _edit(
        "metadata/update_metadata",
        "Look for missing details and artwork for {items}",
        {("force_refresh", True): "Replace the details of {items} with those of its sources"},
        rules=(ArgumentRule("force_refresh", Cap.DELETE_LIBRARY),),
    ),
    _edit(
        "music/add_provider_mapping",
        "Link {items} to another item of a source",
        loses=Risk.MAPPING_TAKEN,
    ),
    _edit(
        "music/match_providers",
        "Look for {items} on the streaming services",
        loses=Risk.NAMESAKE_MERGED,
    ),
    _edit("music/refresh_item", "Read {items} from its source again", loses=Risk.RECORD_REFRESHED),
    _edit(
        "music/set_bookmark",
        "Bookmark second {start} of {items}[ as {name}]",
        loses=Risk.BOOKMARK_RENAMED,
    ),
    _edit(
        "music/sync",
        "Synchronise the library[ with {providers}]",
        instance_ids_only=True,
        all_sources="providers",
        loses=Harmless.SCHEDULED,
    ),
    *(
        _edit(name, says, item_type=item_type, loses=Risk.STREAM_RENAMED)
        for name, item_type, says in (
            ("builtin/add_radio", "radio", "Add the radio station {name}, from {url}"),
            ("builtin/add_track", "track", "Add a track from the web"),
            ("ambient_sounds/add_sound", "sound", "Add the background sound {name}, from {url}"),
        )
    ),
    # Deleting.
    _delete(f"{_TYPES}/remove", "Delete {items}{contents}", roles=_ID, takes_contents=True),
    _delete(
        "music/library/remove_item",
        "Delete {items}{contents}",
        rules=(_DELETES_PLAYLIST,),
        takes_contents=True,
        undo=UndoKind.PLAYLIST_DELETION,
    ),
    # A playlist goes with its last mapping.
    _delete(
        "music/remove_provider_mapping",
        "Unlink {items} from one of its sources",
        rules=(_DELETES_PLAYLIST,),
    ),
    _delete("music/remove_bookmark", "Delete the bookmark at second {start} of {items}"),
    _delete("ambient_sounds/remove_sound", "Delete the background sound from {url}"),
)
