"""ASE's and MDAnalysis's objects as sources."""

import ase.build
import ase.io
import MDAnalysis
import numpy as np
from samples import walk

import topple


def test_atoms_alone_in_a_list_in_a_trajectory_and_reused():
    water = ase.build.molecule("H2O", vacuum=2)
    images = [water.copy() for _ in range(3)]
    for shift, image in enumerate(images):
        image.translate(shift / 10)
    ase.io.write("a.traj", images)

    def reused(atoms=water.copy()):
        for image in images:
            atoms.positions[:] = image.positions
            yield atoms

    assert np.array_equal(topple.load(water).position, [water.positions])
    for source in images, ase.io.Trajectory("a.traj"), reused():
        run = topple.load(source, charge=[-2, 1, 1])
        assert np.array_equal(run.position, [image.positions for image in images])
        assert run.type.tolist() == ["O", "H", "H"] and run.charge[2].tolist() == [-2, 1, 1]
        assert np.array_equal(run.cell[0], water.cell)
    assert topple.compare(images, "a.traj")


def test_a_universe_a_group_and_a_loop_over_its_frames():
    position = walk().astype(np.float32)
    universe = MDAnalysis.Universe.empty(5, trajectory=True)
    universe.add_TopologyAttr("elements", list("CCONH"))
    universe.add_bonds([(0, 1), (2, 4)])
    universe.load_new(position, order="fac")
    run = topple.load(universe)
    assert np.array_equal(run.position, position) and run.bonds.tolist() == [[0, 1], [2, 4]]
    group = universe.atoms[2:]
    run = topple.load(group)
    assert np.array_equal(run.position, position[:, 2:]) and run.bonds.tolist() == [[0, 2]]
    run = topple.load(group for _ in universe.trajectory[::2])
    assert np.array_equal(run.position, position[::2, 2:]) and run.type.tolist() == list("ONH")
