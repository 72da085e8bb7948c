"""Each kind of source gives the run that it holds."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import FLAGS, SCENE, SMALL, TETRAHEDRON, same_pixels, walk

import topple


def table(position):
    frames, bodies, _ = position.shape
    index = pd.MultiIndex.from_product([range(frames), range(bodies)], names=["frame", "id"])
    return pd.DataFrame(position.reshape(-1, 3), index, list("xyz"))


def reused_buffer(position):
    buffer = np.empty_like(position[0])
    for buffer[:] in position:
        yield buffer


def series(position):
    for number, frame in enumerate(position):
        np.save(f"-{number}.npy", frame)
    return [Path(f"-{number}.npy") for number in range(len(position))]


def structured(position):
    return np.rec.fromarrays(position.transpose(2, 0, 1), names="x,y,z")


@pytest.mark.parametrize("form", [
    np.asarray, np.asfortranarray, np.ndarray.tolist, list, reused_buffer, series, structured,
    table, topple.simulate, topple.load,
    lambda position: {"position": position},
    lambda position: ({"position": frame.tolist()} for frame in position),
    lambda position: table(position).reset_index().sample(frac=1, random_state=1),
    lambda position: (pd.DataFrame(frame, columns=list("xyz")) for frame in position),
    lambda position: pd.concat({k: pd.DataFrame(frame, columns=list("xyz"))
                                for k, frame in enumerate(position)}),
])
def test_every_form_of_positions_is_the_same_run(form):
    assert np.array_equal(topple.load(form(walk())).position, walk())


def test_one_frame_needs_no_frame_axis():
    for source in walk()[0], walk()[0].tolist(), list(walk()[0]):
        assert np.array_equal(topple.load(source).position, walk()[:1])


def test_a_tables_types_become_numbers_and_words():
    frame = pd.DataFrame({
        "id": pd.array(["β", "b"] * 2, "string"), "x": range(4), "y": pd.array([1] * 4, "Int64"),
        "type": pd.Categorical(["big", "small"] * 2), "note": ["a", None, "c", "d"],
        "count": pd.array([1, None, 3, 4], "Int64"), "grade": pd.Categorical([5, 7, 5, 7]),
    }, index=pd.to_timedelta([0, 0, 500, 500], "ms"))
    run = topple.load(frame)
    assert run.time.tolist() == [0, 0.5] and run.id.tolist() == ["β", "b"]
    assert run.type.tolist() == ["big", "small"] and run.note.tolist() == [["a", ""], ["c", "d"]]
    assert np.array_equal(run["count"], [[1, np.nan], [3, 4]], equal_nan=True)
    assert run.grade.tolist() == [[5, 7], [5, 7]]
    dated = topple.load(frame.set_index(pd.Timestamp("2020-01-01", tz="UTC") + frame.index))
    assert dated.time.tolist() == [0, 0.5]


def test_wide_tables_and_unnamed_columns_are_read():
    columns = pd.MultiIndex.from_product([list("abcde"), list("xyz")])
    run = topple.load(pd.DataFrame(walk().reshape(4, 15), np.arange(4) / 8, columns))
    assert np.array_equal(run.position, walk()) and run.time[1] == 0.125
    run = topple.load(pd.DataFrame(walk()[0], list("abcde")), quiet=True)
    assert np.array_equal(run.position, walk()[:1]) and run.id.tolist() == list("abcde")


def test_a_scenes_files_are_found_from_the_current_folder(run):
    Path("parts").mkdir()
    Path("parts/a.obj").write_text(TETRAHEDRON)
    scene = {**SCENE, "bodies": [{"name": "a", "shape": "mesh", "file": "parts/a.obj"}]}
    Path("a.json").write_text(json.dumps(scene))
    run("render", "a.json", "-o", "a.png", *FLAGS)
    scene["bodies"][0].update(file=Path("parts/a.obj"), position=np.zeros(3))
    assert same_pixels(topple.render(scene, **SMALL), "a.png")
    assert topple.compare("a.json", scene)
    with pytest.raises(topple.Error, match=r"^scene 1.json.* parts/b.obj"):
        topple.render(scene, set={"bodies.a.file": "parts/b.obj"})


def test_a_scene_adds_scenery_to_a_file_or_to_arrays():
    np.save("a.npy", walk())
    wall = {"name": "wall", "shape": "box", "fixed": True}
    for file in "a.npy", walk(), iter(walk()):
        run = topple.load({"trajectory": {"file": file}, "bodies": [wall]})
        assert run.id[0] == "wall" and np.array_equal(run.position[:, 1:], walk())


def test_arrays_name_meshes_from_the_current_folder():
    Path("a.obj").write_text(TETRAHEDRON)
    arrays = {"position": walk(), "mesh": ["a.obj", "", "", "a.obj", ""]}
    run = topple.load(arrays)
    assert run.mesh.tolist() == [name and os.path.abspath(name) for name in arrays["mesh"]]
    assert same_pixels(topple.render(run, **SMALL), topple.render(arrays, **SMALL))
    assert topple.compare(arrays, arrays)


def test_other_runs_may_be_in_memory_too(run):
    np.save("a.npy", walk())
    np.save("b.npy", walk(seed=1))
    look = {**SMALL, "size": (160, 64)}
    run("render", "a.npy", "--beside", "b.npy", "--label=a", "--label=b", "-o", "a.png", *FLAGS,
        "--size", "160x64")
    for other in walk(seed=1), list(walk(seed=1)), [iter(walk(seed=1))], "b.npy":
        assert same_pixels(topple.render(walk(), beside=other, label=["a", "b"], **look), "a.png")
    run("figure", "plot", "a.npy", "b.npy", "--label=a", "--label=b", "-o", "a.csv")
    topple.figure("plot", [walk(), {"position": walk(seed=1)}], "b.csv", label=["a", "b"])
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


@pytest.mark.parametrize("source", [SCENE, walk()])
def test_a_source_in_memory_can_be_varied(source):
    picture = topple.render(source, vary={"camera.fov": [30, 60]}, **{**SMALL, "size": (160, 64)})
    assert picture.info["width"] == 160


def test_runs_in_memory_are_compared():
    moved = walk()
    moved[2:, 3] += 1
    assert topple.compare(walk(), iter(walk()))
    comparison = topple.compare(walk(), moved)
    assert not comparison and comparison.info["first_divergence"]["frame"] == 2
    assert comparison.verdict.startswith("FAIL: the motion changed")


@pytest.mark.parametrize("source, error, message", [
    (None, TypeError, "NoneType"), (iter([]), ValueError, "no frames"),
    ([], ValueError, "no frames"),
    (iter([object()]), TypeError, "a frame must be"),
    ([[1, 2, 3], [1]], (ValueError, TypeError), "position"),
    (np.zeros((4, 5, 7)), topple.Error, r"\(4, 5, 7\)"),
    (walk() * [1, np.nan, 1], topple.Error, "(?i)nan"), ("absent.npy", topple.Error, "absent.npy"),
    ({"bodys": [{}]}, topple.Error, "bodies"),
])
def test_a_wrong_source_gets_a_clear_error(source, error, message):
    with pytest.raises(error, match=message):
        topple.render(source, "a.png", **SMALL)
    assert not os.listdir()


def orbit():
    yield from walk()


@pytest.mark.parametrize("source, advice", [
    (orbit, "call it"),
    (zip([0.5], walk()), "as a dict"),
    ((np.arange(4), walk()), "as a dict"),
    (iter([Path("a.npy")]), "list of paths"),
    ({"position": walk(), "settings": {"seed": 1}}, "settings must hold only numbers"),
])
def test_a_near_miss_is_told_what_to_give(source, advice):
    with pytest.raises(TypeError, match=advice):
        topple.load(source)


def test_a_path_by_components_is_told_to_transpose():
    with pytest.raises(topple.Error, match=r"\(3, 50\).*try \.T"):
        topple.load(np.ones((3, 50)))


def test_times_that_only_go_back_are_not_dropped_in_silence():
    with pytest.warns(topple.ToppleWarning, match="only goes back"):
        run = topple.load(walk(), time=-np.arange(len(walk())) / 4)
    assert np.array_equal(run.position, walk())
