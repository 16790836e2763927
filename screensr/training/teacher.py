"""A finished model's output for the patches of a batch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from screensr.core.machine import cores
from screensr.inference.catalog import Model
from screensr.training.data.pool import Batch
from screensr.training.losses.pair import Picture


class Teacher:
    """Runs as it does for users, which on a CPU is in int8 and far quicker than in PyTorch."""

    def __init__(self, name: str, scales: list[int], device: torch.device) -> None:
        model = Model(name, "cuda" if device.type == "cuda" else "cpu")
        if missing := set(scales) - set(model.scales):
            raise ValueError(f"degrades by {min(missing)}, a scale that its teacher lacks")
        self._engines = {scale: model.engine(scale) for scale in scales}
        self._threads = ThreadPoolExecutor(cores())

    def __call__(self, batch: Batch) -> Picture:
        small = (batch.small[:, -3:] * 255).round().byte().permute(0, 2, 3, 1).cpu().numpy()
        planes = zip(*self._threads.map(self._engines[batch.scale].run, small), strict=True)
        y, u, v = (torch.from_numpy(np.stack(p)).to(batch.small.device) / 255 for p in planes)
        return Picture(y[:, None], torch.stack([u, v], 1))
