import numba
import numpy as np

from baobian._utils import lanes


@numba.njit
def scaled(halves, factors):
    products = np.empty(halves.shape, np.float32)
    for row in range(len(halves)):
        product = lanes.multiply(lanes.load_halves(halves, row), lanes.load(factors, row))
        products[row] = lanes.unpack(lanes.add(lanes.zeros(), product))
    return products


def test_every_finite_half_is_read_and_multiplied_as_numpy_does():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)].reshape(-1, 4)
    factors = np.random.default_rng(0).normal(size=halves.shape).astype(np.float32)
    assert np.array_equal(scaled(halves.view(np.int16), factors), halves * factors)
