"""VTK files: data sets, and the files that list them as pieces, parts or moments."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Iterator, NamedTuple
from xml.etree import ElementTree

import numpy as np

from . import ConversionError, Frame, InputFile
from .vtk_arrays import check, join_pieces
from .vtk_cells import DataSet
from .vtk_frame import FrameMaker
from .vtk_libraries import read_data_set

MAX_NESTING = 4


class Member(NamedTuple):
    path: str
    folder: str  # of the files that it names
    name: str = ""  # in the file that lists it
    label: str = ""
    time: float | None = None


def kind_of(path: str) -> str:
    """The type of an XML file; or else legacy or series."""
    with open(path, "rb") as file:
        start = file.read(4096)
    if start.lstrip().startswith(b"# vtk DataFile"):
        return "legacy"
    if start.lstrip().startswith(b"{"):
        return "series"
    found = re.search(rb"""<VTKFile[^>]*\stype=["'](\w+)["'][^>]*>""", start)
    if not found:
        raise ConversionError("it lacks a VTK file's header" if start else "it is empty")
    return found[1].decode()


def members_of(parent: Member, kind: str, file: InputFile) -> list[Member]:
    entries: list[tuple[Any, Any, Any]]
    if kind == "series":
        with open(parent.path, "rb") as text:
            entries = [(e["name"], "", e.get("time")) for e in json.load(text)["files"]]
    else:
        entries = [
            (e.get("file") or e.get("Source"), e.get("name") or e.get("group"), e.get("timestep"))
            for e in ElementTree.parse(parent.path).iter()
            if e.tag in ("DataSet", "Piece") and (e.get("file") or e.get("Source"))
        ]
    members = []
    for index, (name, label, time) in enumerate(entries):
        path = file.include(name, parent.folder)
        time = index if kind == "series" and time is None else time
        moment = None if time in (None, "") else float(time)
        members.append(Member(path, os.path.dirname(path), name, label or "", moment))
    return members


def read_parts(member: Member, file: InputFile, depth: int = 0) -> list[tuple[str, DataSet]]:
    if depth > MAX_NESTING:
        raise ConversionError("its files name each other in a circle")
    prefix = f"{member.name}: " if member.name else ""
    try:
        kind = kind_of(member.path)
        is_parallel = kind.startswith("P") and kind != "PolyData"
        if not (is_parallel or kind in ("Collection", "vtkMultiBlockDataSet", "series")):
            data = read_data_set(member.path, kind == "legacy", lambda t: file.warn(prefix + t))
            return [(member.label, check(data))]
        members = members_of(member, kind, file)
        parts = [part for inner in members for part in read_parts(inner, file, depth + 1)]
    except ConversionError as error:
        raise ConversionError(f"{prefix}{error}") from None
    if is_parallel and parts:
        return [(member.label, join_pieces([data for _, data in parts]))]
    return parts


def stated_time(data: DataSet) -> float | None:
    for name, array in data.field_data.items():
        if name.lower() in ("time", "timevalue") and np.size(array) == 1:
            return float(np.ravel(array)[0]) if np.asarray(array).dtype.kind in "iuf" else None
    return None


def read(file: InputFile) -> Iterator[Frame]:
    whole = Member(file.path, file.folder)
    kind = kind_of(file.path)
    moments: dict[float | None, list[Member]] = {}
    for member in members_of(whole, kind, file) if kind in ("Collection", "series") else [whole]:
        moments.setdefault(member.time, []).append(member)
    # Parts with no time are there throughout.
    lasting = [part for member in moments.pop(None, []) for part in read_parts(member, file)]
    maker = file.series.setdefault("maker", FrameMaker(not file.is_topology))
    file.expect(len(moments) or 1)
    for time in sorted(moments, key=lambda moment: moment or 0) or [None]:
        # A run that was restarted may list a file twice.
        members = {member.path: member for member in moments.get(time, [])}.values()
        parts = [part for member in members for part in read_parts(member, file)] + lasting
        if not parts:
            return
        labels = [label or f"part{index}" for index, (label, _) in enumerate(parts)]
        frame = maker.make([data for _, data in parts], labels)
        yield {**frame, "time": stated_time(parts[0][1]) if time is None else time}
