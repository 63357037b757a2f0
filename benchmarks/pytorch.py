"""A PyTorch trace, beside HolisticTraceAnalysis and beside decoding its JSON."""

from functools import partial

from devtools.samples.stories import llm

_REQUESTS = 123
_PEER_PACKAGES = ("HolisticTraceAnalysis==0.5.0", "pandas<3")
# The peer knows only CUDA's words.
_CUDA_SPELLING = {
    "xpu_runtime": "cuda_runtime",
    "urEnqueueKernelLaunchWithArgsExp": "cudaLaunchKernel",
    "urEnqueueUSMMemcpy": "cudaMemcpyAsync",
    '"sycl queue"': '"stream"',
    '"schemaVersion"': '"distributedInfo": {"rank": 0}, "schemaVersion"',
}


def model(bench):
    """A PyTorch trace of 60 MB, and one of 600 MB, to costed operators"""

    def trace(requests):
        def make(folder):
            llm.recorded.__wrapped__("reference", requests).write(folder / "trace.json")

        return bench.made(f"model-{requests}", make) / "trace.json"

    once, tenfold = trace(_REQUESTS), trace(10 * _REQUESTS)

    def respell(folder):
        text = once.read_text(encoding="utf-8")
        for ours, theirs in _CUDA_SPELLING.items():
            text = text.replace(ours, theirs)
        (folder / "trace.json").write_text(text, encoding="utf-8")

    python = bench.python_with("hta", _PEER_PACKAGES)
    ours, peer, decoded, longer = bench.in_turns(
        min(bench.runs, 3),
        ours=partial(bench.program, "operators", once),
        peer=partial(bench.program, "peer_breakdowns", bench.made("model-cuda", respell), python=python),
        decoded=partial(bench.program, "decode", once),
        longer=partial(bench.program, "operators", tenfold),
    ).values()
    if not ours["costed"] or longer["calls"] != 10 * ours["calls"] or not peer["kernels"]:
        raise RuntimeError(f"the trace was misread: {ours}, {longer}, {peer}")
    bench.show("the trace", once.stat().st_size / 1e6, "MB")
    for name, figures in {"ours": ours, "peer": peer, "msgspec": decoded, "ten times it": longer}.items():
        bench.show(name, figures["seconds"], "s")
        bench.show(
            f"{name}, peak memory", figures["peak_mb"], "MB", at_most=1500 if figures is longer else None
        )
    bench.show("faster than the peer", peer["seconds"] / ours["seconds"], "×", at_least=3)
    bench.show("memory over the peer's", ours["peak_mb"] / peer["peak_mb"], "×", at_most=0.5)
    bench.show("time over msgspec's", ours["seconds"] / decoded["seconds"], "×", at_most=3)
    bench.show("ten times the trace", longer["seconds"] / ours["seconds"], "×", at_most=12)
