import numpy as np
import pytest

from screensr.core.frame import Box, Size
from screensr.inference.cells import contrast, difference, mean, shifted
from screensr.inference.tiles import Tiler

TILER = Tiler(side=12, context=12)


@pytest.mark.parametrize("seed", range(25))
def test_tiles_hold_every_cell_within_the_size_limit(seed):
    random = np.random.default_rng(seed)
    cells = random.random(random.integers(1, 70, 2)) < random.choice([0.003, 0.05, 0.9])
    cells[: random.integers(9), : random.integers(40)] = True
    covered = np.zeros(cells.shape, bool)
    for tile in TILER.cover(cells, 500):
        covered[tile.slices] = True
        assert TILER.cost(tile) <= 500
    assert covered[cells].all()


def test_neighbours_share_a_tile_and_distant_cells_do_not():
    cells = np.zeros((40, 40), bool)
    cells[2, 2:20] = cells[4, 2:20] = cells[30, 30] = True
    assert TILER.cover(cells) == [Box(2, 2, 20, 5), Box(30, 30, 31, 31)]


def test_the_margins_of_a_new_frame_add_under_a_tenth():
    tiles = TILER.cover(np.ones((90, 160), bool))
    assert sum(TILER.window(tile, Size(160, 90))[0].area for tile in tiles) < 1.1 * 1920 * 1080


def test_cell_statistics_reach_half_a_cell_around():
    plane = np.random.default_rng(0).integers(0, 256, (36, 48), np.uint8) // np.uint8(3)
    assert contrast(plane, 12)[1, 2] == np.ptp(plane[6:30, 18:42])
    assert difference(plane, 0 * plane, 12)[0, 3] == plane[:18, 30:].max()
    assert mean(plane, 12)[2, 1] == pytest.approx(plane[24:, 12:24].mean())


@pytest.mark.parametrize("shift", [(3, -2), (0.5, 0), (-1.25, 2.6)])
def test_a_shift_moves_a_wave_by_that_much(shift):
    def wave(x, y):
        rows, columns = np.mgrid[:60, :60]
        return 128 + 50 * np.sin(columns - x) + 50 * np.sin(0.7 * (rows - y))

    box = Box(15, 20, 40, 45)
    moved = shifted(wave(0, 0).round().astype(np.uint8), box, shift)
    assert np.abs(moved - wave(*shift)[box.slices]).max() < 2
