import numpy as np
import pytest
from support import assert_like_scipy, noise

from anysize import fft

jax = pytest.importorskip("jax")
jnp = jax.numpy


@pytest.mark.parametrize("trace", [jax.jit, jax.vmap, jax.jacfwd])
def test_traced_arrays_are_refused_by_name(trace):
    with pytest.raises(TypeError, match="traced JAX array"):
        trace(lambda x: fft.rfft(x))(jnp.ones((2, 8)))


def test_results_share_no_buffer():
    zeros = [jnp.zeros(8, "complex64"), jnp.empty(8, "complex64") * 0]
    results = [fft.fft(jnp.full(8, value, "complex64")) for value in (1, 2)]
    assert [complex(result[0]) for result in results] == [8, 16]
    assert not any(array.any() for array in [*zeros, jnp.zeros(8, "complex64")])


def test_without_64_bits_integers_become_single():
    jax.config.update("jax_enable_x64", False)
    assert_like_scipy(np.asarray(fft.fft(jnp.arange(10))), "fft", np.arange(10, dtype="f"))


def test_a_slow_producer_and_a_quick_consumer():
    @jax.jit
    def slowly(x):
        return jax.lax.fori_loop(0, 2000, lambda _, y: jnp.roll(y, 20), x)

    x = noise(20011, "F")
    for _ in range(2):
        assert_like_scipy(np.asarray(-fft.fft(slowly(jnp.asarray(x)))), "fft", -np.roll(x, 2000 * 20))
