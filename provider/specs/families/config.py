"""The settings of providers, players, queues and the server, and where music is stored."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import ArgumentRule, Inference, InGroup, Spec

LIST_CORE = "config/core"

_read = partial(Spec, needs=(Cap.CONFIG_READ,))
_provider = partial(Spec, needs=(Cap.CONFIG_WRITE_PROVIDER,))
_core = partial(Spec, needs=(Cap.CONFIG_WRITE_CORE,))
_player = partial(Spec, needs=(Cap.CONFIG_WRITE_PLAYER,))


def _written_with(capability: Cap) -> Inference:
    return Inference(Cap.CONFIG_READ, None, capability, capability)


SPECS = (
    Spec("config/**", configures=True, in_group=InGroup.ONE),
    Spec("config/providers/** storage/**", inference=_written_with(Cap.CONFIG_WRITE_PROVIDER)),
    Spec("config/core/** streams/**", inference=_written_with(Cap.CONFIG_WRITE_CORE)),
    Spec(
        "config/{players,player_queues}/** config/dsp_**",
        inference=_written_with(Cap.CONFIG_WRITE_PLAYER),
    ),
    # Providers.
    Spec("config/providers/**", settings="providers"),
    _read("config/providers", "List the providers and their settings"),
    _read("config/providers/{get,get_entries,get_value}", "Read the settings of {instance_id}"),
    _read("config/providers/share_candidates", "List the users that a source can be shared with"),
    _provider("config/providers/save", "Change the settings of {instance_id}[: {values}]"),
    _provider("config/providers/reload", "Reload {instance_id}"),
    _provider("config/providers/reconfigure", "Start setting up {instance_id} again"),
    _provider("config/providers/invoke_action", "Use the action {action} of {instance_id}"),
    _provider("config/providers/set_access", "Set the sharing of {instance_id} to {sharing}"),
    Spec(
        "config/providers/remove",
        "Remove {instance_id}, and all its music from the library",
        needs=(Cap.CONFIG_WRITE_PROVIDER, Cap.DELETE_LIBRARY),
    ),
    Spec("config/providers/setup", closed="Installs, updates or removes code"),
    Spec("config/flows/**", settings="flows", checks_target=True),
    _read("config/flows/get", "See the next step in setting up a provider or player"),
    _provider("config/flows/submit", "Go on setting up a provider or player[: {values}]"),
    _provider("config/flows/abort", "Stop setting up a provider or player"),
    # Its flow may end by saving a player's, a provider's or the stream server's settings.
    Spec(
        "config/troubleshoot",
        "Start the troubleshooter[ for {players}][ for {instance_id}]",
        needs=(Cap.CONFIG_WRITE_PROVIDER, Cap.CONFIG_WRITE_CORE, Cap.CONFIG_WRITE_PLAYER),
    ),
    # The server.
    Spec("config/core/**", settings="core"),
    _read(LIST_CORE, "List the server's settings"),
    _read("config/core/get", "Read the {domain} settings", checks_target=True),
    _read("config/core/get_value", "Read {key} in the {domain} settings"),
    _read("config/core/get_entries", "Read the {domain} settings"),
    _read("streams/info", "See where the server streams from"),
    _read("ai/{engines,usage}", "See the AI engines and their use"),
    _core("config/core/save", "Change the {domain} settings[: {values}]"),
    _core("config/core/invoke_action", "Use the action {action} of the {domain} settings"),
    _core(
        "metadata/set_{preferred,default_preferred}_language",
        "Set the language of biographies and descriptions to {lang}",
    ),
    # Players and queues.
    Spec("config/players/**", settings="players"),
    Spec("config/player_queues/**", settings="player_queues"),
    _read("config/players", "List the players and their settings", instance_ids_only=True),
    _read("config/player_queues", "List the settings of every queue"),
    _read(
        "config/{players,player_queues}/{get,get_entries,get_value}",
        "Read the settings of {players}",
    ),
    _player("config/players/save", "Change the settings of {players}[: {values}]"),
    _player("config/player_queues/save", "Change the queue settings of {players}[: {values}]"),
    _player("config/players/remove", "Remove the player {players} and its settings"),
    _player("config/players/setup", "Start setting up {players}"),
    _player("config/players/invoke_action", "Use the action {action} of {players}"),
    _read("config/players/dsp/get", "Read the equaliser settings of {players}"),
    _read("config/players/dsp/all", "Read the equaliser settings of every player"),
    _read("config/dsp_presets/get", "List the equaliser presets"),
    _read("config/dsp_irs/list", "List the impulse response files"),
    _player("config/players/dsp/save", "Replace the equaliser settings of {players}[: {config}]"),
    _player("config/players/dsp/apply_preset", "Give {players} the equaliser preset {preset_id}"),
    _player("config/dsp_presets/save", "Save an equaliser preset: {preset}"),
    _player("config/dsp_presets/remove", "Delete the equaliser preset {preset_id}"),
    _player("config/dsp_irs/upload", "Store the impulse response file {name}"),
    _player("config/dsp_irs/remove", "Delete the impulse response file {ir_id}"),
    # Storage.
    Spec(
        "storage/**",
        rules=(ArgumentRule("password", Cap.CONFIG_WRITE_SECRET),),
        whole_server=True,
        roles={"username": None},
    ),
    _read("storage/{folders,info,source_folder}", "See the server's disks and folders"),
    _provider("storage/local_folders/add", "Make the folder {path} available for music"),
    _provider("storage/local_folders/remove", "Stop using the folder {path}"),
    _provider("storage/network_shares/add", "Connect the network share {share} on {server}"),
    _provider("storage/network_shares/reload", "Reconnect the network share {name}"),
    _provider("storage/network_shares/remove", "Disconnect the network share {name}"),
    # A new server would be sent the stored password.
    Spec(
        "storage/network_shares/update",
        "Change the network share {name}",
        needs=(Cap.CONFIG_WRITE_PROVIDER, Cap.CONFIG_WRITE_SECRET),
    ),
)
