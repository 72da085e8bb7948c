// Converts an import's snapshots to keyframes. Velocities that the file lacks come from central
// differences, so three snapshots are held at a time, but only a part of a keyframe.
#include "io/trajectory/import_connectivity.h"
#include "io/trajectory/part_pipeline.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/snapshot.h"
#include "io/trajectory/solvent_paths.h"

#include <float.h>

// Differences of floats have fewer good digits than a float holds. In a run of this many rows they
// are stored as floats, as they would otherwise be two thirds of its keyframes.
enum { MIN_ROUNDED_ROWS = 1 << 20 };

typedef struct {
    size_t slot;
    Indices ranks; // of its words
} ValueSource;

typedef struct {
    const Import *import;
    const Scene *scene;
    const Model *model;
    uint32_t first_id, first_entry;
    ARRAY(ValueSource) sources; // by value column
    Snapshot before, now, after;
    double fraction;       // of the time from before to after that has passed
    bool rounds_estimates; // of velocities, to floats
    bool has_tints;        // some body may differ from its entry's colour
    SolventPaths solvent;
    const Frame *fixed;
    size_t loaded, done; // snapshots, and states of the latest keyframe
    Frame *frame;        // its next part
    Frame whole;         // only its crossings so far
    bool is_last_part;
} KeyframeBuilder;

static void list_sources(KeyframeBuilder *builder) {
    const RawTrajectory *raw = &builder->import->raw;
    if (raw->types.names.count)
        ARRAY_PUSH(builder->sources,
                   (ValueSource){raw->slot[ROLE_TYPE], intern_ranks(&raw->types)});
    for (size_t i = 0; i < raw->extras.count; i++) {
        const ExtraColumn *extra = &raw->extras.items[i];
        if (extra_is_kept(extra))
            ARRAY_PUSH(builder->sources, (ValueSource){extra->slot, intern_ranks(&extra->words)});
    }
}

// A body's rows in the three snapshots. The first and the last may be NULL.
typedef struct {
    const double *before, *now, *after;
} BodyRows;

// From the mean rates on either side, which are 0 where there is no row. It is exact for a
// parabola.
static Vec3 central_difference(const KeyframeBuilder *builder, BodyRows rows, Vec3 earlier,
                               Vec3 later) {
    return rows.before && rows.after ? vec3_lerp(earlier, later, builder->fraction)
           : rows.before             ? earlier
                                     : later;
}

static Vec3 fill_in(Vec3 given, Vec3 estimate) {
    return (Vec3){number_or(given.x, estimate.x), number_or(given.y, estimate.y),
                  number_or(given.z, estimate.z)};
}

static Vec3 mean_spin(const RawTrajectory *raw, const double *start, const double *end,
                      double seconds) {
    Quat rotation = quat_mul(row_orientation(raw, end), quat_inverse(row_orientation(raw, start)));
    return vec3_scale(rotation_vector(rotation), 1 / seconds);
}

static Vec3 velocity_of(const KeyframeBuilder *builder, BodyRows rows) {
    const RawTrajectory *raw = &builder->import->raw;
    bool has_columns = raw->slot[ROLE_VX] | raw->slot[ROLE_VY] | raw->slot[ROLE_VZ];
    Vec3 given = has_columns ? raw_get_vector(raw, rows.now, ROLE_VX) : vec3_splat(NAN);
    if (has_columns && !isnan(given.x + given.y + given.z))
        return given;
    Vec3 earlier = rows.before ? snapshot_mean_velocity(builder->import, &builder->before,
                                                        rows.before, &builder->now, rows.now)
                               : vec3_splat(0);
    Vec3 later = rows.after ? snapshot_mean_velocity(builder->import, &builder->now, rows.now,
                                                     &builder->after, rows.after)
                            : vec3_splat(0);
    Vec3 estimate = central_difference(builder, rows, earlier, later);
    if (builder->rounds_estimates &&
        fabs(estimate.x) + fabs(estimate.y) + fabs(estimate.z) < FLT_MAX)
        estimate = (Vec3){(float)estimate.x, (float)estimate.y, (float)estimate.z};
    return has_columns ? fill_in(given, estimate) : estimate;
}

static void use_momentum(const Import *import, const Body *body, const double *row,
                         Vec3 *velocity) {
    const double *momentum = row + import->momenta;
    Vec3 stated = vec3_scale((Vec3){momentum[0], momentum[1], momentum[2]},
                             import->raw.length_scale / body->mass);
    if (vec3_length(stated) < 1e60) // neither missing nor massless
        *velocity = stated;
}

