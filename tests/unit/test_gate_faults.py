"""Time running out, parts failing, and the gate's own bounds."""

import asyncio
import logging
from dataclasses import replace

import pytest

from provider.errors import GatewayError
from provider.gate.call import Call
from provider.gate.confirm import confirmations
from provider.gate.confirm.channel import Channel, Question
from provider.gate.own import Created, Proposal, Step
from provider.gate.services import resolve_by_dns
from provider.host.interface import HostError, TaskState
from tests.support.gate_rig import Person, Rig
from tests.support.small_host import SAM

CREATE, ADD = "music/playlists/create_playlist", "music/playlists/add_playlist_tracks"
BUILD = "assistant/build_playlist"


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)


@pytest.fixture
def hurried(tmp_path):
    return Rig(tmp_path, command_timeout=0.5, task_wait=0.02, progress_interval=0.02)


async def hang(_):
    await asyncio.Event().wait()


def nothing(_):
    return None


def create(_):
    return {"item_id": "7"}


def add(_, db_playlist_id: str | int):
    return None


async def outcomes(_, results):
    return [
        each.error.code if each.error else "skipped" if each.skipped else "ok" for each in results
    ]


def planning(rig, *proposed):
    async def build(_) -> Proposal:
        return Proposal("Build it", outcomes, proposed)

    rig.own(BUILD, build)


async def test_a_change_that_timed_out_is_never_run_again(hurried):
    hurried.registry.add(CREATE, hang)
    first, second = [await hurried.call(CREATE, idempotency_key="k") for _ in range(2)]
    assert second.startswith(f"{first} Nothing was run now")
    assert first.startswith("[execution_timeout]")
    assert "may have taken effect" in first
    assert len(hurried.registry.ran) == 1


async def test_a_read_that_timed_out_may_be_retried(hurried):
    hurried.registry.add("players/all", hang)
    assert "retrying may help" in await hurried.call("players/all")
    with pytest.raises(GatewayError, match="in time"):
        await hurried.gate.reader(await hurried.caller()).read("players/all")


async def test_the_wait_for_an_answer_is_outside_the_timeout_but_bounded(tmp_path):
    patient = Rig(tmp_path, profile="Interactive admin", command_timeout=0.2)
    patient.registry.add(CREATE, create)
    assert (await patient.call(CREATE, channel=Person(lambda: asyncio.sleep(0.3))))["data"]

    hasty = Rig(tmp_path, profile="Interactive admin", answer_wait=0.05)
    hasty.registry.add(CREATE, create)
    assert "in five minutes" in await hasty.call(CREATE, channel=Person(lambda: hang(None)))
    assert hasty.registry.ran == []


async def test_the_token_is_checked_again_after_the_answer(tmp_path):
    rig = Rig(tmp_path, profile="Interactive admin")
    rig.registry.add(CREATE, create)
    person = Person(lambda: rig.accounts.revoke_token(None, rig.token.id))
    assert (await rig.call(CREATE, channel=person)).startswith("[authentication_required]")
    assert rig.registry.ran == []


async def test_with_nobody_to_ask_confirm_refuses(tmp_path):
    rig = Rig(tmp_path, profile="Interactive admin")
    rig.registry.add(CREATE, create)
    assert "edit:playlists" in await rig.call(CREATE)
    with pytest.raises(GatewayError, match="cannot ask"):
        await Channel().ask(Question("ticket", "Sure?"))
    assert rig.registry.ran == []


async def test_an_internal_fault_shows_and_logs_no_text(rig, caplog):
    def broken(_):
        raise KeyError("a private argument")

    rig.registry.add("players/all", broken)
    with caplog.at_level(logging.ERROR):
        refusal = await rig.call("players/all")
    assert refusal.startswith("[execution_failed]")
    assert "KeyError" in caplog.text
    assert "private" not in refusal + caplog.text


async def test_background_work_is_awaited_failed_or_reported_as_running(hurried):
    def start(_):
        return {"id": "task"}

    hurried.registry.add(CREATE, start)
    hurried.registry.tasks["task"] = TaskState(done=False)
    running = await hurried.call(CREATE)
    assert (running["data"]["status"], "background" in running["note"]) == ("running", True)
    hurried.registry.tasks["task"] = TaskState(done=True)
    assert (await hurried.call(CREATE))["data"]["status"] == "done"
    hurried.registry.tasks["task"] = TaskState(True, "The source is full")
    assert "The source is full" in await hurried.call(CREATE)


async def test_a_change_stands_even_if_its_state_cannot_be_read(rig):
    def select(_, player_id: str):
        return None

    def get(_, player_id: str):
        raise HostError("failed", "no")

    rig.registry.add("players/cmd/select_source", select)
    rig.registry.add("players/get", get)
    reply = await rig.call("players/cmd/select_source", {"player_id": "kitchen"})
    assert reply["note"].startswith("The command ran")


async def test_a_plan_fills_in_created_ids_and_skips_or_stops_as_told(rig):
    async def never(*_):
        return False

    rig.registry.add(CREATE, create)
    rig.registry.add(ADD, add)
    planning(
        rig,
        Step(CREATE, {}),
        Step(ADD, {"db_playlist_id": Created(0)}),
        Step(CREATE, {}, check=never),
        Step(ADD, {"db_playlist_id": Created(2)}, optional=True),
        Step(BUILD, {}),
        Step(CREATE, {}),
    )
    expected = ["ok", "ok", "skipped", "execution_failed", "invalid_arguments"]
    assert (await rig.call(BUILD))["data"] == expected
    assert rig.registry.ran == [(CREATE, {}), (ADD, {"db_playlist_id": "7"})]


