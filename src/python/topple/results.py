"""What the functions return. Pictures and movies show themselves in a notebook."""

from __future__ import annotations

import base64
import html
import json
import os
import shutil
import tempfile
import urllib.parse
import weakref
from pathlib import Path
from typing import Any, Dict

from numpy.typing import NDArray

from . import program

MAX_EMBEDDED_BYTES = 50_000_000  # browsers and notebook servers stall on more


def _remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # not in a forked worker
        shutil.rmtree(folder, ignore_errors=True)


class TemporaryFolder:
    """It is removed when nothing refers to it, or at exit."""

    _kept: set[TemporaryFolder] = set()

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="topple-")).absolute()
        self.remove = weakref.finalize(self, _remove_folder, self.path, os.getpid())

    def keep_until_exit(self) -> None:
        self._kept.add(self)


class Result:
    """A file or folder that the program wrote. It serves as a path, and as a source."""

    def __init__(self, path: Path, temporary: TemporaryFolder | None = None) -> None:
        self._path, self._temporary = path.absolute(), temporary
        self._info: dict[str, Any] | None = None

    @property
    def path(self) -> Path:
        """With no output given, it is temporary, and lasts until Python exits."""
        if self._temporary:
            self._temporary.keep_until_exit()
        return self._path

    @property
    def info(self) -> dict[str, Any]:
        """What `topple info --json` says of it, or of its first frame."""
        if self._info is None:
            words = ["info", "--json", "--quiet", "--", str(self._shown_path())]
            self._info = json.loads(program.run(words).output)
        return self._info

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Copies it as it is, so the name must keep its extension."""
        if self._path.is_dir():
            return Path(shutil.copytree(self._path, path, dirs_exist_ok=True))
        if Path(path).suffix.lower() != self._path.suffix.lower():
            raise ValueError(f"{os.fspath(path)}: this result is a {self._path.suffix} file")
        return Path(shutil.copyfile(self._path, path))

    def _shown_path(self) -> Path:
        return min(self._path.glob("frame_*.png")) if self._path.is_dir() else self._path

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<topple.{type(self).__name__} {str(self._path)!r}>"


class Picture(Result):
    """A still, a figure, or a folder of frames, which shows its first."""

    def _read(self, suffix: str) -> bytes | None:
        path = self._shown_path()
        return path.read_bytes() if path.suffix.lower() == suffix else None

    def _repr_png_(self) -> bytes | None:
        return self._read(".png")

    def _repr_svg_(self) -> str | None:
        content = self._read(".svg")
        return None if content is None else content.decode()

    def _repr_pdf_(self) -> bytes | None:
        return self._read(".pdf")


class Movie(Result):
    def _shown_path(self) -> Path:
        own = self._path.with_name(self._path.name + ".frames")
        return min((own if own.is_dir() else self._path.with_suffix("")).glob("frame_*.png"))

    def _repr_html_(self) -> str:
        """The file is embedded, so it plays wherever the notebook is opened."""
        kind = self._path.suffix[1:].lower()
        if self._temporary or self._path.stat().st_size <= MAX_EMBEDDED_BYTES:
            content = base64.b64encode(self._path.read_bytes()).decode()
            source = f"data:{'image' if kind == 'gif' else 'video'}/{kind};base64,{content}"
        else:
            source = urllib.parse.quote(os.fsencode(os.path.relpath(self._path)))
        name = html.escape(os.fsencode(self._path.name).decode(errors="replace"))
        shared = f'src="{source}" style="max-width: 100%"'
        if kind == "gif":
            return f'<img {shared} alt="{name}">'
        return f"<video controls loop muted playsinline {shared}>{name}</video>"


class Keyframes(Result):
    """A run in a .tpk file."""


class Comparison:
    """True if it passed. `info` is what `topple compare --json` prints."""

    def __init__(self, outcome: program.Outcome) -> None:
        self.passed = outcome.status == 0
        self.verdict = outcome.verdict
        self.info: dict[str, Any] = json.loads(outcome.output)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.verdict

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.verdict)}</pre>"


class Run(Dict[str, NDArray[Any]]):
    """A dict of a run's arrays, which are also its attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> NDArray[Any]:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"the run has no {name}, but only {', '.join(self)}") from None

    def __missing__(self, name: str) -> NDArray[Any]:
        """As in an exported table, a run with no times gives its count in their place."""
        counts = [self[count] for count in ("step", "frame") if count in self]
        if name != "time" or not counts:
            raise KeyError(name)
        return counts[0]

    def __setattr__(self, name: str, value: NDArray[Any]) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        shapes = (f"{name} {getattr(array, 'shape', ())}" for name, array in self.items())
        return f"<topple.Run of {', '.join(shapes)}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
