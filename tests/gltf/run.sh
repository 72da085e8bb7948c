#!/bin/sh
# Exports some runs as glTF, and has Khronos's validator and Blender judge them.
#   run.sh PROGRAM VALIDATOR_FOLDER
set -eu
topple=$(realpath "$1")
modules=$(realpath "$2")/node_modules
here=$(realpath "$(dirname "$0")")
scenes=$here/../../scenes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Atoms that cross a periodic cell with z up. One leaves, and comes back.
awk 'BEGIN {
    for (step = 0; step < 40; step++) {
        count = step > 10 && step < 20 ? 19 : 20
        printf "ITEM: TIME\n%g\nITEM: TIMESTEP\n%d\nITEM: NUMBER OF ATOMS\n%d\n", 2 + step / 10, step, count
        print "ITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\nITEM: ATOMS id type x y z"
        for (id = 1; id <= count; id++)
            print id, id % 2 + 1, (id + step * id / 13) % 10, id / 2.1, 5 + 4 * sin(id + step / 5)
    }
}' >atoms.dump

export_both() {
    name=$1
    shift
    "$topple" export "$@" --runs runs -o "$name.csv" --quiet
    "$topple" export "$@" --runs runs -o "$name.glb" --quiet
}

export_both everything "$here/everything.json"
export_both house "$scenes/house.json"
export_both bird "$scenes/bird.json" --set time.duration=2
export_both swarm "$scenes/swarm.json" --set time.duration=2
export_both atoms atoms.dump --up z
"$topple" export "$scenes/presets.json" --set time.duration=0 -o presets.glb --quiet
"$topple" export "$scenes/cradle-strings.json" --set time.duration=1 --color-by speed \
    --set camera.projection=orthographic -o cradle.glb --quiet
"$topple" export atoms.dump --bonds 2.5 --replicate 2x1x1 --select 'z > 2' --highlight 'type == 1' \
    --color-by z -o bonds.glb --quiet
"$topple" export "$scenes/house.json" --set time.duration=1 --force-chains -o chains.glb --quiet
"$topple" export "$here/../golden/surface.npz" -o morphed.glb --quiet
"$topple" export "$here/../golden/surface.npz" --color-by z --highlight 'x > 0' -o snapshots.glb --quiet

NODE_PATH=$modules node "$here/validate.js" ./*.glb
if ! blender --background --python-exit-code 1 --python "$here/in_blender.py" -- \
    everything:y house:y bird:y swarm:y atoms:z >blender.log 2>&1; then
    tail -n 30 blender.log
    exit 1
fi
grep ' rows, within ' blender.log
