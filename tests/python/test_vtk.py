"""VTK files, as meshio and VTK write them."""

import json
import os
import re
from pathlib import Path

import meshio
import numpy as np
import pytest
from samples import FLAGS
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import (
    vtkCellArray,
    vtkImageData,
    vtkMultiBlockDataSet,
    vtkPolyData,
)
from vtkmodules.vtkFiltersCore import vtkAppendFilter
from vtkmodules.vtkIOLegacy import vtkPolyDataWriter, vtkUnstructuredGridWriter
from vtkmodules.vtkIOXML import (
    vtkXMLImageDataWriter,
    vtkXMLMultiBlockDataWriter,
    vtkXMLPolyDataWriter,
    vtkXMLUnstructuredGridWriter,
)

from topple.convert import ConversionError, InputFile, vtk, vtk_libraries

CUBE = np.array([(x, y, z) for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))], float)
RANDOM = np.random.default_rng(1)


def read(path):
    return list(vtk.read(InputFile(str(path), str(path), folder=os.path.dirname(path))))


def area(frame):
    a, b, c = frame["position"][frame["faces"]].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def volume(frame):
    return np.linalg.det(frame["position"][frame["faces"]]).sum() / 6


def grid(n):
    """The points and hexahedra of a unit cube, n cells along each edge."""
    index = np.arange((n + 1) ** 3).reshape(n + 1, n + 1, n + 1)
    corners = [index[x : n + x, y : n + y, z : n + z].ravel() for x, y, z in CUBE.astype(int)]
    return np.indices(index.shape).reshape(3, -1).T / n, np.stack(corners, axis=1)


def poly_data(points, point_data=(), cell_data=(), **lists):
    data = vtkPolyData()
    data.SetPoints(vtkPoints())
    data.GetPoints().SetData(numpy_to_vtk(np.asarray(points, float), deep=True))
    for kind, cells in lists.items():
        array = vtkCellArray()
        counted = np.concatenate([[len(cell), *cell] for cell in cells])
        array.ImportLegacyFormat(numpy_to_vtkIdTypeArray(counted, deep=True))
        getattr(data, f"Set{kind}")(array)
    for arrays, attributes in ((point_data, data.GetPointData()), (cell_data, data.GetCellData())):
        for name, values in dict(arrays).items():
            array = numpy_to_vtk(np.asarray(values), deep=True)
            array.SetName(name)
            attributes.AddArray(array)
    return data


def write(path, data, binary=False):
    is_grid = not data.IsA("vtkPolyData")
    if path.endswith(".vtk"):
        writer = (vtkUnstructuredGridWriter if is_grid else vtkPolyDataWriter)()
        writer.SetFileType(2 if binary else 1)
    else:
        writer = (vtkXMLUnstructuredGridWriter if is_grid else vtkXMLPolyDataWriter)()
        writer.SetDataMode(2 if binary else 0)
    writer.SetFileName(path)
    writer.SetInputData(data)
    assert writer.Write()


def as_grid(data):
    append = vtkAppendFilter()
    append.AddInputData(data)
    append.Update()
    return append.GetOutput()


def write_collection(path, *entries):
    rows = "".join(f"<DataSet {entry}/>" for entry in entries)
    Path(path).write_text(f'<VTKFile type="Collection"><Collection>{rows}</Collection></VTKFile>')


def write_particles(path, points, **arrays):
    meshio.write_points_cells(path, points, [("vertex", np.c_[: len(points)])], arrays)


FORMS = [(n, g, b) for n, g in (("a.vtk", 0), ("a.vtk", 1), ("a.vtp", 0), ("a.vtu", 1))
         for b in (False, True)]


