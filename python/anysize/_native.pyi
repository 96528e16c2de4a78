from collections.abc import Callable, Iterator
from typing import Any, NewType

from ._listener import Listener

# Capsules, which close what they hold once nothing refers to them.
Context = NewType("Context", object)
Recording = NewType("Recording", object)
Filterbank = NewType("Filterbank", object)

# The fields of a C struct.
_Fields = tuple[Any, ...]

version: str

def open_context(device: int, gpu: int, threads: int, memory: int, /) -> Context: ...
def wait_for_stream(context: Context, stream: int, /) -> None: ...
def locate(exported: object, /) -> tuple[int, int, bool, bool]: ...
def transform(
    context: Context,
    kind: int,
    norm: int,
    engine: int,
    axes: tuple[int, ...],
    input: object,
    output: object,
    stream: int,
    allocate: Callable[[int], int] | None,
    load: _Fields | None,
    store: _Fields | None,
    /,
) -> None: ...
def cache_stats(context: Context, /) -> tuple[int, int, int, int, int, int, int]: ...
def cache_limit(context: Context, plans: int, bytes: int, /) -> None: ...
def cache_clear(context: Context, /) -> None: ...
def open_recording(
    name: bytes,
    start: float,
    duration: float,
    polarisations: int,
    follow: float,
    reading: int,
    listener: Listener,
    /,
) -> tuple[Recording, _Fields]: ...
def describe_recording(recording: Recording, request: _Fields, product: int, /) -> tuple[_Fields, int]: ...
def describe_blocks(
    input: _Fields, samples: int, band: _Fields, request: _Fields, product: int, /
) -> tuple[_Fields, int]: ...
def reduce_recording(
    context: Context, recording: Recording, request: _Fields, listener: Listener, /
) -> None: ...
def reduce_blocks(
    context: Context, input: _Fields, blocks: Iterator[object], request: _Fields, listener: Listener, /
) -> None: ...
def write_files(
    context: Context, recording: Recording, request: _Fields, options: _Fields, listener: Listener, /
) -> None: ...
def simulate(
    context: Context, stem: bytes, shape: _Fields, sky: _Fields, tones: bytes, listener: Listener, /
) -> None: ...
def open_filterbank(path: bytes, listener: Listener, /) -> tuple[Filterbank, _Fields, int]: ...
def read_filterbank(file: Filterbank, box: _Fields, values: object, /) -> None: ...
