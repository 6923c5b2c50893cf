"""Totals, views and positions across the pages of MA's lists."""

import pytest

from tests.support import scene

TRACKS = "music/tracks/library_items"


async def pages_from(client, command, page):
    """Follow a cursor alone, to the end."""
    pages = [page]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await client.call(command, cursor=cursor))
    return pages


def rows_of(pages):
    return [row for page in pages for row in page["data"]]


async def test_a_total_is_the_whole_lists_or_absent(ma, client):
    total = await ma.api("music/tracks/count")

    async def reported(**arguments):
        return (await client.call(TRACKS, arguments)).get("total_count")

    assert await reported(limit=5) is None
    assert await reported(limit=5, offset=5) is None
    assert await reported(limit=5, offset=total + 5) is None
    assert await reported(limit=5, offset=total - 2) == total
    assert await reported(offset=total - 2) == total


async def test_a_view_holds_past_the_rows_that_are_held(ma, client):
    library = await ma.library("tracks", limit=1000)
    genres = {each["uri"]: sorted(each["metadata"]["genres"] or ()) for each in library}
    assert len(genres) > 200
    assert any(list(genres.values())[200:])

    def seen(rows, holder=lambda row: row):
        return {row["uri"]: sorted(holder(row).get("genres") or ()) for row in rows}

    page = await client.call(TRACKS, fields=["uri", "genres"], max_items=70)
    assert seen(rows_of(await pages_from(client, TRACKS, page))) == genres

    page = await client.call(TRACKS, response_mode="full")
    rows = rows_of(await pages_from(client, TRACKS, page))
    assert seen(rows, lambda row: row["metadata"]) == genres

    # The rows that are held for a compact page are slim ones, which a new view cannot use.
    cursor = (await client.call(TRACKS, max_items=3))["next_cursor"]
    page = await client.call(TRACKS, cursor=cursor, fields=["uri", "genres"], max_items=70)
    assert seen(rows_of(await pages_from(client, TRACKS, page))) == dict([*genres.items()][3:])


async def test_a_long_list_is_read_once(ma, client):
    name = await ma.register(name="audiomuse_ai/search", scopes=["library.read"], rows=3000)

    pages = await pages_from(client, name, await client.call(name))

    assert (await ma.api("sandbox/runs", name=name))["started"] == 1
    assert rows_of(pages) == await ma.api(name)
    assert pages[0]["total_count"] == 3000


@pytest.mark.parametrize("kind", ["tracks", "albums", "artists", "playlists"])
async def test_a_count_leaves_out_hidden_sources(ma, kind):
    client = await ma.client(user=await ma.user(sources=["filesystem_local--demo"]))
    listing, count = f"music/{kind}/library_items", f"music/{kind}/count"

    for given, favorite in (({}, None), ({"favorite_only": True}, True)):
        page = await client.call(listing, {"favorite": favorite})
        visible = rows_of(await pages_from(client, listing, page))
        assert await client.data(count, **given) == len(visible)
    assert await client.data(count) < await ma.api(count)


async def test_a_list_that_has_shifted_ends_its_cursor(ma, client):
    (room,) = await scene.rooms(ma)
    queue = {"queue_id": room["player_id"]}
    uris = [each["uri"] for each in await ma.library("tracks", limit=15)]
    await ma.api("player_queues/play_media", **queue, media=uris * 8, option="add")
    await scene.until_queue(ma, room, items=120)
    command, view = "player_queues/items", {"fields": ["queue_item_id"], "max_items": 100}
    ids = [{"queue_item_id": row["queue_item_id"]} for row in await scene.queue_rows(ma, room)]
    whole, shifted = [await client.call(command, queue, **view) for _ in range(2)]

    assert rows_of(await pages_from(client, command, whole)) == ids
    await ma.api("player_queues/delete_item", **queue, item_id_or_index=50)
    refusal = await client.refusal(command, cursor=shifted["next_cursor"])

    assert refusal.code == "catalog_changed"
    assert "skip or repeat" in refusal.message
