"""Print the commands of the Music Assistant (MA) in this interpreter, as JSON.

`command_inventory.py` runs this script. The `origin` of a command says how it was found:

- `server`: in the registry of a running server, with the `OFFLINE_PROVIDERS` loaded.
- `source`: in the syntax tree of a provider that registers it only with an account, a remote
  service, an extra package or an option.
"""

import ast
import asyncio
import json
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import music_assistant
from music_assistant.helpers.api import APICommandHandler
from music_assistant.testing import full_mass_context, wait_for_boot_to_settle
from music_assistant_models.auth import Scope

# Optional providers that load without the network and without installing a package.
OFFLINE_PROVIDERS = (
    "ai_radio",
    "ambient_sounds",
    "milkdrop_visualizer",
    "music_quiz",
    "party",
    "share_provider",
    "smart_playlist",
)

# ai_radio refuses to load until an AI engine and a speech engine are available.
ENGINE_CHECK = "music_assistant.providers.ai_radio.provider.AIRadioProvider._wait_for_engines"
# MA installs the requirements of a provider that it loads. The installation must stay unchanged.
PACKAGE_INSTALLER = "music_assistant.helpers.util.install_package"

type Row = dict[str, str]


async def read_registry(data_directory: Path) -> dict[str, Row]:
    """Start a server in `data_directory` and return its commands by name."""
    async with full_mass_context(data_directory) as mass:
        installed = {manifest.domain for manifest in mass.get_provider_manifests()}
        for domain in sorted(installed.intersection(OFFLINE_PROVIDERS)):
            if await mass.config.create_builtin_provider_config(domain):
                (config,) = await mass.config.get_provider_configs(provider_domain=domain)
                await mass.load_provider_config(config)
        await wait_for_boot_to_settle(mass)
        return {name: describe_handler(handler) for name, handler in mass.command_handlers.items()}


def describe_handler(handler: APICommandHandler) -> Row:
    """Return the row of a registered command."""
    scopes = handler.required_scope or ()
    flags = {
        "alias": handler.alias,
        "impersonation": handler.allow_impersonation,
        "unauthenticated": not handler.authenticated,
    }
    return {
        "command": handler.command,
        "origin": "server",
        "flags": " ".join(flag for flag, is_set in flags.items() if is_set),
        "scopes": " ".join(scopes if isinstance(scopes, tuple) else [scopes]),
        "parameters": " ".join(
            parameter.name
            for parameter in handler.signature.parameters.values()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ),
    }


def parse_provider(directory: Path, live: dict[str, Row]) -> Iterator[Row]:
    """Yield the commands that the provider in `directory` can register and `live` lacks.

    :raises ValueError: if a registration has no readable name, or no single literal scope.
    """
    sources = [path.read_text("utf-8") for path in sorted(directory.rglob("*.py"))]
    if not any("register_api_command" in source for source in sources):
        return
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    constants = {
        ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): node.value
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign)
        and isinstance(node.value, ast.Constant | ast.JoinedStr)
    }
    for owner in (node for node in nodes if isinstance(node, ast.ClassDef)):
        methods = {
            f"self.{node.name}": node
            for node in owner.body
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        }
        for method in methods.values():
            for name, handler, calls in find_registrations(method, constants):
                if name not in live:
                    yield describe_registration(name, methods[handler].args, calls)


def find_registrations(
    method: ast.AST, constants: dict[str, ast.expr]
) -> Iterator[tuple[str, str, list[ast.Call]]]:
    """Yield each command's name, its handler expression, and the calls that may register it."""
    calls = [
        node
        for node in ast.walk(method)
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(".register_api_command")
    ]
    # A name and a handler are a call's first arguments, or start a tuple that a loop registers.
    pairs = [(call.args, [call]) for call in calls]
    pairs += [(node.elts, calls) for node in ast.walk(method) if isinstance(node, ast.Tuple)]
    found = False
    for values, candidates in pairs:
        name = evaluate_string(values[0], constants) if candidates and len(values) > 1 else ""
        if name.find("/") > 0:
            found = True
            yield name, ast.unparse(values[1]), candidates
    if calls and not found:
        raise ValueError(f"Cannot read the command name in {ast.unparse(calls[0])}")


def evaluate_string(node: ast.expr, constants: dict[str, ast.expr]) -> str:
    """Return the value of a string literal, a constant or an f-string of those; else ""."""
    match node:
        case ast.Constant(value=str(value)):
            return value
        case ast.Name(id=name) if name in constants:
            return evaluate_string(constants[name], constants)
        case ast.FormattedValue(value=inner):
            return evaluate_string(inner, constants)
        case ast.JoinedStr(values=parts):
            return "".join(evaluate_string(part, constants) for part in parts)
    return ""


def describe_registration(name: str, signature: ast.arguments, calls: list[ast.Call]) -> Row:
    """Return the row of a command that was found in source code."""
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in calls[0].keywords}
    scope = keywords.pop("required_scope", "")
    if len(calls) > 1 or keywords or not scope.startswith("Scope."):
        raise ValueError(f"Cannot read the scope and flags of {name}; load its provider instead")
    return {
        "command": name,
        "origin": "source",
        "flags": "",
        "scopes": Scope[scope.removeprefix("Scope.")].value,
        "parameters": " ".join(arg.arg for arg in (*signature.args[1:], *signature.kwonlyargs)),
    }


def print_commands() -> None:
    """Write the version and all command rows to standard output."""
    with TemporaryDirectory() as data_directory, patch(ENGINE_CHECK), patch(PACKAGE_INSTALLER):
        live = asyncio.run(read_registry(Path(data_directory)))
    providers = sorted((Path(music_assistant.__file__).parent / "providers").iterdir())
    parsed = [row for directory in providers for row in parse_provider(directory, live)]
    minor_version = ".".join(version("music_assistant").split(".")[:2])
    json.dump({"version": minor_version, "commands": [*live.values(), *parsed]}, sys.stdout)


if __name__ == "__main__":
    print_commands()
