#include "report/solids.h"

#include "base/sort.h"
#include "film/sampler.h"
#include "geom/tessellate.h"

// Its surface moves with the tetrahedra that fill it.
static void bend(Solid *solid, const Pulp *pulp, const Flex *flex) {
    enum { SIDES = 48, MOST_TRIANGLES = 20000, EDGES_ACROSS = 24 };
    Mesh mesh = tessellate(solid->shape, SIDES);
    mesh_refine(&mesh, 2 * shape_outer_radius(solid->shape) / EDGES_ACROSS, MOST_TRIANGLES);
    mesh.normals.count = 0;
    Embedding *places = memory_new(mesh.points.count, sizeof *places);
    lattice_embed(&pulp->lattice, mesh.points.items, mesh.points.count, places);
    for (size_t i = 0; i < mesh.points.count; i++) {
        Vec3 point = {0};
        for (int corner = 0; corner < 4; corner++) {
            Float3 node =
                flex->nodes
                    .items[pulp->first_node + pulp->lattice.tets.items[places[i].tet].at[corner]];
            point =
                vec3_add_scaled(point, (Vec3){node.x, node.y, node.z}, places[i].weights[corner]);
        }
        mesh.points.items[i] = point;
    }
    free(places);
    solid->own_form = form_from_mesh(&mesh, 1e-3, NULL);
    if (solid->own_form) {
        solid->shape = form_shape(SHAPE_MESH, solid->own_form);
        solid->pose.position = pose_world_from_body(solid->pose, solid->own_form->centre);
    }
}

static Solid solid_of(const Cast *cast, const Frame *frame, const BodyState *state) {
    const Body *body = &cast->bodies.items[state->id];
    Solid solid = {state_shape(state, body), state->pose, body->fixed};
    for (size_t i = 0; body->soft && frame->flex.nodes.count && i < cast->pulps.count; i++)
        if (cast->pulps.items[i].id == state->id)
            bend(&solid, &cast->pulps.items[i], &frame->flex);
    return solid;
}

bool solids_read(Solids *solids, const Input *input, const Subjects *subjects, double time,
                 bool in_own_axes, Error *error) {
    const Cast *cast = &input->cast;
    if (in_own_axes) {
        Shape shape = cast->bodies.items[subjects->items->first].shape;
        ARRAY_PUSH(*solids, (Solid){shape, {shape_centre(shape), QUAT_IDENTITY}});
        return true;
    }
    Sampler sampler = {0};
    bool ok = sampler_read_time(&sampler, input, time, error);
    for (size_t i = 0; ok && i < sampler.frame.states.count; i++) {
        const BodyState *state = &sampler.frame.states.items[i];
        if (subjects->count ? subjects_have(subjects, cast, state->id)
                            : !cast->bodies.items[state->id].ghost)
            ARRAY_PUSH(*solids, solid_of(cast, &sampler.frame, state));
    }
    sampler_free(&sampler);
    return ok &&
           (solids->count ||
            FAIL(error, "%s: there is no body to slice at t = %g s; choose a moment with --at",
                 input->name, time));
}

void solids_free(Solids *solids) {
    for (size_t i = 0; i < solids->count; i++)
        if (solids->items[i].own_form)
            form_destroy(solids->items[i].own_form);
    free(solids->items);
}

double solid_distance(const Solid *solid, Vec3 point) {
    return shape_distance(solid->shape, pose_body_from_world(solid->pose, point));
}

// Above 0 if the plane cuts it, and 1 if that is through its middle.
static double centrality(const Solid *solid, int axis, double offset) {
    if (solid->shape.kind == SHAPE_PLANE)
        return 0;
    double gap = offset - vec3_at(solid->pose.position, axis);
    Vec3 toward = vec3_scale(vec3_axis(axis), gap < 0 ? -1 : 1);
    return gap == 0 ? 1
                    : 1 - fabs(gap) / shape_reach(solid->shape, solid->pose.orientation, toward);
}

bool window_cuts(const Window *window, const Solid *solid) {
    return centrality(solid, window->normal, window->offset) > 0;
}

