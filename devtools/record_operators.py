"""Records what real PyTorch says of a small model, as the fixture that checks the operators' costs.

Run this file with a Python that has torch, which the project itself does not need. Each call is run once
more on its own under the profiler, so that its arguments are exactly those that a trace holds.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.utils import flop_counter
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

FIXTURE = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "operators" / "pytorch.json"
KEYS = ("Input Dims", "Input Strides", "Input type", "Concrete Inputs")
aten = torch.ops.aten
# flop_counter has no entry for the CPU's attention, so it is given the formulas of the GPU's.
CPU_ATTENTION = {
    aten._scaled_dot_product_flash_attention_for_cpu: flop_counter.sdpa_flop_count,
    aten._scaled_dot_product_flash_attention_for_cpu_backward: flop_counter.sdpa_backward_flop_count,
}


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(50, 32)
        self.norm, self.last_norm = nn.LayerNorm(32), nn.RMSNorm(32)
        self.query, self.key, self.value = nn.Linear(32, 32), nn.Linear(32, 16), nn.Linear(32, 16)
        self.mlp = nn.Sequential(nn.Linear(32, 48), nn.GELU(), nn.Linear(48, 32, bias=False), nn.SiLU())
        self.image = nn.Sequential(
            nn.Conv2d(3, 8, 3, stride=2, padding=1),
            nn.BatchNorm2d(8),
            nn.ReLU(),
            nn.Conv2d(8, 12, (3, 2), padding=(2, 0), dilation=(2, 1), groups=4, bias=False),
            nn.GroupNorm(3, 12),
            nn.ConvTranspose2d(12, 32, 3, stride=2, padding=1, output_padding=1),
            nn.Tanh(),
        )
        self.head = nn.Linear(32, 50)

    def forward(self, tokens, image):
        x = self.norm(self.embedding(tokens) + self.image(image).mean((2, 3))[:, None])
        q, k, v = (f(x).unflatten(-1, (-1, 8)).transpose(1, 2) for f in (self.query, self.key, self.value))
        y = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        y = functional.scaled_dot_product_attention(y, q[:, :, :7], q[:, :, :7], torch.zeros(10, 7))
        y = (y @ q.mT).softmax(-1) @ q
        x = x + self.mlp(y.transpose(1, 2).flatten(2))
        return self.head(self.last_norm(x)).log_softmax(-1).gather(-1, tokens[..., None]).sum()


def train(model):
    model(torch.randint(50, (2, 10)), torch.randn(2, 3, 11, 9)).backward()


def others():
    """Call the overloads and mixtures of types that the model does not."""
    x, row, whole = torch.ones(6, 32), torch.ones(32), torch.ones(6, 32, dtype=torch.int32)
    half, index, small = x.bfloat16(), torch.tensor([0, 2]), torch.ones(32, 32, dtype=torch.int8)
    eight, one = torch.ones(16, 32).to(torch.float8_e4m3fn), torch.tensor(1.0)
    packed = aten._convert_weight_to_int4pack_for_cpu(torch.ones(16, 32, dtype=torch.int32), 2)
    return [
        *(torch.mm(x, x.T, out=torch.empty(6, 6)), torch.mv(x, row), torch.dot(row, row)),
        torch.baddbmm(torch.ones(6), x.expand(3, 6, 32), x.T.expand(3, 32, 6)),
        torch._int_mm(small, small),
        torch._scaled_mm(eight, eight.T, one, one, out_dtype=torch.bfloat16),
        aten._weight_int8pack_mm(half, small, row.bfloat16()),
        aten._weight_int4pack_mm_for_cpu(half, packed, 32, torch.ones(1, 16, 2).bfloat16()),
        *(half * 2.5, half + row, half + x.half(), half * one, whole * 0.5, whole / whole, whole + 1),
        *(whole.div(2, rounding_mode="floor"), whole.sqrt(), x > 0, half.clone().add_(x), 2**x),
        *(torch.where(x > 0, half, 0.0), half.masked_fill(row > 0, one), x.clamp(0, 1), x.clamp(min=row)),
        *(x.lerp(x, 0.5), x.addcmul(x, row), whole.sum(1), half.sum(0, dtype=torch.float32), x.amax(0)),
        *(x.max(), x.max(1), x.argmax(), x.argmax(-1), (x > 0).all(), (x > 0).any(0), x.var(1), x.prod(1)),
        *(torch.var_mean(x, 0), x.norm(dim=1), x.logsumexp(1), whole.cumsum(1), x.topk(3), x.sort(0)),
        *(x.sort(dim=0, stable=True), x.index_select(1, index), torch.cat([x, x[:2]]), x.flip(0)),
        *(x.clone().index_copy_(0, index, x[:2]), x.clone().index_add_(0, index, x[:2]), x.clone().zero_()),
        functional.batch_norm(x, row, row),
    ]


class Calls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        if not func.is_view and any(isinstance(leaf, torch.Tensor) for leaf in tree_leaves(args)):
            self.calls.append(
                (func, *tree_map_only(torch.Tensor, torch.detach, (args, kwargs or {})), result)
            )
        return result


def traced(func, args, kwargs):
    """Return the name and the arguments of the call's own event in a trace."""
    with torch.profiler.profile(record_shapes=True) as profiler:
        func(*args, **kwargs)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.json"
        profiler.export_chrome_trace(str(path))
        events = json.loads(path.read_text(encoding="utf-8"))["traceEvents"]
    event = min((one for one in events if one["name"] == func._schema.name), key=lambda one: one["ts"])
    return {"name": event["name"], **{key: event["args"][key] for key in KEYS}}


def counted(func, args, kwargs, result):
    packet = func.overloadpacket
    if packet in CPU_ATTENTION:
        return CPU_ATTENTION[packet](*(one.shape for one in args[: 4 if "backward" in func.name() else 3]))
    formula = flop_counter.flop_registry.get(packet)
    return formula(*args, **kwargs, out_val=result) if formula else None


def record(run):
    with Calls() as mode:
        run()
    rows = {}
    for func, args, kwargs, result in mode.calls:
        results = [one for one in tree_leaves(result) if isinstance(one, torch.Tensor)]
        row = traced(func, args, kwargs) | {
            "results": [[list(one.shape), str(one.dtype).removeprefix("torch.")] for one in results],
            "flops": counted(func, args, kwargs, result),
        }
        rows.setdefault(json.dumps(row), row | {"calls": 0})["calls"] += 1
    return list(rows.values())


def schemas():
    """Return the arguments' names of the fused operators, most of which run only on a GPU."""
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.startswith("aten::")]
    words = ("_attention", "convolution", "_rms_norm")
    fused = sorted(name[6:] for name in names if "." not in name and any(word in name for word in words))
    return [
        [name, " ".join(one.name for one in getattr(aten, name).default._schema.arguments)] for name in fused
    ]


def main():
    torch.manual_seed(0)
    with flop_counter.FlopCounterMode(display=False) as counter:
        train(Model())
    parts = [
        f'"torch": "{torch.__version__}"',
        f'"model_flops_without_attention": {counter.get_total_flops()}',
    ]
    for name, rows in (
        ("model", record(partial(train, Model()))),
        ("others", record(others)),
        ("schemas", schemas()),
    ):
        lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
        parts.append(f'"{name}": [\n{lines}\n]')
    FIXTURE.parent.mkdir(exist_ok=True)
    FIXTURE.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
