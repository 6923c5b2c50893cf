"""The `fastmcp/debug/*` commands, through the endpoint and on MA's own API."""

import re
import secrets

import pytest

from tests.support.ma import ApiError
from tests.support.waiting import until

TAIL, EVENTS, BUFFER, HEALTH = (
    f"fastmcp/debug/{name}"
    for name in ("tail_log", "recent_events", "event_buffer_stats", "health")
)
STREAMCO, PASSWORD = "streamco--demo", "streamco-pass-7Qx4"
# Each command's capability, parameters and result fields.
SURFACE = {
    "tail_log": (
        "debug:logs",
        "lines level component_regex search since_seconds before name",
        "log_path lines bytes_scanned truncated has_more response_truncated next_call_hint",
    ),
    "log_stats": (
        "debug:logs",
        "since_seconds name",
        "log_path window_seconds total_records level_counts top_components first_timestamp "
        "last_timestamp bytes_scanned truncated",
    ),
    "recent_events": (
        "debug:events",
        "limit event_types id_filter since_seconds",
        "events buffer_capacity total_seen has_more",
    ),
    "event_buffer_stats": (
        "debug:events",
        "",
        "capacity current_size total_seen dropped subscribed_since by_type",
    ),
    "health": (
        "debug:providers",
        "",
        "providers_loaded providers_disabled providers_error providers_error_details queues_total "
        "queues_with_active_playback queues_with_errors events_per_min_by_type "
        "log_errors_last_5min disabled_capabilities dynamic_catalog policy_schema_version "
        "policy_profile token_resolution_failures event_buffer_active performance",
    ),
    "routes": ("debug:providers", "", "routes"),
    "packages": ("debug:providers", "", "packages"),
}


async def limited_client(ma, **limits):
    """Connect as a user who may read diagnostics, but only of some players or sources."""
    scopes = ["system.read", "players.read", "queues.read", "library.read"]
    role = await ma.api("auth/role/create", name=f"r{secrets.token_hex(4)}", scopes=scopes)
    return await ma.client(user=await ma.user(role["role_id"], **limits))


async def fail(ma, message):
    await ma.api("sandbox/fail_provider", instance_id=STREAMCO, message=message)


@pytest.mark.parametrize("name", SURFACE)
async def test_surface_and_policy_on_the_hosts_api(ma, client, name):
    command, (capability, parameters, fields) = f"fastmcp/debug/{name}", SURFACE[name]
    schema = await client.schema(f"ma_api:{command}")
    assert list(schema["inputSchema"].get("properties", ())) == parameters.split()
    token = await ma.token(custom={capability: "allow"})
    assert set(await ma.api_as(token, command)) == set(fields.split())
    for mode, code in (("deny", "not_found_or_forbidden"), ("confirm", "confirmation_required")):
        await ma.override(token, custom={capability: mode})
        with pytest.raises(ApiError):
            await ma.api_as(token, command)
        assert (await (await ma.connect(token)).refusal(command)).code == code


async def test_a_name_that_another_provider_holds_is_left_to_it(private_ma):
    ma = await private_ma(tracks=60)
    await ma.api("sandbox/remove_command", name=HEALTH)
    await ma.register(name=HEALTH, result="theirs")
    before = await ma.api("sandbox/stats")
    await ma.reload()
    client = await ma.connect()
    assert await ma.api(HEALTH) == await client.data(HEALTH) == "theirs"
    assert "lines" in await client.data(TAIL)
    after = await ma.api("sandbox/stats")
    assert [after[key] - before[key] for key in ("commands", "subscriptions")] == [0, 0]


async def test_routes_and_packages(ma, client):
    routes = (await ma.api_as(ma.access.token, "fastmcp/debug/routes"))["routes"]
    owners = {route["path"]: route["registered_by"] for route in routes}
    assert "mcp_gateway" in owners[ma.access.mount]
    assert "mcp_gateway" not in owners["/api"]
    packages = (await client.data("fastmcp/debug/packages"))["packages"]
    assert packages.pop("music_assistant")
    assert sorted(packages) == ["aiohttp", "fastmcp", "mashumaro", "music_assistant_models"]
    assert all(re.match(r"\d+\.\d+", version) for version in packages.values())


