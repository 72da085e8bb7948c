"""Compares topple's periodic operations and views with ASE's, on seeded random structures."""

import json
import os
import subprocess
import sys

import ase.io
import numpy as np
from ase import Atoms
from ase.build import bulk, molecule

TOPPLE = os.environ["TOPPLE"]
rng = np.random.default_rng(4)


def exported(atoms, *flags):
    ase.io.write("in.xyz", atoms)
    subprocess.run([TOPPLE, "export", "in.xyz", "-o", "out.xyz", "--quiet", *flags], check=True)
    return ase.io.read("out.xyz")


def random_cell(size):
    return size * (np.eye(3) + rng.uniform(-0.2, 0.2, (3, 3)))


def assert_same_points(actual, expected):
    assert len(actual) == len(expected), (len(actual), len(expected))
    distances = np.linalg.norm(actual[:, None] - expected[None], axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-6


def replicate_and_wrap():
    for pbc in True, (True, False, True):
        atoms = Atoms("Cu9O8", cell=random_cell(7), pbc=pbc)
        atoms.set_scaled_positions(rng.uniform(-2, 3, (17, 3)))
        counts = rng.integers(1, 4, 3)
        shown = exported(atoms, "--wrap", "--replicate", "x".join(map(str, counts)))
        atoms.wrap()
        expected = atoms.repeat(counts)
        assert np.allclose(shown.cell, expected.cell)
        for symbol in "Cu", "O":
            assert_same_points(shown.positions[shown.symbols == symbol],
                               expected.positions[expected.symbols == symbol])


def wrap_into_the_stated_cell():
    """These would all fit a cell with another origin, which an import assumes."""
    for low in -0.5, 0.4, -1.3:
        atoms = Atoms("Ar12", cell=random_cell(9), pbc=True)
        atoms.set_scaled_positions(rng.uniform(low, low + 1, (12, 3)))
        shown = exported(atoms, "--wrap")
        atoms.wrap()
        assert np.allclose(shown.positions, atoms.positions, atol=1e-6)
        assert not shown.info["Origin"].any()


def unwrapped_dumps_are_periodic():
    """Along x and z, where this one has xu and zu. It is closed along y."""
    points = np.array([[31, 12, -3], [32.2, 12, -3], [-14, 4, 25]])
    with open("in.dump", "w") as file:
        file.write("ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp ff pp\n"
                   + "0 10\n" * 3 + "ITEM: ATOMS xu yu zu\n")
        np.savetxt(file, points)
    wrapped = np.array([[1, 12, 7], [2.2, 12, 7], [6, 4, 5]])
    for flags, expected in [(["--unwrap"], points), (["--wrap"], wrapped),
                            (["--whole-molecules", "--bonds", "1.5"], wrapped)]:
        subprocess.run([TOPPLE, "export", "in.dump", "-o", "out.xyz", "-q", *flags], check=True)
        assert np.allclose(ase.io.read("out.xyz").positions, expected), flags


def whole_and_centred():
    """By bonds, as the file has no molecule ids; and by mass, for a molecule cut at a corner."""
    for name in "CH3CH2OH", "C6H6":
        atoms = molecule(name)
        atoms.euler_rotate(*rng.uniform(0, 180, 3))
        distances = atoms.get_all_distances()
        atoms.cell, atoms.pbc = random_cell(12), True
        atoms.wrap()
        assert not np.allclose(atoms.get_all_distances(), distances)
        for flags in ["--whole-molecules"], ["--center", "true"]:
            shown = exported(atoms, *flags)
            assert np.allclose(shown.get_all_distances(), distances, atol=1e-6)
        middle = shown.cell.sum(axis=0) / 2
        assert np.allclose(shown.get_center_of_mass(), middle, atol=1e-3)


def slab_is_centred_only_across():
    atoms = Atoms("Ar300", cell=[20, 20, 30], pbc=True)
    atoms.set_scaled_positions((rng.uniform(0, 1, (300, 3)) * [1, 1, 0.4] - [0, 0, 0.1]) % 1)
    shown = exported(atoms, "--center", "true")
    assert np.allclose(shown.positions[:, :2], atoms.positions[:, :2], atol=1e-6)
    assert abs(shown.positions[:, 2].mean() - 15) < 1e-6


def long_chain_is_centred_whole():
    """Its ends are heavy, so its circular mean lies in the gap between them."""
    along = np.concatenate([np.linspace(-9, 9, 40), rng.uniform(7, 9, 30), rng.uniform(-9, -7, 30)])
    atoms = Atoms("Ar100", np.outer(along, [1, 0, 0]) + [3, 4, 5], cell=[20, 20, 20], pbc=True)
    atoms.wrap()
    shown = exported(atoms, "--center", "true")
    assert np.allclose(shown.positions[:, 0], along - along.mean() + 10, atol=1e-6)


def view_of(atoms, *flags):
    ase.io.write("in.xyz", atoms)
    subprocess.run([TOPPLE, *"render in.xyz -o a.png --size 64x48 --mode phong -q".split(), *flags],
                   check=True)
    text = open("a.png", "rb").read().decode("latin-1")
    return json.JSONDecoder().raw_decode(text[text.index('{"shown"'):])[0]["shown"]


def slices_stand_upright():
    """And show their faces. A square has no long axis for a molecule's view to go by."""
    for axis, name in enumerate("xyz"):
        shown = view_of(bulk("Cu", cubic=True).repeat(7), "--select", name + " < 3")
        forward = np.subtract(shown["look_at"], shown["position"])
        assert 0.4 < abs(forward[axis]) / np.linalg.norm(forward) < 0.97, name


def broad_side():
    for name in "C6H6", "H2O", "butadiene":
        atoms = molecule(name)
        atoms.euler_rotate(*rng.uniform(0, 180, 3))
        shown = view_of(atoms)
        forward = np.subtract(shown["look_at"], shown["position"])
        normal = atoms.get_moments_of_inertia(vectors=True)[1][2]
        assert abs(forward @ normal) > 0.999 * np.linalg.norm(forward), name
        assert shown["view_height"] < 1.3 * (atoms.get_all_distances().max() + 1), name


for check in sys.argv[1:]:
    globals()[check]()
