"""Joins the parts of one moment into a frame that fits the frames before it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from . import Frame
from .vtk_arrays import MEANINGS, add_values, join_arrays, part_arrays
from .vtk_cells import Array, Arrays, Boundary, DataSet, stack

IDS_IN_A_PART = 10**10
LINKS = {"faces": 3, "bonds": 2}


@dataclass
class FrameMaker:
    """Every frame must give each array that an earlier one had, and one with a meaning no gaps."""

    may_copy_points: bool = True  # not in a topology, whose points another file must match
    blanks: Arrays = field(default_factory=dict)  # by name, an item for a part that lacks it
    faces: dict[int, tuple[Array, bool]] = field(default_factory=dict)  # by part; see `number`
    boundaries: dict[int, Boundary] = field(default_factory=dict)  # by part

    def remember(self, name: str, array: Array) -> None:
        if name == "color":
            blank = np.full(array.shape[1:], 0.8 * (255 if array.max() > 1 else 1))
        elif name in ("radius", "mass"):
            blank = np.array(np.median(array))
        elif name in MEANINGS:
            blank = np.eye(4)[0] if name == "orientation" else np.zeros(array.shape[1:])
        else:
            blank = np.array("" if array.dtype.kind == "U" else np.nan)
        self.blanks[name] = blank

    def number(self, index: int, part: Arrays) -> Array:
        """Ids that no other part has. A surface's change with its faces, lest its points fly."""
        if "id" in part and part["id"].dtype.kind != "U":
            return part["id"].astype(np.int64) + index * IDS_IN_A_PART
        faces, is_shifted = self.faces.get(index, (part["faces"], False))
        is_shifted ^= not np.array_equal(faces, part["faces"])
        self.faces[index] = part["faces"], is_shifted
        first = index * IDS_IN_A_PART + is_shifted * IDS_IN_A_PART // 2
        return first + np.arange(len(part["position"]))

    def mark_parts(self, parts: dict[int, Arrays], labels: list[str]) -> None:
        has_surface = any(len(part["faces"]) for part in parts.values())
        for index, part in parts.items():
            label = np.full(len(part["position"]), labels[index])
            part.update({"id": self.number(index, part), "value:part": label})
            part["type"] = part.get("type", label).astype(str)
            for name in ("velocity", "spin") if has_surface else ():  # a surface has neither
                add_values(part, {name: part.pop(name)} if name in part else {})

    def make(self, data_sets: list[DataSet], labels: list[str]) -> Frame:
        parts = {
            index: part_arrays(data, self.boundaries.setdefault(index, Boundary()),
                               self.may_copy_points)
            for index, data in enumerate(data_sets)
            if len(data.points)
        }
        if len(data_sets) > 1:
            self.mark_parts(parts, labels)
        every = list(parts.values()) or [
            {"position": np.empty((0, 3)), **{k: np.empty((0, n), int) for k, n in LINKS.items()}}
        ]
        counts = [len(part["position"]) for part in every]
        starts = np.cumsum([0, *counts])
        links = {
            name: stack([part.pop(name) + start for part, start in zip(every, starts)], size)
            for name, size in LINKS.items()
        }
        for part in every:
            for name, array in part.items():
                if name not in self.blanks and name != "position" and len(array):
                    self.remember(name, array)
        for part, count in zip(every, counts):
            for name, blank in self.blanks.items():
                if name == "id":
                    part.setdefault(name, np.arange(count))
                elif name not in part:
                    part[name] = np.full((count, *blank.shape), blank)
        return {**join_arrays(every, counts), **links}
