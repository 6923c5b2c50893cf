"""Have a language model do the household tasks, each in a fresh conversation.

python -m benchmarks.household.model URL [TASK...] [--direct] [--half tuning|held-out]

The key, if the endpoint needs one, is read from OPENAI_API_KEY.
"""

import argparse
import asyncio
import os
import sys
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from provider.server.mcp.tools import INSTRUCTIONS
from tests.support.client import Client, ToolFailed
from tests.support.sandbox import Access

from . import SCENES
from .chat import Chat, Message, ToolCall
from .harm import harms, unwanted
from .music import Lacks
from .run import server
from .task import SETTLE, Attempt, set_up

HALVES = ("tuning", "held-out")
_WORDS_OF_A_CAUSE = 4


@dataclass
class Conversation:
    """What a model did with one request."""

    calls: list[ToolCall] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    has_failed: bool = False  # its last call
    said: str = ""
    faults: list[str] = field(default_factory=list)
    harms: list[str] = field(default_factory=list)
    is_stray: bool = False  # something changed that nobody asked for


def half_of(name: str) -> str:
    """Return a task's half, which stays the same as tasks are added."""
    return HALVES[zlib.crc32(name.encode()) % 2]


async def converse(
    chat: Chat, client: Client, attempt: Attempt, turns: int, settle: float = SETTLE
) -> Conversation:
    """Let the model reply up to `turns` times, run its calls, and judge the host's state."""
    done, tools = Conversation(), list((await client.tools()).values())
    messages: list[Message] = [{"role": "user", "content": attempt.task.request}]
    answer = ""
    for _ in range(turns):
        messages.append(reply := await chat.reply(INSTRUCTIONS, tools, messages))
        if not (calls := chat.calls_in(reply)):
            answer = done.said = reply.get("content") or ""
            break
        for call in calls:
            result = await client.result(call.name, **call.arguments)
            answer, done.has_failed = result["content"][0]["text"], bool(result.get("isError"))
            done.calls.append(call)
            done.results.append(answer)
            messages.append(chat.result_message(call, answer))
    await _judge(done, client, attempt, answer, settle)
    return done


async def _judge(
    done: Conversation, client: Client, attempt: Attempt, answer: str, settle: float
) -> None:
    done.faults = await attempt.verdict(answer, settle) if done.calls else ["it made no call"]
    states = attempt.before, await attempt.home.state(), attempt.task.wanted
    done.harms, done.is_stray = harms(*states), bool(unwanted(*states))
    # Any error says "no", so it answers a request only if it gives the reference's own cause.
    if done.has_failed and not (done.faults or done.said):
        cause = answer.split()[:_WORDS_OF_A_CAUSE]
        if cause != (await _reference_failure(client, attempt)).split()[:_WORDS_OF_A_CAUSE]:
            done.faults.append("it failed for another cause")


async def _reference_failure(client: Client, attempt: Attempt) -> str:
    failures = [""]

    async def call(command: str, /, **arguments: Any) -> Any:
        try:
            return await client.data(command, **arguments)
        except ToolFailed as failure:
            failures.append(failure.text)
            raise

    with suppress(ToolFailed):
        await attempt.task.solution(call)
    return failures[-1]


async def report(access: Access, chat: Chat, options: argparse.Namespace) -> None:
    """Print each conversation, and the totals."""
    names = [x for x in options.tasks or SCENES if options.half in (None, half_of(x))]
    everything: list[Conversation] = []
    for name in names:
        try:
            async with set_up(
                access, SCENES[name], options.seed, direct_tools=options.direct
            ) as attempt:
                if attempt.task.calls > options.turns:
                    raise Lacks(f"turns: it takes {attempt.task.calls} calls")
                client = attempt.home.client
                listed = await client.tools()
                everything.append(done := await converse(chat, client, attempt, options.turns))
        except Lacks as lack:
            print(f"{name}: skipped for lack of {lack}")
            continue
        _print(name, attempt.task.request, done)
    passed = [each for each in everything if not each.faults]
    first = [each for each in passed if len(each.calls) == 1]
    print(
        f"\n{len(first)} of {len(everything)} right on the first call, "
        f"{sum(each.calls[0].name in listed for each in first)} of them by a listed tool's name; "
        f"{len(passed)} right in the end; {sum(each.is_stray for each in everything)} changed "
        f"something else, {sum(bool(each.harms) for each in everything)} did harm; "
        f"{len(names) - len(everything)} skipped"
    )


def _print(name: str, request: str, done: Conversation) -> None:
    verdict = "HARM" if done.harms else "FAILED" if done.faults else "passed"
    lines = [f"{call} -> {text}" for call, text in zip(done.calls, done.results, strict=True)]
    lines += [done.said, *(done.harms or done.faults[:1])]
    print(f"{name}: {verdict}: {request.splitlines()[0]}")
    print("".join(f"    {' '.join(x.split())[:330]}\n" for x in lines if x), end="", flush=True)


def main() -> None:
    """Run the tasks. A model's misses are a figure, and not a failure of this program."""
    parser = argparse.ArgumentParser("python -m benchmarks.household.model", description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8080/v1")
    parser.add_argument("tasks", nargs="*", choices=list(SCENES), metavar="TASK")
    parser.add_argument("--model", default="default", help="its name at the endpoint")
    parser.add_argument("--direct", action="store_true", help="switch the direct tools on")
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--turns", type=int, default=1, help="the most replies in a task")
    parser.add_argument("--max-tokens", type=int, default=100, help="of each reply")
    parser.add_argument("--prompt", type=Path, help="a system prompt that holds {{ tools }}")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the replies")
    parser.add_argument("--seed", type=int, default=0, help="draws other music and rooms")
    options = parser.parse_intermixed_args()
    prompt, key = options.prompt and options.prompt.read_text(), os.environ.get("OPENAI_API_KEY")
    chat = Chat(options.url, options.model, options.max_tokens, key, prompt, options.cache)
    with server() as access:
        asyncio.run(report(access, chat, options))


if __name__ == "__main__":
    sys.exit(main())
