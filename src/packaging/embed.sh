#!/bin/sh
# embed.sh SYMBOL FOLDER: prints the C source of a table of every file in the folder.
set -eu
symbol=$1 folder=$2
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

echo '#include "core/base/embedded_file.h"'
find "$folder" -type f ! -name '.*' ! -name '*~' ! -name '*.pyc' | sort | {
    count=0 rows=""
    while IFS= read -r path; do
        printf %s "${path#"$folder"/}" | array "NAME_$count"
        summary "${path#"$folder"/}" | array "SUMMARY_$count"
        array "CONTENT_$count" <"$path"
        rows="$rows{(const char *)NAME_$count, (const char *)SUMMARY_$count,"
        rows="$rows CONTENT_$count, sizeof CONTENT_$count - 1},"
        count=$((count + 1))
    done
    echo "const EmbeddedFile ${symbol}[] = {$rows {0}};"
}
