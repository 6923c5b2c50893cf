"""What the process that sandboxes are forked from imports: libraries, and none of our code."""

import gc
from importlib import import_module

for _library in (
    "aiohttp.web",
    "cryptography.fernet",
    "jwt",
    "fastmcp.server.context",
    "fastmcp.server.server",
    "key_value.aio.adapters.pydantic",
    "key_value.aio.stores.memory",
    "music_assistant_models.api",
    "music_assistant_models.auth",
    "music_assistant_models.background_task",
    "music_assistant_models.config_entries",
    "music_assistant_models.player",
    "music_assistant_models.player_queue",
    "music_assistant_models.provider",
):
    import_module(_library)

# Or each fork's first full collection would copy every page.
gc.freeze()
