// The cameras' nodes, their moves, and their zoom.
#include "core/base/sort.h"
#include "tools/export/exporter.h"

// In the picture, rad: a fifth of a pixel at 1080p.
#define VIEW_TOLERANCE 1e-4

// One camera of the file, as it is sampled.
typedef struct {
    const Exporter *exporter;
    const CameraAnimation *animation; // that it follows at present
    PoseTrack track;
    KeyCurve lens;
    View first;
    double nearest; // its least distance from what it looks at
} CameraTrack;

static View view_at(const CameraTrack *camera, double time) {
    const Timeline *timeline = &camera->animation->timeline;
    bool is_frozen = timeline->remap.film_length == 0;
    return animation_view(camera->animation, is_frozen ? 0 : timeline_frame(timeline, time));
}

// A glTF camera looks along its -z axis, with y up.
static Pose camera_pose(const void *context, double time) {
    const CameraTrack *camera = context;
    View view = view_at(camera, time);
    return exporter_place(camera->exporter, view.position, view.forward, view.up);
}

// A perspective camera's vertical angle of view, or an orthographic one's half height.
static double lens_of(const Exporter *exporter, const View *view) {
    return view->orthographic ? view->half_height * view->distance * exporter->metres
                              : 2 * scalar_atan2(view->half_height, 1);
}

static void add_lens(CameraTrack *camera, double time) {
    View view = view_at(camera, time);
    key_curve_add(&camera->lens, clock_file_time(&camera->exporter->clock, time),
                  &(float){(float)lens_of(camera->exporter, &view)});
    camera->nearest = scalar_min(camera->nearest, view.distance);
}

static void follow_to(CameraTrack *camera, double time) {
    Motion motion = {
        camera_pose, camera, {2 * camera->track.translation.tolerance, 2 * VIEW_TOLERANCE}};
    pose_track_follow(&camera->track, &motion, time, camera_pose(camera, time), 1);
    add_lens(camera, time);
}

// Cuts to an animation, and samples it at each of its frames in a span of the run.
static void follow_span(CameraTrack *camera, const CameraAnimation *animation, double from,
                        double to) {
    const Timeline *timeline = &animation->timeline;
    bool is_first = !camera->animation;
    camera->animation = animation;
    camera->first = is_first ? view_at(camera, from) : camera->first;
    pose_track_add(&camera->track, from, camera_pose(camera, from));
    add_lens(camera, from);
    for (long frame = timeline->hold + 1; frame < timeline->frames; frame++) {
        double time = timeline_time(timeline, (double)frame);
        if (time <= camera->track.time || time > to)
            continue;
        // A cut in a path comes half-way between two frames.
        for (int side = 0; side < 2; side++) {
            double then = timeline_time(timeline, (double)frame - (side ? 0.49 : 0.51));
            if (then > camera->track.time)
                add_lens(camera, then);
        }
        follow_to(camera, time);
    }
    if (to < timeline->end_time && to > camera->track.time)
        follow_to(camera, to);
}

// That of the first shot that plays through the time. A glTF camera keeps one projection.
static const CameraAnimation *animation_at(const Exporter *exporter, double time) {
    for (size_t i = 0; i < exporter->shots.count; i++) {
        const EditShot *shot = &exporter->edit.shots.items[i];
        const Camera *own = shot->desc->camera;
        if (shot->from <= time && time < shot->to)
            return own && own->projection == exporter->run->desc.scene.camera.projection
                       ? &exporter->shots.items[i].animation
                       : &exporter->animation;
    }
    return &exporter->animation;
}

static void follow_film(CameraTrack *camera) {
    const Exporter *exporter = camera->exporter;
    const RunDesc *desc = &exporter->run->desc;
    ARRAY(double) cuts = {0};
    for (size_t i = 0; i < exporter->shots.count; i++) {
        ARRAY_PUSH(cuts, exporter->edit.shots.items[i].from);
        ARRAY_PUSH(cuts, exporter->edit.shots.items[i].to);
    }
    if (cuts.count)
        sort_doubles(cuts.items, cuts.count);
    double from = desc->start_time, gap = 2 * exporter->clock.instant;
    const CameraAnimation *animation = animation_at(exporter, from);
    for (size_t i = 0; i < cuts.count && cuts.items[i] < desc->end_time; i++) {
        const CameraAnimation *next = animation_at(exporter, cuts.items[i]);
        if (next != animation && cuts.items[i] - gap > from) {
            follow_span(camera, animation, from, cuts.items[i] - gap);
            from = cuts.items[i];
        }
        animation = next;
    }
    follow_span(camera, animation, from, desc->end_time);
    free(cuts.items);
}

