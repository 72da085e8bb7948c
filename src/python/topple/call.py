"""One call of the program. Sources that are in memory reach it as a stream or as scratch files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Iterable, Mapping

from . import program
from .flags import flags_of, spell, to_json
from .images import save_png
from .keyword_arrays import records_of, take_arrays
from .results import Result, TemporaryFolder
from .sources import is_a, is_path, is_scene, runs_in
from .stream import Frame, write_stream
from .tables import text_of


def path_of(value: Any) -> str:
    if isinstance(value, Result):
        return str(value._path)  # which does not prolong a temporary file's life
    return os.path.expanduser(os.fsdecode(value))


class Call:
    def __init__(self, command: str, keywords: Mapping[str, Any]) -> None:
        self.command = command
        self.flags = flags_of(command)
        self.keywords = dict(keywords)
        self.arrays = take_arrays(self.keywords, self.flags)
        self.inputs: list[str] = []
        self.frames: Iterable[Frame] | None = None  # for standard input
        self.variables: dict[str, str] = {}  # for its environment, unless the user has set them
        self.has_records = False
        self.unsaved: list[tuple[Path, Iterable[Frame]]] = []
        self.staging = TemporaryFolder()
        self.staged_count = 0

    def __enter__(self) -> Call:
        return self

    def __exit__(self, *exception: object) -> None:
        self.staging.remove()

    def staged_path(self, name: str, suffix: str) -> Path:
        """Messages and labels show its name."""
        self.staged_count += 1
        return self.staging.path / f"{name} {self.staged_count}{suffix}"

    def records(self, source: Any) -> Iterable[Frame]:
        self.has_records = True
        return records_of(source, self.arrays)

    def save_as_text(self, source: Any) -> Any:
        """The path of a table that must go as text. Any other source stays as it is."""
        text = text_of(source) if is_a(source, "pandas", "DataFrame") and not self.arrays else None
        if text is None:
            return source
        self.has_records = True
        path = self.staged_path("table", ".csv")
        path.write_text(text, encoding="utf-8")
        return path

    def stage(self, source: Any) -> str:
        """The path at which the program will find a run."""
        source = self.save_as_text(source)
        if is_path(source):
            return path_of(source)
        if not is_scene(source):
            path = self.staged_path("run", ".npy")
            self.unsaved.append((path, self.records(source)))
            return str(path)
        path, trajectory = self.staged_path("scene", ".json"), source.get("trajectory")
        if isinstance(trajectory, Mapping) and trajectory.get("file") is not None:
            trajectory = {**trajectory, "file": self.stage(trajectory["file"])}
            source = {**source, "trajectory": trajectory}
        path.write_text(to_json(source), encoding="utf-8", errors="surrogateescape")
        return str(path)

    def stage_picture(self, picture: Any, name: str) -> str:
        if is_path(picture):
            return path_of(picture)
        path = self.staging.path / f"{name}.png"
        save_png(picture, path)
        return str(path)

    def add_source(self, source: Any) -> None:
        """A list of paths is a numbered series."""
        source = self.save_as_text(source)
        is_read_once = not self.inputs and not {"vary", "beside"} & set(self.keywords)
        if isinstance(source, (list, tuple)) and source and all(map(is_path, source)):
            self.inputs += map(path_of, source)
        elif is_read_once and not is_path(source) and not is_scene(source):
            self.frames = self.records(source)
            self.inputs.append("-")
        else:
            self.inputs.append(self.stage(source))

    def stage_keyword_sources(self) -> None:
        for keyword, value in self.keywords.items():
            flag = self.flags.get(keyword)
            if flag and flag.placeholder in ("OTHER", "INPUT") and value is not None:
                self.keywords[keyword] = [self.stage(run) for run in runs_in(value)]

    def run(self, *first_words: str) -> program.Outcome:
        self.stage_keyword_sources()
        words = [self.command, *spell(self.flags, self.keywords)]
        if self.arrays and not self.has_records:
            raise TypeError(
                f"arrays given as keywords ({', '.join(self.arrays)}) need a source of arrays; "
                "topple.load gives those of a file or a scene"
            )
        if self.unsaved:
            program.run([*words, "--help"])  # a wrong flag fails before a generator is used up
        for path, frames in self.unsaved:
            with path.open("wb") as file:
                write_stream(file, frames)
        words += ["--", *first_words, *self.inputs]
        return program.run(words, self.frames, self.staging.path, self.variables)
