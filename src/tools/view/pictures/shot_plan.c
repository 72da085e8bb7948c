#include "tools/view/pictures/shot_plan.h"

#include "core/base/pool_cancel.h"

// A quick picture's scan takes about a tenth of a second.
enum { MAX_QUICK_STATES = 2000000, MIN_SCANNED_KEYFRAMES = 3 };

static bool may_read(const void *pool, size_t keyframe) {
    (void)keyframe;
    return !pool_is_cancelled(pool);
}

void shot_plan_init(ShotPlan *plan, const Run *stored, Cpu cpu, bool is_exact) {
    *plan = (ShotPlan){*stored,
                       cpu,
                       is_exact,
                       is_exact ? SIZE_MAX : MAX_QUICK_STATES,
                       .reader = *stored->tpk,
                       .all_keyframes = stored->tpk->keyframes.count};
    plan->reader.wait = may_read;
    plan->reader.wait_context = cpu.pool;
    plan->stored.tpk = &plan->reader;
}

static void drop_context(ShotPlan *plan) {
    if (plan->has_context)
        movie_context_free(&plan->context);
    plan->has_context = false;
}

static void drop_animation(ShotPlan *plan) {
    drop_context(plan);
    animation_free(&plan->take.animation);
    animation_free(&plan->animation);
    edit_free(&plan->edit);
    plan->at = (ShotFrame){0};
    plan->is_planned = false;
}

void shot_plan_free(ShotPlan *plan) {
    drop_animation(plan);
    modifiers_close(plan->modifiers);
    plan->modifiers = NULL;
    plan->is_open = false;
}

static double keyframe_time(const ShotPlan *plan, size_t keyframe) {
    return plan->reader.keyframes.items[keyframe].time;
}

long shot_plan_frame(const ShotPlan *plan, const Shot *shot) {
    long frame = shot->frame, frames = plan->edit.frames;
    if (frame < 0)
        edit_find_frame(&plan->edit, shot->time, &frame);
    if (shot_plan_is_provisional(plan))
        frames =
            edit_frames_until(&plan->edit, keyframe_time(plan, plan->reader.keyframes.count - 1));
    return frame < frames ? frame : frames - 1;
}

// While the run grows, a quick picture's plan is renewed seldom enough that all the scans together
// cost about two of the whole run, unless the shot lies beyond it.
static bool misses_keyframes(const ShotPlan *plan, const Shot *shot) {
    size_t ready = plan->reader.keyframes.count, planned = plan->planned_keyframes;
    if (ready == planned)
        return false;
    if (plan->is_exact || !plan->is_planned || ready < planned || !shot_plan_is_provisional(plan))
        return true;
    double time = edit_time(&plan->edit, shot_plan_frame(plan, shot));
    return animation_needs_whole_run(&plan->run.desc.scene) &&
           (ready >= 2 * planned || time > keyframe_time(plan, planned - 1));
}

bool shot_plan_edit(Edit *edit, const Run *run, bool is_whole, Error *error) {
    return is_whole ? edit_plan(edit, run, error) : edit_plan_provisional(edit, &run->desc, error);
}

static size_t choose_scan_step(const ShotPlan *plan) {
    size_t affordable = plan->max_scanned_states / (plan->run.desc.model.bodies.count + 1),
           steps = (affordable > MIN_SCANNED_KEYFRAMES ? affordable : MIN_SCANNED_KEYFRAMES) - 1,
           intervals = plan->reader.keyframes.count - 1;
    return intervals > steps ? (intervals + steps - 1) / steps : 1;
}

static bool plan_animation(ShotPlan *plan, Error *error) {
    drop_animation(plan);
    plan->run.scan_step = choose_scan_step(plan);
    plan->has_estimated_scales = plan->run.scan_step > 1;
    return shot_plan_edit(&plan->edit, &plan->run, !shot_plan_is_provisional(plan), error) &&
           animation_plan_panel(&plan->animation, &plan->run,
                                timeline_convert(&plan->edit.uncut, 0, 1), (RunList){0}, -1,
                                error) &&
           pool_check_cancelled(plan->cpu.pool, error);
}