@pytest.mark.parametrize("name, is_grid, binary", FORMS)
@pytest.mark.parametrize("cells", [{}, {"Verts": [range(8)]}, {"Verts": np.c_[:8]}])
def test_particles_keep_their_arrays(name, is_grid, binary, cells):
    arrays = {"Idp": np.arange(8)[::-1] + 5, "Radius": CUBE[:, 0] + 1, "v": -CUBE, "T": CUBE[:, 1]}
    data = poly_data(CUBE, {**arrays, "type": np.arange(8) % 2, "f": CUBE * 2}, **cells)
    write(name, as_grid(data) if is_grid else data, binary)
    (frame,) = read(name)
    for key, expected in zip(("id", "radius", "velocity", "value:t"), arrays.values()):
        np.testing.assert_array_equal(frame[key], expected)
    np.testing.assert_array_equal(frame["position"], CUBE)
    np.testing.assert_allclose(frame["value:f"], 2 * np.linalg.norm(CUBE, axis=1))
    assert list(frame["type"]) == [0, 1] * 4 and not len(frame["faces"]) + len(frame["bonds"])


@pytest.mark.parametrize("name, is_grid, binary", FORMS)
def test_every_kind_of_polygonal_cell_is_drawn(name, is_grid, binary):
    ell = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]  # a fan from its first corner folds
    dart = [(0, 0), (2, 1), (4, 0), (2, 3)]
    strip = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)]
    loose = [(9, k) for k in range(5)]
    points = np.pad(ell + dart + strip + loose, ((0, 0), (0, 1)))
    data = poly_data(
        points, cell_data={"stress": [1.0, 2, 3, 4, 5]}, Verts=[[15]], Lines=[[16, 17, 18]],
        Polys=[range(6), range(6, 10)], Strips=[range(10, 15)])
    write(name, as_grid(data) if is_grid else data, binary)
    (frame,) = read(name)
    assert area(frame) == pytest.approx(3 + 4 + 1.5)
    assert frame["bonds"].tolist() == [[16, 17], [17, 18]]
    assert list(frame["value:stress"]) == [3] * 6 + [4] * 4 + [5] * 5 + [1] + [2] * 3


SPLITS = {
    "hexahedron": [range(8)],
    "wedge": [(0, 1, 2, 4, 5, 6), (0, 2, 3, 4, 6, 7)],
    "tetra": [(0, a, b, 6) for a, b in zip((1, 2, 3, 7, 4, 5), (2, 3, 7, 4, 5, 1))],
}


@pytest.mark.parametrize("kind", SPLITS)
@pytest.mark.parametrize("name", ["a.vtk", "a.vtu"])
@pytest.mark.parametrize("has_meshio", [True, False])
def test_solids_give_their_boundary(kind, name, has_meshio, monkeypatch):
    if not has_meshio:
        monkeypatch.setattr(vtk_libraries, "read_with_meshio", vtk_libraries.read_with_vtk)
    points, cubes = grid(3)
    cells = np.concatenate([cubes[:, list(split)] for split in SPLITS[kind]])
    order = RANDOM.permutation(len(points))
    data = {"height": points[order, 2], "velocity": points[order]}
    meshio.write_points_cells(name, points[order], [(kind, np.argsort(order)[cells])], data)
    (frame,) = read(name)
    assert len(frame["position"]) == 4**3 - 2**3 and "velocity" not in frame
    assert (area(frame), volume(frame)) == pytest.approx((6, 1))
    np.testing.assert_array_equal(frame["value:height"], frame["position"][:, 2])


def test_a_meshers_faces_and_edges_are_not_drawn_twice():
    points = np.vstack([CUBE, (0.5, 0.5, 2)])
    cells = {"line": [(0, 1)], "quad": [(0, 1, 2, 3)], "hexahedron": [range(8)],
             "pyramid": [(4, 5, 6, 7, 8)]}
    meshio.write_points_cells("a.vtu", points, cells, cell_data={"zone": [[9], [8], [1], [2]]})
    (frame,) = read("a.vtu")
    assert len(frame["faces"]) == 14 and not len(frame["bonds"])
    assert volume(frame) == pytest.approx(4 / 3)
    zones = np.sort(frame["value:zone"][frame["faces"]], axis=0)
    assert zones.tolist() == [[1] * 3] * 10 + [[2] * 3] * 4


