"""Reading stored values, and following them as they change."""

import hashlib
import random

import pytest

from provider.host.interface import SettingsRow
from provider.policy.capabilities import Capability, Mode
from provider.policy.profiles import Policy, Profile
from provider.settings import LiveSettings, Settings, importing, normalise_origin
from provider.settings.keys import PolicyKeys
from provider.settings.revisions import KEY, build_rows, get_corrections

H = hashlib.sha256(b"one").hexdigest()


class Store:
    def __init__(self, **values):
        self.values = values

    def read(self):
        return dict(self.values)

    def write(self, values):
        merged = self.values | values
        self.values = {key: value for key, value in merged.items() if value is not None}


def test_an_unconfigured_install_is_read_only_and_needs_a_token():
    settings = Settings.parse({})
    assert settings == Settings()
    assert settings.require_auth
    assert settings.policy_for("any") == Policy.of(Profile.READ_ONLY)


@pytest.mark.parametrize(
    ("stored", "profile"),
    [
        ("Safe queries", Profile.READ_ONLY),
        ("Read-only", Profile.READ_ONLY),
        (" home  CONTROL ", Profile.HOME_CONTROL),
        ("Interactive admin", Profile.INTERACTIVE_ADMIN),
    ],
)
def test_profile_names(stored, profile):
    settings = Settings.parse({"policy_default": "Trusted", f"policy_token_{H}": stored})
    assert settings.policy_for("one") == Policy.of(profile)
    assert settings.policy_for("two") == Policy.of(Profile.TRUSTED)
    assert not settings.problems


@pytest.mark.parametrize("stored", ["Trusty", 3, True, ["Trusted"], {"a": 1}])
def test_an_unreadable_override_is_read_only_and_reported(stored):
    settings = Settings.parse({"policy_default": "Trusted", f"policy_token_{H}": stored})
    assert settings.policy_for("one") == Policy.of(Profile.READ_ONLY)
    (problem,) = settings.problems
    assert (problem.key, problem.label) == (f"policy_token_{H}", "Profile")
    assert "Using Read-only instead" in str(problem)


def test_a_matrix_counts_only_under_its_own_custom_profile():
    cells = {
        "policy_mode_system_admin": "allow",
        f"policy_token_config_write_secret_{H}": "Confirm",
        f"policy_token_query_queue_{H}": "allow",
        f"policy_token_debug_logs_{H}": "yes",
    }
    custom = Settings.parse({"policy_default": "Custom", f"policy_token_{H}": "Custom", **cells})
    assert custom.policy_for("one").allowed == {Capability.QUERY_QUEUE}
    assert custom.policy_for("one").confirmed == {Capability.CONFIG_WRITE_SECRET}
    assert custom.policy_for("two").allowed == {Capability.SYSTEM_ADMIN}
    assert custom.any_policy_permits(Capability.CONFIG_WRITE_SECRET)
    assert not custom.any_policy_permits(Capability.DEBUG_LOGS)
    assert Settings.parse(cells).policy_for("one") == Policy.of(Profile.READ_ONLY)


def test_v1_keys_grant_nothing():
    v1 = {"control_playback": True, "dynamic_api_write": True, "require_confirmation": False}
    assert Settings.parse(v1) == Settings()


@pytest.mark.parametrize("profile", [None, "Inherit", "Trusted"])
def test_extras_fall_back_to_the_defaults_one_by_one(profile):
    stored = {"default_player": "den", "volume_ceiling": 60, "direct_tools": True}
    stored |= {f"policy_token_{H}": profile, f"volume_ceiling_{H}": " 35 % "}
    policy = Settings.parse(stored).policy_for("one")
    assert (policy.default_player, policy.volume_ceiling, policy.direct_tools) == ("den", 35, True)
    stored |= {f"direct_tools_{H}": "off", f"default_player_{H}": "hall", f"volume_ceiling_{H}": 0}
    policy = Settings.parse(stored).policy_for("one")
    assert (policy.default_player, policy.volume_ceiling, policy.direct_tools) == ("hall", 0, False)


@pytest.mark.parametrize("stored", ["loud", 101, -1, 40.5, True, "9" * 5000, "Inherit"])
def test_an_unreadable_ceiling_is_zero(stored):
    settings = Settings.parse({"volume_ceiling": stored})
    assert settings.default_policy.volume_ceiling == 0
    assert len(str(settings.problems[0])) < 200


