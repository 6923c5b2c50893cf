"""The approval and activity pages, for a client that cannot ask."""

import re

import pytest
from yarl import URL

from tests.support.ma import Token
from tests.support.pages import Visitor, doomed_playlist, is_accepted, member, token_names
from tests.support.waiting import until


@pytest.fixture
async def owner(ma):
    """A signed-in admin with a wizard token under which deleting needs a yes."""
    user, visitor = await member(ma, "admin")
    given = await visitor.ok("token", client_id="gemini-cli")
    visitor.user, visitor.token = user, Token(given["token"], given["token_id"])
    await ma.override(visitor.token, "Home control")
    return visitor


async def ask(client, call):
    refusal = await client.refusal(*call)
    assert refusal.code == "confirmation_required"
    return URL(re.search(r"http\S+", refusal.message)[0]).query["id"]


async def state(owner, request, **fields):
    listed = await owner.ok("approve/list", **fields)
    return next(
        each["state"] for each in listed["approvals"] + listed["earlier"] if each["id"] == request
    )


async def test_an_approved_call_runs_once(ma, owner, era):
    call, exists = await doomed_playlist(ma, "Road trip 2")
    client = await ma.connect(owner.token, era=era)
    request = await ask(client, call)
    [shown] = (await owner.ok("approve/list"))["approvals"]
    assert (shown["id"], shown["client"]) == (request, "Gemini CLI")
    assert "Road trip 2" in shown["text"]
    assert await ask(client, call) == request
    await owner.ok("approve/answer", id=request, approved=True)
    assert await exists()
    assert await state(owner, request) == "approved"
    await client.call(*call)
    assert not await exists()
    assert await state(owner, request) == "done"
    assert (await owner.post("approve/answer", id=request, approved=True)).status == 409


async def test_a_refused_call_does_not_run(ma, owner):
    call, exists = await doomed_playlist(ma, "Keep me")
    client = await ma.connect(owner.token)
    request = await ask(client, call)
    assert (await owner.post("approve/answer", id=request, approved="yes")).status == 400
    await owner.ok("approve/answer", id=request, approved=False)
    assert (await client.refusal(*call)).code == "operation_cancelled"
    assert await exists()
    assert await state(owner, request) == "refused"


@pytest.mark.parametrize("noticed", ["on opening", "on answering", "on the retry"])
async def test_a_request_whose_queue_has_changed_says_so_and_does_not_run(ma, owner, noticed):
    queue_id = (await ma.test_player())["player_id"]
    first, second, *_ = await ma.library("tracks")

    async def add(track, size):
        async def has_grown():
            return (await ma.api("player_queues/get", queue_id=queue_id))["items"] == size

        await ma.api(
            "player_queues/play_media", queue_id=queue_id, media=track["uri"], option="add"
        )
        await until(has_grown)

    await ma.api("player_queues/clear", queue_id=queue_id)
    await add(first, 1)
    client, call = await ma.connect(owner.token), ("player_queues/clear", {"queue_id": queue_id})
    request = await ask(client, call)
    assert await state(owner, request, check=True) == "waiting"
    if noticed == "on the retry":
        await owner.ok("approve/answer", id=request, approved=True)
    await add(second, 2)
    if noticed == "on answering":
        assert (await owner.post("approve/answer", id=request, approved=True)).status == 409
    elif noticed == "on the retry":
        assert (await client.refusal(*call)).code == "operation_cancelled"
    assert await state(owner, request, check=noticed == "on opening") == "changed"
    assert await ask(client, call) != request
    assert (await ma.api("player_queues/get", queue_id=queue_id))["items"] == 2


async def test_a_question_names_music_and_rooms_and_survives_being_planned_again(ma, owner):
    await ma.override(owner.token, "Interactive admin")
    room, tracks = await ma.test_player(), await ma.library("tracks", limit=5)
    queue, uris = {"queue_id": room["player_id"]}, [each["uri"] for each in tracks]
    client = await ma.connect(owner.token)
    await ma.api("player_queues/play_media", **queue, media=uris)

    async def last_row():
        return (await ma.api("player_queues/items", **queue))[4:]

    [row] = await until(last_row)
    playlist = await ma.api("music/playlists/create_playlist", name="Old name")
    moved = queue | {"queue_item_id": row["queue_item_id"], "pos_shift": -1}
    renamed = {"item_id": playlist["item_id"], "update": playlist | {"name": "New name"}}
    extended = {"name": playlist["uri"], "tracks": uris, "mode": "extend"}
    for call, named in (
        (("player_queues/move_item", moved), (tracks[4]["name"], room["name"])),
        (("music/playlists/update", renamed), ("Rename", "“Old name”", "“New name”")),
        (("assistant/build_playlist", extended), ("5 tracks", "“New name”")),
    ):
        request = await ask(client, call)
        [shown] = (await owner.ok("approve/list", check=True))["approvals"]
        assert all(each in shown["text"] for each in named), shown["text"]
        assert not [each for each in (row["queue_item_id"], "{", "://") if each in shown["text"]]
        await owner.ok("approve/answer", id=request, approved=True)
        await client.call(*call)
        assert await state(owner, request) == "done"


