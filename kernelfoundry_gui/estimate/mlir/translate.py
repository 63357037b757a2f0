"""From an MLIR module to a `Program`. Tuples and tokens are flattened away."""

import re
from typing import Any

from jaxlib.mlir import ir

from kernelfoundry_gui.estimate.mlir.ops import DIALECTS, REFINEMENTS, RULE_OF
from kernelfoundry_gui.estimate.program import DEEPEST_NESTING, TOO_DEEP, Block, Op, Program, Tensor, Unusable

# What precedes an op's location, which for some ops lies after the op's own name.
_RESULT_NAME = re.compile(rb"(%[\w$.-]+)(?::\d+)?(?:\s*,\s*%[\w$.-]+(?::\d+)?)*\s*=\s*(?:[\w.]+\s*)?$")
_LONGEST_RESULT_LIST = 400
_CALLEE = {"call": "callee", "composite": "decomposition"}
_PASS_THROUGH = {
    "tuple",
    "optimization_barrier",
    "sharding_constraint",
    "reshard",
    "propagation_barrier",
    "data_flow_edge",
    "sharding_group",
    "after_all",
    "create_token",
}
_WRAPPERS = ("manual_computation", "named_computation")
_SHARDING_CALLS = ("Sharding", "SPMDFullToShardShape", "SPMDShardToFullShape")
_DYNAMIC = "Export it with concrete shapes, without shape polymorphism."


def translate(module: Any, lines: list[bytes]) -> Program:
    top = [view.operation for view in module.body.operations]
    while len(top) == 1 and top[0].name == "builtin.module":
        top = [view.operation for block in top[0].regions[0].blocks for view in block.operations]
    functions = {
        ir.StringAttr(op.attributes["sym_name"]).value: op
        for op in top
        if op.name == "func.func" and len(op.regions[0].blocks)
    }
    translator = _Translator(functions, lines, ir.AsmState(module.operation))
    main = translator.function(_entry(functions), 0)
    return Program(translator.tensors, translator.blocks, main)


def _entry(functions: dict[str, Any]) -> str:
    if not functions:
        raise Unusable("the module has no function with a body")
    public = [
        name
        for name, op in functions.items()
        if "sym_visibility" not in op.attributes
        or ir.StringAttr(op.attributes["sym_visibility"]).value == "public"
    ]
    candidates = ["main"] if "main" in functions else public or list(functions)
    if len(candidates) > 1:
        raise Unusable("the module has several functions and no @main", "Name the one to cost @main.")
    return candidates[0]


