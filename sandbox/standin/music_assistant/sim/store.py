"""The library's rows, in an in-memory SQLite database that is queried off the event loop."""

import asyncio
import functools
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from music_assistant_models.helpers import create_safe_string, create_sort_name

# A row's `sources` is a set of these bits.
LOCAL, STREAM, BUILTIN = 1, 2, 4
INSTANCES = {LOCAL: "filesystem_local--demo", STREAM: "streamco--demo", BUILTIN: "builtin"}
DOMAINS = {LOCAL: "filesystem_local", STREAM: "streamco", BUILTIN: "builtin"}


class Row(NamedTuple):
    """One item of any media type. Ids count from 1 within each type, and 0 means none."""

    type: str
    id: int
    name: str
    sources: int
    version: str = ""
    in_library: bool = True
    path: str = ""  # its id on the local or built-in source
    artist_id: int = 0
    artist: str = ""  # also the author, publisher or owner
    guest_id: int = 0
    guest: str = ""  # a second artist, or the narrator
    parent_id: int = 0
    parent: str = ""  # the album or podcast
    number: int = 0  # the track or episode number, or a podcast's length
    duration: int = 0
    year: int = 0
    genre_id: int = 0
    # An album's type; "editable" for a playlist; "custom", "podcast" or "audiobook" for a genre.
    kind: str = ""
    text: str = ""  # lyrics or description
    favorite: bool = False
    disliked: bool = False
    play_count: int = 0
    last_played: int = 0
    resume_seconds: int = 0
    genre: str = ""
    composer: str = ""
    added: int = 0
    modified: int = 0
    available: bool = True
    access: str = ""  # a playlist's owner and sharing, as JSON
    image: str = ""  # the path of an image that a user chose


# The current user's row in `favorites`: 1 for a like, 0 for a dislike, and NULL for neither.
FAVORITE = """(SELECT favorite FROM favorites
    WHERE user_id = current_user_id() AND media_type = type AND item_id = id)"""
_COLUMNS = ", ".join(Row._fields)
_SELECTED = _COLUMNS.replace("favorite, disliked", f"{FAVORITE} IS 1, {FAVORITE} IS 0")
_INSERT = f"INSERT INTO items VALUES ({', '.join('?' * (len(Row._fields) + 3))})"  # noqa: S608
_TABLES = f"""
CREATE TABLE items (
    {_COLUMNS}, search_name, sort_name, search_artist, PRIMARY KEY (type, id)
) WITHOUT ROWID;
CREATE TABLE favorites (
    user_id, media_type, item_id, favorite, timestamp, PRIMARY KEY (user_id, media_type, item_id)
);
CREATE TABLE plays (
    type, id, user, queue, time, fully_played, user_initiated, PRIMARY KEY (type, id, user)
);
"""
# The tables and columns of MA's own database that the plugin reads.
_ITEM_COLUMNS = {
    "artist": "",
    "album": ", version, kind AS album_type, nullif(year, 0) AS year",
    "track": ", version",
    "playlist": ", nullif(access, '') AS access",
    "radio": "",
    "podcast": ", version",
    "audiobook": ", version",
}
_METADATA = """json_object(
    'genres', iif(genre = '', NULL, json_array(genre)),
    'performers', iif(composer = '', NULL, json(performers(composer)))
)"""
_SOURCES = ", ".join(f"({bit}, '{INSTANCES[bit]}', '{DOMAINS[bit]}')" for bit in INSTANCES)
_VIEWS = [
    *(
        f"""{kind}s AS SELECT id AS item_id, name, {_METADATA} AS metadata{columns}
        FROM items WHERE type = '{kind}' AND in_library"""  # noqa: S608
        for kind, columns in _ITEM_COLUMNS.items()
    ),
    *(
        f"""{kind}_artists AS SELECT work.id AS {kind}_id, maker.id AS artist_id
        FROM items AS work JOIN items AS maker ON maker.type = 'artist'
            AND (maker.id = work.artist_id OR maker.id = work.guest_id)
        WHERE work.type = '{kind}' AND work.in_library"""  # noqa: S608
        for kind in ("album", "track")
    ),
    """album_tracks AS SELECT id AS track_id, parent_id AS album_id
    FROM items WHERE type = 'track' AND in_library AND parent_id""",
]
# A table, since the plugin joins on it. The triggers keep it equal to `items`.
_SELECT_MAPPINGS = f"""SELECT type AS media_type, id AS item_id, available,
    column2 AS provider_instance, column3 AS provider_domain,
    iif(column1 = {STREAM}, printf('%.2s%06d', type, id), path) AS provider_item_id
    FROM items CROSS JOIN (VALUES {_SOURCES}) ON sources & column1 WHERE in_library"""  # noqa: S608
_ADD_MAPPINGS = f"""INSERT INTO provider_mappings {_SELECT_MAPPINGS}
    AND type = new.type AND id = new.id;"""
