"""What each caller can find, and how pages and cursors behave."""

from dataclasses import dataclass, replace

import pytest
from jsonschema import Draft202012Validator

from provider.catalog.catalog import Catalog
from provider.catalog.docstrings import read_docstring
from provider.errors import CatalogChanged, InvalidArguments, NotFoundOrForbidden
from provider.host.interface import Command, Parameter, User
from provider.policy.profiles import Policy, Profile

USER = User("1", "sam", "Sam", False, False, False, None, None, frozenset({"user"}))
TRUSTED, READ_ONLY = Policy.of(Profile.TRUSTED), Policy.of(Profile.READ_ONLY)


@dataclass
class Node:
    children: list[Node]


class Registry:
    def __init__(self, *commands):
        self.all = {command.name: command for command in commands}

    def commands(self):
        return self.all

    def permits(self, user, command):
        return "admin" not in command.scopes or "admin" in user.grants

    def may_impersonate(self, user):
        return "admin" in user.grants


@pytest.fixture
def registry():
    return Registry(
        Command("players/all"),
        Command("players/cmd/volume_set", allows_impersonation=True),
        Command("auth/token/create"),
        Command("config/core/save", scopes=("admin",)),
        Command("garden/plant", "Plant a tree.", (Parameter("root", Node, True),), Node),
    )


@pytest.mark.parametrize("name", ["auth/token/create", "config/core/save"])
async def test_a_command_out_of_bounds_looks_like_one_that_does_not_exist(registry, name):
    async def seen():
        catalog = Catalog(registry)
        assert catalog.find(name, USER) is None
        with pytest.raises(NotFoundOrForbidden) as refusal:
            await catalog.describe(name, USER, TRUSTED)
        page = await catalog.search(USER, TRUSTED, query=name)
        return str(refusal.value), page["items"], page.get("hint")

    before = await seen()
    del registry.all[name]
    assert await seen() == before


async def test_a_mistyped_name_suggests_only_what_may_be_called(registry):
    catalog = Catalog(registry)
    assert "volume_set" in str(await catalog.unknown("players/cmd/volume_st", USER, TRUSTED))
    assert "volume_set" not in str(await catalog.unknown("players/cmd/volume_st", USER, READ_ONLY))
    assert await catalog.names(USER, READ_ONLY) == ["players/all"]


async def test_an_empty_search_says_so(registry):
    page = await Catalog(registry).search(USER, TRUSTED, query="xyzzy")
    assert (page["items"], page["total"], page["next_cursor"]) == ([], 0, None)
    assert "No command matched" in page["hint"]


async def test_a_cursor_keeps_its_limit_and_belongs_to_one_view(registry):
    catalog = Catalog(registry)
    cursor = (await catalog.search(USER, TRUSTED, limit="1"))["next_cursor"]
    page = await catalog.search(USER, TRUSTED, cursor=cursor)
    assert page["items"] == [{"name": "ma_api:players/all", "policy_mode": "allow"}]
    with pytest.raises(InvalidArguments, match="another query"):
        await catalog.search(USER, TRUSTED, cursor=cursor, query="volume")
    with pytest.raises(CatalogChanged):
        await catalog.search(replace(USER, grants=frozenset({"admin"})), TRUSTED, cursor=cursor)


@pytest.mark.parametrize(
    "values",
    [
        {"limit": -1},
        {"limit": 51},
        {"limit": True},
        {"query": "a" * 201},
        {"query": {"a": 1}},
        {"cursor": "é"},
        {"cursor": "W10"},
        {"include_top_schema": True},
    ],
)
async def test_a_bad_search_is_refused(registry, values):
    with pytest.raises(InvalidArguments):
        await Catalog(registry).search(USER, TRUSTED, **values)


async def test_the_top_schema_of_a_recursive_model_is_finite(registry):
    catalog = Catalog(registry)
    page = await catalog.search(USER, TRUSTED, query="plant a tree", include_top_schema="true")
    described = page["items"][0]["schema"]
    assert described == await catalog.describe("ma_api:garden/plant", USER, TRUSTED)
    validator = Draft202012Validator(described["inputSchema"])
    assert validator.is_valid({"root": {"children": [{"children": []}]}})
    assert not validator.is_valid({"root": {"children": 1}})


def test_only_those_who_may_impersonate_are_offered_user(registry):
    catalog = Catalog(registry)
    entry = catalog.find("players/cmd/volume_set", USER)
    admin = replace(USER, grants=frozenset({"admin"}))
    assert "user" in catalog.input_schema(entry, admin)["properties"]
    assert "user" not in catalog.input_schema(entry, USER)["properties"]


@pytest.mark.parametrize("start", [":param bed:", ":param bed [str]:", "- bed:", "bed:"])
def test_each_docstring_style_is_read(start):
    text = f"Water a bed. Slowly.\n\nNote: not in rain\n{start} Which\n    one\n:return: Litres."
    docstring = read_docstring(text, ["bed"])
    assert docstring.summary == "Water a bed."
    assert docstring.description == "Water a bed. Slowly. Note: not in rain."
    assert docstring.parameters == {"bed": "Which one."}
