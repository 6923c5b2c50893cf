"""Playlist edits on a source that stops, lags, or does less than it says."""

from dataclasses import replace
from itertools import count

import pytest

from provider.commands.undo.playlists import Playlist
from provider.gate.own import Proposal
from provider.host.interface import HostError, PlaylistRow, Provider
from tests.support.gate_rig import Rig

ADD, REMOVE = "music/playlists/add_playlist_tracks", "music/playlists/remove_playlist_tracks"
MOVE = "music/playlists/move_playlist_tracks"
RESTORE = "assistant/build_playlist"  # the name under which a planner may edit playlists


def uris(letters):
    return [f"tunes--mine://track/{each}" for each in letters]


class Lists(Rig):
    """Playlists of one-letter tracks. The first is "Mix"."""

    def __init__(self, data_dir, letters, *, domain="builtin", can_move=False):
        super().__init__(data_dir)
        self.lists, self.names = {"1": uris(letters)}, {"1": "Mix"}
        self.domain = domain
        self.changes_left = -1  # the source fails when this reaches 0
        self.keeps = set()  # positions that it leaves alone, without a word
        self.stale_reads = []
        providers = self.home.providers()
        providers["builtin"] = Provider(
            "builtin", "builtin", "", "music", moves_playlist_rows=can_move
        )
        self.home.providers, self.home.playlist_rows = lambda: providers, self._rows
        handlers = {
            "music/get_library_item": self._record,
            "music/item_by_uri": self._item,
            "music/playlists/library_items": self._named,
            "music/playlists/playlist_tracks": self._tracks,
            "music/playlists/create_playlist": self._create,
            "music/library/remove_item": self._delete,
            ADD: self._add,
            REMOVE: self._remove,
            MOVE: self._move,
            "music/playlists/set_access": self._set_access,
        }
        for name, handler in handlers.items():
            self.registry.add(name, handler)
        self.own(RESTORE, self._restore)

    async def _restore(self, reader, letters: str) -> Proposal:
        now = await Playlist.take(reader, "1")
        way = await replace(now, uris=uris(letters), identities=[], positions=[]).restore(
            reader, now, 0
        )

        async def report(_, results):
            return [str(each.error) for each in results if each.error]

        return Proposal(way.text, report, way.steps)

    async def _rows(self, playlist_id, user, *, fresh):
        listed = self.stale_reads.pop(0) if self.stale_reads else self.lists[playlist_id]
        if isinstance(listed, Exception):
            raise listed
        return [PlaylistRow(at, uri, sources=("tunes--mine",)) for at, uri in enumerate(listed, 1)]

    def _tracks(self, _, item_id: str, provider_instance_id_or_domain: str):
        return [{"position": at, "uri": uri} for at, uri in enumerate(self.lists[item_id], 1)]

    def _record(self, _, media_type: str, item_id: str, provider_instance_id_or_domain: str):
        mapping = {"provider_instance": "builtin", "provider_domain": self.domain, "item_id": "x"}
        if media_type != "playlist" or item_id not in self.names:
            return None
        return {
            "item_id": item_id,
            "provider": "library",
            "media_type": "playlist",
            "uri": f"library://playlist/{item_id}",
            "name": self.names[item_id],
            "provider_mappings": [mapping],
            "is_editable": True,
            "favorite": False,
        }

    def _item(self, _, uri: str):
        return None if "playlist" in uri else {"uri": uri}

    def _set_access(
        self,
        _,
        item_id: str,
        sharing: str,
        owner: str | None = None,
        shared_users: list[str] | None = None,
        collaborative: bool = False,
    ):
        self._change()

    def _named(self, user, search: str):
        return [self._record(user, "playlist", each, "library") for each in self.names]

    def _create(self, user, name: str):
        self._change()
        key = str(len(self.lists) + 1)
        self.lists[key], self.names[key] = [], name
        return self._record(user, "playlist", key, "library")

    def _delete(self, _, media_type: str, library_item_id: str):
        self._change()
        self.lists[library_item_id] = []
        del self.names[library_item_id]

    def _add(self, _, db_playlist_id: str, uris: list[str]):
        listed = self.lists[db_playlist_id]
        for uri in uris:
            self._change()
            listed += [] if uri in listed or uri.endswith("?") else [uri]

    def _remove(
        self, _, db_playlist_id: str, positions_to_remove: list[int], uris: list[str] | None = None
    ):
        self._check_guards(db_playlist_id, positions_to_remove, uris)
        for position in sorted(set(positions_to_remove) - self.keeps, reverse=True):
            self._change()
            del self.lists[db_playlist_id][position - 1]

    def _move(
        self,
        _,
        db_playlist_id: str,
        positions: list[int],
        to_position: int | None = None,
        uris: list[str] | None = None,
    ):
        self._check_guards(db_playlist_id, positions, uris)
        self._change()
        listed, chosen = self.lists[db_playlist_id], sorted(set(positions) - self.keeps)
        block = [listed.pop(at - 1) for at in reversed(chosen)]
        listed[to_position - 1 : to_position - 1] = reversed(block)

    def _check_guards(self, playlist_id, positions, guards):
        if [self.lists[playlist_id][position - 1] for position in positions] != guards:
            raise HostError("invalid", "The playlist changed since it was listed")

    def _change(self):
        if self.changes_left == 0:
            raise HostError("failed", "The source has stopped")
        self.changes_left -= 1


