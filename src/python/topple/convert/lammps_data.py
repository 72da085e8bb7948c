"""LAMMPS data files. MDAnalysis finds their sections, but itself knows only two atom styles."""

from __future__ import annotations

import re
from typing import Any, Iterator, Optional

import numpy as np
from MDAnalysis.topology.LAMMPSParser import DATAParser
from numpy.typing import NDArray

from . import ConversionError, Frame, InputFile
from .elements import WEIGHTS, elements_of_masses
from .mdanalysis import ANGSTROM, text_stream
from .residues import with_marks
from .topology import drawn_bonds

# The columns after the id. A file that does not name its style has the first that fits.
STYLES = {
    "atomic": "type x y z",
    "molecular": "mol type x y z",
    "charge": "type charge x y z",
    "full": "mol type charge x y z",
    "sphere": "type diameter density x y z",
    "ellipsoid": "type flag density x y z",
    "dipole": "type charge x y z mux muy muz",
    "bond": "mol type x y z",
    "angle": "mol type x y z",
    "body": "type flag mass x y z",
    "bpm/sphere": "mol type diameter density x y z",
    "dielectric": "mol type charge x y z normx normy normz area ed em epsilon curvature",
    "dpd": "type theta x y z",
    "edpd": "type edpd_temp edpd_cv x y z",
    "electron": "type charge espin eradius x y z",
    "line": "mol type flag density x y z",
    "mdpd": "type rho x y z",
    "peri": "type volume density x y z",
    "smd": "type mol volume mass kradius cradius x0 y0 z0 x y z",
    "sph": "type rho esph cv x y z",
    "spin": "type x y z spx spy spz sp",
    "template": "mol template_index template_atom type x y z",
    "tri": "mol type flag density x y z",
    "wavepacket": "type charge espin eradius etag cs_re cs_im x y z",
}
WHOLE_NUMBERS = ("id", "mol", "flag", "ix", "iy", "iz")
LENGTH_UNITS = {"real": ANGSTROM, "metal": ANGSTROM, "si": "m", "cgs": "cm", "nano": "nm",
                "micro": "\u00b5m"}


class Sections:
    def __init__(self, text: str) -> None:
        self.header, self.lines = DATAParser(text_stream(text, "DATA")).grab_datafile()

    def count(self, name: str) -> int:
        return int(self.header.get(name, 0))

    def table(self, name: str, counter: str) -> NDArray[Any]:
        """A section's words. One that MDAnalysis does not know may follow its rows."""
        count = self.count(counter)
        rows = [line.split() for line in self.lines.get(name, [])[:count]]
        if len(rows) < count or len(rows[-1]) < len(rows[0]):
            raise ConversionError(
                f"the file is cut short: its {name} section lacks some of its {count} rows")
        if any(len(row) != len(rows[0]) for row in rows):
            raise ConversionError(f"the rows of its {name} section differ in length")
        return np.array(rows)


def read_columns(table: NDArray[Any], style: str, type_count: int) -> Optional[Frame]:
    """None if the Atoms section is not of that style."""
    names = ["id", *STYLES.get(style, STYLES["atomic"]).split()]
    if style in STYLES and table.shape[1] == len(names) + 3:
        names += ["ix", "iy", "iz"]
    if table.shape[1] < len(names) or (style in STYLES and table.shape[1] > len(names)):
        return None
    try:
        atoms = {
            name: words if name == "type" else words.astype(int if name in WHOLE_NUMBERS else float)
            for name, words in zip(names, table.T)
        }
    except ValueError:
        return None
    is_type = [word[0].isalpha() or (word.isdigit() and 0 < int(word) <= type_count)
               for word in np.unique(atoms["type"])]
    return atoms if all(is_type) else None


def read_atoms(sections: Sections, style: Optional[str]) -> Frame:
    table = sections.table("Atoms", "atoms")
    if "Masses" in sections.lines:
        likely = []
    else:
        likely = ["ellipsoid" if sections.count("ellipsoids") else "sphere"]
    # In the hybrid style, only the first five columns are known.
    for candidate in [style] if style in (*STYLES, "hybrid") else [*likely, *STYLES]:
        atoms = read_columns(table, str(candidate), sections.count("atom types"))
        if atoms:
            order = np.argsort(atoms["id"], kind="stable")
            return {name: column[order] for name, column in atoms.items()}
    raise ConversionError(
        f"its Atoms section, of {table.shape[1]} columns, does not fit "
        + (f"the style {style}" if style else 'any atom style; name it, as in "Atoms # full"'))


