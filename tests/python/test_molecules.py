"""The formats that MDAnalysis and gemmi read, as those libraries write them."""

import os
from pathlib import Path

import MDAnalysis
import numpy as np
import pytest
from exported import Table, frames, picture
from MDAnalysis.lib.formats.libdcd import DCDFile
from MDAnalysis.lib.formats.libmdaxdr import TRRFile
from numpy.testing import assert_allclose

from topple.convert import ConversionError, CutShort, dcd, gromacs, lammps_data, mdanalysis, mmcif
from topple.convert import protein_data_bank as pdb
from topple.convert.elements import element_of_name

pytestmark = pytest.mark.filterwarnings("ignore")

NAMES = "N CA C O HG1 CA OW HW1 HW2 MW OW HW1 HW2 MW CL".split()
ELEMENTS = "N C C O H Ca O H H M O H H M Cl".split()
RESIDUES = [0] * 5 + [1] + [2] * 4 + [3] * 4 + [4]
POSITIONS = np.random.default_rng(2).uniform(1, 19, (4, 15, 3)).round(2)
BOX = [20, 22, 24, 90, 90, 60]
CELL = np.array([[20, 0, 0], [11, 11 * 3**0.5, 0], [0, 0, 24]])
READERS = {"xtc": gromacs, "trr": gromacs, "gro": gromacs, "dcd": dcd, "pdb": pdb}


def system():
    universe = MDAnalysis.Universe.empty(15, 5, atom_resindex=RESIDUES, trajectory=True)
    for name, values in [("names", NAMES), ("resnames", "SER CA SOL SOL CL".split()),
                         ("resids", range(7, 12)), ("tempfactors", np.arange(15) + 0.5),
                         ("chainIDs", ["B"] * 15)]:
        universe.add_TopologyAttr(name, values)
    universe.atoms.positions, universe.dimensions = POSITIONS[0], BOX
    return universe


def write(path, **options):
    universe = system()
    if path.endswith("gro"):
        text = ""
        for i, universe.atoms.positions in enumerate(POSITIONS):
            universe.atoms.write(path)
            text += f"Salt t= {i / 10:.5f} step= {50 * i}\n"
            text += Path(path).read_text().split("\n", 1)[1]
        Path(path).write_text(text)
        return path
    with MDAnalysis.Writer(path, 15, multiframe=True, **options) as writer:
        for i, universe.atoms.positions in enumerate(POSITIONS):
            universe.trajectory.ts.time, universe.trajectory.ts.data["step"] = i / 10, 50 * i
            writer.write(universe.atoms)
    return path


def read(path):
    return frames(READERS[path[-3:]], path, path[-3:].upper())


def test_an_xtc_takes_its_atoms_from_a_gro_file(run):
    table = Table(run, write("md.xtc"), "--topology", write("md.gro"),
                  "--select", 'resname ~= "SOL"')
    kept = np.isin(RESIDUES, [0, 1, 4])
    assert_allclose(table["position"], POSITIONS[:, kept].reshape(-1, 3) / 10, atol=1e-6)
    assert list(table["time"]) == list(np.repeat([0, 0.1, 0.2, 0.3], 7))
    assert list(table["type"][:7]) == list(np.array(ELEMENTS)[kept])
    assert list(table["resid"][:7]) == [7] * 5 + [8, 11]
    run("export", "md.gro", "-o", "md.csv")
    assert np.genfromtxt("md.csv", names=True, delimiter=",")["radius"][1] == 0.076  # carbon's, nm
    assert not [name for name in os.listdir() if name.startswith(".")]


@pytest.mark.parametrize("kind", READERS)
def test_positions_and_cells_are_in_the_files_unit(kind):
    unit = 1 if kind in ("dcd", "pdb") else 10
    cell = None
    for frame, position in zip(read(write(f"md.{kind}")), POSITIONS, strict=True):
        assert frame["length_unit"] == ("nm" if unit == 10 else "\u00c5")
        assert_allclose(frame["position"] * unit, position, atol=1e-4)
        cell = frame.get("cell", cell)
        assert_allclose(cell * unit, CELL, atol=1e-3)


