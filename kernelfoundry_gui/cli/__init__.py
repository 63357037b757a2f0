"""The command line, which runs one of `commands`. Only `main` turns errors into exit codes."""

import atexit
import gc
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from importlib import import_module
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import typer

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.command_list import COMMANDS
from kernelfoundry_gui.cli.passwords import Passwords
from kernelfoundry_gui.cli.signals import exiting_on_signals
from kernelfoundry_gui.export.json_text import error_json
from kernelfoundry_gui.support.errors import NO_RESULT, InputError

INTERRUPTED = 130
_PROGRAM = "kernelfoundry-gui"
TRACEBACK_VARIABLE = "KERNELFOUNDRY_GUI_TRACEBACK"
# Typer does not export the base of its errors of usage.
_UsageError: Any = typer.BadParameter.__base__
# \b keeps the lines from being wrapped into one paragraph.
_HELP = (
    "See a GPU kernel on Intel hardware beside its reference. Without a command, opens the window: "
    "on SOURCE, or else on runs/kernels.sqlite3, or else on the samples.\n\n\b\n"
    "Commands, each with its own --help:\n"
    + "\n".join(f"  {name:<10}{purpose}" for name, purpose in COMMANDS.items())
)
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    output.prepare_streams()
    passwords, thresholds = Passwords(), gc.get_threshold()
    try:
        with exiting_on_signals():
            return _run([passwords.hide(one) for one in (sys.argv[1:] if argv is None else argv)], passwords)
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as stop:
        # The argument parser exits with 1 where its help meets a closed pipe.
        if isinstance(stop.__context__, BrokenPipeError):
            return 0
        if isinstance(stop.code, int):
            return stop.code
        raise
    except InputError as error:
        # A copy has no traceback, which would keep the failed work alive.
        failure, lines = copy(error), error.lines
    except _UsageError as error:
        # The parser's own message would repeat an argument with its line breaks.
        lines = [error.format_message(), f"See `{_program(passwords.arguments)} --help`."]
        failure = InputError("the command line", *lines)
    except MemoryError:
        cause, remedy = (
            "ran out of memory",
            "Profile fewer iterations, open fewer runs, or allow more memory.",
        )
        failure, lines = InputError(_PROGRAM, cause, remedy), [f"{cause}. {remedy}"]
    except Exception as error:  # noqa: BLE001 (Python's own exit code, 1, would read as "too slow")
        lines = [passwords.hidden_in(line) for line in _unexpected(error)]
        failure = InputError(_PROGRAM, *lines)
    finally:
        gc.set_threshold(*thresholds)
    # Outside the handlers, the failed work's memory has been given back.
    output.tell("error", *lines)
    if _wants_json(passwords.arguments):
        # The failure may be that stdout cannot be written.
        with suppress(InputError):
            output.write_json(error_json(failure))
    return NO_RESULT


def _program(arguments: Sequence[str]) -> str:
    return f"{_PROGRAM} {arguments[0]}" if arguments and arguments[0] in COMMANDS else _PROGRAM


def _wants_json(arguments: Sequence[str]) -> bool:
    """Return whether the last `--format` is JSON. The parser cannot say, as it may have refused the arguments."""
    own = list(takewhile(lambda word: word != "--", arguments))
    joined = (f"{word}={after}" if word == "--format" else word for word, after in pairwise([*own, ""]))
    return [word for word in joined if word.startswith("--format=")][-1:] == ["--format=json"]


def _run(arguments: list[str], passwords: Passwords) -> int:
    """Run the command that the first argument names, or else the window. No other command is imported."""
    name = arguments.pop(0) if arguments and arguments[0] in COMMANDS else ""
    # Python searches everything for garbage as it exits, which takes longer than most commands.
    atexit.register(gc.freeze)
    if name:
        # A command keeps what it reads until it ends, so frequent searches for garbage would find none.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    module = import_module(f"kernelfoundry_gui.cli.commands.{name or 'window'}")
    settings = {
        "help_option_names": ["-h", "--help"],
        "max_content_width": 110,
        # The options that follow the name of a program to profile are that program's own.
        "allow_interspersed_args": name != "collect",
    }
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(help=COMMANDS.get(name, _HELP), context_settings=settings)(module.command)
    # Calling the app itself would install Typer's tracebacks, which can show a password among the variables.
    command = typer.main.get_command(app)
    return command.main(arguments, _program([name]), standalone_mode=False, obj=passwords) or 0


def _unexpected(error: Exception) -> list[str]:
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"at line {place.lineno} of {Path(place.filename).name}"
    first = f"failed unexpectedly, {where}: {type(error).__name__}: {error}"
    if os.environ.get(TRACEBACK_VARIABLE):
        return [first, *(f"| {line}" for line in "".join(traceback.format_exception(error)).splitlines())]
    return [first, f"Set {TRACEBACK_VARIABLE}=1 for the details that a bug report needs."]
