"""Turns rows into Music Assistant's models, as the library or one source would present them."""

import asyncio
import hashlib
import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from music_assistant_models.access import PlaylistAccess
from music_assistant_models.enums import AlbumType, ContentType, ImageType, MediaType
from music_assistant_models.media_items import (
    Album,
    Artist,
    Audiobook,
    AudioFormat,
    Genre,
    ItemMapping,
    MediaItemChapter,
    MediaItemImage,
    MediaItemMetadata,
    Playlist,
    Podcast,
    PodcastEpisode,
    ProviderMapping,
    Radio,
    Track,
)
from music_assistant_models.unique_list import UniqueList

from .store import BUILTIN, DOMAINS, INSTANCES, LOCAL, STREAM, Row, file_name, performers

# A view is LIBRARY or one source's bit.
LIBRARY = 0
CLASSES: dict[str, Any] = {
    "artist": Artist,
    "album": Album,
    "track": Track,
    "playlist": Playlist,
    "radio": Radio,
    "audiobook": Audiobook,
    "podcast": Podcast,
    "podcast_episode": PodcastEpisode,
    "genre": Genre,
}

_CHAPTER_SECONDS = 3600


def build(row: Row, view: int | None = None) -> Any:
    """Build a row's model. With no view, the library's version is preferred."""
    if view is None:
        view = LIBRARY if row.in_library else first_source(row)
    return CLASSES[row.type](
        item_id=item_id(row.type, row.id, row.path, view),
        provider=INSTANCES.get(view, "library"),
        name=row.name,
        version=row.version,
        provider_mappings={
            _provider_mapping(row, bit) for bit in INSTANCES if bit & (view or row.sources)
        },
        metadata=_metadata(row, view),
        favorite=bool(row.favorite) if view == LIBRARY and (row.favorite or row.disliked) else None,
        date_added=datetime.fromtimestamp(row.added, UTC) if view == LIBRARY else None,
        **(_DETAILS[row.type](row, view) if row.type in _DETAILS else {}),
    )


async def build_all(rows: Sequence[Row], view: int | None = None) -> list[Any]:
    """Build a page of models, off the event loop if it is long."""
    if len(rows) <= 50:
        return [build(row, view) for row in rows]
    return await asyncio.to_thread(lambda: [build(row, view) for row in rows])


def get_access(row: Row) -> PlaylistAccess | None:
    """Return a playlist's owner and sharing; None if it belongs to the whole household."""
    return PlaylistAccess.from_dict(json.loads(row.access)) if row.access else None


def first_source(row: Row) -> int:
    """Return the source that an item is played from."""
    return row.sources & -row.sources


def item_id(media_type: str, row_id: int, path: str, view: int) -> str:
    """Return an item's id in the library or on a source."""
    if view == LIBRARY:
        return str(row_id)
    return f"{media_type[:2]}{row_id:06}" if view == STREAM else path


def signed_url(kind: str, stream_id: str) -> str:
    """Return an address of the streaming service's audio, with the signature that unlocks it."""
    signature = hashlib.sha256(f"{kind}/{stream_id}".encode()).hexdigest()[:32]
    return f"https://audio.streamco.example/{kind}/{stream_id}.mp3?signature={signature}"


def _provider_mapping(row: Row, source: int) -> ProviderMapping:
    own_id = item_id(row.type, row.id, row.path, source)
    return ProviderMapping(
        item_id=own_id,
        provider_domain=DOMAINS[source],
        provider_instance=INSTANCES[source],
        available=bool(row.available),
        in_library=bool(row.in_library),
        audio_format=AudioFormat(
            content_type=ContentType.FLAC if source == LOCAL else ContentType.MP3
        ),
        url=f"https://streamco.example/{row.type}/{own_id}" if source == STREAM else None,
    )


