"""The formats that ASE reads, as it writes them."""

from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase.build import bulk
from ase.calculators.singlepoint import SinglePointCalculator
from exported import Table, frames
from numpy.testing import assert_allclose

from topple.convert import atoms as reader

ROCK_SALT = """data_halite
_cell_length_a 5.64
_cell_length_b 5.64
_cell_length_c 5.64
_cell_angle_alpha 90
_cell_angle_beta 90
_cell_angle_gamma 90
_symmetry_space_group_name_H-M 'F m -3 m'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_occupancy
Na1 0 0 0 0.9
Cl1 0.5 0.5 0.5 1
"""


def test_a_cif_files_symmetry_is_expanded(run):
    Path("salt.cif").write_text(ROCK_SALT)
    table = Table(run, "salt.cif")
    halves = table["position"] / 2.82
    assert_allclose(halves, halves.round(), atol=1e-6)
    assert len(np.unique(halves.round(), axis=0)) == len(halves) == 8
    assert list(table["type"]) == ["Cl" if odd else "Na" for odd in halves.round().sum(axis=1) % 2]
    assert list(table["occupancy"]) == [0.9] * 4 + [1] * 4


@pytest.mark.parametrize("format", ["vasp", "vasp-xdatcar", "cube", "xsf", "cfg", "traj"])
def test_structures(run, format):
    crystal = bulk("ZnO", "wurtzite", a=3.25, c=5.2)[[0, 2, 1, 3]]
    crystal.wrap()
    ase.io.write("structure", crystal, format=format)
    name = Path("structure").rename("structure.cube" if format == "cube" else "structure")
    table = Table(run, name)
    assert list(table["type"]) == ["Zn", "Zn", "O", "O"]
    assert_allclose(table["position"], crystal.positions, atol=1e-4)
    assert_allclose(next(frames(reader, name, format))["cell"], crystal.cell, atol=1e-4)


def test_a_trajectorys_forces_and_momenta(run):
    images = [bulk("Cu", cubic=True) for _ in range(3)]
    for i, image in enumerate(images):
        image.set_velocities(np.full((4, 3), i / 10))
        image.calc = SinglePointCalculator(image, forces=np.full((4, 3), i + 0.5))
    ase.io.write("md.traj", images)
    table = Table(run, "md.traj")
    assert_allclose(table["force_2"], np.repeat([0.5, 1.5, 2.5], 4))
    assert_allclose(table["velocity"][:, 0], np.repeat([0, 0.1, 0.2], 4), atol=1e-4)
    Path("md.traj").write_bytes(Path("md.traj").read_bytes()[:-40])
    assert "cut short" in run("info", "md.traj", status=2).stderr


def test_each_molecule_of_an_sdf_file_has_its_own_atoms():
    def record(*symbols):
        rows = "".join(f"{i:10.4f}{0:10.4f}{0:10.4f} {s}   0  0\n" for i, s in enumerate(symbols))
        return f"name\n\n\n{len(symbols):3}  0  0  0  0999 V2000\n{rows}M  END\n$$$$\n"

    Path("all.sdf").write_text(record("C", "O") + record("O", "C", "O"))
    assert [list(frame["id"]) for frame in frames(reader, "all.sdf", "mol")] == [[1, 2], [3, 4, 5]]
