"""Small runs that the package's tests share."""

import numpy as np
from PIL import Image

SMALL = {"size": (48, 32), "mode": "phong", "samples": 1}
FLAGS = "--size", "48x32", "--mode", "phong", "--samples", "1"
SCENE = {
    "time": {"duration": 0.2, "fps": 10},
    "bodies": [{"shape": "plane"}, {"name": "ball", "radius": 0.5, "position": [0, 2, 0]}],
}
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def walk(frames=4, bodies=5, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(0, 3, (bodies, 3)) + random.normal(0, 0.2, (frames, bodies, 3)).cumsum(0)


def pixels(path):
    with Image.open(str(path)) as image:
        return np.asarray(image)


def same_pixels(a, b):
    return np.array_equal(pixels(a), pixels(b))
