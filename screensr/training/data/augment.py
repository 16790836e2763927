"""Augmentations of a batch. They suit camera video; text is never mirrored or turned."""

from random import Random

from screensr.training.data.batch import Batch
from screensr.training.recipe import Augmentation


def augment(batch: Batch, kinds: list[Augmentation], random: Random, reads: bool) -> Batch:
    """An augmented batch has no captions, so for a task that `reads` half are left as they are."""
    if not kinds or (reads and random.random() < 0.5):
        return batch
    *tensors, captions = batch
    if "flip" in kinds and random.random() < 0.5:
        tensors = [tensor.flip(3) for tensor in tensors]
    if "rotate" in kinds:
        turns = random.randrange(4)
        tensors = [tensor.rot90(turns, (2, 3)) for tensor in tensors]
    if "mixup" in kinds and random.random() < 0.5:
        share = random.betavariate(1.2, 1.2)
        tensors = [tensor.lerp(tensor.roll(1, 0), share) for tensor in tensors]
    small, luma, chroma, area = tensors
    return Batch(small, luma, chroma, area, captions * 0)
