"""Overlapping the stages of a pipeline."""

import queue
import threading
from collections.abc import Generator, Iterable


def prefetch[Item](items: Iterable[Item], depth: int) -> Generator[Item]:
    """Produce items on a thread, at most `depth` ahead. Closing the generator ends the thread."""
    ready: queue.Queue[tuple[Item] | BaseException | None] = queue.Queue(depth)
    stopped = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                ready.put((item,))
                if stopped.is_set():
                    return
            ready.put(None)
        except BaseException as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (message := ready.get()) is not None:
            if isinstance(message, BaseException):
                raise message
            yield message[0]
    finally:
        stopped.set()
        while thread.is_alive():
            while not ready.empty():
                ready.get_nowait()
            thread.join(0.01)
