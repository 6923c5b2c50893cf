"""The commands and arguments that the plugin sends to MA, read from its source."""

import ast
import re
from collections import defaultdict

from .inventory import INVENTORY

_FAMILIES = {name.partition("/")[0] for name in INVENTORY}
_MEDIA_TYPES = ("artist", "album", "track", "playlist", "radio", "audiobook", "podcast", "genre")
# Each with the place of its first argument in the command's name.
_PLUGIN_SENDERS = dict.fromkeys(("Step", "read", "media", "accepts"), "{}") | {
    "_step": "player_queues/{}",
    "library_items": "music/{}s/library_items",
    "Listing": "music/{}s/library_items",
}


def sent_by_plugin(folder):
    """Return the argument names of each command that the plugin reads, plans or asks about."""
    sent = defaultdict(set)
    for call, assigned in _calls(folder, _PLUGIN_SENDERS):
        form = _PLUGIN_SENDERS[_callee(call)]
        first = call.args[1 if _callee(call) == "Listing" else 0]
        for text in _texts(first, assigned) or ["*"]:
            for name in _commands(form.format(text)):
                sent[name] |= _arguments(call, assigned)
    return dict(sent)


def _commands(text):
    """Return the commands that a name stands for. A variable part is a media type."""
    if "*" in text:
        return {text.replace("*", each) for each in _MEDIA_TYPES} & INVENTORY.keys()
    return {text} if text.partition("/")[0] in _FAMILIES else set()


def named_by_plugin(folder):
    """Return every text in the plugin that is shaped like one of MA's commands."""
    shaped = re.compile(rf"({'|'.join(_FAMILIES)})(/[a-z_]+)+")
    return {
        node.value
        for file in folder.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Constant) and shaped.fullmatch(str(node.value))
    }


def _calls(folder, callees):
    """Yield each call of one of these functions, with what its function and module assign."""
    for file in folder.rglob("*.py"):
        module = ast.parse(file.read_text("utf-8"))
        constants = _assignments(module.body)
        for function in ast.walk(module):
            if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
                nodes = list(ast.walk(function))
                calls = [
                    node
                    for node in nodes
                    if isinstance(node, ast.Call) and node.args and _callee(node) in callees
                ]
                assigned, previous_line = constants | _assignments(nodes), 0
                for call in sorted(calls, key=lambda node: node.lineno):
                    # A name that is assigned again after the previous call has only its new values.
                    recent = [
                        node
                        for node in nodes
                        if previous_line < getattr(node, "lineno", 0) < call.lineno
                    ]
                    yield call, assigned | _assignments(recent)
                    previous_line = call.lineno


def _callee(call):
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _assignments(nodes):
    """Return the values given to each name. `name["key"] = x` counts as giving it a dict."""
    values = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            in_pairs = isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple)
            pairs = (
                zip(target.elts, node.value.elts, strict=False)
                if in_pairs
                else [(target, node.value)]
            )
            for name, value in pairs:
                if isinstance(name, ast.Subscript):
                    values[ast.unparse(name.value)].append(ast.Dict([name.slice], [value]))
                else:
                    values[ast.unparse(name)].append(value)
    return dict(values)


def _texts(node, assigned):
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(parts):
            return [
                "".join(each.value if isinstance(each, ast.Constant) else "*" for each in parts)
            ]
        case ast.Name(name):
            return _texts_of_all(assigned.get(name, ()), assigned | {name: ()})
        case ast.IfExp(_, one, other):
            return _texts_of_all((one, other), assigned)
        case ast.Subscript(table):
            return _texts(table, assigned)
        case ast.Dict(_, values):
            return _texts_of_all(values, assigned)
    return []


def _texts_of_all(nodes, assigned):
    return [text for node in nodes for text in _texts(node, assigned)]


def _arguments(call, assigned):
    names = {each.arg for each in call.keywords if each.arg}
    if _callee(call) == "accepts":
        return set(_texts_of_all(call.args[1:], assigned))
    if _callee(call) in ("Step", "Listing"):
        return _keys(call.args[1 if _callee(call) == "Step" else -1], assigned)
    return names.union(*(_keys(each.value, assigned) for each in call.keywords if not each.arg))


def _keys(node, assigned):
    match node:
        case ast.Dict(keys, values):
            spread = [value for key, value in zip(keys, values, strict=True) if key is None]
            named = {key.value for key in keys if isinstance(key, ast.Constant)}
            return named.union(*(_keys(each, assigned) for each in spread))
        case ast.BinOp(one, _, other) | ast.IfExp(_, one, other):
            return _keys(one, assigned) | _keys(other, assigned)
        case ast.Name(name):
            return set().union(
                *(_keys(each, assigned | {name: ()}) for each in assigned.get(name, ()))
            )
    return set()
