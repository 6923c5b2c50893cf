"""The specs, one module for each family of commands. A new module is added to this list."""

from . import (
    calibration,
    config,
    genres,
    library,
    playback,
    players,
    playlists,
    plugins,
    queues,
    system,
    volume,
)

_FAMILIES = (
    playback,
    queues,
    players,
    volume,
    library,
    genres,
    playlists,
    config,
    calibration,
    plugins,
    system,
)

SPECS = tuple(spec for family in _FAMILIES for spec in family.SPECS)
