// The largest inputs that are accepted. They are refused before memory is taken for them.
#pragma once

enum {
    MOST_BODIES = 10000000,
    MOST_JOINTS = 1000000,
    MOST_PARTS = 10000,
    MOST_SOFT_NODES = 1000000,
    MOST_FRAMES = 10000000,
    MOST_IMAGE_SIDE = 16384,
    MOST_SAMPLES = 65536,
    MOST_BOUNCES = 64,
    MOST_NAME_BYTES = 200,
    MOST_PATH_BYTES = 4000,
    MOST_NESTING = 32,
    MOST_SCENE_BYTES = 512 << 20,
    // Of a trajectory.
    MOST_COLUMNS = 1000,
    MOST_LINE_BYTES = 1 << 20,
};

// Kilograms.
#define LEAST_MASS 1e-30
#define MOST_MASS 1e40

// Metres.
#define SMALLEST_SIZE 1e-6
#define LARGEST_SIZE 1e9
