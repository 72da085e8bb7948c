"""DCD trajectories, whose headers hold a time step even if their writers knew none."""

from __future__ import annotations

import os
from typing import Any, Iterator, Optional

from . import CutShort, Frame, InputFile

AKMA_PICOSECONDS = 0.04888821
UNITLESS_WRITERS = ("lammps", "hoomd")


def dcd_length_unit(reader: Any) -> Optional[str]:
    remarks = reader._file.header["remarks"].lower()
    return None if any(writer in remarks for writer in UNITLESS_WRITERS) else "\u00c5"


def dcd_clock(reader: Any, index: int) -> Frame:
    header = reader._file.header
    step = header["istart"] + index * header["nsavc"]
    picoseconds = float(f"{header['delta'] * AKMA_PICOSECONDS:.6g}")
    # VMD and MDTraj write a step of 1, and MDAnalysis one of 1 ps unless it is told another.
    is_made_up = header["delta"] == 1 or picoseconds == 1 or not 1e-9 < picoseconds < 1e9
    if header["nsavc"] < 1 or (is_made_up and header["nsavc"] == 1):
        return {}
    if is_made_up or not dcd_length_unit(reader):
        return {"step": step}
    return {"step": step, "time": float(f"{step * picoseconds:.12g}"), "time_unit": "ps"}


def is_whole(reader: Any, path: str) -> bool:
    """The reader counts only whole frames. The first is the largest if some atoms are fixed."""
    dcd = reader._file
    size = dcd._header_size + dcd._firstframesize + (len(reader) - 1) * dcd._framesize
    return bool(size == os.path.getsize(path))


def read(file: InputFile) -> Iterator[Frame]:
    from MDAnalysis.coordinates.DCD import DCDReader

    from .mdanalysis import motion_of

    with DCDReader(file.path) as reader:
        file.expect(len(reader))
        # Iterating would take a damaged frame for the end.
        for index in range(len(reader)):
            yield {
                **motion_of(reader[index]), **dcd_clock(reader, index),
                "length_unit": dcd_length_unit(reader),
            }
        if not is_whole(reader, file.path):
            raise CutShort
