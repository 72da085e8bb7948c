// The neighbour search and the minimum image against brute force, in cells of every kind.
#include "core/math/random.h"
#include "run/bonds/minimum_image.h"
#include "run/bonds/neighbor_search.h"
#include "tests/support/bond_fixture.h"
#include "tests/support/check.h"

// Floats may decide a pair either way if it is this near to its cut-off.
#define MARGIN 1e-3

typedef struct {
    Model model;
    Frame frame;
    Cutoffs cutoffs;
} Crowd;

static void add_body(Crowd *crowd, Vec3 position, int type) {
    uint32_t id = (uint32_t)ARRAY_PUSH(crowd->model.bodies, (Body){.shape = shape_sphere(0.1)});
    ARRAY_PUSH(crowd->frame.values, (double)type);
    ARRAY_PUSH(crowd->frame.states, (BodyState){id, id + 1, .pose.position = position});
}

// Two types. The second bonds to the first at 0.7 of the cut-off, and never to itself.
static Crowd crowd_create(double cutoff) {
    Crowd crowd = {.cutoffs = {.kinds = 2, .longest = cutoff}};
    ARRAY_PUSH(crowd.model.values, (ValueColumn){text_format("type")});
    const double lengths[] = {cutoff, 0.7 * cutoff, 0.7 * cutoff, 0};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        ARRAY_PUSH(crowd.cutoffs.lengths, lengths[i]);
    bytes_append(&crowd.cutoffs.kind_of_type, (uint8_t[]){0, 1}, 2);
    return crowd;
}

static void crowd_free(Crowd *crowd) {
    model_free(&crowd->model);
    frame_free(&crowd->frame);
    cutoffs_free(&crowd->cutoffs);
}

static bool search_crowd(Crowd *crowd, Pool *pool, Error *error) {
    NeighborSearch search = {0};
    SiteRequest request = {&crowd->model, &crowd->cutoffs, crowd->frame.cell, pool};
    bool ok = neighbor_search_run(&search, &request, (Bond){0}, &crowd->frame, error);
    neighbor_search_free(&search);
    return ok;
}

static Cell random_cell(Random *random, double size) {
    Cell cell = {random_in_box(random, vec3_splat(-9 * size), vec3_splat(9 * size))};
    for (int edge = 0; edge < 3; edge++) {
        Vec3 tilt = random_in_box(random, vec3_splat(-0.25), vec3_splat(0.25));
        cell.edges[edge] = vec3_scale(vec3_add(vec3_axis(edge), tilt), size);
    }
    cell.wraps = (uint64_t)random_uniform(random, 0, 12);
    cell.wraps = cell.wraps > 7 ? 7 : cell.wraps;
    return cell;
}

static size_t count_found(const Frame *frame, uint32_t a, uint32_t b, Vec3 span, double tolerance) {
    size_t count = 0;
    for (const Bond *bond = frame->bonds.items; bond < frame->bonds.items + frame->bonds.count;
         bond++)
        count += bond->a == a && bond->b == b &&
                 (vec3_distance(bond_fixture_span(bond), span) < tolerance ||
                  (a == b && vec3_length(vec3_add(bond_fixture_span(bond), span)) < tolerance));
    return count;
}

// Returns how many of the frame's bonds are the pair's, twice over.
static size_t check_pair(const Crowd *crowd, uint32_t a, uint32_t b, int reach) {
    const Frame *frame = &crowd->frame;
    const Cell *cell = &frame->cell;
    double longest = crowd->cutoffs.longest,
           cutoff = crowd->cutoffs.lengths
                        .items[(size_t)(2 * frame->values.items[a] + frame->values.items[b])];
    Vec3 direct =
        vec3_sub(frame->states.items[b].pose.position, frame->states.items[a].pose.position);
    int limits[3];
    for (int edge = 0; edge < 3; edge++)
        limits[edge] = cell->wraps >> edge & 1 ? reach : 0;
    size_t halves = 0;
    for (int i = -limits[0]; i <= limits[0]; i++)
        for (int j = -limits[1]; j <= limits[1]; j++)
            for (int k = -limits[2]; k <= limits[2]; k++) {
                Vec3 span = vec3_add(direct, cell_translation(cell, (Vec3){i, j, k}));
                double length = vec3_length(span);
                if (length == 0 || length > cutoff + MARGIN * longest)
                    continue;
                size_t found = count_found(frame, a, b, span, MARGIN * longest);
                check(found == 1 || (!found && length > cutoff - MARGIN * longest),
                      "%u and %u, %g apart, have %zu bonds", a, b, length, found);
                halves += found * (a == b ? 1 : 2);
            }
    return halves;
}

static void check_crowd(Crowd *crowd, int reach) {
    Error error;
    assert_ok(search_crowd(crowd, NULL, &error));
    size_t halves = 0;
    for (uint32_t a = 0; a < crowd->frame.states.count; a++)
        for (uint32_t b = a; b < crowd->frame.states.count; b++)
            halves += check_pair(crowd, a, b, reach);
    assert_int_equal(halves, 2 * crowd->frame.bonds.count);
}

