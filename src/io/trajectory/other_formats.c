// The table of other formats, and matching a file against it.
#include "io/trajectory/other_formats.h"

#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "io/archive/archive_file.h"
#include "io/trajectory/string_view.h"

#include <regex.h>

static const PythonLibrary GSD = {"gsd", "gsd", "python3-gsd"},
                           MDANALYSIS = {"MDAnalysis", "MDAnalysis", "python3-mdanalysis"},
                           ASE = {"ase", "ase", "python3-ase"},
                           GEMMI = {"gemmi", "gemmi", "python3-gemmi"},
                           MESHIO = {"meshio", "meshio", "python3-meshio"},
                           VTK = {"vtkmodules", "vtk", "python3-vtk9"};

#define MAGIC(at, text) .magic = {at, sizeof(text) - 1, text}
#define BY_MDANALYSIS(keyword) &MDANALYSIS, "mdanalysis", keyword
#define BY_ASE(keyword) &ASE, "atoms", keyword

// The first row that matches is taken.
static const OtherFormat FORMATS[] = {
    {"a GSD trajectory", ".gsd", &GSD, "hoomd", "gsd",
     MAGIC(0, "\xdf\x65\xdf\x65\xdf\x65\xdf\x65")},
    {"an XTC trajectory", ".xtc", &MDANALYSIS, "gromacs", "XTC", MAGIC(0, "\0\0\x07\xcb"),
     .only_positions = true},
    {"a TRR trajectory", ".trr", &MDANALYSIS, "gromacs", "TRR", MAGIC(0, "\0\0\x07\xc9"),
     .only_positions = true},
    {"a DCD trajectory", ".dcd", &MDANALYSIS, "dcd", "DCD", MAGIC(0, "T\0\0\0CORD"),
     .only_positions = true},
    {"a DCD trajectory", ".dcd", &MDANALYSIS, "dcd", "DCD", MAGIC(0, "\0\0\0TCORD"),
     .only_positions = true},
    {"an AMBER NetCDF trajectory", ".ncdf|.nc", BY_MDANALYSIS("NCDF"), MAGIC(0, "CDF\x02"),
     .only_positions = true},
    {"an AMBER NetCDF trajectory", ".ncdf", BY_MDANALYSIS("NCDF"), MAGIC(0, "CDF\x01"),
     .only_positions = true},
    {"a GROMACS TPR file", ".tpr", BY_MDANALYSIS("TPR"), MAGIC(8, "VERSION "),
     .only_topology = true},
    {"an ASE trajectory", ".traj", BY_ASE("traj"), MAGIC(0, "- of Ulm")},
    {"a VTK file", ".vtk", &VTK, "vtk", "vtk", "^DATASET +POLYDATA"},
    {"a VTK file", ".vtk", &MESHIO, "vtk", "vtk", "^# vtk DataFile"},
    {"a VTK file", ".vtp|.pvtp|.vti|.vts|.vtr|.pvti|.pvts|.pvtr", &VTK, "vtk", "vtk",
     "<VTKFile[^>]*type=.P?(PolyData|ImageData|StructuredGrid|RectilinearGrid)"},
    {"a VTK file", ".vtu|.pvtu|.pvd|.vtm", &MESHIO, "vtk", "vtk", "<VTKFile"},
    {"a VTK series", ".series", &MESHIO, "vtk", "vtk", "^[{ \t]*\"file-series-version\""},
    {"an mmCIF file", ".mmcif|.pdbx", &GEMMI, "mmcif", "mmcif", "^_atom_site\\.Cartn_x"},
    {"a CIF file", ".cif", BY_ASE("cif"),
     "^ *_(atom_site[._]|cell[._]length_a|entry\\.id )|^loop_$"},
    {"a PQR file", ".pqr", BY_MDANALYSIS("PQR"),
     "^(ATOM  |HETATM).* -?[0-9]+\\.[0-9]{4} +[0-9]\\.[0-9]{4}$"},
    {"a PDBQT file", ".pdbqt", BY_MDANALYSIS("PDBQT")},
    {"a PDB file", ".pdb|.ent|.pdb1", &MDANALYSIS, "protein_data_bank", "PDB",
     "^(ATOM  |HETATM).{28}\\..{7}\\..{7}\\.|^CRYST1 |^HEADER    .*[0-9]-[A-Z]{3}-[0-9]|"
     "^REMARK [ 0-9]{2}[0-9] "},
    {"a GROMACS GRO file", ".gro", &MDANALYSIS, "gromacs", "GRO",
     "^ *[0-9]+ *\n[ 0-9]{4}[0-9][ 0-9]{0,4}[A-Za-z].{5,9}[ 0-9]{4}[0-9] *-?[0-9]+\\."},
    {"a PSF topology", ".psf", BY_MDANALYSIS("PSF"), "^ *[0-9]+ !NTITLE", .only_topology = true},
    {"an AMBER topology", ".prmtop|.parm7", BY_MDANALYSIS("TOP"), "^%FLAG (C?TITLE|POINTERS)",
     .only_topology = true},
    {"a CHARMM CRD file", ".crd", BY_MDANALYSIS("CRD")},
    {"a LAMMPS data file", ".data", &MDANALYSIS, "lammps_data", "DATA",
     "^[^#\n]*[0-9.][ \t]+xlo[ \t]+xhi|^[ \t]*[0-9]+[ \t]+atom types"},
    {"a MOL2 file", ".mol2", BY_MDANALYSIS("MOL2"), "^@<TRIPOS>"},
    {"a MOL or SDF file", ".mol|.sdf", BY_ASE("mol"), "[0-9] V[23]000 *$"},
    {"a VASP XDATCAR", ".xdatcar", BY_ASE("vasp-xdatcar"), "^Direct configuration="},
    {"a VASP OUTCAR", ".outcar", BY_ASE("vasp-out"), "^ vasp\\.[0-9]\\.[0-9]"},
    {"a VASP structure", ".vasp|.poscar", BY_ASE("vasp"),
     "^[ 0-9]+\n([Ss]elective.*\n)? *([Dd]irect|[Cc]artesian) *$"},
    {"a Gaussian cube file", ".cube|.cub", BY_ASE("cube"), "^ *OUTER LOOP: X"},
    {"an XSF file", ".xsf|.axsf", BY_ASE("xsf"), "^ *PRIMCOORD"},
    {"an AtomEye CFG file", ".cfg", BY_ASE("cfg"), "^Number of particles = "},
    {"a URDF robot description", ".urdf|.xacro", NULL, NULL,
     "it holds no motion, so save each link's poses as a table of time,id,x,y,z,qw,qx,qy,qz",
     "<robot([ \t>]|$)"},
};

