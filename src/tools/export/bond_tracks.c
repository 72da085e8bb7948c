#include "tools/export/bond_tracks.h"

#include "core/model/bond.h"
#include "render/scene/extra_poses.h"

// The floats of all keys, which take 256 MB.
enum { MAX_KEY_FLOATS = 1 << 26 };

// Each channel of a force link's colour is a multiple of this, so that few nodes are needed.
enum { LINK_COLOR_STEP = 15 };

// Between keyframes, a bond is sampled each time that it has turned by about this, rad.
#define MAX_TURN 0.15

// A cylinder or a ball in one keyframe.
typedef struct {
    BondLook look;
    uint32_t body, partner, holder;
    Vec3 position, span;
    double radius;
    uint32_t track;
} Stretch;

typedef struct {
    Exporter *exporter;
    BondTracks *tracks;
    const Frame *frame;
    long keyframe;
    double previous_time;
    ARRAY(Stretch) pieces;
    HashIndex shown;      // the tracks of the previous keyframe's pieces, by their identities
    HashIndex first_free; // by look
} BondReader;

static uint32_t color_code(const Bond *bond) {
    int step = isnan(bond->force) ? 1 : LINK_COLOR_STEP;
    uint32_t code = HAS_OWN_COLOR;
    for (int k = 0; k < 3; k++)
        code |= (uint32_t)((bond->color[k] + step / 2) / step * step) << 8 * k;
    return bond->has_color ? code : 0;
}

// `widest` has each holder's widest piece so far, counted from 1. `share` is of the bond's span.
static void add_half(BondReader *reader, const Bond *bond, const BodyState *state, double share,
                     uint32_t *widest) {
    bool is_link = !isnan(bond->force);
    Stretch piece = {{is_link && bond->has_color ? NO_INDEX : state->id, color_code(bond)},
                     state->id,
                     state->id == bond->a ? bond->b : bond->a,
                     extras_bond_holder(&reader->exporter->render_scene.extras, state->id, is_link),
                     state->pose.position,
                     vec3_scale((Vec3){bond->span[0], bond->span[1], bond->span[2]}, share),
                     bond->radius};
    bool needs_ball = piece.holder != state->id || piece.radius > state->radius;
    uint32_t *ball = &widest[piece.holder];
    if (!vec3_is_zero(piece.span))
        ARRAY_PUSH(reader->pieces, piece);
    if (!needs_ball || (*ball && reader->pieces.items[*ball - 1].radius >= piece.radius))
        return;
    piece.look.is_ball = true;
    piece.partner = piece.holder;
    piece.span = (Vec3){0, piece.radius, 0};
    if (!*ball)
        *ball = 1 + (uint32_t)ARRAY_PUSH(reader->pieces, piece);
    reader->pieces.items[*ball - 1] = piece;
}

// A force link of one colour whose halves meet is one cylinder.
static void list_pieces(BondReader *reader) {
    const Frame *frame = reader->frame;
    uint32_t *widest =
        memory_new(reader->exporter->render_scene.model->bodies.count, sizeof *widest);
    reader->pieces.count = 0;
    for (size_t i = 0; i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        const BodyState *a = frame_find(frame, bond->a),
                        *b = bond->b == BOND_NO_BODY ? NULL : frame_find(frame, bond->b);
        Vec3 span = {bond->span[0], bond->span[1], bond->span[2]};
        bool is_whole =
            a && b && bond->has_color && !isnan(bond->force) &&
            vec3_distance(vec3_add(a->pose.position, span), b->pose.position) < bond->radius;
        if (a && bond->radius > 0)
            add_half(reader, bond, a, is_whole || bond->b == BOND_NO_BODY ? 1 : 0.5, widest);
        if (b && bond->radius > 0)
            add_half(reader, bond, b, is_whole ? 0 : -0.5, widest);
    }
    free(widest);
}

// It turns the shortest way from its last keys. With no radius it is hidden.
static void add_keys(const BondReader *reader, BondTrack *track, double time, Vec3 position,
                     Vec3 span, double radius) {
    Quat turn = track->pose.orientation;
    turn = quat_normalize(quat_mul(turn, link_orientation(quat_unrotate(turn, span))));
    track->pose = (Pose){position, turn};
    track->span = span;
    track->radius = radius;
    time = clock_file_time(&reader->exporter->clock, time);
    if (track->look.body == NO_INDEX)
        key_curve_add(&track->translation, time,
                      (float[]){(float)position.x, (float)position.y, (float)position.z});
    key_curve_add(&track->rotation, time,
                  (float[]){(float)turn.x, (float)turn.y, (float)turn.z, (float)turn.w});
    key_curve_add(
        &track->scale, time,
        (float[]){(float)radius, radius > 0 ? (float)vec3_length(span) : 0, (float)radius});
}

// A link that its body has left behind, as across a periodic side, does not slide after it.
static bool stays_near(const BondTrack *track, Vec3 position) {
    return track->look.body != NO_INDEX ||
           vec3_distance(track->pose.position, position) < 4 * vec3_length(track->span);
}

static void follow(const BondReader *reader, BondTrack *track, const Stretch *piece) {
    Vec3 position = track->pose.position, span = track->span;
    double radius = track->radius,
           turn = vec3_distance(vec3_normalize(span), vec3_normalize(piece->span));
    for (int step = 1, steps = 1 + (int)(turn / MAX_TURN); step <= steps; step++) {
        double t = (double)step / steps;
        add_keys(reader, track, reader->frame->time * t + reader->previous_time * (1 - t),
                 vec3_lerp(position, piece->position, t), vec3_lerp(span, piece->span, t),
                 radius + (piece->radius - radius) * t);
    }
    track->keyframe = reader->keyframe;
}

