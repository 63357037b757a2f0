"""Reads a module from standard input and prints its `Program` as JSON."""

import contextlib
import gc
import os
import re
import sys
from typing import Any

import msgspec

from kernelfoundry_gui.estimate.program import Program, Unusable
from kernelfoundry_gui.estimate.stablehlo import BYTECODE_MAGIC, INSTALL, REFUSED

_LONGEST_MESSAGE = 300


def main(memory_limit: int) -> None:
    _limit(memory_limit)
    # Nothing is freed before the exit, and collecting would take a fifth of the time.
    gc.disable()
    answer: Program | tuple[str, str]
    try:
        answer, code = _read(sys.stdin.buffer.read()), 0
    except Unusable as error:
        answer, code = (error.cause, error.remedy), REFUSED
    except ImportError as error:
        answer, code = (f"the installed jaxlib cannot be used ({error})", INSTALL), REFUSED
    sys.stdout.buffer.write(msgspec.json.encode(answer))
    sys.stdout.buffer.flush()
    os._exit(code)


def _limit(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
            # macOS refuses the second, and a lower limit may be in force already.
            with contextlib.suppress(ValueError, OSError):
                resource.setrlimit(limit, (value, value))


def _read(content: bytes) -> Program:
    from jaxlib.mlir import ir
    from jaxlib.mlir._mlir_libs import _chlo, _jax_mlir_ext, _mlirHlo, _sdy, _stablehlo

    from kernelfoundry_gui.estimate.mlir.translate import translate

    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context = ir.Context()
    context.enable_multithreading(False)
    context.append_dialect_registry(registry)
    context.allow_unregistered_dialects = True
    _mlirHlo.register_mhlo_dialect(context)
    for dialect in (_stablehlo, _chlo, _sdy):
        dialect.register_dialect(context)
    is_bytecode = content.startswith(BYTECODE_MAGIC)
    with context:
        try:
            if is_bytecode:
                module = _stablehlo.deserialize_portable_artifact(context, content)
            else:
                module = ir.Module.parse(content)
        except ir.MLIRError as error:
            raise Unusable(f"not valid StableHLO: {_first_diagnostic(error)}") from error
        except ValueError as error:
            raise Unusable("not StableHLO bytecode that this jaxlib reads", "Save it as text.") from error
        return translate(module, [] if is_bytecode else content.split(b"\n"))


def _first_diagnostic(error: Any) -> str:
    if not error.error_diagnostics:
        return str(error)[:_LONGEST_MESSAGE]
    diagnostic = error.error_diagnostics[0]
    place = re.fullmatch(r'loc\("-":(\d+):(\d+)\)', str(diagnostic.location))
    where = f"line {place[1]}, column {place[2]}: " if place else ""
    return where + str(diagnostic.message)[:_LONGEST_MESSAGE]
