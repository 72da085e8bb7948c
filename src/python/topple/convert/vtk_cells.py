"""From a VTK data set's cells to what is drawn: particles, bonds and triangles."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Dict, Iterator, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import ConversionError

Array = NDArray[Any]
Arrays = Dict[str, Array]

# Each kind's faces, by its corners in VTK's order. A cell of higher order lists its corners first.
SOLIDS: dict[str, list[tuple[int, ...]]] = {
    "tetra": [(0, 1, 3), (1, 2, 3), (2, 0, 3), (0, 2, 1)],
    "pyramid": [(0, 3, 2, 1), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)],
    "wedge": [(0, 1, 2), (3, 5, 4), (0, 3, 4, 1), (1, 4, 5, 2), (2, 5, 3, 0)],
    "hexahedron": [
        (0, 4, 7, 3), (1, 2, 6, 5), (0, 1, 5, 4), (3, 7, 6, 2), (0, 3, 2, 1), (4, 5, 6, 7)],
    "voxel": [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (1, 0, 2, 3), (4, 5, 7, 6)],
}
SHEETS = {"triangle": (0, 1, 2), "quad": (0, 1, 2, 3), "pixel": (0, 1, 3, 2)}
KINDS = {*SOLIDS, *SHEETS, "vertex", "line", "polyline", "polygon", "strip"}


class Cells(NamedTuple):
    """Cells of one kind and size."""

    kind: str
    points: Array  # (cells, points of each)
    numbers: Array  # their rows in the cell data


@dataclass
class DataSet:
    points: Array
    cells: list[Cells]
    point_data: Arrays
    cell_data: Arrays
    field_data: Arrays = field(default_factory=dict)


@dataclass
class Drawing:
    """Indices count vertices: the data set's points, and then any copies of them."""

    sources: Array  # each vertex's point
    faces: Array
    bonds: Array
    shown: Array  # the vertices that are drawn, rising
    sheets: list[Cells]  # what is drawn of the cells, as polygons
    others: list[Cells]  # and as particles and bonds


