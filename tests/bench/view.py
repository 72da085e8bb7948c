"""`topple view`, driven over loopback as its page drives it. Times are by the wall clock."""

import http.client
import json
import math
import mmap
import random
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from urllib.parse import urlsplit

from context import Context
from harness import ROOT, Json, print_line
from selecting import SIDE, write_alloy

WINDOW = [960, 540]
# As the page asks, for a film of the default size.
FILM = [1920, 1080]
SCALE = WINDOW[0] / FILM[0]
MAX_FIRST_SECONDS = 1
MAX_RELOAD_SECONDS = 0.3
MIN_HOUSE_RATE, MIN_MILLION_RATE = 20, 5
DRAG_SECONDS = 2
# At the house's rate. They are small, so that they take minutes.
HOURS_REQUESTS = 3600 * MIN_HOUSE_RATE
THUMBNAIL = [96, 54]
MAX_GROWTH = 0.1


@dataclass
class Picture:
    facts: Json
    width: int


def image_width(content: bytes) -> int:
    if content.startswith(b"\x89PNG"):
        return int.from_bytes(content[16:20], "big")
    frame_header = content.index(b"\xff\xc0")
    return int.from_bytes(content[frame_header + 7:frame_header + 9], "big")


class Page:
    """One connection to the server."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.prefix = urlsplit(address).path
        self.connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=300)

    def close(self) -> None:
        self.connection.close()

    def ask(self, name: str, state: Json | None = None) -> tuple[http.client.HTTPResponse, bytes]:
        self.connection.request("GET" if state is None else "POST", self.prefix + name,
                                None if state is None else json.dumps(state | {"tab": 1}).encode(),
                                {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        content = response.read()
        if response.status not in (200, 204):
            raise RuntimeError(f"{name}: {response.status} {content!r}")
        return response, content

    def status(self, query: str = "") -> Json:
        status: Json = json.loads(self.ask("status" + query)[1])
        if status["error"]:
            raise RuntimeError(status["error"]["message"])
        return status

    def wait_for(self, revision: int = 1, is_ready: bool = False) -> Json:
        status = self.status()
        while status["revision"] < revision or (is_ready and status["state"] != "ready"):
            status = self.status(f"?after={status['serial']}")
        return status

    def picture(self, **state: object) -> Picture:
        response, content = self.ask("picture", {"size": FILM, "scale": SCALE, **state})
        return Picture(json.loads(response.headers["Topple-Picture"]), image_width(content))


@contextmanager
def serve(ctx: Context, source: Path) -> Iterator[tuple[Page, int]]:
    """A page, and the server's process id."""
    command = [str(ctx.topple.program), "view", str(source), "--no-open", "--threads", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        try:
            assert server.stdout
            with closing(Page(server.stdout.readline().strip())) as page:
                yield page, server.pid
        finally:
            server.send_signal(signal.SIGINT)


def orbited(camera: Json, degrees: float) -> Json:
    """About the world axis that is nearest to its `up`."""
    up = max(range(3), key=lambda axis: abs(camera["up"][axis]))
    a, b = (up + 1) % 3, (up + 2) % 3
    position, centre = list(camera["position"]), camera["look_at"]
    x, y = position[a] - centre[a], position[b] - centre[b]
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    position[a], position[b] = centre[a] + cos * x - sin * y, centre[b] + sin * x + cos * y
    return camera | {"position": position}


def seconds_for(page: Page, **state: object) -> float:
    start = time.monotonic()
    page.picture(**state)
    return time.monotonic() - start


def time_first_picture(ctx: Context, house: Path) -> None:
    seconds, are_early = [], []
    for _ in range(ctx.rounds):
        start = time.monotonic()
        with serve(ctx, house) as (page, _):
            page.wait_for()
            are_early.append(page.picture().facts["provisional"])
            seconds.append(time.monotonic() - start)
    print_line("first picture of the house",
               f"{median(seconds):7.3f} s, {'before' if all(are_early) else 'after'} its "
               "simulation ends", f"within {MAX_FIRST_SECONDS} s, and before",
               median(seconds) <= MAX_FIRST_SECONDS and all(are_early))


def time_moving(ctx: Context, page: Page, label: str, minimum: float, frame: int | None) -> None:
    """Drags at that frame, or plays if there is none."""
    first = page.picture(frame=frame or 0).facts
    rates, widths = [], list[int]()
    for _ in range(ctx.rounds):
        start, before = time.monotonic(), len(widths)
        while time.monotonic() - start < DRAG_SECONDS:
            step = len(widths) + 1
            picture = (page.picture(frame=step % first["frames"]) if frame is None else
                       page.picture(frame=frame, camera=orbited(first["camera"], 2 * step)))
            widths.append(picture.width)
        rates.append((len(widths) - before) / (time.monotonic() - start))
    print_line(label, f"{median(rates):7.1f} pictures a second, {median(widths):.0f} pixels wide",
               f"at least {minimum}", median(rates) >= minimum)


def time_cutting(page: Page, label: str, minimum: float) -> None:
    camera, steps = page.picture().facts["camera"], 0
    start = time.monotonic()
    while time.monotonic() - start < DRAG_SECONDS:
        page.picture(camera=camera, cut={"axis": "x", "at": camera["look_at"][0] + steps / 100})
        steps += 1
    rate = steps / (time.monotonic() - start)
    print_line(label, f"{rate:7.1f} pictures a second", f"at least {minimum}", rate >= minimum)


def time_refining(ctx: Context, page: Page, label: str, frame: int) -> None:
    camera = page.picture(frame=frame).facts["camera"]
    drafts, finals, interruptions = [], [], []
    with ThreadPoolExecutor(1) as background, closing(Page(page.address)) as other:
        for turn in range(ctx.rounds):
            state = {"frame": frame, "camera": orbited(camera, turn + 1)}
            start = time.monotonic()
            quality = page.picture(quality="draft", **state).facts["quality"]
            drafts.append(time.monotonic() - start)
            if quality != "final":
                page.picture(quality="final", **state)
            finals.append(time.monotonic() - start)
            stale = background.submit(other.ask, "picture", {
                "size": FILM, "frame": frame, "camera": camera, "quality": "final"})
            time.sleep(finals[-1] * (turn + 1) / (ctx.rounds + 1) / 2)
            interruptions.append(seconds_for(page, **state))
            stale.result()
    print_line(label, f"{median(drafts):7.3f} s to a path-traced picture, "
               f"{median(finals):.3f} s to the final one")
    print_line("a drag during that", f"{max(interruptions):7.3f} s to its first picture, at worst")


def time_reloading(ctx: Context, page: Page, house: Path) -> None:
    scene, seconds = json.loads(house.read_text()), []
    status = before = page.status()
    for turn in range(ctx.rounds):
        scene["materials"]["tile"]["color"] = f"#40{turn % 256:02x}c0"
        start = time.monotonic()
        house.write_text(json.dumps(scene))
        status = page.wait_for(status["revision"] + 1)
        page.picture(frame=status["frames"] // 2)
        seconds.append(time.monotonic() - start)
    again = status["simulations"] - before["simulations"]
    print_line("a saved change of look", f"{median(seconds):7.3f} s, with {again} simulations",
               f"within {MAX_RELOAD_SECONDS} s",
               median(seconds) <= MAX_RELOAD_SECONDS and not again)


def resident_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def measure_memory(page: Page, pid: int) -> None:
    """Mostly drags and scrubs, with refinements, picks and changes of look among them."""
    rng, samples = random.Random(1), []
    first = page.picture().facts
    look: Json = {}
    for request in range(HOURS_REQUESTS):
        if request % 200 == 0:
            look = {"color_by": rng.choice(["", "speed"]), "mode": rng.choice(["phong", "path"]),
                    "background": rng.choice(["sky", "white", "transparent"]),
                    "select": f"x < {rng.uniform(1, 9):.3f}"}
        state = look | {"size": THUMBNAIL, "scale": 1, "frame": rng.randrange(first["frames"]),
                        "camera": orbited(first["camera"], request)}
        if request % 50 == 25:
            page.ask("pick", state | {"point": [rng.random(), rng.random()]})
        else:
            page.picture(quality={0: "draft", 1: "final"}.get(request % 100, "quick"), **state)
        if request % 100 == 99:
            samples.append(resident_megabytes(pid))
    # The first quarter fills the caches.
    quarter = len(samples) // 4
    early, late = mean(samples[quarter:2 * quarter]), mean(samples[-quarter:])
    print_line(f"{HOURS_REQUESTS:,} requests", f"{early:7.1f} MB in the second quarter, "
               f"{late:.1f} MB in the last", "flat", late <= (1 + MAX_GROWTH) * early)


def time_view(ctx: Context) -> None:
    print(f"\ntopple view in a {WINDOW[0]}x{WINDOW[1]} window, on two threads, by the wall clock")
    house = Path(shutil.copy(ROOT / "scenes" / "house.json", ctx.folder / "viewed-house.json"))
    time_first_picture(ctx, house)
    with serve(ctx, house) as (page, _):
        frame = page.wait_for(is_ready=True)["frames"] // 4
        time_moving(ctx, page, "dragging the house", MIN_HOUSE_RATE, frame)
        time_moving(ctx, page, "playing it", MIN_HOUSE_RATE, None)
        time_refining(ctx, page, "refining it", frame)
        time_reloading(ctx, page, house)
    dump = ctx.folder / "viewed-alloy.dump"
    write_alloy(dump)
    with serve(ctx, dump) as (page, _):
        page.wait_for(is_ready=True)
        time_moving(ctx, page, f"dragging {SIDE**3:,} atoms", MIN_MILLION_RATE, 0)
        time_cutting(page, "moving a cut through them", MIN_MILLION_RATE)
        time_refining(ctx, page, "refining them", 0)
    dump.unlink()


def measure_view_memory(ctx: Context) -> None:
    print("\nThe memory of topple view, over an hour's requests")
    with serve(ctx, ROOT / "scenes" / "house.json") as (page, pid):
        page.wait_for(is_ready=True)
        measure_memory(page, pid)
