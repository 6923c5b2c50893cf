"""Where a provider's code comes from: a plugin's folder, or a demo class."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from music_assistant_models.config_entries import ProviderConfig
from music_assistant_models.provider import ProviderManifest

from ..helpers.files import read_json
from ..models.provider import Provider
from .demo import DEMO_PROVIDERS, DemoProvider

if TYPE_CHECKING:
    from ..mass import MusicAssistant


class FolderPackage:
    """A folder with a manifest, imported as `music_assistant.providers.<domain>`."""

    def __init__(self, folder: Path) -> None:
        self.manifest = ProviderManifest.from_json((folder / "manifest.json").read_bytes())
        self.strings = read_json(folder / "strings.json")
        self._folder = folder

    async def setup(self, mass: MusicAssistant, config: ProviderConfig) -> Provider:
        """Create an instance."""
        provider: Provider = await self._module().setup(mass, self.manifest, config)
        return provider

    def _module(self) -> ModuleType:
        name = f"{__package__}.{self.manifest.domain}"
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, self._folder / "__init__.py")
            if spec is None or spec.loader is None:
                raise ImportError(f"{self._folder} is not a Python package")
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


class DemoPackage:
    """A demo class, with the same face as a folder."""

    def __init__(self, kind: type[DemoProvider], manifest: ProviderManifest | None = None) -> None:
        self.manifest = manifest or kind.MANIFEST
        self.strings: dict[str, Any] = {}
        self._kind = kind

    async def setup(self, mass: MusicAssistant, config: ProviderConfig) -> Provider:
        """Create an instance."""
        return self._kind(mass, self.manifest, config)


type Package = FolderPackage | DemoPackage


def create_demo_packages() -> dict[str, Package]:
    """Return the packages of the demo providers, by domain."""
    return {kind.MANIFEST.domain: DemoPackage(kind) for kind in DEMO_PROVIDERS}