// Marks and depth images are scaled to the view, a studio's floor stays below it, and the captions'
// colours suit a sky that turns with it.
static bool keeps_overlays(const ShotPlan *plan, Vec3 old_up) {
    const Scene *scene = &plan->run.desc.scene;
    return !plan->is_exact || !(scene->overlay.arrows || scene->overlay.trails ||
                                scene->render.pass != PASS_COLOR || scene_has_studio(scene) ||
                                vec3_distance(old_up, plan->animation.reference_view.world_up) > 0);
}

static bool plan_camera(ShotPlan *plan, Error *error) {
    if (!plan->is_planned)
        return plan_animation(plan, error);
    Vec3 old_up = plan->animation.reference_view.world_up;
    if (plan->is_exact)
        drop_context(plan);
    animation_free(&plan->take.animation);
    return animation_replan_camera(&plan->animation, error) &&
           (keeps_overlays(plan, old_up) || plan_animation(plan, error));
}

// A body that the camera names may have yet to enter a run that is being simulated.
static bool plan_without_subjects(ShotPlan *plan, Error *error) {
    Camera *camera = &plan->run.desc.scene.camera;
    if (!shot_plan_is_provisional(plan) || !animation_check(&plan->run.desc, error))
        return false;
    camera->follow = camera->focus = (NumberOrName){0};
    return plan_animation(plan, error);
}

static bool open_run(ShotPlan *plan, Error *error) {
    shot_plan_free(plan);
    plan->run = plan->stored;
    plan->planned_keyframes = plan->reader.keyframes.count;
    return modifiers_open(&plan->modifiers, &plan->run, VIEW_PICTURE, &(ExecContext){plan->cpu},
                          error) &&
           pool_check_cancelled(plan->cpu.pool, error);
}

static Hash hash_cut(const Cut *cut) {
    Hasher hasher = {0};
    if (cut) {
        hasher_add(&hasher, (Vec3[]){cut->point, cut->normal}, 2 * sizeof(Vec3));
        HASHER_ADD(&hasher, cut->flip);
    }
    return hasher_finish(&hasher);
}

// No scan depends on it, and a preview sets its plane for each picture.
static void set_cut(ShotPlan *plan, const Shot *shot) {
    RenderSettings *render = &plan->run.desc.scene.render;
    const Cut *cut = shot->replaces_cut ? shot->cut : plan->stored.desc.scene.render.cut;
    if (plan->is_exact && !hash_equal(hash_cut(cut), hash_cut(render->cut)))
        drop_context(plan);
    plan->cut = cut ? *cut : (Cut){0};
    render->cut = plan->take.run.desc.scene.render.cut = cut ? &plan->cut : NULL;
}

static bool update_context(ShotPlan *plan, Error *error) {
    const Run *run = plan->at.shot->desc ? &plan->take.run : &plan->run;
    const CameraAnimation *animation =
        plan->at.shot->desc ? &plan->take.animation : &plan->animation;
    if (!plan->has_context) {
        (plan->is_exact ? movie_context_init : movie_context_init_untrained)(&plan->context, run,
                                                                             animation, plan->cpu);
        plan->has_context = true;
        plan->serial++;
        if (plan->is_exact && !pool_check_cancelled(plan->cpu.pool, error)) {
            drop_context(plan);
            return false;
        }
    }
    Scene *extended = plan->context.render_scene.extras.scene;
    if (extended) { // its copies are of an earlier shot, which the camera borrows from
        extended->camera = run->desc.scene.camera;
        extended->render.cut = plan->run.desc.scene.render.cut;
    }
    return true;
}

bool shot_plan_move(ShotPlan *plan, ShotFrame at, Error *error) {
    if (!plan->at.shot || at.shot != plan->at.shot) {
        drop_context(plan);
        animation_free(&plan->take.animation);
    }
    plan->at = at;
    plan->drawn_frame = at.frame;
    if (!at.shot->desc)
        return update_context(plan, error);
    ShotDesc keys = *at.shot->desc;
    keys.camera = NULL;
    EditShot without_camera = *at.shot;
    without_camera.desc = &keys;
    const EditShot *chosen = plan->has_other_camera ? &without_camera : at.shot;
    plan->drawn_frame = edit_is_frozen((ShotFrame){chosen, at.frame}) ? 0 : at.frame;
    if (plan->take.animation.run ||
        shot_animation_plan(&plan->take, &plan->animation, &plan->edit, chosen, error))
        return update_context(plan, error);
    animation_free(&plan->take.animation);
    // A body that the shot's camera names may have yet to enter the run.
    return shot_plan_is_provisional(plan) &&
           shot_animation_plan(&plan->take, &plan->animation, &plan->edit, &without_camera,
                               error) &&
           update_context(plan, error);
}

