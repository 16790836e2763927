"""On a real GPU. These need no fixture, font or program beyond the package and PyTorch."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import torch

from screensr import ScreensrError, Upscaler
from screensr.core.frame import Size
from screensr.core.machine import torch_device
from screensr.inference.spec import resolve
from screensr.synth.desktop import Desktop
from screensr.video.convert import from_rgb, resize

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture(scope="module")
def clip():
    """Frames of a busy desktop, and the same at a third of the size."""
    desktop = Desktop(1, Size(960, 540), False, apps=["prose", "spreadsheet"])
    truths = [from_rgb(desktop.render()[0]) for _ in itertools.islice(desktop.play(True), 12)]
    return truths, [resize(truth, Size(320, 180)) for truth in truths]


def psnr(first, second):
    return cv2.PSNR(np.ascontiguousarray(first), np.ascontiguousarray(second))


def enlarged(smalls, device, model="fast"):
    return list(Upscaler(model, device=device).map(smalls))


@pytest.fixture
def little_memory():
    """Room for the weights, but not for a frame."""
    torch_device("auto")
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 24e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    yield
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_auto_takes_a_working_card():
    assert torch_device("auto") == "cuda:0"
    assert resolve("fast").load("auto").engine_for(3).on_gpu


def test_the_cpu_takes_over_when_memory_runs_out(clip, little_memory, caplog):
    large = resize(clip[0][0], Size(1280, 720))
    with pytest.raises(ScreensrError, match="out of memory"):
        Upscaler(device="cuda", scale=3).push(large)
    ours, cpu = (Upscaler(device=device, scale=3).push(large) for device in ("auto", "cpu"))
    assert "with the CPU" in caplog.text
    assert psnr(ours.y, cpu.y) > 40


@pytest.mark.parametrize("model", ["fast", "best"])
def test_every_frame_is_as_good_as_on_the_cpu(clip, model):
    truths, smalls = clip
    results = (enlarged(smalls, device, model) for device in ("cuda", "cpu"))
    for truth, gpu, cpu in zip(truths, *results, strict=True):
        assert psnr(gpu.y, truth.y) > psnr(cpu.y, truth.y) - 0.1
        assert psnr(gpu.y, cpu.y) > 35
        assert psnr(gpu.v, cpu.v) > 40


def test_a_replayed_graph_gives_what_eager_pytorch_does():
    engine = resolve("fast").load("cuda").engine_for(3)
    tiles = np.random.default_rng(0).integers(16, 235, (4, 96, 120, 3), np.uint8)
    for tile in [*tiles, tiles[0, :48].copy(), *tiles]:
        eager = engine.module(torch.from_numpy(tile)[None].cuda())[0][0, 0].cpu().numpy()
        assert np.abs(engine.run(tile)[0] - eager.astype(int)).max() <= 1


def test_several_upscalers_start_at_once(clip):
    alone = enlarged(clip[1], "cuda")
    with ThreadPoolExecutor(4) as threads:
        for results in threads.map(lambda _: enlarged(clip[1], "cuda"), range(4)):
            assert psnr(results[-1].y, alone[-1].y) > 55


def test_a_users_module_runs_on_the_gpu():
    class Doubling(torch.nn.Module):
        def forward(self, small):
            assert small.is_cuda
            return torch.nn.functional.interpolate(small, scale_factor=2)

    large = Upscaler(Doubling(), scale=2).push(np.full((8, 8, 3), 255, np.uint8))
    assert large.shape == (16, 16, 3)
    assert large.min() == 255
