"""Runs the topple program: feeds it frames, relays its messages, and stops it when interrupted."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import warnings
from pathlib import Path
from typing import IO, Any, Iterable, Mapping, NamedTuple, Sequence

from .progress import new_progress
from .stream import Frame, write_record


class Error(RuntimeError):
    """The program's message. `status` is its exit status, or minus the signal that killed it."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


class ToppleWarning(UserWarning):
    """One of the program's warnings."""


class Outcome(NamedTuple):
    status: int
    output: str
    verdict: str


def find_program() -> str:
    name = os.environ.get("TOPPLE_PROGRAM") or "topple"
    path = shutil.which(name)
    if path is None:
        raise Error(
            f"the program {name!r} was not found. Install it, and put it on the PATH or set "
            "TOPPLE_PROGRAM to its path"
        )
    return os.path.abspath(path)


def warn(message: str) -> None:
    """The warning points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ToppleWarning, stacklevel=level)


class Messages:
    """A thread reads them, so that the program never waits. The caller's thread shows them."""

    def __init__(self, pipe: IO[bytes], staging: Path | None) -> None:
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.staging = staging
        self.progress = new_progress()
        self.has_ended = False
        self.error = self.verdict = ""
        threading.Thread(target=self.read, args=[pipe], daemon=True).start()

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self.lines.put(line)
        self.lines.put(b"")

    def relay(self, wait: bool) -> None:
        while not self.has_ended and (wait or not self.lines.empty()):
            # An interrupt that another thread receives is noticed only between waits.
            with contextlib.suppress(queue.Empty):
                line = self.lines.get(timeout=0.2)
                self.has_ended = not line
                if line.strip():
                    self.show(line.decode(errors="replace").rstrip())

    def show(self, line: str) -> None:
        try:
            message: dict[str, Any] = json.loads(line)
            kind, text = message["kind"], message["text"]
        except (ValueError, KeyError, TypeError):
            kind, text = "script", line
        if self.staging:
            text = text.replace(f"{self.staging}/", "").replace("standard input: ", "")
        if kind == "progress":
            self.progress.update(message["stage"], text, message["done"], message["total"])
        elif kind == "error":
            self.error = text
        elif kind == "verdict":
            self.verdict = text.rstrip()
        else:
            self.progress.clear()
            if kind == "warning":
                warn(text)
            else:
                print(f"topple: {text}" if kind == "note" else text, file=sys.stderr)


def send(frames: Iterable[Frame], channel: socket.socket, messages: Messages, quiet: bool) -> None:
    """Returns early if the program has stopped reading, as it does when it fails."""
    file = channel.makefile("wb")
    try:
        for count, frame in enumerate(frames, 1):
            # Only the write is guarded: a generator's own ConnectionError is the caller's.
            try:
                write_record(file, frame)
                file.flush()
            except ConnectionError:
                return
            messages.relay(wait=False)
            if not quiet and count > 1:
                messages.progress.update("generating", f"{count} frames", count, 0)
        # Unlike closing a pipe, this ends the stream even if the generator forked workers.
        with contextlib.suppress(OSError):
            channel.shutdown(socket.SHUT_WR)
    finally:
        channel.setblocking(False)
        with contextlib.suppress(OSError):
            file.close()


def stop(child: subprocess.Popen[bytes]) -> None:
    """A second SIGTERM makes the program remove its temporary files and exit at once."""
    try:
        for _ in range(30):
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
                return
    finally:
        child.kill()
        child.wait()


def environment(staging: Path | None, defaults: Mapping[str, str] | None) -> dict[str, str]:
    pythons = ":".join(filter(None, [sys.executable, "python3", "/usr/bin/python3"]))
    return {
        "TOPPLE_PYTHON": pythons,
        **(defaults or {}),
        **os.environ,
        "TOPPLE_MESSAGES": "json",
        **({"TOPPLE_STAGING": str(staging)} if staging else {}),
    }


def run(
    words: Sequence[str],
    frames: Iterable[Frame] | None = None,
    staging: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> Outcome:
    """`frames` go to standard input. Status 1 is a difference; any other but 0 raises Error."""
    ours, theirs = socket.socketpair()
    # The stream is closed last, or the program would take a part of the run for the whole.
    with ours, tempfile.TemporaryFile() as output, contextlib.ExitStack() as cleanup:
        with theirs:
            child = subprocess.Popen(
                [find_program(), *words],
                stdin=subprocess.DEVNULL if frames is None else theirs.fileno(),
                stdout=output,
                stderr=subprocess.PIPE,
                env=environment(staging, variables),
            )
            cleanup.callback(stop, child)
        assert child.stderr
        messages = Messages(child.stderr, staging)
        cleanup.callback(messages.progress.clear)
        if frames is not None:
            send(frames, ours, messages, "--quiet" in words)
        messages.relay(wait=True)
        status = child.wait()
        if status < 0:
            raise Error(f"topple was killed by signal {-status}", status)
        if status and not (status == 1 and messages.verdict):
            raise Error(messages.error or f"topple stopped with status {status}", status)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    return Outcome(status, printed, messages.verdict)
