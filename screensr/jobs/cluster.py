"""Running tasks on a Ray cluster."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from screensr.core.errors import ScreensrError, require
from screensr.core.machine import set_worker

POLL_SECONDS = 0.2
_CORES_PER_TASK = 2
_RETRIES = 5


@contextmanager
def _without_api_server() -> Iterator[None]:
    """Even without a dashboard or usage reports, that server probes cloud metadata addresses.

    Ray has no public way to leave it out, so a Ray that has changed this one is refused.
    """
    try:
        from ray._private.node import Node

        server, Node.start_api_server = Node.start_api_server, lambda *_, **__: None
    except ImportError, AttributeError:
        raise ScreensrError(
            "`ray` local: this release of Ray cannot be kept off the network; use `processes`"
        ) from None
    try:
        yield
    finally:
        Node.start_api_server = server


def _in_worker[Task, Result](
    work: Callable[[Task, int], Result], task: Task, threads: int
) -> Result:
    set_worker(os.getpid())  # Spreads a machine's workers over its GPUs.
    return work(task, threads)


def _connect(address: str) -> Any:
    require("cluster", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":  # On any system, this keeps it to loopback. It is read on import.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if not ray.is_initialized():
        try:
            local = {"include_dashboard": False} if address == "local" else {}
            with _without_api_server() if local else nullcontext():
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        except ray.exceptions.AuthenticationError as error:
            raise ScreensrError(
                f"`ray` {address}: needs the cluster's ~/.ray/auth_token"
            ) from error
        except (ConnectionError, ValueError) as error:
            raise ScreensrError(f"`ray` {address}: no Ray cluster answers there") from error
    return ray


def cluster_slots(address: str) -> int:
    return max(1, int(_connect(address).cluster_resources().get("CPU", 1)) // _CORES_PER_TASK)


def on_cluster[Task, Result](
    address: str,
    work: Callable[[Task, int], Result],
    tasks: Sequence[Task],
    poll: Callable[[], None],
) -> Iterator[tuple[int, Result]]:
    ray = _connect(address)
    largest = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])
    threads = max(1, min(_CORES_PER_TASK, largest))
    remote = ray.remote(num_cpus=threads, max_retries=_RETRIES)(_in_worker).options(
        name=work.__name__
    )
    waiting = {remote.remote(work, task, threads): n for n, task in enumerate(tasks)}
    try:
        while waiting:
            poll()
            for done in ray.wait(list(waiting), timeout=POLL_SECONDS)[0]:
                yield waiting.pop(done), ray.get(done)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise ScreensrError(f"the Ray cluster gave up on a task: {type(error).__name__}") from error
    finally:
        for reference in waiting:
            ray.cancel(reference, force=True)
