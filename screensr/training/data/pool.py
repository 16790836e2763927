"""A shuffled store of samples, on the training device, that is renewed as it is used."""

import multiprocessing
import os
from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from random import Random
from typing import Any, Protocol

import cv2
import numpy as np
import torch
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.core.machine import cores
from screensr.training.data.sources import Original
from screensr.training.recipe import Data

_SAMPLES_A_SHOT = 200
_FIRST_PIXELS = 32e6

type Shapes = tuple[tuple[int, ...], ...]


class Sampler(Protocol):
    """Makes the samples that a task learns from. It must be picklable."""

    @property
    def data(self) -> Data: ...

    def __call__(self, original: Original | None, random: Random) -> list[tuple[np.ndarray, ...]]:
        """Groups of samples from a file, or for None from a rendered picture. A group's arrays have
        a row for each sample. A batch holds samples of the same shapes."""

    def batch(self, tensors: list[Tensor]) -> Any:
        """What the task is given, from some rows of each array, on the device."""

    def share(self, shapes: Shapes) -> float:
        """The part of the pool for samples of these shapes."""


class _Ring:
    """The latest samples of one shape."""

    def __init__(self, like: list[Tensor], capacity: int, device: torch.device) -> None:
        self.capacity, self.added = capacity, 0
        self.stores = [rows.new_empty((capacity, *rows.shape[1:]), device=device) for rows in like]

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, group: list[Tensor]) -> None:
        count, device = min(len(group[0]), self.capacity), self.stores[0].device
        slots = (self.added + torch.arange(count, device=device)) % self.capacity
        for store, rows in zip(self.stores, group, strict=True):
            store.index_copy_(0, slots, rows[:count].to(device, non_blocking=True))
        self.added += count

    def take(self, slots: list[int]) -> list[Tensor]:
        index = torch.tensor(slots).to(self.stores[0].device, non_blocking=True)
        return [store.index_select(0, index) for store in self.stores]


def _make(sampler: Sampler, original: Original | None, seed: int) -> dict[Shapes, list[Tensor]]:
    """As tensors, which pass between processes through shared memory."""
    groups: dict[Shapes, list[tuple[np.ndarray, ...]]] = {}
    for group in sampler(original, Random(seed)):
        groups.setdefault(tuple(array.shape[1:] for array in group), []).append(group)
    return {
        shapes: [torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*alike, strict=True)]
        for shapes, alike in groups.items()
    }


def _start_worker() -> None:
    """The process that drives the GPU must never wait for a core."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    if hasattr(os, "nice"):
        os.nice(15)


@cache
def _processes() -> ProcessPoolExecutor:
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(min(cores(), 32), context, _start_worker)


def _make_for_gpu(*job: Any) -> dict[Shapes, list[Tensor]]:
    groups = _processes().submit(_make, *job).result()
    return {shapes: [rows.pin_memory() for rows in group] for shapes, group in groups.items()}


class Pool:
    """On a CPU it makes samples only when they are due, so that a seed gives the same run. Beside a
    GPU, worker processes make as many as they can."""

    def __init__(
        self, originals: list[Original], sampler: Sampler, seed: str, device: torch.device
    ) -> None:
        self._originals, self._sampler, self._device = originals, sampler, device
        self._data, self._random = sampler.data, Random(seed)
        self._ahead = 2 * cores() if device.type == "cuda" else 0
        self._threads = ThreadPoolExecutor(self._ahead or cores())
        self._pending: deque[tuple[bool, Future[dict[Shapes, list[Tensor]]]]] = deque()
        self._queue: list[Original] = []
        self._rings: dict[Shapes, _Ring] = {}
        self._shots = {False: 0, True: 0}
        self._made = {False: 0, True: 0}
        """Counts of samples, by whether they were rendered."""
        self._due = 0.0

    def fill(self, samples: float) -> None:
        """Make new samples until there have been this many in all."""
        while (missing := samples - sum(self._made.values())) > 0:
            self._request(min(2 * cores(), int(missing) // _SAMPLES_A_SHOT + 1))
            self._collect()
            if not self._rings and sum(self._shots.values()) > 2 * len(self._originals) + 20:
                raise ScreensrError("no patch has enough text; lower data.text_threshold")

    def start(self, seen: int) -> None:
        """Fill as far as an unbroken run would have by the time that it had used `seen` samples."""
        first = self._data.patches_in(_FIRST_PIXELS)
        self._due = min(self._data.pool, first + seen / self._data.reuse)
        self.fill(self._due)

    def draw(self, count: int, renew: bool = True) -> Any:
        """A random batch. Without `renew`, only from what the pool holds."""
        if renew:
            self._due += count / self._data.reuse
            if self._due > sum(self._made.values()):
                self.fill(self._due + 8 * count)
            while self._ahead and self._pending and self._pending[0][1].done():
                self._collect()
            self._request(self._ahead)
        rings = list(self._rings.values())
        [ring] = self._random.choices(rings, [len(ring) for ring in rings])
        return self._sampler.batch(ring.take(self._random.choices(range(len(ring)), k=count)))

    def _request(self, count: int) -> None:
        while len(self._pending) < count:
            original, seed = self._choose(), self._random.getrandbits(63)
            make = _make_for_gpu if self._ahead else _make
            job = self._threads.submit(make, self._sampler, original, seed)
            self._pending.append((original is None, job))

    def _collect(self) -> None:
        is_rendered, job = self._pending.popleft()
        self._shots[is_rendered] += 1
        for shapes, group in job.result().items():
            if shapes not in self._rings:
                capacity = int(np.ceil(self._data.pool * self._sampler.share(shapes)))
                self._rings[shapes] = _Ring(group, capacity, self._device)
            self._rings[shapes].add(group)
            self._made[is_rendered] += len(group[0])

    def _choose(self) -> Original | None:
        """The next file, or None for a rendered desktop, so that the samples keep their shares."""
        share = self._data.rendered if self._originals else 1
        rendered, real = ((self._made[r] + 1) / (self._shots[r] + 1) for r in (True, False))
        if self._random.random() * (share * real + (1 - share) * rendered) < share * real:
            return None
        if not self._queue:
            self._queue = self._random.sample(self._originals, len(self._originals))
        return self._queue.pop()
