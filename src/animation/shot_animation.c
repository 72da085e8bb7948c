#include "animation/shot_animation.h"

bool shot_animation_plan(ShotAnimation *own, const CameraAnimation *uncut, const Edit *edit,
                         const EditShot *shot, Error *error) {
    own->run = *uncut->run;
    animation_adapt_scene(&own->run.desc.scene, shot->desc);
    return animation_plan_shot(&own->animation, uncut, &own->run,
                               timeline_convert(&shot->timeline, 0, 1), shot->desc->camera,
                               (RunList){0}, error) ||
           shot_animation_blame(&own->run.desc, edit, shot, error);
}

bool shot_animation_blame(const RunDesc *desc, const Edit *edit, const EditShot *shot,
                          Error *error) {
    Error cause = *error;
    size_t length = strlen(desc->name);
    if (strncmp(cause.message, desc->name, length) == 0 &&
        strncmp(cause.message + length, ": camera", strlen(": camera")) == 0)
        error_set(error, "%s: shots[%td].%s", desc->name, shot - edit->shots.items,
                  cause.message + length + strlen(": "));
    return false;
}
