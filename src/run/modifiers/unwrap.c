#include "run/modifiers/unwrap.h"

#include "core/model/cell_flip.h"
#include "core/model/trajectory.h"
#include "run/frame_stream.h"
#include "run/modifiers/lattice.h"

// A body's image counts from a keyframe on.
typedef struct {
    uint32_t id, keyframe;
    int32_t images[3];
} ImageChange;

typedef ARRAY(ImageChange) ImageChanges;

struct Unwrapping {
    Model model; // borrowed
    // Value columns, by edge or axis, or -1: LAMMPS's ix, xsu and xu.
    int flags[3], scaled[3], unwrapped[3];
    double length_scale; // of xu
    bool is_stated;
    ImageChanges changes; // by id, then keyframe
    size_t *starts;       // in `changes`, by id, and one more for the end
};

static Vec3 images_of(const ImageChange *change) {
    return (Vec3){change->images[0], change->images[1], change->images[2]};
}

typedef struct {
    const Model *model;
    Vec3 *positions;     // by id, when last seen
    ImageChange *latest; // by id; its keyframe counts from 1, and is when the body was last seen
    ImageChanges changes;
    Cell cell; // of the previous keyframe
} PathScan;

static void add_group(PathScan *scan, const Frame *head, const Frame *group, uint32_t keyframe) {
    Mat3 flip;
    bool is_flipped = cell_find_flip(&scan->cell, &head->cell, &flip);
    Lattice lattice = lattice_of(&head->cell);
    for (size_t i = 0; i < group->states.count; i++) {
        uint32_t id = group->states.items[i].id;
        Vec3 from = scan->positions[id], to = group->states.items[i].pose.position;
        ImageChange *latest = &scan->latest[id];
        // A body that was away for a while starts afresh from where it comes back.
        bool continues = keyframe && latest->keyframe == keyframe;
        latest->keyframe = keyframe + 1;
        scan->positions[id] = to;
        if (!continues || !body_has_images(&scan->model->bodies.items[id]) ||
            (!is_flipped && !head->crossings.count &&
             vec3_max_component(vec3_abs(lattice_span(&lattice, vec3_sub(to, from)))) < 0.49))
            continue;
        Vec3 before = images_of(latest);
        Vec3 images = is_flipped ? vec3_add(mat3_apply(&flip, before),
                                            lattice_images(&lattice, vec3_sub(from, to)))
                                 : vec3_add(before, frame_images(head, id, from, to));
        if (vec3_is_zero(vec3_sub(images, before)))
            continue;
        for (int edge = 0; edge < 3; edge++)
            latest->images[edge] = (int32_t)scalar_clamp(vec3_at(images, edge), -2e9, 2e9);
        ImageChange change = *latest;
        change.id = id;
        change.keyframe = keyframe;
        ARRAY_PUSH(scan->changes, change);
    }
}

// A counting sort, which keeps each body's in the order of time.
static void sort_by_id(Unwrapping *unwrapping, const ImageChanges *changes) {
    size_t count = unwrapping->model.bodies.count;
    size_t *starts = unwrapping->starts = memory_new(count + 2, sizeof *starts);
    for (size_t i = 0; i < changes->count; i++)
        starts[changes->items[i].id + 2]++;
    for (size_t id = 0; id < count; id++)
        starts[id + 2] += starts[id + 1];
    ARRAY_RESIZE(unwrapping->changes, changes->count);
    for (size_t i = 0; i < changes->count; i++)
        unwrapping->changes.items[starts[changes->items[i].id + 1]++] = changes->items[i];
}

static bool list_crossings(Unwrapping *unwrapping, const Run *run, Error *error) {
    size_t count = run->desc.model.bodies.count;
    PathScan scan = {&run->desc.model, memory_new(count, sizeof(Vec3)),
                     memory_new(count, sizeof(ImageChange))};
    FrameStream stream = {0};
    FrameGroup buffer = {0};
    bool ok = true;
    for (uint32_t keyframe = 0; ok && keyframe < run->tpk->keyframes.count; keyframe++) {
        ok = frame_stream_open_keyframe(&stream, run, keyframe, error);
        for (size_t group = 0; ok && group < stream.group_count; group++)
            if ((ok = frame_stream_read(&stream, group, &buffer, error)))
                add_group(&scan, &stream.before.head, &buffer.frame, keyframe);
        scan.cell = stream.head.cell;
    }
    frame_group_free(&buffer);
    frame_stream_free(&stream);
    free(scan.positions);
    free(scan.latest);
    sort_by_id(unwrapping, &scan.changes);
    free(scan.changes.items);
    return ok;
}

