"""A confirmation through both majors of the TypeScript SDK."""

import json

import pytest

from tests.support import scene
from tests.support.client import STATELESS
from tests.support.programs import NODE_FOLDER, node, run


@pytest.mark.parametrize("agree", [True, False])
@pytest.mark.parametrize("sdk", [1, 2])
async def test_the_answer_decides(ma, sdk, agree):
    token, playlist = await ma.token("Home control"), await scene.playlist(ma)
    call = {"name": "music/library/remove_item", "arguments": {"uri": playlist["uri"]}}
    order = {"sdk": sdk, "url": ma.access.url, "token": token.bearer, "call": call, "agree": agree}
    ended = await run(node(), NODE_FOLDER / "confirm.js", json.dumps(order))
    assert ended.returncode == 0, ended.stderr

    seen = json.loads(ended.stdout)
    assert seen["protocol"] == (STATELESS if sdk == 2 else "2025-11-25")
    (question,) = seen["questions"]
    assert playlist["name"] in question
    assert seen["result"].get("isError", False) is not agree
    assert await scene.exists(ma, playlist) is not agree
