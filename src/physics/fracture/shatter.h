// Turns a body into its pieces: it adds them to the model, and gives them their masses and motions.
#pragma once

#include "physics/dynamics/rigid_body.h"
#include "physics/fracture/cracks.h"

typedef struct {
    uint32_t id;
    CrackOrigin origin;
    double severity; // its stress over its strength
    double energy;   // that the pieces may fly apart with, J
    Vec3 impulse;    // that a fixed body has taken, N s
} Breakage;

// A new piece. With the motion `before`, the pieces together move as the body did.
typedef struct {
    Pose pose;
    Twist before, after;
} PieceStart;

typedef ARRAY(PieceStart) PieceStarts;

// `body` is in its state at that time. It replaces `starts`, which are left empty, and the model as
// it was, if the body is too thin to cut.
void shatter(const Scene *scene, Model *model, const RigidBody *body, Breakage breakage,
             double time, PieceStarts *starts);
