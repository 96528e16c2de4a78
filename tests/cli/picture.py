"""Decodes a figure's PNG, and finds its panels by their frames."""

import ctypes
import ctypes.util

import numpy as np

INK, GREY, RED = (0x1A, 0x1A, 0x1A), (0x9A, 0x9A, 0x9A), (0xD7, 0x19, 0x1C)
DARKEST, BRIGHTEST = (0x44, 0x01, 0x54), (0xFD, 0xE7, 0x25)


def decode(path):
    """Returns [y, x, red green blue]."""
    cairo = ctypes.CDLL(ctypes.util.find_library("cairo"))
    cairo.cairo_image_surface_create_from_png.restype = ctypes.c_void_p
    cairo.cairo_image_surface_get_data.restype = ctypes.c_void_p
    image = ctypes.c_void_p(cairo.cairo_image_surface_create_from_png(path.encode()))
    assert cairo.cairo_surface_status(image) == 0
    width, height = cairo.cairo_image_surface_get_width(image), cairo.cairo_image_surface_get_height(image)
    data = ctypes.string_at(cairo.cairo_image_surface_get_data(image), 4 * width * height)
    return np.frombuffer(data, "u1").reshape(height, width, 4)[:, :, 2::-1].astype(int)


def where(pixels, colour):
    return (pixels == colour).all(axis=-1)


class Picture:
    def __init__(self, path):
        self.pixels = decode(path)
        ink = where(self.pixels, INK)
        edges = np.flatnonzero(ink.mean(axis=1) > 0.5)
        left, right = np.flatnonzero(ink[edges[2] : edges[3]].all(axis=0))
        self.waterfall, self.between, self.spectrum = (
            self.pixels[edges[i] + 1 : edges[i + 1], left + 1 : right] for i in range(3)
        )
        self.heading, self.foot = self.pixels[: edges[0]], self.pixels[edges[3] + 1 :]

    def across(self, marked):
        """The places of the marked pixels' columns, from 0 at the left edge to 1 at the right."""
        return (np.flatnonzero(marked.any(axis=0)) + 0.5) / self.waterfall.shape[1]

    def bright(self, rows=slice(None)):
        return self.across(where(self.waterfall[rows], BRIGHTEST))

    def trace(self, rows):
        part = self.spectrum[rows]
        return self.across(part[..., 2] - part[..., 0] > 40)

    def peak(self):
        return self.trace(slice(len(self.spectrum) // 4))

    def pointer(self):
        return self.across(where(self.between, RED))
