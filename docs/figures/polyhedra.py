"""Writes a GSD file of a CsCl crystal of polyhedra, which melts towards one side."""

import itertools
import sys

import gsd.hoomd
import numpy as np

random = np.random.default_rng(3)
cells = np.indices((9, 5, 5)).reshape(3, -1).T - [4.25, 2.25, 2.25]
position = 1.7 * np.vstack([cells, cells + 0.5])
disorder = np.clip(position[:, :1] / 7 + 0.25, 0.02, 1)
orientation = [1, 0, 0, 0] + disorder * random.normal(size=(len(position), 4))

is_gsd_2 = not hasattr(gsd.hoomd, "Frame")
frame = gsd.hoomd.Snapshot() if is_gsd_2 else gsd.hoomd.Frame()
frame.configuration.box = [15.3, 8.5, 8.5, 0, 0, 0]
frame.particles.N = len(position)
frame.particles.position = position + 0.08 * disorder * random.normal(size=position.shape)
frame.particles.orientation = orientation / np.linalg.norm(orientation, axis=1)[:, None]
frame.particles.types = ["rounded cube", "octahedron"]
frame.particles.typeid = np.repeat([0, 1], len(cells))
frame.particles.type_shapes = [
    {"type": "ConvexPolyhedron", "rounding_radius": 0.1,
     "vertices": list(itertools.product((-0.35, 0.35), repeat=3))},
    {"type": "ConvexPolyhedron", "vertices": (0.75 * np.vstack([np.eye(3), -np.eye(3)])).tolist()},
]
with gsd.hoomd.open(sys.argv[1], "wb" if is_gsd_2 else "w") as file:
    file.append(frame)
