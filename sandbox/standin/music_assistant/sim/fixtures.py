"""The named part of the library: invented items, each chosen to trip a careless client.

Ids follow the order of these tables, so add new entries at the end.
"""

from typing import NamedTuple

from .store import BUILTIN, LOCAL, STREAM

BOTH = LOCAL | STREAM
GENRES = (
    "Jazz", "Rock", "Folk", "Electronic", "Pop", "Classical", "Ambient", "Hip Hop", "Blues",
    "Soul", "Country", "Reggae",
)  # fmt: skip
# Podcasts and audiobooks have genres of their own.
SPOKEN_GENRES = {"History": "audiobook", "Science": "podcast"}
PODCAST_GENRES = {"Deep Field Notes": "Science"}


class Record(NamedTuple):
    """An album. Its tracks share its version and its sources."""

    artist: str
    title: str
    year: int
    genre: str
    sources: int
    tracks: tuple[str, ...]
    version: str = ""
    kind: str = "album"
    in_library: bool = True


_HARBOUR = ("So Far Out", "Blue Lantern", "Low Tide", "Pier Nine", "Last Ferry")

RECORDS = (
    Record("Mara Quill", "Harbour Lights", 1959, "Jazz", BOTH, _HARBOUR),
    Record("Mara Quill", "Harbour Lights", 2009, "Jazz", STREAM, _HARBOUR, "2009 Remaster"),
    Record("Mara Quill", "Live at the Boathouse", 1964, "Jazz", LOCAL,
           ("Blue Lantern", "Low Tide", "Encore for Edith"), "Live", "live"),
    Record("The Paper Foxes", "Harbour Lights", 1994, "Rock", LOCAL,
           ("Breakwater", "Homeward", "Gull Song", "Rust Belt Moon")),
    Record("The Paper Foxes", "Static Bloom", 1997, "Rock", BOTH,
           ("Static Bloom", "Jazz Hands", "The Long Way Down", "Don't Wait Up", "Love - Hate",
            "Stand by the River", "1999 Reasons", "Amplifier Heart")),
    Record("Finch & Wren", "Salt & Cedar", 1972, "Folk", LOCAL,
           ("Bread & Butter", "Homeward", "Thistledown", "Hay Barn Waltz")),
    Record("DJ Okapi", "Night Shift", 2018, "Electronic", STREAM,
           ("Neon Rain (feat. Zoë Marchetti)", "Afterglow", "Clocking Out", "Four AM")),
    Record("Zoë Marchetti", "Café Électrique", 1986, "Pop", BOTH,
           ("Déjà Rêvé", "Mañana Señor", "Crème Brûlée", "Über Nacht")),
    Record("Sigrún Þórsdóttir", "Norðurljós", 2005, "Ambient", LOCAL, ("Jökull", "Þoka", "Sær")),
    Record("Северный Ветер", "Белые ночи", 1988, "Rock", LOCAL,
           ("Последний трамвай", "Тихая вода", "Маяк")),
    Record("月影トリオ", "夜の散歩", 1978, "Jazz", BOTH, ("雨の駅", "青い灯台", "さよなら東京")),
    Record("Northfield Radio Orchestra", "Northfield Radio Sessions", 1967, "Classical", BOTH,
           ("Overture in D", "Northfield Radio March", "Nocturne No. 2")),
    Record("Null Pointer", "Escape <b>Velocity</b>", 2021, "Hip Hop", LOCAL,
           ("<img src=x onerror=alert(1)>", 'Say "Hello" & <Goodbye>', "100% Pure_Luck")),
    Record("Mara Quill", "Late Sessions", 1971, "Jazz", STREAM,
           ("Closing Time Stroll", "Ashtray Ballad", "Milk Train"), in_library=False),
    Record("Velvet Antler", "Glass Orchard", 2023, "Pop", STREAM,
           ("Windfall", "Cider Light", "Frost Warning", "Grafted"), in_library=False),
)  # fmt: skip

GUESTS = {"Neon Rain (feat. Zoë Marchetti)": "Zoë Marchetti", "Afterglow": "Zoë Marchetti"}
LYRICS = {
    "Blue Lantern": "Hang the blue lantern high on the quay\nSomebody's rowing home to me",
    "Homeward": "One more bend and one more hill\nThe kitchen light is burning still",
}

FAVORITES = {"artist": {1}, "album": {1, 5}, "track": {2, 3, 18, 28, 34}, "radio": {1}}
# Track id: plays, and days since the last one. Other named tracks were never played.
PLAYS = {2: (120, 1), 18: (90, 2), 1: (75, 3), 34: (60, 5), 14: (12, 400), 28: (3, 700)}

# Name, source, whether it is in the library, and address.
STATIONS = (
    ("Northfield Radio", BUILTIN, True, "https://radio.example/northfield"),
    ("Jazz Corner FM", BUILTIN, True, "https://radio.example/jazz-corner"),
    ("Rádio Maré", STREAM, True, ""),
    ("Polar Night Radio", STREAM, False, ""),
)

# Name, publisher, source, and episodes from the oldest. The first episode has been heard.
PODCASTS = (
    ("The Slow Kitchen", "Ladle Media", STREAM,
     ("Stock and Patience", "Sourdough Myths", "Knife Skills", "A Year of Pickles")),
    ("Deep Field Notes", "Observatory Audio", LOCAL,
     ("First Light", "Dust Lanes", "The Quiet Sun")),
)  # fmt: skip

# Name, author, narrator, source, length and seconds heard. One title is on both sources, apart.
AUDIOBOOKS = (
    ("The Cartographer's Daughter", "Imke Valdane", "Tobias Orrel", LOCAL, 30600, 5400),
    ("Winter at Gull Point", "Perrin Ashgrove", "Nell Farraday", STREAM, 24300, 0),
    ("The Cartographer's Daughter", "Imke Valdane", "Nell Farraday", STREAM, 31200, 0),
)

# Name, source, whether it can be edited, whether it is in the library, and track ids.
PLAYLISTS = (
    ("Road trip", BUILTIN, True, True, (18, 14, 26, 30, 34, 2, 20, 25)),
    ("Sunday Morning", BUILTIN, True, True, (1, 3, 28, 38, 44)),
    ("Blank Tape", BUILTIN, True, True, ()),
    ("Fresh Finds", STREAM, False, True, (56, 57, 30, 31, 53)),
    ("Gym Mix", STREAM, True, True, (30, 32, 18, 25)),
    ("Rainy Day Jazz", STREAM, False, False, (2, 3, 44, 53, 54)),
)
