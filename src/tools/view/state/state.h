// The page's state: all that a browser can say. It holds numbers, choices, bodies' names and
// expressions, but no flag, path or script.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/model/render_desc.h"

enum {
    MAX_STATE_BYTES = 64 << 10,
    MAX_STATE_EXPRESSION_BYTES = 1000,
    MAX_STATE_PATH_KEYS = 200,
    MIN_STATE_SIDE = 16,
    MAX_STATE_SIDE = 8192,
    MAX_STATE_PIXELS = 3840 * 2160,
};

// For a whole number or a choice. Any other number is NaN if it is left out, and a pointer NULL.
enum { STATE_UNSET = -1 };

typedef struct {
    double time; // of a path's key, s
    Vec3 position, look_at, up;
    int projection; // a Projection
    double fov, height;
} StatePose;

// After the three axes.
enum { CUT_AUTO = 3, CUT_NONE };

typedef struct {
    int axis;
    double at;
    bool flip;
} StateCut;

// After those of Background.
enum { STATE_STUDIO = BACKGROUND_WHITE + 1 };

// NULL-terminated.
extern const char *const STATE_BACKGROUND_NAMES[], *const STATE_CUT_NAMES[],
                                                       *const STATE_QUALITY_NAMES[];

// What it leaves out is as the scene and the user's flags have it.
typedef struct {
    double tab; // tells one page's requests from another's
    int frame;
    double time;
    int width, height;
    double scale; // of that size, at which the page shows it; 0 for all of it
    const StatePose *camera;
    LIST(StatePose) path; // by rising time
    const char *follow;
    NumberOrName focus;
    int mode, background;
    const char *color_by, *select; // "" for none
    const StateCut *cut;
    int body, quality;
    double x, y; // of a pick, from 0 to 1
    Arena arena;
} ViewState;

// `text` is JSON, and is overwritten. Free the state even on failure.
bool view_state_read(ViewState *state, Bytes *text, Error *error);
void view_state_free(ViewState *state);

// The state's field that a message from reading or drawing it is about, or NULL.
const char *view_state_field_at_fault(const Error *error);

// The scene's own settings, as a state gives them.
int view_state_background_of(const RenderSettings *render, const Sky *sky);
StateCut view_state_cut_of(const RenderSettings *render);

bool view_state_changes_cut(const ViewState *state, const RenderSettings *render);

// As its flag gives it. Its axis must not be CUT_NONE.
Cut view_state_plane_of(const StateCut *cut);
