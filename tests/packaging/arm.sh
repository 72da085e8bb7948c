#!/bin/sh
# arm.sh PROGRAM: builds all of topple for aarch64, with warnings as errors, and checks under qemu that
# it writes PROGRAM's keyframes and pixels. Debian's Arm libraries are unpacked in out/build, and
# not installed.
set -eu

native=$(realpath "$1")
build=out/build/aarch64
root=$PWD/$build/root

# apt keeps its lists and downloads apart from this machine's.
arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$root.apt" \
        -o Dir::State::status=/dev/null -o Dir::Cache="$root.apt" -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

if [ ! -d "$root" ]; then
    mkdir -p "$root.apt/lists/partial" "$root.apt/archives/partial"
    arm_apt update || echo "test-arm: trying with the package lists that came" >&2
    # shellcheck disable=SC2046 # one word for each package
    arm_apt install --download-only --yes --no-install-recommends \
        $(sh src/packaging/deps.sh --list build | tr ' ' '\n' | grep -e '-dev$')
    for package in "$root.apt"/archives/lib*.deb "$root.apt"/archives/zlib*.deb \
        "$root.apt"/archives/*-dev_*.deb "$root.apt"/archives/ocl*.deb; do
        [ ! -f "$package" ] || dpkg-deb --extract "$package" "$root.new"
    done
    # Absolute links would lead out of the root.
    find "$root.new" -lname '/*' -exec sh -c 'ln -sfn "$0$(readlink "$1")" "$1"' "$root" {} \;
    mv "$root.new" "$root"
    rm -r "$root.apt"
fi

libraries=$root/usr/lib/aarch64-linux-gnu
PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$root/usr/share/pkgconfig \
    ${MAKE:-make} -s BUILD=$build PROGRAM=$build/topple CC="${ARM_CC:-aarch64-linux-gnu-gcc}" \
    CFLAGS="-O2 -g -Werror --sysroot=$root" \
    LDFLAGS="-Wl,-rpath-link,$libraries:$root/lib/aarch64-linux-gnu" >/dev/null

program=$(realpath $build/topple)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cd "$scratch"

on_arm() { TOPPLE_ISA=neon qemu-aarch64 -L "$root" "$program" "$@"; }

for scene in $("$native" new | cut -d ' ' -f 1); do
    "$native" new "$scene" --quiet
    set -- "$scene.json" --set time.duration=0.05 --set render.ramps=null --quiet
    "$native" simulate "$@" -o "native/$scene.tpk"
    on_arm simulate "$@" -o "arm/$scene.tpk"
    for mode in phong path; do
        set -- "native/$scene.tpk" --size 48x32 --samples 1 --mode $mode --frame 1 --quiet
        "$native" render "$@" -o "native-frames/$scene-$mode.png"
        on_arm render "$@" -o "arm-frames/$scene-$mode.png"
    done
done
diff -r native arm
# Compressed bytes may differ between processors, but pixels may not.
"$native" compare native-frames arm-frames --quiet
on_arm movie elasticity.json -o a.mp4 --size 160x90 --mode phong --fps 5 --set time.duration=1 \
    --show time --quiet
[ "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 a.mp4)" = 6 ]
echo "test-arm: $(find arm arm-frames -type f | wc -l) keyframe files and pictures are the same on Arm"
