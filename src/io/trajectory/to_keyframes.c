// An import's snapshots as keyframes. Velocities that the file lacks come from the snapshots on
// either side, so three are held at a time.
#include "io/trajectory/row_check.h"
#include "io/trajectory/snapshot.h"

typedef struct {
    size_t slot;
    Indices ranks; // of its words
} Source;

typedef struct {
    const Import *import;
    const Scene *scene;
    const Model *model;
    uint32_t first_id, first_entry;
    ARRAY(Source) sources; // by value column
    Snapshot before, now, after;
    double share;   // of the time from before to after that has passed
    bool has_tints; // some body may differ from its entry's colour
    const Frame *fixed;
    Frame frame;
} Player;

static void list_sources(Player *player) {
    const RawTrajectory *recording = &player->import->recording;
    if (recording->types.names.count)
        ARRAY_PUSH(player->sources,
                   (Source){recording->slot[ROLE_TYPE], roster_ranks(&recording->types)});
    for (size_t i = 0; i < recording->extras.count; i++) {
        const Extra *extra = &recording->extras.items[i];
        if (extra_is_kept(extra))
            ARRAY_PUSH(player->sources, (Source){extra->slot, roster_ranks(&extra->words)});
    }
}

// A body's rows in the three snapshots. The first and the last may be NULL.
typedef struct {
    const double *before, *now, *after;
} BodyRows;

// From the mean rates on either side, which are 0 where there is no row. It is exact for a
// parabola.
static Vec3 rate_now(const Player *player, BodyRows rows, Vec3 earlier, Vec3 later) {
    return rows.before && rows.after ? vec3_lerp(earlier, later, player->share)
           : rows.before             ? earlier
                                     : later;
}

static Vec3 fill_in(Vec3 given, Vec3 estimate) {
    return (Vec3){number_or(given.x, estimate.x), number_or(given.y, estimate.y),
                  number_or(given.z, estimate.z)};
}

static Vec3 mean_spin(const RawTrajectory *recording, const double *start, const double *end,
                      double seconds) {
    Quat turn =
        quat_mul(row_orientation(recording, end), quat_inverse(row_orientation(recording, start)));
    return vec3_scale(rotation_vector(turn), 1 / seconds);
}

static Vec3 velocity_of(const Player *player, BodyRows rows) {
    const RawTrajectory *recording = &player->import->recording;
    bool has_columns =
        recording->slot[ROLE_VX] | recording->slot[ROLE_VY] | recording->slot[ROLE_VZ];
    Vec3 given = has_columns ? recording_vector(recording, rows.now, ROLE_VX) : vec3_all(NAN);
    if (has_columns && !isnan(given.x + given.y + given.z))
        return given;
    Vec3 earlier = rows.before ? snapshot_drift(player->import, &player->before, rows.before,
                                                &player->now, rows.now)
                               : vec3_all(0);
    Vec3 later = rows.after ? snapshot_drift(player->import, &player->now, rows.now, &player->after,
                                             rows.after)
                            : vec3_all(0);
    Vec3 estimate = rate_now(player, rows, earlier, later);
    return has_columns ? fill_in(given, estimate) : estimate;
}

static Vec3 spin_of(const Player *player, BodyRows rows) {
    const RawTrajectory *recording = &player->import->recording;
    const size_t *slot = recording->slot;
    if (!(slot[ROLE_QW] | slot[ROLE_WX] | slot[ROLE_WY] | slot[ROLE_WZ]))
        return vec3_all(0);
    Vec3 given = recording_vector(recording, rows.now, ROLE_WX), earlier = {0}, later = {0};
    bool turns = slot[ROLE_QW] && isnan(given.x + given.y + given.z);
    if (turns && rows.before)
        earlier =
            mean_spin(recording, rows.before, rows.now, player->now.time - player->before.time);
    if (turns && rows.after)
        later = mean_spin(recording, rows.now, rows.after, player->after.time - player->now.time);
    return fill_in(given, rate_now(player, rows, earlier, later));
}

// The file's colour; or, if the body is no longer of its first type, the new type's.
static Tint tint_of(const Player *player, const Body *body, const double *row) {
    const RawTrajectory *recording = &player->import->recording;
    Vec3 color = recording_vector(recording, row, ROLE_R);
    double packed = recording_get(recording, row, ROLE_COLOR),
           type = recording_get(recording, row, ROLE_TYPE);
    if (recording->slot[ROLE_R] && !isnan(color.x + color.y + color.z))
        return (Tint){.add = vec3_div(color, vec3_all(recording->brightest > 1 ? 255 : 1))};
    if (!isnan(packed)) {
        uint32_t bits = (uint32_t)packed;
        return (Tint){.add =
                          vec3_div((Vec3){bits >> 16, bits >> 8 & 255, bits & 255}, vec3_all(255))};
    }
    uint32_t entry = isnan(type)
                         ? body->entry
                         : player->first_entry + 1 + player->import->type_ranks.items[(size_t)type];
    if (entry == body->entry || body->shape.kind == SHAPE_PLANE)
        return TINT_NONE;
    return (Tint){.add = player->scene->entries.items[entry].choice.material->color};
}

// Such a body takes a type's colour if it gains one.
static bool has_untyped_bodies(const Player *player) {
    for (size_t id = player->first_id; id < player->model->bodies.count; id++)
        if (player->model->bodies.items[id].entry == player->first_entry)
            return true;
    return false;
}

__attribute__((noinline)) static void add_crossing(Player *player, uint32_t id, BodyRows rows) {
    Vec3 images =
        snapshot_images(player->import, &player->before, rows.before, &player->now, rows.now);
    if (!vec3_is_zero(
            vec3_sub(images, cell_minimum_image(player->now.cell, row_position(rows.before),
                                                row_position(rows.now)))))
        ARRAY_PUSH(player->frame.crossings, (Crossing){id, images});
}

