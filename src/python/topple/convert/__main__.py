"""Runs the tasks in request.json, which io/trajectory/converter.c writes.

Messages go back as KIND, a space, the text and a NUL. The last is `done`, `error` or `missing`.
"""

from __future__ import annotations

import importlib
import json
import os
import time
from typing import Any, Callable, Iterator

from . import ConversionError, CutShort, Frame, InputFile

PROGRESS_SECONDS = 0.1

Send = Callable[[str, str], None]


def explain(error: BaseException, file: InputFile, title: str) -> str:
    if isinstance(error, MemoryError):
        return f"{file.name}: out of memory while reading it as {title}; is it damaged?"
    text = " ".join(str(error).replace(file.path, file.name).split())[:600]
    if isinstance(error, ConversionError):
        return f"{file.name}: {text}"
    cause = f"{type(error).__name__}: {text}".strip(": ")
    return f"{file.name}: cannot be read as {title}; it may be damaged or cut short ({cause})"


def read_file(file: InputFile, task: dict[str, Any], is_last: bool) -> Iterator[Frame]:
    is_empty = True
    try:
        if not os.path.getsize(file.path):  # a job that is killed may leave its newest file so
            raise CutShort
        for frame in importlib.import_module(f".{task['reader']}", __package__).read(file):
            is_empty = False
            yield frame
            if file.is_topology:
                break
        if is_empty:
            raise ConversionError("there is no frame in it")
    except ImportError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, CutShort) and is_last and (len(task["files"]) > 1 or not is_empty):
            raise
        raise ConversionError(explain(error, file, task["title"])) from None


def with_positions(frame: Frame) -> Frame:
    """A topology may have none, but a frame needs them."""
    import numpy as np

    if frame.get("position") is not None:
        return frame
    atoms = next(frame[name] for name in ("id", "type") if frame.get(name) is not None)
    return {**frame, "position": np.zeros((len(atoms), 3), np.float32)}


def read_series(task: dict[str, Any], here: str, send: Send) -> Iterator[Frame]:
    entries = task["files"]
    next_report = 0.0
    series: dict[str, Any] = {}
    for index, entry in enumerate(entries):
        folder = os.path.join(here, os.path.dirname(entry["name"]))
        path = os.path.abspath(entry["path"])
        file = InputFile(
            path, entry["name"], task["format"], task["is_topology"], folder, send, series
        )
        for count, frame in enumerate(read_file(file, task, index + 1 == len(entries))):
            frame = {"source_format": task["format"].lower(), **frame}
            has_clock = frame.get("time") is not None or frame.get("step") is not None
            if "number" in entry and not has_clock and not count and file.expected_frames <= 1:
                frame["step"] = entry["number"]
            yield with_positions(frame) if file.is_topology else frame
            if time.monotonic() >= next_report:
                next_report = time.monotonic() + PROGRESS_SECONDS
                if len(entries) > 1:
                    send("files", f"{index} {len(entries)}")
                else:
                    send("frames", f"{count} {file.expected_frames}")


def with_ids_from_the_start(frames: Iterator[Frame]) -> Iterator[Frame]:
    """All frames must have ids, or none; but those before the first body cannot know."""
    empty: list[Frame] = []
    for frame in frames:
        if frame.get("position") is None or len(frame["position"]):
            ids = {} if frame.get("id") is None else {"id": frame["id"][:0]}
            yield from ({**waiting, **ids} for waiting in empty)
            yield frame
            yield from frames
            return
        empty.append(frame)
    yield from empty


def run_task(task: dict[str, Any], here: str, send: Send) -> None:
    from ..stream import as_array, write_array, write_stream

    with os.fdopen(task["output"], "wb") as output:
        try:
            write_stream(output, with_ids_from_the_start(read_series(task, here, send)))
        except CutShort:  # so the stream is too, and the program treats it as any cut file
            write_array(output, as_array("names", ["position"]))


def main() -> None:
    with open("request.json", "rb") as source:
        request = json.loads(os.fsdecode(source.read()))
    messages = os.fdopen(request["messages"], "wb")

    def send(kind: str, text: str) -> None:
        line = f"{kind} {text}".replace("\0", "")
        try:
            messages.write(os.fsencode(line) + b"\0")
        except UnicodeError:
            messages.write(line.encode(errors="replace") + b"\0")
        messages.flush()

    send("started", "")
    try:
        for task in request["tasks"]:
            run_task(task, request["folder"], send)
        send("done", "")
    except ImportError as error:
        is_absent = isinstance(error, ModuleNotFoundError)
        send("missing", f"{(error.name or '').split('.')[0]} {'' if is_absent else error}")
    except ConversionError as error:
        send("error", str(error))
    except OSError as error:
        send("error", f"cannot write a scratch file in TMPDIR: {error.strerror}")


if __name__ == "__main__":
    main()
