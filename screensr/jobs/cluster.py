"""Running tasks on a Ray cluster."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from screensr.core.errors import ScreensrError, require

_CORES_PER_TASK = 2
_RETRIES = 5


def _connect(address: str) -> Any:
    require("cluster", "ray")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":  # On any system, this keeps it to loopback. It is read on import.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray
    from ray._private.node import Node

    if not ray.is_initialized():
        # Even without a dashboard or usage reports, that server probes cloud metadata addresses.
        server, Node.start_api_server = Node.start_api_server, lambda *_, **__: None
        try:
            local = {"include_dashboard": False} if address == "local" else {}
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
        except ray.exceptions.AuthenticationError as error:
            raise ScreensrError(
                f"`ray` {address}: needs the cluster's ~/.ray/auth_token"
            ) from error
        except (ConnectionError, ValueError) as error:
            raise ScreensrError(f"`ray` {address}: no Ray cluster answers there") from error
        finally:
            Node.start_api_server = server
    return ray


def cluster_slots(address: str) -> int:
    return max(1, int(_connect(address).cluster_resources().get("CPU", 1)) // _CORES_PER_TASK)


def on_cluster[Task, Result](
    address: str, work: Callable[[Task, int], Result], tasks: Sequence[Task]
) -> Iterator[tuple[int, Result]]:
    ray = _connect(address)
    largest = max(int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"])
    threads = max(1, min(_CORES_PER_TASK, largest))
    remote = ray.remote(num_cpus=threads, max_retries=_RETRIES)(work)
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