Unwrapping *unwrapping_create(const Run *stored, uint64_t wraps, Error *error) {
    static const char *const names[3][3] = {
        {"ix", "xsu", "xu"}, {"iy", "ysu", "yu"}, {"iz", "zsu", "zu"}};
    const Model *model = &stored->desc.model;
    Unwrapping *unwrapping = memory_new(1, sizeof *unwrapping);
    *unwrapping = (Unwrapping){*model, .is_stated = true,
                               .length_scale = number_or(stored->desc.scene.trajectory->scale, 1)};
    for (int edge = 0; edge < 3; edge++) {
        int flag = unwrapping->flags[edge] = model_find_value(model, names[edge][0]);
        int scaled = unwrapping->scaled[edge] = model_find_value(model, names[edge][1]);
        int unwrapped = unwrapping->unwrapped[edge] = model_find_value(model, names[edge][2]);
        unwrapping->is_stated &= !(wraps >> edge & 1) || flag >= 0 || scaled >= 0 || unwrapped >= 0;
    }
    if (unwrapping->is_stated || list_crossings(unwrapping, stored, error))
        return unwrapping;
    unwrapping_destroy(unwrapping);
    return NULL;
}

void unwrapping_destroy(Unwrapping *unwrapping) {
    if (!unwrapping)
        return;
    free(unwrapping->changes.items);
    free(unwrapping->starts);
    free(unwrapping);
}

static Vec3 listed_images(const Unwrapping *unwrapping, uint32_t id, size_t keyframe) {
    const ImageChange *changes = unwrapping->changes.items;
    size_t low = unwrapping->starts[id], high = unwrapping->starts[id + 1];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (changes[middle].keyframe <= keyframe)
            low = middle + 1;
        else
            high = middle;
    }
    return low > unwrapping->starts[id] ? images_of(&changes[low - 1]) : vec3_splat(0);
}

static double value_or(const Unwrapping *unwrapping, const Frame *frame, const BodyState *state,
                       int column, double otherwise) {
    double value = column < 0 ? NAN : frame_value(frame, state, &unwrapping->model, (size_t)column);
    return isfinite(value) ? value : otherwise;
}

static Vec3 stated_images(const Unwrapping *unwrapping, const Lattice *lattice, const Frame *frame,
                          const BodyState *state) {
    Vec3 position = state->pose.position, fractions = lattice_fractions(lattice, position);
    double moves[3], images[3];
    for (int axis = 0; axis < 3; axis++) {
        double own = vec3_at(position, axis), scale = unwrapping->length_scale;
        moves[axis] =
            value_or(unwrapping, frame, state, unwrapping->unwrapped[axis], own / scale) * scale -
            own;
    }
    Vec3 moved = lattice_span(lattice, (Vec3){moves[0], moves[1], moves[2]});
    for (int edge = 0; edge < 3; edge++) {
        double own = vec3_at(fractions, edge);
        double scaled = value_or(unwrapping, frame, state, unwrapping->scaled[edge],
                                 own + vec3_at(moved, edge));
        double count = value_or(unwrapping, frame, state, unwrapping->flags[edge], scaled - own);
        images[edge] =
            lattice->cell.wraps >> edge & 1 && fabs(count) < 2e9 ? floor(count + 0.5) : 0;
    }
    return (Vec3){images[0], images[1], images[2]};
}

void unwrapping_apply(const Unwrapping *unwrapping, size_t keyframe, const Cell *cell, Frame *frame,
                      size_t first) {
    Lattice lattice = lattice_of(cell);
    for (size_t i = first; i < frame->states.count; i++) {
        BodyState *state = &frame->states.items[i];
        Vec3 images = unwrapping->is_stated ? stated_images(unwrapping, &lattice, frame, state)
                                            : listed_images(unwrapping, state->id, keyframe);
        state->pose.position = lattice_move(&lattice, state->pose.position, images);
    }
}
