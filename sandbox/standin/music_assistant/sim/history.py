"""What was played, by whom, and the suggestions that follow from it."""

import time
from typing import Any

from music_assistant_models.auth import Scope
from music_assistant_models.enums import EventType, MediaType
from music_assistant_models.media_items import (
    ItemMapping,
    MediaItemType,
    RecommendationFolder,
    Track,
)
from music_assistant_models.playlog_update import PlaylogUpdate
from music_assistant_models.unique_list import UniqueList

from music_assistant.seed import ADMIN

from .api import Command
from .library import Library, get_user_id
from .models import build, build_all
from .store import FAVORITE, Row

READ, WRITE = Scope.LIBRARY_READ, Scope.LIBRARY_WRITE
_IGNORED: dict[str, Any] = {"provider_instance_id": str, "progress_timestamp": int}
_FOLDERS = (
    ("recently_added_albums", "Recently added albums", "album", "1", "timestamp_added"),
    ("recent_favorite_tracks", "Recent favorites", "track", FAVORITE, "favorite_timestamp"),
    ("random_artists", "Random artists", "artist", "1", "random"),
    ("favorite_radio", "Favorite radio stations", "radio", FAVORITE, "play_count"),
)


class History:
    """Serves the play log. Each user has their own."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._store = library.store

    async def seed(self) -> None:
        """Give the seeded plays to the admin, and the seeded favorites to every user."""
        for user in await self._library.mass.webserver.auth.list_users():
            await self._store.execute(
                "INSERT INTO favorites SELECT ?, type, id, 1, modified FROM items WHERE favorite",
                user.user_id,
            )
            if user.username == ADMIN:
                await self._store.execute(
                    "INSERT INTO plays SELECT type, id, ?, NULL, last_played, 1, 1 FROM items "
                    "WHERE last_played > 0",
                    user.user_id,
                )

    @Command(
        "music/recently_played_items", READ, ignores={"always_include_media_types": list[MediaType]}
    )
    async def recently_played(
        self,
        limit: int = 10,
        media_types: list[MediaType] | None = None,
        userid: str | None = None,
        queue_id: str | None = None,
        fully_played_only: bool = True,
        user_initiated_only: bool = False,
        played_after_timestamp: int | None = None,
        providers: list[str] | None = None,
    ) -> list[ItemMapping]:
        """List what was played last, newest first."""
        types = ", ".join(repr(each.value) for each in media_types or MediaType)
        plays = await self._store.execute(
            f"SELECT type, id FROM plays WHERE type IN ({types}) AND user = ?1 AND time >= ?2 "  # noqa: S608
            "AND (?3 IS NULL OR queue = ?3) AND fully_played >= ?4 AND user_initiated >= ?5 "
            "GROUP BY type, id ORDER BY max(time) DESC LIMIT ?6",
            *(userid or get_user_id(), played_after_timestamp or 0, queue_id),
            *(fully_played_only, user_initiated_only, limit or -1),
        )
        sources = self._library.visible(providers)
        query = f"type = ? AND id = ? AND (type = 'genre' OR sources & {sources})"
        return [_mapping(row) for play in plays for row in await self._store.select(query, *play)]

    @Command("music/recently_added_tracks", READ)
    async def recently_added_tracks(self, limit: int = 10) -> list[Track]:
        """List the tracks that were added to the library last."""
        return await build_all(await self._top("track", "1", "timestamp_added", limit))

    @Command("music/in_progress_items", READ)
    async def in_progress_items(
        self, limit: int = 10, all_users: bool = False, providers: list[str] | None = None
    ) -> list[ItemMapping]:
        """List the audiobooks and podcast episodes that were begun and not finished."""
        rows = await self._store.select(
            "type IN ('audiobook', 'podcast_episode') AND resume_seconds > 0 AND sources & ? "
            "ORDER BY last_played DESC LIMIT ?",
            *(self._library.visible(providers), limit),
        )
        return [_mapping(row) for row in rows]

    @Command("music/recommendations", READ, user=True)
    async def recommendations(self) -> list[RecommendationFolder]:
        """List folders of music to suggest, as on the home page."""
        folders = [("recently_played", "Recently played", await self.recently_played())]
        for key, name, media_type, condition, field in _FOLDERS:
            rows = await self._top(media_type, condition, field, 10)
            folders.append((key, name, await build_all(rows)))
        return [
            RecommendationFolder(
                item_id=key, provider="library", name=name, items=UniqueList(items)
            )
            for key, name, items in folders
        ]

    @Command(
        "music/mark_played",
        WRITE,
        ignores=_IGNORED | {"skip_artist_ids": list[str], "playback_speed": float},
    )
    async def mark_item_played(
        self,
        media_item: MediaItemType,
        fully_played: bool = True,
        seconds_played: int | None = None,
        is_playing: bool = False,
        userid: str | None = None,
        queue_id: str | None = None,
        user_initiated: bool = True,
    ) -> None:
        """Mark an item as played."""
        row, now = await self._library.resolve(media_item), time.time()
        await self._store.execute(
            "INSERT OR REPLACE INTO plays VALUES (?, ?, ?, ?, ?, ?, ?)",
            *(
                row.type,
                row.id,
                userid or get_user_id(),
                queue_id,
                now,
                fully_played,
                user_initiated,
            ),
        )
        await self._store.update(
            row,
            last_played=int(now),
            play_count=row.play_count + (fully_played and not is_playing),
            resume_seconds=0 if fully_played else seconds_played or 0,
        )
        self._signal_update(row, fully_played, seconds_played or 0, userid)

    @Command("music/mark_unplayed", WRITE, ignores=_IGNORED)
    async def mark_item_unplayed(
        self, media_item: MediaItemType, userid: str | None = None
    ) -> None:
        """Mark an item as not played."""
        row = await self._library.resolve(media_item)
        await self._store.execute(
            "DELETE FROM plays WHERE type = ? AND id = ? AND user = ?",
            *(row.type, row.id, userid or get_user_id()),
        )
        plays = max(0, row.play_count - 1)
        await self._store.update(row, last_played=0, play_count=plays, resume_seconds=0)
        self._signal_update(row, False, 0, userid)

    def _signal_update(self, row: Row, is_played: bool, seconds: int, user_id: str | None) -> None:
        item = build(row)
        update = PlaylogUpdate(
            uri=item.uri,
            media_type=item.media_type,
            fully_played=is_played,
            seconds_played=seconds,
            userid=user_id or get_user_id(),
        )
        self._library.mass.signal_event(EventType.PLAYLOG_UPDATED, item.uri, update)

    async def _top(self, media_type: str, condition: str, field: str, limit: int) -> list[Row]:
        conditions = [condition, f"sources & {self._library.visible()}"]
        return await self._library.page(media_type, conditions, sort=(field, True), limit=limit)


def _mapping(row: Row) -> ItemMapping:
    return ItemMapping.from_item(build(row))
