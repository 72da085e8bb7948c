// A scene for tests of shots. A ball leaves x = 0 at 2 m/s, meets a wall at 0.9 s, and comes back.
#pragma once

#define SHOT_PHYSICS                                                                               \
    "'time': {'duration': 2, 'fps': 20}, 'physics': {'gravity': [0, 0, 0]}, 'bodies': [{'name': "  \
    "'ball', 'position': [0, 1, 0], 'velocity': [2, 0, 0], 'material': {'color': '#d02020', "      \
    "'restitution': 1}}, {'name': 'wall', 'shape': 'box', 'size': [0.4, 2, 2], 'position': "       \
    "[2.5, 1, 0], 'fixed': true, 'material': {'restitution': 1}}, {'shape': 'plane'}]"

#define FRONT_CAMERA "{'position': [0, 1.5, 7], 'look_at': [1, 1, 0]}"
#define BACK_CAMERA "{'position': [-2, 3, -5], 'look_at': [1, 1, 0]}"

// A format for json_text, which takes the shots.
#define SHOT_SCENE                                                                                 \
    "{" SHOT_PHYSICS ", 'camera': " FRONT_CAMERA ", 'render': {'width': 64, 'height': 36, "        \
    "'samples': 1, 'mode': 'phong'}, 'shots': [%s]}"