class _Translator:
    def __init__(self, functions: dict[str, Any], lines: list[bytes], printer: Any) -> None:
        self.functions = functions
        self.lines = lines
        self.printer = printer
        self.tensors: list[Tensor] = []
        self.blocks: list[Block] = []
        self.function_blocks: dict[str, int] = {}
        self.numbers: dict[Any, list[int]] = {}
        self.types: dict[Any, list[Tensor]] = {}

    def function(self, name: str, depth: int) -> int:
        if name not in self.function_blocks:
            self.function_blocks[name] = len(self.blocks)
            self._block(self.functions[name].regions[0], depth)
        return self.function_blocks[name]

    def _block(self, region: Any, depth: int) -> int:
        if depth > DEEPEST_NESTING:
            raise Unusable(TOO_DEEP)
        if len(region.blocks) != 1:
            raise Unusable("a function jumps between blocks, which StableHLO does not do")
        source = region.blocks[0]
        index, block = len(self.blocks), Block(self._define(source.arguments), [], [])
        self.blocks.append(block)
        for view in source.operations:
            operation = view.operation
            dialect, _, kind = operation.name.partition(".")
            try:
                inputs = [number for value in operation.operands for number in self.numbers[value]]
            except KeyError:
                raise Unusable(f"{operation.name} uses a value before it is defined") from None
            if dialect not in DIALECTS:
                kind = operation.name
            if kind == "return":
                block.outputs = inputs
            elif op := self._op(operation, kind, inputs, depth):
                block.ops.append(op)
        return index

    def _op(self, operation: Any, kind: str, inputs: list[int], depth: int) -> Op | None:
        results = list(operation.results)
        if kind == "custom_call":
            target = ir.StringAttr(operation.attributes["call_target_name"]).value
            is_marker = target in _SHARDING_CALLS and _types(operation.operands) == _types(results)
            kind = "sharding_constraint" if is_marker else f"custom_call @{target}"
        if kind == "get_tuple_element":
            members = ir.TupleType(operation.operands[0].type)
            position = ir.IntegerAttr(operation.attributes["index"]).value
            inputs = inputs[sum(len(self._flat(members.get_type(i))) for i in range(position)) :]
        if kind in _PASS_THROUGH or kind == "get_tuple_element":
            for value in results:
                count = len(self._flat(value.type))
                self.numbers[value], inputs = inputs[:count], inputs[count:]
            return None

        op = Op(
            self._name(operation, results, kind),
            kind,
            RULE_OF.get(kind, "unknown"),
            inputs,
            self._define(results),
        )
        if kind in _CALLEE:
            callee = ir.FlatSymbolRefAttr(operation.attributes[_CALLEE[kind]]).value
            if callee in self.functions:
                op.rule, op.bodies = "call", (self.function(callee, depth + 1),)
            else:
                op.kind = f"call @{callee}"
        elif kind in _WRAPPERS and _is_unsplit(operation):
            op.rule, op.bodies = "call", (self._block(operation.regions[0], depth + 1),)
        elif refine := REFINEMENTS.get(kind):
            tensors = self.tensors
            regions = refine(op, operation, [tensors[n] for n in inputs], [tensors[n] for n in op.outputs])
            op.bodies = tuple(self._block(region, depth + 1) for region in regions or ())
        return op

    def _name(self, operation: Any, results: list[Any], kind: str) -> str:
        """Return the op's name as the file spells it. MLIR forgets names, and would number values afresh."""
        if not results:
            return kind
        location = operation.location
        if getattr(location, "filename", None) == "-" and 0 < location.start_line <= len(self.lines):
            end = location.start_col - 1
            before = self.lines[location.start_line - 1][max(end - _LONGEST_RESULT_LIST, 0) : end]
            if match := _RESULT_NAME.search(before):
                return match[1].decode()
        return str(results[0].get_name(self.printer)).partition("#")[0]

    def _define(self, values: Any) -> list[int]:
        first = len(self.tensors)
        for value in values:
            start = len(self.tensors)
            self.tensors += self._flat(value.type)
            self.numbers[value] = list(range(start, len(self.tensors)))
        return list(range(first, len(self.tensors)))

    def _flat(self, mlir_type: Any, depth: int = 0) -> list[Tensor]:
        known = self.types.get(mlir_type)
        if known is not None:
            return known
        if depth > DEEPEST_NESTING:
            raise Unusable("tuples are nested too deeply")
        if isinstance(mlir_type, ir.TupleType):
            members = map(mlir_type.get_type, range(mlir_type.num_types))
            flat = [tensor for member in members for tensor in self._flat(member, depth + 1)]
        elif isinstance(mlir_type, ir.ShapedType):
            if not mlir_type.has_static_shape:
                raise Unusable(f"{mlir_type} has a dynamic shape", _DYNAMIC)
            flat = [Tensor.of(tuple(mlir_type.shape), _dtype(str(mlir_type.element_type)))]
        else:
            flat = []
        self.types[mlir_type] = flat
        return flat


def _types(values: Any) -> list[Any]:
    return [value.type for value in values]


def _is_unsplit(operation: Any) -> bool:
    """Return whether an op's body works on whole tensors, and not on one of several devices' shards."""
    body = operation.regions[0].blocks[0]
    returned = body.operations[len(body.operations) - 1].operands
    return _types([*body.arguments, *returned]) == _types([*operation.operands, *operation.results])


def _dtype(name: str) -> str:
    special = {"i1": "bool", "index": "i64", "complex<f32>": "c64", "complex<f64>": "c128"}
    if name in special:
        return special[name]
    if not re.fullmatch(r"(?:[su]?i|[bt]?f)[1-9]\d{0,2}(?:E\w+)?", name):
        raise Unusable(
            f"the element type {name[:60]} is not supported", "Export it with plain numeric types."
        )
    return name.lower().replace("ui", "u").replace("si", "i")
