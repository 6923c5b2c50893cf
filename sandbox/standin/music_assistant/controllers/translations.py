"""English texts, from each provider's `strings.json`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..mass import MusicAssistant


class TranslationController:
    """Resolves the keys that models ask for while they are serialised."""

    def __init__(self, mass: MusicAssistant) -> None:
        self.mass = mass

    def get_translation(
        self,
        key: str,
        locale: str | None = None,
        owner: str | None = None,
        params: list[str] | None = None,
    ) -> str | None:
        """Return a provider's text, or None if it has none under this key."""
        kind, domain, *steps = (f"{owner}.{key}" if owner else key).split(".")
        if kind != "provider" or domain not in self.mass._packages:
            return None
        node: Any = self.mass._package(domain).strings
        for step in steps:
            node = node.get(step) if isinstance(node, dict) else None
        if not isinstance(node, str):
            return None
        return node.format(*params) if params else node
