"""Drops a square of cloth on a ball, and saves the run as arrays: cloth.py OUTPUT.npz"""

import sys

import numpy as np

SIDE, FRAMES, STEPS = 61, 40, 120  # vertices along an edge; steps for each frame
BALL_RADIUS, TICK = 0.3, 1 / 30 / STEPS

grid = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
x, y = np.meshgrid(*2 * [np.linspace(-0.65, 0.65, SIDE)], indexing="ij")
position = np.stack([x + 0.02, y + 0.01, 0.68 + 0.01 * np.sin(9 * x + 5 * y)], axis=2)
previous = position.copy()
spacing = x[1, 0] - x[0, 0]


def pull_together(across: int, along: int, stiffness: float) -> None:
    """Moves the ends of each spring with that offset in the grid toward its rest length."""
    first = position[:SIDE - across, max(-along, 0):SIDE - max(along, 0)]
    second = position[across:, max(along, 0):SIDE + min(along, 0)]
    gap = second - first
    length = np.sqrt((gap * gap).sum(axis=2, keepdims=True))
    shift = gap * (stiffness * (1 - spacing * np.hypot(across, along) / length))
    first += shift
    second -= shift


frames = []
for step in range(FRAMES * STEPS):
    if step % STEPS == 0:
        frames.append(position.reshape(-1, 3).copy())
    position, previous = position + 0.999 * (position - previous), position
    position[..., 2] -= 9.8 * TICK**2
    for spring in (1, 0, .2), (0, 1, .2), (1, 1, .01), (1, -1, .01), (3, 0, .01), (0, 3, .01):
        pull_together(*spring)
    offset = position - (0, 0, BALL_RADIUS)
    distance = np.sqrt((offset * offset).sum(axis=2, keepdims=True))
    position += offset * np.maximum(BALL_RADIUS / distance - 1, 0)
    position[..., 2] = np.maximum(position[..., 2], 0)
    touches = (distance[..., 0] < BALL_RADIUS) | (position[..., 2] == 0)
    previous[touches] += 0.03 * (position - previous)[touches]

corners = grid[:-1, :-1].reshape(-1, 1)
faces = (corners + [0, SIDE, SIDE + 1, 0, SIDE + 1, 1]).reshape(-1, 3)
np.savez(sys.argv[1], position=np.float32(frames), time=np.arange(FRAMES) / 30, faces=faces)