def set_keys(rows: Array) -> Array:
    """A 64-bit hash of each row that ignores its order, which is far quicker than sorting."""
    mixed = (rows.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(multiplier)
    keys: Array = (mixed ^ mixed >> np.uint64(31)).sum(axis=1, dtype=np.uint64)
    return keys


def take(cells: Cells, kept: Array) -> Cells:
    return Cells(cells.kind, cells.points[kept], cells.numbers[kept])


def are_same(a: Cells, b: Cells) -> bool:
    is_alike = a.kind == b.kind and np.array_equal(a.numbers, b.numbers)
    return is_alike and np.array_equal(a.points, b.points)


def outer_faces(blocks: list[Cells]) -> list[Cells]:
    """The solids' faces that no other solid shares."""
    sides = [(cells, side) for cells in blocks for side in SOLIDS.get(cells.kind, [])]
    if not sides:
        return []
    keys = [set_keys(cells.points[:, side]) for cells, side in sides]
    joined = np.concatenate(keys)
    order = np.argsort(joined)
    repeats = np.diff(joined[order]) == 0
    is_outer = np.empty(len(joined), bool)
    is_outer[order] = ~(np.append(repeats, False) | np.append(False, repeats))
    masks = np.split(is_outer, np.cumsum([len(part) for part in keys[:-1]], dtype=int))
    return [
        Cells("polygon", cells.points[mask][:, side], cells.numbers[mask])
        for (cells, side), mask in zip(sides, masks)
    ]


class Boundary:
    """Keeps the latest outer faces, as most meshes keep their cells from frame to frame."""

    def __init__(self) -> None:
        self.solids: list[Cells] = []
        self.faces: list[Cells] = []

    def find(self, blocks: list[Cells]) -> list[Cells]:
        solids = [cells for cells in blocks if cells.kind in SOLIDS]
        if len(solids) != len(self.solids) or not all(map(are_same, solids, self.solids)):
            self.solids, self.faces = solids, outer_faces(solids)
        return list(self.faces)


def without(cells: Cells, keys: list[Array]) -> Cells:
    return take(cells, ~np.isin(set_keys(cells.points), np.concatenate(keys))) if keys else cells


def runs(cells: Cells, kind: str, size: int) -> Cells:
    """Each run of that many points in a row: a polyline's lines, or a strip's triangles."""
    starts = np.arange(max(cells.points.shape[1] - size + 1, 0))
    points = cells.points[:, starts[:, None] + np.arange(size)].reshape(-1, size)
    return Cells(kind, points, np.repeat(cells.numbers, len(starts)))


def cut_ears(corners: Array) -> Iterator[list[int]]:
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkIdList, vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkPolygon

    polygon, found = vtkPolygon(), vtkIdList()
    polygon.GetPoints().SetData(numpy_to_vtk(corners.astype(float), deep=True))
    for corner in range(len(corners)):
        polygon.GetPointIds().InsertNextId(corner)
    polygon.Triangulate(0, found, vtkPoints())
    for first in range(0, found.GetNumberOfIds(), 3):
        yield [found.GetId(first + k) for k in range(3)]


def triangulate(polygons: Array, points: Array) -> Array:
    """A fan from the first corner, unless that would fold over."""
    size = polygons.shape[1]
    fan = np.array([(0, k, k + 1) for k in range(1, size - 1)], int).reshape(-1, 3)
    faces: Array = polygons[:, fan]
    if size <= 3:
        return faces.reshape(-1, 3)
    spokes = points[polygons[:, 1:]] - points[polygons[:, :1]]
    normals = np.cross(spokes[:, :-1], spokes[:, 1:]).astype(float)
    whole = normals.sum(axis=1, keepdims=True)
    folds = np.any((normals * whole).sum(axis=2) < -1e-6 * (whole**2).sum(axis=2), axis=1)
    if size == 4:
        faces[folds] = polygons[folds][:, (fan + 1) % 4]
        return faces.reshape(-1, 3)
    cut = [polygon[ear] for polygon in polygons[folds] for ear in cut_ears(points[polygon])]
    return np.concatenate([faces[~folds].reshape(-1, 3), np.array(cut, int).reshape(-1, 3)])


def stack(parts: list[Array], width: int) -> Array:
    rows: Array = np.concatenate([np.empty((0, width), np.int64), *parts])
    return rows.astype(np.int64, copy=False)


def separate(sheets: list[Cells], groups: Array, count: int) -> tuple[list[Cells], Array]:
    """Gives each group of cells its own copies of shared points, and returns their sources."""
    stride = int(groups.max()) + 1
    corners = [cells.points * stride + groups[cells.numbers, None] for cells in sheets]
    keys, places = np.unique(np.concatenate(corners, axis=None), return_inverse=True)
    points = keys // stride
    is_copy = np.append(False, points[1:] == points[:-1])
    vertices = np.where(is_copy, count + np.cumsum(is_copy) - 1, points)[places]
    blocks = np.split(vertices, np.cumsum([block.size for block in corners[:-1]], dtype=int))
    sheets = [c._replace(points=block.reshape(c.points.shape)) for c, block in zip(sheets, blocks)]
    return sheets, np.append(np.arange(count), points[is_copy])


def draw(data: DataSet, boundary: Boundary, groups: Array | None = None) -> Drawing:
    """A mesher often lists a solid's faces and edges as cells too. Those are not drawn again.

    Faces share no vertex if their cells have different `groups`.
    """
    count = len(data.points)
    if any(np.any((cells.points < 0) | (cells.points >= count)) for cells in data.cells):
        raise ConversionError(f"a cell names a point that is not among its {count}")
    sheets, lines, vertices = boundary.find(data.cells), [], []
    outer = [set_keys(cells.points) for cells in sheets]
    for cells in data.cells:
        if cells.kind in SHEETS:
            cells = Cells("polygon", cells.points[:, SHEETS[cells.kind]], cells.numbers)
        if cells.kind in ("polygon", "strip"):
            sheets.append(without(runs(cells, "", 3) if cells.kind == "strip" else cells, outer))
        elif cells.kind in ("line", "polyline"):
            ends = cells.points[:, :2] if cells.kind == "line" else cells.points
            lines.append(runs(Cells("line", ends, cells.numbers), "line", 2))
        elif cells.kind == "vertex":
            vertices.append(cells)
    sources = np.arange(count)
    if groups is not None and any(cells.points.size for cells in sheets):
        sheets, sources = separate(sheets, groups, count)
    positions = data.points[sources]
    faces = stack([triangulate(cells.points, positions) for cells in sheets], 3)
    faces = faces[np.all(faces != np.roll(faces, 1, axis=1), axis=1)]
    edges = [set_keys(sources[faces[:, (k, k - 1)]]) for k in range(3)] if lines else []
    lines = [without(take(c, c.points[:, 0] != c.points[:, 1]), edges) for c in lines]
    is_shown = np.full(len(sources), not len(faces))
    for indices in (faces, *(cells.points for cells in (*vertices, *lines))):
        is_shown[indices] = True
    bonds = stack([cells.points for cells in lines], 2)
    return Drawing(sources, faces, bonds, np.flatnonzero(is_shown), sheets, vertices + lines)


def to_vertices(values: Array, drawing: Drawing) -> Array:
    """Each vertex takes its face's value, or else that of the first cell that it is in."""
    cells = np.full(len(drawing.sources), -1)
    for block in reversed(drawing.sheets + drawing.others):
        cells[block.points[::-1]] = block.numbers[::-1, None]
    cells = cells[drawing.shown]
    result: Array = values[cells]
    if np.any(cells < 0):
        result = result.astype(float)
        result[cells < 0] = np.nan
    return result
