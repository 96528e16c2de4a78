"""What the tests of other programs share. Importing it keeps astropy off the network."""

import logging

import numpy as np
from astropy.utils import data, iers

data.conf.allow_internet = False
iers.conf.auto_download = False
iers.conf.auto_max_age = None
logging.disable(logging.WARNING)


def assert_close(found, expected):
    assert found.shape == expected.shape, (found.shape, expected.shape)
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5 * abs(expected[:, 0]).mean())
