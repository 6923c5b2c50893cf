"""One argument: its annotation, docstring, role and hints brought together."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..host.interface import Command, Json, Parameter
from ..specs.spec import Role
from .hints import hint_for
from .limits import MAX_NAME, MAX_TEXT
from .shapes import MEDIA_OBJECT, NULL, TEXT, Schema, accepted_by, any_of, branches

PLAYER_ROLES = (Role.PLAYER, Role.QUEUE, Role.ROOMS)
REFERENCE_ROLES = (Role.MEDIA, Role.START_ITEM, Role.LIBRARY_ID)

_URI: Schema = {"type": "string", "pattern": "://"}
_NAME_ROLES = (*PLAYER_ROLES, Role.SOURCE, Role.USER, Role.SHARED_WITH)
# The JSON types to which each keyword of a hint applies.
_KEYWORDS = {
    "enum": ("string",),
    "minimum": ("integer", "number"),
    "maximum": ("integer", "number"),
    "minItems": ("array",),
}
# MA's docstrings say nothing useful of these, so the role's note replaces them.
_MAIN_PLAYERS = ("player_id", "queue_id")
_ROLE_NOTES = {
    Role.PLAYER: "Name or id.",
    Role.QUEUE: "A player's name or id.",
    Role.SOURCE: "A provider's name, domain or instance id.",
    Role.LIBRARY_ID: "Library id or URI.",
}
_ITEM_TYPES = ("album", "artist", "audiobook", "genre", "playlist", "podcast", "radio", "track")


@dataclass(frozen=True, slots=True)
class Field:
    """An argument that a command takes. Only a required one can have null in its schema."""

    name: str
    schema: Schema
    description: str
    required: bool = False
    role: Role | None = None
    default: Json = None
    example: Json = None
    max_length: int = MAX_TEXT
    is_deprecated: bool = False
    kind: str | None = None  # of a `uri`: what it points at


def describe_parameter(
    command: Command, parameter: Parameter, role: Role | None, documented: str, *, implied: bool
) -> Field:
    """Describe one of MA's parameters. `implied` means that the gate can choose the player."""
    hint = hint_for(command, parameter.name)
    schema = dict(accepted_by(parameter.annotation))
    annotated = schema.pop("description", "")
    shared = {key: schema.pop(key) for key in list(schema) if "anyOf" in schema and key != "anyOf"}
    required = parameter.required and not implied
    schema = _refined(schema, shared | hint, role)
    if not required:
        schema = any_of(branch for branch in branches(schema) if branch != NULL)
    return Field(
        name=parameter.name,
        schema=schema,
        description=_description(parameter.name, role, annotated or documented, hint, implied),
        required=required,
        role=role,
        default=parameter.default,
        example=hint.get("example"),
        max_length=hint.get("length", MAX_NAME if role in _NAME_ROLES else MAX_TEXT),
        is_deprecated="replaced_by" in hint,
    )


def uri_field(command: Command, filled: Sequence[Parameter]) -> Field:
    """Describe the `uri` that stands in for these parameters."""
    about = f"{filled[0].name} {command.name}"
    found = [(about.find(kind), kind) for kind in _ITEM_TYPES if kind in about]
    kind = min(found)[1] if found and all(each.name != "media_type" for each in filled) else None
    kind = hint_for(command, "uri").get("kind", kind)
    replaced = " and ".join(each.name for each in filled)
    or_name = ", or its name" if kind == "playlist" else ""
    return Field(
        name="uri",
        schema=TEXT,
        description=f"The {kind or 'item'}'s URI, from any result{or_name}. Replaces {replaced}.",
        required=any(each.required for each in filled),
        role=Role.MEDIA,
        example=f"library://{(kind or 'track').replace(' ', '_')}/1",
        kind=kind,
    )


def user_field() -> Field:
    """Describe the `user` of a command that can act as somebody else."""
    description = "Act as this user, by id or username. A person is always asked first."
    return Field("user", TEXT, description, role=Role.USER, max_length=MAX_NAME)


def _refined(schema: Schema, hint: dict[str, Json], role: Role | None) -> Schema:
    """Add a hint's constraints, and the URI that may stand for a media object or library id."""
    refined = []
    for branch in branches(schema):
        kind = branch.get("type")
        added = {key: hint[key] for key in _KEYWORDS if key in hint and kind in _KEYWORDS[key]}
        if "items" in branch:
            each = {key: value for key, value in hint.items() if key != "minItems"}
            branch = branch | {"items": _refined(branch["items"], each, role)}
        refined.append(added | branch if kind is None else {"type": kind} | added | branch)
    if TEXT not in refined and role in REFERENCE_ROLES:
        if MEDIA_OBJECT in refined:
            refined.insert(0, TEXT)
        elif any(branch.get("type") == "integer" for branch in refined):
            refined.append(_URI)
    return any_of(refined)


def _description(
    name: str, role: Role | None, documented: str, hint: dict[str, Json], implied: bool
) -> str:
    if "replaced_by" in hint:
        parts = [f"Deprecated: use {hint['replaced_by']}."]
    elif "text" in hint:
        parts = [hint["text"]]
    elif role in PLAYER_ROLES and name in _MAIN_PLAYERS:
        parts = ["The player's name or id."]
    else:
        note = _ROLE_NOTES.get(role, "") if role else ""
        text = documented or hint.get("fallback", "")
        parts = [text, note] if text or note else [f"{name.replace('_', ' ').capitalize()}."]
    if implied:
        parts.append("If left out: this client's default player, else the one playing or paused.")
    return " ".join(filter(None, parts))
