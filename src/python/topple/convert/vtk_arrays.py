"""From a data set to the arrays of its drawn points, under the names that the program knows."""

from __future__ import annotations

import re
from typing import Iterable

import numpy as np

from . import ConversionError
from .vtk_cells import Array, Arrays, Boundary, Cells, DataSet, draw, take, to_vertices

# What particle codes call the arrays that have a meaning, and how many components those may have.
# Any other is a plain value, so that a field called T or size is not taken for more.
MEANINGS = {
    "id": (("id", "ids", "idp", "particleid", "globalid", "globalids", "origid"), (1,)),
    "type": (("element", "species", "type", "particletype"), (1,)),
    "radius": (("radius", "radii", "rad"), (1,)),
    "diameter": (("diameter", "diam"), (1,)),
    "mass": (("mass",), (1,)),
    "velocity": (("velocity", "velocities", "vel", "v", "linvelvec"), (2, 3)),
    "spin": (("omega", "angularvelocity", "angvelvec"), (3,)),
    "orientation": (("orientation", "quaternion"), (4,)),
    "color": (("color", "colors", "colour", "rgb", "rgba"), (3, 4)),
}
# A mesh's velocity is as often that of a flow past it.
SURFACE_MEANINGS = ("color",)
UNUSED = re.compile(r"vtk[A-Z].*|(?i:normals?|tcoords|texture ?coordinates)")
MAX_COMPONENTS = 9
GHOSTS, DUPLICATE_OR_HIDDEN = "vtkGhostType", 1 | 32


def flatten(array: Array) -> Array:
    if array.ndim > 1:
        array = array.reshape(len(array), int(np.prod(array.shape[1:])))
    return array[:, 0] if array.shape[1:] == (1,) else array


def width(array: Array) -> int:
    return 1 if array.ndim == 1 else int(array.shape[1])


def check(data: DataSet) -> DataSet:
    """With three coordinates, flat arrays, and none of a parallel run's copies of cells."""
    cell_count = sum(len(cells.points) for cells in data.cells)
    for arrays, count in ((data.point_data, len(data.points)), (data.cell_data, cell_count)):
        for name, array in arrays.items():
            if len(array) < count or (arrays is data.point_data and len(array) > count):
                raise ConversionError(f"{name} has {len(array)} values, where {count} are needed")
            arrays[name] = flatten(array)
    data.points = np.pad(data.points, ((0, 0), (0, 3 - data.points.shape[1])))
    if GHOSTS in data.cell_data:
        is_own = data.cell_data[GHOSTS].astype(int) & DUPLICATE_OR_HIDDEN == 0
        data.cells = [take(cells, is_own[cells.numbers]) for cells in data.cells]
    return data


def join_arrays(parts: list[Arrays], counts: list[int]) -> Arrays:
    """A part that lacks an array gets NaN or empty strings."""
    joined = {}
    for name, model in {k: array for part in reversed(parts) for k, array in part.items()}.items():
        blank = "" if model.dtype.kind == "U" else np.nan
        pieces = [
            part[name]
            if name in part and part[name].shape[1:] == model.shape[1:]
            else np.full((count, *model.shape[1:]), blank)
            for part, count in zip(parts, counts)
        ]
        joined[name] = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
    return joined


def join_pieces(pieces: list[DataSet]) -> DataSet:
    """Of a parallel run. Cells are made to share the points that the pieces repeat."""
    points = np.concatenate([piece.points for piece in pieces])
    _, firsts, places = np.unique(points, axis=0, return_index=True, return_inverse=True)
    same = firsts[places.ravel()]
    sizes = [len(piece.points) for piece in pieces]
    counts = [max(map(len, piece.cell_data.values()), default=0) for piece in pieces]
    blocks = []
    for index, piece in enumerate(pieces):
        for kind, indices, numbers in piece.cells:
            indices = indices + sum(sizes[:index])
            indices = indices if kind == "vertex" else same[indices]
            blocks.append(Cells(kind, indices, numbers + sum(counts[:index])))
    point_data = join_arrays([piece.point_data for piece in pieces], sizes)
    cell_data = join_arrays([piece.cell_data for piece in pieces], counts)
    return DataSet(points, blocks, point_data, cell_data, pieces[0].field_data)


