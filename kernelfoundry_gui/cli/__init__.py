"""The command line, declared in `window` and `commands`. Only `main` turns errors into exit codes."""

import sys
from collections.abc import Sequence

import typer.main

from kernelfoundry_gui.cli import commands, output, window
from kernelfoundry_gui.cli.passwords import Passwords
from kernelfoundry_gui.model.errors import InputError

BAD_INPUT = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    output.use_utf8()
    try:
        passwords = Passwords()
        arguments = [passwords.hide(argument) for argument in (sys.argv[1:] if argv is None else argv)]
        # The window takes any number of sources, so it cannot be the default of a group of commands.
        app = commands.app if arguments and arguments[0] in window.COMMANDS else window.app
        typer.main.get_command(app).main(arguments, prog_name="kernelfoundry-gui", obj=passwords)
    except InputError as error:
        output.tell("error", str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as stop:
        if isinstance(stop.code, int):
            return stop.code
        raise
    return 0
