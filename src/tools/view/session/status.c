// The session as the page is told of it.
#include "animation/camera_animation.h"
#include "core/base/path.h"
#include "core/model/display.h"
#include "core/model/run_units.h"
#include "run/expression/variables.h"
#include "tools/view/session/session.h"
#include "tools/view/state/state_camera.h"

// An impact with less than this fraction of the hardest one's speed is not marked.
#define MIN_IMPACT_STRENGTH 0.01

// For each change of speed of a ramp.
enum { KNOTS_PER_EASE = 8 };

static void add_pair(cJSON *parent, const char *key, double first, double second) {
    cJSON *pair = cJSON_CreateDoubleArray((double[]){first, second}, 2);
    if (key)
        cJSON_AddItemToObject(parent, key, pair);
    else
        cJSON_AddItemToArray(parent, pair);
}

static void add_mistake(cJSON *status, const Mistake *mistake) {
    if (!mistake->message) {
        cJSON_AddNullToObject(status, "error");
        return;
    }
    cJSON *error = cJSON_AddObjectToObject(status, "error");
    json_add_string(error, "message", mistake->message);
    json_add_string(error, "file", mistake->file);
    cJSON_AddNumberToObject(error, "line", mistake->line ? (double)mistake->line : NAN);
    json_add_string(error, "text", mistake->text);
}

static void add_progress(cJSON *status, StageProgress progress) {
    if (!progress.stage) {
        cJSON_AddNullToObject(status, "progress");
        return;
    }
    cJSON *json = cJSON_AddObjectToObject(status, "progress");
    json_add_string(json, "stage", progress.stage);
    cJSON_AddNumberToObject(json, "done", (double)progress.done);
    cJSON_AddNumberToObject(json, "total", (double)progress.total);
}

static void add_texts(cJSON *list, const TextList *texts) {
    for (size_t i = 0; i < texts->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(texts->items[i]));
}

// Between these, a frame's time is linear in its number. In a dissolve it is the incoming shot's.
static void add_knots(cJSON *times, const EditShot *shot, double last) {
    const Timeline *timeline = &shot->timeline;
    double first = (double)shot->first, fps = rate_value(timeline->fps), before = 0;
    add_pair(times, NULL, first, timeline_time(timeline, 0));
    for (size_t i = 0; i < timeline->remap.segments.count; i++) {
        const TimeRemapSegment *segment = &timeline->remap.segments.items[i];
        int knots = segment->first_speed == segment->last_speed ? 1 : KNOTS_PER_EASE;
        for (int k = 0; k < knots; k++) {
            double frame = (double)timeline->hold +
                           (segment->film_start + segment->film_length * k / knots) * fps;
            if (frame > before && frame < last) {
                add_pair(times, NULL, first + frame, timeline_time(timeline, frame));
                before = frame;
            }
        }
    }
    if (last > 0 || !shot->desc)
        add_pair(times, NULL, first + last, timeline_time(timeline, last));
}

static void add_times(cJSON *status, const Edit *edit) {
    cJSON *times = cJSON_AddArrayToObject(status, "times"),
          *shots = cJSON_AddArrayToObject(status, "shots");
    for (size_t i = 0; i < edit->shots.count; i++) {
        const EditShot *shot = &edit->shots.items[i];
        long end = i + 1 < edit->shots.count ? shot[1].first : edit->frames;
        if (end > shot->first)
            add_knots(times, shot, (double)(end - shot->first - 1));
        if (shot->desc)
            cJSON_AddItemToArray(shots, cJSON_CreateNumber((double)shot->first));
    }
}

// NULL if the shot does not play through that time.
static cJSON *append_moment(cJSON *list, const EditShot *shot, double time) {
    if (shot->desc && (time < shot->from || time >= shot->to))
        return NULL;
    cJSON *moment = json_append_object(list);
    double frame = scalar_clamp(timeline_frame(&shot->timeline, time), 0, (double)shot->frames - 1);
    cJSON_AddNumberToObject(moment, "frame", (double)shot->first + round(frame));
    cJSON_AddNumberToObject(moment, "time", time);
    return moment;
}

static void add_impacts(cJSON *impacts, const Look *look, const EditShot *shot,
                        const Landmarks *landmarks) {
    double max_energy = 0;
    for (size_t i = 0; i < IMPACT_BINS; i++)
        max_energy = scalar_max(max_energy, landmarks->bins[i].energy);
    for (const ImpactBin *bin = landmarks->bins; bin < landmarks->bins + IMPACT_BINS; bin++) {
        double strength = sqrt(bin->energy / max_energy);
        cJSON *impact = bin->count && strength >= MIN_IMPACT_STRENGTH
                            ? append_moment(impacts, shot, bin->time)
                            : NULL;
        if (!impact)
            continue;
        cJSON_AddNumberToObject(impact, "strength", round(strength * 1000) / 1000);
        cJSON_AddNumberToObject(impact, "count", (double)bin->count);
        json_add_string(impact, "a", model_name(&look->run.desc.model, bin->a));
        json_add_string(impact, "b", model_name(&look->run.desc.model, bin->b));
    }
}

// A replay has them again.
static void add_landmarks(cJSON *status, const Look *look, const Landmarks *landmarks) {
    cJSON_AddBoolToObject(status, "surveyed", landmarks->is_complete);
    cJSON *events = cJSON_AddArrayToObject(status, "events"),
          *impacts = cJSON_AddArrayToObject(status, "impacts");
    for (size_t i = 0; i < look->edit.shots.count; i++) {
        const EditShot *shot = &look->edit.shots.items[i];
        for (EventKind kind = 0; landmarks->is_complete && kind < EVENT_KINDS; kind++) {
            double time = landmarks->event_times[kind];
            cJSON *event = isnan(time) ? NULL : append_moment(events, shot, time);
            if (event)
                json_add_string(event, "name", EVENT_NAMES[kind]);
        }
        add_impacts(impacts, look, shot, landmarks);
    }
}

