"""A topple still, read into the tables of numbers from which each peer's scene is written."""

import itertools
import json
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]

CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
# A unit cube's faces, anticlockwise from outside.
FACES = [CORNERS[list(map(int, face))] for face in "0132 4675 0451 2376 0264 1573".split()]
PHONG_DEFAULTS = {"specular": 0, "shininess": 32, "reflect": 0}
FINISH_DEFAULTS = {"roughness": 0, "metallic": 0, "transmission": 0, "ior": 1.5, "emission": 0}


class PeerError(Exception):
    """The scene cannot be rendered by this engine, or the engine failed."""


@dataclass
class Scene:
    """A still in linear light. The last column of a body indexes `materials`."""

    width: int
    height: int
    samples: int
    depth: int
    mode: str
    eye: Array
    forward: Array  # from the eye to the picture's centre, of length 1
    right: Array  # from the picture's left edge to its right edge
    up: Array  # from its bottom edge to its top edge
    sky: Array
    suns: Array  # rows: unit direction of travel, colour, angle in radians
    bulbs: Array  # rows: position, colour, radius
    panels: Array  # rows: position, colour, width, unit direction; they are square
    materials: Array  # rows: colour, specular, shininess, reflect
    finishes: Array  # a row for each material: roughness, metallic, transmission, ior, emission
    planes: Array  # rows: height, material
    spheres: Array  # rows: centre, radius, material
    boxes: Array  # rows: three edge vectors, centre, material

    @property
    def grid(self) -> int:
        """Samples along a pixel's side, in Phong mode."""
        side = math.isqrt(self.samples)
        if side * side != self.samples:
            raise PeerError("in Phong mode, samples must be a square: 1, 4, 9, ...")
        return side

    @property
    def quads(self) -> Array:
        """The boxes' faces. Rows: four corners, material."""
        rows = [
            [*(face @ box[:9].reshape(3, 3) + box[9:12]).flat, box[12]]
            for box in self.boxes
            for face in FACES
        ]
        return np.reshape(rows, (-1, 13))


def linear(color: str | list[float]) -> Array:
    if isinstance(color, str):
        color = [byte / 255 for byte in bytes.fromhex(color[1:])]
    c = np.array(color, float)
    return np.where(c <= 0.04045, c / 12.92, ((c + 0.055) / 1.055) ** 2.4)


def unit(vector: Any) -> Array:
    return np.array(vector, float) / math.hypot(*vector)


def edges(box: Json) -> Array:
    """A box's three edge vectors, as rows, after its rotation."""
    rotation = box.get("rotation", {"axis": [0, 1, 0], "degrees": 0})
    axis, angle = unit(rotation["axis"]), math.radians(rotation["degrees"])
    sides = np.diag(box["size"])
    along = np.outer(sides @ axis, axis)
    across = np.cross(axis, sides)
    return np.asarray(along + (sides - along) * math.cos(angle) + across * math.sin(angle))


def glow(source: Json) -> Array:
    return linear(source["color"]) * float(source["intensity"])


def load_lights(lights: list[Json]) -> dict[str, Array]:
    suns, bulbs, panels = [], [], []
    for light in lights:
        kind, color = light.get("type", "sun"), glow(light)
        if kind == "sun":
            suns.append([*unit(light["direction"]), *color, math.radians(light.get("angle", 0))])
        elif kind == "point":
            bulbs.append([*light["position"], *color, light.get("radius", 0)])
        elif "height" in light:
            raise PeerError("the peers' area lights are square")
        else:
            facing = unit(np.subtract(light["look_at"], light["position"]))
            panels.append([*light["position"], *color, light["width"], *facing])
    return {"suns": np.reshape(suns, (-1, 7)), "bulbs": np.reshape(bulbs, (-1, 7)),
            "panels": np.reshape(panels, (-1, 10))}


def load(doc: Json) -> Scene:
    camera, render = doc["camera"], doc["render"]
    if render.get("tone", "none") != "none" or render.get("denoise"):
        raise PeerError('the peers need "tone": "none" and "denoise": false')
    forward = unit(np.subtract(camera["look_at"], camera["position"]))
    right = unit(np.cross(forward, camera.get("up", [0, 1, 0])))
    span = 2 * math.tan(math.radians(camera["fov"]) / 2)

    materials: list[list[float]] = []
    finishes: list[list[float]] = []
    indices: dict[str, int] = {}

    def material_index(material: str | Json) -> int:
        key = str(material)
        if key not in indices:
            m = doc["materials"][material] if isinstance(material, str) else material
            if unknown := m.keys() - {"color", *PHONG_DEFAULTS, *FINISH_DEFAULTS}:
                raise PeerError(f"the peers' materials have no {min(unknown)}")
            indices[key] = len(materials)
            materials.append([*linear(m["color"]), *(m.get(*x) for x in PHONG_DEFAULTS.items())])
            finishes.append([m.get(*x) for x in FINISH_DEFAULTS.items()])
        return indices[key]

    planes, spheres, boxes = [], [], []
    for body in doc["bodies"]:
        position, material = body["position"], material_index(body["material"])
        if body["shape"] == "plane" and "rotation" not in body:
            planes.append([position[1], material])
        elif body["shape"] == "sphere":
            spheres.append([*position, body["radius"], material])
        elif body["shape"] == "box":
            boxes.append([*edges(body).flat, *position, material])
        else:
            raise PeerError(f"the peers cannot draw {json.dumps(body)}")
    return Scene(
        **{key: render[key] for key in ("width", "height", "samples", "depth", "mode")},
        eye=np.array(camera["position"], float),
        forward=forward,
        right=right * span * render["width"] / render["height"],
        up=np.cross(right, forward) * span,
        sky=glow(doc["sky"]),
        **load_lights(doc.get("lights", [])),
        materials=np.reshape(materials, (-1, 6)),
        finishes=np.reshape(finishes, (-1, 5)),
        planes=np.reshape(planes, (-1, 2)),
        spheres=np.reshape(spheres, (-1, 5)),
        boxes=np.reshape(boxes, (-1, 13)),
    )