const PythonLibrary *python_library_find(const char *module) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].library && strcmp(FORMATS[i].library->module, module) == 0)
            return FORMATS[i].library;
    return NULL;
}

const OtherFormat *other_format_of_name(const char *path) {
    char *name = text_format("%.*s", (int)archive_name_length(path), path),
         *dot = strrchr(name, '.');
    const OtherFormat *found = NULL;
    for (size_t i = 0; dot && !found && i < COUNT_OF(FORMATS); i++)
        if (sv_index_in(sv_from(dot), FORMATS[i].extensions) >= 0)
            found = &FORMATS[i];
    free(name);
    return found;
}

static bool matches(const char *pattern, int flags, const char *text) {
    regex_t regex;
    if (!pattern || regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB | flags) != 0)
        return false;
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

bool other_format_has_byte_order_mark(const Bytes *start) {
    static const char *const marks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (start->count > strlen(marks[i]) && !memcmp(start->items, marks[i], strlen(marks[i])))
            return true;
    return false;
}

// A header may be followed by binary data, which ends the text.
static char *decode_start(const Bytes *start) {
    enum { MAX_SEARCHED_BYTES = 8192 };
    Bytes text = {0};
    bytes_append(&text, start->items,
                 start->count < MAX_SEARCHED_BYTES ? start->count : MAX_SEARCHED_BYTES);
    if (other_format_has_byte_order_mark(start)) {
        TextDecoder decoder = {0};
        text_decoder_feed(&decoder, &text, 0, "", 1, &(Error){0});
        text_decoder_free(&decoder);
    }
    size_t kept = 0;
    for (size_t i = 0; i < text.count; i++)
        if (text.items[i] != '\r')
            text.items[kept++] = text.items[i];
    text.count = kept;
    ARRAY_PUSH(text, 0);
    return (char *)text.items;
}

static bool has_magic(const OtherFormat *format, const Bytes *start) {
    size_t offset = format->magic.offset, length = format->magic.length;
    return length && start->count >= offset + length &&
           memcmp(start->items + offset, format->magic.bytes, length) == 0;
}

// A scene, a dump or an XYZ file may quote anything in a title. Only a VTK series is JSON too.
static bool is_own_format(const char *text) {
    return matches("^[ \t\n]*([[{]|/[/*]|ITEM:|[0-9]+[ \t]*\n)", 0, text) &&
           !strstr(text, "\"file-series-version\"");
}

const OtherFormat *other_format_of_content(const Bytes *start, const char *path) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (has_magic(&FORMATS[i], start))
            return &FORMATS[i];
    char *text = decode_start(start);
    const OtherFormat *named = other_format_of_name(path),
                      *found = named && matches(named->pattern, REG_NEWLINE, text) ? named : NULL;
    for (size_t i = found || is_own_format(text) ? COUNT_OF(FORMATS) : 0;
         !found && i < COUNT_OF(FORMATS); i++)
        if (matches(FORMATS[i].pattern, REG_NEWLINE, text))
            found = &FORMATS[i];
    free(text);
    // PQR and PDBQT are dialects of PDB, which the name tells best.
    bool is_dialect = found && named && strcmp(found->keyword, "PDB") == 0 &&
                      (strcmp(named->keyword, "PQR") == 0 || strcmp(named->keyword, "PDBQT") == 0);
    return is_dialect ? named : found;
}