@pytest.mark.parametrize("kind", READERS)
def test_a_cut_anywhere_in_the_last_frame_is_noticed(kind):
    path = write(f"md.{kind}")
    whole = Path(path).read_bytes()
    end = whole.rindex(b"ATOM") + 54 if kind == "pdb" else len(whole)
    for lost in range(3, len(whole) // 6, 13):
        Path(path).write_bytes(whole[: end - lost])
        count = 0
        with pytest.raises(CutShort):
            for count, _ in enumerate(read(path), 1):
                pass
        assert count == 3


def test_a_cut_file_warns_and_a_damaged_one_fails(run):
    whole = Path(write("md.xtc")).read_bytes()
    Path("md.xtc").write_bytes(whole[:-30])
    table = Table(run, "md.xtc", "--quiet")
    assert "cut short" in table.stderr and len(table["id"]) == 45
    second = whole.index(whole[:8], 8)
    Path("md.xtc").write_bytes(whole[:second] + b"oops" + whole[second + 4:])
    with pytest.raises(ConversionError, match="frame 2 is damaged"):
        list(read("md.xtc"))


def test_a_trr_may_save_velocities_and_forces_at_their_own_steps():
    x = POSITIONS[0].astype(np.float32)
    with TRRFile("md.trr", "w") as file:
        for step, arrays in enumerate([(x, 2 * x, 3 * x), (None, x, None), (x, None, None)]):
            arrays = [None if array is None else array.copy() for array in arrays]
            file.write(*arrays, np.eye(3) * 20, step, step, 0, 15)
    first, last = read("md.trr")
    assert_allclose([first["saved_velocity"], first["force"]], [2 * x, 3 * x])
    assert last["step"] == 2 and np.isnan([last["saved_velocity"], last["force"]]).all()


@pytest.mark.parametrize("remarks, delta, interval, clock", [
    ("CREATED BY NAMD", 2 / 48.88821, 500, {"step": 1000, "time": 2.0}),
    ("Created by DCD plugin", 1, 1, {}),
    ("Created by DCDWriter", 1000 / 48.88821, 1, {}),
    ("Written by LAMMPS", 0.005, 500, {"step": 1000}),
])
def test_a_dcd_has_times_only_if_its_writer_knew_them(remarks, delta, interval, clock):
    with DCDFile("md.dcd", "w") as file:
        file.write_header(remarks, 15, interval, interval, delta, 0)
        for position in POSITIONS[:2]:
            file.write(position)
    last = list(read("md.dcd"))[-1]
    assert {name: last[name] for name in ("step", "time") if name in last} == clock
    assert (last["length_unit"] is None) == ("LAMMPS" in remarks)


def test_a_pdb_files_atoms_and_bonds():
    universe = system()
    universe.add_TopologyAttr("bonds", [(0, 1), (1, 2)])
    universe.add_TopologyAttr("altLocs", ["", "", "A", "B"] + [""] * 11)
    universe.dimensions = None  # so it writes a cell of 1 angstrom
    universe.atoms.write("one.pdb")
    (frame,) = read("one.pdb")
    assert list(frame["element"]) == ELEMENTS and list(frame["name"]) == NAMES
    assert frame["bonds"].tolist() == [[0, 1], [1, 2]] and not frame["cell"].any()
    assert list(frame["bfactor"]) == list(np.arange(15) + 0.5) and set(frame["chain"]) == {"B"}
    assert list(np.flatnonzero(frame["alternate"])) == [3]
    assert list(np.flatnonzero(frame["solvent"])) == list(range(6, 15))


def test_pdb_frames_may_end_in_end_and_differ_and_a_crystal_does_not_wrap():
    system().atoms.write("all.pdb")
    system().atoms[:5].write("some.pdb")
    text = Path("all.pdb").read_text() + Path("some.pdb").read_text()
    Path("both.pdb").write_text(text)
    assert [(len(f["id"]), f["periodic"]) for f in read("both.pdb")] == [(15, True), (5, True)]
    Path("both.pdb").write_text(text.replace("P 1 ", "P 61"))
    assert not any(frame["periodic"] for frame in read("both.pdb"))


def test_mmcif(run):
    import gemmi

    universe = system()
    universe.add_TopologyAttr("elements", [symbol.replace("M", "O") for symbol in ELEMENTS])
    universe.atoms.write("one.pdb")
    structure = gemmi.read_structure("one.pdb")
    structure.setup_entities()
    structure.make_mmcif_document().write_file("one.cif")
    table = Table(run, "one.cif")
    assert_allclose(table["position"], POSITIONS[0])
    assert list(table["type"][:6]) == ELEMENTS[:6] and list(table["bfactor"][:2]) == [0.5, 1.5]
    assert_allclose(next(frames(mmcif, "one.cif", "mmcif"))["cell"], CELL, atol=1e-3)


@pytest.mark.parametrize("name, is_alone, mass, element", [
    ("CA", False, None, "C"), ("CA", True, None, "Ca"), ("NE2", False, None, "N"),
    ("1HG2", False, None, "H"), ("HG", True, None, "Hg"), ("SOD", True, None, "Na"),
    ("NA", False, None, "N"), ("Na+", True, None, "Na"), ("FE", False, None, "Fe"),
    ("CL1", False, None, "Cl"), ("EPW", False, None, "M"), ("CD", False, 14.027, "C"),
    ("HE", False, 4.032, "H"), ("CB", False, 5.963, "C"), ("POT", True, 39.098, "K"),
    ("DOH2", False, 0.4, "M"), ("SI", False, 28.085, "Si"), ("SC1", False, 72, "X"),
])
def test_elements_from_names_and_masses(name, is_alone, mass, element):
    assert element_of_name(name, is_alone, mass) == element


def test_martini_beads_are_not_elements():
    universe = system()
    universe.atoms.names = "NC3 PO4 C1A C2A C3A W BB SC1 SC2 SC3 BB SC1 SC2 SC3 NA".split()
    frame = mdanalysis.frame_of(universe)
    assert "element" not in frame and list(frame["type"]) == list(universe.atoms.names)


def test_a_live_group_keeps_its_own_bonds_and_its_frame():
    universe = system()
    universe.add_TopologyAttr("bonds", [(0, 1), (6, 7), (6, 8), (7, 8), (6, 9)])
    universe.load_new(POSITIONS.astype(np.float32), dimensions=BOX)
    universe.trajectory[2]
    given = list(mdanalysis.frames_of(universe.select_atoms("resid 9")))
    assert given[0]["bonds"].tolist() == [[0, 1], [0, 2]] and "time" not in given[3]
    assert_allclose([frame["position"] for frame in given], POSITIONS[:, 6:10], atol=1e-5)
    assert universe.trajectory.frame == 2


def test_water_is_faded_round_a_solute(run):
    universe = MDAnalysis.Universe.empty(
        126, 126, atom_resindex=np.arange(126), trajectory=True)
    universe.add_TopologyAttr("names", ["OW"] * 125 + ["AU"])
    universe.add_TopologyAttr("resnames", ["SOL"] * 125 + ["AU"])
    grid = np.indices((5, 5, 5)).reshape(3, -1).T
    universe.atoms.positions = np.vstack([grid * 3 + 1, [8, 8, 8]])
    universe.dimensions = [15, 15, 15, 90, 90, 90]
    universe.atoms.write("wet.gro")
    run("import", "wet.gro", "-o", "wet.tpk")

    def red_pixels(*flags):
        pixels = picture(run, "wet.tpk", *flags)
        return np.sum(pixels[..., 0] > 2 * pixels[..., 1])

    assert 3 * red_pixels() < red_pixels("--highlight", "true")


def write_wet_run(oxygens, solute=()):
    """Waters and gold atoms in a cell of 1.5 nm, from their places in each frame, in angstroms."""
    count = len(oxygens[0])
    residues = [*np.repeat(range(count), 3), *range(count, count + len(solute))]
    universe = MDAnalysis.Universe.empty(
        len(residues), residues[-1] + 1, atom_resindex=residues, trajectory=True)
    universe.add_TopologyAttr("names", ["OW", "HW1", "HW2"] * count + ["AU"] * len(solute))
    universe.add_TopologyAttr("resnames", ["SOL"] * count + ["AU"] * len(solute))
    universe.add_TopologyAttr("resids", range(1, residues[-1] + 2))
    universe.dimensions = [15, 15, 15, 90, 90, 90]
    with MDAnalysis.Writer("wet.trr", len(residues)) as writer:
        for universe.trajectory.ts.time, places in enumerate(oxygens):
            waters = places[:, None] + [(0, 0, 0), (0.8, 0.6, 0), (-0.8, 0.6, 0)]
            universe.atoms.positions = np.vstack([*waters, *solute])
            writer.write(universe.atoms)
    universe.atoms.write("wet.gro")
    return "wet.trr", "--topology", "wet.gro"


WATER_GRID = np.indices((5, 5, 5)).reshape(3, -1).T * 3.0 + 0.1


def test_centring_a_solute_by_default_changes_no_measurement(run):
    words = write_wet_run([WATER_GRID, WATER_GRID + 0.1], [(14.9, 1.6, 1.6), (1.4, 1.6, 1.6)])
    assert "whole and centred" in run("import", *words, "-o", "wet.tpk").stderr

    def measure(*flags):
        run("figure", "plot", "wet.tpk", "--quantity", "mean(y),count(y<0.2)", "-o", "plot.csv",
            "--force", *flags)
        return Path("plot.csv").read_text()

    assert measure() == measure("--set", "display.cell=null") != measure("--center", "not solvent")
    assert np.array_equal(picture(run, "wet.tpk"),
                          picture(run, "wet.tpk", "--center", "not solvent", "--whole-molecules"))


def test_water_stays_whole_between_frames(run):
    moves = np.random.default_rng(3).uniform(-5, 5, WATER_GRID.shape)
    run("import", *write_wet_run([WATER_GRID, (WATER_GRID + moves) % 15]), "-o", "wet.tpk")
    atoms = next(read("wet.gro"))
    np.savez("mol.npz", mol=atoms["resid"], element=atoms["element"], position=atoms["position"])
    run("import", "wet.trr", "--topology", "mol.npz", "-o", "mol.tpk")

    def midway(*words):
        return picture(run, *words, "--at", "50%", "--bonds", "none")

    whole = midway("mol.tpk", "--whole-molecules")
    assert np.array_equal(midway("wet.tpk"), whole)
    assert not np.array_equal(midway("wet.tpk", "--set", "display.cell=null"), whole)


def test_water_that_moves_half_the_cell_goes_one_way(run):
    words = write_wet_run([WATER_GRID, WATER_GRID + (0, 7.4, 0)])
    universe = MDAnalysis.Universe("wet.gro", "wet.trr", in_memory=True)
    universe.trajectory.coordinate_array[1, 1::3, 1] += 0.2  # a hydrogen goes over half way
    universe.atoms.write("turned.xtc", frames="all")
    table = Table(run, "turned.xtc", *words[1:], "--unwrap")
    start, end = table.arrays["position"][:, :, 1]
    assert_allclose(end - start, [0.74, 0.76, 0.74] * 125, atol=2e-3)


def test_beads_in_water_are_centred_with_no_bonds(run):
    lines = [f"{k + 1:5}W        W{k + 1:5}" + "%8.3f" * 3 % tuple(place / 10)
             for k, place in enumerate(WATER_GRID)]
    lines += [f"  126DPPC   C{k}A{125 + k:5}{x:8.3f}   0.160   0.160"
              for k, x in ((1, 1.49), (2, 0.01))]
    Path("cg.gro").write_text("\n".join(["Martini", "127", *lines, "1.5 1.5 1.5\n"]))
    assert np.array_equal(picture(run, "cg.gro"), picture(run, "cg.gro", "--center", "not solvent"))


def test_a_gro_file_may_have_a_blank_line_for_no_cell():
    lines = Path(write("md.gro")).read_text().splitlines(True)[:17]
    Path("md.gro").write_text("".join(lines) + "\n")
    (frame,) = read("md.gro")
    assert_allclose(frame["position"], POSITIONS[0] / 10, atol=1e-6)
    assert not frame["cell"].any()


def data_file(atoms, style="", rest="", counts="", title="made for a test"):
    Path("system.data").write_text(
        f"{title}\n\n2 atoms\n2 atom types\n{counts}\n-1 9 xlo xhi\n0 8 ylo yhi\n2 8 zlo zhi\n"
        f"1 2 3 xy xz yz\n\nAtoms {style and '# ' + style}\n\n{atoms}\n\n{rest}")
    return "system.data"


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("images", ["", " 1 0 -2"])
@pytest.mark.parametrize("style, row, values", [
    ("atomic", "2", {}), ("charge", "2 -1.0", {"charge": -1}), ("molecular", "7 2", {"mol": 7}),
    ("full", "7 2 0.5", {"mol": 7, "charge": 0.5}),
    ("sphere", "2 2.0 3.0", {"diameter": 2, "mass": 4 * np.pi}),
])
def test_lammps_atom_styles(style, row, values, images, is_named):
    masses = "" if style == "sphere" else "Masses\n\n1 1\n2 1\n"
    atoms = f"9 {row} 1.5 2.5 3.5{images}\n4 {row} 4.0 5.0 6.0{images}"
    (frame,) = frames(lammps_data, data_file(atoms, style * is_named, masses), "DATA")
    assert list(frame["id"]) == [4, 9] and list(frame["type"]) == ["2", "2"]
    assert frame["position"].tolist() == [[4, 5, 6], [1.5, 2.5, 3.5]] and "element" not in frame
    assert {name: frame[name][0] for name in values} == pytest.approx(values)
    assert not images or list(frame["iz"]) == [-2, -2]
    assert frame["cell"].tolist() == [[10, 0, 0], [1, 8, 0], [2, 3, 6]]
    assert list(frame["cell_origin"]) == [-1, 0, 2]


def test_lammps_elements_velocities_and_bonds(run):
    rest = "Masses\n\n1 15.9994\n2 1.008\n\nVelocities\n\n4 1 2 3\n9 4 5 6\n\nBonds\n\n1 1 9 4\n"
    path = data_file("9 1 1 -0.8 1 2 3\n4 1 2 0.4 2 2 3", "full", rest, "1 bonds")
    table = Table(run, path)
    assert list(table["type"]) == ["H", "O"] and list(table["type_number"]) == [2, 1]
    assert list(table["velocity"][:, 0]) == [1, 4] and list(table["charge"]) == [0.4, -0.8]
    assert next(frames(lammps_data, path, "DATA"))["bonds"].tolist() == [[1, 0]]
    data_file("9 1 1 -0.8 1 2 3\n4 1 2 0.4 2 2 3", "full", rest, "2 bonds")
    with pytest.raises(ConversionError, match="cut short"):
        next(frames(lammps_data, path, "DATA"))


def test_lammps_ellipsoids():
    path = data_file("1 1 1 2.0 1 2 3\n2 2 0 5.0 4 4 4", "ellipsoid",
                     "Ellipsoids\n\n1 3 2 1 0 0 0 1\n", "1 ellipsoids")
    (frame,) = frames(lammps_data, path, "DATA")
    assert frame["size"].tolist() == [[3, 2, 1], [0, 0, 0]]
    assert frame["orientation"].tolist() == [[0, 0, 0, 1], [1, 0, 0, 0]]
    assert_allclose(frame["mass"], [2 * np.pi, 5])
