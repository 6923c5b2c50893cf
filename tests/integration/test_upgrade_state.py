"""Settings, tokens, OAuth grants and undo entries, exactly as 1.0.0 and 1.1.0 stored them."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import orjson
import pytest

from provider.settings.revisions import hash_value
from tests.integration.test_settings import VOLUME, may_set_volume, page, save
from tests.support import scene
from tests.support.ma import DOMAIN
from tests.support.pages import App, Visitor, is_accepted, member
from tests.support.sandbox import MA_PYTHON, run_server
from tests.support.waiting import until

DATA = Path(__file__).parents[1] / "data"
VERSIONS = ("1.0.0", "1.1.0")
OFFICE, BEDROOM = {"player_id": "demo_office"}, {"player_id": "demo_bedroom"}


def read_fixture(version, name):
    return json.loads((DATA / version / name).read_text())


def import_accounts(data_dir, version):
    """Add a fixture's tokens and their users to a stopped server, which finds them by hash."""
    stored = read_fixture(version, "auth.json")
    owners = (stored["users"][token["user_id"]] for token in stored["tokens"])
    users = {
        user["user_id"]: user | {"username": f"{user['username']}-{version}"} for user in owners
    }
    if not MA_PYTHON:
        accounts = json.loads((data_dir / "auth.json").read_text())
        accounts["users"] |= users
        accounts["tokens"] += stored["tokens"]
        (data_dir / "auth.json").write_text(json.dumps(accounts))
        return
    with closing(sqlite3.connect(data_dir / "auth.db")) as database, database:
        insert_rows(
            database, "users", ("user_id", "username", "role", "created_at"), users.values()
        )
        insert_rows(database, "auth_tokens", stored["tokens"][0].keys(), stored["tokens"])


def insert_rows(database, table, columns, rows):
    names, placeholders = ", ".join(columns), ", ".join(f":{column}" for column in columns)
    database.executemany(f"INSERT INTO {table} ({names}) VALUES ({placeholders})", rows)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server whose accounts include those of both fixtures."""
    for sandbox in run_server(tmp_path_factory.mktemp("upgraded")):
        sandbox.stop()
        for version in VERSIONS:
            import_accounts(sandbox.data_dir, version)
        sandbox.start()
        sandbox.was_stopped = False  # or the `ma` fixture would empty the data directory
        yield sandbox


async def start_plugin_on(ma, version, *, unmerged_values=None):
    """Start the plugin on a version's files, and return what its clients were given."""
    await save(ma, {"enabled": False})
    directory = ma.access.data_dir / DOMAIN
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(DATA / version / DOMAIN, directory)
    if (journal := directory / "undo.json").exists():
        stored = json.loads(journal.read_text())
        for entry in stored["data"]:
            entry["time"] = time.time()  # entries expire after seven days
        journal.write_bytes(orjson.dumps(stored))
    values = read_fixture(version, "settings.json") | (unmerged_values or {})
    await ma.api("sandbox/set_setting", path=f"providers/{DOMAIN}/values", value=values)
    await save(ma, {"enabled": True})
    await ma.wait_for_endpoint()
    return read_fixture(version, "clients.json")


async def read_stored_values(ma):
    return await ma.api("sandbox/get_setting", path=f"providers/{DOMAIN}/values")


async def undo_command(client, command):
    """Undo the first entry of `command` in the journal of 1.1.0."""
    entries = read_fixture("1.1.0", f"{DOMAIN}/undo.json")["data"]
    entry_id = next(entry["id"] for entry in entries if entry["command"] == command)
    assert "incomplete" not in await client.data("assistant/undo", id=entry_id)


@pytest.mark.parametrize("version", VERSIONS)
async def test_every_setting_is_read_and_survives_a_save(ma, version):
    await start_plugin_on(ma, version)
    expected = read_fixture(version, "settings.json")
    entries = await page(ma)
    visible = {key: value for key, value in expected.items() if key != "installation"}
    assert {key: entries[key]["value"] for key in visible} == visible
    assert [entry["label"] for entry in entries.values() if entry["type"] == "alert"] == []

    await save(ma, {key: entry["value"] for key, entry in entries.items()} | {"res_player": False})

    assert expected.items() <= (await read_stored_values(ma)).items()


@pytest.mark.parametrize("version", VERSIONS)
async def test_tokens_sign_in_and_their_overrides_bind(ma, version):
    tokens = await start_plugin_on(ma, version)
    assert await may_set_volume(ma, await ma.connect(tokens["default"]))
    assert not await may_set_volume(ma, await ma.connect(tokens["read_only"]))

    custom = await ma.connect(tokens["custom"])
    await scene.set_volume(ma, BEDROOM, 10)
    await custom.data(VOLUME, volume_level=35)
    await scene.until_player(ma, BEDROOM, volume_level=35)
    assert "35" in (await custom.refusal(VOLUME, {"volume_level": 36})).text
    assert (await custom.refusal("music/tracks/count")).code == "not_found_or_forbidden"


