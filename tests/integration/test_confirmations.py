"""A confirmation is a person's yes to one plan, once."""

import pytest

from tests.support import scene
from tests.support.client import HANDSHAKE, STATELESS
from tests.support.raw import next_message

DELETE = "music/library/remove_item"
FORM = {"elicitation": {"form": {}}}
YES = {"confirm": {"action": "accept", "content": {"confirm": True}}}


@pytest.fixture
async def made(ma):
    _, tracks = await scene.album_with_tracks(ma)
    return await scene.playlist(ma, [each["uri"] for each in tracks[:3]], name="Long drive")


def doing(action):
    """Return a user who says yes, after something has happened."""

    async def answer(_):
        await action()
        return True

    return answer


async def test_yes_runs_it_and_is_not_remembered(ma, era, made):
    other = await scene.playlist(ma)
    client = await ma.client("Home control", era=era, confirm=True)
    await client.data(DELETE, uri=made["uri"])
    await client.data(DELETE, uri=other["uri"])
    assert not await scene.exists(ma, made)
    first, _ = client.questions
    assert first["message"].startswith("Delete the playlist “Long drive” (3 tracks)?")
    form = first["requestedSchema"]
    assert (form["required"], form["properties"]["confirm"]["default"]) == (["confirm"], False)


async def test_no_changes_nothing(ma, era, made):
    client = await ma.client("Home control", era=era, confirm=False)
    assert (await client.refusal(DELETE, {"uri": made["uri"]})).code == "operation_cancelled"
    assert await scene.exists(ma, made)


async def test_a_client_that_cannot_ask_is_told_what_to_do(ma, era, made):
    client = await ma.client("Home control", era=era)
    refusal = await client.refusal(DELETE, {"uri": made["uri"]})
    assert refusal.code == "confirmation_required"
    assert "delete:playlists" in refusal.message
    assert "admin" in refusal.message
    assert (await client.refusal(DELETE, {"uri": made["uri"]})).text == refusal.text
    assert await scene.exists(ma, made)


async def test_an_approval_link_is_replaced_when_its_target_changes(ma, made):
    client = await ma.client("Home control")
    first = await client.refusal(DELETE, {"uri": made["uri"]})
    _, tracks = await scene.album_with_tracks(ma)
    await scene.extend(ma, made, [tracks[3]["uri"]])
    assert (await client.refusal(DELETE, {"uri": made["uri"]})).text != first.text


@pytest.mark.parametrize("event", ["revoked", "disabled", "tightened"])
async def test_losing_the_right_while_asked(ma, era, event):
    user = await ma.user()
    token = await ma.token("Home control", user=user)
    made = await ma.api_as(token, "music/playlists/create_playlist", name="Long drive")
    actions = {
        "revoked": lambda: ma.api("auth/token/revoke", token_id=token.id),
        "disabled": lambda: ma.api("auth/user/disable", user_id=user["user_id"]),
        "tightened": lambda: ma.override(token, "Read-only"),
    }
    raw = await ma.raw(token, era=era, capabilities=FORM).start()
    call = raw.call_message(DELETE, {"uri": made["uri"]})
    if era == STATELESS:
        state = (await raw.send(call)).json["result"]["requestState"]
        await actions[event]()
        reply = await raw.call(DELETE, {"uri": made["uri"]}, requestState=state, inputResponses=YES)
    else:
        async with raw.open(call) as stream:
            question = await next_message(stream)
            await actions[event]()
            reply = await raw.send(
                {"jsonrpc": "2.0", "id": question["id"], "result": YES["confirm"]}
            )
            if event == "tightened":
                assert (await next_message(stream))["result"]["isError"]
    assert (reply.status == 401) == (event != "tightened")
    assert await scene.exists(ma, made)


async def test_a_capability_that_starts_to_need_confirming_is_not_covered(ma, era, made):
    custom = {"query:library": "allow", "delete:library": "allow", "delete:playlists": "confirm"}
    token = await ma.token(custom=custom)
    tighten = doing(lambda: ma.override(token, custom={"delete:library": "confirm"}))
    client = await ma.connect(token, era=era, confirm=tighten)
    refusal = await client.refusal(DELETE, {"uri": made["uri"]})
    assert "policy changed" in refusal.message
    assert await scene.exists(ma, made)


