"""Checks the manual against the program: manual.py links | flags | examples | commands | columns.

It runs in a scratch folder, with the program in $TOPPLE and the checkout in $ROOT. Commands run as
they are printed, but pictures are tiny, scenes are cut short, and the house is one block.
"""

import gzip
import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(os.environ["ROOT"])
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MAX_IMAGE_BYTES = 8_000_000

# The last of two like flags wins. A budget of hours is only planned.
WRAPPER = """#!/bin/sh
case " $* " in
" view "*) exec "$MANUAL_PYTHON" "$ROOT/tests/support/manual.py" "$@" ;;
" batch "*" --budget "*) set -- "$@" --size 32x18 --budget 1m --dry-run ;;
" figure plot "* | " figure histogram "* | " figure sdf "*) set -- "$@" --dpi 20 ;;
" figure "*) set -- "$@" --dpi 20 --samples 1 ;;
" batch "*) set -- "$@" --size 32x18 ;;
" render "*" --frame "*) set -- "$@" --size 96x54 --samples 1 ;;
" movie "* | " render "*) set -- "$@" --size 32x18 --samples 1 --fps 4 ;;
esac
case $1 in render | figure) set -- "$@" --runs "$KEPT_RUNS" ;; esac
exec "$TOPPLE" "$@"
"""

# These stand in for a user's own program, and for schedulers that test-cluster really runs.
PROGRAMS = {
    "bin/topple": WRAPPER,
    "bin/parallel": "#!/bin/sh\nexec sh -e\n",
    "bin/sbatch": "#!/bin/sh\necho 1\n",
    "my-simulation": "#!/bin/sh\ncat grains.dump\n",
}


def require(condition, message):
    if not condition:
        sys.exit(message)


def help_of(*words):
    return subprocess.check_output([os.environ["TOPPLE"], *words, "--help"], text=True)


def command_names():
    return re.findall(r"^  (\w+)  ", help_of().split("Commands:")[1].split("\n\n")[0], re.M)


def prose_of(page):
    return re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links():
    linked, broken = set(), []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
            name, _, anchor = link.partition("#")
            target = (page.parent / name).resolve() if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: there is no {link}")
            linked.add(target)
    require(not broken, "\n".join(broken))
    pictures = list(ROOT.glob("docs/**/*.png"))
    for path in PAGES[1:] + pictures:
        require(path.resolve() in linked, f"no page links to {path}")
    for scene in ROOT.glob("scenes/*.json"):
        require(ROOT / f"docs/gallery/{scene.stem}.png" in pictures, f"no picture of {scene.name}")
    size = sum(path.stat().st_size for path in pictures + list(ROOT.glob("tests/**/*.png")))
    require(size < MAX_IMAGE_BYTES, f"the pictures take {size} bytes")


def check_flags():
    manual = "".join(page.read_text() for page in PAGES)
    reference = (ROOT / "docs/commands.md").read_text()
    for name in command_names():
        require(f"`topple {name}" in reference, f"{name} is missing")
        for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_of(name), re.M):
            require(re.search(flag + "[ `]", reference), f"the reference lacks {name} {flag}")
    paths = [ROOT / "Makefile", *ROOT.glob("[st]*/**/*.mk")]
    makefiles = "".join(path.read_text() for path in paths)
    for goals in re.findall(r"(?:^    |`)(?:sudo )?make ((?:[a-z][a-z-]* ?)+)", manual, re.M):
        for goal in goals.split():
            require(re.search(f"^{goal}:", makefiles, re.M), f"there is no make {goal}")


def check_columns():
    """Each table's columns, as the manual lists them, are the header that `export` writes."""
    page = (ROOT / "docs/outputs.md").read_text()
    sections = dict(re.findall(r"^### `--table (\w+)`\n(.*?)(?=^#)", page, re.M | re.S))
    choices = re.search(r"--table NAME +(.*) \(", help_of("export"))[1]
    require(set(sections) == set(re.split(", | or ", choices)), f"the tables are {choices}")
    for table, section in sections.items():
        cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.M))
        listed = ",".join(re.findall(r"`(\w+)`", cells))
        command = [os.environ["TOPPLE"], "export", ROOT / "scenes/bird.json", "--table", table]
        command += ["--set", "time.duration=0.02", "--quiet", "-o", "-"]
        header = subprocess.check_output(command, text=True).splitlines()[0]
        require(listed == header, f"--table {table} writes\n{header}\nbut the manual has\n{listed}")


def shorten(scene):
    scene = json.loads(scene)
    scene["time"] = {"duration": min(scene.get("time", {}).get("duration", 4), 0.7)}
    return json.dumps(scene)


def copy_scenes():
    Path("docs/figures").mkdir(parents=True)
    for path in ROOT.glob("docs/figures/*.json"):
        Path("docs/figures", path.name).write_text(shorten(path.read_text()))
    shutil.copy(ROOT / "docs/figures/perovskite.xyz", "docs/figures")
    shutil.copytree(ROOT / "scenes", "scenes")
    house = json.loads(Path("scenes/house.json").read_text())
    house["bodies"] = [body for body in house["bodies"] if body["name"] in ("ground", "ball")]
    house["bodies"].append({"shape": "box", "position": [0, 0.5, 0]})
    house["time"]["duration"] = 2.5
    Path("scenes/house.json").write_text(json.dumps(house))