bool shot_plan_update(ShotPlan *plan, const Shot *shot, Error *error) {
    Scene *scene = &plan->run.desc.scene;
    const Camera *camera = shot->camera ? shot->camera : &plan->stored.desc.scene.camera;
    size_t ready = shot->ready_keyframes;
    // The moment `before` depends on whether the scene's camera is placed.
    if (scene->shots.count &&
        (plan->has_other_camera != (shot->camera != NULL) ||
         vec3_is_given(scene->camera.position) != vec3_is_given(camera->position)))
        drop_animation(plan);
    plan->has_other_camera = shot->camera;
    plan->reader.keyframes.count =
        ready && ready < plan->all_keyframes ? ready : plan->all_keyframes;
    scene->camera = *camera;
    if ((!plan->is_open || misses_keyframes(plan, shot)) &&
        !(plan->is_open = open_run(plan, error)))
        return false;
    if (scene->render.width != shot->width || scene->render.height != shot->height)
        drop_animation(plan);
    scene->camera = *camera;
    scene->render.width = shot->width;
    scene->render.height = shot->height;
    set_cut(plan, shot);
    Hash hash = shot_plan_hash_camera(camera);
    if (!plan->is_planned || !hash_equal(hash, plan->camera)) {
        if (!plan_camera(plan, error) && !plan_without_subjects(plan, error)) {
            drop_animation(plan);
            return false;
        }
        plan->camera = hash;
        plan->is_planned = true;
        plan->has_estimated_camera = plan->run.scan_step > 1;
    }
    return shot_plan_move(plan, edit_locate(&plan->edit, shot_plan_frame(plan, shot)), error);
}

static void take_camera(CameraAnimation *animation, const CameraAnimation *exact) {
    for (size_t i = 0; i < animation->keys.count; i++)
        animation->keys.items[i].pose = exact->keys.items[i].pose;
    ARRAY_COPY(animation->zoom, exact->zoom);
    double floor_height = animation->reference_view.floor_height;
    animation->reference_view = exact->reference_view;
    animation->reference_view.floor_height = floor_height;
}

// Returns whether a scene that was built before would look different.
static bool take_scales(CameraAnimation *animation, const CameraAnimation *exact) {
    OverlayPlan *to = &animation->overlay_plan;
    const OverlayPlan *from = &exact->overlay_plan;
    ColorKey *key = &to->captions.key;
    const ColorKey *exact_key = &from->captions.key;
    bool differs = key->low != exact_key->low || key->high != exact_key->high ||
                   animation->reference_view.floor_height != exact->reference_view.floor_height;
    key->low = exact_key->low;
    key->high = exact_key->high;
    key->has_lower = exact_key->has_lower;
    key->has_higher = exact_key->has_higher;
    to->captions.arrow_time = from->captions.arrow_time;
    to->far = from->far;
    animation->reference_view.floor_height = exact->reference_view.floor_height;
    return differs;
}

void shot_plan_replace_estimates(ShotPlan *plan, const ShotPlan *exact) {
    const RenderSettings *render = &plan->run.desc.scene.render,
                         *exact_render = &exact->run.desc.scene.render;
    if (!plan->is_planned || plan->planned_keyframes != exact->planned_keyframes ||
        render->width != exact_render->width || render->height != exact_render->height)
        return;
    if (plan->has_estimated_scales && take_scales(&plan->animation, &exact->animation))
        drop_context(plan);
    if (plan->has_estimated_scales || plan->has_estimated_camera)
        animation_free(&plan->take.animation);
    plan->has_estimated_scales = false;
    if (plan->has_estimated_camera && hash_equal(plan->camera, exact->camera)) {
        take_camera(&plan->animation, &exact->animation);
        plan->has_estimated_camera = false;
    }
}