def test_cell_data_is_flat_on_each_cell(run):
    points, cubes = grid(3)
    stress = RANDOM.permutation(27).astype(float)
    for k in range(2):  # it starts at zero, and the mesh is the same all the same
        meshio.write_points_cells(f"a_{k}.vtu", points, {"hexahedron": cubes},
                                  {"height": points[:, 2]}, {"stress": [k * stress]})
    (first,), (frame,) = read("a_0.vtu"), read("a_1.vtu")
    np.testing.assert_array_equal(first["faces"], frame["faces"])
    assert (area(frame), volume(frame)) == pytest.approx((6, 1))
    np.testing.assert_array_equal(frame["value:height"], frame["position"][:, 2])
    places = np.minimum(3 * frame["position"][frame["faces"]].mean(axis=1), 2).astype(int)
    assert np.all(frame["value:stress"][frame["faces"]] == stress[places @ (9, 3, 1), None])


def test_a_topology_with_cell_data_keeps_its_points(run):
    meshio.write_points_cells("a.vtu", CUBE[:4], {"triangle": [(0, 1, 2), (0, 2, 3)]},
                              cell_data={"stress": [[1.0, 2.0]]})
    np.save("a.npy", CUBE[4:])
    run("export", "a.npy", "--topology", "a.vtu", "-o", "a.npz")
    assert np.load("a.npz")["faces"].reshape(-1, 3).tolist() == [[0, 1, 2], [0, 2, 3]]


def test_a_multiblock_file_gives_its_named_parts():
    blocks, inner = vtkMultiBlockDataSet(), vtkMultiBlockDataSet()
    blocks.SetBlock(0, poly_data(CUBE, Polys=[(0, 1, 2)]))
    blocks.GetMetaData(0).Set(blocks.NAME(), "wall")
    inner.SetBlock(0, None)
    inner.SetBlock(1, as_grid(poly_data(CUBE + 2, Polys=[(0, 1, 2, 3)])))
    blocks.SetBlock(1, inner)
    writer = vtkXMLMultiBlockDataWriter()
    writer.SetFileName("a.vtm")
    writer.SetInputData(blocks)
    assert writer.Write()
    (frame,) = read("a.vtm")
    assert area(frame) == 1.5 and list(frame["value:part"]) == ["wall"] * 3 + ["part1"] * 4
    np.testing.assert_array_equal(frame["position"], [*CUBE[:3], *CUBE[:4] + 2])


def test_stored_faces_that_differ_are_not_replaced(run):
    for name, diagonal in (("a", 0), ("b", 0), ("c", 1)):
        faces = (np.array([(0, 1, 2), (0, 2, 3)]) + diagonal) % 4
        np.savez(f"{name}.npz", position=[CUBE[:4]] * (2 if name == "a" else 3), faces=faces)
    movie = "-o", "film.mp4", *FLAGS
    run("import", "a.npz", "-o", "film.tpk")
    os.remove("a.npz")
    assert "may be the only copy" in run("movie", "c.npz", *movie, status=2).stderr
    run("movie", "b.npz", *movie)


def test_an_image_and_a_file_of_several_pieces_are_whole():
    image, writer = vtkImageData(), vtkXMLImageDataWriter()
    image.SetDimensions(3, 4, 5)
    writer.SetFileName("a.vti")
    writer.SetInputData(image)
    writer.Write()
    assert volume(read("a.vti")[0]) == pytest.approx(2 * 3 * 4)
    meshio.write_points_cells("a.vtu", CUBE, {"hexahedron": [range(8)]}, binary=False)
    text = Path("a.vtu").read_text()
    Path("a.vtu").write_text(re.sub("(?s)<Piece.*</Piece>", lambda piece: piece[0] * 2, text))
    assert area(read("a.vtu")[0]) == pytest.approx(12)


def test_a_parallel_runs_pieces_are_joined():
    for k in range(2):
        meshio.write_points_cells(f"p{k}.vtu", CUBE + (k, 0, 0), {"hexahedron": [range(8)]},
                                  cell_data={"rank": [[float(k)]]})
    pieces = '<Piece Source="p0.vtu"/><Piece Source="p1.vtu"/>'
    Path("a.pvtu").write_text(f'<VTKFile type="PUnstructuredGrid"><P>{pieces}</P></VTKFile>')
    (frame,) = read("a.pvtu")
    assert (area(frame), len(frame["position"])) == pytest.approx((10, 16))
    is_second = frame["position"][frame["faces"], 0].mean(axis=1) > 1
    assert np.all(frame["value:rank"][frame["faces"]] == is_second[:, None])