def take_meanings(arrays: Arrays, meanings: Iterable[str]) -> Arrays:
    named: Arrays = {}
    keys = {re.sub("[^a-z0-9]", "", name.lower()): name for name in reversed(list(arrays))}
    for meaning in meanings:
        aliases, widths = MEANINGS[meaning]
        fits = [keys[k] for k in aliases if k in keys and width(arrays[keys[k]]) in widths]
        if fits:
            named[meaning] = arrays.pop(fits[0])
    return named


def add_values(named: Arrays, arrays: Arrays) -> None:
    """A vector gives its components, and its length under its own name."""
    for name, array in arrays.items():
        word = re.sub(r"\W+", "_", name.lower()).strip("_")[:40]
        key = f"value:{word}" if word.isidentifier() else f"value:array_{word}"
        while key in named:
            key += "_"
        if array.dtype.kind == "f":
            array = np.where(np.isfinite(array), array, np.nan)
        if array.ndim == 1:
            named[key] = array
        elif array.dtype.kind != "U" and width(array) <= MAX_COMPONENTS:
            named[key] = np.sqrt(np.square(array, dtype=float).sum(axis=1))
            named.update({f"{key}_{k + 1}": array[:, k] for k in range(width(array))})


def cell_groups(fields: Arrays) -> Array | None:
    """Cells may share vertices if their labels agree.

    Other values agree only by chance, and the faces must not change with that from frame to frame.
    """
    if not fields:
        return None
    count = min(map(len, fields.values()))
    if any(array.dtype.kind == "f" for array in fields.values()):
        return np.arange(count)
    groups = np.zeros(count, np.int64)
    for labels in np.column_stack([array[:count] for array in fields.values()]).T:
        ranks = np.unique(labels, return_inverse=True)[1]
        groups = np.unique(groups * count + ranks, return_inverse=True)[1]
    return groups


def part_arrays(data: DataSet, boundary: Boundary, may_copy_points: bool) -> Arrays:
    """A value is blended between vertices, so cell data is flat only on vertices of its own."""
    fields = {name: array for name, array in data.cell_data.items()
              if len(array) and array.dtype.kind in "biuf" and not UNUSED.fullmatch(name)}
    drawing = draw(data, boundary, cell_groups(fields) if may_copy_points else None)
    is_surface = bool(len(drawing.faces))
    if GHOSTS in data.point_data and not is_surface and not len(drawing.bonds):
        is_own = data.point_data[GHOSTS][drawing.sources[drawing.shown]] == 0
        drawing.shown = drawing.shown[is_own]
    shown = drawing.sources[drawing.shown]
    arrays = {k: array[shown] for k, array in data.point_data.items() if not UNUSED.fullmatch(k)}
    for name, array in fields.items():
        arrays[f"cell_{name}" if name in arrays else name] = to_vertices(array, drawing)
    named = take_meanings(arrays, SURFACE_MEANINGS if is_surface else MEANINGS)
    if is_surface and np.count_nonzero(np.bincount(drawing.faces.ravel())) < len(shown):
        named.update(take_meanings(arrays, ("radius", "diameter")))  # of the particles beside it
    for name in {"radius", "diameter"} & named.keys() if is_surface else ():
        is_sized = named[name] > 0
        named[name] = np.where(is_sized, named[name], min(named[name][is_sized], default=1))
    if "diameter" in named:
        named.setdefault("radius", named.pop("diameter") / 2)
    if "id" in named and len(np.unique(named["id"])) < len(shown):
        arrays["id"] = named.pop("id")
    add_values(named, arrays)
    rows = np.cumsum(np.bincount(drawing.shown, minlength=len(drawing.sources))) - 1
    links = {"faces": rows[drawing.faces], "bonds": rows[drawing.bonds]}
    return {"position": data.points[shown], **named, **links}
