"""Tells atoms' elements from their names and masses, for the formats that do not state them."""

from __future__ import annotations

import re
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

try:
    from MDAnalysis.guesser import tables
except ImportError:  # before MDAnalysis 2.8
    from MDAnalysis.topology import tables

VIRTUAL_SITE, UNKNOWN = "M", "X"

WEIGHTS: dict[str, float] = {
    symbol: tables.masses.get(symbol, tables.masses.get(symbol.upper(), np.inf))
    for symbol in tables.Z2SYMB.values()
}
UNITED_ATOMS = [(13.019, "C"), (14.027, "C"), (15.035, "C"), (16.043, "C"), (2.014, "H")]
CHARMM_IONS = {"SOD": "Na", "POT": "K", "CLA": "Cl", "CAL": "Ca", "CES": "Cs", "LIT": "Li",
               "RUB": "Rb", "BAR": "Ba"}
# No force field uses these for a hydrogen, carbon, nitrogen, oxygen, phosphorus or sulphur.
UNAMBIGUOUS = {"Cl", "Br", "Fe", "Zn", "Mg", "Mn", "Cu", "Se", "Si", "Li", "Al", "Au", "Ag", "Ti"}
VIRTUAL_NAME = re.compile(r"M|MW\d?|OM|EPW?\d?|LP.*|M(CH3|NH[23]).*|M[CN][A-Z]?[12]|DUM.*")
MARTINI_BEADS = ["BB", "BB1", "SC1", "NC3", "PO4", "GL1", "ROH", "W", "WF", "WP"]
AMINO_ACIDS = (
    "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL "
    "HSD HSE HSP HID HIE HIP CYX MSE UNK"
).split()

# A heavy atom may lend mass to its hydrogens, or as a united atom have theirs.
MAX_LENT_MASS, MAX_GAINED_MASS = 9.1, 4.1
MAX_VIRTUAL_MASS = 0.5  # a Drude particle has 0.4


def weighs(mass: float, weight: float) -> bool:
    return abs(mass - weight) < 0.03 + 0.001 * mass


def element_of_mass(mass: float) -> str:
    if mass < MAX_VIRTUAL_MASS:
        return VIRTUAL_SITE
    candidates = UNITED_ATOMS + [(weight, symbol) for symbol, weight in WEIGHTS.items()]
    weight, symbol = min(candidates, key=lambda candidate: abs(candidate[0] - mass))
    return symbol if weighs(mass, weight) else UNKNOWN


def elements_of_masses(masses: NDArray[Any]) -> Optional[NDArray[Any]]:
    """None unless every mass is an atom's. Whole numbers alone are taken for reduced units."""
    distinct, index = np.unique(masses, return_inverse=True)
    symbols = np.array([element_of_mass(mass) for mass in distinct])
    is_real = (distinct != distinct.round()) & (symbols != VIRTUAL_SITE)
    return symbols[index] if UNKNOWN not in symbols and is_real.any() else None


def element_of_name(name: str, is_alone: bool, mass: Optional[float]) -> str:
    """CA is a carbon in a residue of several atoms, and calcium if it is alone in its own."""
    letters = re.sub(r"^\d*([A-Za-z]*).*", r"\1", name)
    one, two = letters[:1].upper(), letters[:2].capitalize()
    if mass is not None:
        if mass < MAX_VIRTUAL_MASS:
            return VIRTUAL_SITE
        if two in WEIGHTS and weighs(mass, WEIGHTS[two]) and (is_alone or one != "H"):
            return two
        if one in WEIGHTS and -MAX_LENT_MASS < mass - WEIGHTS[one] < MAX_GAINED_MASS:
            return one
        return VIRTUAL_SITE if VIRTUAL_NAME.fullmatch(name) else element_of_mass(mass)
    if is_alone and letters.upper() in CHARMM_IONS:
        return CHARMM_IONS[letters.upper()]
    if two in WEIGHTS and (is_alone or letters == two or two in UNAMBIGUOUS):
        return two
    if VIRTUAL_NAME.fullmatch(name):
        return VIRTUAL_SITE
    return one if one in WEIGHTS else two if two in WEIGHTS else UNKNOWN


def elements_of_names(
    names: NDArray[Any], residues: NDArray[Any], resnames: Optional[NDArray[Any]],
    masses: Optional[NDArray[Any]],
) -> Optional[NDArray[Any]]:
    """None if the atoms are coarse-grained beads. `residues` numbers each atom's from 0."""
    if np.isin(residues, residues[np.isin(names, MARTINI_BEADS)]).mean() > 0.5:
        return None
    is_alone = np.bincount(residues)[residues] == 1
    if resnames is not None:
        is_alone &= ~np.isin(resnames, AMINO_ACIDS)  # a trace of alpha carbons
    kinds = np.unique(names, return_inverse=True)[1] * 2 + is_alone
    if masses is not None:
        kinds = kinds * len(names) + np.unique(masses, return_inverse=True)[1]
    _, examples, index = np.unique(kinds, return_index=True, return_inverse=True)
    symbols = np.array([
        element_of_name(names[i], is_alone[i], None if masses is None else masses[i])
        for i in examples
    ])[index]
    return symbols if np.mean(symbols == UNKNOWN) < 0.1 else None
