"""Files that NumPy itself writes, against the same run as a table."""
import csv
import gzip
import io
import pickle
import re
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

RANDOM = np.random.default_rng(7)
POSITION = RANDOM.integers(0, 100, (5, 6, 3)).astype(float)


@pytest.fixture
def table(run):
    """The columns of a run as topple exports them. Only XYZ has its values."""
    def read(*arguments):
        run("export", *arguments, "-o", "table.csv", "--force")
        run("export", *arguments, "-o", "table.xyz", "--force")
        rows = list(csv.DictReader(io.StringIO(Path("table.csv").read_text("utf-8"))))
        columns = {name: [row[name] for row in rows] for name in rows[0]}
        lines = Path("table.xyz").read_text("utf-8").splitlines()
        atoms = [line.split() for line in lines if not line.isdigit() and "=" not in line]
        cells = list(zip(*atoms))
        properties = re.search(r"Properties=(\S+)", lines[1])[1].split(":")
        for name, width in zip(properties[::3], map(int, properties[2::3])):
            columns.setdefault(name, list(cells[0]))
            del cells[:width]
        return columns
    return read


def numbers(columns, *names):
    return np.array([[float(cell) for cell in columns[name]] for name in names]).T


def save_stream(path, *records):
    with open(path, "wb") as file:
        for record in records:
            for array in (list(record), *record.values()):
                np.save(file, array)


@pytest.mark.parametrize(
    "kind", "? i1 u1 <i2 >u2 >i4 <u4 <i8 >u8 <f2 >f2 <f4 >f4 <f8 >f8 <g >g".split())
def test_every_number_type_in_either_order(table, kind):
    position = (POSITION - 50 * (kind[-2:-1] in ("i", "f"))).astype(kind)
    np.save("a.npy", position)
    np.savez("b.npz", position=np.asfortranarray(position))
    for name in "a.npy", "b.npz":
        assert np.array_equal(numbers(table(name), *"xyz"), position.reshape(-1, 3).astype(float))


def test_every_container_gives_the_same_keyframes(run, program):
    position = RANDOM.random((700, 90, 3)).astype("f4")  # too large to be held in memory
    np.save("c.npy", position)
    np.save("fortran.npy", np.asfortranarray(position))
    np.savez("stored.npz", positions=position)
    np.savez_compressed("packed.npz", np.asfortranarray(position))
    Path("c.npy.gz").write_bytes(gzip.compress(Path("fortran.npy").read_bytes(), 1))
    for version in 2, 3:
        with open(f"v{version}.npy", "wb") as file:
            np.lib.format.write_array(file, position, (version, 0))
    with open("bare.npy", "wb") as file:
        for frame in position:
            np.save(file, frame)
    save_stream("records.npy", {"position": position[:300]}, {"position": position[300:]})
    run("import", "c.npy", "-o", "c.tpk")
    for name in ("fortran.npy", "stored.npz", "packed.npz", "c.npy.gz", "v2.npy", "v3.npy",
                 "bare.npy", "records.npy"):
        run("import", name, "-o", "file.tpk", "--force")
        subprocess.run([program, "import", "-", "-o", "pipe.tpk", "--force", "--quiet"],
                       input=Path(name).read_bytes(), check=True)
        assert Path("file.tpk").read_bytes() == Path("c.tpk").read_bytes(), name
        assert Path("pipe.tpk").read_bytes() == Path("c.tpk").read_bytes(), name


def test_named_arrays_mean_what_a_tables_columns_do(table):
    turn = RANDOM.normal(size=(5, 6, 4))
    turn /= np.linalg.norm(turn, axis=2, keepdims=True)
    arrays = {"position": POSITION, "time": np.arange(5) / 4, "id": [9, 3, 4, 2 ** 60, 7, 1],
              "radius": RANDOM.random(6), "type": np.array(["é", "b", "b", "水", "é", "b"], ">U2"),
              "orientation": turn, "velocity": RANDOM.random((5, 6, 3)), "mass": 2.5,
              "color": RANDOM.random((6, 3)), "heat": RANDOM.random(5),
              "force": RANDOM.random((5, 6, 2)), "phase": np.array([b"gas", b"ice"] * 3)}
    np.savez("a.npz", **arrays)
    with open("a.csv", "w", encoding="utf-8") as file:
        print("time,id,x,y,z,radius,type,qw,qx,qy,qz,vx,vy,vz,mass,r,g,b,"
              "heat,force_1,force_2,phase", file=file)
        for f, b in np.ndindex(5, 6):
            print(f / 4, arrays["id"][b], *POSITION[f, b], arrays["radius"][b], arrays["type"][b],
                  *turn[f, b], *arrays["velocity"][f, b], 2.5, *arrays["color"][b],
                  arrays["heat"][f], *arrays["force"][f, b], arrays["phase"][b].decode(),
                  sep=",", file=file)
    assert table("a.npz") == table("a.csv")


