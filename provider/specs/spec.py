"""The one record that says what a command is, and the words that it is written in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from ..host.interface import ConfigKind, Json
from ..policy.capabilities import Capability
from .observation import Expectation

SLOTS = (
    "players",  # all that the call names
    "items",  # all that it names, but for those in a slot of their own
    "contents",  # what goes with them, as ", with all its tracks"
    "rows",  # those that it picks
    "item_type",
    "summary",  # the command's description
)


class Role(Enum):
    """What a parameter's value refers to. Most roles also take a list of such values."""

    PLAYER = auto()  # a player's id or name
    QUEUE = auto()  # the same, standing for the queue that the player plays
    ROOMS = auto()  # one player, several, or `all`: for the plugin's own commands
    PLAYER_INPUT = auto()  # an input of a player, which may be another player's queue
    SOURCE = auto()  # a provider's instance id, domain or name
    MEDIA = auto()  # a URI, a web URL or a media object
    START_ITEM = auto()  # media, or an id or keyword within what is being played
    ITEM_ID = auto()  # an id within the provider that a SOURCE parameter names
    LIBRARY_ID = auto()  # a library id, or a URI
    ROW_GUARD = auto()  # a URI that MA only compares with a playlist row's, and never opens
    WEB_URL = auto()
    BROWSE_PATH = auto()
    PLAYLIST_TEXT = auto()  # M3U
    RECORD = auto()  # a nested object that may name players, sources or URLs anywhere
    USER = auto()  # whom the command acts as
    SHARED_WITH = auto()  # users who are given access
    REFUSED = auto()


class Risk(Enum):
    """When an edit is a deletion. The gate looks for each in the arguments and the state."""

    QUEUE_REPLACED = "It replaces rows that undo cannot bring back"
    TARGET_REPLACED = "The target has rows that undo cannot bring back"
    PROGRESS_REPLACED = "It erases a resume position that undo cannot bring back"
    PLAYS_ERASED = (
        "It erases a resume position that undo cannot bring back, or when music was last played"
    )
    MAPPING_TAKEN = "Another library item has the mapping, and is merged away"
    RECORD_UPDATED = (
        "It takes another item's mapping, or replaces a value that undo cannot bring back"
    )
    RECORD_REFRESHED = "The item is in the library, where its source's record replaces it"
    NAMESAKE_MERGED = (
        "The library has a namesake on a streaming service, which a match would merge away"
    )
    GENRE_REPLACED = "The genre exists, and would lose its favourite mark or description"
    STREAM_RENAMED = "The address is already stored under another name"
    BOOKMARK_RENAMED = "A bookmark with another name is at that position"
    IMAGE_REPLACED = "The genre has an image other than its standard icon"
    RULES_REPLACED = "The playlist has other rules"


class Harmless(Enum):
    """Why a control or an edit is never a deletion, from reading MA's handlers."""

    SOUNDS = "They change what sounds where, and every queue keeps its rows"
    SETS = "They set a switch, a level or a mark, which can be set back"
    MOVES = "They move something, and all of it stays"
    ADDS = "They add, or fill what is empty. Their flags that overwrite need `delete:library`"
    SCHEDULED = "They start early what Music Assistant does on its own schedule"


class UndoKind(Enum):
    """What the journal stores before a change, so that it can be taken back."""

    QUEUE = auto()
    TRANSFER = auto()
    NEW_PLAYLIST = auto()
    PLAYLIST_ADDITION = auto()
    PLAYLIST_EDIT = auto()
    PLAYLIST_DELETION = auto()
    PLAYLIST_ACCESS = auto()
    FAVOURITE = auto()
    PLAYED = auto()
    UNPLAYED = auto()
    NAME = auto()
    VOLUME = auto()
    GROUPING = auto()
    SLEEP_TIMER = auto()


class Sound(Enum):
    """How a command can make a speaker audible, which a volume ceiling must see coming."""

    STARTS = auto()  # starts a silent player, and makes nothing audible on one that plays
    CHOOSES = auto()  # chooses what is heard
    JOINS = auto()
    TRANSFERS = auto()
    POWERS = auto()
    UNMUTES = auto()
    ANNOUNCES = auto()
    ALL_NAMED = auto()  # on every player that the call touches
    TEST_SIGNAL = auto()  # at the `volume` that its `target_query` returns
    UNBOUNDED = auto()  # at a level that the gate cannot read or lower; denied under a ceiling


class InGroup(Enum):
    """Whom a change affects when its player is in a group."""

    ALL = auto()
    ONE = auto()
    LEAVES = auto()  # a follower drops out, and the others play on