def write_trajectories():
    dump = ""
    for step in range(3):
        dump += (
            f"ITEM: TIMESTEP\n{step * 1000}\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS ff ff ff\n"
            f"0 4\n0 4\n0 4\nITEM: ATOMS id type x y z\n1 1 1 1 {3 - step}\n2 2 3 1 1\n"
        )
        Path(f"run.{step}.xyz").write_text(f"2\n\nC 0 0 {step}\nO 2 0 0\n")
    Path("grains.dump").write_text(dump)
    Path("grains.dump.gz").write_bytes(gzip.compress(dump.encode()))


def make_fixture():
    """Makes what the pages take for granted, in a new folder, which it returns."""
    folder = Path("fixture").resolve()
    (folder / "bin").mkdir(parents=True)
    os.chdir(folder)
    for name, text in PROGRAMS.items():
        Path(name).write_text(text)
        Path(name).chmod(0o755)
    os.environ["MANUAL_PYTHON"] = sys.executable
    os.environ["KEPT_RUNS"] = str(folder.parent / "runs")
    os.environ["PATH"] = f"{folder}/bin:{os.environ['PATH']}"
    Path("topple").symlink_to(folder / "bin/topple")
    copy_scenes()
    write_trajectories()
    Path("jobs.json").write_text('{"jobs": [{"input": "scenes/house.json", "fps": 2}]}')
    run("topple movie scenes/house.json && cp out/house.tpk run.tpk", "the set-up")
    shutil.copy("scenes/house.json", "scene.json")
    return folder


def enter_copy(fixture):
    os.chdir(tempfile.mkdtemp(dir=fixture.parent))
    shutil.copytree(fixture, ".", symlinks=True, dirs_exist_ok=True)


def run(command, source, shown=None):
    """Of the output that a page shows, the verdict must hold. Its numbers may drift."""
    done = subprocess.run(command, shell=True, text=True, capture_output=True, input="")
    report = f"{source}: {command}\nexits with {done.returncode}:\n{done.stdout}{done.stderr}"
    require(done.returncode == (1 if shown and shown.startswith("FAIL") else 0), report)
    require(not shown or done.stdout.startswith(shown), report)


def try_view():
    """Stands in for `topple view`: runs it on a free port until its input has loaded."""
    command = [os.environ["TOPPLE"], *sys.argv[1:], "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            require(address.hostname == "127.0.0.1", "view gave no address")
            connection = http.client.HTTPConnection(address.netloc)
            status = {"serial": "", "state": "loading"}
            while status["state"] == "loading":
                connection.request("GET", f"{address.path}status?after={status['serial']}")
                status = json.load(connection.getresponse())
        finally:
            server.terminate()
    require(not status["error"] and server.returncode == 0, f"view ended with {status}")


def file_name(lead_in, language, code):
    named = re.search(r"Save this as `([^`]+)`:$", lead_in, re.I)
    if named:
        return named[1]
    return "toss.c" if language == "c" else "jobs.json" if '"jobs"' in code else None


def run_page(page):
    """Saves a page's files and runs its commands, in order. Returns how many it ran."""
    text = page.read_text().replace("\\\n", "")
    steps = (
        r"^(?P<lead_in>[^\n]*)\n\n```(?P<language>\w+)\n(?P<code>.*?)^```"
        r"|^    \$ (?P<prompted>[^\n]*)\n    (?P<shown>[^\n]*)"
        r"|^    (?P<command>(?:[^\n#]*[|&] )?(?:\./)?topple [^\n]*)"
    )
    count = 0
    for step in re.finditer(steps, text, re.M | re.S):
        if step["code"] is None:
            run(step["prompted"] or step["command"], page.name, step["shown"])
            count += 1
        elif name := file_name(step["lead_in"], step["language"], step["code"]):
            is_scene = '"bodies": [' in step["code"]
            Path(name).write_text(shorten(step["code"]) if is_scene else step["code"])
    return count


def check_commands():
    fixture = make_fixture()
    count = 0
    for page in PAGES:
        enter_copy(fixture)
        count += run_page(page)
    require(count > 40, f"only {count} commands were found")


def check_examples():
    helps = {name: help_of(name) for name in command_names()} | {"topple": help_of()}
    enter_copy(make_fixture())
    shutil.copytree("out/house", "references")
    for scene in "house.json", "swarm.json":
        shutil.copy(f"scenes/{scene}", scene)
    for name, text in helps.items():
        examples = re.findall(r"^  (topple .*)", text.partition("\nExample")[2], re.M)
        require(examples, f"the help of {name} has no example")
        for example in examples:
            run(example, f"the help of {name}")


if __name__ == "__main__":
    checks = {
        "links": check_links,
        "flags": check_flags,
        "examples": check_examples,
        "commands": check_commands,
        "columns": check_columns,
        "view": try_view,
    }
    checks[sys.argv[1]]()
