"""The converter: it reads other formats through their own libraries, and writes the array stream.

The program recognises a format (io/trajectory/other_formats.c), and runs this package as a child.
A reader is a module here with `read(file: InputFile) -> Iterator[Frame]`.
"""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any, Callable, Dict

Frame = Dict[str, Any]


class ConversionError(Exception):
    """Says what is wrong with the file, whose name is put in front."""


class CutShort(ConversionError):
    """The file ends within a frame. The whole frames before that may still be used."""

    def __str__(self) -> str:
        return "the file is cut short"


@dataclass
class InputFile:
    path: str  # a link or an unpacked copy, with a plain name and the format's extension
    name: str = ""  # as the user gave it
    format: str = ""  # the library's name for it
    is_topology: bool = False  # only its first frame is used, which needs no positions
    folder: str = ""  # where it really is, for the files that it names
    send: Callable[[str, str], None] = lambda kind, text: None
    series: dict[str, Any] = field(default_factory=dict)  # a reader's, from file to file
    expected_frames: int = 0

    def expect(self, frames: int) -> None:
        self.expected_frames = frames

    def warn(self, text: str) -> None:
        self.send("warning", f"{self.name}: {text}")

    def note(self, text: str) -> None:
        self.send("note", f"{self.name}: {text}")

    def include(self, name: str, folder: str) -> str:
        """The path of a file that this one names. No output may then replace it."""
        path = os.path.join(folder, name)
        if not os.path.exists(path):  # written on Windows?
            path = os.path.join(folder, name.replace("\\", "/"))
        if not os.path.isfile(path):
            raise ConversionError(f"it names {name}, which is missing")
        self.send("input", path)
        return path
