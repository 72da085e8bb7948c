#!/bin/sh
# reference.sh PROGRAM FOLDER: writes the generated part of the manual, and the JSON Schemas.
set -eu

program=$1 folder=$2
for kind in scene batch; do
    "$program" schema $kind -o "$folder/$kind-keys.md"
    "$program" schema $kind -o "$folder/$kind.schema.json"
done
sh "$(dirname "$0")/commands.sh" "$program" >"$folder/commands.md"
