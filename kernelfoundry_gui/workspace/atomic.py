"""Writing a file whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from kernelfoundry_gui.model.errors import InputError


@contextmanager
def atomic_write(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    if path.exists():
        if any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError(path, "this is one of the inputs", "Choose another name for the output.")
        if not path.is_file():
            raise InputError(path, "not a regular file", "Give the name of a file to write.")
    # Through a link to its target, as an ordinary write would go.
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise InputError(path, f"cannot be written ({error.strerror})") from error
    finally:
        if partial.exists():
            partial.unlink()
