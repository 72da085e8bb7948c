// What a shot adds to its rendered frames: titles, then fades, then a dissolve.
#pragma once

#include "animation/edit.h"
#include "core/base/hash.h"
#include "draw/overlay/title.h"

// Whether any of a shot's titles will be drawn. A data pass has no effects.
bool shot_effects_have_text(const Scene *scene, const ShotDesc *shot);

// Equal for a shot's frames that have the same titles and fade. It is zero if there are none.
Hash shot_effects_state(const Scene *scene, ShotFrame at);

// The frame that shows through this one; it has no shot if there is none.
static inline ShotFrame shot_effects_outgoing(const Scene *scene, ShotFrame at) {
    return scene->render.pass == PASS_COLOR ? edit_outgoing(at) : (ShotFrame){0};
}

// Buffers for one thread. A zeroed one is ready.
typedef struct {
    Image image, outgoing;
    Layer layer;
} ShotCompositor;

// Makes `compositor->image` the film's frame. `outgoing` is NULL outside a dissolve.
bool shot_effects_compose(ShotCompositor *compositor, TitlePage page, ShotFrame at,
                          const Image *incoming, const Image *outgoing, Error *error);

void shot_compositor_free(ShotCompositor *compositor);
