"""GSD files of the HOOMD schema.

It reads chunks, as gsd.hoomd's frames do not tell what the file states from what is a default.
"""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any, Iterator

import gsd.hoomd
import numpy as np
from numpy.typing import NDArray

from . import ConversionError, Frame, InputFile
from .hoomd_shapes import Shape, shape_of

# Each chunk of particles/ with its name in the stream, and its default.
PROPERTIES = {
    "orientation": ("orientation", [1, 0, 0, 0]), "velocity": ("velocity", [0, 0, 0]),
    "image": ("image", [0, 0, 0]), "mass": ("mass", 1), "charge": ("charge", 0),
    "diameter": ("diameter", 1), "body": ("rigid_body", -1),
}
# Types are elements if all are among these, but for the sets of letters that name beads.
SYMBOLS = re.compile(r"[HBCNOFPSKI]|[A-Z][a-z]")
BEAD_LETTERS = set("BCFPSNIK")
MAX_UNIT_SPHERE_DENSITY = 2  # close packing is 1.41


def texts(chunk: NDArray[Any]) -> list[str]:
    return [row.tobytes().rstrip(b"\0").decode(errors="replace") for row in chunk]


def are_elements(types: list[str]) -> bool:
    return all(map(SYMBOLS.fullmatch, types)) and not set(types) <= BEAD_LETTERS


def cell_of(box: NDArray[Any], is_flat: bool) -> Frame:
    lx, ly, lz, xy, xz, yz = (float(str(number)) for number in box)
    lz *= not is_flat
    cell = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz]])
    return {"cell": cell, "cell_origin": -cell.sum(axis=0) / 2, "periodic": np.diag(cell) > 0}


def molecules_of(bonds: NDArray[Any], count: int) -> NDArray[Any]:
    """Numbers the connected components from 1, by hooking and pointer jumping."""
    roots = np.arange(count)
    while True:
        ends = roots[bonds]
        if (ends[:, 0] == ends[:, 1]).all():
            return np.asarray(np.unique(roots, return_inverse=True)[1] + 1)
        np.minimum.at(roots, ends.max(axis=1), ends.min(axis=1))
        while (roots[roots] != roots).any():
            roots = roots[roots]


