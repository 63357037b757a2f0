"""From a program to a costed graph: inlines calls, weighs loops and applies the rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kernelfoundry_gui.estimate.dataflow import Dataflow
from kernelfoundry_gui.estimate.gaps import Gaps
from kernelfoundry_gui.estimate.graph import ExecutionUnit, Graph, Node, Step, Work
from kernelfoundry_gui.estimate.program import LARGEST_COUNT, Op, Program, Tensor, Unusable, check_size
from kernelfoundry_gui.estimate.rules import RULES, Use
from kernelfoundry_gui.estimate.storage import Reads, Value

# Rough operations per DRAM byte of these GPUs, which only decide the dearest branch.
_MATRIX_BALANCE = 256
_VECTOR_BALANCE = 32


@dataclass
class _Scope:
    """What a stretch of the program adds up to."""

    nodes: list[Node] = field(default_factory=list)
    least_work: Counter[tuple[ExecutionUnit, str]] = field(default_factory=Counter)
    op_counts: Counter[str] = field(default_factory=Counter)

    def runs(self) -> Counter[int]:
        runs: Counter[int] = Counter()
        for node in self.nodes:
            for step, count in node.steps:
                runs[step] += count
        return runs

    def add(self, inner: "_Scope", times: int = 1) -> None:
        self.least_work.update({key: count * times for key, count in inner.least_work.items()})
        self.op_counts.update({kind: count * times for kind, count in inner.op_counts.items()})


def cost_program(program: Program, source: str, format_name: str) -> Graph:
    """Return the program's costed graph, or raise `Unusable`."""
    check_size(program)
    return _Coster(program).graph(source, format_name)


