"""Operators for the tests: written by hand, or made from a trace's four lists."""

import json
from pathlib import Path

from kernelfoundry_gui.estimate import operator_graph
from kernelfoundry_gui.model.operators import Argument, Operator
from tests.estimate.helpers import on_b580

FIXTURE = Path(__file__).resolve().parents[1] / "fixtures" / "operators" / "pytorch.json"
PYTORCH = json.loads(FIXTURE.read_text(encoding="utf-8"))
KEYS = ("Input Dims", "Input Strides", "Input type", "Concrete Inputs")
_TRACED_TYPES = {
    **{"float": "f32", "double": "f64", "c10::BFloat16": "bf16", "c10::Half": "f16", "bool": "bool"},
    **{"long int": "i64", "int": "i32", "signed char": "i8", "unsigned char": "u8"},
    "c10::Float8_e4m3fn": "f8e4m3fn",
}


def traced(row):
    arguments = []
    for dims, strides, kind, value in zip(*(row[key] for key in KEYS), strict=True):
        if kind == "TensorList":
            arguments.append(Argument(tensors=tuple(map(tuple, dims))))
        elif kind in ("", "Scalar", "ScalarList"):
            arguments.append(Argument(value=value))
        else:
            arguments.append(Argument(_TRACED_TYPES[kind], tuple(dims), tuple(strides), value))
    return Operator(row["name"], tuple(arguments))


def tensor(*dims, dtype="bf16", strides=None):
    return Argument(dtype, dims, strides)


def call(kind, *arguments):
    """Return an ATen operator. Python's values are printed as PyTorch prints them."""
    printed = (
        one if isinstance(one, Argument) else Argument(value="" if one is None else str(one))
        for one in arguments
    )
    return Operator(f"aten::{kind}", tuple(printed))


def cost(operator):
    return on_b580(operator_graph(operator))
