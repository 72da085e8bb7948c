// The largest inputs that are accepted. Larger ones are refused before memory is allocated.
#pragma once

enum {
    MAX_BODIES = 10000000,     // of a scene
    MAX_RUN_BODIES = 16000000, // with those of a trajectory
    MAX_JOINTS = 1000000,
    MAX_COINCIDENT_BODIES = 256, // that start inside each other, and collide
    MAX_PARTS = 10000,
    MAX_BODY_PIECES = 1000,  // of one body that breaks
    MAX_RUN_PIECES = 500000, // of all
    MAX_SOFT_NODES = 1000000,
    MAX_FRAMES = 10000000,
    MAX_IMAGE_SIDE = 16384,
    MAX_SAMPLES = 65536,
    MAX_BOUNCES = 64,
    MAX_NAME_BYTES = 200,
    MAX_PATH_BYTES = 4000,
    MAX_NESTING = 32,
    MAX_SCENE_BYTES = 512 << 20,
    // Of a trajectory.
    MAX_COLUMNS = 1000,
    MAX_LINE_BYTES = 1 << 20,
};

// Kilograms.
#define MIN_MASS 1e-30
#define MAX_MASS 1e40

// Metres.
#define MIN_SIZE 1e-6
#define MAX_SIZE 1e9

// Of drives, motors and conveyors, which set the length of the solver's steps: m/s, rad/s and Hz.
#define MAX_DRIVE_SPEED 1e4
#define MAX_DRIVE_SPIN 1e4
#define MAX_SHAKE_FREQUENCY 1e4