async def test_a_paused_narrowed_or_revoked_client_s_request_cannot_be_approved(ma, owner):
    client = await ma.connect(owner.token)
    first, second = [await ask(client, (await doomed_playlist(ma, name))[0]) for name in "AB"]

    async def approving(request):
        answer = await owner.post("approve/answer", id=request, approved=True)
        return answer.status, await state(owner, request)

    await owner.ok("clients/pause", id=owner.token.id, paused=True)
    assert await approving(first) == (409, "paused")
    await owner.ok("clients/pause", id=owner.token.id, paused=False)
    await ma.override(owner.token, "Read-only")
    assert await approving(first) == (409, "changed")
    await ma.api("auth/token/revoke", token_id=owner.token.id)
    assert await state(owner, second) == "disconnected"
    assert await approving(second) == (409, "disconnected")


@pytest.mark.parametrize(("approved", "outcome"), [(True, "accepted"), (False, "declined")])
async def test_an_answer_is_audited_once_whether_or_not_a_retry_comes(ma, owner, approved, outcome):
    call, _ = await doomed_playlist(ma, "Road trip 3")
    client = await ma.connect(owner.token)
    request, since = await ask(client, call), await ma.watch_log()
    record = rf"client_id={owner.token.id} .* outcome=confirmation\.(\w+)"
    await owner.ok("approve/answer", id=request, approved=approved)
    assert re.findall(record, await since()) == [outcome]
    await (client.call if approved else client.refusal)(*call)
    assert re.findall(record, await since()) == [outcome]


async def test_neither_the_link_nor_the_bearer_nor_another_admin_can_approve(ma, owner):
    call, exists = await doomed_playlist(ma, "Keep me")
    client = await ma.connect(owner.token)
    request = await ask(client, call)
    agent = Visitor(ma.http, ma.access.url, {"Authorization": f"Bearer {owner.token.bearer}"})
    agent.session = owner.token.bearer
    assert "Keep me" not in (await agent.send("GET", f"/connect/approve?id={request}")).text
    assert (await agent.post("approve/answer", id=request, approved=True)).status == 401
    _, other = await member(ma, "admin")
    assert (await other.ok("approve/list"))["approvals"] == []
    assert (await other.post("approve/answer", id=request, approved=True)).status == 404
    assert await ask(client, call) == request
    assert await exists()


async def test_activity_shows_users_their_own_and_admins_everyone_s(ma, owner):
    call, _ = await doomed_playlist(ma, "Keep me")
    await ask(await ma.connect(owner.token), call)
    user, visitor = await member(ma)
    plain = await ma.token(user=user, name="Pasted by hand")
    await ma.token(user=user, name="A phone")
    assert await is_accepted(ma, plain.bearer)

    own = await visitor.ok("clients/list")
    assert [(row["label"], row["kind"]) for row in own["clients"]] == [("Pasted by hand", "plain")]
    assert (await visitor.ok("activity/list"))["records"] == []
    everyone = await owner.ok("activity/list")
    rows = {row["id"]: row for row in (await owner.ok("clients/list"))["clients"]}
    assert plain.id in rows
    assert rows[owner.token.id]["kind"] == "token"
    assert rows[owner.token.id]["expires"] > rows[owner.token.id]["last_used"]
    latest = everyone["records"][0]
    assert (latest["client"], latest["command"]) == ("Gemini CLI", "music/playlists/remove")


async def test_a_token_is_revoked_by_its_owner_or_an_admin_only(ma, owner):
    user, visitor = await member(ma)
    assert (await visitor.post("clients/revoke", id=owner.token.id)).status == 404
    assert await is_accepted(ma, owner.token.bearer)
    for revoker in (visitor, owner):
        given = await visitor.ok("token", client_id="zed")
        await revoker.ok("clients/revoke", id=given["token_id"])
        assert not await is_accepted(ma, given["token"])
        assert await token_names(ma, user) == []