@dataclass(frozen=True, slots=True)
class ArgumentRule:
    """A capability that one argument adds: when it has the given value, or else when it is set."""

    parameter: str
    adds: Capability
    value: Json = ...

    def applies(self, arguments: Mapping[str, Json]) -> bool:
        """Say whether a bound call needs the capability."""
        given = arguments.get(self.parameter)
        is_set = given is not None and given is not False
        return is_set if self.value is ... else bool(given == self.value)


@dataclass(frozen=True, slots=True)
class RowArgument:
    """The argument that picks rows of a queue or a playlist, by position or by id.

    :param parameter: Empty for all the rows.
    """

    of: Literal["queue", "playlist"]
    parameter: str
    action: Literal["remove", "move", "play", "set"]

    def given(self, arguments: Mapping[str, Json]) -> list[Json]:
        """Return the positions or ids that a call names."""
        value = arguments.get(self.parameter)
        return list(value) if isinstance(value, list) else [] if value is None else [value]


@dataclass(frozen=True, slots=True)
class VolumeCommands:
    """One change of volume, as MA's command for one speaker and its command for a group."""

    action: Literal["set", "up", "down", "mute"]
    one: str
    group: str


@dataclass(frozen=True, slots=True)
class Substitute:
    """Another command that runs in this one's place, and its names for the arguments."""

    command: str
    parameters: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class TargetQuery:
    """The read that returns the player of a command whose arguments name none.

    Its result is a player id, or a record with `player_id` and the `volume` that it plays at.

    :param parameters: The arguments of the call that the read also takes.
    """

    command: str
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Inference:
    """What a command that no spec lists needs in this family. None means `system:admin`.

    Such a command is never a read, so `read` is only ever required with `control` or `write`.
    """

    read: Capability | None = None
    control: Capability | None = None
    write: Capability | None = None
    delete: Capability | None = None


@dataclass(frozen=True, slots=True)
class Spec:
    """What some commands are. `lookup.spec_of` lays a command's own over those of its families.

    `says` is the sentence for a question and for the history: an imperative, without its full stop.
    Its slots are the command's parameters and `SLOTS`. A part in `[...]` is left out unless its
    slots are filled. Arguments that the sentence does not use are listed after it.
    """

    commands: str  # names and patterns, as `patterns.py` reads them
    says: str = ""
    says_if: Mapping[tuple[str, Json], str] = field(default_factory=dict)  # by argument and value

    # Who may call it.
    needs: tuple[Capability, ...] = ()  # exact names only; if empty, `inference` decides
    rules: tuple[ArgumentRule, ...] = ()
    inference: Inference | None = None
    closed: str = ""  # why no profile opens it
    overrides_only_reads: bool | None = None  # for `Effect`, where its capabilities mislead
    whole_server: bool = False  # nothing shows what it touches, so limited users do not get it
    shows_log: bool = False

    # What its arguments mean.
    roles: Mapping[str, Role | None] = field(default_factory=dict)  # where the name misleads
    aliases: Mapping[str, str] = field(default_factory=dict)
    runs_as: Substitute | None = None
    item_type: str = ""  # of the item that it is about
    implies_player: bool | None = None  # with none named, it takes the default or playing one
    instance_ids_only: bool = False  # MA would match nothing to a domain in any SOURCE argument
    all_sources: str = ""  # the argument that means every source when it is left out
    records: Literal["stored", "played"] | None = None  # what MA does with an object
    settings: ConfigKind | None = None  # whose settings it reads or writes
    checks_target: bool = False  # it has no keys to check, yet its target must have settings

    # What it touches. Locks follow from this and from its capabilities.
    controls_player: bool = False
    configures: bool = False  # it concerns a player or source itself, even one that is offline
    in_group: InGroup = InGroup.ALL
    target_query: TargetQuery | None = None
    sound: Sound | None = None
    volume_parameter: str = ""  # a level that it sets, for a command without `volume`
    volume: VolumeCommands | None = None
    rows: RowArgument | None = None
    shifts_rows: bool = False  # positions that were read before it no longer hold
    opens: str = ""  # the argument whose albums, playlists and folders MA expands
    takes_contents: bool = False  # it deletes or copies all that its item holds
    about_current_item: bool = False
    takes_no_lock: bool = False

    # What comes of it.
    loses: Risk | Harmless | None = None  # every control and edit command states one
    expects: Expectation | None = None
    undo: UndoKind | None = None

    # How its result is read.
    counts_by_genre: bool = False  # MA includes items that the user cannot list
    reads_from_start: bool = False  # MA reaches an offset by reading all that comes before it
    if_empty: str = ""  # the note that goes with an empty result
