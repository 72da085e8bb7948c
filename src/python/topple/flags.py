"""Spells keywords as flags. The program's help says which there are, and how values are written."""

from __future__ import annotations

import functools
import json
import numbers
import os
import re
from typing import Any, Iterator, Mapping, NamedTuple

from . import program


class Flag(NamedTuple):
    placeholder: str  # for its value, such as WxH; empty for a switch
    help: str

    @property
    def separator(self) -> str:
        """What stands between the parts of one value; empty if it has one part."""
        match = re.match(r"[A-Z]+\[?([x:,/=])", self.placeholder)
        return match[1] if match else ""

    @property
    def repeats(self) -> bool:
        return self.placeholder in ("TEXT", "INPUT") or bool(
            re.search("repeated|NAME=|PATH=", self.placeholder + self.help)
        )


@functools.lru_cache(maxsize=None)
def _read_flags(program_path: str, command: str) -> dict[str, Flag]:
    text = program.run([command, "--help"]).output
    rows = re.findall(r"^  (?=(?:-\w, )?--([\w-]+) (\S*)).{21}(.*)", text, re.M)
    return {name.replace("-", "_"): Flag(placeholder, help) for name, placeholder, help in rows}


def flags_of(command: str) -> dict[str, Flag]:
    """By keyword."""
    return _read_flags(program.find_program(), command)


def plain(value: Any) -> Any:
    """Python's own form of a NumPy value or a path."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return value.tolist() if hasattr(value, "tolist") else value


def to_json(value: Any) -> str:
    def convert(item: Any) -> Any:
        converted = dict(item) if isinstance(item, Mapping) else plain(item)
        if converted is item:
            raise TypeError(f"a scene cannot hold a {type(item).__name__}")
        return converted

    return json.dumps(value, default=convert, ensure_ascii=False)


def _text(value: Any, separator: str = ",") -> str:
    value = plain(value)
    if isinstance(value, (list, tuple, range, set, frozenset)):
        return separator.join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _assignment(flag: Flag, name: Any, value: Any) -> str:
    if flag.placeholder == "PATH=VALUE":
        return f"{name}={to_json(value)}"
    value = plain(value)
    if flag.placeholder.startswith("PATH=") and isinstance(value, (list, tuple, range)):
        value = [item if isinstance(item, str) else to_json(item) for item in map(plain, value)]
    return f"{name}={_text(value)}"


def _values(flag: Flag, value: Any) -> list[str]:
    """One for each time that the flag is given."""
    if isinstance(value, Mapping):
        items = [_assignment(flag, *item) for item in value.items()]
        return items if flag.repeats or not items else [",".join(items)]
    if isinstance(value, range) and value and flag.separator == ":":
        value = (value[0], value[-1]) + ((value.step,) if value.step != 1 else ())
    if isinstance(value, (list, tuple, range)):
        is_vector = flag.separator and all(isinstance(item, numbers.Number) for item in value)
        if not value or (flag.repeats and not is_vector):
            return [text for item in value for text in _values(flag, plain(item))]
    return [_text(value, flag.separator or ",")]


def spell(flags: Mapping[str, Flag], keywords: Mapping[str, Any]) -> Iterator[str]:
    """Each value is joined to its flag, so it may start with a dash."""
    for keyword, value in keywords.items():
        keyword = keyword.rstrip("_").replace("-", "_")  # pass_ stands for pass
        name, value = "--" + keyword.replace("_", "-"), plain(value)
        flag = flags.get(keyword)
        if flag is None or keyword == "help":
            yield name + "="  # the program refuses it, and suggests another
        elif value is False and flag.placeholder == "[off]":
            yield name + "=off"
        elif value is False and flag.help.endswith("or none"):
            yield name + "=none"
        elif value is True and re.search(r"\bauto\b", flag.help):
            yield name + "=auto"
        elif value is None or value is False or (not flag.placeholder and value == 0):
            continue
        elif not flag.placeholder and value == 1:
            yield name
        elif value is True and flag.placeholder.startswith("[") and flag.placeholder.endswith("]"):
            yield name
        else:
            yield from (f"{name}={text}" for text in _values(flag, value))
