"""Movies, pictures and figures of physics runs, made by the topple program.

    topple.movie(positions, "run.mp4", radius=0.2, size=(640, 360))

Keywords are the program's flags. The manual is python.md, in the program's documentation.
"""

from . import testing
from .commands import compare, figure, load, movie, render, simulate
from .program import Error, ToppleWarning
from .results import Comparison, Keyframes, Movie, Picture, Result, Run

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "Error",
    "Keyframes",
    "Movie",
    "Picture",
    "Result",
    "Run",
    "ToppleWarning",
    "compare",
    "figure",
    "load",
    "movie",
    "render",
    "simulate",
    "testing",
]
