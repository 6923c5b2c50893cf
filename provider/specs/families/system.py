"""The server itself: diagnostics, background tasks, and what is closed to every client."""

from functools import partial

from ...policy.capabilities import Capability as Cap
from ..spec import ArgumentRule, Inference, Spec

_admin = partial(Spec, needs=(Cap.SYSTEM_ADMIN,))
_read = partial(_admin, overrides_only_reads=True)
_providers = partial(Spec, needs=(Cap.DEBUG_PROVIDERS,))

SPECS = (
    Spec(
        "auth/** dashboard/** config/onboard_complete",
        closed="Manages accounts, tokens or sessions",
    ),
    Spec(
        """party/url providers/open_page remote_access/** sendspin/pair_web_player music_quiz/**
        music/tracks/preview""",
        closed="Returns a credential or an audio URL",
    ),
    Spec(
        "community_catalog/{install,update,remove,set_prereleases}",
        closed="Installs, updates or removes code",
    ),
    Spec("milkdrop_visualizer/report_capability", closed="Lets a display write to the log"),
    Spec("diagnostics/**", inference=Inference(Cap.DEBUG_INSPECT)),
    Spec("providers/**", inference=Inference(Cap.DEBUG_PROVIDERS)),
    Spec("audio_analysis/**", inference=Inference()),
    Spec("logging/**", inference=Inference(), shows_log=True),
    Spec("tasks/**", inference=Inference(), shows_log=True, whole_server=True),
    Spec(
        "diagnostics/get",
        "Read Music Assistant's diagnostics",
        needs=(Cap.DEBUG_INSPECT,),
        rules=(ArgumentRule("include_log_tail", Cap.DEBUG_LOGS),),
        whole_server=True,
    ),
    Spec(
        "diagnostics/get_log",
        "Read Music Assistant's log, without personal data",
        needs=(Cap.DEBUG_LOGS,),
        whole_server=True,
    ),
    _providers("catalog/recommendations", "List the providers that Music Assistant suggests"),
    _providers("providers", "List the providers that are running"),
    _providers("providers/icon", "Look at a provider's icon"),
    _providers("providers/manifests providers/manifests/get", "Read what providers can do"),
    _admin("providers/invoke_menu_action", "Use the action {action_id} of {instance_id}"),
    _read("info", "Read the server's version and address"),
    _read("time", "Read the server's clock"),
    _read("translations/locales", "List the server's languages"),
    _read("logging/get", "Read Music Assistant's log", whole_server=True),
    _admin("profiler/report", "Measure what keeps the server busy", whole_server=True),
    _read("tasks/list", "List the background tasks"),
    _read("tasks/{get,log}", "Look at the background task {task_id}"),
    _admin("tasks/{run,retry}", "Start the background task {task_id}"),
    _admin("tasks/cancel", "Cancel the background task {task_id}"),
    _admin("tasks/remove", "Remove the background task {task_id}"),
    _admin("tasks/clear_finished", "Remove the background tasks that have finished"),
    _admin(
        "tasks/set_enabled",
        "Turn the background task {task_id} on or off",
        {
            ("enabled", True): "Turn the background task {task_id} on",
            ("enabled", False): "Turn the background task {task_id} off",
        },
    ),
    _admin("tasks/update_schedule", "Reschedule the background task {task_id}: {schedule}"),
    _read(
        "audio_analysis/{coverage,failures}",
        "See how much of the music has been analysed",
        whole_server=True,
    ),
    _admin("audio_analysis/failures/clear", "Let the analysis try again[ on {items}]"),
    _read("community_catalog/providers", "List the community's providers"),
    _admin("community_catalog/refresh", "Fetch the list of the community's providers again"),
    _admin("community_catalog/dismiss_notice", "Dismiss the notice about the provider {domain}"),
)