@pytest.mark.parametrize("version", VERSIONS)
async def test_a_grant_refreshes_and_keeps_its_override(ma, version):
    tokens = await start_plugin_on(ma, version)
    grant = tokens["oauth"]
    app = App(Visitor(ma.http, ma.access.url), grant["client_id"], grant["client_secret"])

    renewed = await app.refresh(grant["refresh_token"])

    assert renewed.status == 200, renewed.text
    await ma.reload()  # which reads the files as this version wrote them
    assert not await may_set_volume(ma, await ma.connect(renewed.json["access_token"]))
    assert (await app.refresh(renewed.json["refresh_token"])).status == 200
    assert await is_accepted(ma, tokens["default"])


async def test_names_pauses_and_revocations_of_1_1_0_stay(ma):
    tokens = await start_plugin_on(ma, "1.1.0")
    _, admin = await member(ma, "admin")

    clients = (await admin.ok("clients/list"))["clients"]

    pauses = {row["name"]: row["paused_by"] for row in clients if row["kind"] != "plain"}
    unpaused = dict.fromkeys(["Desk", "Tablet", "Bedroom panel", "Test App"])
    assert pauses == unpaused | {"Old laptop": "admin"}
    assert not await is_accepted(ma, tokens["replaced"])
    assert not await is_accepted(ma, tokens["revoked"])


async def test_a_form_that_1_1_0_had_not_merged_is_merged_with_its_settings_file(ma):
    # The form showed a ceiling of 90 and no `enforce_audience`, and its edit is `res_player`.
    revision = f"drawn {hash_value('volume_ceiling')}={hash_value(90)}"
    form = {"volume_ceiling": 90, "enforce_audience": None, "res_player": False}

    await start_plugin_on(ma, "1.1.0", unmerged_values=form | {"page_revision": revision})

    expected = read_fixture("1.1.0", "settings.json") | {"res_player": False}
    assert await read_stored_values(ma) == expected


async def test_the_history_of_1_1_0_is_listed_whole(ma):
    client = await ma.connect((await start_plugin_on(ma, "1.1.0"))["default"])
    stored = read_fixture("1.1.0", f"{DOMAIN}/undo.json")["data"]

    history = await client.data("assistant/history")

    assert [(row["id"], row["change"], "undone" in row) for row in history[::-1]] == [
        (entry["id"], entry["summary"], entry["undone"]) for entry in stored
    ]


async def test_player_changes_of_1_1_0_can_be_undone(ma):
    await scene.set_volume(ma, OFFICE, 7)
    await scene.group(ma, OFFICE, BEDROOM)
    client = await ma.connect((await start_plugin_on(ma, "1.1.0"))["default"])

    await undo_command(client, "players/cmd/group")
    await undo_command(client, VOLUME)

    await scene.until_player(ma, BEDROOM, synced_to=None)
    await scene.until_player(ma, OFFICE, volume_level=25)


async def test_library_changes_of_1_1_0_can_be_undone(ma):
    token = (await ma.api("sandbox/mint_token", username="admin-1.1.0"))["token"]

    async def get_item(uri):
        return await ma.api_as(token, "music/item_by_uri", uri=uri)

    renamed = await get_item("library://track/5") | {"name": "Renamed", "sort_name": "renamed"}
    await ma.api_as(token, "music/tracks/update", item_id="5", update=renamed, overwrite=True)
    await ma.api_as(token, "music/favorites/add_item", item="library://track/4")
    await ma.api_as(token, "music/mark_played", media_item=await get_item("library://audiobook/1"))
    client = await ma.connect((await start_plugin_on(ma, "1.1.0"))["default"], confirm=True)

    for command in ("music/favorites/add_item", "music/tracks/update", "music/mark_played"):
        await undo_command(client, command)

    assert not (await get_item("library://track/4"))["favorite"]
    assert (await get_item("library://track/5"))["name"] == "Last Ferry"
    book = await get_item("library://audiobook/1")
    assert (book["fully_played"], book["resume_position_ms"]) == (False, 5_400_000)


async def test_playlist_changes_of_1_1_0_can_be_undone_and_publish_nothing(ma):
    async def get_track_names(playlist):
        return [row["name"] for row in await scene.playlist_rows(ma, playlist)]

    async def has_seven_rows():
        return len(await get_track_names(edited)) == 7

    (edited,) = await ma.library("playlists", search="Road trip")
    (deleted,) = await ma.library("playlists", search="Sunday Morning")
    expected = [await get_track_names(edited), await get_track_names(deleted)]
    removal = {"db_playlist_id": edited["item_id"], "positions_to_remove": [1]}
    await ma.api("music/playlists/remove_playlist_tracks", **removal)
    await until(has_seven_rows)
    await ma.api("music/playlists/remove", item_id=deleted["item_id"])
    client = await ma.connect((await start_plugin_on(ma, "1.1.0"))["default"], confirm=True)

    await undo_command(client, "music/playlists/remove_playlist_tracks")
    await undo_command(client, "music/playlists/remove")

    command, listing = "music/playlists/library_items", {"search": "Sunday Morning"}
    owner = (await ma.api("sandbox/mint_token", username="admin-1.1.0"))["token"]
    (restored,) = await ma.api_as(owner, command, **listing)
    rows = await ma.api_as(
        owner,
        "music/playlists/playlist_tracks",
        item_id=restored["item_id"],
        provider_instance_id_or_domain="library",
    )
    assert [await get_track_names(edited), [row["name"] for row in rows]] == expected
    # The snapshot does not say who could see the playlist.
    assert await ma.api_as(await ma.token(user=await ma.user()), command, **listing) == []
