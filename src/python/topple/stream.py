"""Writes the array stream, by which frames reach the program.

A record is a .npy array of names, and then a .npy array for each name. The program checks them.
"""

from __future__ import annotations

from typing import IO, Any, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

Frame = Mapping[str, Any]


def as_array(name: str, value: Any) -> NDArray[Any]:
    """The value as an array that needs no pickle. Bytes are a file's contents."""
    if isinstance(value, (bytes, bytearray)):
        return np.frombuffer(value, np.uint8)
    if hasattr(value, "detach"):  # a PyTorch tensor, which may have a gradient or be on a GPU
        value = value.detach().cpu()
    if hasattr(value, "filled") and np.any(value.mask):  # a masked array
        value = value.astype(float).filled(np.nan)
    try:
        array = np.asarray(value)
        if array.dtype.kind in "OT":  # Python's own strings or numbers
            array = np.asarray(array.tolist())
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length") from None
    if array.dtype.hasobject:
        raise TypeError(f"{name} must hold only numbers or only strings")
    return array


def write_array(file: IO[bytes], array: NDArray[Any]) -> None:
    """As numpy.save does, which however fails on a buffered pipe."""
    npy: Any = np.lib.format  # it has no annotations
    header = {"descr": npy.dtype_to_descr(array.dtype), "fortran_order": False}
    npy.write_array_header_1_0(file, {**header, "shape": array.shape})
    # An array that must be rearranged is copied a frame at a time.
    for part in list(array) if array.ndim > 2 and not array.flags.c_contiguous else [array]:
        if part.nbytes:
            file.write(np.ascontiguousarray(part).reshape(-1).view(np.uint8).data)


def write_record(file: IO[bytes], frame: Frame) -> None:
    """Writes one frame, or several that are stacked. Arrays that are None are left out."""
    arrays = {
        str(name): as_array(name, value) for name, value in frame.items() if value is not None
    }
    for array in (np.array(list(arrays), dtype=str), *arrays.values()):
        write_array(file, array)


def write_stream(file: IO[bytes], frames: Iterable[Frame]) -> None:
    """Writes each frame before it asks for the next, so that they may share their arrays."""
    for frame in frames:
        write_record(file, frame)
    file.flush()