_DROP_MAPPINGS = "DELETE FROM provider_mappings WHERE media_type = old.type AND item_id = old.id;"
_INDEXES = f"""
CREATE TABLE provider_mappings AS {_SELECT_MAPPINGS};
CREATE INDEX by_item ON provider_mappings (media_type, item_id);
CREATE INDEX by_source_id ON provider_mappings (provider_item_id);
CREATE TRIGGER on_insert AFTER INSERT ON items BEGIN {_ADD_MAPPINGS} END;
CREATE TRIGGER on_delete AFTER DELETE ON items BEGIN {_DROP_MAPPINGS} END;
CREATE TRIGGER on_update AFTER UPDATE OF in_library, sources, available ON items
BEGIN {_DROP_MAPPINGS} {_ADD_MAPPINGS} END;
CREATE INDEX by_name ON items (type, sort_name);
CREATE INDEX by_path ON items (path);
CREATE INDEX by_parent ON items (parent_id);
CREATE INDEX by_artist ON items (artist_id);
CREATE INDEX by_guest ON items (guest_id);
ANALYZE;
"""


class Store:
    """Holds the rows. SQL fragments come from this package only; values are always bound."""

    def __init__(self, rows: Iterable[Row], get_user_id: Callable[[], str]) -> None:
        """Fill the database. This blocks, so call it in a thread."""
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False, autocommit=True)
        self._db.create_function("performers", 1, lambda text: json.dumps(performers(text)))
        self._db.create_function("current_user_id", 0, get_user_id, deterministic=True)
        self._db.executescript(_TABLES + "".join(f"CREATE VIEW {each};" for each in _VIEWS))
        self._db.execute("BEGIN")
        self._db.executemany(_INSERT, map(_with_search_columns, rows))
        self._db.execute("COMMIT")
        self._db.executescript(_INDEXES)
        self._initial_image = self._db.serialize()
        self.reset()

    def reset(self) -> None:
        """Restore the rows that the constructor was given."""
        with self._lock:
            self._db.deserialize(self._initial_image)
        self.fails_queries = False
        self._last_ids = dict(self._run("SELECT type, max(id) FROM items GROUP BY type", ()))

    def __del__(self) -> None:
        self._db.close()

    async def execute(self, sql: str, *values: object) -> list[Any]:
        """Run one statement and return its rows."""
        return await asyncio.to_thread(self._run, sql, values)

    async def select(self, clauses: str, *values: object) -> list[Row]:
        """Return the items that the text after WHERE selects."""
        sql = f"SELECT {_SELECTED} FROM items WHERE {clauses}"  # noqa: S608
        return [Row._make(row) for row in await self.execute(sql, *values)]

    async def get_rows_from_query(
        self, query: str, params: dict[str, Any] | None = None, limit: int = 500
    ) -> list[dict[str, Any]]:
        """Answer as MA's database does, where a limit of 0 means none. See `_VIEWS`."""

        def run() -> list[dict[str, Any]]:
            if self.fails_queries:
                raise sqlite3.OperationalError("no such table")
            with self._lock:
                cursor = self._db.execute(f"{query} LIMIT {limit or -1}", params or {})
                names = [each[0] for each in cursor.description]
                return [dict(zip(names, row, strict=True)) for row in cursor]

        return await asyncio.to_thread(run)

    async def count(self, condition: str, *values: object) -> int:
        """Count the items that meet a condition."""
        sql = f"SELECT count(*) FROM items WHERE {condition}"  # noqa: S608
        return int((await self.execute(sql, *values))[0][0])

    async def insert(self, row: Row) -> Row:
        """Store a row under the next id of its type. Ids are never reused."""
        return await self.put(row._replace(id=self._last_ids.get(row.type, 0) + 1))

    async def put(self, row: Row) -> Row:
        """Store a row under its own id, in place of any that has it."""
        self._last_ids[row.type] = max(row.id, self._last_ids.get(row.type, 0))
        await self.execute("DELETE FROM items WHERE type = ? AND id = ?", row.type, row.id)
        await self.execute(_INSERT, *_with_search_columns(row))
        return row

    async def update(self, row: Row, **changes: Any) -> Row:
        """Change some columns of a row, and return it as changed."""
        columns = dict(changes)
        if "name" in changes:
            columns["search_name"], columns["sort_name"] = _forms(changes["name"])
        settings = ", ".join(f"{column} = ?" for column in columns)
        sql = f"UPDATE items SET {settings} WHERE type = ? AND id = ?"  # noqa: S608
        await self.execute(sql, *columns.values(), row.type, row.id)
        return row._replace(**changes)

    def _run(self, sql: str, values: Sequence[object]) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()


def file_name(name: str) -> str:
    """Return a name as one part of a path on the local source."""
    return name.replace("/", "\N{DIVISION SLASH}")


def performers(composers: str) -> list[str]:
    """MA has no field for composers. The sources that know them list them as performers."""
    return sorted({each.strip() for each in composers.split(",")} - {""})


def searchable(text: str) -> str:
    """Reduce text to the lowercase ASCII letters and digits that searches compare."""
    return create_safe_string(text, True, True)


def _with_search_columns(row: Row) -> tuple[object, ...]:
    return (*row, *_forms(row.name), f"{_forms(row.artist)[0]} {_forms(row.guest)[0]}")


# Names repeat a great deal, and normalising them is most of the cost of seeding.
@functools.lru_cache(maxsize=8192)
def _forms(name: str) -> tuple[str, str]:
    return searchable(name), searchable(create_sort_name(name))
