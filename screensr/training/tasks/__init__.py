"""What each kind of network is trained to do."""

import torch
from torch import nn

from screensr.networks.network import Network
from screensr.networks.reader import Reader
from screensr.networks.recogniser import Recogniser
from screensr.networks.redraw import Redraw
from screensr.networks.small_recogniser import SmallRecogniser
from screensr.training.recipe import Recipe
from screensr.training.tasks.reading import Reading
from screensr.training.tasks.recognising import Recognising
from screensr.training.tasks.redrawing import Redrawing
from screensr.training.tasks.task import Task
from screensr.training.tasks.upscaling import Upscaling


def task_for(network: nn.Module, recipe: Recipe, device: torch.device) -> Task:
    if isinstance(network, Reader):
        return Reading(network, recipe, device)
    if isinstance(network, Recogniser | SmallRecogniser):
        return Recognising(network, recipe, device)
    if isinstance(network, Redraw):
        return Redrawing(network, recipe, device)
    assert isinstance(network, Network)
    return Upscaling(network, recipe, device)
