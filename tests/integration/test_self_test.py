"""The plugin checks its host: at load, and on an admin's request."""

import os
import re
from html import unescape

import pytest

from tests.support import scene
from tests.support.ma import DOMAIN, ApiError
from tests.support.programs import MA_MCP, run

COMMAND = "mcp_gateway/self_test"
PRIVATE = "Grandma's room, hunter2"


async def doctor(ma, token=None):
    given = {"MA_MCP_TOKEN": ma.access.admin_token if token is None else token}
    return await run(MA_MCP, "doctor", "--self-test", ma.access.url, env=os.environ | given)


async def findings(ma):
    """Return the lines of the report that are not "ok"."""
    report = await ma.api(COMMAND)
    assert "hunter2" not in str(report)
    found = [line for line in report["lines"] if line.startswith(("FAIL", "warn"))]
    assert report["failures"] == sum(line.startswith("FAIL") for line in found)
    return found


async def replace_command(ma, name, **behaviour):
    await ma.api("sandbox/remove_command", name=name)
    await ma.api("sandbox/register_command", name=name, **behaviour)


async def get_settings_rows(ma):
    return (await ma.api("config/providers/get", instance_id=DOMAIN))["values"]


async def press_button(ma, action, token=None):
    command, token = "config/providers/invoke_action", token or ma.access.admin_token
    return await ma.api_as(token, command, instance_id=DOMAIN, action=action)


async def alerts(ma):
    return [
        unescape(row["label"])
        for key, row in (await get_settings_rows(ma)).items()
        if key.startswith("alert_")
    ]


async def test_a_healthy_server_passes_and_the_report_names_nothing(ma):
    (room,) = await scene.rooms(ma)
    await scene.play(ma, room)
    ended = await doctor(ma)
    assert (ended.returncode, ended.stderr) == (0, ""), ended.stdout
    assert len(re.findall(r"^(ok|warn) ", ended.stdout, re.M)) == 6
    assert "Not tried" not in ended.stdout
    assert ended.stdout.endswith("Self-test: passed.\n")
    me, (track, *_) = await ma.api("auth/me"), await ma.library("tracks")
    household = [room["name"], room["player_id"], track["name"], me["user_id"], "127.0.0.1"]
    assert [each for each in (*household, ma.access.admin_token) if each in ended.stdout] == []


async def test_it_changes_nothing(ma):
    async def state():
        reads = ("sandbox/get_setting", "auth/users", "players/all", "player_queues/all")
        tokens = [each["token_id"] for each in await ma.api("auth/tokens")]
        files = {each: each.read_bytes() for each in (ma.access.data_dir / DOMAIN).glob("*")}
        return [await ma.api(each) for each in reads], tokens, files, await ma.library("tracks")

    before = await state()
    assert await findings(ma) == []
    assert await state() == before


async def test_the_button_puts_the_report_on_an_admins_page_under_any_policy(ma):
    await ma.configure(policy_default="Read-only")
    message = (await press_button(ma, "run_self_test"))["message"]
    assert message.startswith("Self-test: passed.")
    shown = [
        row["label"]
        for key, row in (await get_settings_rows(ma)).items()
        if key.startswith("self_test_")
    ]
    assert shown == (await ma.api(COMMAND))["lines"]


async def test_it_is_for_admins_and_closed_to_clients(ma, client):
    member = await ma.token(user=await ma.user())
    with pytest.raises(ApiError):
        await press_button(ma, "run_self_test", member)
    for token in (member.bearer, "wrong", ""):
        ended = await doctor(ma, token)
        assert (ended.returncode, ended.stdout) == (1, "")
        assert "admin's long-lived token" in ended.stderr
    assert "No command" in str(await client.refusal(COMMAND, {}))


@pytest.mark.parametrize(
    ("command", "behaviour", "finding"),
    [
        ("players/all", {"result": [{"id": PRIVATE}]}, "Filters: Hidden players would stay"),
        ("player_queues/all", {"result": [PRIVATE]}, "Queue ids: player_queues/all does not"),
        ("players/all", {"error": PRIVATE, "error_code": 3}, "Filters: players/all raised an err"),
        ("music/in_progress_items", {}, "Everyday reads: music/in_progress_items raised invalid_"),
        ("players/cmd/volume_set", {}, "Everyday changes: players/cmd/volume_set does not take"),
    ],
)
async def test_a_command_that_has_changed_fails_its_check(ma, command, behaviour, finding):
    await replace_command(ma, command, **behaviour)
    assert any(line.startswith(f"FAIL  {finding}") for line in await findings(ma))


