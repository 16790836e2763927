"""A shuffled store of patches, on the training device, that is renewed as it is used."""

from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from screensr.core.errors import ScreensrError
from screensr.core.machine import cores
from screensr.training.data.finder import Finder
from screensr.training.data.patches import Patches, make_patches
from screensr.training.data.sources import Original, rendered_shot
from screensr.training.recipe import Data

_SHOTS_PER_CORE = 8
_FIRST_PIXELS = 32e6
_MOVING_FRAMES = 3


class Batch(NamedTuple):
    small: Tensor
    luma: Tensor
    chroma: Tensor
    area: Tensor
    captions: Tensor

    @property
    def scale(self) -> int:
        return self.luma.shape[-1] // self.small.shape[-1]


class _Ring:
    """The latest patches of one scale."""

    def __init__(self, like: Patches, capacity: int, device: torch.device) -> None:
        self.capacity, self.added = capacity, 0
        self.arrays = [
            torch.from_numpy(array).new_empty((capacity, *array.shape[1:]), device=device)
            for array in like
        ]

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, patches: Patches) -> None:
        count = min(len(patches.small), self.capacity)
        slots = (self.added + torch.arange(count)) % self.capacity
        for store, array in zip(self.arrays, patches, strict=True):
            store[slots] = torch.as_tensor(array)[:count].to(store.device)
        self.added += count

    def take(self, slots: list[int]) -> Batch:
        index = torch.tensor(slots, device=self.arrays[0].device)
        *pixels, captions = (store.index_select(0, index) for store in self.arrays)
        small, luma, chroma, area = (tensor / 255 for tensor in pixels)
        area = area.expand(-1, -1, -1, area.shape[2])
        return Batch(small.permute(0, 3, 1, 2), luma, chroma, area, captions)


class Pool:
    def __init__(
        self,
        originals: list[Original],
        data: Data,
        seed: str,
        device: torch.device,
        frames: int = 1,
        reads: bool = False,
    ) -> None:
        """`reads` says that the text's places are needed even if the sampling ignores them."""
        self._finder = Finder(data.finder) if reads or data.text_rich else None
        self._originals, self._data, self._device, self._frames = originals, data, device, frames
        self._random = Random(seed)
        self._queue: list[Original] = []
        self._rings: dict[int, _Ring] = {}
        self._shots = {False: 0, True: 0}
        self._made = {False: 0, True: 0}
        """Counts of patches, by whether they were rendered."""
        self._owed = 0.0

    def fill(self, patches: float) -> None:
        """Make new patches until there have been this many in all."""
        with ThreadPoolExecutor(cores()) as threads:
            while (missing := patches - sum(self._made.values())) > 0:
                count = min(_SHOTS_PER_CORE * cores(), int(missing) // 200 + 1)
                plan = [self._choose() for _ in range(count)]
                seeds = [self._random.getrandbits(63) for _ in plan]
                for original, made in zip(plan, threads.map(self._make, plan, seeds), strict=True):
                    self._shots[original is None] += 1
                    for group in made:
                        self._made[original is None] += len(group.small)
                        self._ring(group).add(group)
                if not self._rings and sum(self._shots.values()) > 2 * len(self._originals) + 20:
                    raise ScreensrError("no patch has enough text; lower data.text_threshold")

    def start(self, seen: int) -> None:
        """Fill as far as an unbroken run would have by the time that it had used `seen` patches."""
        first = self._data.patches_in(_FIRST_PIXELS)
        self._owed = min(self._data.pool, first + seen / self._data.reuse)
        self.fill(self._owed)

    def _choose(self) -> Original | None:
        """The next file, or None for a rendered desktop, so that the patches keep their shares."""
        share = self._data.rendered if self._originals else 1
        rendered, real = ((self._made[r] + 1) / (self._shots[r] + 1) for r in (True, False))
        if self._random.random() * (share * real + (1 - share) * rendered) < share * real:
            return None
        if not self._queue:
            self._queue = self._random.sample(self._originals, len(self._originals))
        return self._queue.pop()

    def _make(self, original: Original | None, seed: int) -> list[Patches]:
        random = Random(seed)
        count = max(_MOVING_FRAMES, self._frames) if random.random() < self._data.moving else 1
        if original is None:
            return make_patches(rendered_shot(random, count), self._data, self._frames, random)
        shot = original.shot(random, count, random.random() < self._data.inverted, self._finder)
        try:
            return make_patches(shot, self._data, self._frames, random)
        except ScreensrError as error:
            raise ScreensrError(f"{original.path}: {error}") from None

    def _ring(self, like: Patches) -> _Ring:
        if like.scale not in self._rings:
            mixtures = self._data.degradations
            weight = sum(mixture.weight for mixture in mixtures if mixture.scale == like.scale)
            share = weight / sum(mixture.weight for mixture in mixtures) or 1
            capacity = int(np.ceil(self._data.pool * share))
            self._rings[like.scale] = _Ring(like, capacity, self._device)
        return self._rings[like.scale]

    def draw(self, count: int) -> Batch:
        """Random patches, all of one scale."""
        self._owed += count / self._data.reuse
        if self._owed > sum(self._made.values()):
            self.fill(self._owed + _SHOTS_PER_CORE * count)
        rings = list(self._rings.values())
        [ring] = self._random.choices(rings, [len(ring) for ring in rings])
        return ring.take(self._random.choices(range(len(ring)), k=count))
