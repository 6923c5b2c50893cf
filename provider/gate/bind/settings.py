"""Bind the commands on settings, whose danger depends on the target and the keys."""

import re
from collections.abc import Sequence

from ...errors import InvalidArguments, NotFoundOrForbidden
from ...host.interface import ConfigKind, ConfigShape, Json
from ...policy.capabilities import Capability
from ...policy.decision import Needs
from ...policy.names import is_mcp_provider
from ...results.patterns import MARKER
from ...specs.families.config import LIST_CORE
from ...text.quoting import quoted, series
from ..context import CallContext
from ..plan import BoundStep

_TARGET = {
    "providers": "instance_id",
    "core": "domain",
    "players": "player_id",
    "player_queues": "queue_id",
    "flows": "flow_id",
}
_ALWAYS_DECLARED = frozenset({"enabled", "name"})
# Keys that say where, or how safely, a stored secret is sent.
_ADDRESS_KEY = re.compile(
    r"url|uri|host|server|address|endpoint|domain|proxy|share|ssl|tls|(^|_)(ip|port)($|_)"
)
_VOLUME_RANGE = {"min_volume": 0, "max_volume": 100}  # with their defaults
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_PLACEHOLDERS = ("this_value_is_encrypted", MARKER, "_encrypted_")


async def bind_settings(context: CallContext, step: BoundStep, kind: ConfigKind) -> None:
    """Refuse closed targets, unknown keys and unfit values, and add what writing a secret needs."""
    arguments = step.arguments
    target = arguments.get(_TARGET[kind])
    _refuse_closed_target(context, step, kind, target)
    has_keys = "key" in arguments or "values" in arguments
    if target is None or not (has_keys or step.spec.checks_target):
        return
    shape = await context.host.home.config_shape(kind, target)
    if shape is None or is_mcp_provider(shape.domain or ""):
        advice = f" {LIST_CORE} lists the domains." if kind == "core" else ""
        raise NotFoundOrForbidden(f"There are no settings for {quoted(target)}.{advice}")
    step.secret_keys = shape.secret_keys
    if shape.player_id and kind == "flows":
        step.needs |= Needs(players=frozenset({shape.player_id}))
        if not step.entry.effect.only_reads:
            step.need(Capability.CONFIG_WRITE_PLAYER)
    if "key" in arguments:
        _require_declared(shape, [arguments["key"]], shape.keys)
    elif values := arguments.get("values"):
        _require_declared(shape, list(values), shape.keys | _ALWAYS_DECLARED)
        for key, value in values.items():
            if _exposes_secret(shape, key, value):
                step.need(Capability.CONFIG_WRITE_SECRET)
        arguments["values"] = {
            key: _allowed(context, shape, key, value) for key, value in values.items()
        }
        _check_volume_range(context, step, shape)


def _check_volume_range(context: CallContext, step: BoundStep, shape: ConfigShape) -> None:
    """Under a ceiling, deny raising the range to which MA rescales a player's levels."""
    ceiling, values = context.caller.policy.volume_ceiling, step.arguments["values"]
    for key, default in _VOLUME_RANGE.items():
        if ceiling >= 100 or key not in values:
            continue
        new, old = (
            float(default if value is None else value)
            for value in (values[key], shape.plain_values.get(key))
        )
        if new > old:
            context.audit_denial(step.command, step.needs.capabilities)
            raise NotFoundOrForbidden(
                f"Raising {key} makes every volume level louder, so a client with a ceiling "
                f"({ceiling}) may not. Nothing changed; retrying will not help."
            )


def _refuse_closed_target(
    context: CallContext, step: BoundStep, kind: str, target: str | None
) -> None:
    arguments, only_reads = step.arguments, step.entry.effect.only_reads
    if kind == "core" and target == "community_catalog" and not only_reads:
        raise NotFoundOrForbidden("The catalog installs code. Change it in Music Assistant itself.")
    if kind != "providers" or "provider_domain" not in arguments:
        return
    # With no instance, MA would install the provider's requirements and create one.
    instance = context.providers.get(target or "")
    if instance is None or instance.domain != arguments["provider_domain"]:
        raise NotFoundOrForbidden(
            "Give the instance_id and provider_domain of an existing provider. Adding one installs "
            "code, and is done in Music Assistant itself."
        )


def _require_declared(shape: ConfigShape, keys: list[str], declared: frozenset[str]) -> None:
    if unknown := [key for key in keys if key not in declared]:
        raise InvalidArguments(
            f"There is no setting {series(map(quoted, unknown))}. "
            f"The settings are: {series(sorted(shape.keys), most=60)}."
        )


def _allowed(context: CallContext, shape: ConfigShape, key: str, value: Json) -> Json:
    """Hold a value to its setting's options or range. MA leaves that to its settings page."""
    if isinstance(value, list):
        return [_allowed(context, shape, key, each) for each in value]
    current = shape.plain_values.get(key)
    # Null restores the default, and what is stored may no longer be on offer.
    if value is None or value in (current if isinstance(current, list) else [current]):
        return value
    if choices := shape.choices.get(key):
        return _chosen(context, key, value, choices)
    if key in shape.ranges:
        low, high = shape.ranges[key]
        if not (_NUMBER.fullmatch(str(value)) and low <= float(value) <= high):
            raise InvalidArguments(f"{quoted(key)} must be a number from {low} to {high}.")
    return value


def _chosen(context: CallContext, key: str, value: Json, choices: Sequence[Json]) -> Json:
    if value in choices:
        return value
    matches = [each for each in choices if str(each).casefold() == str(value).casefold()]
    if len(matches) == 1:
        return matches[0]
    # The options may be players or sources.
    may_list = context.may_read(Capability.CONFIG_READ) and not context.reach.is_limited
    options = f": {series(map(quoted, choices))}" if may_list else ""
    raise InvalidArguments(f"{quoted(key)} must be one of its options{options}.")


def _exposes_secret(shape: ConfigShape, key: str, value: Json) -> bool:
    """Say whether a write sets a secret or redirects one. A masked value is refused."""
    if any(marker in str(value) for marker in _PLACEHOLDERS):
        raise InvalidArguments(
            f"The value for {quoted(key)} is a masked or encrypted one. Leave it out to keep it."
        )
    if key in shape.secret_keys:
        return True
    current = shape.plain_values.get(key)
    is_address = _ADDRESS_KEY.search(key.lower()) is not None or "://" in f"{value}{current}"
    return is_address and value != current