def rows_of(ids: NDArray[Any], words: NDArray[Any], section: str) -> NDArray[Any]:
    wanted = words.astype(int)
    rows: NDArray[Any] = np.searchsorted(ids, wanted).clip(max=len(ids) - 1)
    if (ids[rows] != wanted).any():
        raise ConversionError(
            f"its {section} section names atom {wanted[ids[rows] != wanted][0]}, which it lacks")
    return rows


def read_cell(header: dict[str, str], text: str) -> Frame:
    general = [re.search(rf"^([-+.\deE \t]+){name}\b", text, re.M)
               for name in ("avec", "bvec", "cvec", "abc origin")] if "avec" in text else [None]
    if all(general):
        vectors = np.array([match[1].split() for match in general if match], float)
        return {"cell": vectors[:3], "cell_origin": vectors[3]}
    low, high = np.array(
        [header.get(f"{axis}lo {axis}hi", "-0.5 0.5").split() for axis in "xyz"], float).T
    cell = np.diag(high - low)
    cell[[1, 2, 2], [0, 0, 1]] = np.array(header.get("xy xz yz", "0 0 0").split(), float)
    return {"cell": cell, "cell_origin": low}


def add_shapes(atoms: Frame, sections: Sections) -> None:
    """The density of a body with no size is its mass."""
    count = len(atoms["id"])
    size = np.zeros((count, 3)) + atoms.get("diameter", np.zeros(count))[:, None]
    if sections.count("ellipsoids"):
        table = sections.table("Ellipsoids", "ellipsoids")
        rows = rows_of(atoms["id"], table[:, 0], "Ellipsoids")
        size[rows] = table[:, 1:4].astype(float)
        atoms["orientation"] = np.tile([1.0, 0, 0, 0], (count, 1))
        atoms["orientation"][rows] = table[:, 4:8].astype(float)
        atoms.update(size=size, shape=np.where(size.all(axis=1), "ellipsoid", "sphere"))
    if "density" in atoms and size.any():
        volume = np.where(size.all(axis=1), np.pi / 6 * size.prod(axis=1), 1)
        atoms["mass"] = atoms["density"] * volume
    if "diameter" in atoms and not atoms["diameter"].all():  # point particles are drawn small
        diameters = atoms.pop("diameter")
        if diameters.any():
            atoms["diameter"] = np.where(diameters, diameters, diameters[diameters > 0].min() / 4)
    atoms.pop("flag", None)


def add_masses_and_elements(atoms: Frame, sections: Sections, units: Optional[str]) -> None:
    labels, index = np.unique(atoms["type"], return_inverse=True)
    elements = atoms["type"] if set(labels) <= set(WEIGHTS) else None
    if "Masses" in sections.lines:
        masses = dict(sections.table("Masses", "atom types")[:, :2])
        if set(labels) <= set(masses):
            by_type = np.array([masses[label] for label in labels], float)
            atoms.setdefault("mass", by_type[index])
            if elements is None and units in (None, "real", "metal"):
                elements = elements_of_masses(atoms["mass"])
    if elements is not None and "diameter" not in atoms and "size" not in atoms:
        atoms["element"] = elements
        if np.char.isdigit(labels).all():
            atoms["type"] = atoms["type"].astype(int)


def read(file: InputFile) -> Iterator[Frame]:
    with open(file.path, errors="replace") as lines:
        title, text = lines.readline(), lines.read()
    sections = Sections(text)
    if not sections.count("atoms"):
        raise ConversionError("it has no atoms")
    style = re.search(r"^[ \t]*Atoms[ \t]*#[ \t]*(\S+)", text, re.M)
    stated_units = re.search(r"\bunits = (\w+)", title)
    units = stated_units[1] if stated_units else None
    atoms = read_atoms(sections, style[1] if style else None)
    add_shapes(atoms, sections)
    add_masses_and_elements(atoms, sections, units)
    if "mol" in atoms and "element" in atoms:
        atoms = with_marks(atoms, np.unique(atoms["mol"], return_inverse=True)[1])
    if "Velocities" in sections.lines:
        table = sections.table("Velocities", "atoms")
        atoms["velocity"] = np.zeros((len(table), 3))
        atoms["velocity"][rows_of(atoms["id"], table[:, 0], "Velocities")] = table[:, 1:4]
    if sections.count("bonds"):
        bonds = rows_of(atoms["id"], sections.table("Bonds", "bonds")[:, 2:4], "Bonds")
        atoms["bonds"] = drawn_bonds(bonds, atoms.get("element"))
    step = re.search(r"\btimestep = (\d+)", title)
    yield {
        "position": np.column_stack([atoms.pop(axis) for axis in "xyz"]), **atoms,
        **read_cell(sections.header, text), "step": int(step[1]) if step else None,
        "length_unit": LENGTH_UNITS.get(units or ""),
    }
