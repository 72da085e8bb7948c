#!/bin/sh
# Prints the C source of EXAMPLE_FILES: every file in scenes/, and what the manual says of it.
set -eu
export LC_ALL=C

# Bytes, so that no name or content needs escaping, and a NUL.
array() {
    echo "static const unsigned char $1[] = {"
    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
}

# The first clause of the scene's row in docs/gallery.md, without its markup.
summary() {
    awk -F ' *[|] *' -v name="\`${1%.json}\`" '$2 == name { print $3; exit }' docs/gallery.md |
        sed 's/;.*//; s/\[\([^]]*\)\]([^)]*)/\1/g; s/`//g' | tr -d '\n'
}

echo '#include "cli/examples.h"'
find scenes -type f ! -name '.*' ! -name '*~' | sort | {
    count=0 rows=""
    while IFS= read -r path; do
        printf %s "${path#scenes/}" | array "NAME_$count"
        summary "${path#scenes/}" | array "SUMMARY_$count"
        array "CONTENT_$count" <"$path"
        rows="$rows{(const char *)NAME_$count, (const char *)SUMMARY_$count,"
        rows="$rows CONTENT_$count, sizeof CONTENT_$count - 1},"
        count=$((count + 1))
    done
    echo "const ExampleFile EXAMPLE_FILES[] = {$rows {0}};"
}
