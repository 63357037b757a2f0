"""Writes .pt2 archives that hold only the graph's JSON, in the layout of torch.export's schema 8."""

import json
import math
import zipfile

DTYPES = {"u8": 1, "i8": 2, "i32": 4, "i64": 5, "f16": 6, "f32": 7, "f64": 8, "bool": 12, "bf16": 13}


class Name(str):
    """A tensor, as opposed to a string argument."""


class Builder:
    def __init__(self):
        self.inputs, self.nodes, self.tensors = [], [], {}

    def _tensor(self, name, shape, dtype):
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        self.tensors[name] = {
            "dtype": DTYPES[dtype],
            "sizes": [{"as_int": size} for size in shape],
            "strides": [{"as_int": stride} for stride in strides],
        }
        return Name(name)

    def input(self, name, shape, dtype="f32"):
        self.inputs.append(self._tensor(name, shape, dtype))
        return self.inputs[-1]

    def op(self, target, name, shape, result_dtype="f32", /, **arguments):
        """`target` is like `mm.default`, or starts with `torch.` where it is no ATen op."""
        result = self._tensor(name, shape, result_dtype)
        self.nodes.append(
            {
                "target": target if target.startswith("torch.") else f"torch.ops.aten.{target}",
                "inputs": [{"name": key, "arg": _argument(value)} for key, value in arguments.items()],
                "outputs": [_argument(result)],
            }
        )
        return result

    def graph(self, *outputs):
        return {
            "inputs": [_argument(name) for name in self.inputs],
            "outputs": [_argument(name) for name in outputs],
            "nodes": self.nodes,
            "tensor_values": self.tensors,
        }

    def document(self, *outputs):
        return {"graph_module": {"graph": self.graph(*outputs)}, "schema_version": {"major": 8, "minor": 0}}


def _argument(value):
    if isinstance(value, Name):
        return {"as_tensor": {"name": value}}
    if isinstance(value, dict):
        return {"as_graph": {"name": "body", "graph": value}}
    if isinstance(value, list):
        if value and isinstance(value[0], Name):
            return {"as_tensors": [{"name": name} for name in value]}
        return {"as_ints": value}
    if value is None:
        return {"as_none": True}
    return {{bool: "as_bool", int: "as_int", float: "as_float", str: "as_string"}[type(value)]: value}


def write_archive(path, document):
    """Stored, with a fixed date and system, so that the bytes are the same everywhere."""
    member = zipfile.ZipInfo(f"{path.stem}/models/model.json", date_time=(1980, 1, 1, 0, 0, 0))
    member.create_system = 3
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, json.dumps(document))
    return path