def test_doubtful_shapes_follow_the_stated_order(table):
    square = np.arange(9.0).reshape(3, 3)
    np.savez("a.npz", position=POSITION[:3, :3], radius=[1, 2, 3], heat=[[4], [5], [6]],
             time=[0, 1, 3], velocity=square, level=square, pull=square[None], T=[7, 8, 9],
             name="my run", steps=1000)
    columns = table("a.npz")
    assert numbers(columns, "radius", "heat", "time", "vx", "level", "pull_2", "T").tolist() == [
        [b + 1, f + 4, [0, 1, 3][f], 3 * b, 3 * f + b, 3 * b + 1, 7 + b]
        for f, b in np.ndindex(3, 3)]


def test_saved_settings_are_only_values(table):
    np.savez("a.npz", position=POSITION, symbols=list("HOHHOH"))
    np.savez("b.npz", position=POSITION, symbols=list("HOHHOH"),
             R=50, g=9.81, b=0.1, M=1e3, dt=0.01, name="a")
    plain, columns = table("a.npz"), table("b.npz")
    assert plain["species"][:2] == ["H", "O"]
    assert {name: columns[name] for name in plain} == plain


def test_positions_come_in_many_forms(table):
    flat = POSITION.reshape(-1, 3)
    np.save("plane.npy", POSITION[..., :2])
    assert np.array_equal(numbers(table("plane.npy"), *"xyz"), flat * [1, 1, 0])
    np.save("one.npy", POSITION[0])
    assert np.array_equal(numbers(table("one.npy"), *"xyz"), POSITION[0])
    for number, frame in enumerate(POSITION):
        np.save(f"frame_{5 * number}.npy", frame)
    with zipfile.ZipFile("frames.zip", "w") as archive:
        for path in sorted(Path().glob("frame_*")):
            archive.write(path)
    np.savez("parts.npz", x=POSITION[..., 0], y=POSITION[..., 1], z=POSITION[..., 2])
    np.savez("short.npz", x=POSITION, v=-POSITION, t=np.arange(5))
    np.savez("two.npz", a=-POSITION, b=POSITION)
    np.savez("state.npz", state=POSITION[..., ::-1])
    np.save("wide.npy", np.dstack([POSITION, POSITION[..., :1] + 1]))
    fields = np.dtype([("id", "i1"), ("pos", ">f8", 3), ("type", "S2")], align=True)
    records = np.zeros((5, 6), fields)
    records["id"], records["pos"] = np.arange(6), POSITION
    np.save("records.npy", np.asfortranarray(records))
    order = np.arange(30).reshape(5, 6).T.ravel()
    np.savez("long.npz", position=flat[order], time=order // 6, id=order % 6)
    for arguments in ("frame_*.npy", "frames.zip", "parts.npz", "short.npz", "records.npy",
                      "long.npz", "two.npz --columns position=b",
                      "wide.npy --columns x,y,z,radius",
                      "state.npz --columns x=state_3,y=state_2,z=state_1"):
        assert np.array_equal(numbers(table(*arguments.split()), *"xyz"), flat), arguments
    np.savez("path.npz", position=POSITION[0], time=np.arange(6))
    assert table("path.npz")["body"] == ["0"] * 6


def test_a_stream_keeps_what_a_record_leaves_out(run, table):
    save_stream("a.npy", {"type_labels": ["cold", "hot"], "radius": 0.5},
                {"position": POSITION[0], "time": 0, "type": [0, 1] * 3},
                {"position": POSITION[1], "time": 1, "present": [1, 1, 0, 1, 1, 1]},
                {"position": POSITION[2, :2], "time": 2, "type": [1, 1], "present": True})
    columns = table("a.npy")
    assert "".join(columns["body"]) == "012345" "01345" "01"
    assert "".join(word[0] for word in columns["type"]) == "chchch" "chhch" "hh"
    assert set(columns["radius"]) == {"0.5"}
    save_stream("c.npy", {"pos": POSITION[0]}, {"position": POSITION[1]})
    assert np.array_equal(numbers(table("c.npy"), *"xyz"), POSITION[:2].reshape(-1, 3))
    Path("cut.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
    assert "using the 2 whole frames" in run("info", "cut.npy").stderr
    save_stream("b.npy", {"position": POSITION[0], "radius": np.ones(6)},
                {"position": POSITION[1, :2]})
    assert "give it again" in run("info", "b.npy", status=2).stderr


def with_nan(shape, place):
    array = np.ones(shape)
    array[place] = np.nan
    return array


@pytest.mark.parametrize("arrays, message", [
    ({"position": with_nan((5, 6, 3), (3, 4, 1))},
     'frame 3, body 4: the array "position": y is NaN'),
    ({"radius": with_nan((5, 6), (2, 1))}, 'frame 2, body 1: the array "radius"'),
    ({"time": with_nan(5, 4)}, 'frame 4: the array "time": the time is NaN'),
    ({"position": np.ones((5, 3, 6))}, "(5, 3, 6), but must be (frames, bodies, 3)"),
    ({"position": np.ones((0, 6, 3))}, "no frames"),
    ({"radius": np.ones(7)}, '"radius": its shape is (7,)'),
    ({"time": np.arange(6)}, "(5,) for each frame"),
    ({"orientation": np.ones((5, 6, 3))}, "(5, 6, 4) for each frame and body"),
    ({"grid": np.ones((20, 20))}, "--columns 'ignore=grid'"),
    ({"charge": np.ones((5, 7))}, "(5, 6) for each frame and body"),
    ({"psi": np.ones(6, complex)}, "complex numbers"),
    ({"settings": {"a": 1}}, "pickled"),
    ({"id": [1, 2, 3, 4, 5, 1]}, 'duplicate id "1"'),
    ({"type": [0, 1, 2] * 2, "type_labels": ["a", "b"]}, "has 2 labels"),
    ({"bonds": [[0, 6]]}, "bonds"),
])
def test_a_bad_array_is_named(run, arrays, message):
    np.savez("a.npz", **{"position": POSITION, **arrays})
    assert message in run("info", "a.npz", status=2).stderr
    if "position" not in arrays and "type" not in arrays:
        run("info", "a.npz", "--columns", f"ignore={next(iter(arrays))}")


def test_pickles_and_cut_files_are_refused(run):
    np.save("dict.npy", {"position": POSITION})
    Path("run.pkl").write_bytes(pickle.dumps(POSITION))
    for name in "dict.npy", "run.pkl":
        assert "numpy.savez" in run("info", name, status=2).stderr
    np.save("a.npy", POSITION)
    np.savez("a.npz", position=POSITION, radius=np.ones((5, 6)))
    np.savez_compressed("b.npz", position=POSITION, radius=RANDOM.random((5, 6)))
    for name in "a.npy", "a.npz", "b.npz":
        whole = Path(name).read_bytes()
        for size in 9, 100, len(whole) // 2, len(whole) - 200:
            Path(name).write_bytes(whole[:size])
            assert "cut short" in run("info", name, status=2).stderr, (name, size)


def test_a_large_run_of_floats_keeps_its_positions_exactly(run):
    position = RANDOM.random((32, 1 << 15, 3), "f4")
    np.savez("a.npz", position=position, time=np.arange(32))
    run("import", "a.npz", "-o", "a.tpk")
    assert Path("a.tpk").stat().st_size < 2.2 * position.nbytes
    run("export", "a.tpk", "-o", "back.npz")
    back = np.load("back.npz")
    assert np.array_equal(back["position"], position)
    differences = np.gradient(position.astype(float), axis=0)
    assert np.allclose(back["velocity"], differences, rtol=1e-7, atol=0)


def test_cells_and_units_mean_what_they_do_in_xyz(table):
    cell = np.array([[100.0, 0, 0], [10, 100, 0], [0, 0, 100]])
    np.savez("a.npz", position=POSITION, cell=cell, cell_origin=[-1, 0, 0],
             periodic=[True, False, True], time=np.arange(5), time_unit="fs")
    with open("a.xyz", "w") as file:
        for time, frame in enumerate(POSITION):
            print(f'6\nLattice="100 0 0 10 100 0 0 0 100" Origin="-1 0 0" '
                  f'pbc="T F T" time={time} fs', file=file)
            np.savetxt(file, frame)
    assert table("a.npz") == table("a.xyz")
    comment = Path("table.xyz").read_text().splitlines()[1]
    table("a.npz")
    assert Path("table.xyz").read_text().splitlines()[1] == comment


@pytest.mark.parametrize("threads", [1, 2])
def test_a_line_spoilt_by_damage_is_blamed_on_the_damage(run, threads):
    text = b"1\n\nC 1 2 3\n" + b"1\n\nC 4 5 6\n" * 200_000
    Path("damaged.gz").write_bytes(gzip.compress(text, 0).replace(b"C 1 2 3", b"C 1 ? 3"))
    Path("wrong.gz").write_bytes(gzip.compress(text.replace(b"C 1 2 3", b"C 1 ? 3"), 1))
    for name, cause in ("damaged.gz", "gzip data is damaged"), ("wrong.gz", ":3: y is"):
        assert cause in run("import", name, "-o", "a.tpk", "--threads", threads, status=2).stderr
