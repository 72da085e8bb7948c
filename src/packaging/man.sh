#!/bin/sh
# man.sh PROGRAM: prints the man page. Its commands and flags come from the program's own help.
set -eu

program=$1
version=$("$program" --version)
commands=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')

cat <<END
.TH TOPPLE 1 "" "$version" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
topple \\- turn a physics run into pictures and movies
.SH SYNOPSIS
.B topple
.I COMMAND INPUT
.RI [ OPTIONS ]
END
cat <<'END'
.SH DESCRIPTION
topple simulates a scene, ray traces it on the CPU, and writes PNG frames, movies and figures,
with the same frames every time.
INPUT is a scene (.json), the keyframes of a run (.tpk), or another program's trajectory.
A command that is run again redoes only what is missing, damaged or stale.
To begin:
.PP
.EX
topple new house
topple movie house.json \-\-size 960x540 \-\-fps 30 \-\-quality draft
.EE
.SH COMMANDS
END

# A flag means the same in every command, so each is explained once, after them all.
for command in $commands; do
    "$program" "$command" --help
done | sed "s/\\\\/\\\\e/g; s/-/\\\\-/g; s/'/\\\\(aq/g; s/^\\./\\\\\\&./" | awk '
    function set_verbatim(wanted) {
        if (wanted != verbatim)
            print wanted ? ".EX" : ".EE"
        verbatim = wanted
    }
    /^Usage: / { set_verbatim(0); part = "text"; print ".SS \"" substr($0, 8) "\""; getline; next }
    /^Options.*:$/ { part = "flags"; print; next }
    /^Example:/ { part = "text"; print "Example:"; next }
    /^$/ { set_verbatim(0); print ".PP"; next }
    part == "text" { set_verbatim(/^ /); print; next }
    {
        line = substr($0, 3)
        # The usage takes 22 columns, in which each dash has since gained a backslash.
        for (end = width = 0; width < 22; width++)
            end += substr(line, end + 1, 2) == "\\-" ? 2 : 1
        usage = substr(line, 1, end)
        sub(/ +$/, "", usage)
        print "\\fB" ($1 ~ /,$/ ? $2 : $1) "\\fR"
        if (!(usage in seen))
            flags = flags ".TP\n\\fB" usage "\\fR\n" substr(line, end + 1) "\n"
        seen[usage]
    }
    END { set_verbatim(0); printf ".SH OPTIONS\n%s", flags }'

cat <<'END'
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
.B compare
found a difference, or a job of a batch failed.
.TP
.B 2
Anything else, with a message on standard error.
.SH ENVIRONMENT
.TP
.B TOPPLE_ISA
Forces the portable, avx2, avx512 or neon kernels. The pixels do not change.
.TP
.B TOPPLE_FONTS
The folder that holds DejaVuSans.ttf and DejaVuSans\-Bold.ttf, if it is not a usual one.
.TP
.B TMPDIR
Where scratch files go.
.SH FILES
These are under the prefix that topple was installed in, such as /usr.
.TP
.I share/doc/topple/README.md
The manual, with every key of a scene.
.TP
.I share/topple/*.schema.json
JSON Schemas of scenes and batch files, for editors.
END
