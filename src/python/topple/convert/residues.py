"""Marks the atoms that the default look fades or leaves out. `residues` numbers each atom's."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import Frame

WATERS = "SOL WAT HOH H2O DOD TIP3 TIP4 TIP5 T3P T4P SPC SPCE OPC SWM4 W WF PW".split()
IONS = "Li Na K Rb Cs Cl LI NA RB CS CL NA+ CL-".split()


def find_solvent(atoms: Frame, residues: NDArray[Any]) -> NDArray[Any]:
    """Water, by its name or its formula, and the salt in it."""
    kinds = atoms["element"] if "element" in atoms else atoms["type"]

    def count(mask: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.bincount(residues, mask)[residues])

    size = count(kinds != "M")
    is_water = (size == 3) & (count(kinds == "O") == 1) & (count(kinds == "H") == 2)
    if "resname" in atoms:
        is_water |= np.isin(atoms["resname"], WATERS)
    solvent: NDArray[Any] = is_water | ((size == 1) & np.isin(kinds, IONS) & is_water.any())
    return solvent


def find_alternates(altlocs: NDArray[Any], residues: NDArray[Any]) -> NDArray[Any]:
    """The atoms of each residue's second and later conformations."""
    marked = np.flatnonzero(altlocs != "")
    _, firsts, index = np.unique(residues[marked], return_index=True, return_inverse=True)
    alternate = np.zeros(len(altlocs), bool)
    alternate[marked] = altlocs[marked] != altlocs[marked[firsts]][index]
    return alternate


def with_marks(atoms: Frame, residues: NDArray[Any]) -> Frame:
    """Adds `solvent` and `alternate`, and drops the labels that no atom has."""
    marks = {"solvent": find_solvent(atoms, residues)}
    if "altloc" in atoms:
        marks["alternate"] = find_alternates(atoms["altloc"], residues)
    return {
        **{name: a for name, a in atoms.items() if a.dtype.kind != "U" or (a != "").any()},
        **{name: mark for name, mark in marks.items() if mark.any()},
    }
