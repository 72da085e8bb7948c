"""PDB files, a model at a time: MDAnalysis alone stops at an END, and needs models to be alike."""

from __future__ import annotations

import re
from typing import Iterator

import MDAnalysis
from MDAnalysis.coordinates.PDB import PDBReader

from . import ConversionError, CutShort, Frame, InputFile
from .gromacs import title_clock
from .mdanalysis import ANGSTROM, motion_of, text_stream
from .topology import topology_of

ATOM_RECORDS = ("ATOM  ", "HETATM")
COORDINATES_END = 54


def without_stray_charge(line: str) -> str:
    """Old entries number their lines where the charge now is, which MDAnalysis refuses."""
    return line if line[79:80] in ("+", "-") else line[:78].rstrip() + "\n"


def models(path: str) -> Iterator[tuple[str, list[str]]]:
    """Each model's title and cell records, and its atoms' records."""
    header, atoms = "", list[str]()
    needs_end, previous_count, line = False, 0, ""
    with open(path, encoding="ascii", errors="replace") as lines:
        for line in lines:
            if line.startswith(ATOM_RECORDS):
                atoms.append(line)
                continue
            if atoms and line.startswith(("END", "MODEL")):
                yield header, atoms
                header, atoms, previous_count, needs_end = "", [], len(atoms), False
            if line.startswith(("TITLE", "CRYST1")):
                header += line
            needs_end |= line.startswith(("MODEL", "EXPDTA"))
    # Many programs write no END, so its absence alone shows nothing.
    shortest = min((len(atom.rstrip()) for atom in atoms[-9:-1]), default=COORDINATES_END)
    is_line_cut = atoms and line is atoms[-1] and not line.endswith("\n") and len(line) < shortest
    if is_line_cut or (needs_end and len(atoms) != previous_count) or (
        len(atoms) < previous_count and (atoms or header or needs_end)
    ):
        raise CutShort
    if atoms:
        yield header, atoms
    elif not previous_count:
        raise ConversionError("it has no ATOM or HETATM records")


def read(file: InputFile) -> Iterator[Frame]:
    path = file.path
    with open(path, encoding="ascii", errors="replace") as lines:
        records = [line for line in lines if line.startswith(("CONECT", "EXPDTA", "CRYST1"))]
    connections = "".join(dict.fromkeys(line for line in records if line.startswith("CONECT")))
    # An experiment's molecule is not wrapped into its crystal's cell, as a simulation's is.
    is_crystal = any(
        line.startswith("EXPDTA")
        or (line.startswith("CRYST1") and re.sub(r"\s", "", line[55:66]) not in ("", "1", "P1"))
        for line in records
    )
    known: list[str] = []
    for header, atoms in models(path):
        labels = [line[12:30] + line[COORDINATES_END:] for line in atoms]
        if labels == known:
            frame = {}
            reader = PDBReader(text_stream(header + "".join(atoms), "PDB"), n_atoms=len(atoms))
        else:
            text = "".join([header, *map(without_stray_charge, atoms), connections])
            universe = MDAnalysis.Universe(text_stream(text, "PDB"))
            frame, reader = topology_of(universe.atoms), universe.trajectory
            if len(labels) == len(known):  # serial numbers may carry on from model to model
                del frame["id"]
            known = labels
        motion = motion_of(reader.ts)
        if "CRYST1" not in header:
            del motion["cell"]
        yield {
            **frame, **motion, **title_clock(header), "length_unit": ANGSTROM,
            "periodic": not is_crystal,
        }