def test_unreadable_switches_take_the_safe_side():
    keys = ("require_auth", "enforce_audience", "trust_forwarded_proto", "res_library")
    settings = Settings.parse(dict.fromkeys(keys, "maybe"))
    assert [getattr(settings, key) for key in keys] == [True, True, False, False]
    assert len(settings.problems) == 4


def test_no_stored_json_raises_or_grants_anything():
    rng = random.Random(3)
    junk = [None, "", "x", "[", "http://[", "\ud800", -1, 2.5, [], [1], [["a"]], {}, {"a": 1}]
    keys = [*Settings.__slots__, "policy_manual_token_ids"]
    keys += PolicyKeys().all() + PolicyKeys(H).all()
    for _ in range(200):
        settings = Settings.parse({key: rng.choice(junk) for key in keys})
        assert settings.require_auth
        assert settings.policy_for("one").mode(Capability.CONTROL_PLAYBACK) is Mode.DENY


@pytest.mark.parametrize(
    "typed",
    [
        "https://a.example,http://b.example:3000",
        " HTTPS://A.Example/ ; http://b.example:3000/ ",
        "https://a.example:443\r\nhttp://b.example:3000, https://a.example,",
        '["https://a.example", "http://b.example:3000"]',
        "\ufeff`https://a.example`，http://b.example:3000",
        ["https://a.example", "http://b.example:3000"],
    ],
)
def test_origins_as_typed(typed):
    settings = Settings.parse({"extra_allowed_origins": typed})
    assert settings.extra_allowed_origins == ("https://a.example", "http://b.example:3000")
    assert not settings.problems


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("b.example", "does not start with https://"),
        ("*", "wildcard"),
        ("https://*.example", "wildcard"),
        ("https://b.example/chat", "has a path"),
        ("https://b.example:port", "port"),
        ("https://me@b.example", "not a plain address"),
        ("https://", "host name"),
        ("htps://b.example", "misspelling"),
        ("htpp://b.example", "misspelling"),
        ("https://b.example/#/home", "after a ? or #"),
    ],
)
def test_a_bad_origin_is_named_and_spares_the_others(typed, cause):
    settings = Settings.parse({"extra_allowed_origins": f"{typed}, https://a.example"})
    assert settings.extra_allowed_origins == ("https://a.example",)
    (problem,) = map(str, settings.problems)
    assert typed in problem
    assert cause in problem
    assert normalise_origin(typed) is None


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("http://[::1]:80/", "http://[::1]"),
        ("https://Bücher.example", "https://xn--bcher-kva.example"),
        ("vscode-webview://abc", "vscode-webview://abc"),
        ("NULL", "null"),
    ],
)
def test_unusual_origins(typed, origin):
    assert Settings.parse({"extra_allowed_origins": typed}).extra_allowed_origins == (origin,)


@pytest.mark.parametrize(
    "typed", ["ai/v2", "/ai/v2/", " //ai//v2 ", '"/ai/v2"', "\ufeff/ai/v2\u200b"]
)
def test_mount_paths_as_typed(typed):
    assert Settings.parse({"mount_path": typed}).mount_path == "/ai/v2"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("/", "root"),
        ("/a/*", "only"),
        ("/a/../api", "only"),
        ("a b", "only"),
        ("http://a/b", "URL"),
    ],
)
def test_a_bad_mount_path_keeps_the_default(typed, cause):
    settings = Settings.parse({"mount_path": typed})
    assert settings.mount_path == "/mcp/v1"
    assert cause in str(settings.problems[0])


def test_the_external_address_keeps_its_path():
    settings = Settings.parse({"connect_external_url": " HTTPS://Home.Example:443/Music/ "})
    assert settings.connect_external_url == "https://home.example/Music"


@pytest.mark.parametrize(
    ("typed", "url", "cause"),
    [
        ('"https://m.example/ma"', "https://m.example/ma", None),
        ("<https://m.example/ma\u200b>", "https://m.example/ma", None),
        ("https://m.example/mcp/v1/", "https://m.example", "endpoint's path"),
        ("https://m.example/ma/mcp/v1/connect", "https://m.example/ma", "endpoint's path"),
        ("https://m.example/MCP/V1/", "https://m.example", "endpoint's path"),
        ("https://m.example/#/home", "https://m.example", None),
        ("https://m.example/ma/?x=1", None, "after a ? or #"),
        ("https://mcp/v1", "https://mcp/v1", None),
        ("https://m.example/, https://n.example/", None, "not one address"),
    ],
)
def test_the_external_address_as_typed(typed, url, cause):
    settings = Settings.parse({"connect_external_url": typed})
    assert settings.connect_external_url == url
    assert [cause in str(problem) for problem in settings.problems] == ([True] if cause else [])


