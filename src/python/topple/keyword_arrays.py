"""Keywords whose values are data, such as radius=array, which join the source's own arrays."""

from __future__ import annotations

import difflib
import itertools
from typing import Any, Iterable, Iterator, Mapping

import numpy as np

from .flags import Flag
from .sources import array_of, frames_of, rank, record_of
from .stream import Frame

# Arrays of which one number or word will do. Any other such keyword is taken for a flag.
SINGLE_VALUES = {"cell", "color", "diameter", "fixed", "mass", "periodic", "shape"}


def _is_data(keyword: str, value: Any, flags: Mapping[str, Flag]) -> bool:
    if keyword in SINGLE_VALUES and keyword not in flags:
        return True
    if rank(value) == 0 or isinstance(value, Mapping) or len(value) == 0:
        return False
    flag, is_list = flags.get(keyword), isinstance(value, (list, tuple))
    has_words = is_list and isinstance(value[0], str)
    if flag is None:
        # A misspelt flag must not pass for a value that nothing uses.
        names = [name for name, other in flags.items() if other.placeholder]
        is_pair = isinstance(value, tuple) and len(value) == 2
        return not is_pair and not difflib.get_close_matches(keyword, names, cutoff=0.8)
    if flag.placeholder.startswith("EXPR"):
        return flag.placeholder == "EXPR" or not has_words
    # These are both a flag and the name of an array.
    if keyword == "size":
        return rank(value) > 1 or len(value) == 3
    if keyword == "time":
        return len(value) != 2
    if keyword == "type":
        return not (has_words and "=" in value[0]) and not isinstance(next(iter(value)), Mapping)
    if keyword == "mesh":
        return not is_list
    return keyword in ("radius", "bonds") or not flag.placeholder


def _value_name(keyword: str) -> str:
    return "value" if keyword == "color_by" else f"{keyword}_value"


def _check_values(frame: Frame, arrays: Mapping[str, Any]) -> Frame:
    """The program would take an array of another length for a vector, and miss only its name."""
    shape = np.shape(frame.get("position", ()))[:-1] if arrays else ()
    for name, array in arrays.items():
        keyword = "color_by" if name == _value_name("color_by") else name.removesuffix("_value")
        fits = array.shape in (shape, shape[-1:], shape[:1], (1, *shape[-1:]), (*shape[:1], 1))
        if shape and keyword != name and not fits:
            raise ValueError(f"{keyword} has the shape {array.shape}, but the bodies {shape}")
    return frame


def take_arrays(keywords: dict[str, Any], flags: Mapping[str, Flag]) -> dict[str, Any]:
    """Removes the data from the keywords. A flag that takes an expression gets its array's name."""
    arrays = {}
    for keyword, value in list(keywords.items()):
        if not _is_data(keyword, value, flags):
            continue
        del keywords[keyword]
        if value is None:
            continue
        name, array = keyword, array_of(keyword, value)
        if keyword in flags and flags[keyword].placeholder.startswith("EXPR"):
            name = _value_name(keyword)
            is_condition = keyword in ("select", "highlight", "center")
            if is_condition and array.dtype.kind != "b":  # indices would pass for truth values
                raise TypeError(f"{keyword} takes True or False for each body, not {array.dtype}")
            keywords[keyword] = f"{name} == 1" if is_condition else name
        arrays[name] = array
    return arrays


def _has_frame_axis(name: str, array: Any, frame: Frame) -> bool:
    if name in ("time", "step"):
        return bool(array.ndim)
    if name in ("bonds", "faces", "cell"):
        return bool(array.ndim == 3)
    position = frame.get("position", max(frame.values(), key=rank))
    bodies = len(position) if rank(position) else 0
    is_vector_of_each = array.ndim == 2 and len(array) == bodies <= 4
    return array.ndim > 1 and array.shape[1] == bodies and not is_vector_of_each


def _with_arrays(frames: Iterator[Frame], arrays: Mapping[str, Any]) -> Iterator[Frame]:
    """An array with a frame axis is dealt out to the frames."""
    first = next(frames)
    dealt = {name: array for name, array in arrays.items() if _has_frame_axis(name, array, first)}
    count = 0
    for count, frame in enumerate(itertools.chain([first], frames), 1):
        for name, array in dealt.items():
            if len(array) < count:
                raise ValueError(f"{name} has {len(array)} frames, but the source has more")
        yield {**frame, **arrays, **{name: array[count - 1] for name, array in dealt.items()}}
    for name, array in dealt.items():
        if len(array) > count:
            raise ValueError(f"{name} has {len(array)} frames, but the source has {count}")


def records_of(source: Any, arrays: Mapping[str, Any]) -> Iterable[Frame]:
    record = record_of(source)
    if record is not None:
        return [{**_check_values(record, arrays), **arrays}]
    return _with_arrays(frames_of(source), arrays) if arrays else frames_of(source)
