"""`ma-mcp demo --library FILE`: reading the file."""

import importlib
import subprocess
from pathlib import Path

import pytest

from cli.common import CommandFailed
from tests.support.programs import MA_MCP

STANDIN = Path(__file__).parents[2] / "sandbox" / "standin"
HEADER = "title\tartist\talbum\n"
PLAIN = HEADER + "Été\tAna\tFirst\nWinter\tBo\tSecond\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(STANDIN)

    def read(content):
        path = tmp_path / "music.tsv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return importlib.import_module("cli.library_file").read_library(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "\n" + PLAIN.replace("\n", "\n\n\t\t\n"),
        "My music\t\t\n" + PLAIN.rstrip(),
        PLAIN.replace("Winter", HEADER + "Winter"),
        "id\t ALBUM \tTitle\tArtist\tyear\n1\tFirst\tÉté \tAna\n2\tSecond\tWinter\tBo\t\t\n",
        '"title"\t"artist"\t"album"\n"Été"\t"Ana"\t"First"\n"Winter"\t"Bo"\t"Second"\n',
        'title\tartist\talbum\tnote\nÉté\tAna\tFirst\t"two\nlines"\nWinter\tBo\tSecond\t\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert [each[:3] for each in read(content)] == [
        ("Été", "Ana", "First"),
        ("Winter", "Bo", "Second"),
    ]


@pytest.mark.parametrize(
    ("cells", "titles"),
    [
        (['"Ever"'], None),
        (['"Open', "Middle", 'Shut 12"'], None),
        (['"Yes, Sir"', 'Say "When"'], None),
        (['"""Ever"""', '"Yes, Sir"', "Middle"], ['"Ever"', "Yes, Sir", "Middle"]),
        (['"Say ""When"""', 'Shut 12"'], ['Say "When"', 'Shut 12"']),
    ],
)
def test_quotes_belong_to_a_title_unless_a_spreadsheet_wrote_them(read, cells, titles):
    tracks = read(HEADER + "".join(f"{cell}\tAna\tFirst\n" for cell in cells))
    assert [each.title for each in tracks] == (titles or cells)


def test_a_stray_quote_swallows_no_line_of_a_ragged_file(read):
    text = 'title\tartist\talbum\tyear\n"Open\tAna\tFirst\nShut"\tAna\tFirst\t1999\n'
    assert [each.title for each in read(text)] == ['"Open', 'Shut"']


def test_lengths_years_and_types(read):
    rows = ("215\t1975\tLive", "3:35\t1975-11-21\tlive", "214,8\t1975.0\tLIVE")
    header = "title\tartist\talbum\tseconds\tyear\tAlbum Type\n"
    tracks = read(header + "".join(f"A\tB\tC\t{row}\n" for row in rows))
    assert [each[-3:] for each in tracks] == [(215, 1975, "live")] * 3


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "line 1: the file is empty"),
        (HEADER, "line 1: no track"),
        ("\ntitle\talbum\nA\tB\n", "line 2: the header lacks artist;"),
        (PLAIN.replace("\t", ","), "line 1: .* separated by tabs"),
        ("title\tartist\talbum\tTitle\n", "line 1: the header has title twice"),
        (PLAIN + "\nSpring\tCy\n", "line 5: the header has 3 .* this line 2"),
        (PLAIN + "Spring\tCy\tThird\tMore\n", "line 4: the header has 3 .* this line 4"),
        (PLAIN + "\tCy\tThird\n", "line 4: the title is empty"),
        (PLAIN + "Spring\t \tThird\n", "line 4: the artist is empty"),
        (PLAIN.encode("cp1252"), "line 2: this is not UTF-8"),
        ("title\tartist\talbum\tseconds\nA\tB\tC\t-4\n", "line 2: seconds is '-4'"),
        ("title\tartist\talbum\tseconds\nA\tB\tC\t1,234\n", "line 2: .* thousands"),
        ("title\tartist\talbum\tyear\nA\tB\tC\t75\n", "line 2: year is '75'"),
        ("title\tartist\talbum\talbum_type\nA\tB\tC\tLP\n", "line 2: .* one of album, single"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(read, content, said):
    with pytest.raises(CommandFailed, match=f"music.tsv, {said}"):
        read(content)


def test_the_command_says_what_is_wrong_and_does_not_start(tmp_path):
    command = [MA_MCP, "demo", "--port", "0", "--library", tmp_path / "absent.tsv"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("ma-mcp demo: cannot read ")


async def test_a_name_with_a_slash_can_be_browsed(private_ma, tmp_path):
    library = tmp_path / "music.tsv"
    library.write_text(f"{HEADER}Port / Starboard\tUp/Down\tBest Of\n")
    ma, path = await private_ma(library=library), "filesystem_local--demo://"
    for name in ("Up/Down", "Best Of"):
        (path,) = [
            row["path"] for row in await ma.api("music/browse", path=path) if row["name"] == name
        ]

    track = (await ma.api("music/browse", path=path))[-1]

    assert track["name"] == "Port / Starboard"
    for link in (track["album"], track["artists"][0]):
        assert (await ma.api("music/item_by_uri", uri=link["uri"]))["name"] == link["name"]
