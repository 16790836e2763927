"""Where tasks run: here, in other processes, or on a Ray cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field

from screensr.core.errors import ScreensrError
from screensr.core.machine import cores
from screensr.jobs.cluster import cluster_slots, on_cluster

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many."""

_CORES_PER_PROCESS = 4


@dataclass(frozen=True)
class Workers:
    processes: int = 1
    ray: str | None = None
    """A cluster's address. Its machines must see the files under the same paths."""
    threads: int = field(default_factory=cores)
    """The cores of this machine to use in all."""

    @classmethod
    def automatic(cls, ray: str | None = None) -> Workers:
        """One process keeps only a few cores busy, since its threads share the interpreter."""
        return cls(max(1, cores() // _CORES_PER_PROCESS), ray)

    @property
    def inline(self) -> bool:
        return self.processes == 1 and self.ray is None

    @property
    def decoders(self) -> int:
        """The threads to decode with. Decoding is a small part of the work."""
        return 1 if self.threads < 4 else 2

    def slots(self) -> int:
        return self.processes if self.ray is None else cluster_slots(self.ray)

    def run[Task, Result](
        self, work: Callable[[Task, int], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        """Call `work(task, threads)` for each task, and yield each one's position and result as
        it ends. Work may be repeated after a worker's death, so it must be safe to repeat."""
        if self.ray is not None:
            return on_cluster(self.ray, work, tasks)
        processes = min(self.processes, len(tasks))
        if processes <= 1:
            return enumerate(work(task, self.threads) for task in tasks)
        return _in_processes(processes, max(1, self.threads // processes), work, tasks)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():

        def wait() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=wait, daemon=True).start()


def _in_processes[Task, Result](
    processes: int, threads: int, work: Callable[[Task, int], Result], tasks: Sequence[Task]
) -> Iterator[tuple[int, Result]]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(
        processes, multiprocessing.get_context("spawn"), _follow_parent
    ) as pool:
        try:
            futures = {pool.submit(work, task, threads): n for n, task in enumerate(tasks)}
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException as error:
            for child in set(multiprocessing.active_children()) - others:
                child.kill()
            if isinstance(error, BrokenProcessPool):
                raise ScreensrError("a worker process died, perhaps for lack of memory") from error
            raise
