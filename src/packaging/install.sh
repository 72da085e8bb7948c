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

if [ "$action" = install ]; then
    echo "installed $top/bin/topple"
    exit
fi
# Only topple's own folders go, and only if nothing else is in them.
for folder in "$top/$manual" "$top/share/topple"; do
    if [ -d "$folder" ]; then find "$folder" -depth -type d -empty -delete; fi
done
