#!/bin/sh
# other_ffmpeg.sh PROGRAM [PREFIX]: builds against the FFmpeg in PREFIX, with warnings as errors in
# what uses it, and holds its movies to their frames.
# With no prefix, micromamba fetches conda-forge's newest: the GPL build, and the LGPL one, which has
# OpenH264 in place of x264 and x265.
set -eu

if [ -z "${2:-}" ]; then
    for licence in gpl lgpl; do
        prefix=$PWD/out/build/conda/$licence
        [ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" \
            --channel conda-forge "ffmpeg=*=$licence*"
        sh "$0" "$1" "$prefix"
    done
    exit
fi

usual=$(realpath "$1")
prefix=$(realpath "$2")
build=out/build/ffmpeg/$(basename "$prefix")

# Only FFmpeg is taken from there: conda's Pango comes without all of GLib's headers.
export PKG_CONFIG_PATH="$PWD/$build/pkgconfig"
mkdir -p "$PKG_CONFIG_PATH"
cp "$prefix"/lib/pkgconfig/libav*.pc "$prefix"/lib/pkgconfig/libsw*.pc "$PKG_CONFIG_PATH"
set -- -s BUILD="$build" PROGRAM="$build/topple" LDFLAGS="-Wl,-rpath,$prefix/lib"
for source in src/io/video/*.c; do
    ${MAKE:-make} "$@" CFLAGS="-O2 -g -Werror" "$build/${source%.c}.o" >/dev/null
done
${MAKE:-make} "$@" >/dev/null

fail() {
    echo "test-ffmpeg: $*" >&2
    exit 1
}

topple=$(realpath "$build/topple")
major=$(sed -n 's/^#define LIBAVFORMAT_VERSION_MAJOR *//p' "$prefix"/include/libavformat/version*.h)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"
"$topple" new elasticity --quiet
look="elasticity.json --size 320x180 --mode phong --set time.duration=1 --fps 30000/1001 --quiet"

cases="h264.mp4 vp9.webm"
if "$prefix/bin/ffmpeg" -v error -encoders | grep -q libx265; then
    cases="$cases h265.mp4"
fi
for case in $cases; do
    # shellcheck disable=SC2086 # several flags
    "$topple" movie $look --codec "${case%.*}" -o "$case"
    facts=$(ffprobe -v error -count_frames -of csv=p=0 "$case" \
        -show_entries stream=width,height,color_space,r_frame_rate,nb_read_frames)
    [ "$facts" = 320,180,bt709,30000/1001,31 ] || fail "$case has $facts"
    mkdir decoded
    ffmpeg -v error -xerror -i "$case" -fps_mode passthrough -start_number 0 \
        -sws_flags accurate_rnd+full_chroma_int decoded/frame_%05d.png
    "$topple" compare "${case%.*}" decoded --min-psnr 33 >verdict ||
        fail "$case is unlike its frames: $(cat verdict)"
    rm -r decoded
done
grep -qa "Lavf$major\\." h264.mp4 || fail "the movie was not written by libavformat $major"
# shellcheck disable=SC2086
"$usual" render $look -o usual
"$topple" compare usual h264 >verdict || fail "the frames differ from the usual build's"
echo "test-ffmpeg: libavformat $major makes $cases, which match their frames"
