"""The imaging job: from an observatory's files to images, and from models back into the files."""

import tempfile
from collections.abc import Callable, Iterable
from typing import Any, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from .. import _contexts, _native
from .._listener import Listener
from .._options import chosen
from ._keywords import Imaging, Mapped, Name, Request, Selection, text
from ._results import (
    Beam,
    Description,
    End,
    JobProgress,
    JobSummary,
    Kind,
    Samples,
    SkyImage,
    Stage,
    Synthesis,
)

_KINDS: tuple[Kind, ...] = get_args(Kind)
_STAGES: tuple[Stage, ...] = get_args(Stage)

OnProgress = Callable[[JobProgress], object]


class _Collector(Listener):
    def __init__(self, progress: OnProgress | None, kinds: Iterable[Kind] = (), channels: int = 1) -> None:
        super().__init__()
        self._on_progress, self._channels = progress, channels
        numbers = {kind: number for number, kind in enumerate(_KINDS)}
        self.kept = {chosen("keep", kind, numbers) for kind in kinds}
        self.images: dict[tuple[Kind, int | None, str], SkyImage] = {}

    def stage(self, stage: int, *rest: Any) -> None:
        if self._on_progress is not None:
            self._on_progress(JobProgress(_STAGES[stage], *rest))

    def place(self, kind: int, channel: int, fields: tuple[Any, ...]) -> NDArray[np.float32] | None:
        if kind not in self.kept:
            return None
        shape, stokes, beam, rest = fields
        image = SkyImage(
            np.empty(shape, np.float32), "IQUV"[stokes.bit_length() - 1], beam and Beam(*beam), *rest
        )
        if channel >= 0:
            self.images[_KINDS[kind], channel, image.stokes] = image
        if channel < 0 or self._channels == 1:
            self.images[_KINDS[kind], None, image.stokes] = image
        return image.pixels


def _run(
    request: Request,
    out: bytes | None,
    listener: _Collector,
    device: str,
    threads: int | None,
    memory: int | None,
    communicator: object,
) -> JobSummary:
    """It predicts unless `out` is None."""
    context = _contexts.named(device, threads, memory, communicator)
    fields = _native.run_job(
        context, request.fields, out is not None, out or b"", listener, bool(listener.kept)
    )
    samples, beam, end, place, seconds, rest = fields
    return JobSummary(
        Samples(*samples),
        beam and Beam(*beam),
        get_args(End)[end],
        "gpu" if place == _contexts.GPU else "cpu",
        dict(zip(_STAGES, seconds, strict=True)),
        *rest,
    )


def synthesise(
    paths: Name | Iterable[Name],
    *,
    name: Name | None = None,
    keep: Kind | Iterable[Kind] = _KINDS,
    update_model: bool = False,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    communicator: object = None,
    progress: OnProgress | None = None,
    **options: Unpack[Imaging],
) -> Synthesis:
    """Images and cleans UVFITS files, UVH5 files or Measurement Sets, as the command does.

    It writes the command's files only with a `name`, and MODEL_DATA only with `update_model`. `keep` names
    the kinds of image that come back as arrays."""
    request = Request(paths, options, Imaging.__optional_keys__)
    if update_model and not (options.get("niter") and (options.get("mgain") or 1) < 1):
        raise ValueError("update_model needs major cycles: niter above 0, and mgain below 1")
    request.fields["keep_model_column"] = not update_model
    if name is not None:
        request.fields["name"] = text("name", name)
    else:
        request.fields.setdefault("scratch_folder", tempfile.gettempdirb())
    listener = _Collector(
        progress, [keep] if isinstance(keep, str) else keep, options.get("channels_out") or 1
    )
    summary = _run(request, None, listener, device, threads, memory, communicator)
    return Synthesis(listener.images, summary, listener.files)


def predict(
    paths: Name | Iterable[Name],
    name: Name,
    out: Name | None = None,
    *,
    device: str = "auto",
    threads: int | None = None,
    memory: int | None = None,
    communicator: object = None,
    progress: OnProgress | None = None,
    **options: Unpack[Mapped],
) -> JobSummary:
    """From the model images of `name` into each Measurement Set's MODEL_DATA, or into `out`, a copy of the
    one UVFITS file."""
    request = Request(paths, options, Mapped.__optional_keys__)
    request.fields["name"] = text("name", name)
    return _run(request, text("out", out or ""), _Collector(progress), device, threads, memory, communicator)


def describe(paths: Name | Iterable[Name], **selection: Unpack[Selection]) -> Description:
    """What the files hold, with a suggested scale and size. It reads the coordinates, but not the data."""
    request = Request(paths, selection, Selection.__optional_keys__)
    return Description(*_native.describe_visibilities(_contexts.named("cpu", None, None), request.fields))
