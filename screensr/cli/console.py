"""Results go to standard output; messages and progress go to standard error."""

import json
import logging
import re
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress


def printable(text: str) -> str:
    """Control characters in a file name or in OCR output must not reach the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(message: str) -> None:
    with suppress(OSError):  # The terminal may have been closed.
        print(printable(message), file=sys.stderr)


def with_flags(message: str, options: Collection[str]) -> str:
    """A message of the library, with `correct_text` written as --correct-text."""
    return re.sub(
        r"`(\w+)`",
        lambda name: f"--{name[1].replace('_', '-')}" if name[1] in options else name[0],
        message,
    )


class MessageHandler(logging.Handler):
    def __init__(self, options: Collection[str]) -> None:
        super().__init__()
        self._options = options

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "screensr: " if record.levelno >= logging.ERROR else ""
        say(prefix + with_flags(record.getMessage(), self._options))


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first row is the heading. Nothing is ever cut to fit the terminal."""
    from screensr.core.tables import format_table

    print(format_table([[printable(cell) for cell in row] for row in rows]))


@contextmanager
def progress_bar(label: str, unit: str = "") -> Iterator[Callable[..., None]]:
    """Yields a function of the count done, the total and a remark. Only a terminal shows it."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task(printable(label), total=None, remark="")

        def update(done: float, total: float | None, remark: str = "") -> None:
            state = bar.tasks[0]
            if total != state.total or done < state.completed:  # Resumed work is not speed.
                bar.reset(task, total=total, completed=int(done), remark="")
            rate = f"{state.speed:.1f} {unit}" if unit and state.speed else ""
            bar.update(task, completed=done, remark=printable(remark) or rate)

        yield update
