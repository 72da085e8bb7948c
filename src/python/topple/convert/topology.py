"""The arrays that describe an MDAnalysis atom group: elements, names, residues and bonds."""

from __future__ import annotations

from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

from . import Frame
from .elements import UNKNOWN, WEIGHTS, elements_of_masses, elements_of_names
from .residues import with_marks

# From MDAnalysis's attributes to the stream's names.
ATTRIBUTES = {
    "names": "name", "resnames": "resname", "resids": "resid", "chainIDs": "chain",
    "segids": "segid", "altLocs": "altloc", "molnums": "mol", "types": "atom_type",
    "masses": "mass", "charges": "charge", "tempfactors": "bfactor", "occupancies": "occupancy",
    "elements": "element",
}


def stated_arrays(group: Any) -> Frame:
    """What the file gave, without MDAnalysis's guesses and placeholders."""
    atoms = {}
    for attribute, name in ATTRIBUTES.items():
        source = getattr(group.universe._topology, attribute, None)
        if source is not None and not np.all(source.is_guessed):
            values = getattr(group, attribute)
            atoms[name] = values.astype(str) if values.dtype.hasobject else values
    placeholders = {
        "segid": ["SYSTEM", atoms.get("chain", "")], "bfactor": [0, 1], "occupancy": [0, 1],
        "mass": [0], "element": [""],
    }
    if "element" in atoms and "atom_type" in atoms:
        placeholders["atom_type"] = [np.char.upper(atoms["element"]), atoms["element"]]
    for name, values in placeholders.items():
        if name in atoms and any(np.all(atoms[name] == value) for value in values):
            del atoms[name]
    return atoms


def find_elements(atoms: Frame, residues: NDArray[Any]) -> Optional[NDArray[Any]]:
    stated = atoms.get("element")
    is_stated = stated is not None and np.isin(stated, list(WEIGHTS))
    if np.all(is_stated):
        return stated
    names = atoms.get("name", atoms.get("atom_type"))
    if names is not None and not np.char.isdigit(names).all():
        guessed = elements_of_names(names, residues, atoms.get("resname"), atoms.get("mass"))
    else:
        guessed = elements_of_masses(atoms["mass"]) if "mass" in atoms else None
    if stated is None or np.mean(is_stated) < 0.5:
        return guessed
    return np.where(is_stated, stated, UNKNOWN if guessed is None else guessed)


def drawn_bonds(bonds: NDArray[Any], elements: Optional[NDArray[Any]]) -> NDArray[Any]:
    """Without those to virtual sites, and the H-H constraints that keep water rigid."""
    if elements is None:
        return bonds
    is_hydrogen = (elements == "H")[bonds]
    is_constraint = is_hydrogen.all(axis=1) & np.isin(bonds[:, 0], bonds[~is_hydrogen.all(axis=1)])
    kept: NDArray[Any] = bonds[~is_constraint & ~(elements == "M")[bonds].any(axis=1)]
    return kept


def bonds_within(group: Any) -> NDArray[Any]:
    """By row of the group. Its own `bonds` would make an object for each, which takes seconds."""
    source = getattr(group.universe._topology, "bonds", None)
    rows = np.full(group.universe.atoms.n_atoms, -1)
    rows[group.ix] = np.arange(len(group))
    bonds = rows[np.array([] if source is None else source.values, int).reshape(-1, 2)]
    return np.asarray(np.unique(np.sort(bonds[(bonds >= 0).all(axis=1)]), axis=0))


def ids_of(group: Any) -> NDArray[Any]:
    """The file's serial numbers, unless they repeat, as they do past 99,999 atoms."""
    ids: Any = getattr(group.universe.atoms, "ids", None)
    is_usable = ids is not None and len(np.unique(ids)) == len(ids) and ids.min() >= 0
    is_from_zero = is_usable and np.array_equal(ids, np.arange(len(ids)))
    return np.asarray(group.ids if is_usable and not is_from_zero else group.ix + 1)


def topology_of(group: Any) -> Frame:
    """The types are named `element` only if they are elements, and otherwise `type`."""
    atoms = stated_arrays(group)
    elements = find_elements(atoms, group.resindices)
    atoms.pop("element", None)
    if elements is not None:
        atoms["element"] = elements
    elif "name" in atoms or "atom_type" in atoms:
        atoms["type"] = atoms["name"] if "name" in atoms else atoms.pop("atom_type")
    if "element" in atoms or "type" in atoms:
        atoms = with_marks(atoms, group.resindices)
    if "mol" in atoms:
        atoms["mol"] = atoms["mol"] + 1  # 0 would mean no molecule
    bonds = drawn_bonds(bonds_within(group), elements)
    has_bonds = len(getattr(getattr(group.universe._topology, "bonds", None), "values", []))
    return {"id": ids_of(group), **atoms, "bonds": bonds if has_bonds else None}
