"""The pretrained networks that judge how alike two pictures look."""

import warnings
from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import safe_open
from torch import nn

from screensr.core.errors import ScreensrError
from screensr.networks.hub import announce_download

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
def load_lpips() -> nn.Module:
    from lpips import LPIPS  # It takes seconds, and most training does without it.

    with warnings.catch_warnings(action="ignore"):
        network: nn.Module = LPIPS(net="vgg", pnet_rand=True, verbose=False)
    with safe_open(vgg_weights(), "pt") as file, torch.no_grad():
        for name, parameter in network.get_submodule("net").named_parameters():
            parameter.copy_(file.get_tensor(f"features.{name.partition('.')[2]}"))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return network.requires_grad_(False).to(device)
