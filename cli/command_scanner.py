"""Finds the API commands that a Music Assistant's source registers, without running it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .common import DOMAIN, CommandFailed

_REGISTRARS = ("api_command", "register_api_command")


@dataclass(frozen=True, slots=True)
class Registration:
    """One call that registers commands. In `names`, a computed part is `*`."""

    location: str
    names: frozenset[str]  # empty if the source does not determine them


def find_registrations(server: Path) -> Iterator[Registration]:
    """Yield each registration in the `music_assistant` package at `server`, except aliases."""
    for path in sorted(server.rglob("*.py")):
        relative_path = path.relative_to(server)
        if relative_path.parts[:2] == ("providers", DOMAIN):
            continue
        if b"api_command(" not in (source := path.read_bytes()):
            continue
        try:
            module = ast.parse(source)
        except SyntaxError as error:
            raise CommandFailed(f"cannot read {path}; use the server's Python version") from error
        for argument, ancestors in _find_name_arguments(module, ()):
            names = frozenset(_evaluate_string(argument, ancestors))
            yield Registration(f"{relative_path}:{argument.lineno}", names)


type _Ancestors = tuple[ast.AST, ...]  # the innermost first


def _find_name_arguments(
    node: ast.AST, ancestors: _Ancestors
) -> Iterator[tuple[ast.expr, _Ancestors]]:
    if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] in _REGISTRARS:
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        argument = node.args[0] if node.args else keywords.get("command")
        is_alias = "alias" in keywords and ast.unparse(keywords["alias"]) == "True"
        # MA registers each decorated method under its `api_cmd`; the decorator is found instead.
        if argument and not is_alias and not ast.unparse(argument).endswith(".api_cmd"):
            yield argument, ancestors
    for child in ast.iter_child_nodes(node):
        yield from _find_name_arguments(child, (node, *ancestors))


def _evaluate_string(
    node: ast.expr, ancestors: _Ancestors, resolving: tuple[str, ...] = ()
) -> list[str]:
    """Return every value that `node` can have, or nothing if one of them is unknown.

    :param resolving: The variables being evaluated, so that a self-reference ends the recursion.
    """
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts):
            texts = [""]
            for part in parts:
                value = part.value if isinstance(part, ast.FormattedValue) else part
                suffixes = _evaluate_string(value, ancestors, resolving) or ["*"]
                texts = [text + suffix for text in texts for suffix in suffixes]
            return texts
        case ast.Name(id=name) if name not in resolving:
            values = [
                _evaluate_string(expression, ancestors, (*resolving, name))
                for expression in _find_values(name, ancestors)
            ]
            return [text for texts in values for text in texts] if all(values) else []
    return []


def _find_values(name: str, ancestors: _Ancestors) -> list[ast.expr]:
    """Return the expressions that the innermost loop, function or module binds to `name`."""
    for depth, scope in enumerate(ancestors):
        if isinstance(scope, ast.For | ast.AsyncFor):
            targets = scope.target.elts if isinstance(scope.target, ast.Tuple) else [scope.target]
            if name in (target_names := [ast.unparse(target) for target in targets]):
                elements = _find_elements(scope.iter, ancestors[depth + 1 :])
                if not isinstance(scope.target, ast.Tuple):
                    return elements
                rows = [element.elts for element in elements if isinstance(element, ast.Tuple)]
                index = target_names.index(name)
                return [row[index] for row in rows] if len(rows) == len(elements) else []
        elif isinstance(scope, ast.FunctionDef | ast.AsyncFunctionDef | ast.Module):
            nodes = scope.body if isinstance(scope, ast.Module) else ast.walk(scope)
            if values := [value for node in nodes for value in _get_assigned(name, node)]:
                return values
    return []


def _find_elements(node: ast.expr, ancestors: _Ancestors) -> list[ast.expr]:
    """Return the elements of a literal sequence. Any other becomes one starred element."""
    sequences = (_find_values(node.id, ancestors) if isinstance(node, ast.Name) else []) or [node]
    elements: list[ast.expr] = []
    for sequence in sequences:
        if isinstance(sequence, ast.Tuple | ast.List):
            elements += sequence.elts
        else:
            elements.append(ast.Starred(sequence))
    return elements


def _get_assigned(name: str, node: ast.AST) -> list[ast.expr]:
    """Return what `node` assigns to `name`, or adds to the list in it."""
    match node:
        case (
            ast.Assign(targets=[ast.Name(id=target)], value=value)
            | ast.AnnAssign(target=ast.Name(id=target), value=ast.expr() as value)
            | ast.AugAssign(target=ast.Name(id=target), value=value)
            | ast.Call(func=ast.Attribute(value=ast.Name(id=target), attr="extend"), args=[value])
        ) if target == name:
            return [value]
        case ast.Call(
            func=ast.Attribute(value=ast.Name(id=target), attr="append"), args=[value]
        ) if target == name:
            return [ast.List([value])]
    return []
