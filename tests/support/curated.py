"""An invented library with namesakes, reissues and live versions, for lists and their edits."""

import pytest

from . import scene
from .sandbox import run_server

# A track's key in the tests, and its row.
_ROWS = {
    "ferry": "Night Ferry|Ada Lund|Slack Water|Folk|240|1994",
    "slack": "Slack Water|Ada Lund|Slack Water|Folk|200|1994",
    "salt": "Salt, Rope & Tar|Ada Lund|Slack Water|Folk|190|1994",
    "intro": "Intro|Ada Lund|Slack Water|Folk|60|1994",
    "intro2": "Intro|Ada Lund|High Ground|Folk|170|1999",
    "dead": "Dead Calm|Ada Lund|High Ground|Folk|260|1999",
    "ferry_again": "Night Ferry (2011 Remaster)|Ada Lund|Best Of|Folk|243|2011",
    "ferry_live": "Night Ferry|Ada Lund|Live at the Quay|Folk|300|2003",
    "ferry_cover": "Night Ferry|The Orrery|Brass Moons|Rock|210|1987",
    "gears": "Gears|The Orrery|Brass Moons|Rock|220|1987",
    "comet": "Comet Tail|The Orrery|Brass Moons|Rock|230|1987",
    "tin": "Tin Sun|The Orrery|Best Of|Rock|250|2001",
    "zinc": "Zinc|Émile Roux|Alliages|Jazz|310|",
    "current": "Current|Émile Roux|Alliages|Jazz|280|",
    "silence": "4:33|Émile Roux|Alliages|Jazz|273|",
    "colon": "Coda:|Émile Roux|Alliages|Jazz|180|",
    "first": "1. Allegro|Émile Roux|Suites|Jazz|400|1975",
    "allegro": "Allegro|Émile Roux|Suites|Jazz|205|1975",
    "moss": "Moss|Bracken|Bracken|Blues|215|2015",
    "fern": "Fern|Bracken|Undergrowth|Blues|225|2018",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("curated")
    text = "\n".join(["title|artist|album|genre|seconds|year", *_ROWS.values()])
    (folder / "music.tsv").write_text(text.replace("|", "\t"), encoding="utf-8")
    yield from run_server(folder, library=folder / "music.tsv")


class Collection:
    """Sets up and reads playlists and a queue, as the keys of their tracks."""

    def __init__(self, ma, tracks, room):
        self.ma, self.room = ma, room
        by_length = {each["duration"]: each["uri"] for each in tracks}
        self.uri = {key: by_length[int(row.split("|")[4])] for key, row in _ROWS.items()}
        # A playlist's row, and a queue's row that came from one, has its source's URI.
        self._keys = {uri: key for key, uri in self.uri.items()}
        self._keys |= {
            f"{mapping[source_key]}://track/{mapping['item_id']}": self._keys[track["uri"]]
            for track in tracks
            if track["uri"] in self._keys
            for mapping in track["provider_mappings"]
            for source_key in ("provider_instance", "provider_domain")
        }

    def uris(self, keys):
        return [self.uri[key] for key in keys.split()]

    def keys(self, rows):
        return " ".join(self._keys[each.get("media_item", each)["uri"]] for each in rows)

    async def playlist(self, keys, name="Mix"):
        return await scene.playlist(self.ma, self.uris(keys), name)

    async def listed(self, name="Mix"):
        (found,) = [each for each in await self.ma.library("playlists") if each["name"] == name]
        return self.keys(await scene.playlist_rows(self.ma, found))

    async def play(self, keys, room=None):
        await scene.play(self.ma, room or self.room, self.uris(keys))
        await scene.until_queue(self.ma, room or self.room, state="playing", current_index=0)

    async def queued(self):
        return self.keys(await scene.queue_rows(self.ma, self.room))


@pytest.fixture
async def music(ma):
    (room,) = await scene.rooms(ma)
    return Collection(ma, await ma.library("tracks", limit=100), room)
