"""A second player provider, because MA merges only players of different provider domains."""

from music_assistant.providers.demo_players import SpeakerProvider


async def setup(mass, manifest, config):
    return OutputProvider(mass, manifest, config, set())


class OutputProvider(SpeakerProvider):
    async def discover_players(self):
        """Discover none: `sandbox/add_player` adds them."""
