"""Frames from MDAnalysis: of a live universe, and of the formats that need no more than that."""

from __future__ import annotations

import io
import re
from typing import Any, Iterator

import MDAnalysis
import numpy as np
from MDAnalysis.coordinates.core import get_reader_for
from MDAnalysis.lib.util import NamedStream

from . import ConversionError, Frame, InputFile
from .dcd import dcd_clock, dcd_length_unit
from .topology import topology_of

ANGSTROM = "\u00c5"
UNITLESS_FORMATS = ["DATA", "GSD", "LAMMPS", "LAMMPSDUMP"]
TOPOLOGY_FORMATS = ["PSF", "TPR", "TOP"]


def text_stream(text: str, format: str) -> Any:
    return NamedStream(io.StringIO(text), f"frame.{format.lower()}")


def shortest_decimal(time: float) -> float:
    """0.1 for the 0.100000001 that it becomes in single precision."""
    return float(str(np.float32(time))) if np.float32(time).item() == time else float(time)


def motion_of(timestep: Any, rows: Any = slice(None)) -> Frame:
    frame = {"position": timestep.positions[rows]}
    if timestep.has_velocities:
        frame["velocity"] = timestep.velocities[rows]
    if timestep.has_forces:
        frame["force"] = timestep.forces[rows]
    has_cell = timestep.dimensions is not None
    frame["cell"] = timestep.triclinic_dimensions if has_cell else np.zeros((3, 3))
    return frame


def clock_of(reader: Any) -> Frame:
    """The time that the file states. Where it has none, MDAnalysis makes up 1 ps a frame."""
    timestep = reader.ts
    if reader.format == "DCD":
        return dcd_clock(reader, timestep.frame)
    is_made_up = timestep.data.get("dt", 1) == 1 and (
        "time" not in timestep.data or reader.format in ("MEMORY", "LAMMPSDUMP", "CHAIN")
        and timestep.time in (timestep.frame, timestep.data.get("step"))
    )
    clock = {"step": timestep.data.get("step")}
    if is_made_up:
        return clock
    return {**clock, "time": shortest_decimal(timestep.time), "time_unit": "ps"}


def state_of(group: Any) -> Frame:
    reader = group.universe.trajectory
    frame = {**motion_of(reader.ts, group.ix), **clock_of(reader)}
    frame["source_format"] = "MDAnalysis"
    if reader.format == "DCD":
        frame["length_unit"] = dcd_length_unit(reader)
    elif reader.format not in UNITLESS_FORMATS:
        frame["length_unit"] = ANGSTROM
    if any(remark.startswith("290") for remark in getattr(reader, "remarks", [])):
        frame["periodic"] = False  # a PDB entry's crystal symmetry
    return frame


def frame_of(atoms: Any) -> Frame:
    """A universe or an atom group, as it is now."""
    return {**topology_of(atoms.atoms), **state_of(atoms.atoms)}


def frames_of(atoms: Any) -> Iterator[Frame]:
    """Every frame of a universe or an atom group, which may be an updating one."""
    group = atoms if hasattr(atoms, "positions") else atoms.atoms
    trajectory = group.universe.trajectory
    start, members = trajectory.ts.frame, None
    try:
        # Iterating reads a lone frame again, which would undo the caller's changes to it.
        for timestep in trajectory if len(trajectory) > 1 else [trajectory.ts]:
            if timestep.has_positions and len(group):
                is_same = members is not None and np.array_equal(group.ix, members)
                members = group.ix
                yield state_of(group) if is_same else frame_of(group)
    finally:
        if len(trajectory) > 1:
            trajectory[start]


def read_netcdf(file: InputFile) -> Iterator[Frame]:
    with get_reader_for(file.path, format=file.format)(file.path) as reader:
        file.expect(len(reader))
        for timestep in reader:
            yield {**motion_of(timestep), **clock_of(reader), "length_unit": ANGSTROM}


def open_universe(file: InputFile) -> Any:
    if file.format == "MOL2":  # MDAnalysis refuses the zeros that Sybyl writes for no charges
        with open(file.path, errors="replace") as lines:
            text = lines.read()
        if re.search(r"@<TRIPOS>ATOM\s+(\S+[ \t]+){8}\S", text):
            return MDAnalysis.Universe(text_stream(text.replace("NO_CHARGES", "USER"), "MOL2"))
    try:
        return MDAnalysis.Universe(file.path, topology_format=file.format)
    except ValueError as error:
        if "tpx version" not in str(error):
            raise
        raise ConversionError(
            f"MDAnalysis {MDAnalysis.__version__} cannot read this version of TPR; upgrade it, or "
            "give a GRO or PDB file of the same atoms") from None


def read(file: InputFile) -> Iterator[Frame]:
    if file.format == "NCDF":
        yield from read_netcdf(file)
    elif file.format in TOPOLOGY_FORMATS:
        yield topology_of(open_universe(file).atoms)
    else:
        for frame in frames_of(open_universe(file)):
            del frame["source_format"]
            yield frame
