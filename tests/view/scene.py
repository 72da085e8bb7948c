"""A small scene whose answers are known."""

import json
from pathlib import Path

FPS = 20
CAMERA = {"position": [0, 1, 8], "look_at": [0, 1, 0], "fov": 40}


def write_scene(name="ball", color="#d02020", height=1, **changes):
    """With no gravity, a ball leaves the picture's middle at 2 m/s, and meets a wall at 0.9 s."""
    scene = {
        "version": 1,
        "time": {"duration": 2, "fps": FPS},
        "physics": {"gravity": [0, 0, 0]},
        "bodies": [
            {"name": name, "shape": "sphere", "radius": 0.5, "mass": 3, "position": [0, height, 0],
             "velocity": [2, 0, 0], "material": {"color": color, "restitution": 1}},
            {"name": "wall", "shape": "box", "size": [0.4, 2, 2], "position": [2.5, 1, 0],
             "fixed": True, "material": {"color": "#808080", "restitution": 1}},
        ],
        "camera": CAMERA,
        "render": {"width": 192, "height": 108, "samples": 4, "mode": "path"},
        **changes,
    }
    Path("scene.json").write_text(json.dumps(scene, indent=1))
    return "scene.json"
