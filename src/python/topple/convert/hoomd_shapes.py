"""GSD's `type_shapes`, as the stream's shapes and OBJ models.

A model that has only vertices stands for their convex hull.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable, Optional, Sequence

import numpy as np
from numpy.typing import NDArray

SPHERE_POINTS, CIRCLE_POINTS, SPHERE_RINGS = 1500, 72, 12
POLYGON_THICKNESS = 0.15  # of its width


@dataclass
class Shape:
    """A sphere, unless it has a size, which makes it an ellipsoid, or a model."""

    diameter: Optional[float] = None
    size: Sequence[float] = (0, 0, 0)
    model: str = ""


def obj_lines(keyword: str, rows: Iterable[Iterable[Any]]) -> str:
    return "".join(f"{keyword} {' '.join(map(str, row))}\n" for row in rows)


def obj_model(vertices: Any, faces: Iterable[Iterable[int]] = ()) -> str:
    return obj_lines("v", np.round(vertices, 12).tolist()) + obj_lines(
        "f", ([index + 1 for index in face] for face in faces))


def fibonacci_sphere() -> NDArray[Any]:
    z = np.linspace(-1, 1, SPHERE_POINTS)
    angle, ring = np.arange(SPHERE_POINTS) * np.pi * (3 - 5**0.5), np.sqrt(1 - z * z)
    return np.column_stack([ring * np.cos(angle), ring * np.sin(angle), z])


def circle(count: int) -> NDArray[Any]:
    angle = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angle), np.sin(angle)])


def rounded(vertices: NDArray[Any], radius: float, directions: NDArray[Any]) -> NDArray[Any]:
    """The farthest point in each direction of a convex shape that a sphere is swept over."""
    points: NDArray[Any] = vertices[(directions @ vertices.T).argmax(axis=1)] + radius * directions
    return points if radius else vertices


def prism(outline: NDArray[Any], height: float) -> tuple[NDArray[Any], list[list[int]]]:
    count = len(outline)
    vertices = np.column_stack([np.tile(outline, (2, 1)), np.repeat([-height, height], count) / 2])
    sides = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
    return vertices, [list(range(count))[::-1], list(range(count, 2 * count)), *sides]


def union(parts: Iterable[tuple[NDArray[Any], list[list[int]]]]) -> str:
    all_vertices: list[Any] = []
    all_faces = []
    for vertices, faces in parts:
        all_faces += [[index + len(all_vertices) for index in face] for face in faces]
        all_vertices += list(vertices)
    return obj_model(all_vertices, all_faces)


def polygon(outline: NDArray[Any], radius: float) -> str:
    """A thin prism. A concave one is rounded by a further prism along each edge."""
    height = POLYGON_THICKNESS * (np.ptp(outline, axis=0).min() + 2 * radius)
    edges = np.roll(outline, -1, axis=0) - outline
    turns = edges[:, 0] * np.roll(edges[:, 1], -1) - edges[:, 1] * np.roll(edges[:, 0], -1)
    if (turns >= 0).all() or (turns <= 0).all():
        return obj_model(prism(rounded(outline, radius, circle(CIRCLE_POINTS)), height)[0])
    rims = [rounded(np.array([start, start + edge]), radius, circle(CIRCLE_POINTS))
            for start, edge in zip(outline, edges) if radius]
    return union(prism(part, height) for part in [outline, *rims])


def uv_sphere(centre: Any, radius: float) -> tuple[NDArray[Any], list[list[int]]]:
    around = 2 * SPHERE_RINGS
    rings = [np.column_stack([np.sin(angle) * circle(around), np.full(around, -np.cos(angle))])
             for angle in np.linspace(0, np.pi, SPHERE_RINGS + 1)[1:-1]]
    vertices = np.vstack([*rings, [0, 0, -1], [0, 0, 1]])
    bottom, last = len(vertices) - 2, len(vertices) - 2 - around
    faces = []
    for i in range(around):
        j = (i + 1) % around
        faces += [[bottom, j, i], [bottom + 1, last + i, last + j]]
        faces += [[k + i, k + j, k + around + j, k + around + i] for k in range(0, last, around)]
    return vertices * radius + centre, faces


def shape_of(description: dict[str, Any]) -> Optional[Shape]:
    """None for a kind that is not known."""
    kind, radius = description.get("type"), description.get("rounding_radius", 0)
    vertices = np.array(description.get("vertices", []), float)
    if kind is None:
        return Shape()
    if kind in ("Sphere", "Disk"):
        return Shape(description["diameter"] or None)
    if kind == "Ellipsoid":
        a, b = description["a"], description["b"]
        return Shape(size=(2 * a, 2 * b, 2 * (description.get("c") or min(a, b))))
    if kind in ("ConvexPolyhedron", "Polygon") and not vertices.any():
        return Shape(2 * radius or None)
    if kind == "ConvexPolyhedron":
        return Shape(model=obj_model(rounded(vertices, radius, fibonacci_sphere())))
    if kind == "Polygon":
        return Shape(model=polygon(vertices[:, :2], radius))
    if kind == "Mesh":
        return Shape(model=obj_model(vertices, description["indices"]))
    if kind == "SphereUnion":
        spheres = zip(description["centers"], description["diameters"])
        return Shape(model=union(uv_sphere(centre, size / 2) for centre, size in spheres))
    return None