// Changes come just before the keyframe, so that no rounding can make them late.
static double instants_before(const BondReader *reader, int instants) {
    return reader->frame->time - instants * reader->exporter->clock.instant;
}

static uint32_t *first_free(BondReader *reader, BondLook look) {
    return hash_index_at(&reader->first_free, hash_bytes(&look, sizeof look));
}

static void hide(BondReader *reader, uint32_t index) {
    BondTrack *track = &reader->tracks->items[index];
    const BodyState *state = frame_find(reader->frame, track->body);
    Vec3 position = state && stays_near(track, state->pose.position) ? state->pose.position
                                                                     : track->pose.position;
    add_keys(reader, track, instants_before(reader, 4), position, track->span, track->radius);
    add_keys(reader, track, instants_before(reader, 3), position, track->span, 0);
    uint32_t *first = first_free(reader, track->look);
    track->next_free = *first;
    *first = index;
}

static uint32_t show(BondReader *reader, const Stretch *piece) {
    uint32_t *first = first_free(reader, piece->look), index = *first;
    double tolerance = piece->radius / 20;
    if (index == NO_INDEX)
        index = (uint32_t)ARRAY_PUSH(*reader->tracks, (BondTrack){piece->look,
                                                                  piece->holder,
                                                                  {CURVE_LINEAR, 3, tolerance},
                                                                  {CURVE_ROTATION, 4, 5e-3},
                                                                  {CURVE_LINEAR, 3, tolerance},
                                                                  .pose.orientation = QUAT_IDENTITY,
                                                                  .next_free = NO_INDEX});
    BondTrack *track = &reader->tracks->items[index];
    *first = track->next_free;
    for (int instants = reader->keyframe ? 2 : 0; instants >= 0; instants--)
        add_keys(reader, track, instants_before(reader, instants), piece->position, piece->span,
                 instants == 2 ? 0 : piece->radius);
    track->keyframe = reader->keyframe;
    track->body = piece->body;
    return index;
}

// In a small periodic cell, two bodies may have several bonds, which are told apart by their order.
static Hash claim_identity(HashIndex *claimed, const Stretch *piece, uint32_t number) {
    uint32_t words[] = {piece->look.color, piece->look.is_ball, piece->holder, piece->partner};
    Hash identity = hash_bytes(words, sizeof words);
    while (*hash_index_at(claimed, identity) != NO_INDEX)
        identity = hash_combine(identity, identity);
    *hash_index_at(claimed, identity) = number;
    return identity;
}

static void add_keyframe(BondReader *reader) {
    HashIndex claimed = {0};
    Hash *identities = memory_new(reader->pieces.count, sizeof *identities);
    for (uint32_t i = 0; i < reader->pieces.count; i++) {
        Stretch *piece = &reader->pieces.items[i];
        identities[i] = claim_identity(&claimed, piece, i);
        piece->track = *hash_index_at(&reader->shown, identities[i]);
        if (piece->track == NO_INDEX)
            continue;
        BondTrack *track = &reader->tracks->items[piece->track];
        if (stays_near(track, piece->position) && vec3_dot(track->span, piece->span) > 0)
            follow(reader, track, piece);
        else
            piece->track = NO_INDEX;
    }
    for (uint32_t i = 0; i < reader->tracks->count; i++)
        if (reader->tracks->items[i].keyframe == reader->keyframe - 1)
            hide(reader, i);
    for (size_t i = 0; i < reader->pieces.count; i++) {
        const Stretch *piece = &reader->pieces.items[i];
        *hash_index_at(&claimed, identities[i]) =
            piece->track == NO_INDEX ? show(reader, piece) : piece->track;
    }
    free(identities);
    free(reader->shown.slots);
    reader->shown = claimed;
    reader->previous_time = reader->frame->time;
}

static size_t count_key_floats(const BondTracks *tracks) {
    size_t floats = 0;
    for (size_t i = 0; i < tracks->count; i++) {
        const BondTrack *track = &tracks->items[i];
        floats +=
            track->translation.keys.count + track->rotation.keys.count + track->scale.keys.count;
    }
    return floats;
}

bool bond_tracks_read(Exporter *exporter, size_t limit, BondTracks *tracks, Error *error) {
    Interpolator interpolator = {0};
    BondReader reader = {exporter, tracks, &interpolator.frame};
    long count = exporter->run->desc.keyframe_count;
    bool ok = true, fits = true;
    for (; ok && fits && reader.keyframe < count; reader.keyframe++) {
        ok =
            interpolator_read_keyframe(&interpolator, exporter->run, (size_t)reader.keyframe,
                                       error) &&
            progress_update(exporter->exec->progress, "bonding", reader.keyframe + 1, count, error);
        fits = interpolator.frame.bonds.count <= limit;
        if (!ok || !fits)
            break;
        list_pieces(&reader);
        add_keyframe(&reader);
        fits = tracks->count <= limit && count_key_floats(tracks) <= MAX_KEY_FLOATS;
    }
    exporter->has_too_many_bonds = !fits;
    if (!ok || !fits)
        bond_tracks_free(tracks);
    interpolator_free(&interpolator);
    free(reader.pieces.items);
    free(reader.shown.slots);
    free(reader.first_free.slots);
    return ok;
}

void bond_tracks_free(BondTracks *tracks) {
    for (size_t i = 0; i < tracks->count; i++) {
        key_curve_free(&tracks->items[i].translation);
        key_curve_free(&tracks->items[i].rotation);
        key_curve_free(&tracks->items[i].scale);
    }
    free(tracks->items);
    *tracks = (BondTracks){0};
}
