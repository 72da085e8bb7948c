"""--topology: another file's types, values and bonds, for any trajectory."""

import os
from pathlib import Path

import meshio
import numpy as np
import pytest

COUNT = 7
RANDOM = np.random.default_rng(2)
POSITION = RANDOM.random((3, COUNT, 3)).round(3) * 10
ELEMENTS = np.array(["C", "O", "H", "H", "N", "C", "S"])
BONDS = [(0, 1), (1, 2), (4, 6)]


def write_topology(path="topology.npz", order=np.arange(COUNT), **more):
    arrays = {"id": np.arange(1, COUNT + 1), "element": ELEMENTS, "charge": np.arange(COUNT) / 4}
    arrays = {name: array[order] for name, array in arrays.items()}
    arrays.update({"position": POSITION[0], "bonds": np.argsort(order)[BONDS,], **more})
    np.savez(path, **arrays)


def write_dump(path):
    with open(path, "w") as file:
        for step, frame in enumerate(POSITION):
            print(f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{COUNT}", file=file)
            print("ITEM: BOX BOUNDS ff ff ff\n0 10\n0 10\n0 10", file=file)
            print("ITEM: ATOMS id type x y z", file=file)
            for row in RANDOM.permutation(COUNT):
                print(row + 1, row % 2 + 1, *frame[row], file=file)


def write_xyz(path):
    frames = (f"{COUNT}\n\n" + "".join(f"X {x} {y} {z}\n" for x, y, z in f) for f in POSITION)
    Path(path).write_text("".join(frames))


def exported(run, *inputs):
    run("export", *inputs, "-o", "exported.npz")
    with np.load("exported.npz") as arrays:
        return dict(arrays)


def labels(arrays, name):
    words = arrays.get(f"{name}_labels")
    values = arrays[name] if words is None else words[arrays[name]]
    return list(np.broadcast_to(values, (3, COUNT))[-1])


@pytest.mark.parametrize("name", ["a.dump", "a.xyz", "a.npy"])
def test_any_trajectory_takes_types_values_and_bonds(run, name):
    {"a.dump": write_dump, "a.xyz": write_xyz, "a.npy": lambda p: np.save(p, POSITION)}[name](name)
    write_topology(order=RANDOM.permutation(COUNT) if name == "a.dump" else np.arange(COUNT))
    run("import", name, "--topology", "topology.npz", "-o", "a.tpk")
    os.remove("topology.npz")
    arrays = exported(run, "a.tpk")
    np.testing.assert_allclose(arrays["position"], POSITION, atol=1e-3)
    assert labels(arrays, "type") == list(ELEMENTS)
    assert labels(arrays, "charge") == list(np.arange(COUNT) / 4)
    assert sorted(map(tuple, np.sort(arrays["bonds"].reshape(-1, 2)[-3:]))) == BONDS
    if name == "a.dump":
        assert labels(arrays, "type_number") == list("1212121")


def test_a_scene_names_its_topology_from_its_own_folder(run):
    os.mkdir("run")
    np.save("run/a.npy", POSITION)
    faces = np.arange(COUNT - 2)[:, None] + np.arange(3)
    meshio.write_points_cells("run/a.vtu", POSITION[0], {"triangle": faces})
    Path("run/a.json").write_text('{"trajectory": {"file": "a.npy", "topology": "a.vtu"}}')
    np.testing.assert_array_equal(exported(run, "run/a.json")["faces"], faces)


def test_sizes_are_converted_to_the_trajectorys_unit(run):
    write_topology(radius=1.5, length_unit="angstrom")
    np.savez("a.npz", position=POSITION, length_unit="nm")
    np.testing.assert_allclose(exported(run, "a.npz", "--topology", "topology.npz")["radius"], 0.15)


def test_a_topology_that_does_not_fit_is_an_error(run):
    write_topology()
    np.save("a.npy", POSITION[:, 1:])
    message = run("check", "a.npy", "--topology", "topology.npz", status=2).stderr
    assert "a.npy: it has 6 atoms, but its topology topology.npz has 7" in message
    assert "none.gro" in run("check", "a.npy", "--topology", "none.gro", status=2).stderr


def test_resuming_follows_the_topology_and_no_output_replaces_it(run):
    np.save("a.npy", POSITION)

    def stamp_after_writing(**more):
        write_topology(**more)
        run("import", "a.npy", "--topology", "topology.npz", "-o", "a.tpk")
        return os.stat("a.tpk").st_mtime_ns

    stamps = [stamp_after_writing(**more) for more in ({}, {}, {"bonds": [(0, 2)]})]
    assert stamps[0] == stamps[1] != stamps[2]
    run("export", "a.npy", "--topology", "topology.npz", "-o", "topology.npz", "--force", status=2)
