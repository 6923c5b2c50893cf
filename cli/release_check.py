"""Check this checkout against the community catalog's rules, and against a Music Assistant."""

import argparse
import sys
from pathlib import Path

from . import catalog_rules, host_check
from .common import CommandFailed
from .install import find_server, python_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the arguments."""
    parser.add_argument(
        "path", nargs="?", type=Path, help="a Music Assistant checkout or virtual environment"
    )
    parser.add_argument(
        "--python",
        type=Path,
        help="the Python that has its packages (default: the one in PATH, else this one)",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print each problem. Return 1 if there is any."""
    project = Path.cwd()
    if not (project / "provider/manifest.json").is_file():
        raise CommandFailed("run this in the top folder of the plugin's checkout")
    results = {"Catalog rules and version": list(catalog_rules.problems(project))}
    if arguments.path:
        server = find_server(arguments.path)
        python = arguments.python or python_of(server) or Path(sys.executable)
        title = f"Types of provider/host/ (with {python})"
        results[title] = host_check.type_errors(project, server, python)
        results["Commands that need a spec"] = host_check.unknown_commands(server)
    for title, problems in results.items():
        print(f"{'FAIL' if problems else 'ok':<5} {title}", *problems, sep="\n      ")
    if steps := list(catalog_rules.remaining_steps(project)):
        print("todo  Before the catalog can list the plugin", *steps, sep="\n      ")
    print("\nA release also needs the smoke test on a real server: see docs/releasing.md.")
    return 1 if any(results.values()) else 0
