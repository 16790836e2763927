"""Where tasks run: here, in other processes, or on a Ray cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from screensr.core.errors import ScreensrError
from screensr.core.machine import cores, set_worker
from screensr.jobs.cluster import POLL_SECONDS, cluster_slots, on_cluster

if TYPE_CHECKING:
    from multiprocessing.sharedctypes import Synchronized

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many."""

_CORES_PER_PROCESS = 4
_MOST_PROCESSES = {"win32": 61}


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
        self,
        work: Callable[[Task, int], Result],
        tasks: Sequence[Task],
        poll: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[int, Result]]:
        """Call `work(task, threads)` for each task, and yield each one's position and result as
        it ends. Work may be repeated after a worker's death, so it must be safe to repeat.

        `poll` is called while other processes work, and stops them if it raises.
        """
        if self.ray is not None:
            return on_cluster(self.ray, work, tasks, poll)
        processes = min(self.processes, len(tasks), _MOST_PROCESSES.get(sys.platform, len(tasks)))
        if processes <= 1:
            return enumerate(work(task, self.threads) for task in tasks)
        return _in_processes(processes, max(1, self.threads // processes), work, tasks, poll)


def _start_worker(count: Synchronized[int]) -> None:
    """Take a GPU, leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with count.get_lock():
        set_worker(count.value)
        count.value += 1
    if parent := multiprocessing.parent_process():

        def follow() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=follow, daemon=True).start()


def _in_processes[Task, Result](
    processes: int,
    threads: int,
    work: Callable[[Task, int], Result],
    tasks: Sequence[Task],
    poll: Callable[[], None],
) -> Iterator[tuple[int, Result]]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # A fork server would keep the environment, and any CUDA state, of the first job for ever.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(processes, context, _start_worker, (context.Value("i"),)) as pool:
        try:
            waiting = {pool.submit(work, task, threads): n for n, task in enumerate(tasks)}
            while waiting:
                poll()
                # Windows does not interrupt a wait without a timeout.
                for future in wait(waiting, POLL_SECONDS, FIRST_COMPLETED).done:
                    yield waiting.pop(future), future.result()
        except BaseException as error:
            pool.kill_workers()
            if isinstance(error, BrokenProcessPool):
                raise ScreensrError("a worker process died, perhaps for lack of memory") from error
            raise
