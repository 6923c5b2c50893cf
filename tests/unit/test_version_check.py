"""An MA older than 2.11 is refused before the adapter imports anything from it."""

import sys
from types import SimpleNamespace

import pytest

import provider


@pytest.fixture(autouse=True)
def hide_ma_modules(monkeypatch):
    """Make every import of MA fail, as it does on a version that lacks the name."""
    for name in [*sys.modules, "music_assistant"]:
        if name.partition(".")[0] == "music_assistant":
            monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "provider.host.provider", raising=False)
    monkeypatch.delattr("provider.host.provider", raising=False)


@pytest.mark.parametrize("version", ["2.10.14", "2.8.0b12", "2.8.0.dev2026021404", "1.9", "0.0.0"])
async def test_setup_refuses_an_older_ma(version):
    with pytest.raises(RuntimeError, match=r"update to 2\.11") as raised:
        await provider.setup(SimpleNamespace(version=version), None, None)
    assert version in str(raised.value)


async def test_the_settings_entry_point_of_an_older_ma_is_refused():
    with pytest.raises(RuntimeError, match=r"update to 2\.11"):
        await provider.get_config_entries(SimpleNamespace(version="2.8.0"), instance_id=None)


@pytest.mark.parametrize("version", ["2.11.3", "2.12.0b4", "3.0.0"])
async def test_an_import_error_on_a_newer_ma_is_not_reported_as_an_old_version(version):
    with pytest.raises(ImportError, match="music_assistant"):
        await provider.setup(SimpleNamespace(version=version), None, None)