class _Coster:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.flow = Dataflow()
        self.values: dict[int, Value] = {}
        self.steps: dict[Step, int] = {}
        self.labels: dict[Tensor, str] = {}
        self.top = self.scope = _Scope()
        self.gaps = Gaps()
        self.inner_after: set[int] = set()
        """The top-level nodes that the loop, branch or fusion being costed depends on."""

    def graph(self, source: str, format_name: str) -> Graph:
        main = self.program.blocks[self.program.main]
        arguments = [self.flow.external(self.program.tensors[number]) for number in main.inputs]
        results = dict.fromkeys(self._run(self.program.main, arguments, ""))
        untouched = set(arguments)
        stored = [self._store(value, index) for index, value in enumerate(results) if value not in untouched]
        read_bytes, write_bytes, peak = self.flow.finish(stored)
        if not self.top.nodes and not self.top.op_counts:
            raise Unusable("the graph has no ops")
        return Graph(
            source,
            format_name,
            tuple(self.top.nodes),
            tuple(self.steps),
            dict(+self.top.least_work),
            read_bytes,
            write_bytes,
            peak,
            dict(self.top.op_counts.most_common()),
            tuple(self.gaps.unknown_kinds),
            self.gaps.partial,
            (*self.program.warnings, *self.gaps.warnings()),
        )

    def _store(self, result: Value, index: int) -> Value:
        if not self.flow.needs_copy(result):
            return result
        op = Op(f"result {index}", "copy", "join", [], [])
        return self._single(op, op.name, [result], [result.tensor])[0]

    def _run(self, block_index: int, arguments: Sequence[Value], prefix: str) -> list[Value]:
        block, values, tensors = self.program.blocks[block_index], self.values, self.program.tensors
        values.update(zip(block.inputs, arguments, strict=False))
        for op in block.ops:
            inputs = [values[number] for number in op.inputs]
            name = prefix + op.name
            if op.rule == "call":
                results = self._run(op.bodies[0], inputs, f"{name}/")
            else:
                cost = self._compound if op.rule in ("loop", "branch", "fusion") else self._single
                results = cost(op, name, inputs, [tensors[number] for number in op.outputs])
            values.update(zip(op.outputs, results, strict=True))
        return [values[number] for number in block.outputs]

    def _single(self, op: Op, name: str, inputs: list[Value], tensors: list[Tensor]) -> list[Value]:
        self.scope.op_counts[op.kind] += 1
        if op.rule == "unknown":
            self.gaps.unknown_kinds[op.kind] += 1
            results, _ = self.flow.apply("stream", op, inputs, tensors)
            return self._add_node(op, name, inputs, results, (), costed=False)
        rule = RULES[op.rule]
        results, moved = self.flow.apply(rule.access, op, inputs, tensors)
        if rule.access in ("free", "view"):
            return results
        body, costed = self._reducer(op.bodies[0]) if op.bodies else (None, True)
        work = rule.work(Use(op, [v.tensor for v in inputs], tensors, [v.exact_dtype for v in inputs], body))
        for key, count in work.items():
            self.scope.least_work[key] += count
        step = self._step(op.kind, work, moved, tensors)
        return self._add_node(op, name, inputs, results, ((step, 1),), costed)

    def _reducer(self, block: int) -> tuple[Work, bool]:
        """Return a reducer's work and whether all of it is costed. It adds no nodes and takes no memory."""
        flow, self.flow = self.flow, Dataflow()
        scalars = [self.flow.fresh(self.program.tensors[n]) for n in self.program.blocks[block].inputs]
        inner, _ = self._apart(block, scalars, "")
        self.flow = flow
        return inner.least_work, all(node.costed for node in inner.nodes)

    def _apart(self, block: int, arguments: Sequence[Value], name: str) -> tuple[_Scope, list[Value]]:
        outer, self.scope = self.scope, _Scope()
        results = self._run(block, arguments, f"{name}/")
        inner, self.scope = self.scope, outer
        return inner, results

    def _compound(self, op: Op, name: str, inputs: list[Value], tensors: list[Tensor]) -> list[Value]:
        self.scope.op_counts[op.kind] += 1
        if op.rule == "loop" and op.extent == 0:
            return inputs[: len(tensors)]
        cost = {"loop": self._loop, "branch": self._branch, "fusion": self._fusion}[op.rule]
        runs, results, costed = cost(op, name, inputs, tensors)
        # A value that only passes through is not made by this op.
        passed = set(inputs)
        made = {id(value): replace(value) for value in results if value not in passed}
        for value in made.values():
            self.inner_after.update(value.after)
        self._add_node(op, name, inputs, list(made.values()), tuple(runs.items()), costed)
        return [made.get(id(value), value) for value in results]

    def _loop(
        self, op: Op, name: str, inputs: list[Value], tensors: list[Tensor]
    ) -> tuple[dict[int, int], list[Value], bool]:
        if op.extent is None:
            self.gaps.open_loops.append(name)
        trips, flow = op.extent or 1, self.flow
        repeat, first_use, start = flow.repeat, len(flow.used), flow.clock
        flow.repeat *= trips
        if flow.repeat > LARGEST_COUNT:
            raise Unusable(f"the loop {name} runs an impossible number of times")
        body = self.program.blocks[op.bodies[0]]
        changing = {index for index, number in enumerate(body.outputs) if number != body.inputs[index]}
        inputs = [flow.carried(value) if index in changing else value for index, value in enumerate(inputs)]
        inner, results = self._apart(op.bodies[0], inputs, name)
        for condition in op.bodies[1:]:
            test, _ = self._apart(condition, inputs, name)
            inner.add(test)
            inner.nodes += test.nodes
        flow.repeat = repeat
        flow.keep_through_loop(first_use, start)
        self.scope.add(inner, trips)
        runs = {step: count * trips for step, count in inner.runs().items()}
        return runs, results, all(node.costed for node in inner.nodes)

    def _branch(
        self, op: Op, name: str, inputs: list[Value], tensors: list[Tensor]
    ) -> tuple[dict[int, int], list[Value], bool]:
        self.flow.use(inputs[:1])
        self.flow.read(inputs[:1])
        outer_reads, reads, branches = self.flow.reads, [], []
        for body in op.bodies:
            self.flow.reads = Reads()
            reads.append(self.flow.reads)
            branches.append(self._apart(body, inputs[1:], name))
        self.flow.reads = outer_reads
        outer_reads.add_least(reads)

        dearest, results = max(branches, key=lambda branch: self._rough_cost(branch[0]))
        least = +dearest.least_work
        for scope, _ in branches:
            least &= scope.least_work
        if least != +dearest.least_work or len({branch.total() for branch in reads}) > 1:
            self.gaps.uneven_branches.append(name)
        self.scope.add(replace(dearest, least_work=least))
        results = [_least_of(value, [each[i] for _, each in branches]) for i, value in enumerate(results)]
        return dearest.runs(), results, all(node.costed for scope, _ in branches for node in scope.nodes)

    def _fusion(
        self, op: Op, name: str, inputs: list[Value], tensors: list[Tensor]
    ) -> tuple[dict[int, int], list[Value], bool]:
        first_buffer = len(self.flow.buffers)
        inner, results = self._apart(op.bodies[0], inputs, name)
        self.flow.use([*inputs, *results])
        kept = {value.buffer for value in results}
        self.flow.buffers[first_buffer:] = [
            buffer for buffer in self.flow.buffers[first_buffer:] if buffer in kept or buffer.external
        ]
        self.scope.least_work.update(inner.least_work)
        steps, work = list(self.steps), Counter[tuple[ExecutionUnit, str]]()
        for step, runs in inner.runs().items():
            work.update({key: count * runs for key, count in steps[step].work})
        moved = sum(value.stored_bytes for value in inputs) + sum(tensor.bytes for tensor in tensors)
        return {self._step(op.kind, work, moved, tensors): 1}, results, all(n.costed for n in inner.nodes)

    def _rough_cost(self, scope: _Scope) -> float:
        steps = list(self.steps)

        def cost(step: Step) -> float:
            ops = sum(
                n / (_MATRIX_BALANCE if unit == "matrix" else _VECTOR_BALANCE) for (unit, _), n in step.work
            )
            return max(ops, step.bytes)

        return sum(cost(steps[step]) * runs for step, runs in scope.runs().items())

    def _step(self, kind: str, work: Work, moved: int, results: Sequence[Tensor]) -> int:
        done = tuple(item for item in work.items() if item[1])
        dtype = max(done, key=lambda item: item[1])[0][1] if done else results[0].dtype if results else "none"
        return self.steps.setdefault(Step(kind, dtype, done, moved), len(self.steps))

    def _add_node(
        self,
        op: Op,
        name: str,
        inputs: Sequence[Value],
        results: list[Value],
        steps: tuple[tuple[int, int], ...],
        costed: bool,
    ) -> list[Value]:
        after = {node for value in inputs for node in value.after}
        after.update(v.buffer.writer for v in inputs if v.buffer and v.buffer.writer is not None)
        # Inside a loop, branch or fusion this is the index that the whole will get.
        index = len(self.top.nodes)
        for value in results:
            value.after = (index,)
            if op.mutates and value.buffer:
                value.buffer.writer = index
        if self.scope is not self.top:
            self.inner_after |= after
            self.scope.nodes.append(Node(name, op.kind, "", (), steps, costed))
            return results
        after |= self.inner_after
        self.inner_after = set()
        after.discard(index)
        label = self._label(results[0].tensor) if results else ""
        self.top.nodes.append(Node(name, op.kind, label, tuple(sorted(after)), steps, costed))
        return results

    def _label(self, tensor: Tensor) -> str:
        return self.labels.get(tensor) or self.labels.setdefault(tensor, str(tensor))


def _least_of(value: Value, alternatives: Sequence[Value]) -> Value:
    """Return a branch's result, tied to a part of an argument only if every branch needs that part."""
    return value if all(other.part == value.part for other in alternatives) else replace(value, part=None)
