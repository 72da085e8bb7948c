"""GSD files, as gsd writes them."""

import itertools
import os

import gsd.hoomd
import numpy as np
import pytest
from exported import Table, frames, picture
from numpy.testing import assert_allclose

from topple.convert import hoomd, hoomd_shapes

IS_GSD_2 = not hasattr(gsd.hoomd, "Frame")
CUBE = [list(corner) for corner in itertools.product((-0.5, 0.5), repeat=3)]


def snapshot(position, box=(10, 10, 10, 0, 0, 0), step=0, log=(), bonds=(), **particles):
    frame = gsd.hoomd.Snapshot() if IS_GSD_2 else gsd.hoomd.Frame()
    frame.configuration.step, frame.configuration.box = step, box
    frame.configuration.dimensions = 3 if box[2] else 2
    frame.particles.N, frame.particles.position = len(position), position
    for name, value in particles.items():
        setattr(frame.particles, name, value)
    if len(bonds):
        frame.bonds.N, frame.bonds.group, frame.bonds.types = len(bonds), bonds, ["bond"]
    frame.log.update(log)
    return frame


def write(*snapshots):
    with gsd.hoomd.open("run.gsd", "wb" if IS_GSD_2 else "w") as file:
        file.extend(snapshots)
    return "run.gsd"


def test_every_property_arrives_while_the_count_changes(run):
    random = np.random.default_rng(1)
    given = []
    for count in (5, 7, 4):
        turn = random.normal(size=(count, 4)) + [9, 0, 0, 0]
        given.append(dict(
            position=random.uniform(-4, 4, (count, 3)), velocity=random.normal(size=(count, 3)),
            orientation=turn / np.linalg.norm(turn, axis=1)[:, None], typeid=np.arange(count) % 2,
            diameter=random.uniform(1, 2, count), charge=random.normal(size=count),
            mass=np.arange(count) + 2.0, image=random.integers(-1, 2, (count, 3))))
    table = Table(run, write(*(
        snapshot(**values, step=100 * i, types=["B", "C"],
                 log={"particles/md/pair/LJ/energies": 2 * values["charge"], "value/kT": [1.0]})
        for i, values in enumerate(given))))
    whole = {name: np.concatenate([values[name] for values in given]) for name in given[0]}
    assert list(table["step"]) == [0] * 5 + [100] * 7 + [200] * 4
    assert list(table["type"]) == ["BC"[i] for i in whole["typeid"]]
    for name in ("position", "velocity", "orientation", "charge"):
        assert_allclose(table[name], whole[name], atol=1e-5)
    assert_allclose(table["mass"], whole["mass"])
    assert_allclose(table["iz"], whole["image"][:, 2])
    assert_allclose(table["radius"], whole["diameter"] / 2, atol=1e-6)
    assert_allclose(table["energies"], 2 * whole["charge"], atol=1e-6)


def test_the_box_is_centred_and_tilted_and_bonds_may_change():
    path = write(snapshot(np.eye(3), (4, 6, 8, 0.5, 0.25, -0.5), bonds=[[0, 1]]),
                 snapshot(np.eye(3), (4, 6, 8, 0.5, 0.25, -0.5), 1, bonds=[[0, 2], [1, 2]]))
    first, second = frames(hoomd, path, "gsd")
    assert_allclose(first["cell"], [[4, 0, 0], [3, 6, 0], [2, -4, 8]])
    assert_allclose(first["cell_origin"], [-4.5, -1, -4])
    assert first["bonds"].tolist() == [[0, 1]] and second["bonds"].tolist() == [[0, 2], [1, 2]]


@pytest.mark.parametrize("seed", range(10))
def test_molecules_are_the_connected_components(seed):
    from scipy.sparse import coo_matrix, csgraph

    bonds = np.random.default_rng(seed).integers(0, 200, (20 * seed, 2))
    graph = coo_matrix((np.ones(len(bonds)), bonds.T), shape=(200, 200))
    _, expected = csgraph.connected_components(graph, directed=False)
    assert list(hoomd.molecules_of(bonds, 200)) == list(expected + 1)


def test_a_melt_is_coloured_by_molecule_unless_the_user_colours_it(run):
    position = np.indices((2, 3, 1)).reshape(3, -1).T * 1.5 - 1
    path = write(snapshot(position, (5, 5, 5, 0, 0, 0), bonds=[[0, 1], [1, 2], [3, 4], [4, 5]]))
    assert (picture(run, path) == picture(run, path, "--color-by", "mol")).all()
    blue = picture(run, path, "--type", "A=blue")
    assert (blue[..., 2] > 2 * blue[..., 0]).any() and (blue[..., 0] < blue[..., 2] + 30).all()


