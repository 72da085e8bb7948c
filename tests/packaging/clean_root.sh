#!/bin/sh
# In a new Debian root with only make and git added: runs the README's commands on a clone of HEAD,
# and makes a movie outside it from `make install`. Then, in a second root with no compiler, makes one
# from the Debian package. It needs root and a Debian mirror; SUITE and MIRROR choose them.
set -eu

if [ "$(id -u)" -ne 0 ]; then
    exec sudo --preserve-env=SUITE,MIRROR sh "$0"
fi
# What is mounted from here on goes away with this script.
if [ "${1:-}" != --apart ]; then
    exec unshare --mount sh "$0" --apart
fi

scratch=$(mktemp -d)
log=$scratch/log
echo "test-install: working in $scratch"

# inside ROOT COMMAND
inside() {
    echo "test-install: $1: $2"
    chroot "$scratch/$1" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
        DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} \
        sh -ec "$2" >>"$log" 2>&1 || { tail -n 40 "$log" && exit 1; }
}

# Each example brings what it needs, and the libraries that are loaded late are there.
use_topple() {
    inside "$1" 'mkdir /elsewhere; cd /elsewhere; topple new elastic-script -o mine.json'
    inside "$1" 'cd /elsewhere; topple movie mine.json --size 320x180 --fps 10 --samples 1 --show time'
    inside "$1" 'cd /elsewhere; topple figure plot out/mine.tpk -o plot.pdf'
    [ "$(ffprobe -v error -count_frames -show_entries stream=nb_read_frames -of csv=p=0 \
        "$scratch/$1/elsewhere/out/mine.mp4")" -eq \
        "$(find "$scratch/$1/elsewhere/out/mine" -name '*.png' | wc -l)" ]
}

use_package='cd /elsewhere; python3 -c "import topple; topple.render([[0, 0, 0]], size=(32, 18))"'

git -c safe.directory="$PWD" bundle create --quiet "$scratch/topple.bundle" HEAD
debootstrap --variant=minbase "${SUITE:-bookworm}" "$scratch/builder" ${MIRROR:+"$MIRROR"} >>"$log"
cp /etc/hosts "$scratch/builder/etc/hosts"
cp -a "$scratch/builder" "$scratch/user"
# x265 looks for the processors in /sys, and one test needs a terminal.
for root in builder user; do
    mount -t proc proc "$scratch/$root/proc"
    mount -t sysfs -o ro sysfs "$scratch/$root/sys"
    mount -t devpts -o newinstance devpts "$scratch/$root/dev/pts"
done
mv "$scratch/topple.bundle" "$scratch/builder"

inside builder 'apt-get update; apt-get install -y --no-install-recommends make git'
inside builder 'git clone /topple.bundle /origin; git clone file:///origin /clone'
inside builder 'cd /clone; make deps movie; test -s out/house.mp4; test -s out/swarm.mp4'
inside builder 'cd /clone; make install deb; mv /clone /away'
use_topple builder
inside builder "$use_package"
inside builder 'mv /away /clone; cd /clone; make uninstall; test ! -e /usr/local/bin/topple'

cp "$scratch"/builder/clone/out/topple_*.deb "$scratch/user/topple.deb"
inside user 'apt-get update; apt-get install -y --no-install-recommends /topple.deb'
use_topple user
inside user 'apt-get install -y --no-install-recommends python3-numpy'
inside user "$use_package"
cmp "$scratch/builder/elsewhere/out/mine.mp4" "$scratch/user/elsewhere/out/mine.mp4"

inside builder 'cd /clone; make deps test'

umount "$scratch"/*/proc "$scratch"/*/sys "$scratch"/*/dev/pts
rm -rf --one-file-system "$scratch"
echo "test-install: passed"
