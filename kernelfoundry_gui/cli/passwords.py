"""Keeps database passwords from the argument parser, which repeats arguments in its errors."""

import re

_OPTION_PREFIX = re.compile(r"--[\w-]+=|-o|")


class Passwords:
    def __init__(self) -> None:
        self._sources: dict[str, str] = {}
        self.arguments: list[str] = []
        """Each argument that `hide` was given, as it was."""

    def hide(self, argument: str) -> str:
        """Return the argument with any database URL replaced by its label."""
        self.arguments.append(argument)
        if not re.search(r"[@:]|password", argument, re.I):
            return argument
        from kernelfoundry_gui.readers.sources.database_url import safe_label

        prefix: str = _OPTION_PREFIX.findall(argument)[0]
        source = argument.removeprefix(prefix)
        label = safe_label(source)
        # Two users of one database share a label.
        while self._sources.setdefault(label, source) != source:
            label += " "
        return prefix + label

    def hidden_in(self, message: str) -> str:
        """Return another library's message with the database URLs of the arguments replaced by their labels."""
        for label, source in self._sources.items():
            message = message.replace(source, label)
        return message

    def reveal(self, argument: str) -> str:
        return self._sources.get(argument, argument)
