"""Tells the kinds of source apart, and gives those that hold arrays as frames for the stream."""

from __future__ import annotations

import inspect
import itertools
import os
import sys
from typing import Any, Iterable, Iterator, Mapping

import numpy as np

from .stream import Frame, as_array
from .tables import column_of, columns_of


def is_a(value: Any, module: str, name: str) -> bool:
    """Imports nothing: whoever has such a value has already imported its library."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_path(value: Any) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def is_scene(value: Any) -> bool:
    """A scene has bodies or sections, where arrays have only numbers and strings."""

    def is_section(item: Any) -> bool:
        return isinstance(item[0] if isinstance(item, (list, tuple)) and item else item, Mapping)

    if not isinstance(value, dict) or any(getattr(item, "ndim", 0) > 1 for item in value.values()):
        return False
    return "bodies" in value or any(map(is_section, value.values()))


def rank(value: Any) -> int:
    """The number of axes, going by a list's first item."""
    if isinstance(value, (list, tuple)):
        return 1 + (rank(value[0]) if value else 0)
    return int(getattr(value, "ndim", 0))


def is_universe(value: Any) -> bool:
    return is_a(value, "MDAnalysis", "Universe") or is_a(value, "MDAnalysis", "AtomGroup")


def runs_in(value: Any) -> list[Any]:
    """The items of a list of whole runs. Anything else, such as a list of frames, is one run."""
    if not isinstance(value, (list, tuple)):
        return [value]
    if not value:
        return []
    first = value[0]
    if is_a(first, "ase", "Atoms"):
        are_frames = True
    elif isinstance(first, Mapping):
        are_frames = not is_scene(first) and all(rank(array) < 3 for array in first.values())
    elif isinstance(first, (list, tuple)):
        are_frames = len(runs_in(first)) == 1 and rank(first) < 3 and not _holds_objects(first)
    else:
        are_frames = hasattr(first, "__array__") and not hasattr(first, "columns")
        are_frames = are_frames and rank(first) < 3
    return [value] if are_frames else list(value)


def _holds_objects(items: Any) -> bool:
    return bool(items) and (isinstance(items[0], Mapping) or is_a(items[0], "ase", "Atoms"))


def array_of(name: str, value: Any) -> Any:
    return as_array(name, column_of(value) if is_a(value, "pandas", "Series") else value)


def record_of(value: Any) -> Frame | None:
    """The named arrays of something that holds them all at once, or else None."""
    if is_a(value, "pandas", "DataFrame"):
        return columns_of(value)
    if isinstance(value, Mapping):
        return {
            name: column_of(array) if is_a(array, "pandas", "Series") else array
            for name, array in value.items()
        }
    names = getattr(getattr(value, "dtype", None), "names", None)
    if names:
        return {name: value[name] for name in names}
    if isinstance(value, tuple) and len(set(map(rank, value))) > 1:
        raise TypeError('give several arrays as a dict, such as {"time": t, "position": x}')
    if hasattr(value, "__array__") or (
        isinstance(value, (list, tuple)) and value and _is_point(value[0])
    ):
        return {"position": value}
    return None


def _is_point(value: Any) -> bool:
    return rank(value) == 1 and len(value) > 0 and np.isscalar(value[0]) or np.isscalar(value)


def _frame_of(value: Any) -> Frame:
    if is_universe(value):
        from .convert import mdanalysis

        return mdanalysis.frame_of(value.atoms)
    if is_path(value):
        raise TypeError("give a file as its path, and a series of files as a list of paths")
    record = None if is_scene(value) else record_of(value)
    if record is None:
        raise TypeError(
            "a frame must be an array, a dict of arrays, a DataFrame, ASE atoms or MDAnalysis "
            f"atoms, not a {type(value).__name__}"
        )
    return record


def frames_of(source: Any) -> Iterator[Frame]:
    """The frames of a source that has no record. Each is read before the next is asked for."""
    if is_universe(source):
        from .convert import mdanalysis

        yield from mdanalysis.frames_of(source)
        return
    if is_a(source, "ase", "Atoms"):
        source = [source]
    if inspect.isgeneratorfunction(source):
        raise TypeError("the source is a generator function: call it, as in frames()")
    if not hasattr(source, "__iter__") and not hasattr(source, "__getitem__"):
        raise TypeError(
            f"a source must be a path, a scene, arrays or frames, not a {type(source).__name__}"
        )
    items = iter(source)
    for first in items:
        everything: Iterable[Any] = itertools.chain([first], items)
        if is_a(first, "ase", "Atoms"):
            from .convert import atoms

            yield from atoms.frames_of(everything)
        else:
            yield from map(_frame_of, everything)
        return
    raise ValueError("the source has no frames; a generator can be used only once")
