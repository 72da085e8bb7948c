"""Saves pixels as a PNG, which is all that `compare` reads, with no imaging library."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .sources import is_a
from .stream import as_array

COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels


def _pixels(image: Any) -> Any:
    """Big-endian, shaped (height, width, channels)."""
    if is_a(image, "PIL.Image", "Image") and image.mode not in ("L", "I;16"):
        image = image.convert("RGBA")
    array = as_array("a picture", image)
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] not in COLOR_TYPES or not array.size:
        raise ValueError(f"a picture is (height, width, 1 to 4 channels), not {np.shape(image)}")
    if array.dtype.kind == "u" and array.itemsize == 2:
        return array.astype(">u2")
    levels = np.rint(array * 255.0) if array.dtype.kind in "fb" else array
    if not (levels.min() >= 0 and levels.max() <= 255):
        raise ValueError("a picture's values are floats from 0 to 1, or whole numbers to 255")
    return levels.astype(np.uint8)


def save_png(image: Any, path: Path) -> None:
    pixels = _pixels(image)
    height, width, channels = pixels.shape
    header = struct.pack(">IIBB3x", width, height, 8 * pixels.itemsize, COLOR_TYPES[channels])
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows, 1), b"IEND"):
            file.write(struct.pack(">I", len(chunk) - 4) + chunk)
            file.write(struct.pack(">I", zlib.crc32(chunk)))