class Reader:
    def __init__(self, chunks: Any, file: InputFile) -> None:
        self.chunks, self.file = chunks, file
        self.names = set(chunks.find_matching_chunk_names(""))
        self.shapes: dict[str, Shape] = {}
        self.sent_models: set[str] = set()
        self.sent_bonds: tuple[int, Any] = (-1, None)
        self.first_count = int(self.chunk(0, "particles/N", [0])[0])
        # HOOMD writes these only in the first frame, unless it is told that they change.
        for name in ("particles/velocity", "particles/image"):
            later = range(1, chunks.nframes)
            if later and chunks.application.startswith("HOOMD") and not any(
                chunks.chunk_exists(index, name) for index in later
            ):
                self.names.discard(name)

    def chunk(self, index: int, name: str, default: Any = None) -> Any:
        """A chunk that a frame leaves out is as in the first frame."""
        for source in (index, 0):
            if name in self.names and self.chunks.chunk_exists(source, name):
                return self.chunks.read_chunk(source, name)
        return default

    def per_particle(self, index: int, name: str, count: int, default: Any) -> NDArray[Any]:
        values = self.chunk(index, name)
        if values is not None and len(values) == count:
            return np.asarray(values)
        if self.chunks.chunk_exists(index, name):
            raise ConversionError(f"frame {index}: {name} has {len(values)} rows, not {count}")
        return np.full((count, *np.shape(default)), default, np.float32)

    def logged_values(self, index: int, count: int) -> Frame:
        """Each is named by the end of its path, or by as much of it as tells it from the rest."""
        paths = sorted(name for name in self.names if name.startswith("log/particles/"))
        ends = [path.split("/")[-1] for path in paths]
        taken = {"position", "type", "id", "step", "time", *PROPERTIES}
        values = {}
        for path, end in zip(paths, ends):
            if ends.count(end) > 1:
                end = "_".join(path.split("/")[2:])
            end = re.sub(r"\W+", "_", end)  # so that an expression can name it
            array = self.chunk(index, path)
            if array is not None and array.ndim <= 2 and len(array) == count:
                values[f"log_{end}" if end in taken else end] = array
        return values

    def shape(self, text: str) -> Shape:
        if text not in self.shapes:
            description = json.loads(text or "{}") or {}
            shape = shape_of(description)
            if shape is None:
                self.file.warn(f"shapes of type {description['type']} are drawn as spheres")
            self.shapes[text] = shape or Shape()
        return self.shapes[text]

    def shapes_of(self, descriptions: list[str], typeid: NDArray[Any], diameter: Any) -> Frame:
        shapes = [self.shape(text) for text in descriptions]
        diameters = np.array([shape.diameter or np.nan for shape in shapes])[typeid]
        frame: Frame = {"diameter": np.where(np.isnan(diameters), diameter, diameters)}
        if any(shape.size[0] for shape in shapes):
            frame["size"] = np.array([shape.size for shape in shapes], float)[typeid]
            frame["shape"] = frame["size"].any(axis=1).astype(np.uint8)
            frame["shape_labels"] = ["sphere", "ellipsoid"]
        names = [shape.model and f"shape-{hashlib.sha256(shape.model.encode()).hexdigest()[:8]}.obj"
                 for shape in shapes]
        for name, shape in zip(names, shapes):
            if name and name not in self.sent_models:
                self.sent_models.add(name)
                frame[f"file:{name}"] = shape.model.encode()
        if self.sent_models:
            frame.update(mesh=typeid, mesh_labels=names)
        if len(frame) > 1:
            frame["fixed"] = False  # or a shape that never moves would be taken for a wall
        return frame

    def new_bonds(self, index: int, count: int) -> Frame:
        """Nothing if they are as in the frame before."""
        if "bonds/group" not in self.names:
            return {}
        bonds = self.chunk(index, "bonds/group", np.zeros((0, 2), int))
        bonds = bonds[: self.chunk(index, "bonds/N", [0])[0]]
        if self.sent_bonds[0] == count and np.array_equal(bonds, self.sent_bonds[1]):
            return {}
        if (bonds >= count).any():
            raise ConversionError(f"frame {index}: a bond names a particle that it lacks")
        self.sent_bonds = (count, bonds)
        return {"bonds": bonds, "mol": molecules_of(bonds, count)}

    def frame(self, index: int) -> Frame:
        count = int(self.chunk(index, "particles/N", [0])[0])
        box = self.chunk(index, "configuration/box", np.array([1, 1, 1, 0, 0, 0]))
        is_flat = self.chunk(index, "configuration/dimensions", [3])[0] == 2 or box[2] == 0
        types = texts(self.chunk(index, "particles/types", np.array([[ord("A")]], np.uint8)))
        typeid = self.per_particle(index, "particles/typeid", count, 0).astype(np.uint32)
        types += [str(number) for number in range(len(types), int(typeid.max(initial=0)) + 1)]
        has_shapes = "particles/type_shapes" in self.names
        kind = "element" if are_elements(types) and not has_shapes else "type"
        frame: Frame = {
            "position": self.per_particle(index, "particles/position", count, [0, 0, 0]),
            "id": np.arange(count), kind: typeid, f"{kind}_labels": types,
            **cell_of(box, is_flat), **self.new_bonds(index, count),
            **self.logged_values(index, count),
        }
        if "configuration/step" in self.names:
            frame["step"] = self.chunk(index, "configuration/step", [0])[0]
        for chunk, (name, default) in PROPERTIES.items():
            if f"particles/{chunk}" in self.names:
                frame[name] = self.per_particle(index, f"particles/{chunk}", count, default)
        if "image" in frame:
            frame["ix"], frame["iy"], frame["iz"] = frame.pop("image").T
        if has_shapes:
            descriptions = texts(self.chunk(index, "particles/type_shapes", []))
            descriptions += [""] * (len(types) - len(descriptions))
            frame.update(self.shapes_of(descriptions, typeid, frame.get("diameter", 1)))
        elif kind == "type" and "radius" not in frame and self.fits_unit_spheres():
            frame.setdefault("diameter", 1.0)
        return frame

    def fits_unit_spheres(self) -> bool:
        """Whether the schema's default diameter suits the run, as it does not one in nanometres."""
        lengths = self.chunk(0, "configuration/box", np.ones(3))[:3]
        return bool(self.first_count < MAX_UNIT_SPHERE_DENSITY * lengths[lengths > 0].prod())


def read(file: InputFile) -> Iterator[Frame]:
    try:
        trajectory = gsd.hoomd.open(file.path)
    except RuntimeError as error:
        if "orrupt" in str(error):
            raise ConversionError("the file is cut short or damaged") from None
        raise
    with trajectory:
        reader = Reader(trajectory.file, file)
        file.expect(len(trajectory))
        for index in range(len(trajectory)):
            yield reader.frame(index)
