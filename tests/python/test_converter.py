"""The converter as a child: recognising files, finding Python, failing, dying and resuming."""

import gzip
import json
import lzma
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import meshio
import numpy as np
import pytest

POINTS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)], float)

# It stands for meshio: each file is one point. It is noisy, and may wait at the second file.
FAKE_MESHIO = """
import os, time, types, warnings, numpy
def read(path):
    print("noise"); os.write(1, b"noise"); os.write(2, b"noise"); warnings.warn("noise")
    with open(os.environ["LOG"], "a") as log:
        print(os.getpid(), file=log)
    if os.environ.get("WAIT") and path.endswith("_1.vtu"):
        time.sleep(300)
    return types.SimpleNamespace(
        points=numpy.ones((1, 3)), cells=[], cell_data={}, point_data={}, field_data={})
vtu = types.SimpleNamespace(read=read)
"""


def write_points(path, points=POINTS, **options):
    cells = [("vertex", np.c_[: len(points)])]
    meshio.write_points_cells(path, points, cells, **options)


def write_script(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    os.chmod(path, 0o755)


def exported(run, *inputs, **options):
    run("export", *inputs, "-o", "exported.npz", **options)
    with np.load("exported.npz") as arrays:
        return dict(arrays)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "ZX"
    except OSError:
        return True


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """Installs the fake meshio and a series for it. It gives the process of each read so far."""
    for folder in ("library", "scratch"):
        os.mkdir(folder)
    Path("library/meshio.py").write_text(FAKE_MESHIO)
    Path("log").touch()
    for k in range(2):
        Path(f"a{k}.vtu").write_text('<VTKFile type="UnstructuredGrid">')
    for name, path in {"PYTHONPATH": "library", "LOG": "log", "TMPDIR": "scratch"}.items():
        monkeypatch.setenv(name, str(tmp_path / path))
    return lambda: [int(pid) for pid in Path("log").read_text().split()]


def test_a_file_is_known_by_its_content_however_it_comes(run):
    write_points("a.vtk", binary=False)
    text = Path("a.vtk").read_bytes()
    odd = os.fsdecode(b"./-$(touch x) '\"@:\n\xff.csv")
    saved = {odd: text, "a.vtk.gz": gzip.compress(text), "wide": text.decode().encode("utf-16")}
    for name, content in saved.items():
        Path(name).write_bytes(content)
        np.testing.assert_array_equal(exported(run, name)["position"][0], POINTS)
    piped = exported(run, "-", input=lzma.compress(text), text=False)
    np.testing.assert_array_equal(piped["position"][0], POINTS)
    assert set(os.listdir()) == {"a.vtk", "exported.npz", *map(os.path.basename, saved)}


def test_an_extension_counts_only_when_the_content_says_nothing(run, monkeypatch):
    monkeypatch.setenv("TOPPLE_PYTHON", "/nonexistent")
    Path("table.traj").write_text("x,y,z\n1,2,3\n")
    Path("atoms.gro").write_text("1\nCRYST1 10 10 10\nC 0 0 0\n")
    run("check", "table.traj")
    run("check", "atoms.gro")
    for name, content in {"text.gsd": b"nothing\n", "binary.gsd": b"abc\0\1"}.items():
        Path(name).write_bytes(content)
        assert "apt install python3-gsd" in run("check", name, status=2).stderr


def test_nothing_is_run_from_the_users_folders(run):
    os.mkdir("data")
    write_points("data/a.vtu")
    trap = Path("sprung").absolute()
    for folder in (".", "data"):
        for module in ("meshio", "numpy", "json", "topple", "sitecustomize"):
            Path(folder, f"{module}.py").write_text(f"open('{trap}', 'w')")
        write_script(f"{folder}/python3", f": >{trap}")
    paths = {"PATH": f":.:data:{os.path.dirname(sys.executable)}", "PYTHONPATH": ":.:data:.."}
    run("check", "data/a.vtu", env={**paths, "TMPDIR": "."})
    assert not trap.exists() and not list(Path().glob("**/__pycache__"))


def test_each_python_is_tried_until_one_has_the_library(run, reads):
    write_script("bin/broken", "echo no such version >&2; exit 127")
    write_script("bin/bare", f'exec {sys.executable} -S "$@"')

    def check(pythons, status):
        return run("check", "a0.vtu", status=status, env={**os.environ, "TOPPLE_PYTHON": pythons})

    assert "noise" not in "".join(check(f"bin/broken:bin/bare:{sys.executable}", 0).stderr)
    message = check("bin/bare", 2).stderr  # it has no NumPy either
    assert "apt install python3-meshio" in message and "does not run" not in message
    assert "no such version" in check("bin/broken", 2).stderr
    assert "no Python was found" in check("bin/none", 2).stderr


@pytest.mark.parametrize("victim, number", [("child", 9), ("parent", 9), ("parent", signal.SIGINT)])
def test_a_death_between_frames_changes_nothing(program, reads, victim, number):
    Path("old.tpk").write_text("old")
    before = set(os.listdir())
    command = [program, "import", "a*.vtu", "-o", "old.tpk"]
    with subprocess.Popen(
        command, env={**os.environ, "WAIT": "1"}, stderr=subprocess.PIPE, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        wait_for(lambda: len(reads()) == 2)
        os.kill(reads()[0] if victim == "child" else parent.pid, number)
        message = parent.communicate(timeout=120)[1]
    wait_for(lambda: has_ended(reads()[0]))
    assert Path("old.tpk").read_text() == "old" and set(os.listdir()) == before
    if (victim, number) != ("parent", 9):
        assert parent.returncode == 2
        assert ("converter died" if victim == "child" else "interrupted") in message
    if victim == "child":
        assert not os.listdir("scratch")


def test_one_command_converts_once(run, reads):
    run("movie", "a*.vtu", "--vary", "trajectory.radius=1,2", "--fps", 2, "--size", "64x32",
        "--mode", "phong")
    assert len(reads()) == 2


def test_a_batch_follows_its_input_and_keyframes_need_no_python(run):
    job = {"name": "a", "type": "still", "input": "a.vtu", "size": "16x16", "mode": "phong"}
    Path("batch.json").write_text(json.dumps({"jobs": [job]}))

    def stamp_after_writing(points):
        write_points("a.vtu", points)
        run("batch", "batch.json", "-o", "results")
        return next(Path("results").glob("a*.png")).stat().st_mtime_ns

    stamps = [stamp_after_writing(points) for points in (POINTS, POINTS, POINTS[1:])]
    assert stamps[0] == stamps[1] != stamps[2]
    run("import", "a.vtu", "-o", "a.tpk")
    os.remove("a.vtu")
    arrays = exported(run, "a.tpk", env={"TOPPLE_PYTHON": "/nonexistent"})
    np.testing.assert_array_equal(arrays["position"][0], POINTS[1:])


def test_a_batchs_dry_run_writes_nothing_and_follows_its_input(run):
    job = {"name": "a", "type": "still", "input": "a.vtu", "size": "16x16", "mode": "phong"}
    Path("batch.json").write_text(json.dumps({"output": "results", "jobs": [job]}))

    def frames_due(points):
        write_points("a.vtu", points)
        lines = run("batch", "batch.json", "--dry-run").stdout.splitlines()
        return next(int(line.split()[0]) for line in lines if line.endswith("  a.png"))

    assert frames_due(POINTS) == 1 and not Path("results").exists()
    run("batch", "batch.json")
    assert (frames_due(POINTS), frames_due(POINTS[1:])) == (0, 1)


def test_resuming_follows_the_files_that_a_collection_names(run):
    entries = "".join(f'<DataSet timestep="{k}" file="p{k}.png"/>' for k in range(2))
    Path("a.pvd").write_text(f'<VTKFile type="Collection">{entries}</VTKFile>')
    Path("scene.json").write_text(json.dumps({"trajectory": {"file": "a.pvd"}}))

    def stamp_after_writing(shift):
        for k in range(2):
            write_points(f"p{k}.png", POINTS + k * shift, file_format="vtu")
        run("movie", "scene.json", "-o", "a.mp4", "--size", "16x16", "--mode", "phong", "--fps", 2)
        return os.stat("a.mp4").st_mtime_ns

    assert stamp_after_writing(1) == stamp_after_writing(1) != stamp_after_writing(2)
    member = Path("p1.png").read_bytes()
    assert "input" in run("render", "a.pvd", "-o", "p1.png", "--force", status=2).stderr
    assert Path("p1.png").read_bytes() == member