// Through some solid's middle. Large solids, and moving ones, count for more.
static double best_offset(const Solids *solids, int axis, double *score) {
    enum { MOST_TRIED = 64 };
    double best = 0;
    *score = 0;
    for (size_t i = 0; i < solids->count; i += solids->count / MOST_TRIED + 1) {
        double offset = vec3_at(solids->items[i].pose.position, axis), sum = 0;
        for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++) {
            double share = centrality(solid, axis, offset);
            if (share > 0)
                sum += share * sqrt(shape_outer_radius(solid->shape)) * (solid->fixed ? 0.1 : 1);
        }
        if (sum > *score * (1 + 1e-9)) {
            *score = sum;
            best = offset;
        }
    }
    return best;
}

// A lone block shows its broadest face. Otherwise the plane is upright.
static int best_normal(const Solids *solids, int up) {
    const Solid *first = solids->items;
    if (solids->count == 1 && first->shape.kind == SHAPE_BOX) {
        Region bounds = shape_bounds(first->shape, first->pose);
        Vec3 size = vec3_sub(bounds.max, bounds.min);
        return size.z == vec3_least(size) ? 2 : size.x == vec3_least(size) ? 0 : 1;
    }
    int usual = up == 2 ? 1 : 2, other = 3 - up - usual;
    double usual_score, other_score;
    best_offset(solids, usual, &usual_score);
    best_offset(solids, other, &other_score);
    return other_score > 1.5 * usual_score ? other : usual;
}

Window window_choose(const Solids *solids, Slice asked, Vec3 up) {
    up = vec3_abs(up);
    int vertical = up.y == vec3_greatest(up) ? 1 : up.z == vec3_greatest(up) ? 2 : 0;
    Window window = {asked.is_given ? asked.axis : best_normal(solids, vertical)};
    window.upward = window.normal != vertical ? vertical : window.normal == 2 ? 1 : 2;
    window.across = 3 - window.normal - window.upward;
    window.is_lone = solids->count == 1;
    double score;
    window.offset = asked.is_given && !isnan(asked.offset)
                        ? asked.offset
                        : best_offset(solids, window.normal, &score);
    return window;
}

static void widen(Limits *limits, Region region, int axis) {
    double low = vec3_at(region.min, axis), high = vec3_at(region.max, axis);
    *limits = limits->is_given
                  ? (Limits){true, scalar_min(limits->low, low), scalar_max(limits->high, high)}
                  : (Limits){true, low, high};
}

// Where a crowd is, as against the few that are far from it. With no crowd, it is everywhere.
static Region find_crowd(const Window *window, const Solids *solids) {
    enum { LEAST_CROWD = 12 };
    double *places = memory_new(solids->count, sizeof *places), low[3], high[3];
    size_t count = 0;
    for (int axis = 0; axis < 3; axis++) {
        count = 0;
        for (size_t i = 0; i < solids->count; i++)
            if (window_cuts(window, &solids->items[i]))
                places[count++] = vec3_at(solids->items[i].pose.position, axis);
        sort_numbers(places, count);
        low[axis] = places[count / 10];
        high[axis] = places[count ? count - 1 - count / 10 : 0];
    }
    free(places);
    Region core = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    return region_widen(core, count < LEAST_CROWD ? INFINITY : vec3_distance(core.min, core.max));
}

static bool is_in_crowd(Region crowd, const Solid *solid) {
    Vec3 place = solid->pose.position;
    return vec3_distance(place, vec3_min(vec3_max(place, crowd.min), crowd.max)) <=
           shape_outer_radius(solid->shape);
}