static Vec3 spin_of(const KeyframeBuilder *builder, BodyRows rows) {
    const RawTrajectory *raw = &builder->import->raw;
    const size_t *slot = raw->slot;
    if (!(slot[ROLE_QW] | slot[ROLE_WX] | slot[ROLE_WY] | slot[ROLE_WZ]))
        return vec3_splat(0);
    Vec3 given = raw_get_vector(raw, rows.now, ROLE_WX), earlier = {0}, later = {0};
    bool has_rotation = slot[ROLE_QW] && isnan(given.x + given.y + given.z);
    if (has_rotation && rows.before)
        earlier = mean_spin(raw, rows.before, rows.now, builder->now.time - builder->before.time);
    if (has_rotation && rows.after)
        later = mean_spin(raw, rows.now, rows.after, builder->after.time - builder->now.time);
    return fill_in(given, central_difference(builder, rows, earlier, later));
}

// The file's colour; or, if the body is no longer of its first type, the new type's.
static Tint tint_of(const KeyframeBuilder *builder, const Body *body, const double *row) {
    const RawTrajectory *raw = &builder->import->raw;
    Vec3 color = raw_get_vector(raw, row, ROLE_R);
    double packed = raw_get(raw, row, ROLE_COLOR), type = raw_get(raw, row, ROLE_TYPE);
    if (raw->slot[ROLE_R] && !isnan(color.x + color.y + color.z))
        return (Tint){.add = vec3_div(color, vec3_splat(raw->max_color > 1 ? 255 : 1))};
    if (!isnan(packed)) {
        uint32_t bits = (uint32_t)packed;
        return (Tint){
            .add = vec3_div((Vec3){bits >> 16, bits >> 8 & 255, bits & 255}, vec3_splat(255))};
    }
    uint32_t entry =
        isnan(type) ? body->desc_index
                    : builder->first_entry + 1 + builder->import->type_ranks.items[(uint32_t)type];
    if (entry == body->desc_index || body->shape.kind == SHAPE_PLANE || body->shape.shape_data)
        return TINT_NONE;
    return (Tint){.add = builder->scene->body_descs.items[entry].choice.material->color};
}

// Such a body takes a type's colour if it gains one.
static bool has_untyped_bodies(const KeyframeBuilder *builder) {
    for (size_t id = builder->first_id; id < builder->model->bodies.count; id++)
        if (builder->model->bodies.items[id].desc_index == builder->first_entry)
            return true;
    return false;
}

__attribute__((noinline)) static void add_crossing(KeyframeBuilder *builder, uint32_t id,
                                                   BodyRows rows) {
    Vec3 images =
        snapshot_images(builder->import, &builder->before, rows.before, &builder->now, rows.now);
    if (builder->solvent.flag)
        images = solvent_paths_follow(&builder->solvent, builder->now.cell, rows.before, rows.now,
                                      images);
    if (!vec3_is_zero(
            vec3_sub(images, cell_minimum_image(builder->now.cell, row_position(rows.before),
                                                row_position(rows.now)))))
        ARRAY_PUSH(builder->whole.crossings, (Crossing){id, images});
}

// Across a remeshing, the same row is another vertex.
static bool is_remeshed_at(const Import *import, size_t snapshot) {
    return import_connectivity_change(import, CONNECTIVITY_FACES, snapshot) & LIST_REMESHED;
}

// Appends the states of the snapshot's rows from `first` up to `end`.
__attribute__((flatten)) static void add_rows(KeyframeBuilder *builder, size_t first, size_t end) {
    const Import *import = builder->import;
    Frame *frame = builder->frame;
    size_t start = frame->states.count, width = builder->sources.count;
    bool may_cross =
        frame->cell.wraps && (import->image_columns.has_images ||
                              import->image_columns.has_velocities || builder->solvent.flag);
    ARRAY_RESIZE(frame->states, start + end - first);
    ARRAY_RESIZE(frame->values, (end - first) * width);
    const size_t *slot = import->raw.slot;
    bool has_one_radius =
        !import->is_sized && !(slot[ROLE_RADIUS] | slot[ROLE_DIAMETER] | slot[ROLE_EX]);
    bool has_before = !is_remeshed_at(import, builder->now.index),
         has_after = !is_remeshed_at(import, builder->now.index + 1);
    for (uint32_t place = 0; place < end - first; place++) {
        uint32_t rank = builder->now.refs.items[first + place].rank, id = builder->first_id + rank;
        const double *row = snapshot_row(&builder->now, first + place);
        const Body *body = &builder->model->bodies.items[id];
        // Member by member, since an initialiser would clear it first, and slowly.
        BodyState *state = &frame->states.items[start + place];
        state->id = id;
        state->value_row = place + 1;
        state->pose.position = row_position(row);
        state->pose.orientation = QUAT_IDENTITY;
        if (slot[ROLE_QW])
            state->pose.orientation = row_orientation(&import->raw, row);
        BodyRows rows = {has_before ? snapshot_find(&builder->before, rank) : NULL, row,
                         has_after ? snapshot_find(&builder->after, rank) : NULL};
        if (may_cross && rows.before &&
            (builder->solvent.flag ||
             snapshot_may_cross(import, &builder->before, rows.before, &builder->now, row)))
            add_crossing(builder, id, rows);
        state->motion.velocity = velocity_of(builder, rows);
        if (import->momenta)
            use_momentum(import, body, row, &state->motion.velocity);
        state->motion.spin = spin_of(builder, rows);
        state->radius = body->shape.kind != SHAPE_SPHERE ? 0
                        : has_one_radius                 ? import->defaults.radius
                                                         : import_radius(import, row);
        state->tint = TINT_NONE;
        if (builder->has_tints)
            state->tint = tint_of(builder, body, row);
        state->new_mass = 0;
        for (size_t k = 0; k < width; k++) {
            const ValueSource *source = &builder->sources.items[k];
            double value = row[source->slot];
            frame->values.items[place * width + k] =
                source->ranks.count && !isnan(value) ? source->ranks.items[(uint32_t)value] : value;
        }
    }
}