async def test_the_first_page_has_the_newest_records_whole(ma, client):
    tag = secrets.token_hex(4)
    await ma.api("sandbox/log", message=f'{tag} "é" {{n}}', count=90, traceback=f"bad {PASSWORD}")
    numbers, arguments = [], {"search": tag, "lines": 2000}
    while True:
        page = await client.call(TAIL, arguments)
        tail = page["data"]
        assert not page["truncated"]
        assert all(row["message"].endswith("Error: bad <redacted>") for row in tail["lines"])
        numbers[:0] = [int(row["message"].split()[2]) for row in tail["lines"]]
        if not tail["has_more"]:
            break
        assert tail["response_truncated"]
        arguments["before"] = re.search(r"offset:\d+", tail["next_call_hint"])[0]
    assert "before" in arguments
    assert numbers == list(range(90))
    assert (await client.data(TAIL, search=f"bad {PASSWORD[:8]}"))["lines"] == []


async def test_a_tail_is_cut_to_the_page_that_was_asked_for(ma, client):
    tag = secrets.token_hex(4)
    await ma.api("sandbox/log", message=f"{tag} {{n}}", count=1000)
    arguments = {"search": tag, "lines": 1000}
    few = await client.call(TAIL, arguments, max_items=2)
    assert [row["message"] for row in few["data"]["lines"]] == [f"{tag} 998", f"{tag} 999"]
    full = await client.call(TAIL, arguments, response_mode="full")
    assert (full["truncated"], full["data"]["lines"][-1]["message"]) == (False, f"{tag} 999")
    assert 60_000 < full["bytes"] <= 65_536
    assert (await ma.api_as(ma.access.token, TAIL, **arguments))["lines"] == full["data"]["lines"]


async def test_a_traceback_larger_than_a_page_continues_by_cursor(ma, client):
    cause = f"{secrets.token_hex(4)} {'deep ' * 3000}end"
    await ma.api("sandbox/log", message="Failed", traceback=cause)
    first = await client.call(TAIL, {"search": cause[:8]})
    second = await client.call(TAIL, cursor=first["next_cursor"])
    parts = (page["data"]["lines"][-1]["message"] for page in (first, second))
    assert "".join(parts).endswith(cause)


async def test_an_unsupported_pattern_is_refused_by_name(client):
    failure = await client.refusal(TAIL, {"search": "error(?!s)"})
    assert failure.code == "invalid_arguments"
    assert "lookahead" in failure.message


async def test_finding_why_a_provider_failed_in_a_10_mb_log(private_ma):
    ma = await private_ma(tracks=60)
    await fail(ma, f"Login refused for {PASSWORD}: subscription expired")
    await ma.api("sandbox/log", message="Polling {n} " + "." * 400, count=20_000)
    assert 9_500_000 < len(await ma.log()) <= 10_000_000
    client = await ma.connect()

    found = await client.search("provider failed")
    assert f"ma_api:{HEALTH}" in [item["name"] for item in found["items"]]
    health = await client.data(HEALTH)
    (failed,) = health["providers_error_details"]
    tail = await client.data(TAIL, level="warning", search=failed["domain"])

    cause = "Login refused for <redacted>: subscription expired"
    assert (failed["instance_id"], failed["last_error"]) == (STREAMCO, cause)
    assert (health["providers_error"], health["log_errors_last_5min"]) == (1, 1)
    assert re.search(f"Traceback.*SetupFailedError: {cause}$", tail["lines"][-1]["message"], re.S)


async def test_health_counts_what_the_host_holds(ma, client):
    health = await client.data(HEALTH)
    queues = await ma.api("player_queues/all")
    assert health["providers_error_details"] == []
    assert health["queues_total"] == len(queues)
    assert health["queues_with_active_playback"] == sum(q["state"] == "playing" for q in queues)
    assert health["providers_loaded"] == sum(p["available"] for p in await ma.api("providers"))
    assert (health["disabled_capabilities"], health["event_buffer_active"]) == ([], True)


