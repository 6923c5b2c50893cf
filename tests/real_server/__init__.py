"""Runs an existing Music Assistant (MA) installation with the test household.

`tests/support/sandbox.py` starts this package with the interpreter in `MA_PYTHON`. The household's
data and the portable `sandbox/*` commands are those of the fake host, so both hosts pass one suite.
"""

import sys
from pathlib import Path
from types import ModuleType

from mashumaro.config import BaseConfig

# Compiling every model's serializer at import would take a third of the start-up time.
BaseConfig.lazy_compilation = True

import music_assistant  # noqa: E402

PROJECT_ROOT = Path(__file__).parents[2]

_FAKE_HOST = PROJECT_ROOT / "sandbox/standin/music_assistant"
# MA's own modules come first in the search path, so this adds only the names that it lacks.
music_assistant.__path__.append(str(_FAKE_HOST))
# The package's `__init__` would import the simulated controllers; only its data modules are used.
sys.modules["music_assistant.sim"] = _simulation = ModuleType("music_assistant.sim")
_simulation.__path__ = [str(_FAKE_HOST / "sim")]
sys.path.append(str(PROJECT_ROOT))
