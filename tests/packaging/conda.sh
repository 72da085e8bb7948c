#!/bin/sh
# conda.sh PROGRAM [FOLDER]: tests the Python package with the oldest Python and NumPy that it
# supports, and with the newest, which also run the manual's MuJoCo and PyBullet recipes.
# micromamba fetches them from conda-forge into FOLDER.
set -eu

TOPPLE=$(realpath "$1")
export TOPPLE
folder=$(realpath -m "${2:-out/build/conda}")

# run_in NAME PACKAGES TEST...
run_in() {
    prefix=$folder/$1 packages=$2
    shift 2
    # shellcheck disable=SC2086 # one word for each package
    [ -d "$prefix" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge \
        pytest pandas pillow $packages
    "$prefix/bin/python" -c 'import sys, numpy; print(sys.version.split()[0], numpy.__version__)'
    "$prefix/bin/python" -B -m pytest -q -p no:cacheprovider "$@"
}

set -- tests/python/test_stream.py tests/python/test_keywords.py tests/python/test_sources.py \
    tests/python/test_load.py tests/python/test_results.py tests/python/test_child.py
run_in old "python=3.9 numpy=1.21" "$@"
run_in new "numpy>=2 mujoco-python pybullet" "$@" tests/python/recipes.py
