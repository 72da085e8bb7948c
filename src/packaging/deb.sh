#!/bin/sh
# deb.sh PROGRAM VERSION FOLDER: makes a Debian package for the release that this machine runs.
set -eu
umask 022

program=$1 version=$2
architecture=$(dpkg --print-architecture)
package=$3/topple_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tree=$work/debian/topple

package_folder=lib/python3/dist-packages
DESTDIR=$tree PREFIX=/usr PYTHON_FOLDER=$package_folder \
    sh src/packaging/install.sh install "$program" >/dev/null
strip --remove-section=.comment "$tree/usr/bin/topple"
gzip -9n "$tree/usr/share/man/man1/topple.1"
cat >"$tree/usr/share/doc/topple/copyright" <<END
This program uses libimagequant, and x264 through FFmpeg, so as a whole it falls under the
GNU General Public License, version 3: see /usr/share/common-licenses/GPL-3.
It contains Lua, which has the MIT licence, and xxHash, which has the 2-clause BSD licence.
END
for part in liblua5.4-dev libxxhash-dev; do
    printf '\n== %s ==\n\n' "$part"
    cat "/usr/share/doc/$part/copyright" 2>/dev/null || true
done >>"$tree/usr/share/doc/topple/copyright"

# topple loads some libraries only when it needs them, so dpkg cannot see them in the
# program. This stand-in links to the newest function that it uses from each library.
loaded="avcodec_send_frame avformat_write_header av_frame_alloc cairo_pdf_surface_set_metadata
    pango_attr_insert_hyphens_new pango_cairo_show_layout_line pango_fc_font_map_set_config
    FcConfigCreate jpeg_mem_src exr_start_read ImfOpenInputFile aiImportFileEx
    archive_read_support_filter_zstd MHD_start_daemon"
# shellcheck disable=SC2086 # one word for each function
{
    printf 'void %s(void);\n' $loaded
    echo "void (*used[])(void) = {$(printf '%s,' $loaded)};"
    echo 'int main(void) { return 0; }'
} >"$work/loaded.c"
# shellcheck disable=SC2046 # one word for each flag
${CC:-cc} "$work/loaded.c" -o "$work/loaded" \
    $(pkg-config --libs libavcodec libavformat libavutil libjpeg OpenEXR pangocairo pangofc assimp \
        libarchive libmicrohttpd)
mkdir "$tree/DEBIAN"
: >"$work/debian/control"
mv "$work/loaded" "$tree/usr/bin/loaded"
libraries=$(cd "$work" && dpkg-shlibdeps -O --warnings=0 debian/topple/usr/bin/*)
rm "$tree/usr/bin/loaded"

cat >"$tree/DEBIAN/control" <<END
Package: topple
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-topple} <${DEBEMAIL:-topple@localhost}>
Installed-Size: $(du -sk --apparent-size "$tree/usr" | cut -f 1)
Depends: ${libraries#shlibs:Depends=}, fonts-dejavu-core
Recommends: fonts-droid-fallback, fonts-noto-core, python3-numpy, python3-ase, python3-gsd,
 python3-meshio
Suggests: bash-completion, parallel, python3-gemmi, python3-mdanalysis, python3-vtk9, slurm-client,
 xdg-utils
Section: science
Priority: optional
Description: turn a physics run into pictures and movies
 topple simulates rigid and soft bodies, or reads another program's trajectory,
 ray traces the run on the CPU, and writes PNG frames, movies and figures, with
 the same frames every time. It includes the Python package.
END
# Python caches the modules beside them, and would import a folder that held only its cache.
cat >"$tree/DEBIAN/prerm" <<END
#!/bin/sh
find /usr/$package_folder/topple -name __pycache__ -prune -exec rm -r {} + || true
END
chmod 755 "$tree/DEBIAN/prerm"
(cd "$tree" && find usr -type f -exec md5sum {} + | LC_ALL=C sort -k 2) >"$tree/DEBIAN/md5sums"
mkdir -p "$3"
dpkg-deb --root-owner-group --build "$tree" "$package" >/dev/null
echo "$package"
