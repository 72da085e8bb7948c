"""Runs the snippets of docs/python.md as they are printed, but with small pictures."""

import re

import topple


def snippets_of(root):
    """By the heading above them."""
    sections = re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#+ |\Z)", (root / "docs/python.md").read_text(),
                          re.M | re.S)
    return {title: re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
            for title, text in sections}


def shrink_pictures(monkeypatch):
    run = topple.program.run

    def run_small(words, *rest):
        if words[0] in ("movie", "render", "figure") and "--" in words:
            end = words.index("--")
            size = "--dpi=20" if words[0] == "figure" else "--size=64x36"
            words = [*words[:end], size, "--samples=1", *words[end:]]
        return run(words, *rest)

    monkeypatch.setattr(topple.program, "run", run_small)
