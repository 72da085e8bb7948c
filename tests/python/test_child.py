"""The program as a child: its messages, its failures, and stopping it."""

import itertools
import json
import os
import pty
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from samples import SCENE, SMALL, walk

import topple
from topple import progress

ENDLESS = {**SCENE, "time": {"duration": 3000}}


@pytest.fixture(autouse=True)
def no_child_is_left():
    yield
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


@pytest.mark.parametrize("exception", [KeyError, BrokenPipeError, KeyboardInterrupt])
def test_a_generators_exception_reaches_the_caller_with_nothing_written(exception):
    def frames():
        yield from walk()
        raise exception("mine")

    with pytest.raises(exception, match="mine"):
        topple.movie(frames(), "a.mp4", **SMALL)
    assert not os.listdir()


def test_an_endless_generator_stops_when_the_program_fails():
    frames = itertools.chain(walk(), itertools.repeat(np.full((5, 3), np.nan)))
    with pytest.raises(topple.Error, match="(?i)nan"):
        topple.simulate(frames)
    with pytest.raises(topple.Error, match="the nearest is --fps"):
        topple.movie(itertools.cycle(walk()), beside=itertools.cycle(walk()), fsp=1)


def test_a_generator_may_fork_workers_that_outlast_it():
    reader, writer = os.pipe()
    workers = []

    def frames():
        workers.append(os.fork())
        if not workers[0]:
            os.read(reader, 1)
            os._exit(0)
        yield from walk()

    assert len(topple.load(frames()).time) == 4
    os.write(writer, b"x")
    os.waitpid(workers[0], 0)


def test_an_interrupt_stops_the_work(monkeypatch):
    monkeypatch.setattr(progress.Progress, "update", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        topple.movie(ENDLESS, "a.mp4")
    assert not [path for path in Path().rglob("*") if path.suffix in (".mp4", ".tmp")]


def test_warnings_point_at_the_caller():
    with pytest.warns(topple.ToppleWarning, match="changes nothing|no effect") as caught:
        topple.render(SCENE, set={"render.far": 5}, **SMALL)
    assert caught[0].filename == __file__


def test_much_talk_does_not_block_a_stream(monkeypatch, capsys):
    Path("talker").write_text(
        f"#!/bin/sh\nyes | head -n 50000 >&2\nexec {topple.program.find_program()} \"$@\"\n")
    Path("talker").chmod(0o755)
    monkeypatch.setenv("TOPPLE_PROGRAM", "./talker")
    assert topple.load(iter(walk(4, 20000))).position.shape == (4, 20000, 3)
    assert capsys.readouterr().err.count("y\n") == 100000


def test_a_missing_or_killed_program_is_named(monkeypatch):
    monkeypatch.setenv("TOPPLE_PROGRAM", "./mock")
    with pytest.raises(topple.Error, match="not found.*PATH"):
        topple.render(SCENE)
    Path("mock").write_text("#!/bin/sh\nkill -9 $$\n")
    Path("mock").chmod(0o755)
    with pytest.raises(topple.Error, match="signal 9") as caught:
        topple.render(SCENE)
    assert caught.value.status == -9


def test_a_terminal_gets_a_bar_unless_quiet(monkeypatch):
    reader, writer = pty.openpty()
    monkeypatch.setattr(progress.TerminalBar, "delay", 0)
    monkeypatch.setattr(progress.TerminalBar, "interval", 0)
    with open(writer, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        topple.simulate(SCENE, quiet=True)
        print(end="start", file=terminal)
        topple.simulate(SCENE)
        print(end="end", file=terminal, flush=True)
        shown = b""
        while not shown.endswith(b"end"):
            shown += os.read(reader, 4096)
    assert shown.startswith(b"start\rsimulating [")
    assert shown.endswith(b"3/3 frames\033[K\r\033[Kend")


def test_messages_are_lines_of_json(run):
    Path("a.json").write_text(json.dumps(SCENE))
    environment = {**os.environ, "TOPPLE_MESSAGES": "json"}
    lines = run("simulate", "a.json", env=environment).stderr.splitlines()
    assert json.loads(lines[-1]) == {
        "kind": "progress", "text": "3/3 frames", "stage": "simulating", "done": 3, "total": 3}
    message = json.loads(run("render", '"\n.json', env=environment, status=2).stderr)
    assert message["kind"] == "error" and message["text"].startswith('"?.json')
