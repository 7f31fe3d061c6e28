"""The one exception for anything that a user can put right."""

from os import PathLike


class InputError(ValueError):
    """Bad input: what is wrong (`cause`), what to do about it (`mend`) and where it is.

    Commands print it and exit with status 2; pages show it beside the form.
    """

    def __init__(
        self,
        cause: str,
        mend: str = "",
        file: str | PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(cause, mend, file, line)
        self.cause = cause
        self.mend = mend
        self.file = None if file is None else str(file)
        self.line = line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.line}" if self.line else None]))
        message = f"{self.cause} {self.mend}".strip()
        return f"{place}: {message}" if place else message
