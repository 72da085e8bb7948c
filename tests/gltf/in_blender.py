"""Runs in Blender: imports each NAME.glb, and compares its bodies with the rows of NAME.csv.

    blender --background --python-exit-code 1 --python in_blender.py -- NAME:UP...
"""

import csv
import itertools
import sys

import bpy
import numpy
from mathutils import Matrix, Quaternion, Vector

MAX_DISTANCE = 1e-3  # m
MAX_ANGLE = 5e-3  # rad

# From a table's axes to Blender's, in which z is up.
AXES = {"y": Matrix(((1, 0, 0), (0, 0, -1), (0, 1, 0))), "z": Matrix.Identity(3)}

# Blender 3.4's importer uses a name that Debian's NumPy no longer has.
numpy.bool = bool


def numbers(row, *columns):
    return [float(row[column]) for column in columns]


def errors_of(body, row, axes):
    position, orientation, scale = body.matrix_world.decompose()
    assert min(scale) > 0, f"{body.name} is hidden in frame {row['frame']}"
    if row["shape"] == "sphere" and not body.data.shape_keys:
        radius = scale.x * max(corner[0] for corner in body.bound_box)
        assert abs(radius - float(row["radius"])) < MAX_DISTANCE, f"{body.name}'s radius"
    # The importer turns each mesh to Blender's axes, as well as the scene.
    expected = (axes.to_quaternion() @ Quaternion(numbers(row, "qw", "qx", "qy", "qz"))
                @ AXES["y"].to_quaternion().inverted())
    turn = orientation.rotation_difference(expected)
    return ((position - axes @ Vector(numbers(row, "x", "y", "z"))).length,
            2 * Vector(turn[1:]).length)


def check(name, up):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=f"{name}.glb")
    scene = bpy.context.scene
    assert scene.objects["camera"].type == "CAMERA"
    with open(f"{name}.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    bodies = {row["body"]: scene.objects[row["body"]] for row in rows}
    distance = angle = 0
    for time, group in itertools.groupby(rows, lambda row: float(row["time"])):
        frame = time * scene.render.fps
        scene.frame_set(int(frame), subframe=frame % 1)
        present = {row["body"]: row for row in group}
        for key, body in bodies.items():
            if key in present:
                errors = errors_of(body, present[key], AXES[up])
                distance, angle = max(distance, errors[0]), max(angle, errors[1])
            else:
                assert max(body.scale) == 0, f"{key} shows at {time} s"
    print(f"{name}: {len(rows)} rows, within {1000 * distance:.2f} mm and {angle:.4f} rad")
    assert distance < MAX_DISTANCE and angle < MAX_ANGLE


for argument in sys.argv[sys.argv.index("--") + 1:]:
    check(*argument.rsplit(":", 1))
