#!/bin/sh
# Rebuilds every picture in the docs: figures.sh PROGRAM
set -eu
topple=$1

"$topple" figure plot scenes/house.json -o docs/energy.png
