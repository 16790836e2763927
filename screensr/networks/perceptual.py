"""The pretrained networks that judge how alike two pictures look."""

import warnings
from functools import cache
from importlib.resources import files
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from torch import nn

from screensr.core.errors import ScreensrError
from screensr.networks.hub import announce_download
from screensr.networks.tensor_file import read_tensors

_VGG = ("timm/vgg16.tv_in1k", "model.safetensors")


def vgg_weights() -> Path:
    """torchvision's VGG-16. The hub is asked only if the file is not here yet."""
    if isinstance(cached := try_to_load_from_cache(*_VGG), str):
        return Path(cached)
    announce_download(f"{_VGG[0]} (550 MB)")
    try:
        return Path(hf_hub_download(*_VGG))
    except Exception as error:  # The hub's and its HTTP client's errors share no narrower base.
        raise ScreensrError(f"{_VGG[0]}: the download failed; check the connection") from error


@cache
def load_lpips(device: torch.device | str = "cpu") -> nn.Module:
    """LPIPS with VGG-16, frozen. It maps two (N, 3, H, W) RGB batches in [-1, 1] to N distances."""
    from lpips import LPIPS  # It takes seconds, and most training does without it.

    # On the meta device, since filling VGG with random numbers would take seconds.
    with warnings.catch_warnings(action="ignore"), torch.device("meta"):
        network: nn.Module = LPIPS(net="vgg", pretrained=False, pnet_rand=True, verbose=False)
    # The package's own loader fails, since its weights are in a format that torch now refuses.
    weights = read_tensors(Path(str(files("lpips") / "weights/v0.1/vgg.pth")))
    with safe_open(vgg_weights(), "pt") as file:
        for name, _ in network.get_submodule("net").named_parameters("net"):
            weights[name] = file.get_tensor(f"features.{name.split('.', 2)[2]}")
    network.load_state_dict(weights, strict=False, assign=True)
    return network.requires_grad_(False).to(device)
