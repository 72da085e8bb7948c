// The viewer's pictures of one run in one look: quick ones while anything moves, then refinements,
// the last of which has the pixels of `topple render --frame N --framing film`.
//
// Any thread may call these at any time until pictures_close. Quick pictures and refinements have
// their own threads and caches, so the first never wait for the second.
#pragma once

#include "render/scene/camera_view.h"
#include "run/context.h"
#include "run/run.h"

#include <stdatomic.h>

typedef struct Pictures Pictures;

// `run` is as it is stored, with the look's flags applied. It is copied, but what it borrows must
// last until pictures_close. Only the thread count and instruction set of `cpu` are used. It does
// no work yet.
Pictures *pictures_open(const Run *run, Cpu cpu);

// Ends the calls that are under way, and refuses later ones. It does not wait.
void pictures_stop(Pictures *pictures);

// No call may be under way. Harmless on NULL.
void pictures_close(Pictures *pictures);

// What is shown.
typedef struct {
    long frame;  // of the film, and clamped to it; or -1 for the one that is nearest to `time`
    double time; // of the run's keyframes, s
    int width, height;    // of the film
    const Camera *camera; // in place of the scene's and its shots', or NULL; borrowed for the call
    // How many keyframes are written so far, or 0 if all are. No call waits for more.
    size_t ready_keyframes;
    bool has_marked_body;
    uint32_t marked_body;            // an id, from an earlier pick
    const atomic_bool *is_cancelled; // ends this call alone, once it is set; may be NULL
    // The fraction of the width and height that the screen shows, or 0 for all. Only the final
    // picture has more pixels. Unlike a new size, a new scale keeps the framing and needs no scan.
    double scale;
    bool replaces_cut;
    const Cut *cut; // NULL for none; needed only during the call
} Shot;

typedef enum {
    PICTURE_QUICK, // as large and as good as a few tens of milliseconds allow
    PICTURE_DRAFT, // path-traced, with few samples; the final one if that is about as cheap
    PICTURE_FINAL
} PictureQuality;

// A body as it is shown. Its numbers are in the run's units, and are NaN if they are not known.
typedef struct {
    bool exists; // in this frame; nothing else is set without it
    uint32_t id;
    const char *name; // lasts until pictures_close, as do the units; may be NULL
    ShapeKind shape;
    bool is_fixed;
    bool is_copy; // of a replicated cell
    Vec3 position, velocity;
    double speed, mass;
    Vec3 size; // full extents, in its own axes
    bool is_mass_assumed, is_size_assumed;
    RunUnits units;
    // In the shot's pixels, from the top left corner. The radius is 0 if it is behind the camera.
    double x, y, radius;
    double bounding_radius; // as it is drawn
} ShownBody;

// A zeroed Picture is ready; free its `file.items`.
typedef struct {
    Bytes file;
    const char *media_type; // "image/jpeg" or "image/png"
    int width, height;      // only the final picture is sure to have the shot's
    PictureQuality quality; // may be better than was asked for
    bool is_provisional;    // it may change as the simulation goes on
    long frame, frames;
    double time;
    View view;
    CameraPose pose; // gives the same view, as a camera that stands still
    ShownBody marked;
} Picture;

typedef enum { PICTURE_DONE, PICTURE_CANCELLED, PICTURE_FAILED } PictureStatus;

// Each call cancels the refinement that is under way, and any call that is still waiting its turn.
// Only PICTURE_FAILED sets the error.
PictureStatus pictures_draw(Pictures *pictures, const Shot *shot, PictureQuality quality,
                            Picture *picture, Error *error);

typedef struct {
    ShownBody body; // none for the sky, a joint or a studio's floor
    Vec3 point;     // that was hit, in the world; NaN for the sky
    double depth;   // of that point along the camera's axis
} Pick;

// What is seen at a point of the shot, in pixels from its top left corner. It cancels nothing.
PictureStatus pictures_pick(Pictures *pictures, const Shot *shot, double x, double y, Pick *pick,
                            Error *error);

// The bounds of the bodies that the shot's frame shows, but for planes. It cancels nothing.
PictureStatus pictures_extent(Pictures *pictures, const Shot *shot, Aabb3d *extent, Error *error);
