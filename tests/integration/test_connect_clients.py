"""The Clients page's routes: what an admin and a member may see and change."""

import pytest

from tests.support.ma import Token
from tests.support.pages import is_accepted, member, token_names


async def listed(visitor, client_id):
    clients = (await visitor.ok("clients/list"))["clients"]
    return next((each for each in clients if each["id"] == client_id), None)


async def values(visitor, client_id):
    return {each["name"]: each["value"] for each in (await listed(visitor, client_id))["settings"]}


async def test_the_page_and_ma_s_settings_agree_and_bind_the_client(ma):
    _, admin = await member(ma, "admin")
    given = await admin.ok("token", client_id="zed")
    token, room = Token(given["token"], given["token_id"]), await ma.test_player()
    client = await ma.connect(token)
    chosen = {"profile": "Home control", "default_player": room["player_id"], "volume_ceiling": 41}
    await admin.ok("clients/save", id=token.id, name=" Kitchen  tablet ", settings=chosen)

    row = await listed(admin, token.id)
    assert row["name"] == "Kitchen tablet" and "Must ask to delete things." in row["permissions"]
    assert await values(admin, token.id) == chosen | {"direct_tools": False}
    too_loud = {"player_id": room["player_id"], "volume_level": 90}
    assert "ceiling of 41" in (await client.refusal("players/cmd/volume_set", too_loud)).message
    await ma.override(token, "Read-only")
    assert int((await ma.settings())[f"volume_ceiling_{token.suffix}"]) == 41
    assert (await values(admin, token.id))["profile"] == "Read-only"
    await admin.ok("clients/save", id=token.id, settings={"volume_ceiling": None})
    assert (await values(admin, token.id))["volume_ceiling"] == 100


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("New", {"direct_tools": "on", "volume_ceiling": "150"}, "Volume ceiling"),
        ("New", {"default_player": "nowhere"}, "Default player"),
        ("New", ["Trusted"], "must be an object"),
        ("", {"direct_tools": "on"}, "1 to 60 characters"),
        ("zed 2", {"direct_tools": "on"}, "already called"),
    ],
)
async def test_a_refused_save_names_its_cause_and_changes_nothing(ma, name, settings, cause):
    _, admin = await member(ma, "admin")
    first, _ = [(await admin.ok("token", client_id="zed"))["token_id"] for _ in range(2)]
    before = await listed(admin, first)
    status, error = (await admin.post("clients/save", id=first, name=name, settings=settings)).error
    assert status == 400 and cause in error
    assert await listed(admin, first) == before


async def test_a_member_names_their_own_client_and_sets_its_room_and_no_more(ma):
    room, other_room, *_ = [each["player_id"] for each in await ma.players()]
    user = await ma.user(players=[room])
    (_, admin), (_, visitor) = await member(ma, "admin"), await member(ma, user=user)
    own, theirs = [
        (await each.ok("token", client_id="zed"))["token_id"] for each in (visitor, admin)
    ]
    await visitor.ok("clients/save", id=own, name="Mine", settings={"default_player": room})
    before = await listed(visitor, own)
    assert (before["name"], (await values(admin, own))["default_player"]) == ("Mine", room)
    assert other_room not in str(before)

    for settings, status in (
        ({"profile": "Trusted"}, 403),
        ({"volume_ceiling": None}, 403),
        ({"direct_tools": "on"}, 403),
        ({"default_player": other_room}, 400),
    ):
        assert (await visitor.post("clients/save", id=own, settings=settings)).status == status
    assert await listed(visitor, own) == before
    assert await listed(visitor, theirs) is None
    for action in ("save", "pause", "revoke"):
        assert (
            await visitor.post(f"clients/{action}", id=theirs, name="X", paused=True)
        ).status == 404


async def test_a_paused_client_does_nothing_and_only_an_admin_lifts_an_admin_s_pause(ma):
    (_, admin), (_, visitor) = await member(ma, "admin"), await member(ma)
    given = await visitor.ok("token", client_id="zed")
    client, client_id = await ma.connect(given["token"]), given["token_id"]
    for by in (visitor, admin):
        await by.ok("clients/pause", id=client_id, paused=True)
        with pytest.raises(Exception, match="paused"):
            await client.data("players/all")
        assert (await listed(visitor, client_id))["is_locked"] == (by is admin)
        if by is admin:
            assert (await visitor.post("clients/pause", id=client_id, paused=False)).status == 403
        await by.ok("clients/pause", id=client_id, paused=False)
        assert await client.data("players/all")


async def test_the_wizard_cancels_only_an_own_token_that_was_never_used(ma):
    (user, visitor), (_, admin) = await member(ma), await member(ma, "admin")
    used, unused = [await visitor.ok("token", client_id=each) for each in ("zed", "cline")]
    assert await is_accepted(ma, used["token"])
    assert (await visitor.post("cancel", token_id=used["token_id"])).status == 409
    assert (await admin.post("cancel", token_id=unused["token_id"])).status == 404
    await visitor.ok("cancel", token_id=unused["token_id"])
    assert await token_names(ma, user) == ["MCP — Zed"]
    assert not await is_accepted(ma, unused["token"])
