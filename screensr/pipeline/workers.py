"""Where tasks run: here, in other processes, or on a Ray cluster."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from typing import Any, TypeVar

from screensr.errors import ScreensrError, require
from screensr.machine import cores

Task = TypeVar("Task")
Result = TypeVar("Result")

Progress = Callable[[int, int | None], None]
"""Is told how many frames are done, and of how many."""

_CORES_PER_PROCESS = 4
_CORES_PER_RAY_TASK = 2
_RAY_RETRIES = 5


@dataclass(frozen=True)
class Workers:
    processes: int = 1
    ray: str | None = None
    """A cluster's address. Its machines must see the files under the same paths."""
    threads: int = field(default_factory=cores)
    """The cores of this machine to use in all."""

    @classmethod
    def automatic(cls, ray: str | None = None) -> "Workers":
        """One process keeps only a few cores busy, since its threads share the interpreter."""
        return cls(max(1, cores() // _CORES_PER_PROCESS), ray)

    @property
    def inline(self) -> bool:
        return self.processes == 1 and self.ray is None

    def slots(self) -> int:
        if self.ray is None:
            return self.processes
        return max(
            1, int(_connect(self.ray).cluster_resources().get("CPU", 1)) // _CORES_PER_RAY_TASK
        )

    def run(
        self, work: Callable[[Task, int], Result], tasks: Sequence[Task]
    ) -> Iterator[tuple[int, Result]]:
        """Call `work(task, threads)` for each task, and yield each one's position and result as
        it ends. Work may be repeated after a worker's death, so it must be safe to repeat."""
        if self.ray is not None:
            return _on_ray(_connect(self.ray), work, tasks)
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


def _in_processes(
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


def _connect(address: str) -> Any:
    require("cluster", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    if not ray.is_initialized():
        local = {"include_dashboard": False} if address == "local" else {}
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        except (ConnectionError, ValueError) as error:
            raise ScreensrError(f"{address}: no Ray cluster answers there") from error
    return ray


def _on_ray(
    ray: Any, work: Callable[[Task, int], Result], tasks: Sequence[Task]
) -> Iterator[tuple[int, Result]]:
    largest = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])
    threads = max(1, min(_CORES_PER_RAY_TASK, largest))
    remote = ray.remote(num_cpus=threads, max_retries=_RAY_RETRIES)(work)
    waiting = {remote.remote(task, threads): n for n, task in enumerate(tasks)}
    try:
        while waiting:
            [done], _ = ray.wait(list(waiting))
            yield waiting.pop(done), ray.get(done)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise ScreensrError(f"the Ray cluster gave up on a task: {type(error).__name__}") from error
    finally:
        for reference in waiting:
            ray.cancel(reference, force=True)