def test_a_flat_box_is_open_along_z():
    (frame,) = frames(hoomd, write(snapshot(np.eye(3)[:2], (4, 6, 0, 0, 0, 0))), "gsd")
    assert list(frame["periodic"]) == [True, True, False] and frame["diameter"] == 1


def test_what_hoomd_writes_only_once_is_not_taken_for_later_frames():
    mode = "wb" if IS_GSD_2 else "w"
    with gsd.fl.open("run.gsd", mode, "HOOMD-blue 3.11", "hoomd", [1, 4]) as file:
        file.write_chunk("particles/N", np.uint32([2]))
        file.write_chunk("particles/velocity", np.ones((2, 3), np.float32))
        for _ in range(2):
            file.write_chunk("particles/position", np.eye(3, dtype=np.float32)[:2])
            file.end_frame()
    assert not any("velocity" in frame for frame in frames(hoomd, "run.gsd", "gsd"))


def test_beads_are_not_elements(run):
    table = Table(run, write(snapshot(np.eye(3), types=["C", "N", "P"], typeid=[0, 1, 2])))
    assert list(table["radius"]) == [0.5] * 3 and "mass" not in table.arrays


def test_shapes_are_drawn_about_their_origins_and_kept_in_keyframes(run):
    shapes = [
        {"type": "ConvexPolyhedron", "vertices": (np.array(CUBE) + [1, 0, 0]).tolist()},
        {"type": "ConvexPolyhedron", "vertices": [[0, 0, -1], [0, 0, 1]], "rounding_radius": 0.25},
        {"type": "Ellipsoid", "a": 1, "b": 0.5, "c": 0.25},
        {"type": "SphereUnion", "centers": [[0, 0, 1], [0, 0, -1]], "diameters": [1, 2]},
        {"type": "Polygon", "vertices": [[-1, -1], [1, -1], [0, 0], [1, 1], [-1, 1]]},
        {"type": "Mesh", "vertices": [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]],
         "indices": [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]},
        {"type": "Sphere", "diameter": 3},
    ]
    position = np.column_stack([np.arange(7) * 3 - 9, np.zeros((7, 2))])
    path = write(snapshot(position, (24, 6, 6, 0, 0, 0), types=list("ABCDEFG"),
                          typeid=np.arange(7), type_shapes=shapes))
    run("import", path, "-o", "run.tpk")
    direct = picture(run, path)
    os.remove(path)
    assert (picture(run, "run.tpk") == direct).all()
    table = Table(run, "run.tpk")
    assert_allclose(table["position"], position)
    extents = [[3, 1, 1], [0.5, 0.5, 2.5], [2, 1, 0.5], [2, 2, 4], [2, 2, 0.3], [2] * 3]
    assert_allclose(table["size"][:6], extents, atol=0.01)
    for name in ("run.npz", "run.csv", "run.xyz"):
        run("export", "run.tpk", "-o", name)
        run("info", name)


@pytest.mark.parametrize("seed", range(5))
def test_a_rounded_polyhedron_has_the_volume_of_steiners_formula(seed):
    from scipy.spatial import ConvexHull

    random = np.random.default_rng(seed)
    edges, r = random.uniform(0.5, 2, 3), random.uniform(0.05, 1)
    model = hoomd_shapes.shape_of(
        {"type": "ConvexPolyhedron", "vertices": CUBE * edges, "rounding_radius": r}).model
    points = np.loadtxt(model.splitlines(), usecols=(1, 2, 3))
    area = 2 * edges @ np.roll(edges, 1)
    exact = edges.prod() + area * r + np.pi * edges.sum() * r**2 + 4 / 3 * np.pi * r**3
    assert ConvexHull(points).volume == pytest.approx(exact, rel=0.006)


def test_a_cut_file_is_refused(run):
    path = write(*(snapshot(np.full((900, 3), i), step=i) for i in range(9)))
    os.truncate(path, os.path.getsize(path) - 5000)
    assert "cut short" in run("info", path, status=2).stderr


def test_an_expression_can_name_a_logged_value_with_a_space(run):
    log = {"particles/net force": np.arange(8.0)}
    table = Table(run, write(snapshot(CUBE, log=log)), "--select", "net_force > 5")
    assert list(table["net_force"]) == [6, 7]
