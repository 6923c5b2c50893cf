"""Measuring speakers: room correction (2.12) and Sendspin's delay calibration."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import InGroup, Role, Sound, Spec, TargetQuery

_SESSION = TargetQuery("room_correction/session/get", ("session_id",))

_read = partial(Spec, needs=(Cap.CONFIG_READ,))
_write = partial(Spec, needs=(Cap.CONFIG_WRITE_PLAYER,))
_session = partial(_write, target_query=_SESSION)
# These play a test signal at the session's volume, whoever set it.
_signal = partial(_session, sound=Sound.TEST_SIGNAL)
# No argument names the player that these affect.
_shared = partial(_write, whole_server=True)

SPECS = (
    Spec("room_correction/**", configures=True, in_group=InGroup.ONE),
    _read("room_correction/get", "Read the room correction of {players}"),
    _read("room_correction/profiles/list", "List the room correction profiles of {players}"),
    _read("room_correction/calibration/list", "List the microphone calibration files"),
    _read("room_correction/session/list", "List the room measurements[ of {players}]"),
    _read(_SESSION.command, "See the state of a room measurement"),
    _read("room_correction/blind/get", "See the blind test of {players}", target_query=_SESSION),
    _write(
        "room_correction/set",
        "Turn the room correction of {players} on or off",
        {
            ("enabled", True): "Turn the room correction of {players} on",
            ("enabled", False): "Turn the room correction of {players} off",
        },
    ),
    _write(
        "room_correction/session/start",
        "Start a room measurement of {players}[ at volume {volume}]",
        {
            ("replace", True): "Start a room measurement of {players}[ at volume {volume}], "
            "deleting its unsaved one"
        },
        volume_parameter="volume",
    ),
    _session(
        "room_correction/session/set_volume",
        "Set the test volume of {players} to {volume}",
        volume_parameter="volume",
    ),
    _signal("room_correction/session/level/start", "Play test noise on {players}"),
    _signal("room_correction/session/measure", "Play the next test signal on {players}"),
    _signal(
        "room_correction/session/{continue_anyway,measure_again,skip_spot}",
        "Change the next step in the room measurement of {players}",
    ),
    _session("room_correction/session/level/stop", "Stop the test noise on {players}"),
    _session("room_correction/session/finish", "Stop measuring {players}, and compute the result"),
    _session(
        "room_correction/session/{cancel,discard}", "Delete the room measurement of {players}"
    ),
    _session(
        "room_correction/session/set_calibration",
        "Set the microphone calibration for the room measurement of {players}",
    ),
    _session("room_correction/session/design", "Change the unsaved room correction of {players}"),
    _session("room_correction/session/preview", "Switch the room correction preview of {players}"),
    _session("room_correction/blind/start", "Start a blind test of room corrections on {players}"),
    _session("room_correction/blind/play", "Switch the blind test on {players} to {label}"),
    _session(
        "room_correction/blind/answer", "Give the answer {answer} in the blind test of {players}"
    ),
    _session("room_correction/blind/stop", "Stop the blind test on {players}"),
    _session(
        "room_correction/profiles/save",
        "Save and apply the room correction of {players}[ as {name}]",
    ),
    _shared(
        "room_correction/profiles/edit",
        "Start editing the room correction profile {profile_id}, deleting its player's unsaved "
        "measurement",
    ),
    _shared(
        "room_correction/profiles/rename",
        "Rename the room correction profile {profile_id} to {name}",
    ),
    _shared(
        "room_correction/profiles/delete",
        "Delete the room correction profile {profile_id} and its recordings",
    ),
    _write("room_correction/calibration/add", "Store the microphone calibration file {name}"),
    _write(
        "room_correction/calibration/remove",
        "Delete the microphone calibration file {calibration_id}",
    ),
    # MA has one calibration session, whose commands act on all of its speakers.
    Spec("sendspin/calibration/**", whole_server=True),
    Spec(
        "sendspin/calibration/{eligible_players,session}",
        "See the speakers of a delay calibration",
        needs=(Cap.QUERY_PLAYERS,),
    ),
    # The session mutes its speakers, and plays each at a level that it saved and does not report.
    _write(
        "sendspin/calibration/start_session",
        "Start a delay calibration of {players}, regrouping and muting them",
        sound=Sound.UNBOUNDED,
    ),
    _write(
        "sendspin/calibration/solo_player",
        "Play the calibration signal on {players}",
        sound=Sound.UNBOUNDED,
    ),
    _write("sendspin/calibration/keep_alive", "Keep the delay calibration from timing out"),
    _write(
        "sendspin/calibration/apply_measurements",
        "Replace the speakers' delays, from these measurements: {offsets_ms}",
        roles={"offsets_ms": Role.PLAYER},
    ),
    _write("sendspin/calibration/stop_session", "Stop the delay calibration"),
)