// From cells of many cut-offs to ones that a bond crosses twice, with bodies outside them too.
static void random_cells_agree_with_brute_force(void **unused) {
    Random random = {1};
    size_t bonds = 0, to_self = 0;
    for (int trial = 0; trial < 300; trial++) {
        double unit = (double[]){1, 1e-10, 1e12}[trial % 3];
        bool is_small = trial % 2;
        Crowd crowd = crowd_create(unit * random_uniform(&random, 0.1, is_small ? 2 : 0.4));
        crowd.frame.cell = random_cell(&random, unit);
        for (int i = (int)random_uniform(&random, 1, is_small ? 6 : 40); i > 0; i--)
            add_body(&crowd,
                     cell_point(&crowd.frame.cell,
                                random_in_box(&random, vec3_splat(-0.5), vec3_splat(1.5))),
                     i % 3 == 0);
        check_crowd(&crowd, is_small ? 7 : 3);
        for (size_t i = 0; i < crowd.frame.bonds.count; i++, bonds++)
            to_self += crowd.frame.bonds.items[i].a == crowd.frame.bonds.items[i].b;
        crowd_free(&crowd);
    }
    assert_true(bonds > 2000 && to_self > 200);
}

static void scattered_clusters_and_a_runaway_lose_no_bond(void **unused) {
    Random random = {2};
    for (int trial = 0; trial < 10; trial++) {
        Crowd crowd = crowd_create(1);
        add_body(&crowd, (Vec3){trial % 2 ? 1e9 : 1e25, -1e7, 0}, 0);
        for (int cluster = 0; cluster < 30; cluster++) {
            Vec3 centre = random_in_box(&random, vec3_splat(-100), vec3_splat(100));
            for (int i = 0; i < 8; i++)
                add_body(&crowd, random_in_box(&random, centre, vec3_add(centre, vec3_splat(2))),
                         0);
        }
        check_crowd(&crowd, 0);
        assert_true(crowd.frame.bonds.count > 100);
        crowd_free(&crowd);
    }
}

static Crowd cubic_lattice(int side, double spacing, double cutoff) {
    Crowd crowd = crowd_create(cutoff);
    crowd.frame.cell.wraps = 7;
    for (int edge = 0; edge < 3; edge++)
        crowd.frame.cell.edges[edge] = vec3_scale(vec3_axis(edge), side * spacing);
    for (int x = 0; x < side; x++)
        for (int y = 0; y < side; y++)
            for (int z = 0; z < side; z++)
                add_body(&crowd, vec3_scale((Vec3){x, y, z}, spacing), 0);
    return crowd;
}

static void a_lattice_at_its_own_spacing_has_three_bonds_an_atom_on_any_threads(void **unused) {
    Crowd one = cubic_lattice(40, 0.7, 0.7), many = cubic_lattice(40, 0.7, 0.7);
    Pool *pool = pool_create(3);
    Error error;
    assert_ok(search_crowd(&one, NULL, &error) && search_crowd(&many, pool, &error));
    assert_int_equal(one.frame.bonds.count, 3 * 40 * 40 * 40);
    assert_int_equal(many.frame.bonds.count, one.frame.bonds.count);
    assert_memory_equal(one.frame.bonds.items, many.frame.bonds.items,
                        one.frame.bonds.count * sizeof(Bond));
    pool_destroy(pool);
    crowd_free(&one);
    crowd_free(&many);
}

static void a_cutoff_that_joins_everything_is_refused(void **unused) {
    for (uint64_t wraps = 0; wraps <= 7; wraps += 7) {
        Crowd crowd = cubic_lattice(20, 1, 1e6);
        crowd.frame.cell.wraps = wraps;
        Error error;
        assert_false(search_crowd(&crowd, NULL, &error));
        assert_contains(error.message, "more than the limit");
        crowd_free(&crowd);
    }
}

static void the_minimum_image_is_the_nearest(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 500; trial++) {
        Cell cell = random_cell(&random, 1);
        cell.wraps = 7;
        Vec3 to = random_in_box(&random, vec3_splat(-1), vec3_splat(1));
        double nearest = INFINITY;
        for (int i = -4; i <= 4; i++)
            for (int j = -4; j <= 4; j++)
                for (int k = -4; k <= 4; k++)
                    nearest =
                        fmin(nearest, vec3_distance(to, cell_translation(&cell, (Vec3){i, j, k})));
        MinimumImage images = minimum_image_of(&cell);
        Vec3 far = vec3_add(to, cell_translation(&cell, (Vec3){30, -7, 0}));
        assert_near(vec3_length(minimum_image_span(&images, vec3_splat(0), far)), nearest, 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_cells_agree_with_brute_force),
        cmocka_unit_test(scattered_clusters_and_a_runaway_lose_no_bond),
        cmocka_unit_test(a_lattice_at_its_own_spacing_has_three_bonds_an_atom_on_any_threads),
        cmocka_unit_test(a_cutoff_that_joins_everything_is_refused),
        cmocka_unit_test(the_minimum_image_is_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