@pytest.mark.parametrize("command", ["player_queues/all", "player_queues/get"])
async def test_a_wrongly_mapped_queue_id_fails_while_queues_are_empty(ma, command):
    queues = await ma.api("player_queues/all")
    assert {queue["items"] for queue in queues} == {0}
    unmapped_queue = queues[0] | {"queue_id": "mq_0123456789abcdef"}
    if command == "player_queues/all":
        await replace_command(ma, command, result=[unmapped_queue, *queues[1:]])
    else:
        await replace_command(ma, command, result=unmapped_queue, parameters=["queue_id"])

    assert any(line.startswith(f"FAIL  Queue ids: {command} ") for line in await findings(ma))


@pytest.mark.fake_only("a mapping method of MA's queue controller is renamed")
@pytest.mark.parametrize("method", ["queue_id_for", "player_id_for"])
async def test_a_missing_queue_id_mapping_fails_while_queues_are_empty(private_ma, method):
    ma = await private_ma(tracks=60, edits=renamed(method))
    assert {queue["items"] for queue in await ma.api("player_queues/all")} == {0}

    assert any(line.startswith("FAIL  Queue ids: ") for line in await findings(ma))


async def test_a_server_that_does_not_answer_fails_in_time(ma):
    await replace_command(
        ma, "music/in_progress_items", delay=600, parameters=["limit"], scopes=["library.read"]
    )
    ended = await doctor(ma)
    assert ended.returncode == 1
    assert "FAIL  Everyday reads: No answer within 6 s" in ended.stdout
    assert ended.stdout.endswith("Self-test: 1 of 6 checks failed.\n")


async def test_unknown_commands_only_warn(ma):
    for name in ("karaoke/sing", "karaoke/hunter2/sing"):
        await ma.register(name=name)
    assert await findings(ma) == [
        "warn  Unknown commands: These get a cautious permission: karaoke/sing, 1 not shown.",
    ]
    assert (await doctor(ma)).returncode == 0


async def test_a_failed_check_is_an_alert_on_the_settings_page(ma):
    await ma.api("sandbox/remove_command", name="players/cmd/pause")
    assert await findings(ma) == ["FAIL  Everyday changes: There is no players/cmd/pause."]
    message = (await press_button(ma, "run_self_test"))["message"]
    assert message.startswith("Self-test: 1 of 6 checks failed.")
    shown = [
        row["label"] for row in (await get_settings_rows(ma)).values() if row["type"] == "alert"
    ]
    assert shown == await findings(ma)


def renamed(name):
    return [(rf"\b{name}\b", f"{name}_renamed")]


@pytest.mark.fake_only("a private name of MA is renamed")
@pytest.mark.parametrize(
    ("edits", "name"),
    [
        (renamed("_data"), "config._data"),
        (renamed("secret_key"), "webserver.auth.jwt_helper.secret_key"),
        (renamed("get_row"), "webserver.auth.database"),
    ],
)
async def test_the_load_is_refused_without_a_name_that_safety_needs(private_ma, edits, name):
    with pytest.raises(RuntimeError, match=rf"does not support Music Assistant .*: {name} is miss"):
        await private_ma(tracks=60, edits=edits)


@pytest.mark.fake_only("a private name of MA is renamed")
@pytest.mark.parametrize(
    ("old", "name"),
    [
        ("get_rows_from_query", "music.database"),
        ("provider_instance, column3", "music.database"),
        ("_static_routes", "webserver._server._static_routes"),
        ("_dynamic_routes", "webserver._server._dynamic_routes"),
        ("_authenticated_user", "WebsocketClientHandler._authenticated_user"),
        ("_setup_flows", "config._setup_flows"),
    ],
)
async def test_without_any_other_name_the_page_says_so_and_the_rest_works(private_ma, old, name):
    edits = [(old, f"other_{old}")] if "," in old else renamed(old)
    ma = await private_ma(tracks=60, edits=edits)
    (alert,) = await alerts(ma)
    assert f", {name} is missing or has changed, so " in alert
    (failure,) = await findings(ma)
    assert failure.startswith(f"FAIL  Private names: {name} is")

    await ma.reload()
    client, (room,), (track, *_) = (
        await ma.connect(),
        await scene.rooms(ma),
        await ma.library("tracks"),
    )
    for wanted in (track["uri"], f"{track['name']} by {track['artists'][0]['name']}"):
        await ma.api("player_queues/clear", queue_id=room["player_id"])
        await client.call("assistant/play", {"query": wanted, "player": room["name"]})
        assert (await scene.queue_rows(ma, room))[0]["media_item"]["name"] == track["name"]
    assert "/connect" in (await press_button(ma, "open_connect"))["open_url"]
