// Signatures of formats that topple cannot read.
#include "io/trajectory/other_formats.h"

#include "core/base/path.h"
#include "core/model/trajectory.h"

#include <regex.h>

#define USE_ASE "convert it to XYZ, as with: ase convert FILE run.xyz"
#define USE_OVITO "convert it to XYZ, as with OVITO or MDAnalysis"

static const struct {
    const char *name, *extensions;
    const char *pattern; // POSIX extended, with ^ and $ at each line; may be NULL
    const char *advice;
} FORMATS[] = {
    {"a CIF file", ".cif|.mmcif", "^ *_(atom_site[._]|cell[._]length_a|entry\\.id )|^loop_\r?$",
     USE_ASE},
    {"a PDB file", ".pdb|.ent",
     "^(ATOM  |HETATM).{28}\\..{7}\\..{7}\\.|^CRYST1 |^HEADER    .*[0-9]-[A-Z]{3}-[0-9]|"
     "^REMARK [ 0-9]{2}[0-9] ",
     USE_ASE},
    {"a GROMACS GRO file", ".gro",
     "^ *[0-9]+ *\r?\n[ 0-9]{4}[0-9][ 0-9]{0,4}[A-Za-z].{5,9}[ 0-9]{4}[0-9] *-?[0-9]+\\.", USE_ASE},
    {"a VTK file", ".vtk|.vtp|.vtu|.pvd", "^# vtk DataFile|<VTKFile",
     "save its points as CSV, as with ParaView"},
    {"a URDF robot description", ".urdf|.xacro", "<robot([ \t\r>]|$)",
     "it holds no motion, so save each link's poses as a table of time,id,x,y,z,qw,qx,qy,qz"},
    {"a LAMMPS data file", "", "^[^#\n]*[0-9.][ \t]+xlo[ \t]+xhi|^[ \t]*[0-9]+[ \t]+atom types",
     "have LAMMPS write a dump, as with: write_dump all atom run.dump; --bonds then takes "
     "this file"},
    {"a VASP structure", ".poscar|.vasp",
     "^[ 0-9]+\r?\n([Ss]elective.*\n)?(Direct|Cartesian)( configuration=.*)?[ \r]*$", USE_ASE},
    {"a Gaussian cube file", ".cube", "^ *OUTER LOOP: X", USE_ASE},
    {"an XSF file", ".xsf|.axsf", "^ *PRIMCOORD", USE_ASE},
    {"an AtomEye CFG file", "", "^Number of particles = ", USE_ASE},
    {"a MOL or MOL2 file", ".mol|.mol2", "^@<TRIPOS>|[0-9] V[23]000[ \r]*$", USE_OVITO},
    {"a DCD trajectory", ".dcd", NULL, USE_OVITO},
    {"a GROMACS trajectory", ".xtc|.trr", NULL, USE_OVITO},
    {"a GSD trajectory", ".gsd", NULL, USE_OVITO},
    {"an ASE trajectory", ".traj", "^- of Ulm", USE_ASE},
};

static bool matches(const char *pattern, const char *text) {
    regex_t regex;
    if (!pattern || regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return found;
}

static bool fail_format(const LineReader *reader, size_t index, Error *error) {
    return FAIL(error, "%s: this is %s, a format that topple cannot read; %s", reader->name,
                FORMATS[index].name, FORMATS[index].advice);
}

bool other_formats_check(const LineReader *reader, Error *error) {
    enum { MAX_SEARCHED_BYTES = 8192 };
    StringView start = line_reader_peek(reader);
    char *text = text_format("%.*s", (int)scalar_min((double)start.length, MAX_SEARCHED_BYTES),
                             start.length ? start.at : "");
    size_t found = 0;
    while (found < COUNT_OF(FORMATS) && !matches(FORMATS[found].pattern, text))
        found++;
    free(text);
    return found == COUNT_OF(FORMATS) || fail_format(reader, found, error);
}

bool other_formats_explain(const LineReader *reader, Error *error) {
    StringView extension = sv_from(reader->name + (path_extension(reader->name) - reader->name));
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (sv_index_in(extension, FORMATS[i].extensions) >= 0)
            return fail_format(reader, i, error);
    other_formats_check(reader, error);
    return false;
}