__attribute__((flatten)) static void fill_frame(Player *player) {
    const Frame *fixed = player->fixed;
    const Import *import = player->import;
    Frame *frame = &player->frame;
    size_t count = player->now.seats.count, width = player->sources.count;
    frame->time = player->now.time;
    player->share =
        (player->now.time - player->before.time) / (player->after.time - player->before.time);
    frame->cell = *player->now.cell;
    frame->crossings.count = 0;
    bool may_cross = frame->cell.wraps &&
                     (import->image_columns.has_images || import->image_columns.has_velocities);
    ARRAY_RESIZE(frame->states, fixed->states.count + count);
    ARRAY_RESIZE(frame->values, count * width);
    for (size_t i = 0; i < fixed->states.count; i++)
        frame->states.items[i] = fixed->states.items[i];
    const size_t *slot = import->recording.slot;

    bool has_one_radius =
        !import->is_sized && !(slot[ROLE_RADIUS] | slot[ROLE_DIAMETER] | slot[ROLE_EX]);
    player->before.cursor = player->after.cursor = 0;
    for (uint32_t seat = 0; seat < count; seat++) {
        uint32_t rank = player->now.seats.items[seat].rank, id = player->first_id + rank;
        const double *row = snapshot_row(&player->now, seat);
        const Body *body = &player->model->bodies.items[id];
        // Member by member, since an initialiser would clear it first, and slowly.
        BodyState *state = &frame->states.items[fixed->states.count + seat];
        state->id = id;
        state->value_row = seat + 1;
        state->pose.position = row_position(row);
        state->pose.orientation = QUAT_IDENTITY;
        if (slot[ROLE_QW])
            state->pose.orientation = row_orientation(&import->recording, row);
        BodyRows rows = {snapshot_seek(&player->before, rank), row,
                         snapshot_seek(&player->after, rank)};
        if (may_cross && rows.before &&
            snapshot_may_cross(import, &player->before, rows.before, &player->now, row))
            add_crossing(player, id, rows);
        state->motion.velocity = velocity_of(player, rows);
        state->motion.spin = spin_of(player, rows);
        state->radius = body->shape.kind != SHAPE_SPHERE ? 0
                        : has_one_radius                 ? import->guesses.radius
                                                         : import_radius(import, row);
        state->tint = TINT_NONE;
        if (player->has_tints)
            state->tint = tint_of(player, body, row);
        state->new_mass = 0;
        for (size_t k = 0; k < width; k++) {
            const Source *source = &player->sources.items[k];
            double value = row[source->slot];
            frame->values.items[seat * width + k] =
                source->ranks.count && !isnan(value) ? source->ranks.items[(size_t)value] : value;
        }
    }
}

static bool advance(Player *player, size_t snapshot, Error *error) {
    Snapshot spent = player->before;
    player->before = player->now;
    player->now = player->after;
    player->after = spent;
    if (!snapshot_load(&player->after, player->import, snapshot + 1, error))
        return false;
    fill_frame(player);
    return true;
}

typedef struct {
    Player *player;
    FrameSink sink;
    Frame ready;
    size_t next;
    bool was_made, was_taken;
    Error making_error, *error;
} Relay;

static void make_or_hand_on(void *context, size_t task) {
    Relay *relay = context;
    if (task == 0)
        relay->was_taken = relay->sink.take(relay->sink.context, &relay->ready, relay->error);
    else if (relay->next < recording_length(&relay->player->import->recording))
        relay->was_made = advance(relay->player, relay->next, &relay->making_error);
}

// Each frame is made while the one before is handed on, if it is large enough to be worth a thread.
static bool play(Player *player, Pool *pool, FrameSink sink, Error *error) {
    enum { MIN_BODIES_FOR_A_THREAD = 2000 };
    Relay relay = {player, sink, {.is_snapshot = true}, .was_taken = true, .error = error};
    relay.was_made = snapshot_load(&player->after, player->import, 0, &relay.making_error) &&
                     advance(player, 0, &relay.making_error);
    while (relay.was_made && relay.was_taken &&
           relay.next++ < recording_length(&player->import->recording)) {
        Frame spent = relay.ready;
        relay.ready = player->frame;
        player->frame = spent;
        pool_run(relay.ready.states.count >= MIN_BODIES_FOR_A_THREAD ? pool : NULL, 2,
                 make_or_hand_on, &relay);
    }
    frame_free(&relay.ready);
    return relay.was_taken && (relay.was_made || FAIL(error, "%s", relay.making_error.message));
}

bool import_play(const Import *import, const Scene *scene, const Model *model, const Frame *fixed,
                 Pool *pool, FrameSink sink, Error *error) {
    Player player = {import,
                     scene,
                     model,
                     (uint32_t)(model->bodies.count - import->order.count),
                     import->first_entry,
                     .fixed = fixed,
                     .frame.is_snapshot = true};
    list_sources(&player);
    const size_t *slot = import->recording.slot;
    player.has_tints = slot[ROLE_R] || slot[ROLE_COLOR] ||
                       import->recording.types.names.count > 1 ||
                       (slot[ROLE_TYPE] && has_untyped_bodies(&player));
    bool ok = play(&player, pool, sink, error);
    for (size_t k = 0; k < player.sources.count; k++)
        free(player.sources.items[k].ranks.items);
    free(player.sources.items);
    snapshot_free(&player.before);
    snapshot_free(&player.now);
    snapshot_free(&player.after);
    frame_free(&player.frame);
    return ok;
}