static bool advance(KeyframeBuilder *builder, Error *error) {
    Snapshot recycled = builder->before;
    builder->before = builder->now;
    builder->now = builder->after;
    builder->after = recycled;
    if (!snapshot_load(&builder->after, builder->import, builder->loaded++, error))
        return false;
    builder->fraction =
        (builder->now.time - builder->before.time) / (builder->after.time - builder->before.time);
    builder->before.cursor = builder->after.cursor = 0;
    builder->done = builder->whole.crossings.count = 0;
    builder->solvent = solvent_paths_of(builder->import);
    return true;
}

static BodyState scene_state(const KeyframeBuilder *builder, size_t index) {
    BodyState start = builder->fixed->states.items[index];
    const Body *body = &builder->model->bodies.items[start.id];
    return body->driven ? body_state_driven(body, builder->scene, start, 0, builder->now.time)
                        : start;
}

// The scene's own bodies come first.
static bool build_part(KeyframeBuilder *builder, Error *error) {
    if (builder->is_last_part && !advance(builder, error))
        return false;
    Frame *frame = builder->frame;
    size_t fixed = builder->fixed->states.count, count = fixed + builder->now.refs.count;
    builder->is_last_part = count - builder->done <= IMPORT_PART_BODIES;
    size_t end = builder->is_last_part ? count : builder->done + IMPORT_PART_BODIES;
    frame->is_snapshot = true;
    frame->time = builder->now.time;
    frame->cell = *builder->now.cell;
    frame->states.count = frame->values.count = frame->crossings.count = 0;
    for (; builder->done < fixed && builder->done < end; builder->done++)
        ARRAY_PUSH(frame->states, scene_state(builder, builder->done));
    if (builder->done < end)
        add_rows(builder, builder->done - fixed, end - fixed);
    builder->done = end;
    if (builder->is_last_part)
        ARRAY_COPY(frame->crossings, builder->whole.crossings);
    return true;
}

static bool next_part(void *context, Frame *part, PartEnd *end, Error *error) {
    KeyframeBuilder *builder = context;
    builder->frame = part;
    if ((!builder->loaded &&
         !snapshot_load(&builder->after, builder->import, builder->loaded++, error)) ||
        !build_part(builder, error))
        return false;
    *end = !builder->is_last_part                                        ? PART_ENDS_NOTHING
           : builder->loaded > raw_snapshot_count(&builder->import->raw) ? PART_ENDS_RUN
                                                                         : PART_ENDS_KEYFRAME;
    return true;
}

bool import_to_keyframes(const Import *import, const Scene *scene, const Model *model,
                         const Frame *fixed, Pool *pool, FrameSink sink, Error *error) {
    KeyframeBuilder builder = {import,
                               scene,
                               model,
                               (uint32_t)(model->bodies.count - import->order.count),
                               import->first_entry,
                               .fixed = fixed,
                               .is_last_part = true};
    list_sources(&builder);
    builder.rounds_estimates =
        import->raw.has_float_positions && import->raw.store.rows >= MIN_ROUNDED_ROWS;
    const size_t *slot = import->raw.slot;
    builder.has_tints = slot[ROLE_R] || slot[ROLE_COLOR] || import->raw.types.names.count > 1 ||
                        (slot[ROLE_TYPE] && has_untyped_bodies(&builder));
    bool ok = part_pipeline_run((PartSource){next_part, &builder}, sink, pool, error);
    for (size_t k = 0; k < builder.sources.count; k++)
        free(builder.sources.items[k].ranks.items);
    free(builder.sources.items);
    snapshot_free(&builder.before);
    snapshot_free(&builder.now);
    snapshot_free(&builder.after);
    frame_free(&builder.whole);
    return ok;
}