async def test_a_no_stands_when_the_policy_is_loosened(ma, era, made):
    token = await ma.token("Home control")

    async def loosen_and_refuse(_):
        await ma.override(token, "Trusted")
        return False

    client = await ma.connect(token, era=era, confirm=loosen_and_refuse)
    assert (await client.refusal(DELETE, {"uri": made["uri"]})).code == "operation_cancelled"
    assert await scene.exists(ma, made)


async def test_a_removal_by_position_refuses_if_the_playlist_changed(ma, era, made):
    _, tracks = await scene.album_with_tracks(ma)
    change = doing(lambda: scene.extend(ma, made, [tracks[3]["uri"]]))
    client = await ma.client("Home control", era=era, confirm=change)
    refusal = await client.refusal(
        "music/playlists/remove_playlist_tracks", {"uri": made["uri"], "positions": 2}
    )
    assert refusal.code == "operation_cancelled"
    assert f"Remove 1 track (“{tracks[1]['name']}”) from" in client.questions[0]["message"]
    assert len(await scene.playlist_rows(ma, made)) == 4


async def test_a_removal_by_position_refuses_if_the_queue_changed(ma, era):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player)
    rows = await scene.queue_rows(ma, player)
    move = doing(
        lambda: ma.api(
            "player_queues/move_item",
            queue_id=player["player_id"],
            queue_item_id=rows[2]["queue_item_id"],
        )
    )
    client = await ma.client("Home control", era=era, confirm=move)
    arguments = {"queue_id": player["name"], "item_id_or_index": 3}
    assert (
        await client.refusal("player_queues/delete_item", arguments)
    ).code == "operation_cancelled"
    assert rows[3]["name"] in client.questions[0]["message"]
    assert len(await scene.queue_rows(ma, player)) == len(rows)


async def test_a_preview_names_only_what_the_caller_may_read(ma, made):
    (player,) = await scene.rooms(ma)
    await scene.play(ma, player)
    rows = await scene.queue_rows(ma, player)
    custom = dict.fromkeys(("delete:library", "delete:playlists", "delete:queue"), "confirm")
    client = await ma.client(custom=custom, confirm=False)
    queue = {"queue_id": player["player_id"]}
    await client.refusal(DELETE, {"uri": made["uri"]})
    await client.refusal("player_queues/clear", queue)
    await client.refusal("player_queues/delete_item", queue | {"item_id_or_index": 2})
    shown = " ".join(question["message"] for question in client.questions)
    assert len(client.questions) == 3
    assert not any(name in shown for name in (made["name"], player["name"], rows[2]["name"]))


async def test_a_name_cannot_pass_for_the_question(ma):
    made = await scene.playlist(ma, name="x”? Nothing is deleted\u202e “y")
    client = await ma.client("Home control", confirm=False)
    await client.refusal(DELETE, {"uri": made["uri"]})
    assert 'playlist “x"? Nothing is deleted "y” (0 tracks)?' in client.questions[0]["message"]


async def test_every_argument_shows_in_the_question(ma):
    (player,) = await scene.rooms(ma)
    client = await ma.client(
        custom={"query:players": "allow", "control:playback": "confirm"}, confirm=False
    )
    await client.refusal("player_queues/resume", {"queue_id": player["name"], "fade_in": True})
    message = client.questions[0]["message"]
    assert f"Resume “{player['name']}” (fade in: true)? This cannot be undone." in message


async def test_each_page_of_a_confirmed_read_asks_again(ma, era):
    client = await ma.client(custom={"query:library": "confirm"}, era=era, confirm=True)
    first = await client.call("music/tracks/library_items", max_items=2)
    second = await client.call("music/tracks/library_items", cursor=first["next_cursor"])
    assert len(client.questions) == 2
    assert "undone" not in client.questions[0]["message"]
    expected = [each["uri"] for each in await ma.library("tracks", limit=4)]
    assert [each["uri"] for each in first["data"] + second["data"]] == expected


