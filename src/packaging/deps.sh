#!/bin/sh
# Installs the missing Debian packages of the named groups. Elsewhere, says what to install.
set -eu

packages_of() {
    case $1 in
    build)
        echo gcc libc6-dev pkg-config libpng-dev libisal-dev libcjson-dev libimagequant-dev \
            liblua5.4-dev libxxhash-dev zlib1g-dev libavcodec-dev libavformat-dev libavutil-dev \
            libjpeg-dev libassimp-dev libopenexr-dev libcairo2-dev libpango1.0-dev \
            libarchive-dev libmicrohttpd-dev fonts-dejavu-core fonts-droid-fallback fonts-noto-core
        ;;
    test)
        echo libcmocka-dev ffmpeg strace python3 python3-jsonschema poppler-utils groff-base \
            python3-ase imagemagick optipng openexr python3-pytest python3-numpy python3-pil \
            python3-pandas python3-gsd python3-meshio python3-mdanalysis python3-gemmi \
            python3-vtk9 python3-ipykernel python3-pip python3-setuptools python3-wheel git \
            bzip2 xz-utils zstd zip
        ;;
    cluster) echo parallel slurm-wlm munge iproute2 ;;
    deb) echo dpkg-dev ;;
    clean-root) echo debootstrap git ffmpeg ;;
    fuzz) echo clang libclang-rt-dev llvm ;;
    lint) echo clang clang-format clang-tidy shellcheck flake8 mypy libembree-dev ;;
    neon) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
    povray) echo python3 python3-numpy python3-pil povray ;;
    gltf)
        echo blender python3-numpy
        # Other builds of Node.js bring their own npm, and conflict with Debian's.
        command -v npm >/dev/null || echo npm
        ;;
    view)
        echo chromium chromium-driver python3-selenium python3-pytest python3-pil ffmpeg
        command -v npm >/dev/null || echo npm
        ;;
    bench) echo blender tachyon-bin-nox libembree-dev libbullet-dev g++ time ;;
    *)
        echo "deps: there is no group called $1" >&2
        exit 2
        ;;
    esac
}

if [ "${1:-}" = --list ]; then
    packages_of "$2"
    exit
fi

wanted=""
for group in "$@"; do
    wanted="$wanted $(packages_of "$group")"
done

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    for_tests="The tests also need cmocka, ffmpeg, strace, poppler, ImageMagick, optipng and exrmaketiled; those that use Python are left out without it."
    if pkg-config --exists libpng libisal zlib libcjson imagequant lua5.4 libxxhash \
        libavcodec libavformat libavutil libjpeg OpenEXR pangocairo pangofc assimp \
        libarchive libmicrohttpd 2>/dev/null; then
        echo "deps: the libraries are installed. $for_tests"
        exit 0
    fi
    cat >&2 <<END
deps: this system has no apt. With its own package manager, install a C compiler, pkg-config, and
the development files of libpng, libjpeg-turbo, OpenEXR, zlib, ISA-L, cJSON, xxHash, Lua 5.4 (with its static library),
libimagequant, assimp, libarchive, libmicrohttpd, FFmpeg (with x264 or OpenH264, and for other formats libvpx and x265), cairo and Pango.
Text needs the DejaVu fonts, and some scripts need Noto Sans or Droid Sans Fallback.
$for_tests
Debian calls them:$wanted
END
    exit 2
fi

missing=""
for package in $wanted; do
    if ! dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'install ok installed'; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "deps: as root, run: apt-get install$missing" >&2
        exit 2
    fi
}

echo "deps: installing$missing"
as_root apt-get -qq update || echo "deps: trying with the package lists that are there" >&2
# shellcheck disable=SC2086 # one word for each package
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=120 install -y --no-install-recommends $missing
