"""The `screensr` command. Each command imports what it needs only when it runs."""

import errno
import functools
import io
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pkgutil import resolve_name
from typing import Annotated

import typer

from screensr.cli.console import MessageHandler, say, with_flags
from screensr.core.errors import ScreensrError

_COMMANDS = (
    "app", "upscale", "compare", "transcribe", "demo", "models",
    "label", "convert", "cer", "evaluate", "rate", "score",
    "degrade", "synth", "train", "export",
)  # fmt: skip


def _reporting(command: Callable[..., None]) -> Callable[..., None]:
    """Turn the faults that users are meant to see into one line and an exit status."""

    @functools.wraps(command)
    def run(**arguments: object) -> None:
        logger = logging.getLogger("screensr")
        logger.handlers, logger.propagate = [MessageHandler(arguments)], False
        logger.setLevel(logging.INFO)
        try:
            command(**arguments)
        except (ScreensrError, KeyboardInterrupt, MemoryError) as error:
            interrupted = isinstance(error, KeyboardInterrupt)
            cause = "out of memory" if isinstance(error, MemoryError) else str(error)
            notes = getattr(error, "__notes__", [])
            message = "; ".join(["interrupted" if interrupted else cause, *notes])
            say(f"screensr: {with_flags(message, arguments)}")
            raise typer.Exit(130 if interrupted else 1) from None

    return run


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("screensr"))
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Restore blurry screen recordings so that their text reads again."""


def build_app(commands: Iterable[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in commands:
        app.command(name)(_reporting(resolve_name(f"screensr.cli.{name}:{name}")))
    return app


def _set_up_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected output a legacy code page, which lacks most scripts.
        encoding = "utf-8" if sys.platform == "win32" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        # One that is ignored, as under nohup, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    # Idle threads that spin make training several times slower on a machine with other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def main() -> None:
    _set_up_process()
    try:
        # Building every command's options would take a tenth of a short job's time.
        app = build_app([name for name in sys.argv[1:2] if name in _COMMANDS] or _COMMANDS)
        # Given no arguments, Typer reads them itself, and on Windows expands their wildcards.
        status = app(
            None if sys.argv[1:] else ["--help"], prog_name="screensr", standalone_mode=False
        )
        sys.stdout.flush()
    except typer.TyperException as error:
        say(f"screensr: {error.format_message()}")
        status = 2
    except KeyboardInterrupt:
        status = 130
    except OSError as error:
        # Files are written under `as_user_error`, so a full disk without a name is the output's.
        subject = error.filename or ("standard output" if error.errno == errno.ENOSPC else "")
        if not isinstance(error, BrokenPipeError):
            say(": ".join(filter(None, ["screensr", str(subject), error.strerror or str(error)])))
        with suppress(OSError):  # Or Python would try to flush it again, and print a traceback.
            sys.stdout.close()
        status = 1
    sys.exit(status)
