"""GROMACS's XTC, TRR and GRO files, in their own nanometres and picoseconds."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from typing import Any, Iterator

import MDAnalysis
import numpy as np
from MDAnalysis.coordinates.GRO import GROReader
from MDAnalysis.lib.formats.libmdaxdr import TRRFile, XTCFile

from . import ConversionError, CutShort, Frame, InputFile
from .mdanalysis import motion_of, shortest_decimal, text_stream
from .topology import topology_of

UNITS = {"length_unit": "nm"}


def title_clock(title: str) -> Frame:
    """trjconv ends a frame's title with such as "t=  10.00000 step= 5000"."""
    time = re.search(r"\bt= *(-?\d+\.?\d*(?:[eE][-+]?\d+)?)", title)
    step = re.search(r"\bstep= *(\d+)", title)
    return {
        **({"time": float(time[1]), "time_unit": "ps"} if time else {}),
        **({"step": int(step[1])} if step else {}),
    }


def xdr_records(xdr: Any, size: int) -> Iterator[Any]:
    """The library takes a frame that it cannot read for the end, so this counts the bytes."""
    largest = 0
    for number in itertools.count(1):
        start = xdr._bytes_tell()
        if start == size:
            return
        try:
            record = xdr.read()
        except (StopIteration, OSError):
            if xdr._bytes_tell() >= size or size - start < largest:
                raise CutShort from None
            raise ConversionError(f"frame {number} is damaged, at byte {start}") from None
        largest = max(largest, xdr._bytes_tell() - start)
        yield record


def saves_every_velocity(path: str) -> bool:
    """A TRR file may save velocities and forces less often than positions."""
    with TRRFile(path) as xdr, contextlib.suppress(CutShort):
        return all(r.hasv for r in xdr_records(xdr, os.path.getsize(path)) if r.hasx)
    return True


def read_xdr(file: InputFile) -> Iterator[Frame]:
    is_trr = file.format == "TRR"
    velocity = "velocity" if is_trr and saves_every_velocity(file.path) else "saved_velocity"
    with (TRRFile if is_trr else XTCFile)(file.path) as xdr:
        missing = np.full((xdr.n_atoms, 3), np.nan, np.float32)
        frame: Frame = {}
        for record in xdr_records(xdr, os.path.getsize(file.path)):
            if is_trr and not record.hasx:
                continue
            frame = dict.fromkeys(frame.keys() & {velocity, "force"}, missing)
            if is_trr and record.hasv:
                frame[velocity] = record.v
            if is_trr and record.hasf:
                frame["force"] = record.f
            yield {
                "position": record.x, "cell": record.box, **dict(sorted(frame.items())), **UNITS,
                "step": record.step, "time": shortest_decimal(record.time), "time_unit": "ps",
            }


def gro_texts(path: str) -> Iterator[tuple[int, str]]:
    """Each frame's count of atoms and text. MDAnalysis reads only a file's first."""
    with open(path, errors="replace") as lines:
        for number, title in enumerate(lines, 1):
            count = next(lines, "")
            if not (title + count).strip():
                continue
            if not count.endswith("\n"):
                raise CutShort
            if not count.strip().isdigit():
                raise ConversionError(f"frame {number} has no count of atoms on its second line")
            rows = list(itertools.islice(lines, int(count) + 1))
            if len(rows) <= int(count) or not is_whole_box(rows[-1]):
                raise CutShort
            if not rows[-1].strip():  # as ASE writes for no cell
                rows[-1] = "0 0 0\n"
            yield int(count), "".join([title, count, *rows])


def is_whole_box(line: str) -> bool:
    decimals = [len(word.partition(".")[2]) for word in line.split()]
    return line.endswith("\n") or (len(decimals) in (3, 9) and decimals[-1] >= decimals[0])


def read_gro(file: InputFile) -> Iterator[Frame]:
    known = None
    for count, text in gro_texts(file.path):
        atoms = {}
        if count == known:
            reader = GROReader(text_stream(text, "GRO"), convert_units=False)
        else:
            universe = MDAnalysis.Universe(text_stream(text, "GRO"), convert_units=False)
            atoms, reader, known = topology_of(universe.atoms), universe.trajectory, count
        yield {**atoms, **motion_of(reader.ts), **title_clock(text[: text.index("\n")]), **UNITS}


def read(file: InputFile) -> Iterator[Frame]:
    return read_gro(file) if file.format == "GRO" else read_xdr(file)
