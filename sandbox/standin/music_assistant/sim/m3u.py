"""Reads and writes the extended M3U of `import_playlist` and `export_playlist`."""

from collections.abc import Iterable
from typing import Any

from music_assistant_models.enums import MediaType
from music_assistant_models.media_items import ItemMapping, ProviderMapping, Radio, Track
from music_assistant_models.unique_list import UniqueList

_SEPARATOR = "||"


def format_m3u(name: str, items: Iterable[Any]) -> str:
    """Return a playlist's rows as text that `parse_m3u` reads back."""
    lines = ["#EXTM3U", f"#PLAYLIST:{name}"]
    for item in items:
        mappings = sorted(item.provider_mappings, key=lambda mapping: mapping.provider_domain)
        metadata = [f"media_type={item.media_type}", f"name={item.name}"]
        tags = [("EXTMA", metadata + [f"version={item.version}"] * bool(item.version))]
        tags += [("EXTPROV", [m.provider_domain, m.item_id, m.provider_instance]) for m in mappings]
        title = item.name
        if isinstance(item, Track) and item.artists:
            title = f"{', '.join(artist.name for artist in item.artists)} - {title}"
            parents = [*item.artists, *filter(None, [item.album])]
            tags += [
                (f"EXT{each.media_type.upper()}", [each.name, each.provider, each.item_id, ""])
                for each in parents
            ]
        lines += [f"#{tag}:{_SEPARATOR.join(fields)}" for tag, fields in tags]
        lines.append(f"#EXTINF:{item.duration or -1},{title}")
        source = mappings[0].provider_domain if mappings else None
        lines.append(f"{source}://{item.media_type}/{item.item_id}" if source else item.item_id)
    return "\n".join(lines) + "\n"


def parse_m3u(text: str) -> tuple[str, list[Track | Radio]]:
    """Return a playlist's name and rows. A row with no `#EXTPROV` and no URL has no mappings."""
    name, items = "", []
    tags: dict[str, list[str]] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        if not line.startswith("#"):
            items.append(_build_item(line.replace("%20", " ").replace("\\", "/"), tags))
            tags = {}
        elif line.startswith("#PLAYLIST:"):
            name = name or line.partition(":")[2].strip()
        else:
            tag, _, value = line[1:].partition(":")
            tags.setdefault(tag, []).append(value)
    return name or "Imported Playlist", items


def _build_item(path: str, tags: dict[str, list[str]]) -> Track | Radio:
    def split_fields(tag: str) -> list[list[str]]:
        return [[*value.split(_SEPARATOR), "", ""] for value in tags.get(tag, ())]

    def build_parents(kind: MediaType) -> list[Any]:
        return [
            ItemMapping(media_type=kind, name=name, provider=source, item_id=item_id or name)
            for name, source, item_id, *_ in split_fields(f"EXT{kind.upper()}")
        ]

    metadata = dict(pair.partition("=")[::2] for pairs in split_fields("EXTMA") for pair in pairs)
    seconds, _, title = tags.get("EXTINF", [""])[0].partition(",")
    sources = split_fields("EXTPROV")
    if not sources and path.startswith(("http://", "https://")):
        sources = [["builtin", path, ""]]
    common: dict[str, Any] = {
        "item_id": path,
        "provider": "builtin",
        "name": metadata.get("name") or title.strip() or path,
        "provider_mappings": {
            ProviderMapping(
                item_id=item_id, provider_domain=domain, provider_instance=instance or domain
            )
            for domain, item_id, instance, *_ in sources
        },
    }
    if metadata.get("media_type") == "radio":
        return Radio(**common)
    return Track(
        **common,
        version=metadata.get("version", ""),
        duration=int(seconds) if seconds.isdecimal() else 0,
        artists=UniqueList(build_parents(MediaType.ARTIST)),
        album=next(iter(build_parents(MediaType.ALBUM)), None),
    )
