"""Frames from ASE: of live Atoms, and of CIF, VASP and its other formats."""

from __future__ import annotations

import io
import itertools
import numbers
import warnings
from typing import Any, Iterable, Iterator

import numpy as np

from . import CutShort, Frame, InputFile

# From ASE's arrays and results to the stream's names. Other arrays keep their own.
NAMES = {
    "masses": "mass", "forces": "force", "energies": "atom_energy", "charges": "charge",
    "initial_charges": "charge", "magmoms": "magmom", "initial_magmoms": "magmom",
    "residuenames": "resname", "residuenumbers": "resid", "atomtypes": "atom_type",
}
RESULTS = ("forces", "energies", "charges", "magmoms")
SKIPPED = ("numbers", "positions", "spacegroup_kinds", "bonds", "angles", "dihedrals")


def occupancies(atoms: Any) -> Frame:
    """A CIF file's shared site is given to its commonest element."""
    sites, kinds = atoms.info.get("occupancy"), atoms.arrays.get("spacegroup_kinds")
    if not isinstance(sites, dict) or kinds is None:
        return {}
    values = np.array([sites[str(kind)].get(symbol) for kind, symbol in zip(kinds, atoms.symbols)])
    return {"occupancy": values} if values.dtype.kind in "fi" and (values != 1).any() else {}


def frame_of(atoms: Any) -> Frame:
    """It takes the results that the calculator has, and starts no calculation."""
    from ase.data import chemical_symbols

    results = getattr(atoms.calc, "results", {})
    arrays = {**atoms.arrays, **{name: results[name] for name in RESULTS if name in results}}
    info = {str(key).lower(): value for key, value in atoms.info.items()}
    return {
        "position": atoms.positions, "element": np.array(chemical_symbols)[atoms.numbers],
        **{
            NAMES.get(name, name): array for name, array in arrays.items()
            if name not in SKIPPED and np.ndim(array) <= 2 and len(array) == len(atoms)
            and np.asarray(array).dtype.kind in "biufU"
        },
        **occupancies(atoms),
        **{name: info[name] for name in ("time", "step")
           if isinstance(info.get(name), numbers.Real)},
        "cell": atoms.cell.array, "cell_origin": atoms.get_celldisp().ravel(),
        "periodic": atoms.pbc, "length_unit": "\u00c5",
    }


def frames_of(images: Iterable[Any]) -> Iterator[Frame]:
    for atoms in images:
        yield {**frame_of(atoms), "source_format": "ASE"}


def sdf_molecules(path: str) -> Iterator[Any]:
    """ASE alone reads only the first."""
    import ase.io

    with open(path, errors="replace") as lines:
        for is_end, record in itertools.groupby(lines, lambda line: line.startswith("$$$$")):
            text = "".join(record)
            if not is_end and text.strip():
                if "M  END" not in text:
                    raise CutShort
                yield ase.io.read(io.StringIO(text), format="mol")


def as_separate_structures(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Another compound has new ids, so that no atom moves from one to the next."""
    first, elements = 1, np.array([], str)
    for frame in frames:
        if not np.array_equal(frame["element"], elements):
            first, elements = first + len(elements), frame["element"]
        yield {"id": np.arange(len(elements)) + first, **frame}


def has_line(path: str, start: bytes) -> bool:
    with open(path, "rb") as lines:
        return any(line.lstrip().startswith(start) for line in lines)


def read(file: InputFile) -> Iterator[Frame]:
    # Both kinds of CIF file have one extension, and their atoms may come after a long header.
    if file.format == "cif" and has_line(file.path, b"_atom_site.Cartn_x"):
        from . import mmcif

        yield from mmcif.read(file)
        return
    import ase.io

    is_sdf = file.format == "mol"
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Wrong number")
        images = sdf_molecules(file.path) if is_sdf else ase.io.iread(file.path, format=file.format)
        frames = map(frame_of, images)
        yield from as_separate_structures(frames) if file.format in ("mol", "cif") else frames
    if any("Wrong number" in str(warning.message) for warning in caught):
        file.warn("some rows have too many values, and are left out")
    if file.format == "vasp-out" and not has_line(file.path, b"General timing"):
        raise CutShort
