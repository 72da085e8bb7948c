#!/bin/sh
# run.sh FUZZER SECONDS [TARGET...]: runs each target for that long, starting from the stored corpus
# and from what earlier runs found. It prints a line for each, and fails if any found a fault.
set -eu

fuzzer=$1
seconds=$2
shift 2
work=$(dirname "$fuzzer")
if [ $# -eq 0 ]; then
    for folder in tests/fuzz/corpus/*/; do set -- "$@" "$(basename "$folder")"; done
fi

# Each execution writes a file.
if [ -w /dev/shm ]; then export TMPDIR=/dev/shm; fi

# Keys, choices and headers are all short strings in the parsers' sources.
write_dictionary() {
    case $1 in
    scene | keyframes) find src/scene src/io/json -name '*.c' -exec cat {} + ;;
    batch) cat src/tools/batch/batch_file.c src/io/video/codec.c && echo '"<blink>"' ;;
    bonds) cat src/io/bonds/*.c src/run/bonds/force_column.c ;;
    hdr) cat src/io/image/hdr_read.c ;;
    obj | stl | ply | gltf | mtl) cat src/io/mesh/*.c ;;
    *) cat src/io/trajectory/*.c ;;
    esac | grep -oE '"[A-Za-z0-9_<>:=| -]+"' | sed 's/|/"\n"/g' | grep -E '^".{1,24}"$' | sort -u
    printf '"%s"\n' null true false '[0,0,0]' '{}' '[]' 1e9 1e-6 1e308 1e999 nan -0 4294967296
}

status=0
for target in "$@"; do
    found=$work/corpus/$target
    log=$work/$target.log
    mkdir -p "$found" "$work/faults"
    if [ "$target" = scene ]; then cp scenes/*.json "$found"; fi
    write_dictionary "$target" >"$work/$target.dict"
    # The limit on memory allows the largest picture, which a small .hdr can describe.
    if (
        TOPPLE_FUZZ=$target "$fuzzer" -max_total_time="$seconds" -timeout=120 -max_len=16384 \
            -rss_limit_mb=4096 -dict="$work/$target.dict" -print_final_stats=1 \
            -artifact_prefix="$work/faults/$target-" "$found" "tests/fuzz/corpus/$target" && times
    ) >"$log" 2>&1; then
        awk -v target="$target" -v seconds="$seconds" '
            /DONE/ { edges = $4 }
            /number_of_executed_units/ { runs = $2 }
            END { split($0, t, /[ms ]+/)
                  printf "%s: no fault in %d s (%.0f CPU s, %d executions, %d edges)\n", target,
                      seconds, 60 * (t[1] + t[3]) + t[2] + t[4], runs, edges }' "$log"
    else
        grep -E 'SUMMARY|broken promise|runtime error|Test unit written' "$log" >&2 || true
        echo "$target: FAULT; see $log" >&2
        status=1
    fi
done
exit $status