void window_include(Window *window, const Solids *solids) {
    enum { MOVING_AND_CUT, CUT, ANY, CHOICES };
    const double scenery_ratio = 3; // a fixed body this much larger than the rest is cropped
    Region regions[CHOICES] = {REGION_EMPTY, REGION_EMPTY, REGION_EMPTY};
    Region crowd = find_crowd(window, solids);
    for (int choice = 0; choice < CHOICES; choice++) {
        double largest = scenery_ratio * vec3_distance(regions[0].min, regions[0].max);
        for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++)
            if (solid->shape.kind != SHAPE_PLANE &&
                (choice == ANY ||
                 (window_cuts(window, solid) && is_in_crowd(crowd, solid) &&
                  (!solid->fixed ||
                   (choice == CUT && 2 * shape_outer_radius(solid->shape) < largest)))))
                regions[choice] =
                    region_union(regions[choice], shape_bounds(solid->shape, solid->pose));
    }
    Region region = !region_is_empty(regions[CUT]) ? regions[CUT]
                    : !region_is_empty(regions[ANY])
                        ? regions[ANY]
                        : region_around(solids->items->pose.position, vec3_all(1));
    widen(&window->x, region, window->across);
    widen(&window->y, region, window->upward);
}

bool window_narrow(Window *window, const Solid *solid, double margin) {
    Region region = region_widen(shape_bounds(solid->shape, solid->pose), margin);
    Limits *sides[] = {&window->x, &window->y};
    const int axes[] = {window->across, window->upward};
    for (int i = 0; i < 2; i++) {
        sides[i]->low = scalar_max(sides[i]->low, vec3_at(region.min, axes[i]));
        sides[i]->high = scalar_min(sides[i]->high, vec3_at(region.max, axes[i]));
    }
    return window->x.low < window->x.high && window->y.low < window->y.high;
}

void window_finish(Window *window) {
    double width = window->x.high - window->x.low, height = window->y.high - window->y.low;
    double margin = scalar_max(0.12 * scalar_max(width, height),
                               (window->is_lone ? 0.45 : 0.22) * scalar_min(width, height));
    margin = margin > 0 ? margin : 1;
    double side = scalar_max(margin, (0.8 * (height + 2 * margin) - width) / 2);
    double top = scalar_max(margin, (0.4 * (width + 2 * margin) - height) / 2);
    window->x = (Limits){true, window->x.low - side, window->x.high + side};
    window->y = (Limits){true, window->y.low - top, window->y.high + top};
}

typedef struct {
    const Window *window;
    const Solids *solids;
    Relief relief;
    Indices all;
} Sampling;

typedef struct {
    int left, top, right, bottom; // the last two are not included
} Patch;

enum { BLOCKS_A_SIDE = 4 };

static Vec3 place_of(const Sampling *sampling, double column, double row) {
    const Window *window = sampling->window;
    double x =
        window->x.low + (window->x.high - window->x.low) * column / (sampling->relief.columns - 1);
    double y = window->y.low + (window->y.high - window->y.low) * row / (sampling->relief.rows - 1);
    Vec3 point = vec3_scale(vec3_axis(window->normal), window->offset);
    return vec3_add_scaled(vec3_add_scaled(point, vec3_axis(window->across), x),
                           vec3_axis(window->upward), y);
}

static double *value_at(const Sampling *sampling, int x, int y) {
    return &sampling->relief.values[(size_t)y * (size_t)sampling->relief.columns + (size_t)x];
}

// Through values at 0, 1/2 and 1.
static double parabola(const double values[3], double at) {
    return values[0] + at * (values[2] - values[0]) +
           at * (1 - at) * (4 * values[1] - 2 * (values[0] + values[2]));
}

