"""The settings page as data."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from provider.host.interface import Player, Token, User
from provider.policy.capabilities import Capability
from provider.settings import Settings, page
from provider.settings.keys import PolicyKeys

ROOT = Path(__file__).parents[2]
ADMIN = User("u1", "ada", "Ada", True, False, False, None, None, frozenset())
MEMBER = replace(ADMIN, id="u2", username="sam", is_admin=False, players=frozenset({"den"}))
CURSOR = Token("token-one", "MCP — Cursor", "u2", 0, None, None)
KEYS = PolicyKeys.of_token(CURSOR.id)
CEILING = f"volume_ceiling_{KEYS.suffix}"


def draw(viewer=ADMIN, stored=None, **facts):
    facts = {"users": [ADMIN, MEMBER], "base_url": "http://ma:8095"} | facts
    rows = page.rows(page.Facts(viewer, stored or {}, **facts))
    assert len({row.key for row in rows}) == len(rows)
    return {row.key: row for row in rows}


def shown(rows):
    return {key for key, row in rows.items() if not row.hidden}


def alerts(rows):
    return [row.label for row in rows.values() if row.kind == "alert"]


def test_the_defaults_on_the_page_are_the_defaults_in_force():
    defaults = {key: row.default for key, row in draw(tokens=[CURSOR]).items()}
    settings = Settings.parse(defaults)
    assert replace(settings, overrides={}) == Settings()
    assert settings.policy_for(CURSOR.id) == Settings().default_policy


def test_every_text_is_used_and_every_setting_is_documented():
    texts = json.loads((ROOT / "provider/strings.json").read_text())["config_entries"]
    assert texts.keys() <= draw().keys()
    docs = (ROOT / "docs/settings.md").read_text()
    assert [key for key in texts if f"`{key}`" not in docs and "policy_mode" not in key] == []


def test_a_matrix_shows_only_where_custom_is_chosen():
    cells, default_cells = (set(map(keys.mode, Capability)) for keys in (KEYS, PolicyKeys()))
    plain = draw(tokens=[CURSOR])
    assert cells | default_cells <= plain.keys() - shown(plain)
    custom = shown(draw(stored={KEYS.profile: "Custom"}, tokens=[CURSOR]))
    assert custom - shown(plain) == cells
    by_default = shown(draw(stored={"policy_default": "Custom"}, tokens=[CURSOR]))
    assert by_default - shown(plain) == default_cells


def test_which_tokens_get_rows():
    twin = replace(CURSOR, id="token-two", created=86400)
    phone, script = (replace(CURSOR, id=name, name=name) for name in ("Phone", "Script"))
    stored = {
        "policy_manual_token_ids": [" lost "],
        PolicyKeys.of_token("Script").profile: "Trusted",
    }
    rows = draw(stored=stored, tokens=[twin, CURSOR, phone, script])
    assert [row.section for row in rows.values() if row.label == "Profile"] == [
        "Client: Cursor (sam), id token-tw",
        "Client: Cursor (sam), id token-on",
        "Client: Script (sam)",
        "Client: Token lost (not found)",
    ]


def test_a_client_has_a_section_under_its_own_name():
    rows = draw(MEMBER, tokens=[CURSOR])
    assert {rows[key].section for key in KEYS.all()} == {"Client: Cursor"}


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        (CEILING, "150", "Volume ceiling of Cursor (sam): “150” is not a whole number from 0 to"),
        (KEYS.profile, "Trusty", "Profile of Cursor (sam): “Trusty” is none of"),
        (KEYS.mode(Capability.QUERY_QUEUE), "yes", "See queues (query:queue) of Cursor (sam): "),
        ("policy_mode_query_queue", "yes", "See queues (query:queue): “yes” is none of"),
        ("connect_external_url", "music.example.com", "External address: “music.example.com” does"),
        (
            "extra_allowed_origins",
            "https://a.example htps://b",
            "Extra allowed origins: “htps://b”",
        ),
        ("mount_path", "api/", "Endpoint path: “/api” is in use by Music Assistant"),
        ("mount_path", "/.well-known/mcp", "Endpoint path: “/.well-known/mcp” is reserved"),
        ("policy_manual_token_ids", ["mamcp_x"], "Other token ids: it holds a token in place"),
        ("debug_event_buffer_capacity", 7, "Events kept for debugging: “7”"),
    ],
)
def test_a_wrong_value_is_refused_by_its_label_unless_it_is_stored_already(key, value, message):
    facts = {"tokens": [CURSOR], "is_path_taken": {"/api"}.__contains__}
    assert draw(**facts)[key].refusal(value).startswith(message)
    assert draw(stored={key: value}, **facts)[key].refusal(value) is None


def test_every_option_and_a_value_that_can_be_tidied_is_accepted():
    rows = draw(stored={"policy_default": "Custom"}, tokens=[CURSOR], players=[Player("d", "Den")])
    assert not any(row.refusal(value) for row in rows.values() for value, _ in row.options)
    assert rows["connect_external_url"].refusal("https://m.example/mcp/v1") is None
    assert rows[CEILING].refusal("") is None


def test_a_return_to_the_default_path_is_refused_if_that_is_taken():
    facts = {"is_path_taken": {"/mcp/v1"}.__contains__}
    assert "is in use" in draw(stored={"mount_path": "/ai"}, **facts)["mount_path"].refusal(
        "/mcp/v1"
    )
    assert draw(**facts)["mount_path"].refusal("mcp/v1/") is None


@pytest.mark.parametrize("viewer", [None, MEMBER])
def test_the_values_of_a_client_that_the_viewer_cannot_see_are_not_sent(viewer):
    stored = {KEYS.profile: "Custom", CEILING: 5, "installation": "0123"}
    assert stored.keys().isdisjoint(draw(viewer, stored))


def test_a_value_of_the_wrong_type_is_declared_so_that_ma_keeps_it():
    rows = draw(stored={"volume_ceiling": "loud", "enforce_audience": "", "policy_default": ["x"]})
    kinds = [rows[key].kind for key in ("volume_ceiling", "enforce_audience", "policy_default")]
    assert kinds == ["text", "text", "list"]


@pytest.mark.parametrize(
    ("viewer", "buttons"),
    [
        (ADMIN, {"open_connect", "import_fastmcp_server", "run_self_test"}),
        (MEMBER, {"open_connect"}),
        (replace(MEMBER, is_guest=True), set()),
        (replace(MEMBER, is_system=True), set()),
        (None, set()),
    ],
)
def test_buttons(viewer, buttons):
    assert {key for key, row in draw(viewer).items() if row.kind == "button"} == buttons


def test_alerts_are_for_admins():
    facts = {"stored": {"mount_path": "/"}, "notices": ["The path is taken."]}
    notice, problem = alerts(draw(**facts))
    assert notice == "The path is taken."
    assert problem.startswith("Endpoint path: ")
    assert alerts(draw(MEMBER, **facts)) == []


@pytest.mark.parametrize(
    ("chosen", "warning"),
    [("u2", "acts as sam"), ("Sam", "acts as sam"), ("u1", "refused"), (None, "refused")],
)
def test_open_access_is_always_pointed_out(chosen, warning):
    rows = draw(stored={"require_auth": False, "anonymous_user": chosen})
    assert warning in alerts(rows)[0]
    assert rows["anonymous_user"].options == (("u2", "sam"),)


def test_an_alert_names_the_client_and_goes_with_it():
    (alert,) = alerts(draw(stored={CEILING: "loud"}, tokens=[CURSOR]))
    assert alert.startswith("Volume ceiling of Cursor (sam): “loud” is not a whole")
    assert alerts(draw(stored={CEILING: "loud"})) == []


def test_only_rooms_within_reach_are_offered():
    players = [Player("den", "Den"), Player("att", "Attic"), Player("x", "Out", is_protocol=True)]
    assert draw(players=players)["default_player"].options == (("att", "Attic"), ("den", "Den"))
    assert draw(MEMBER, players=players)["default_player"].options == (("den", "Den"),)


def test_the_label_gives_the_endpoint():
    assert draw(stored={"mount_path": "ai/"})["info_label"].label.endswith(" http://ma:8095/ai")
