#include "tools/movie/still.h"

#include "animation/camera_animation.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/panel_clock.h"

bool still_has_own_framing(const FilmSources *sources, StillFraming framing) {
    const RunDesc *desc = &sources->items->desc;
    if (desc->keyframe_count < 2 || desc->scene.shots.count ||
        !camera_is_automatic(&desc->scene.camera))
        return false;
    // Panels are framed together, at one time.
    for (size_t i = 1; i < sources->count; i++) {
        const RunDesc *other = &sources->items[i].desc;
        ClockMap map = panel_clock_map(desc, other);
        if (map.offset != 0 || map.scale != 1 || !camera_is_automatic(&other->scene.camera))
            return false;
    }
    // Trails show the run so far, and need the room.
    return framing == FRAMING_AUTO ? desc->scene.trajectory && !desc->scene.overlay.trails
                                   : framing == FRAMING_OWN;
}

void still_mark_stamp(PngStamp *stamp) { fingerprint_add_part(stamp, "framing", (Hash){1}); }

bool still_stamp_is_marked(const PngStamp *stamp) { return strstr(stamp->parts, " framing="); }
