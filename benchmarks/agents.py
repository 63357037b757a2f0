"""The MCP server, through the official client."""

import asyncio
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.programs.measure import peak_mb, resident_mb
from devtools.harness import CHECKOUT

_LAUNCHES = 100_000
_ROUNDS = 45
_CALLS = [
    ("summary", "large"),
    ("summary", "llm-pytorch"),
    ("compare", "llm-pytorch"),
    ("estimate", "llm-pytorch"),
    ("compare", "stencil-unitrace"),
    ("summary", "layernorm-vtune"),
    ("summary", "gemm"),
    ("lines", "gemm"),
    ("review", "softmax"),
    ("summary", "softmax"),
]


def _client(folder):
    arguments = ["-m", "kernelfoundry_gui", "mcp", str(folder)]
    return Client(
        StdioServerParameters(command=sys.executable, args=arguments, env={"PYTHONPATH": str(CHECKOUT)})
    )


async def _answer(client, tool, arguments):
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise RuntimeError(result.content[0].text)
    return json.loads(result.content[0].text)


async def _two_calls(folder):
    figures, call = {}, {"source": "."}
    async with _client(folder) as client:
        for name in ("first", "second"):
            began = time.perf_counter()
            answer = await _answer(client, "summary", call)
            figures[name] = time.perf_counter() - began
            # The second call asks another question, about the last kernel that the first has listed.
            call["kernel"] = answer["runs"][0]["kernels"][-1]["display_name"]
    return figures


async def _sizes_by_round(folder):
    """Return the server's memory after each round of calls, and its peak. Each call finds its files changed."""
    sizes = []
    async with _client(folder) as client:
        [server] = [one.pid for one in psutil.Process().children() if str(folder) in one.cmdline()]
        for _ in range(_ROUNDS):
            for tool, source in _CALLS:
                for path in (folder / source).rglob("*"):
                    path.touch()
                await _answer(client, tool, {"source": source})
            sizes.append(resident_mb(server))
        return sizes, peak_mb(server)


def mcp(bench):
    """40 kernels, 100,000 launches x 3 groups: a first call, and a second on one kernel; then memory"""
    folder = bench.metrics("large", _LAUNCHES)
    [figures] = bench.in_turns(ours=lambda: asyncio.run(_two_calls(folder))).values()
    bench.show("the first call", figures["first"] * 1000, "ms")
    bench.show("the second call", figures["second"] * 1000, "ms")
    bench.show("the second over the first", figures["second"] / figures["first"], "×", at_most=0.1)
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(CHECKOUT / "sample_profiles", name, dirs_exist_ok=True)
        shutil.copytree(bench.metrics("agent", _LAUNCHES // 10), Path(name, "large"))
        sizes, peak = asyncio.run(_sizes_by_round(Path(name)))
    for rounds in (_ROUNDS // 3, _ROUNDS):
        bench.show(
            f"memory after {rounds * len(_CALLS)} calls on 6 changing profiles", sizes[rounds - 1], "MB"
        )
    # The allocators move the size by a tenth from run to run, so the bound is the window's own.
    bench.show("peak memory", peak, "MB", at_most=350)
