// Gathers the geometry of a frame's overlays, for draw/overlay/marks.h to draw.
#include "animation/overlay/frame_marks.h"

#include "core/model/cell_style.h"
#include "physics/audit/contacts.h"
#include "run/interpolator.h"

// A trail of limited length thins toward its tail in so many steps.
enum { TAPER_STEPS = 4 };

static double radius_of(const Model *model, const BodyState *state) {
    return vec3_max_component(body_state_shape(state, &model->bodies.items[state->id]).half);
}

static void draw_trails(MarkContext *marks, const OverlayPlan *overlay_plan, const Model *model,
                        const Frame *frame) {
    Polyline line = {0};
    int steps = isfinite(overlay_plan->trail_time) ? TAPER_STEPS : 1;
    double span = overlay_plan->trail_time / steps;
    for (size_t i = 0; i < overlay_plan->trails.selected.count; i++) {
        const Trail *trail = &overlay_plan->trails.selected.items[i];
        const BodyState *state = frame_find(frame, trail->id);
        for (int step = 0; state && step < steps; step++) {
            double end = step ? frame->time - step * span : frame->time;
            trail_between(trail, end - span, end, step ? NULL : &state->pose.position, &line);
            mark_trail(marks, line.items, line.count,
                       body_state_color(state, &model->bodies.items[trail->id]),
                       radius_of(model, state), 1 - (double)step / (steps + 0.5));
        }
    }
    free(line.items);
}

// The distance at which a ray from its centre exits a sphere, or any other shape's OBB.
static double exit_distance(Shape shape, Quat orientation, Vec3 direction) {
    if (shape.kind == SHAPE_SPHERE)
        return shape_radius(shape);
    Vec3 local = vec3_abs(quat_unrotate(orientation, direction));
    double min = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        if (vec3_at(local, axis) > 0)
            min = scalar_min(min, vec3_at(shape.half, axis) / vec3_at(local, axis));
    return min;
}

// An arrow starts at the body's surface, so that none of its length is lost inside.
static void draw_arrows(MarkContext *marks, const OverlayPlan *overlay_plan, const Model *model,
                        const Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        Vec3 velocity = state->motion.velocity;
        if (!subjects_have(&overlay_plan->subjects, state->id) || vec3_is_zero(velocity) ||
            clip_plane_distance(marks->depth_buffer->cut, state->pose.position) > 0)
            continue;
        Vec3 direction = vec3_normalize(velocity);
        Shape shape = body_state_shape(state, &model->bodies.items[state->id]);
        Vec3 start = vec3_add_scaled(state->pose.position, direction,
                                     exit_distance(shape, state->pose.orientation, direction));
        mark_arrow(marks, start,
                   vec3_add_scaled(start, velocity, overlay_plan->captions.arrow_time),
                   radius_of(model, state));
    }
}

static int compare_pairs(const void *one, const void *other) {
    const FrameContact *a = one, *b = other;
    uint64_t first = (uint64_t)a->a + a->b, second = (uint64_t)b->a + b->b;
    if (first == second) {
        first = a->a < a->b ? a->a : a->b;
        second = b->a < b->b ? b->a : b->b;
    }
    return (first > second) - (first < second);
}

static void add_impacts_of(const Model *model, const Frame *keyframe, double since, double until,
                           size_t persistent_count, FrameContacts *contacts) {
    for (size_t i = 0; i < keyframe->impacts.count; i++) {
        const Impact *impact = &keyframe->impacts.items[i];
        FrameContact contact = {impact->position, impact->a, impact->b, INFINITY};
        if (impact->time <= since || impact->time > until ||
            (persistent_count &&
             bsearch(&contact, contacts->items, persistent_count, sizeof contact, compare_pairs)))
            continue;
        for (int side = 0; side < 2; side++) {
            const BodyState *state = frame_find(keyframe, side ? impact->b : impact->a);
            if (state && radius_of(model, state) > 0)
                contact.radius = scalar_min(contact.radius, radius_of(model, state));
        }
        ARRAY_PUSH(*contacts, contact);
    }
}

// A bounce is over within a frame, so it is shown in the next one, unless the pair still touch.
static bool add_impacts(const Run *run, double since, double until, FrameContacts *contacts,
                        Error *error) {
    const ChunkLocation *keyframes = run->tpk->keyframes.items;
    size_t persistent_count = contacts->count;
    Interpolator interpolator = {0};
    bool ok = true;
    for (size_t k = 1; ok && k < run->tpk->keyframes.count && keyframes[k - 1].time < until; k++) {
        if (keyframes[k].time > since &&
            (ok = interpolator_read_keyframe(&interpolator, run, k, error)))
            add_impacts_of(&run->desc.model, &interpolator.frame, since, until, persistent_count,
                           contacts);
    }
    interpolator_free(&interpolator);
    return ok;
}

// Pairs in order, and each pair's points by place, so that the order is the same everywhere.
static int compare_contacts(const void *one, const void *other) {
    int order = compare_pairs(one, other);
    for (int axis = 0; !order && axis < 3; axis++) {
        double a = vec3_at(((const FrameContact *)one)->position, axis);
        double b = vec3_at(((const FrameContact *)other)->position, axis);
        order = (a > b) - (a < b);
    }
    return order;
}

static bool draw_contacts(MarkContext *marks, const Run *run, const Frame *frame, double since,
                          Pool *pool, Error *error) {
    FrameContacts contacts = {0};
    contacts_find(&run->desc.scene.physics, &run->desc.model, frame, pool, &contacts);
    if (contacts.count)
        qsort(contacts.items, contacts.count, sizeof(FrameContact), compare_contacts);
    bool ok = add_impacts(run, since, frame->time, &contacts, error);
    for (size_t i = 0; ok && i < contacts.count; i++) {
        const FrameContact *contact = &contacts.items[i];
        mark_contact(marks, contact->position, contact->a, contact->b, contact->radius);
    }
    free(contacts.items);
    return ok;
}

static void draw_cell(MarkContext *marks, const Scene *scene, const Frame *frame) {
    CellStyle style = scene_cell_style(scene);
    Cell cell = layout_bounds_cell(scene, frame);
    for (int edge = 0; style.edges == CELL_EDGES_UNIT && edge < 3; edge++)
        cell.edges[edge] = vec3_scale(cell.edges[edge], 1 / vec3_at(style.replicate, edge));
    mark_cell(marks, &cell, style.edges == CELL_EDGES_ALL ? style.replicate : vec3_splat(1));
}

bool frame_marks_draw(MarkContext *marks, const OverlayPlan *overlay_plan, const Run *run,
                      double previous_time, const Frame *frame, Pool *pool, Error *error) {
    const Overlay *overlay = &run->desc.scene.overlay;
    if (overlay->bounds)
        draw_cell(marks, &run->desc.scene, frame);
    draw_trails(marks, overlay_plan, &run->desc.model, frame);
    if (overlay->arrows)
        draw_arrows(marks, overlay_plan, &run->desc.model, frame);
    return !overlay->contacts || draw_contacts(marks, run, frame, previous_time, pool, error);
}
