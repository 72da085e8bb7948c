"""The Protein Data Bank's mmCIF files, through gemmi."""

from __future__ import annotations

from typing import Any, Iterator

import gemmi
import numpy as np

from . import ConversionError, Frame, InputFile
from .residues import with_marks

NAMES = ("position", "element", "name", "resname", "resid", "chain", "altloc", "bfactor",
         "occupancy")


def frame_of(model: Any) -> Frame:
    residues = [(chain.name, residue) for chain in model for residue in chain]
    rows = [
        (atom.pos.tolist(), "H" if atom.is_hydrogen() else atom.element.name, atom.name,
         residue.name, residue.seqid.num, chain, atom.altloc.strip("\0"),
         np.float32(atom.b_iso), np.float32(atom.occ))
        for chain, residue in residues for atom in residue
    ]
    atoms = {name: np.array(column) for name, column in zip(NAMES, zip(*rows))}
    numbers = np.repeat(np.arange(len(residues)), [len(residue) for _, residue in residues])
    return {"id": np.arange(len(rows)) + 1, **with_marks(atoms, numbers)}


def is_cut(path: str) -> bool:
    """The archive closes every table with a line that has only a #."""
    closes_tables, last = False, b""
    with open(path, "rb") as lines:
        for line in lines:
            last = line if line.strip() else last
            closes_tables |= line.rstrip(b"\r\n") == b"# "
    return closes_tables and last.startswith((b"ATOM", b"HETATM"))


def read(file: InputFile) -> Iterator[Frame]:
    if is_cut(file.path):
        raise ConversionError("the file is cut short, among its atoms")
    structure = gemmi.make_structure_from_block(gemmi.cif.read(file.path)[0])
    if not len(structure) or not structure[0].count_atom_sites():
        raise ConversionError("it has no _atom_site records with Cartesian coordinates")
    cell = np.array(structure.cell.orth.mat.tolist()).T * structure.cell.is_crystal()
    file.expect(len(structure))
    for model in structure:
        # The molecule is not wrapped into its crystal's cell.
        yield {**frame_of(model), "cell": cell, "periodic": False, "length_unit": "\u00c5"}
