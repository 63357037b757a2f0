"""Follows values through single ops: their storage, their traffic, and what they need of the arguments."""

from collections.abc import Sequence
from dataclasses import replace

from kernelfoundry_gui.estimate.program import Op, Tensor, bits, is_integer
from kernelfoundry_gui.estimate.rules import Access
from kernelfoundry_gui.estimate.storage import Buffer, Part, Reads, Value, peak_live_bytes

# Smaller constants can live in the kernel's code.
LARGE_CONSTANT_BYTES = 1024

Flow = tuple[list[Value], int]
"""An op's results, and the bytes that it moves as a kernel of its own."""


class Dataflow:
    def __init__(self) -> None:
        self.reads = Reads()
        self.clock = 0
        self.repeat = 1
        """How often the current op runs: the product of the trips of the loops around it."""
        self.buffers: list[Buffer] = []
        self.used: list[Buffer] = []

    def external(self, tensor: Tensor) -> Value:
        value = self.fresh(tensor)
        assert value.buffer is not None
        value.buffer.external = True
        value.part = Part(value.buffer, 0, tensor.bytes)
        return value

    def fresh(self, tensor: Tensor) -> Value:
        self.buffers.append(Buffer(tensor.bytes, self.clock, self.clock))
        return Value(tensor, self.buffers[-1], tensor.bytes, tensor.dtype)

    def carried(self, start: Value) -> Value:
        """Return a value that a loop changes. It is stored in full, even if it starts as a broadcast."""
        if start.stored_bytes == start.tensor.bytes:
            return replace(start, exact_dtype=start.tensor.dtype)
        self.reads.add(start.part)
        return replace(self.fresh(start.tensor), after=start.after)

    def use(self, values: Sequence[Value]) -> None:
        self.clock += 1
        for value in values:
            if value.buffer is not None:
                value.buffer.dies = max(value.buffer.dies, self.clock)
                self.used.append(value.buffer)

    def keep_through_loop(self, first_use: int, start: int) -> None:
        """Keep alive what a loop's body reads from outside, since the next trip needs it again."""
        for buffer in self.used[first_use:]:
            if buffer.born <= start:
                buffer.dies = self.clock

    def read(self, values: Sequence[Value]) -> int:
        for value in values:
            self.reads.add(value.part)
        return sum(value.stored_bytes for value in values)

    def apply(self, access: Access, op: Op, inputs: Sequence[Value], results: Sequence[Tensor]) -> Flow:
        self.use(inputs)
        if access == "stream":
            return self._stream(op, inputs, results)
        if access == "free":
            return [self._made(op, tensor) for tensor in results], 0
        if access == "view":
            sources = inputs if len(inputs) == len(results) else [inputs[0]] * len(results)
            return [self._view(op, sources[index], tensor, index) for index, tensor in enumerate(results)], 0
        if access in ("move", "extract"):
            return self._copy(op, inputs, results[0], access == "extract")
        return self._update(op, inputs, results[0], access)

    def _made(self, op: Op, tensor: Tensor) -> Value:
        """Return a free op's result. A constant that stores many bytes (`extent`) counts as external."""
        if (op.extent or 0) >= LARGE_CONSTANT_BYTES:
            return self.external(tensor)
        return Value(tensor, None, 0, tensor.dtype)

    def _stream(self, op: Op, inputs: Sequence[Value], results: Sequence[Tensor]) -> Flow:
        if op.share < 1 and inputs[0].part:
            first = replace(inputs[0], part=inputs[0].part.narrowed(op.share, "strided"))
            inputs = [first, *inputs[1:]]
        moved = self.read(inputs) + sum(tensor.bytes for tensor in results)
        if op.mutates:
            return [self._written(op, inputs[0], results[0], results[0].bytes)], moved
        return [self.fresh(tensor) for tensor in results], moved

    def _view(self, op: Op, source: Value, tensor: Tensor, index: int) -> Value:
        share = _share(tensor.bytes, source.tensor.bytes)
        stored = min(round(source.stored_bytes * share), tensor.bytes)
        exact = source.exact_dtype if tensor.dtype == source.tensor.dtype else tensor.dtype
        part = self._narrowed(op, source, share, index)
        return Value(tensor, source.buffer, stored, exact, source.after, part, source.updated_bytes)

    def _copy(self, op: Op, inputs: Sequence[Value], tensor: Tensor, extracts: bool) -> Flow:
        source, result = inputs[0], self.fresh(tensor)
        result.part = self._narrowed(op, source, _share(tensor.elements, source.tensor.elements))
        before, after = source.tensor.dtype, tensor.dtype
        if before == after or (bits(after) > bits(before) and is_integer(before) == is_integer(after)):
            result.exact_dtype = source.exact_dtype
        taken = tensor.bytes if extracts else source.stored_bytes
        return [result], taken + self.read(inputs[1:]) + tensor.bytes

    def _narrowed(self, op: Op, source: Value, share: float, index: int = 0) -> Part | None:
        if source.part is None or share == 1:
            return source.part
        if op.window is None:
            return source.part.narrowed(share, self.clock, self.repeat)
        return source.part.narrowed(share, (op.window, index))

    def _update(self, op: Op, inputs: Sequence[Value], tensor: Tensor, access: Access) -> Flow:
        target = inputs[0]
        elements = tensor.elements if access == "fill" else op.extent or inputs[-1].tensor.elements
        size = -(-elements * bits(tensor.dtype) // 8)
        moved = self.read(inputs[1:]) + (2 * size if access == "combine" else size)
        result = self._written(op, target, tensor, size)
        if target.part is not None:
            touched = target.part.narrowed(_share(size, tensor.bytes), self.clock, self.repeat)
            if access == "combine":
                self.reads.add(touched)
            if op.mutates and access != "combine" and target.buffer:
                target.buffer.replaced_bytes += touched.bytes
                result.part = target.part
            else:
                result.part = replace(target.part, bytes=target.part.bytes - touched.bytes)
        return [result], moved

    def _written(self, op: Op, target: Value, tensor: Tensor, size: int) -> Value:
        buffer = target.buffer
        if buffer is None or (target.stored_bytes < tensor.bytes and not op.mutates):
            return self.fresh(tensor)
        size = min(size * self.repeat, tensor.bytes)
        if op.mutates:
            # Writing all of the same view again adds nothing.
            buffer.mutated_bytes += min(size, max(tensor.bytes - target.updated_bytes, 0))
        updated = min(target.updated_bytes + size, tensor.bytes)
        return Value(tensor, buffer, tensor.bytes, tensor.dtype, updated_bytes=updated)

    def needs_copy(self, result: Value) -> bool:
        """Return whether no op wrote the result: it is a constant, a broadcast or a view of an argument."""
        if result.buffer is None or result.stored_bytes < result.tensor.bytes:
            return True
        return result.buffer.external and not result.updated_bytes and not result.buffer.mutated_bytes

    def finish(self, results: Sequence[Value]) -> tuple[int, int, int]:
        """Return the bytes that must be read, those that must be written, and the peak of live bytes."""
        self.use(results)
        written: dict[Buffer, int] = {}
        for result in results:
            assert result.buffer is not None
            if result.buffer.external:
                size = min(result.updated_bytes, result.tensor.bytes)
            else:
                size = result.tensor.bytes
                self.reads.add(result.part)
            written[result.buffer] = written.get(result.buffer, 0) + size
        for buffer in self.buffers:
            if buffer.external and buffer.mutated_bytes:
                written[buffer] = buffer.mutated_bytes
        write_bytes = sum(min(size, buffer.bytes) for buffer, size in written.items())
        return self.reads.total(), write_bytes, peak_live_bytes(self.buffers, self.clock)


def _share(part: int, whole: int) -> float:
    return part / whole if part < whole else 1
