// Turns each keyframe's bonds into the animation of a set of nodes. glTF cannot add or remove a
// node, nor in most viewers recolour one, so a node whose bond has gone waits hidden for another
// that looks the same.
#pragma once

#include "tools/export/exporter.h"

// What the bonds that take turns at a node share. It has no padding, so that it can be hashed.
typedef struct {
    uint32_t body;    // that they start at; NO_INDEX for force links, which may start anywhere
    uint32_t color;   // 0 for the body's; otherwise as in HalfBonds
    uint32_t is_ball; // it rounds off the ends that meet at a body's centre
} BondLook;

// Of a ball of radius 1, or of a cylinder of that radius from y = 0 to 1.
typedef struct {
    BondLook look;
    uint32_t holder;      // the render scene's body that has its material
    KeyCurve translation; // empty if it is that of `look.body`
    KeyCurve rotation, scale;
    // At the last keyframe that showed it.
    long keyframe;
    uint32_t body;
    Pose pose;
    Vec3 span;
    double radius;
    uint32_t next_free; // with the same look
} BondTrack;

typedef ARRAY(BondTrack) BondTracks;

// Leaves no tracks, and sets `has_too_many_bonds`, if there would be more than `limit`, or if their
// keys would take too much memory.
bool bond_tracks_read(Exporter *exporter, size_t limit, BondTracks *tracks, Error *error);

void bond_tracks_free(BondTracks *tracks);
