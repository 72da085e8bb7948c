// The camera's node, its moves, and its zoom.
#include "tools/export/exporter.h"

// In the picture, rad: a fifth of a pixel at 1080p.
#define VIEW_TOLERANCE 1e-4

static View view_at(const Exporter *exporter, double time) {
    return animation_view(&exporter->animation,
                          timeline_frame(&exporter->animation.timeline, time));
}

// A glTF camera looks along its -z axis, with y up.
static Pose camera_pose(const void *context, double time) {
    const Exporter *exporter = context;
    View view = view_at(exporter, time);
    return exporter_place(exporter, view.position, view.forward, view.up);
}

// A perspective camera's vertical angle of view, or an orthographic one's half height.
static double lens_of(const Exporter *exporter, const View *view) {
    return view->orthographic ? view->half_height * view->distance * exporter->metres
                              : 2 * scalar_atan2(view->half_height, 1);
}

static void add_lens(const Exporter *exporter, KeyCurve *lens, double time) {
    View view = view_at(exporter, time);
    key_curve_add(lens, clock_file_time(&exporter->clock, time),
                  &(float){(float)lens_of(exporter, &view)});
}

// It is sampled at each frame of the film. Returns its least distance from what it looks at.
static double follow_camera(const Exporter *exporter, PoseTrack *track, KeyCurve *lens) {
    const Timeline *timeline = &exporter->animation.timeline;
    const RunDesc *desc = &exporter->run->desc;
    Motion motion = {camera_pose, exporter, {2 * track->translation.tolerance, 2 * VIEW_TOLERANCE}};
    double nearest = view_at(exporter, desc->start_time).distance;
    pose_track_add(track, desc->start_time, camera_pose(exporter, desc->start_time));
    add_lens(exporter, lens, desc->start_time);
    for (long frame = 1; frame < timeline->frames; frame++) {
        double time = timeline_time(timeline, (double)frame);
        pose_track_follow(track, &motion, time, camera_pose(exporter, time), 1);
        // A cut comes half-way between two frames.
        add_lens(exporter, lens, timeline_time(timeline, (double)frame - 0.51));
        add_lens(exporter, lens, timeline_time(timeline, (double)frame - 0.49));
        add_lens(exporter, lens, time);
        nearest = scalar_min(nearest, view_at(exporter, time).distance);
    }
    return nearest;
}

static void times_aspect(const void *aspect, const float *height, float *width) {
    *width = (float)((double)*height * *(const double *)aspect);
}

static uint32_t add_camera(Exporter *exporter, KeyCurve *lens, double nearest) {
    Glb *glb = &exporter->glb;
    View view = view_at(exporter, exporter->run->desc.start_time);
    const char *type = view.orthographic ? "orthographic" : "perspective";
    double aspect = view.half_width / view.half_height, first = lens_of(exporter, &view);
    cJSON *camera = cJSON_CreateObject(), *projection = cJSON_AddObjectToObject(camera, type);
    json_add_string(camera, "name", "camera");
    json_add_string(camera, "type", type);
    cJSON_AddNumberToObject(projection, view.orthographic ? "ymag" : "yfov", first);
    cJSON_AddNumberToObject(projection, view.orthographic ? "xmag" : "aspectRatio",
                            view.orthographic ? first * aspect : aspect);
    cJSON_AddNumberToObject(projection, "znear", nearest * exporter->metres / 200);
    cJSON_AddNumberToObject(projection, "zfar", 2 * exporter_reach(exporter) * exporter->metres);
    uint32_t index = glb_add(glb, GLTF_CAMERAS, camera);
    exporter->lens_changes = key_curve_finish(lens);
    if (exporter->lens_changes)
        glb_animate_property(glb, key_curve_write(glb, lens, NULL), "cameras", index,
                             view.orthographic ? "orthographic/ymag" : "perspective/yfov");
    if (exporter->lens_changes && view.orthographic)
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

void export_camera(Exporter *exporter) {
    Glb *glb = &exporter->glb;
    const View *home = &exporter->animation.reference_view;
    PoseTrack track = pose_track_make(
        &exporter->clock,
        (Tolerance){VIEW_TOLERANCE / 2 * home->distance * exporter->metres, VIEW_TOLERANCE});
    KeyCurve lens = {CURVE_LINEAR, 1, VIEW_TOLERANCE * lens_of(exporter, home)};
    double nearest = follow_camera(exporter, &track, &lens);
    uint32_t index = glb->lists[GLTF_NODES].count;
    span_run(exporter, index);
    cJSON *node = node_new("camera", pose_track_write(&track, glb, index, vec3_splat(1)));
    cJSON_AddNumberToObject(node, "camera", add_camera(exporter, &lens, nearest));
    ARRAY_PUSH(exporter->extras, glb_add(glb, GLTF_NODES, node));
    key_curve_free(&lens);
}
