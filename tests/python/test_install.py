"""The package, installed and used outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import topple

USE = """import sys, topple
topple.render([[0, 0, 0]], size=(32, 18)).save("a.png")
assert not {"pandas", "ase", "MDAnalysis", "IPython", "PIL", "gsd", "meshio"} & set(sys.modules)
print(topple.__file__)"""


def modules_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")
            if path.suffix in (".py", ".typed")}


def check_installed(folder, root):
    environment = {**os.environ, "PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    used = subprocess.check_output([sys.executable, "-c", USE], env=environment, text=True)
    assert used.startswith(str(folder)) and os.path.getsize("a.png")
    assert modules_in(folder / "topple") == modules_in(root / "src/python/topple")


def test_the_version_is_the_programs(run):
    assert run("--version").stdout == f"topple {topple.__version__}\n"


def test_make_install_puts_it_where_python_looks(root, program):
    stage = Path("it's here").absolute()
    environment = {**os.environ, "DESTDIR": str(stage), "PREFIX": "/usr/local",
                   "PYTHON": sys.executable}
    script = ["sh", "src/packaging/install.sh"]
    subprocess.run([*script, "install", program], cwd=root, env=environment, check=True)
    [marker] = stage.rglob("py.typed")
    assert f"/{marker.parents[1].relative_to(stage)}" in sys.path
    check_installed(marker.parents[1], root)
    subprocess.run([*script, "uninstall"], cwd=root, env=environment, check=True)
    assert not [path for path in stage.rglob("*") if path.is_file() or path.name == "topple"]


def test_pip_installs_it_from_a_git_url(root):
    shutil.copytree(root / "src/python", "origin/src/python")
    subprocess.run("git init -q && git add . && git -c user.name=test -c user.email=test@localhost"
                   " commit -qm Add", shell=True, cwd="origin", check=True)
    url = f"git+{Path('origin').absolute().as_uri()}#subdirectory=src/python"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-build-isolation",
                    "--no-index", "--no-deps", "--no-compile", "--no-cache-dir", "--target", "site",
                    url], check=True)
    assert Path(f"site/topple-{topple.__version__}.dist-info").is_dir()
    check_installed(Path("site").absolute(), root)