async def test_health_leaves_out_what_needs_another_capability(ma):
    token = await ma.token(custom={"debug:providers": "allow", "debug:logs": "confirm"})
    health = await ma.api_as(token, HEALTH)
    assert health["log_errors_last_5min"] is health["events_per_min_by_type"] is None
    assert health["disabled_capabilities"] == ["debug:events", "debug:logs"]
    assert health["policy_profile"] == "Custom"


async def test_a_limited_user_learns_nothing_of_hidden_sources(ma):
    client = await limited_client(ma, sources=["filesystem_local--demo"])
    await fail(ma, "Login refused")
    await ma.api(
        "sandbox/signal_event", event="media_item_added", object_id=f"{STREAMCO}://track/1"
    )
    health = await client.data(HEALTH)
    assert (health["providers_error"], health["providers_error_details"]) == (0, [])
    assert health["disabled_capabilities"] == ["debug:logs"]
    assert STREAMCO not in str(await client.data(EVENTS))
    assert (await client.refusal(TAIL)).code == "not_found_or_forbidden"


async def test_events_show_each_state_and_are_screened_before_the_limit(ma, client):
    mine, hidden = (await ma.players())[:2]
    limited = await limited_client(ma, players=[mine["player_id"]])

    async def volumes(reader, **filters):
        found = await reader.call(
            EVENTS, {"event_types": ["PLAYER_UPDATED"], **filters}, response_mode="full"
        )
        return [event["data"]["volume_level"] for event in found["data"]["events"]]

    async def set_volume(player, level):
        async def is_recorded():
            return await volumes(client, id_filter=player["name"], limit=1) == [level]

        await ma.api("players/cmd/volume_set", player_id=player["player_id"], volume_level=level)
        await until(is_recorded)

    for player, level in ((mine, 11), (mine, 12), (hidden, 13)):
        await set_volume(player, level)
    assert list(dict.fromkeys(await volumes(client, id_filter=mine["player_id"])))[:2] == [12, 11]
    assert await volumes(limited, limit=1) == [12]
    assert await volumes(limited, id_filter=hidden["player_id"]) == []
    assert "player_updated" in (await client.data(EVENTS, event_types=["player_update"]))["note"]
    stats, health = await limited.data(BUFFER), await limited.data(HEALTH)
    assert (
        stats["by_type"]["player_updated"]
        < (await client.data(BUFFER))["by_type"]["player_updated"]
    )
    assert stats["total_seen"] == stats["current_size"]
    assert health["events_per_min_by_type"]["player_updated"] <= stats["by_type"]["player_updated"]
    assert health["queues_total"] == 1


async def test_events_are_recorded_only_while_some_policy_can_read_them(private_ma):
    ma = await private_ma(profile="Read-only", tracks=60)

    async def signal(count):
        await ma.api("sandbox/signal_event", event="queue_added", object_id="q", count=count)

    await signal(5)
    token = await ma.token(custom={"debug:providers": "allow"})
    assert not (await ma.api_as(token, HEALTH))["event_buffer_active"]
    await ma.override(token, "Trusted")
    await signal(120)
    assert (await ma.api_as(token, BUFFER))["by_type"]["queue_added"] == 120
    await ma.configure(debug_event_buffer_capacity=50)
    stats = await ma.api_as(token, BUFFER)
    assert (
        stats["capacity"] == stats["current_size"] == stats["total_seen"] - stats["dropped"] == 50
    )
    listening = (await ma.api("sandbox/stats"))["subscriptions"]
    await ma.override(token, "Read-only")
    assert (await ma.api("sandbox/stats"))["subscriptions"] == listening - 1
    await ma.override(token, "Trusted")
    assert "queue_added" not in (await ma.api_as(token, BUFFER))["by_type"]


async def test_the_largest_list_of_events_starts_with_the_newest_and_has_a_cursor(ma, client):
    for data, count in ((f"{PASSWORD} {'x' * 3000}", 400), ("newest", 1)):
        await ma.api("sandbox/signal_event", event="queue_added", data=data, count=count)
    page = await client.call(EVENTS, {"limit": 5000, "event_types": ["queue_added"]})
    assert [event["data"][:10] for event in page["data"]["events"][:2]] == ["newest", "<redacted>"]
    assert page["data"]["has_more"]
    assert (await client.call(EVENTS, cursor=page["next_cursor"]))["data"]["events"]
