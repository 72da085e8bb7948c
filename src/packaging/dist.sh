#!/bin/sh
# dist.sh NAME FOLDER: packs the sources as they are now into FOLDER/NAME.tar.gz. The same sources
# give the same bytes.
set -eu

name=$1 archive=$2/$1.tar.gz
mkdir -p "$2"
list=$(mktemp)
trap 'rm -f "$list" "$archive.new"' EXIT

if [ -e .git ]; then
    git ls-files -z >"$list"
    date=$(git log -1 --format=%ct)
else # an unpacked archive
    find . -path ./out -prune -o -name __pycache__ -prune -o -type f ! -path ./topple \
        -printf '%P\0' >"$list"
    printf 'out/.gitignore\0' >>"$list"
    date=$(date -r Makefile +%s)
fi
LC_ALL=C sort -z -o "$list" "$list"
tar --create --file="$archive.new" --use-compress-program='gzip -9n' --transform="s,^,$name/,S" \
    --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX --mtime="@${SOURCE_DATE_EPOCH:-$date}" \
    --null --files-from="$list"
mv "$archive.new" "$archive"
echo "$archive"
