"""A settings form that has been open for long saves its own edits, and reverts nothing."""

import pytest

from tests.integration.test_settings import VOLUME, may_set_volume, page, refusal_of, save
from tests.support.ma import Token
from tests.support.pages import is_accepted, member

EDIT = {"debug_event_buffer_capacity": 600}


async def open_form(ma):
    """Return what MA's page submits: the value of every entry, edited or not."""
    return {key: entry["value"] for key, entry in (await page(ma)).items()}


async def create_wizard_client(ma):
    """Return an admin on the Clients page, and the token of a client without overrides."""
    _, admin = await member(ma, "admin")
    issued = await admin.ok("token", client_id="zed")
    return admin, Token(issued["token"], issued["token_id"])


async def open_form_then_restrict(ma):
    """Return a form that shows a Trusted client, and that client, which is Read-only by now."""
    token = await ma.token("Trusted")
    form = await open_form(ma)
    await ma.configure(volume_ceiling=30, **{f"policy_token_{token.suffix}": "Read-only"})
    return form, token


async def assert_newer_policy_stays(ma, token, capacity=600):
    await ma.wait_for_endpoint()
    settings = await ma.settings()
    assert (settings["volume_ceiling"], settings["debug_event_buffer_capacity"]) == (30, capacity)
    assert not await may_set_volume(ma, await ma.connect(token))


async def test_a_profile_from_the_clients_page_stays(ma):
    admin, token = await create_wizard_client(ma)
    before = await open_form(ma)
    await admin.ok("clients/save", id=token.id, settings={"profile": "Read-only"})

    await save(ma, before | EDIT)

    assert not await may_set_volume(ma, await ma.connect(token))
    after = await ma.settings()
    changed = {key: after[key] for key in before if after[key] != before[key]}
    assert {key: value for key, value in changed.items() if "revision" not in key} == EDIT | {
        f"policy_token_{token.suffix}": "Read-only"
    }


async def test_the_default_and_a_clients_ceiling_stay(ma):
    admin, token = await create_wizard_client(ma)
    form = await open_form(ma)
    await admin.ok("clients/save", id=token.id, settings={"volume_ceiling": 20})
    await ma.configure(volume_ceiling=30)

    await save(ma, form | EDIT)

    for client, ceiling in ((await ma.connect(token), 20), (await ma.connect(), 30)):
        refusal = await client.refusal(VOLUME, {"player_id": "demo_office", "volume_level": 90})
        assert f"ceiling of {ceiling}" in refusal.message


async def test_a_custom_matrix_stays(ma):
    token = await ma.token()
    form = await open_form(ma)
    await ma.override(token, custom={"query:players": "allow"})

    await save(ma, form | EDIT)

    client = await ma.connect(token)
    assert await client.data("players/all")
    assert not await may_set_volume(ma, client)


async def test_enforce_audience_stays(ma):
    token = await ma.token()
    form = await open_form(ma)
    await ma.configure(enforce_audience=True)

    await save(ma, form | EDIT)

    assert not await is_accepted(ma, token.bearer)


async def test_a_section_that_the_page_added_later_reverts_nothing(ma):
    form = await open_form(ma)
    admin, token = await create_wizard_client(ma)
    await admin.ok("clients/save", id=token.id, settings={"profile": "Trusted"})
    # On `providers_updated`, MA's page adds new entries and keeps the values of the others.
    form = await open_form(ma) | form
    await admin.ok("clients/save", id=token.id, settings={"profile": "Read-only"})

    await save(ma, form | EDIT)

    assert not await may_set_volume(ma, await ma.connect(token))


@pytest.mark.parametrize("profile", ["Home control", "Inherit"])
async def test_an_edit_of_a_field_that_has_changed_since_is_saved(ma, profile):
    form, token = await open_form_then_restrict(ma)

    await save(ma, form | {f"policy_token_{token.suffix}": profile})

    assert await may_set_volume(ma, await ma.connect(token))
    assert (await ma.settings())["volume_ceiling"] == 30


async def test_a_form_that_is_saved_twice(ma):
    form, token = await open_form_then_restrict(ma)
    await save(ma, form | EDIT)
    await save(ma, form | EDIT)
    await assert_newer_policy_stays(ma, token)


async def test_a_form_from_before_a_reload(ma):
    form, token = await open_form_then_restrict(ma)
    await ma.reload()
    await save(ma, form | EDIT)
    await assert_newer_policy_stays(ma, token)


async def test_a_form_that_disables_the_plugin(ma):
    form, token = await open_form_then_restrict(ma)
    await save(ma, form | EDIT | {"enabled": False})
    await save(ma, {"enabled": True})
    await assert_newer_policy_stays(ma, token)


async def test_a_form_that_enables_the_plugin_again(ma):
    form, token = await open_form_then_restrict(ma)
    await save(ma, {"enabled": False})
    await save(ma, form | EDIT | {"enabled": True})
    # A plugin that is not loaded declares no settings, so MA drops the edit.
    await assert_newer_policy_stays(ma, token, capacity=500)


async def test_a_form_from_before_a_restart(ma):
    form, token = await open_form_then_restrict(ma)
    await ma.restart()
    await save(ma, form | EDIT)
    await assert_newer_policy_stays(ma, token)


@pytest.mark.parametrize("revision", ["0123456789abcdef", "drawn 0123456789ab=0123456789ab"])
async def test_a_form_from_before_an_upgrade_is_refused_with_the_reason(ma, revision):
    form, token = await open_form_then_restrict(ma)
    refusal = await refusal_of(ma, form | EDIT | {"page_revision": revision})
    assert "opened before an update" in refusal
    await assert_newer_policy_stays(ma, token, capacity=500)