async def test_a_plan_can_do_nothing_that_its_steps_could_not(tmp_path):
    rig = Rig(tmp_path, profile="Home control")
    rig.registry.add(CREATE, create)
    rig.registry.add("config/core/save", nothing)
    planning(rig, Step(CREATE, {}), Step("config/core/save", {}))
    assert "config:write:core" in await rig.call(BUILD)
    assert rig.registry.ran == []


async def test_each_step_is_decided_on_the_policy_of_its_moment(rig):
    def tighten(_):
        rig.settings.write({"policy_default": "Read-only"})

    rig.registry.add(CREATE, tighten)
    planning(rig, Step(CREATE, {}), Step(CREATE, {}))
    assert (await rig.call(BUILD))["data"] == ["ok", "not_found_or_forbidden"]
    assert len(rig.registry.ran) == 1


async def test_a_reader_only_reads_needs_allow_and_is_bounded(tmp_path):
    rig = Rig(tmp_path, most_rows=2)

    def rows(_):
        return [1, 2, 3]

    rig.registry.add(CREATE, create)
    rig.registry.add("players/all", rows)
    rig.registry.add("config/core", rows)
    rig.settings.write({"policy_default": "Interactive admin"})
    reads = rig.gate.reader(await rig.caller())
    for command, code in [
        (CREATE, "invalid_arguments"),
        ("config/core", "confirmation_required"),
        ("players/all", "response_too_large"),
    ]:
        with pytest.raises(GatewayError) as refusal:
            await reads.read(command)
        assert refusal.value.code == code
    assert "only reads" in await rig.call(CREATE, reads_only=True)
    assert [name for name, _ in rig.registry.ran] == ["players/all"]


async def test_keys_outlive_their_results_and_are_bounded(tmp_path):
    rig = Rig(tmp_path, kept_results=1, keys_per_client=2)
    rig.registry.add(CREATE, create)
    for key in "ab":
        await rig.call(CREATE, idempotency_key=key)
    assert "already run" in await rig.call(CREATE, idempotency_key="a")
    assert "200 characters" in await rig.call(CREATE, idempotency_key="k" * 201)
    assert "within an hour" in await rig.call(CREATE, idempotency_key="c")
    assert len(rig.registry.ran) == 2


async def test_a_key_expires(tmp_path):
    rig = Rig(tmp_path, key_lifetime=0)
    rig.registry.add(CREATE, create)
    for _ in range(2):
        await rig.call(CREATE, idempotency_key="k")
    assert len(rig.registry.ran) == 2


async def test_two_calls_confirmed_at_once_share_their_key(tmp_path):
    rig = Rig(tmp_path, profile="Interactive admin")
    rig.registry.add(CREATE, create)
    calls = [
        rig.call(CREATE, None, Person(lambda: asyncio.sleep(0.01)), idempotency_key="k")
        for _ in "ab"
    ]
    first, second = await asyncio.gather(*calls)
    assert (first["data"], len(rig.registry.ran)) == (second["data"], 1)
    assert ("replayed" in first) != ("replayed" in second)


async def test_closing_stops_a_running_change(rig):
    started = asyncio.Event()

    async def forever(_):
        started.set()
        await hang(_)

    rig.registry.add(CREATE, forever)
    call = asyncio.create_task(rig.call(CREATE))
    await started.wait()
    await rig.gate.close()
    assert "stopped during this change" in await call


async def test_open_questions_expire_and_are_bounded_per_client(rig):
    now = [0.0]
    store = confirmations.Confirmations(lambda: now[0])
    mine = await rig.caller()
    theirs = replace(mine, connection_id="other", user=SAM)

    def ask(caller):
        digests = ("call", "plan")
        return store.open(caller, Call(CREATE), digests, "Sure?", frozenset(), by_link=True)

    their_ticket = ask(theirs)
    tickets = [ask(mine) for _ in range(confirmations.MAX_PER_CLIENT + 1)]
    assert store.waiting_for(mine.user.id) == tickets[1:]
    assert store.asked(mine, "call", tickets[1].id) is None
    assert not store.settle(mine.user.id, their_ticket.id, approved=True)
    assert store.settle(SAM.id, their_ticket.id, approved=True)
    now[0] += confirmations.LIFETIME
    assert store.linked(theirs, "call") is None
    assert [each.state for each in store.approvals_of(SAM.id)] == ["unused"]
    assert {each.state for each in store.approvals_of(mine.user.id)} == {"expired"}
    now[0] += confirmations.REMEMBERED
    assert store.approvals_of(SAM.id) == []


async def test_a_host_that_is_no_name_resolves_to_nothing():
    """Neither of these is looked up anywhere."""
    assert await resolve_by_dns("a" * 70) == []
    assert await resolve_by_dns("192.0.2.7") == ["192.0.2.7"]


async def test_a_seek_in_an_external_source_waits_for_no_queue(rig):
    def seek(_, player_id: str, position: int):
        return None

    rig.registry.add("players/cmd/seek", seek)
    rig.home.known_players["attic"] = replace(rig.home.known_players["attic"], queue_id=None)
    reply = await rig.call("players/cmd/seek", {"player_id": "Attic", "position": 90})
    assert ("players/cmd/seek", {"player_id": "attic", "position": 90}) in rig.registry.ran
    assert "note" not in reply


async def test_a_speaker_that_vanishes_during_a_change_is_not_reported_as_changed(tmp_path):
    rig = Rig(tmp_path, state_wait=0.02)

    def pause(_, player_id: str):
        del rig.home.known_players[player_id]

    rig.registry.add("players/cmd/pause", pause)
    reply = await rig.call("players/cmd/pause", {"player_id": "Kitchen"})
    assert "kitchen" not in rig.home.known_players
    assert reply.startswith("[execution_failed]")
    assert "The player has gone. Do not report success" in reply