@pytest.mark.parametrize("name, is_grid, binary", FORMS)
def test_a_cut_file_is_an_error(name, is_grid, binary):
    points = RANDOM.random((90, 3))
    data = poly_data(points, {"p": points[:, 0]}, Polys=np.arange(90).reshape(-1, 3))
    write(name, as_grid(data) if is_grid else data, binary)
    whole = Path(name).read_bytes()
    for share in (0.1, 0.3, 0.5, 0.7, 0.9):
        Path(name).write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(ConversionError):
            read(name)


def test_a_collection_has_times_and_parts(run):
    os.mkdir("data")
    for k in range(3):  # a grain goes missing, and the wall gains a face
        write_particles(f"data/p{k}.vtu", CUBE[k:] + k, id=np.arange(k, 8), radius=[0.1] * (8 - k),
                        v=CUBE[k:])
        write(f"data/w{k}.vtp", poly_data(CUBE, Polys=[(0, 1, 2), (0, 2, 3), (4, 5, 6)][: k + 1]))
    write_collection("a.pvd", *(f'timestep="{k / 4}" part="{part}" file="data/{name}"'
                                for k in (2, 0, 1)
                                for part, name in enumerate((f"p{k}.vtu", f"w{k}.vtp"))))
    frames = read("a.pvd")
    assert [frame["time"] for frame in frames] == [0, 0.25, 0.5]
    assert [area(frame) for frame in frames] == [0.5, 1, 1.5]
    run("export", "a.pvd", "-o", "a.npz")
    with np.load("a.npz") as exported:
        np.testing.assert_array_equal(exported["time"], [0, 0.25, 0.5])
        np.testing.assert_array_equal(exported["position"][:, 7], CUBE[7] + np.c_[:3])
    os.remove("data/w1.vtp")
    assert "names data/w1.vtp, which is missing" in run("info", "a.pvd", status=2).stderr


def test_particles_and_their_arrays_may_come_and_go(run):
    arrays = {"id": np.arange(8), "radius": CUBE[:, 0] + 1, "type": np.ones(8, int), "v": CUBE}
    for k, count in enumerate((0, 8, 0, 5)):
        given = {name: array[:count] for name, array in arrays.items() if count}
        write(f"p{k}.vtk", poly_data(CUBE[:count], {**given, f"only{k}": CUBE[:count, 0]}))
    write("wall.vtk", poly_data(CUBE, Polys=[(0, 1, 2)]))
    moments = (f'timestep="{k}" file="p{k}.vtk"' for k in range(4))
    write_collection("a.pvd", *moments, 'file="wall.vtk"')
    for name, wall in (("p*.vtk", 0), ("a.pvd", 3)):
        run("export", name, "-o", "a.npz")
        with np.load("a.npz") as exported:
            assert list(exported["present"].sum(axis=1) - wall) == [0, 8, 0, 5]


def test_series_are_read_in_order(run):
    for k in (5, 10, 100):
        write_particles(f"a_{k}.vtk", CUBE * k, T=CUBE[:, 0], time=CUBE[:, 1], x=CUBE[:, 2])
        Path(f"a_boundingBox_{k}.vtk").touch()  # as LAMMPS and LIGGGHTS leave
    files = [{"name": f"a_{k}.vtk", "time": k / 10} for k in (5, 10, 100)]
    Path("a.vtk.series").write_text(json.dumps({"file-series-version": "1.0", "files": files}))
    for inputs in (["a_*.vtk"], ["a_10.vtk", "a_100.vtk", "a_5.vtk"], ["a.vtk.series"]):
        run("export", *inputs, "-o", "a.npz")
        with np.load("a.npz") as exported:
            assert list(exported["position"][:, 1, 0]) == [5, 10, 100]
    Path("a_200.vtk").touch()
    assert "cut short" in run("export", "a_*.vtk", "-o", "a.npz", "--quiet").stderr
    Path("a_300.vtk").touch()
    assert "a_200.vtk: the file is empty" in run("check", "a_*.vtk", status=2).stderr
