"""Reads one VTK data set: with meshio where that can, and else with VTK's own module."""

from __future__ import annotations

import contextlib
import io
import mmap
import os
import re
from typing import Any, Callable, Iterator

import numpy as np

from . import ConversionError
from .vtk_cells import KINDS, Array, Arrays, Cells, DataSet

# By vtkCellType.h's numbers. For any other kind, VTK finds the surface.
CELL_KINDS = {
    number: kind
    for kind, numbers in {
        "empty": [0],
        "vertex": [1, 2],
        "line": [3, 21, 35, 68],
        "polyline": [4],
        "triangle": [5, 22, 34, 69],
        "strip": [6],
        "polygon": [7],
        "pixel": [8],
        "quad": [9, 23, 28, 30, 70],
        "tetra": [10, 24, 71],
        "voxel": [11],
        "hexahedron": [12, 25, 29, 33, 72],
        "wedge": [13, 26, 31, 32, 73],
        "pyramid": [14, 27],
    }.items()
    for number in numbers
}
CUT_AMONG_CELLS = "the file is cut short among its cells"


class Unsupported(Exception):
    """meshio cannot read all of it."""


def choose_readers(text: mmap.mmap, is_legacy: bool) -> list[Callable[[str, bool], DataSet]]:
    """meshio refuses polygonal data, and of several pieces keeps only the last one's cells.

    It also lists every cell of an image, where VTK goes straight to the surface.
    """
    kind = re.search(rb"(?i)(?:\n\s*DATASET\s+|<VTKFile[^>]*\stype=.)(\w+)", text[:4096])
    name = kind[1].lower().replace(b"_", b"") if kind else b""
    if name == b"unstructuredgrid":
        is_whole = is_legacy or text.find(b"<Piece") == text.rfind(b"<Piece")
        return [read_with_meshio, read_with_vtk] if is_whole else [read_with_vtk]
    is_structured = is_legacy and name != b"polydata"
    return [read_with_vtk, read_with_meshio] if is_structured else [read_with_vtk]


def map_file(path: str) -> mmap.mmap:
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def lacks_line_end(legacy: mmap.mmap) -> bool:
    return b"\nASCII" in legacy[:1024] and not legacy[-1:].isspace()


def stated_cell_types(text: mmap.mmap) -> int:
    """Either library may take a legacy file that ends among its cells for a whole one."""
    start = text.rfind(b"CELL_TYPES")
    stated = start >= 0 and re.match(rb"\w+\s+(\d+)", text[start : start + 50])
    return int(stated[1]) if stated else 0


def read_with_meshio(path: str, is_legacy: bool) -> DataSet:
    import meshio

    complaints = io.StringIO()  # it only warns when it leaves out cells or arrays
    try:
        with contextlib.redirect_stderr(complaints):
            mesh = (meshio.vtk if is_legacy else meshio.vtu).read(path)
    except Exception as error:
        raise Unsupported(str(error) or type(error).__name__) from None
    if complaints.getvalue():
        raise Unsupported(complaints.getvalue())
    blocks, first = [], 0
    for block in mesh.cells:
        kind = block.type.rstrip("0123456789")
        if kind not in KINDS:
            raise Unsupported(f"it has cells of the kind {block.type}")
        points = np.asarray(block.data, np.int64)
        if block.type == "wedge":  # meshio has Gmsh's order
            points = points[:, (0, 2, 1, 3, 5, 4)]
        blocks.append(Cells(kind, points, first + np.arange(len(points))))
        first += len(points)
    if is_legacy and first < stated_cell_types(map_file(path)):
        raise ConversionError(CUT_AMONG_CELLS)
    cell_data = {name: np.concatenate(parts) for name, parts in mesh.cell_data.items() if parts}
    return DataSet(mesh.points, blocks, dict(mesh.point_data), cell_data, dict(mesh.field_data))


def numpy_arrays(attributes: Any) -> Arrays:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    arrays = {}
    for index in range(attributes.GetNumberOfArrays()):
        array = attributes.GetAbstractArray(index)
        name = array.GetName() or f"array{index}"
        if array.IsA("vtkStringArray"):
            arrays[name] = np.array([array.GetValue(k) for k in range(array.GetNumberOfValues())])
        elif array.IsNumeric() and not array.IsA("vtkBitArray"):
            arrays[name] = np.array(vtk_to_numpy(array))
    return arrays


