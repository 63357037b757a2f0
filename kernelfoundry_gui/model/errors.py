"""The error for bad input."""


class InputError(Exception):
    """Input that cannot be used: which input, why, and what to do about it."""

    def __init__(self, source: object, cause: str, remedy: str = "") -> None:
        super().__init__(str(source), cause, remedy)
        self.source = str(source)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        message = f"{self.source}: {self.cause.rstrip('.')}."
        return f"{message} {self.remedy}" if self.remedy else message


class AccessError(InputError):
    """The system refused to read a file. It may become readable with no change in size or time."""