@pytest.mark.parametrize("can_move", [False, True])
async def test_wherever_an_edit_stops_no_track_is_lost_and_the_old_list_comes_back(
    tmp_path, can_move
):
    for changes in count():
        rig = Lists(tmp_path, "abcde", can_move=can_move)
        rig.changes_left = changes
        errors = (await rig.call(RESTORE, {"letters": "axdcy"}))["data"]

        assert set(uris("acd")) <= {uri for each in rig.lists.values() for uri in each}
        assert errors or (rig.lists["1"], len(rig.names)) == (uris("axdcy"), 1)
        assert len(rig.lists) == 1 or not can_move
        rig.changes_left = -1
        assert not (await rig.call(RESTORE, {"letters": "abcde"}))["data"]
        assert rig.lists["1"] == uris("abcde")
        if not errors:
            break
    assert changes > 5


@pytest.mark.parametrize("can_move", [False, True])
async def test_an_undo_goes_on_without_a_track_that_the_source_skips(tmp_path, can_move):
    rig = Lists(tmp_path, "abc", can_move=can_move)

    assert (await rig.call(RESTORE, {"letters": "c?a"}))["data"] == []

    assert (rig.lists["1"], len(rig.names)) == (uris("ca"), 1)


@pytest.mark.parametrize(("letters", "expected"), [("ac", "ca"), ("cba", "cba")])
async def test_rows_that_shift_after_planning_are_found_again(tmp_path, letters, expected):
    rig = Lists(tmp_path, "bca", can_move=True)
    rig.stale_reads = [uris("abc")] * 2

    assert (await rig.call(RESTORE, {"letters": letters}))["data"] == []

    assert rig.lists["1"] == uris(expected)


@pytest.mark.parametrize("letters", ["ac", "cba"])
async def test_rows_that_shift_after_the_last_read_are_left_alone(tmp_path, letters):
    rig = Lists(tmp_path, "bca", can_move=True)
    rig.stale_reads = [uris("abc")] * 3

    (error,) = (await rig.call(RESTORE, {"letters": letters}))["data"]

    assert "changed since it was listed" in error
    assert rig.lists["1"] == uris("bca")


@pytest.mark.parametrize(
    ("keeps", "said"), [({1, 3}, "removed nothing."), ({3}, "removed only some rows")]
)
async def test_a_removal_that_is_ignored_in_part_is_an_error(tmp_path, keeps, said):
    rig = Lists(tmp_path, "abc")
    rig.keeps = keeps

    error = await rig.call(REMOVE, {"db_playlist_id": "1", "positions_to_remove": [1, 3]})

    assert said in error
    assert f"“Mix” now has {len(keeps) + 1} tracks" in error


async def test_a_move_that_is_ignored_is_an_error(tmp_path):
    rig = Lists(tmp_path, "abc", can_move=True)
    call = {"db_playlist_id": "1", "positions": [3], "to_position": 1}
    assert isinstance(await rig.call(MOVE, call), dict)

    rig.keeps = {3}
    assert "moved nothing" in await rig.call(MOVE, call)


async def test_an_addition_is_looked_for_again_on_a_service_that_lags(tmp_path):
    rig = Lists(tmp_path, "ab", domain="tunes")
    rig.stale_reads = [uris("ab")]

    assert isinstance(await rig.call(ADD, {"db_playlist_id": "1", "uris": uris("c")}), dict)
    assert "1 of 2 items" in await rig.call(ADD, {"db_playlist_id": "1", "uris": uris("d?")})


async def test_a_playlist_that_is_gone_or_cannot_be_read_is_not_edited(tmp_path):
    rig = Lists(tmp_path, "ab")
    assert "There is no item" in await rig.call(ADD, {"db_playlist_id": "9", "uris": uris("c")})

    rig.stale_reads = [HostError("unavailable", "The source is away")]
    assert "The source is away" in await rig.call(RESTORE, {"letters": "b"})
    assert rig.lists == {"1": uris("ab")}