@pytest.mark.parametrize("token", ["mamcp_s3cret", "eyJhbGci.s3cret.c2ln"])
def test_a_token_in_place_of_its_id_is_pointed_out_and_not_repeated(token):
    settings = Settings.parse({"policy_manual_token_ids": ["\ufeffone\u200b", token]})
    assert settings.manual_token_ids == ("one",)
    assert "a token in place of its id" in str(settings.problems[0])
    assert "s3cret" not in str(settings.problems[0])


def test_listeners_hear_of_real_changes_even_if_one_fails():
    live, heard = LiveSettings(Store()), []
    live.on_change(lambda old, new: 1 / 0)
    remove = live.on_change(lambda old, new: heard.append((old.mount_path, new.mount_path)))
    live.write({"mount_path": "mcp/v1/"})
    live.write({"mount_path": "/ai"})
    remove()
    remove()
    live.write({"mount_path": None})
    assert heard == [("/mcp/v1", "/ai")]


def test_an_outdated_form_keeps_its_edits_and_undoes_nothing():
    rendered = {"kept": 1, "reset_since": 1, "both": 1}
    fields = [SettingsRow(key, "number", key, default=0) for key in (*rendered, "set_since", "new")]
    (revision,) = build_rows(fields, rendered)
    before = {"kept": 1, "set_since": 2, "both": 2}
    # MA keeps `set_since` stored when the form submits its default.
    after = rendered | {"set_since": 0, "new": 3, "both": 3, KEY: revision.default}
    assert get_corrections(before, after) == {"set_since": 2, "reset_since": None, KEY: None}
    assert get_corrections(before, rendered) == {}


def test_a_write_between_a_save_and_its_report_does_not_adopt_the_outdated_form():
    store = Store(volume_ceiling=30)
    settings = LiveSettings(store)
    field = SettingsRow("volume_ceiling", "number", "Volume ceiling", default=100)
    (revision,) = build_rows([field], {})
    store.write({"volume_ceiling": 100, KEY: revision.default})

    settings.write({"res_prompts": False})
    settings.merge_save()

    assert store.values == {"volume_ceiling": 30, "res_prompts": False}


def test_import_skips_values_that_are_stored_at_their_default():
    theirs = {"enforce_audience": False, "mount_path": "/mcp/v1", f"policy_token_{H}": "Inherit"}
    plan = importing.plan(theirs, {"enforce_audience": True, f"policy_token_{H}": "Read-only"})
    assert plan.values == {}
    assert "Ignored" not in plan.report


def test_import_takes_v2_and_reports_it():
    theirs = {
        "policy_default": "Custom",
        "policy_mode_query_library": "allow",
        f"policy_token_{H}": "Safe queries",
        "policy_manual_token_ids": ["one"],
        "policy_token_suffixes": [H],
        "mount_path": "/ai",
        "control_playback": True,
    }
    store = Store(
        policy_mode_system_admin="allow", policy_manual_token_ids=["mine"], volume_ceiling=40
    )
    plan = importing.plan(theirs, store.read())
    store.write(plan.values)
    settings = Settings.parse(store.read())
    assert settings.default_policy.allowed == {Capability.QUERY_LIBRARY}
    assert settings.default_policy.volume_ceiling == 40
    assert settings.policy_for("one").profile is Profile.READ_ONLY
    assert (settings.mount_path, settings.manual_token_ids) == ("/ai", ("mine", "one"))
    assert plan.report == (
        "Imported from fastmcp_server: Endpoint path; the default profile (Custom); "
        "1 client override; 1 token id. Ignored, since they have no effect in v2: control_playback."
    )
    assert importing.plan(theirs, store.read()) == plan


def test_import_of_v1_alone_takes_nothing():
    plan = importing.plan({"control_playback": True}, {})
    assert plan.values == {}
    assert plan.report.startswith("Nothing was imported")
