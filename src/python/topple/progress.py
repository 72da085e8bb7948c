"""Shows the program's progress: as a bar in a notebook or a terminal, or as lines in a log."""

from __future__ import annotations

import html
import shutil
import sys
import time
from typing import Any


class Progress:
    """A line in a log, now and then."""

    delay, interval = 1.0, 10.0  # seconds; quick work shows nothing

    def __init__(self) -> None:
        self.due = time.monotonic() + self.delay

    def update(self, stage: str, status: str, done: int, total: int) -> None:
        """A total of 0 is unknown."""
        if time.monotonic() >= self.due:
            self.due = time.monotonic() + self.interval
            self.draw(stage, status, done / total if total else None)

    def draw(self, stage: str, status: str, fraction: float | None) -> None:
        print(f"{stage}: {status}", file=sys.stderr)

    def clear(self) -> None:
        """Call it before printing anything else, and at the end."""


class TerminalBar(Progress):
    delay, interval = 0.2, 0.05
    is_showing = False

    def draw(self, stage: str, status: str, fraction: float | None) -> None:
        columns = shutil.get_terminal_size().columns - 1  # a line that wraps cannot be redrawn
        width = min(40, columns - 60)
        bar = ""
        if fraction is not None and width > 0:
            bar = f"[{'#' * int(fraction * width):-<{width}}] "
        line = f"{stage:<10} {bar}{status}"[:columns]
        print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
        self.is_showing = True

    def clear(self) -> None:
        if self.is_showing:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
        self.is_showing = False


class NotebookBar(Progress):
    """Plain HTML that is updated in place, which needs no widget extension."""

    delay, interval = 0.2, 0.05
    handle: Any = None

    def draw(self, stage: str, status: str, fraction: float | None) -> None:
        from IPython.display import display

        value = "" if fraction is None else f' value="{fraction:.3f}"'
        text = f"{stage}: {status}"
        data = {
            "text/html": f"<progress{value}></progress> {html.escape(text)}",
            "text/plain": text,
        }
        if self.handle is None:
            self.handle = display(data, raw=True, display_id=True)
        else:
            self.handle.update(data, raw=True)

    def clear(self) -> None:
        if self.handle is not None:
            self.handle.update({"text/html": "", "text/plain": ""}, raw=True)


def new_progress() -> Progress:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        return NotebookBar()
    return TerminalBar() if sys.stderr and sys.stderr.isatty() else Progress()