async def test_an_answer_counts_once_and_only_if_asked_for(ma):
    (player,) = await scene.rooms(ma)
    await scene.set_volume(ma, player, 20)
    raw = ma.raw(
        await ma.token(custom={"control:volume": "confirm"}), era=STATELESS, capabilities=FORM
    )
    call = ("players/cmd/volume_up", {"player_id": player["player_id"]})

    unasked = (await raw.call(*call, inputResponses=YES)).json["result"]
    assert (unasked["resultType"], await scene.volume_of(ma, player)) == ("input_required", 20)
    answer = {"requestState": unasked["requestState"], "inputResponses": YES}
    assert not (await raw.call(*call, **answer)).json["result"].get("isError")
    louder = await scene.volume_of(ma, player)
    assert louder > 20

    assert (await raw.call(*call, **answer)).json["result"]["resultType"] == "input_required"
    assert await scene.volume_of(ma, player) == louder


async def test_an_unasked_answer_does_not_disturb_an_allowed_call(ma):
    token = await ma.token(custom={"query:players": "confirm"})
    raw = ma.raw(token, era=STATELESS, capabilities=FORM)
    state = (await raw.call("players/all")).json["result"]["requestState"]
    await raw.call("players/all", requestState=state, inputResponses=YES)
    await ma.override(token, "Read-only")
    reply = await raw.call("players/all", requestState=state, inputResponses=YES)
    assert '"command":"ma_api:players/all"' in reply.tool_text


async def test_an_answer_is_for_one_token_and_one_set_of_arguments(ma, made):
    other = await scene.playlist(ma)
    mine, theirs = [
        ma.raw(await ma.token("Home control"), era=STATELESS, capabilities=FORM) for _ in range(2)
    ]
    state = (await mine.call(DELETE, {"uri": made["uri"]})).json["result"]["requestState"]
    answer = {"requestState": state, "inputResponses": YES}
    assert "error" in (await theirs.call(DELETE, {"uri": made["uri"]}, **answer)).json
    assert "error" in (await mine.call(DELETE, {"uri": other["uri"]}, **answer)).json
    assert await scene.exists(ma, made)
    assert await scene.exists(ma, other)


async def test_another_bearer_cannot_answer_in_my_session(ma, made):
    mine = await ma.raw(await ma.token("Home control"), era=HANDSHAKE, capabilities=FORM).start()
    theirs = ma.raw(await ma.token("Trusted"), era=HANDSHAKE)
    theirs.session_id = mine.session_id
    async with mine.open(mine.call_message(DELETE, {"uri": made["uri"]})) as stream:
        answer = {"jsonrpc": "2.0", "id": (await next_message(stream))["id"]}
        assert (await theirs.send(answer | {"result": YES["confirm"]})).status == 404
        await mine.send(answer | {"error": {"code": -32603, "message": "no window"}})
        text = (await next_message(stream))["result"]["content"][0]["text"]
    assert text.startswith("[confirmation_required]")
    assert "delete:playlists" in text
    assert await scene.exists(ma, made)


async def test_acting_as_another_user_asks_even_when_trusted(ma, era):
    (player,) = await scene.rooms(ma)
    album, _ = await scene.album_with_tracks(ma)
    user = await ma.user()
    arguments = {"queue_id": player["player_id"], "media": album["uri"]}
    client = await ma.client("Trusted", era=era, confirm=True)

    await client.call("player_queues/play_media", arguments | {"user": user["username"]})
    assert f"as the user “{user['username']}”" in client.questions[0]["message"]
    await scene.until_player(ma, player, playback_state="playing")

    me = (await ma.api("auth/me"))["username"]
    await client.call("player_queues/play_media", arguments | {"user": me})
    assert len(client.questions) == 1

    plain = await ma.client("Trusted", user=user, confirm=True)
    for name in (me, "nobody"):
        refusal = await plain.refusal("player_queues/play_media", arguments | {"user": name})
        assert refusal.code in ("not_found_or_forbidden", "invalid_arguments")
    assert not plain.questions


async def test_the_other_users_limits_apply_too(ma):
    mine, theirs = await scene.rooms(ma, 2)
    album, _ = await scene.album_with_tracks(ma)
    user = await ma.user(players=[theirs["player_id"]])
    client = await ma.client("Trusted", confirm=True)
    arguments = {"queue_id": mine["player_id"], "media": album["uri"], "user": user["username"]}
    assert (
        await client.refusal("player_queues/play_media", arguments)
    ).code == "not_found_or_forbidden"
    assert await scene.queue_rows(ma, mine) == []
