"""The program's commands, as functions.

A source is a path or a list of paths; a scene as a dict; an array of positions; a dict of arrays;
a DataFrame; ASE atoms; an MDAnalysis universe or atom group; any iterable of frames; or the result
of `simulate` or `load`. Keywords are the command's flags, or further arrays.
"""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path
from typing import Any, Optional, TypeVar, Union

import numpy as np

from .call import Call, path_of
from .results import Comparison, Keyframes, Movie, Picture, Result, Run, TemporaryFolder
from .sources import is_a, is_path, runs_in

Output = Optional[Union[str, "os.PathLike[str]"]]
Made = TypeVar("Made", bound=Result)

CELL_SIZE = "960x540"  # as wide as a notebook's cell, and a quarter of the work of 1920x1080


def _make(call: Call, kind: type[Made], output: Output, name: str, *words: str) -> Made:
    """With no output, the result is a temporary file of this name."""
    path = call.staging.path / name if output is None else Path(path_of(output))
    call.keywords["output"] = str(path)
    is_for_cell = output is None and call.keywords.get("quality") in (None, "draft")
    if is_for_cell and call.command in ("movie", "render"):
        call.variables["TOPPLE_DEFAULT_SIZE"] = CELL_SIZE
    call.run(*words)
    result = kind(path)
    if kind is Movie:
        with contextlib.suppress(ValueError):  # a device has no frames beside it
            result.info  # read now, since the frames may go
    if output is None:
        result._temporary = TemporaryFolder()
        result._path = Path(shutil.move(str(path), result._temporary.path))
    return result


def movie(source: Any, output: Output = None, **flags: Any) -> Movie:
    """Makes an .mp4, .webm or .gif. `topple movie --help` lists the flags."""
    with Call("movie", flags) as call:
        call.add_source(source)
        # The program would keep arrays in NAME.tpk, and then refuse to replace that only copy.
        if (call.has_records or output is None) and flags.get("runs") is None:
            call.keywords["runs"] = call.staging.path / "runs"
        name = "movie.webm" if flags.get("codec") == "vp9" else "movie.mp4"
        return _make(call, Movie, output, name)


def render(source: Any, output: Output = None, **flags: Any) -> Picture:
    """Draws one .png, or a folder of frames. `topple render --help` lists the flags."""
    with Call("render", flags) as call:
        call.add_source(source)
        is_folder = flags.get("frames") is not None or flags.get("shard") is not None
        return _make(call, Picture, output, "frames" if is_folder else "picture.png")


def figure(kind: str, source: Any, output: Output = None, **flags: Any) -> Picture:
    """Draws a strip, strobe, plot, histogram or sdf of a source, or of a list of them."""
    if not isinstance(kind, str):
        raise TypeError('a figure\'s kind comes first, as in topple.figure("plot", source)')
    with Call("figure", flags) as call:
        runs = runs_in(source)
        if len(runs) == 1:
            call.add_source(runs[0])
        else:
            call.inputs += map(call.stage, runs)
        return _make(call, Picture, output, "figure.png", kind)


def simulate(source: Any, output: Output = None, **flags: Any) -> Keyframes:
    """Simulates a scene, or imports any other source, into a .tpk file."""
    with Call("simulate", flags) as call:
        call.add_source(source)
        return _make(call, Keyframes, output, "run.tpk")


def load(source: Any, **flags: Any) -> Run:
    """Gives a run as arrays, those of `topple export -o FILE.npz`. A scene is simulated."""
    with Call("export", flags) as call:
        call.add_source(source)
        path = call.keywords["output"] = call.staging.path / "run.npz"
        call.run()
        with np.load(path) as arrays:
            run = Run(arrays)
        if "mesh" in run and "mesh_scale" in run:  # the files are named from the export's folder
            names, rows = np.unique(run["mesh"], return_inverse=True)
            files = [path.parent / name for name in names]
            moved = [str(file.resolve()) if file.is_file() else n for n, file in zip(names, files)]
            run["mesh"] = np.array(moved)[rows]
        return run


def _is_picture(value: Any) -> bool:
    if is_path(value):
        return path_of(value).lower().endswith(".png")
    return is_a(value, "PIL.Image", "Image") or getattr(value, "dtype", None) == np.uint8


def compare_as(are_pictures: bool, reference: Any, new: Any, **flags: Any) -> Comparison:
    with Call("compare", {**flags, "json": True}) as call:
        for name, side in ("reference", reference), ("new", new):
            call.inputs.append(call.stage_picture(side, name) if are_pictures else call.stage(side))
        return Comparison(call.run())


def compare(reference: Any, new: Any, **flags: Any) -> Comparison:
    """Compares two pictures, two folders of them, or two runs. The result is true if they pass.

    An array holds pixels if either side is a .png, a Pillow image or 8-bit; otherwise positions.
    """
    return compare_as(_is_picture(reference) or _is_picture(new), reference, new, **flags)
