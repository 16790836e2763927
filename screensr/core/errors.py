"""The one exception that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from textwrap import shorten

_LONGEST_CAUSE = 300


class ScreensrError(Exception):
    """Bad input or a failed job. The message is one line that names the file and the cause.

    An option is named in backticks, as in "pass `overwrite`". The command line shows its flag.
    """


class Cancelled(ScreensrError):
    """The job was stopped by its `cancel` method."""


@contextmanager
def as_user_error(subject: object, *kinds: type[Exception]) -> Iterator[None]:
    """Report an OSError, or an exception of one of `kinds`, as a fault of `subject`."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except BrokenPipeError:
        raise
    except caught as error:
        cause = getattr(error, "strerror", None) or shorten(str(error), _LONGEST_CAUSE)
        raise ScreensrError(f"{subject}: {cause}") from error


def require(extra: str, *modules: str) -> None:
    """Stop with the install command unless the modules of an optional extra are there."""
    for module in modules:
        if find_spec(module) is None:
            raise ScreensrError(
                f'this needs {module}: install "screensr[{extra}]", '
                f"in a clone with uv sync --extra {extra}"
            )


def require_torch() -> None:
    require("torch", "torch", "safetensors", "onnx", "accelerate", "spandrel", "lpips")