def split_cells(cells: Any, types: Array, first: int = 0) -> Iterator[Cells]:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    if not len(types):
        return
    offsets = vtk_to_numpy(cells.GetOffsetsArray())
    points = vtk_to_numpy(cells.GetConnectivityArray())
    groups = np.diff(offsets).astype(np.int64) * 256 + types
    for group in np.unique(groups):
        (size, number), members = divmod(int(group), 256), np.flatnonzero(groups == group)
        if size:
            indices = points[offsets[members, None] + np.arange(size)].astype(np.int64)
            yield Cells(CELL_KINDS[number], indices, first + members)


def cell_types(grid: Any) -> Any:
    try:
        return grid.GetCellTypes()
    except TypeError:  # before VTK 9.6
        return grid.GetCellTypesArray()


def from_vtk(data: Any) -> DataSet:
    from vtkmodules.util.numpy_support import vtk_to_numpy

    field_data, blocks = numpy_arrays(data.GetFieldData()), list[Cells]()
    is_grid = data.IsA("vtkUnstructuredGrid")
    has_types = is_grid and data.GetNumberOfCells()
    types = vtk_to_numpy(cell_types(data)) if has_types else np.empty(0, int)
    if is_grid and np.isin(types, list(CELL_KINDS)).all():
        blocks += split_cells(data.GetCells(), types)
    else:
        if not data.IsA("vtkPolyData"):
            from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter

            surface = vtkDataSetSurfaceFilter()
            surface.SetInputData(data)
            surface.Update()
            data = surface.GetOutput()
        first = 0
        lists = {2: data.GetVerts(), 4: data.GetLines(), 7: data.GetPolys(), 6: data.GetStrips()}
        for number, cells in lists.items():
            blocks += split_cells(cells, np.full(cells.GetNumberOfCells(), number), first)
            first += cells.GetNumberOfCells()
    has_points = data.GetNumberOfPoints()
    points = np.array(vtk_to_numpy(data.GetPoints().GetData())) if has_points else np.empty((0, 3))
    point_data, cell_data = numpy_arrays(data.GetPointData()), numpy_arrays(data.GetCellData())
    return DataSet(points, blocks, point_data, cell_data, field_data)


def read_with_vtk(path: str, is_legacy: bool) -> DataSet:
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

    if is_legacy:
        from vtkmodules.vtkIOLegacy import vtkDataSetReader

        reader = vtkDataSetReader()
        for kind in ("Scalars", "Vectors", "Tensors", "ColorScalars", "Fields"):
            getattr(reader, f"ReadAll{kind}On")()
        with map_file(path) as text:
            if lacks_line_end(text):  # newer VTKs then leave the missing numbers unset, in silence
                reader.ReadFromInputStringOn()
                reader.SetInputString(text[:] + b"\n")
    else:
        from vtkmodules.vtkIOXML import vtkXMLGenericDataObjectReader

        reader = vtkXMLGenericDataObjectReader()
    complaints = vtkStringOutputWindow()  # it raises nothing, and returns what it could read
    vtkOutputWindow.SetInstance(complaints)
    reader.SetFileName(os.fsencode(path))
    reader.Update()
    data = reader.GetOutputDataObject(0)
    complaint = complaints.GetOutput()
    if isinstance(complaint, bytes):
        complaint = complaint.decode(errors="replace")
    if complaint.strip() or not (data and data.IsA("vtkDataSet")):
        # Its first line names VTK's own source file, and its second an object's address.
        cause = re.sub(r"^vtk\w+ \(\w+\): ", "", (complaint.strip().splitlines() + ["", ""])[1])
        raise ConversionError(f"it is damaged or cut short (VTK: {cause or 'no data set'})")
    return from_vtk(data)


def read_with_any(path: str, is_legacy: bool, text: mmap.mmap) -> DataSet:
    missing: list[ImportError] = []
    refusal = ""
    for read in choose_readers(text, is_legacy):
        try:
            return read(path, is_legacy)
        except ImportError as error:
            missing.append(error)
        except Unsupported as error:
            reason = " ".join(str(error).split())
            refusal = f"it is damaged, cut short, or more than meshio can read ({reason})"
    raise ImportError(refusal, name=missing[0].name) if refusal else missing[0]


def read_data_set(path: str, is_legacy: bool, warn: Callable[[str], None]) -> DataSet:
    with map_file(path) as text:
        data = read_with_any(path, is_legacy, text)
        if is_legacy and not data.cells and re.compile(rb"\nCELLS +[1-9]").search(text):
            if text.find(b"CELL_TYPES") < 0:
                raise ConversionError(CUT_AMONG_CELLS)
        if is_legacy and lacks_line_end(text):
            warn("its last line has no line end, so it may be cut short; using it as it is")
    return data