static void add_film(cJSON *status, const Look *look, size_t ready_keyframes) {
    const RunDesc *desc = &look->run.desc;
    add_pair(status, "size", desc->scene.render.width, desc->scene.render.height);
    cJSON_AddNumberToObject(status, "fps", rate_value(look->edit.uncut.fps));
    cJSON_AddNumberToObject(status, "frames", (double)look->edit.frames);
    cJSON_AddNumberToObject(status, "ready", (double)look_ready_frames(look, ready_keyframes));
    add_times(status, &look->edit);
    RunUnits units = run_units(&desc->model);
    cJSON *clock = cJSON_AddObjectToObject(status, "clock");
    json_add_string(clock, "unit", units.counter ? units.counter : units.time);
    cJSON_AddNumberToObject(clock, "start", run_units_clock(&units, 0));
    cJSON_AddNumberToObject(clock, "rate", units.counter ? units.clock_rate : 1);
    cJSON_AddNumberToObject(status, "bodies", (double)(desc->model.bodies.count - desc->has_floor));
    VariableSource variables = variable_source(desc);
    StringList names = {0};
    variable_list(&variables, &names);
    json_add_strings(status, "quantities", names.items, names.count);
    free((void *)names.items);
}

static void add_controls(cJSON *status, const RunDesc *desc) {
    const Scene *scene = &desc->scene;
    const char *select = scene->display ? scene->display->select : NULL;
    cJSON *look = cJSON_AddObjectToObject(status, "look");
    json_add_string(look, "mode", MODE_NAMES[scene->render.mode]);
    json_add_string(look, "background",
                    STATE_BACKGROUND_NAMES[view_state_background_of(&scene->render, &scene->sky)]);
    json_add_string(look, "color_by", scene->render.color_by ? scene->render.color_by : "");
    json_add_string(look, "select", select ? select : "");
    StateCut cut = view_state_cut_of(&scene->render);
    if (cut.axis == CUT_NONE) {
        cJSON_AddNullToObject(look, "cut");
    } else {
        cJSON *json = cJSON_AddObjectToObject(look, "cut");
        json_add_string(json, "axis", STATE_CUT_NAMES[cut.axis]);
        cJSON_AddNumberToObject(json, "at", cut.at);
        cJSON_AddBoolToObject(json, "flip", cut.flip);
    }
    cJSON *camera = state_camera_json(NULL, desc);
    Bytes text = {0};
    json_print(camera, JSON_CANONICAL, &text);
    cJSON_AddItemToObject(status, "camera", camera);
    json_add_string(status, "camera_hash", hash_to_text(hash_bytes(text.items, text.count)).text);
    free(text.items);
}

// The page can carry on a path only if its own keys, which are bare poses, give the same film.
static void add_camera_keys(cJSON *status, const Camera *camera) {
    cJSON *keys = cJSON_AddArrayToObject(status, "keys");
    bool is_editable = camera->path.count <= MAX_STATE_PATH_KEYS && !camera->follow.given &&
                       camera->orbit == 0 && camera->orbit_speed == 0;
    CameraPose pose = camera_pose_of(camera);
    for (size_t i = 0; i < camera->path.count && i < MAX_STATE_PATH_KEYS; i++) {
        const CameraKey *key = &camera->path.items[i];
        pose = camera_apply_key(pose, key);
        is_editable &= vec3_is_given(pose.position) && vec3_is_given(pose.look_at) &&
                       !key->focus.given && key->ease == EASE_UNSET;
        cJSON *json = state_camera_pose_json(pose, camera->projection == PROJECTION_ORTHOGRAPHIC);
        cJSON_AddNumberToObject(json, "time", key->time);
        cJSON_AddItemToArray(keys, json);
    }
    cJSON_AddBoolToObject(status, "keys_are_editable", is_editable);
}

static const char *state_name(const Session *session) {
    if (!session->current)
        return session->load_mistake.message ? "failed" : "loading";
    return !session->is_settled                       ? "simulating"
           : session->current->background->has_failed ? "failed"
                                                      : "ready";
}

cJSON *session_status(Session *session) {
    cJSON *status = cJSON_CreateObject();
    const char *input = session->setup.inputs.items[0];
    pthread_mutex_lock(&session->lock);
    cJSON_AddNumberToObject(status, "serial", (double)session->serial);
    cJSON_AddNumberToObject(status, "revision", (double)session->revision);
    json_add_string(status, "name",
                    strcmp(input, "-") == 0 ? "standard input" : path_basename(input));
    json_add_string(status, "state", state_name(session));
    add_progress(status, session->progress);
    add_mistake(status,
                session->load_mistake.message ? &session->load_mistake : &session->run_mistake);
    cJSON_AddNumberToObject(status, "simulations", (double)session->simulations);
    cJSON *warnings = cJSON_AddArrayToObject(status, "warnings");
    const Look *look = session->current;
    if (look) {
        BackgroundRun *run = look->background;
        add_texts(warnings, &look->warnings);
        add_film(status, look, background_run_ready(run));
        add_controls(status, &look->run.desc);
        add_camera_keys(status, &look->run.desc.scene.camera);
        pthread_mutex_lock(&run->lock);
        add_texts(warnings, &run->warnings);
        add_landmarks(status, look, &run->landmarks);
        pthread_mutex_unlock(&run->lock);
    }
    pthread_mutex_unlock(&session->lock);
    return status;
}
