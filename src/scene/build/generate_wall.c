// A running-bond wall of bricks along the group's x axis, standing on its position.
//
// Each row is cut at its ends, at the brick joints and at the openings. The row above an opening
// has no joints over it, which makes a lintel: one long block that rests on both sides.
#include "scene/build/generators.h"

// In bricks: the shortest piece that a joint may cut off, and the least bearing of a lintel.
#define MIN_PIECE_FRACTION 0.24

typedef struct {
    const Scene *scene;
    uint32_t desc_index;
    const Generator *generator;
    Vec3 brick;
    int row;
    Placements *placed;
} WallBuilder;

static double opening_left(const Opening *opening) { return opening->center - opening->width / 2; }
static double opening_right(const Opening *opening) { return opening->center + opening->width / 2; }

static bool within_lintel(const WallBuilder *builder, double x) {
    for (size_t i = 0; i < builder->generator->openings.count; i++) {
        const Opening *opening = &builder->generator->openings.items[i];
        if (opening->row + opening->rows == builder->row &&
            fabs(x - opening->center) < opening->width / 2 + MIN_PIECE_FRACTION * builder->brick.x)
            return true;
    }
    return false;
}

static void add_brick(const WallBuilder *builder, double left, double right) {
    Vec3 half = {(right - left) / 2, builder->brick.y / 2, builder->brick.z / 2};
    Vec3 offset = {(left + right) / 2, (builder->row + 0.5) * builder->brick.y, 0};
    placements_add(builder->placed, builder->scene, builder->desc_index, (Shape){SHAPE_BOX, half},
                   offset);
}

static void add_span(const WallBuilder *builder, double left, double right) {
    const Generator *generator = builder->generator;
    double pitch = builder->brick.x, min_length = MIN_PIECE_FRACTION * pitch;
    if (right - left < 0.01 * pitch)
        return;
    double origin =
        -generator->length / 2 + (generator->stagger && builder->row % 2 ? pitch / 2 : 0);
    for (long k = lround(ceil((left + min_length - origin) / pitch));; k++) {
        double joint = origin + (double)k * pitch;
        if (joint > right - min_length)
            break;
        if (!within_lintel(builder, joint)) {
            add_brick(builder, left, joint - generator->gap / 2);
            left = joint + generator->gap / 2;
        }
    }
    add_brick(builder, left, right);
}

// The leftmost opening in this row that reaches past x.
static const Opening *next_opening(const WallBuilder *builder, double x) {
    const Opening *next = NULL;
    for (size_t i = 0; i < builder->generator->openings.count; i++) {
        const Opening *opening = &builder->generator->openings.items[i];
        if (builder->row >= opening->row && builder->row < opening->row + opening->rows &&
            opening_right(opening) > x && (!next || opening_left(opening) < opening_left(next)))
            next = opening;
    }
    return next;
}

static void add_row(const WallBuilder *builder) {
    double end = builder->generator->length / 2 - builder->row * builder->generator->taper;
    for (double x = -end; x < end;) {
        const Opening *opening = next_opening(builder, x);
        add_span(builder, x, opening ? scalar_min(opening_left(opening), end) : end);
        x = opening ? opening_right(opening) : end;
    }
}

bool generate_wall(const Scene *scene, uint32_t desc_index, Placements *placed, Error *error) {
    const BodyDesc *wall = &scene->body_descs.items[desc_index];
    const Generator *generator = wall->generator;
    for (size_t i = 0; i < generator->openings.count; i++) {
        const Opening *opening = &generator->openings.items[i];
        if (opening->row >= generator->rows || fabs(opening->center) > generator->length / 2)
            return FAIL(error, "openings[%zu] lies outside the wall", i);
    }
    size_t before = placed->count;
    WallBuilder builder = {scene, desc_index, generator, wall->size, 0, placed};
    for (; builder.row < generator->rows; builder.row++)
        add_row(&builder);
    return placed->count > before || FAIL(error, "this wall has no room for any brick");
}