// A mesh's distance is slow to find, so where it is nearly flat nine values stand for a patch's.
static bool interpolate_patch(const Sampling *sampling, Patch patch, const Solid *solid) {
    enum { LEAST_SIDE = 4, MOST_SIDE = 20 };
    const double most_bend = 0.2; // of the gap between samples
    int width = patch.right - patch.left - 1, height = patch.bottom - patch.top - 1;
    if (solid->shape.kind != SHAPE_MESH || width < LEAST_SIDE - 1 || height < LEAST_SIDE - 1 ||
        width >= MOST_SIDE || height >= MOST_SIDE)
        return false;
    double grid[3][3], bend = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            grid[row][column] =
                solid_distance(solid, place_of(sampling, patch.left + width * column / 2.0,
                                               patch.top + height * row / 2.0));
    for (int i = 0; i < 3; i++) {
        bend = fmax(bend, fabs(grid[i][1] - (grid[i][0] + grid[i][2]) / 2));
        bend = fmax(bend, fabs(grid[1][i] - (grid[0][i] + grid[2][i]) / 2));
    }
    if (bend > most_bend * vec3_distance(place_of(sampling, 0, 0), place_of(sampling, 1, 0)))
        return false;
    for (int x = 0; x <= width; x++) {
        double share = (double)x / width;
        const double column[] = {parabola(grid[0], share), parabola(grid[1], share),
                                 parabola(grid[2], share)};
        for (int y = 0; y <= height; y++)
            *value_at(sampling, patch.left + x, patch.top + y) =
                parabola(column, (double)y / height);
    }
    return true;
}

// A distance changes no faster than the point moves. So a solid that is much farther from the
// patch's middle than the nearest one is nearest nowhere in it.
static void sample_patch(const Sampling *sampling, Patch patch, const Indices *candidates) {
    if (patch.left == patch.right || patch.top == patch.bottom ||
        (candidates->count == 1 &&
         interpolate_patch(sampling, patch, &sampling->solids->items[*candidates->items])))
        return;
    Vec3 middle = place_of(sampling, (patch.left + patch.right - 1) / 2.0,
                           (patch.top + patch.bottom - 1) / 2.0);
    double reach = vec3_distance(middle, place_of(sampling, patch.left, patch.top)),
           least = INFINITY;
    double *distances = memory_new(candidates->count, sizeof *distances);
    for (size_t i = 0; i < candidates->count; i++) {
        distances[i] = solid_distance(&sampling->solids->items[candidates->items[i]], middle);
        least = scalar_min(distances[i], least);
    }
    Indices kept = {0};
    bool is_point = patch.right - patch.left == 1 && patch.bottom - patch.top == 1;
    for (size_t i = 0; !is_point && i < candidates->count; i++)
        if (distances[i] <= least + 2 * reach)
            ARRAY_PUSH(kept, candidates->items[i]);
    free(distances);
    int x = (patch.left + patch.right) / 2, y = (patch.top + patch.bottom) / 2;
    const Patch quarters[] = {{patch.left, patch.top, x, y},
                              {x, patch.top, patch.right, y},
                              {patch.left, y, x, patch.bottom},
                              {x, y, patch.right, patch.bottom}};
    if (is_point)
        *value_at(sampling, x, y) = least;
    for (size_t i = 0; !is_point && i < COUNT_OF(quarters); i++)
        sample_patch(sampling, quarters[i], &kept);
    free(kept.items);
}

static void sample_block(void *context, size_t index) {
    const Sampling *sampling = context;
    int x = (int)index % BLOCKS_A_SIDE, y = (int)index / BLOCKS_A_SIDE;
    int columns = sampling->relief.columns, rows = sampling->relief.rows;
    sample_patch(sampling,
                 (Patch){columns * x / BLOCKS_A_SIDE, rows * y / BLOCKS_A_SIDE,
                         columns * (x + 1) / BLOCKS_A_SIDE, rows * (y + 1) / BLOCKS_A_SIDE},
                 &sampling->all);
}

Relief window_sample(const Window *window, const Solids *solids, int columns, Pool *pool) {
    double shape = (window->y.high - window->y.low) / (window->x.high - window->x.low);
    int rows = (int)scalar_clamp(columns * shape, 2, 4000);
    Sampling sampling = {
        window,
        solids,
        {columns, rows, memory_new((size_t)columns * (size_t)rows, sizeof(double))}};
    for (uint32_t i = 0; i < solids->count; i++)
        ARRAY_PUSH(sampling.all, i);
    pool_run(pool, (size_t)BLOCKS_A_SIDE * BLOCKS_A_SIDE, sample_block, &sampling);
    free(sampling.all.items);
    return sampling.relief;
}
