#!/bin/sh
# install.sh install PROGRAM, or install.sh uninstall: in $DESTDIR$PREFIX, from the checkout's top.
set -eu
umask 022

action=$1
# The shell leaves the tilde of `make PREFIX=~/.local` alone.
case $PREFIX in
\~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;;
esac
top=${DESTDIR:-}$PREFIX
manual=share/doc/topple

# The folder under PREFIX in which Python looks for packages, or else would with that prefix.
python_folder() {
    "${PYTHON:-/usr/bin/python3}" -I -c 'import os, site, sys, sysconfig
prefix = os.path.abspath(sys.argv[1] or "/")
known = [path for path in site.getsitepackages() if path.startswith(os.path.join(prefix, "lib"))]
usual = sysconfig.get_path("purelib", "posix_prefix", {"base": prefix})
print(os.path.relpath((known + [usual])[0], prefix))' "$PREFIX" 2>/dev/null ||
        echo lib/python3/dist-packages
}
package=${PYTHON_FOLDER:-$(python_folder)}/topple

# put MODE PLACE COMMAND...: the file holds what the command prints. It is renamed into place, so a
# running topple is not disturbed.
put() {
    mode=$1 path=$top/$2
    shift 2
    if [ "$action" = uninstall ]; then
        rm -f "$path"
        return
    fi
    mkdir -p "${path%/*}"
    "$@" >"$path.new" || { rm -f "$path.new" && exit 2; }
    chmod "$mode" "$path.new"
    mv -f "$path.new" "$path"
}

put 755 bin/topple cat "${2:-}"
put 644 share/man/man1/topple.1 sh src/packaging/man.sh "${2:-}"
put 644 share/bash-completion/completions/topple cat src/packaging/completion.bash
for schema in docs/*.schema.json; do
    put 644 "share/topple/${schema#docs/}" cat "$schema"
done
find README.md docs -type f ! -name '.*' ! -name '*.sh' | while IFS= read -r page; do
    put 644 "$manual/$page" cat "$page"
done
find src/python/topple -type f \( -name '*.py' -o -name py.typed \) | while IFS= read -r module; do
    put 644 "$package/${module#src/python/topple/}" cat "$module"
done
if [ -d "$top/$package" ]; then
    find "$top/$package" -path '*/__pycache__/*.pyc' -delete
fi

if [ "$action" = install ]; then
    echo "installed $top/bin/topple, and the Python package $top/$package"
    exit
fi
# Only topple's own folders go, and only if nothing else is in them.
for folder in "$top/$manual" "$top/share/topple" "$top/$package"; do
    if [ -d "$folder" ]; then find "$folder" -depth -type d -empty -delete; fi
done