def _metadata(row: Row, view: int) -> MediaItemMetadata:
    metadata = MediaItemMetadata(genres={row.genre} if row.genre else None)
    if image := _image(row, view):
        metadata.images = UniqueList([image])
    if row.type != "track":
        metadata.description = row.text or None
        if row.type == "audiobook":
            starts = range(0, row.duration, _CHAPTER_SECONDS)
            metadata.chapters = [
                MediaItemChapter(position=at, name=f"Chapter {at + 1}", start=start)
                for at, start in enumerate(starts)
            ]
        return metadata
    metadata.lyrics = row.text or None
    metadata.performers = set(performers(row.composer)) or None
    if (view or row.sources) & STREAM:
        metadata.preview = signed_url("preview", item_id("track", row.id, "", STREAM))
    return metadata


def _image(row: Row, view: int) -> MediaItemImage | None:
    source = view or first_source(row)
    if row.image:
        return MediaItemImage(type=ImageType.THUMB, path=row.image, provider=INSTANCES[BUILTIN])
    if source == LOCAL:
        folder = row.path.rpartition("/")[0] if row.parent_id else row.path
        return MediaItemImage(
            type=ImageType.THUMB, path=f"{folder}/folder.jpg", provider=INSTANCES[LOCAL]
        )
    if source == STREAM:
        owner = "album" if row.type == "track" else row.type.removesuffix("_episode")
        return MediaItemImage(
            type=ImageType.THUMB,
            path=f"https://images.streamco.example/{owner}/{row.parent_id or row.id}.jpg",
            provider=INSTANCES[STREAM],
            remotely_accessible=True,
        )
    return None


def _artists(row: Row, view: int) -> UniqueList[Artist | ItemMapping]:
    return UniqueList(
        ItemMapping(
            media_type=MediaType.ARTIST,
            item_id=item_id("artist", artist_id, file_name(name), view),
            provider=INSTANCES.get(view, "library"),
            name=name,
        )
        for artist_id, name in ((row.artist_id, row.artist), (row.guest_id, row.guest))
        if artist_id
    )


def _parent(row: Row, media_type: MediaType, view: int) -> ItemMapping | None:
    if not row.parent_id:
        return None
    return ItemMapping(
        media_type=media_type,
        item_id=item_id(media_type.value, row.parent_id, row.path.rpartition("/")[0], view),
        provider=INSTANCES.get(view, "library"),
        name=row.parent,
        version=row.version,
        year=row.year or None,
        image=_image(row, view),
    )


def _progress(row: Row) -> dict[str, Any]:
    return {
        "duration": row.duration,
        "fully_played": row.play_count > 0 and not row.resume_seconds,
        "resume_position_ms": row.resume_seconds * 1000,
    }


_DETAILS: dict[str, Callable[[Row, int], dict[str, Any]]] = {
    "album": lambda row, view: {
        "artists": _artists(row, view),
        "year": row.year,
        "album_type": AlbumType(row.kind),
    },
    "track": lambda row, view: {
        "artists": _artists(row, view),
        "album": _parent(row, MediaType.ALBUM, view),
        "duration": row.duration,
        "disc_number": int(bool(row.parent_id)),
        "track_number": row.number,
        "last_played": row.last_played if view == LIBRARY else 0,
    },
    "playlist": lambda row, _: {
        "owner": "Music Assistant" if row.sources == BUILTIN else "StreamCo",
        "is_editable": row.kind == "editable",
        "access": get_access(row),
    },
    "genre": lambda row, _: {
        "content_type": MediaType(row.kind) if row.kind in ("podcast", "audiobook") else None
    },
    "podcast": lambda row, _: {"publisher": row.artist, "total_episodes": row.number},
    "podcast_episode": lambda row, view: {
        "podcast": _parent(row, MediaType.PODCAST, view),
        "position": row.number,
        **_progress(row),
    },
    "audiobook": lambda row, _: {
        "authors": UniqueList([row.artist]),
        "narrators": UniqueList([row.guest]),
        **_progress(row),
    },
}
