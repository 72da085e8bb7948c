"""`export -o X.npz` and `load`: exact, and the same run when imported again."""

import copy
import csv
import io
import pickle
import zipfile

import numpy as np
import pytest
from samples import FLAGS, SCENE, SMALL, TETRAHEDRON, same_pixels, walk

import topple


def assert_same_arrays(a, b):
    assert sorted(a) == sorted(b)
    for name in a:
        if name == "orientation":  # which is normalised again
            np.testing.assert_allclose(a[name], b[name], rtol=0, atol=1e-15)
        else:
            np.testing.assert_array_equal(a[name], b[name], name)


def random_run(seed):
    random = np.random.default_rng(seed)
    frames, bodies = random.integers(1, 6, 2)
    turn = random.normal(size=(frames, bodies, 4))
    optional = {
        "time": np.cumsum(random.uniform(0.1, 1, frames)),
        "id": np.array([f"ß{body}" for body in range(bodies)]),
        "orientation": turn / np.linalg.norm(turn, axis=2, keepdims=True),
        "velocity": random.normal(size=(frames, bodies, 3)),
        "radius": random.uniform(0.1, 1, bodies),
        "mass": random.uniform(1, 2, bodies),
        "color": random.random((bodies, 3)),
        "type": random.integers(0, 3, bodies),
        "phase": random.choice(["ice", "水", "🙂"], bodies),
        "heat": random.normal(size=(frames, bodies)),
        "cell": np.tile(np.tril(random.uniform(50, 60, (3, 3))), (frames, 1, 1)),
        "length_unit": np.array("nm"),
    }
    chosen = {name: array for name, array in optional.items() if random.random() < 0.6}
    return {"position": walk(frames, bodies, seed), **chosen}


@pytest.mark.parametrize("seed", range(20))
def test_arrays_come_back_exactly_and_import_again(seed):
    arrays = random_run(seed)
    run = topple.load(arrays, quiet=True)
    assert_same_arrays(arrays, {name: run[name] for name in arrays})
    assert_same_arrays(run, topple.load(run, quiet=True))


def test_a_fall_follows_the_closed_form():
    run = topple.load(SCENE)
    assert run.id.tolist() == ["0", "ball"] and run.shape.tolist() == ["plane", "sphere"]
    np.testing.assert_allclose(run.position[:, 1, 1], 2 - 9.81 * run.time**2 / 2, atol=1e-12)
    assert (run.length_unit, run.time_unit, run.up) == ("m", "s", "y")


@pytest.mark.parametrize("scene", ["swarm", "cradle", "drum"])
def test_a_scene_agrees_with_its_table_and_imports_again(scene, root, run):
    run("simulate", root / f"scenes/{scene}.json", "--set", "time.duration=0.1", "-o", "a.tpk")
    run("export", "a.tpk", "-o", "a.npz")
    assert zipfile.ZipFile("a.npz").testzip() is None
    arrays = dict(np.load("a.npz"))
    present = arrays.get("present", np.ones(arrays["position"].shape[:2], bool))
    rows = list(csv.DictReader(io.StringIO(run("export", "a.tpk", "-o", "-").stdout)))
    assert [row["body"] for row in rows] == list(arrays["id"][present.nonzero()[1]])
    for name, keys in ("position", "x y z"), ("orientation", "qw qx qy qz"), ("spin", "wx wy wz"):
        table = [[float(row[key]) for key in keys.split()] for row in rows]
        np.testing.assert_allclose(arrays[name][present], table, rtol=1e-11)
    again = topple.load("a.npz", quiet=True)
    for name in "position", "velocity", "spin", "time", "mass", "color", "id":
        np.testing.assert_array_equal(again[name], arrays[name], name)


def test_bodies_that_come_and_go_are_marked():
    frames = [{"id": ids, "position": np.ones((len(ids), 3)) * np.c_[ids], "type": ids}
              for ids in ([1, 2], [2, 7], [1, 2, 7])]
    run = topple.load(frames)
    assert run.id.tolist() == run.type.tolist() == [1, 2, 7]
    assert run.present.tolist() == [[1, 1, 0], [0, 1, 1], [1, 1, 1]]
    np.testing.assert_array_equal(run.position[..., 0], np.where(run.present, run.id, np.nan))
    assert_same_arrays(run, topple.load(run))
    assert topple.load(frames, select="x > 1").id.tolist() == [2, 7]


def test_bonds_and_faces_come_back_by_row():
    arrays = {"position": walk(), "id": [9, 3, 5, 7, 1], "bonds": [[0, 1]], "faces": [[2, 3, 4]]}
    run = topple.load(arrays)
    assert run.id[run.bonds].tolist() == [[9, 3]] and run.id[run.faces].tolist() == [[5, 7, 1]]
    bonds = [[[0, 1]], [[0, 1], [1, 2]], np.zeros((0, 2), int)]
    run = topple.load({"position": frame, "bonds": pairs} for frame, pairs in zip(walk(), bonds))
    assert run.bonds.tolist() == [[[0, 1], [-1, -1]], [[0, 1], [1, 2]], [[-1, -1]] * 2]
    assert_same_arrays(run, topple.load(run))


def test_a_stored_model_stays_with_its_run():
    arrays = {"position": walk(), "mesh": ["a.obj"] * 5, "file:a.obj": TETRAHEDRON.encode()}
    for source in arrays, topple.simulate(arrays):
        run = topple.load(source)
        assert run["file:a.obj"].tobytes() == arrays["file:a.obj"]
        assert same_pixels(topple.render(run, **SMALL), topple.render(arrays, **SMALL))


def test_an_import_looks_the_same_after_an_export(root, run):
    crystal = root / "docs/figures/perovskite.xyz"
    run("export", crystal, "-o", "a.npz")
    run("render", crystal, "-o", "a.png", *FLAGS, "--bonds", "auto")
    run("render", "a.npz", "-o", "b.png", *FLAGS, "--bonds", "auto")
    assert same_pixels("a.png", "b.png")
    assert "needs a .csv" in run("export", crystal, "-o", "a.npz", "--table=audit", status=2).stderr


def test_arrays_that_would_be_nearly_empty_are_refused():
    rows = np.arange(40_000)
    with pytest.raises(topple.Error, match="nearly empty"):
        topple.load({"step": rows // 100, "id": rows, "position": np.c_[rows, rows, rows]})


def test_a_run_is_a_dict_with_attributes():
    run = topple.load(walk())
    run.heat = np.ones(5)
    assert run["heat"] is run.heat and "position" in dir(run) and "position (4, 5, 3)" in repr(run)
    for twin in copy.deepcopy(run), pickle.loads(pickle.dumps(run)):
        assert np.array_equal(twin.position, walk())
    with pytest.raises(AttributeError, match="no charge"):
        run.charge
