"""`topple view` shows each kind of run in other looks, without making it again."""

import http.client
import json
import shlex
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest

STATES = [
    {"color_by": "x", "frame": 1},
    {"select": "x < 0.5 or y < 0.5", "background": "white"},
    {"color_by": "", "camera": {"position": [3, 4, 9], "look_at": [0.5, 0.5, 0]}},
]
POINTS = np.array([[0, 0, 0], [1.2, 0, 0.1], [0, 1.2, 0.2], [1.2, 1.2, 0.9]])
FRAMES = np.array([POINTS, POINTS * 1.1])


def arrays_with_a_model():
    model = np.frombuffer(b"v 0 0 0\nv .5 0 0\nv 0 .5 0\nv 0 0 .5\n", np.uint8)
    np.savez("a.npz", position=FRAMES, mesh=["hull.obj"] * 4, **{"file:hull.obj": model})
    return ["a.npz"]


def a_surface():
    np.savez("a.npz", position=FRAMES, faces=[[0, 1, 2], [1, 3, 2]], heat=[1.0, 2, 3, 4])
    return ["a.npz"]


def a_molecule_with_a_topology():
    import MDAnalysis

    universe = MDAnalysis.Universe.empty(4, trajectory=True)
    universe.add_TopologyAttr("names", ["C", "O", "N", "C"])
    with MDAnalysis.Writer("a.dcd", 4) as writer:
        for frame in FRAMES:
            universe.atoms.positions = frame
            writer.write(universe.atoms)
    universe.atoms.write("a.pdb")
    return ["a.dcd", "--topology", "a.pdb"]


def a_body_that_breaks():
    pane = {"shape": "box", "size": [1, 1, 0.02], "material": "glass", "fracture": {"pieces": 8}}
    ball = {"radius": 0.1, "mass": 20, "position": [0, 0, 0.15], "velocity": [0, 0, -20]}
    Path("a.json").write_text(json.dumps({"time": {"duration": 0.05}, "bodies": [pane, ball]}))
    return ["a.json"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "write", [arrays_with_a_model, a_surface, a_molecule_with_a_topology, a_body_that_breaks])
def test_each_look_is_that_of_its_command(write, program, run):
    command = [program, "view", *write(), "--no-open", "--size", "48x32", "--mode", "phong"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        address = urlsplit(server.stdout.readline().strip())
        connection = http.client.HTTPConnection(address.netloc, timeout=60)

        def ask(name, state=None):
            connection.request("POST" if state else "GET", address.path + name, json.dumps(state))
            answer = connection.getresponse()
            body = answer.read()
            assert answer.status == 200, body
            return body

        try:
            status = json.loads(ask("status"))
            while status["state"] == "loading":
                status = json.loads(ask(f"status?after={status['serial']}"))
            for state in STATES:
                Path("shown.png").write_bytes(ask("picture", {**state, "quality": "final"}))
                words = shlex.split(json.loads(ask("commands", state))["render"])
                run("compare", "shown.png", run(*words[1:]).stdout.strip())
            assert json.loads(ask("status"))["simulations"] == 1
        finally:
            server.terminate()
    assert server.returncode == 0