static void times_aspect(const void *aspect, const float *height, float *width) {
    *width = (float)((double)*height * *(const double *)aspect);
}

static uint32_t add_camera(Exporter *exporter, const char *name, CameraTrack *track) {
    Glb *glb = &exporter->glb;
    KeyCurve *lens = &track->lens;
    View view = track->first;
    const char *type = view.orthographic ? "orthographic" : "perspective";
    double aspect = view.half_width / view.half_height, first = lens_of(exporter, &view);
    cJSON *camera = cJSON_CreateObject(), *projection = cJSON_AddObjectToObject(camera, type);
    json_add_string(camera, "name", name);
    json_add_string(camera, "type", type);
    cJSON_AddNumberToObject(projection, view.orthographic ? "ymag" : "yfov", first);
    cJSON_AddNumberToObject(projection, view.orthographic ? "xmag" : "aspectRatio",
                            view.orthographic ? first * aspect : aspect);
    cJSON_AddNumberToObject(projection, "znear", track->nearest * exporter->metres / 200);
    cJSON_AddNumberToObject(projection, "zfar", 2 * exporter_reach(exporter) * exporter->metres);
    uint32_t index = glb_add(glb, GLTF_CAMERAS, camera);
    bool zooms = key_curve_finish(lens);
    exporter->lens_changes |= zooms;
    if (zooms)
        glb_animate_property(glb, key_curve_write(glb, lens, NULL), "cameras", index,
                             view.orthographic ? "orthographic/ymag" : "perspective/yfov");
    if (zooms && view.orthographic)
        glb_animate_property(
            glb, key_curve_write(glb, lens, &(ValueMap){1, false, times_aspect, &aspect}),
            "cameras", index, "orthographic/xmag");
    return index;
}

// An animation lasts only from its first key to its last, so one constant curve spans the run.
static void span_run(Exporter *exporter, uint32_t node) {
    const RunDesc *desc = &exporter->run->desc;
    KeyCurve curve = {CURVE_LINEAR, 3};
    for (int end = 0; end < 2; end++)
        key_curve_add(&curve,
                      clock_file_time(&exporter->clock, end ? desc->end_time : desc->start_time),
                      (float[]){1, 1, 1});
    if (key_curve_count(&curve) > 1)
        glb_animate_node(&exporter->glb, key_curve_write(&exporter->glb, &curve, NULL), node,
                         "scale");
    key_curve_free(&curve);
}

static CameraTrack begin_camera(const Exporter *exporter, const View *home) {
    Tolerance tolerance = {VIEW_TOLERANCE / 2 * home->distance * exporter->metres, VIEW_TOLERANCE};
    return (CameraTrack){exporter, .track = pose_track_make(&exporter->clock, tolerance),
                         .lens = {CURVE_LINEAR, 1, VIEW_TOLERANCE * lens_of(exporter, home)},
                         .nearest = INFINITY};
}

static void finish_camera(Exporter *exporter, const char *name, CameraTrack *camera) {
    Glb *glb = &exporter->glb;
    uint32_t index = glb->lists[GLTF_NODES].count;
    cJSON *node = node_new(name, pose_track_write(&camera->track, glb, index, vec3_splat(1)));
    cJSON_AddNumberToObject(node, "camera", add_camera(exporter, name, camera));
    ARRAY_PUSH(exporter->extras, glb_add(glb, GLTF_NODES, node));
    key_curve_free(&camera->lens);
}

// The file's time is the run's, which has no replays. So each shot's own camera is a node too.
void export_camera(Exporter *exporter) {
    CameraTrack camera = begin_camera(exporter, &exporter->animation.reference_view);
    follow_film(&camera);
    span_run(exporter, exporter->glb.lists[GLTF_NODES].count);
    finish_camera(exporter, "camera", &camera);
    for (size_t i = 0; i < exporter->shots.count; i++) {
        const EditShot *shot = &exporter->edit.shots.items[i];
        const CameraAnimation *animation = &exporter->shots.items[i].animation;
        if (!shot->desc->camera)
            continue;
        camera = begin_camera(exporter, &animation->reference_view);
        follow_span(&camera, animation, shot->from, shot->to);
        char *name = text_format("camera.shot_%zu", i);
        finish_camera(exporter, name, &camera);
        free(name);
    }
}
