import mmap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

import hwml
from hwml.core import scratch
from hwml.core.blocks import blocks, map_rows, over_rows
from hwml.core.compiled import SMALL_WORK, inlined, kernel
from hwml.core.rows import MappedRows, mapped, subset, take
from hwml.data.readers import read_sheet

DATA = np.random.default_rng(0).standard_normal((30_000, 40))


@given(st.integers(1, 10**6), st.integers(1, 10**4))
def test_blocks_cover_every_row_once(n, width):
    parts = blocks(n, width)
    assert [part.start for part in parts] + [n] == [0] + [part.stop for part in parts]
    assert all(part.stop > part.start for part in parts)


def test_threads_change_no_bit():
    def step(block):
        return block.sum(axis=0), block.T @ block

    with threadpool_limits(1):
        alone = over_rows(DATA, step)
    with threadpool_limits(2):
        together = over_rows(DATA, step)
    assert all(np.array_equal(a, b) for a, b in zip(alone, together, strict=True))
    np.testing.assert_allclose(together[1], DATA.T @ DATA, atol=1e-8)


def test_a_failing_step_is_raised_and_the_next_pass_works():
    with threadpool_limits(2), pytest.raises(ZeroDivisionError):
        over_rows(DATA, lambda block: 1 / 0)
    assert over_rows(DATA, len) == len(DATA)


def test_rows_on_demand_are_the_arrays_rows():
    lazy, index = MappedRows(DATA, np.negative, DATA.shape), np.array([29_999, 5, 5, 12_000, 0])
    np.testing.assert_array_equal(take(lazy, index), -DATA[index])
    np.testing.assert_array_equal(subset(lazy, np.arange(0, 30_000, 3))[10:20], -DATA[30:60:3])


def test_results_on_disk_survive_being_released(monkeypatch):
    monkeypatch.setattr(scratch, "KEPT_IN_MEMORY", 0)
    with scratch.spilling(True):
        doubled = map_rows(DATA, lambda block: 2 * block[:, :3], 3)
    assert not doubled.flags.owndata
    scratch.release(doubled)
    np.testing.assert_array_equal(doubled, 2 * DATA[:, :3])


@inlined
def _square(x):
    return x * x


@kernel
def _sum_of_squares(values):
    total = 0.0
    for value in values:
        total += _square(value)
    return total


def test_a_kernel_gives_the_same_bits_compiled_or_not():
    interpreted = _sum_of_squares.sized(1)(DATA[0])
    assert "compiled" not in vars(_sum_of_squares)
    assert _sum_of_squares.sized(SMALL_WORK + 1)(DATA[0]) == interpreted
    assert _sum_of_squares.compiled.signatures


@pytest.mark.parametrize("dtype", ["<f8", "<f4"])
def test_runs_mapped_from_a_file_give_the_arrays_bits(monkeypatch, on_disk, dtype):
    monkeypatch.setattr("hwml.core.blocks.BLOCK_CELLS", 1)
    monkeypatch.setattr("hwml.data.readers.on_disk.HUGE_PAGE", mmap.ALLOCATIONGRANULARITY)
    data = DATA.astype(dtype).astype(float)
    np.save("x.npy", data.astype(dtype))
    rows, index = read_sheet(Path("x.npy")).numbers, np.array([29_999, 7, 7, 15_000])
    assert np.array_equal(over_rows(rows, np.sum), over_rows(data, np.sum))
    with scratch.spilling(True):
        np.testing.assert_array_equal(map_rows(rows, np.negative, 40), -data)
    np.testing.assert_array_equal(take(mapped(rows, np.negative, 40), index), -data[index])


def test_a_matrix_read_whole_does_not_depend_on_its_file(monkeypatch, on_disk):
    monkeypatch.setattr("hwml.data.readers.on_disk.RUN_CELLS", DATA.size // 16)
    np.save("x.npy", DATA)
    loaded = np.asarray(hwml.read("x.npy"))
    np.save("x.npy", np.zeros_like(DATA))
    np.testing.assert_array_equal(loaded, DATA)
