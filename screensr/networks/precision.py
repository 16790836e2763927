"""16-bit arithmetic and fused kernels, where the hardware makes them quicker."""

from importlib.util import find_spec

import torch
from torch import nn

from screensr.networks.encoders import Block


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def compile_blocks(network: nn.Module, device: torch.device) -> None:
    """On a GPU, fuse each block's additions. The blocks share one compilation, which is quick."""
    if device.type == "cuda" and find_spec("triton"):
        for block in network.modules():
            if isinstance(block, Block):
                block.compile(dynamic=False)
