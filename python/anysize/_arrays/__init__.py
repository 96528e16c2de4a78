"""Finds the framework of an array. None is imported before one of its arrays has come."""

import importlib
import sys

import numpy as np

from .framework import HOST, Array, Framework
from .numpy import NumPy

__all__ = ["HOST", "Array", "Framework", "framework_of"]

_by_type: dict[type, Framework] = {}
_CLASSES = [("cupy", "ndarray", "CuPy"), ("torch", "Tensor", "PyTorch"), ("jax", "Array", "Jax")]


def _find(x: Array) -> Framework:
    for module, array_class, framework in _CLASSES:
        if isinstance(x, getattr(sys.modules.get(module), array_class, ())):
            found: Framework = getattr(importlib.import_module(f".{module}", __name__), framework)()
            return found
    if not isinstance(x, np.ndarray) and hasattr(x, "__dlpack__") and hasattr(x, "__array_namespace__"):
        return Framework(x.__array_namespace__())
    return NumPy(np)


def framework_of(x: Array) -> Framework:
    framework = _by_type.get(type(x))
    if framework is None:
        framework = _by_type[type(x)] = _find(x)
    return framework
