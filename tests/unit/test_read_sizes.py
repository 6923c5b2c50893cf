"""How often MA is asked for a playlist that is paged to its end."""

import pytest

from provider.host.interface import Provider
from tests.support.gate_rig import Rig

COMMAND = "music/playlists/playlist_tracks"
ROWS = [{"uri": f"library://track/{number}", "name": "x" * 100} for number in range(3000)]


@pytest.mark.parametrize(
    ("source", "named", "windows"),
    [
        ("builtin", "library", [(0, 5001)]),
        ("builtin", "builtin", [(0, 5001)]),
        ("tunes--mine", "library", [(0, 101), (99, 302), (399, 1002), (1399, 1002), (2399, 1002)]),
    ],
)
async def test_a_local_playlist_is_read_once_and_a_services_in_growing_parts(
    tmp_path, source, named, windows
):
    rig, asked = Rig(tmp_path), []
    providers = rig.home.providers() | {
        "tunes--mine": Provider("tunes--mine", "tunes", "Tunes", "music", is_streaming=True)
    }
    rig.home.providers = lambda: providers

    def tracks(
        _, item_id: str, provider_instance_id_or_domain: str, limit: int = 500, offset: int = 0
    ) -> list[dict]:
        asked.append((offset, limit))
        return ROWS[offset : offset + limit]

    def record(_, media_type: str, item_id: str, provider_instance_id_or_domain: str) -> dict:
        mapping = {"provider_instance": source, "provider_domain": "tunes", "item_id": item_id}
        return {"provider_mappings": [mapping]}

    rig.registry.add(COMMAND, tracks)
    rig.registry.add("music/get_library_item", record)

    page = await rig.call(COMMAND, {"item_id": "1", "provider_instance_id_or_domain": named})
    rows = page["data"]
    while page["next_cursor"]:
        page = await rig.call(COMMAND, cursor=page["next_cursor"])
        rows += page["data"]

    assert (rows, asked) == (ROWS, windows)
