"""Overlapping the stages of a pipeline."""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress

from screensr.core.errors import Cancelled

_POLL = 0.025


class _Producer[Item](threading.Thread):
    """Puts each item, in a tuple, on `ready`; and then None, or the exception that ended them."""

    def __init__(self, items: Iterable[Item], depth: int) -> None:
        super().__init__(daemon=True)
        self.ready: queue.Queue[tuple[Item] | BaseException | None] = queue.Queue(depth)
        self._items = items
        self.start()

    def run(self) -> None:
        with suppress(queue.ShutDown):
            try:
                for item in self._items:
                    self.ready.put((item,))
                self.ready.put(None)
            except BaseException as error:
                self.ready.put(error)

    def stop(self) -> None:
        self.ready.shutdown(immediate=True)


def _unwrap[Item](message: tuple[Item] | BaseException) -> Item:
    if isinstance(message, BaseException):
        raise message
    return message[0]


def prefetch[Item](items: Iterable[Item], depth: int) -> Generator[Item]:
    """Produce items on a thread, at most `depth` ahead. Closing the generator ends the thread."""
    producer = _Producer(items, depth)
    try:
        yield from map(_unwrap, iter(producer.ready.get, None))
    finally:
        producer.stop()
        producer.join()


def arrivals[Item](
    items: Iterable[Item], depth: int, stop: threading.Event, silence: float
) -> Generator[Item]:
    """Like `prefetch`, for a source that may block for ever.

    Once `stop` is set, the items that have already arrived are the last. After `silence` seconds
    without one, TimeoutError is raised. A thread that is still blocked then is left behind.
    """
    producer, waited, remaining = _Producer(items, depth), 0.0, depth + 2
    try:
        while remaining:
            stopped = stop.is_set()
            try:
                message = producer.ready.get(timeout=_POLL)
            except queue.Empty:
                if stopped:
                    return
                if (waited := waited + _POLL) > silence:
                    raise TimeoutError from None
                continue
            if message is None:
                return
            yield _unwrap(message)
            waited, remaining = 0.0, remaining - stopped
    finally:
        producer.stop()


def finish_on_interrupt(
    work: Callable[[], None], stop: threading.Event, patience: float | None = None
) -> None:
    """Run `work` on a thread, where Ctrl-C cannot break into it, but sets `stop`.

    The interrupt is raised after all if `work` then raises `Cancelled`, or has not ended within
    `patience` seconds, or at a second Ctrl-C.
    """
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    def ended(within: float) -> bool:
        deadline = time.monotonic() + within
        while not outcome.done() and time.monotonic() < deadline:
            time.sleep(_POLL)  # Windows does not interrupt a wait for a lock.
        return outcome.done()

    threading.Thread(target=run, daemon=True).start()
    try:
        ended(math.inf)
    except KeyboardInterrupt:
        stop.set()
        if not ended(patience or math.inf) or isinstance(outcome.exception(), Cancelled):
            raise
    outcome.result()
