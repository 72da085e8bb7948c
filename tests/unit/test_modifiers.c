// Properties of the modifier pipeline, on chains whose true paths are known, in random triclinic
// cells.
#include "core/math/random.h"
#include "core/model/bond.h"
#include "run/frame_stream.h"
#include "run/interpolator.h"
#include "run/modifiers/lattice.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

enum { CHAINS = 6, LINKS = 24, BEADS = CHAINS * LINKS, SNAPSHOTS = 14, TRIALS = 6 };

// No bead moves farther than this from one snapshot to the next.
#define MAX_STEP 1.6

typedef struct {
    Cell cell;
    Vec3 paths[SNAPSHOTS][BEADS]; // unwrapped
} Melt;

static Vec3 random_step(Random *random, double size) {
    return random_in_box(random, vec3_splat(-size), vec3_splat(size));
}

static void write_snapshot(FILE *file, const Cell *cell, const Vec3 *beads, size_t count) {
    Lattice lattice = lattice_of(cell);
    fprintf(file,
            "%zu\nLattice=\"%.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g %.17g\" "
            "Origin=\"%.17g %.17g %.17g\" Properties=species:S:1:pos:R:3:mol:I:1\n",
            count, XYZ(cell->edges[0]), XYZ(cell->edges[1]), XYZ(cell->edges[2]),
            XYZ(cell->origin));
    for (size_t i = 0; i < count; i++) {
        Vec3 images = vec3_negate(vec3_floor(lattice_fractions(&lattice, beads[i])));
        Vec3 wrapped = lattice_move(&lattice, beads[i], images);
        fprintf(file, "bead %.17g %.17g %.17g %zu\n", XYZ(wrapped), i / LINKS + 1);
    }
}

// The chains are longer than the cell, and drift through it.
static Melt *write_melt(uint64_t seed) {
    Random random = {seed};
    Melt *melt = memory_new(1, sizeof *melt);
    melt->cell = (Cell){random_step(&random, 20), .wraps = 7};
    for (int edge = 0; edge < 3; edge++)
        melt->cell.edges[edge] = vec3_add_scaled(random_step(&random, 1.5), vec3_axis(edge), 9);
    for (size_t chain = 0; chain < CHAINS; chain++) {
        Vec3 bead = random_step(&random, 9), way = random_step(&random, 0.5);
        Vec3 drift = random_step(&random, 0.8);
        for (size_t link = 0; link < LINKS; link++) {
            bead = vec3_add(bead, vec3_normalize(vec3_add(way, random_step(&random, 0.5))));
            for (int k = 0; k < SNAPSHOTS; k++)
                melt->paths[k][chain * LINKS + link] =
                    vec3_add(vec3_add_scaled(bead, drift, k), random_step(&random, 0.05));
        }
    }
    FILE *file = fopen("run.xyz", "w");
    check(file, "cannot write run.xyz");
    for (int k = 0; k < SNAPSHOTS; k++)
        write_snapshot(file, &melt->cell, melt->paths[k], BEADS);
    fclose(file);
    return melt;
}

typedef struct {
    Source source;
    Run run;
    Interpolator interpolator;
} Shown;

static Shown *show(const char *display) {
    static const Progress silent = {0};
    char *assignment = text_format("display=%s", display);
    Shown *shown = memory_new(1, sizeof *shown);
    SourceRequest request = {"run.xyz", {(const char *const[]){assignment}, 1}};
    Error error;
    assert_ok(source_open(&shown->source, &request, &silent, &error));
    assert_ok(source_shown_run(&shown->source, VIEW_PICTURE, &(ExecContext){.progress = &silent},
                               &shown->run, &error));
    free(assignment);
    return shown;
}

static void shown_free(Shown *shown) {
    interpolator_free(&shown->interpolator);
    source_close(&shown->source);
    free(shown);
}

// `snapshot` may be fractional.
static double time_of(const Shown *shown, double snapshot) {
    const ChunkLocation *keyframes = shown->run.tpk->keyframes.items;
    return keyframes[0].time + snapshot * (keyframes[1].time - keyframes[0].time);
}

static const Frame *frame_at(Shown *shown, double snapshot) {
    Error error;
    assert_ok(interpolator_read_time(&shown->interpolator, &shown->run, time_of(shown, snapshot),
                                     &error));
    return &shown->interpolator.frame;
}

static Vec3 place_of(const Frame *frame, size_t id) {
    const BodyState *state = frame_find(frame, (uint32_t)id);
    check(state, "body %zu is absent", id);
    return state->pose.position;
}

static Vec3 chain_centre(const Frame *frame, size_t chain) {
    Vec3 sum = {0, 0, 0};
    for (size_t link = 0; link < LINKS; link++)
        sum = vec3_add(sum, place_of(frame, chain * LINKS + link));
    return vec3_scale(sum, 1.0 / LINKS);
}

static void assert_lattice_vector(const Cell *cell, Vec3 vector, double tolerance) {
    Lattice lattice = lattice_of(cell);
    assert_vec3_near(vector, cell_translation(cell, lattice_images(&lattice, vector)), tolerance);
}

static void assert_in_cell(const Cell *cell, Vec3 point) {
    Lattice lattice = lattice_of(cell);
    Vec3 fractions = lattice_fractions(&lattice, point);
    assert_below(vec3_max_component(vec3_abs(vec3_sub(fractions, vec3_splat(0.5)))), 0.5 + 1e-8);
}

static void unwrapping_gives_the_true_paths_in_any_order(void **unused) {
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        Melt *melt = write_melt(seed);
        Shown *shown = show("{\"cell\": {\"unwrap\": true}}");
        Vec3 offsets[BEADS];
        for (size_t id = 0; id < BEADS; id++)
            offsets[id] = vec3_sub(place_of(frame_at(shown, 0), id), melt->paths[0][id]);
        for (int k = SNAPSHOTS - 2; k >= 0; k--) {
            const Frame *frame = frame_at(shown, k);
            for (size_t id = 0; id < BEADS; id++)
                assert_vec3_near(vec3_sub(place_of(frame, id), offsets[id]), melt->paths[k][id],
                                 1e-9);
            frame = frame_at(shown, k + 0.5);
            for (size_t id = 0; id < BEADS; id++)
                assert_vec3_near(vec3_sub(place_of(frame, id), offsets[id]),
                                 vec3_lerp(melt->paths[k][id], melt->paths[k + 1][id], 0.5), 0.1);
        }
        shown_free(shown);
        free(melt);
    }
}

static void whole_molecules_have_their_true_shapes_about_the_centred_one(void **unused) {
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        Melt *melt = write_melt(seed);
        Shown *shown = show("{\"cell\": {\"whole_molecules\": true, \"center\": \"mol == 3\"}}");
        Vec3 middle = cell_point(&melt->cell, vec3_splat(0.5));
        for (int k = 0; k < SNAPSHOTS; k++) {
            const Vec3 *truth = melt->paths[k];
            const Frame *frame = frame_at(shown, k);
            for (size_t id = 1; id < BEADS; id++) {
                Vec3 miss = vec3_sub(vec3_sub(place_of(frame, id), place_of(frame, id - 1)),
                                     vec3_sub(truth[id], truth[id - 1]));
                assert_lattice_vector(&melt->cell, miss, 1e-9);
                if (id % LINKS)
                    assert_near(vec3_length(miss), 0, 1e-9);
            }
            for (size_t chain = 0; chain < CHAINS; chain++)
                assert_in_cell(&melt->cell, chain_centre(frame, chain));
            assert_vec3_near(chain_centre(frame_at(shown, k + 0.3), 2), middle, 1e-9);
        }
        shown_free(shown);
        free(melt);
    }
}

static size_t count_split_bonds(const Frame *frame) {
    size_t split = 0;
    for (size_t i = 0; i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        Vec3 gap = vec3_sub(vec3_sub(place_of(frame, bond->b), place_of(frame, bond->a)),
                            (Vec3){bond->span[0], bond->span[1], bond->span[2]});
        assert_lattice_vector(&frame->cell, gap, 1e-5);
        split += vec3_length(gap) > 1e-3;
    }
    return split;
}

static void copies_have_the_bonds_of_a_file_that_holds_the_supercell(void **unused) {
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        free(write_melt(seed));
        Shown *shown = show("{\"bonds\": {\"cutoff\": 1.3}, \"cell\": {\"replicate\": [3, 1, 2]}}");
        const Frame *frame = frame_at(shown, 4);
        assert_int_equal(frame->states.count, 6 * BEADS);
        Vec3 beads[6 * BEADS];
        for (size_t id = 0; id < COUNT_OF(beads); id++)
            assert_in_cell(&frame->cell, beads[id] = place_of(frame, id));
        FILE *file = fopen("run.xyz", "w");
        check(file, "cannot write run.xyz");
        for (int k = 0; k < 2; k++)
            write_snapshot(file, &frame->cell, beads, COUNT_OF(beads));
        fclose(file);
        Shown *direct = show("{\"bonds\": {\"cutoff\": 1.3}}");
        const Frame *expected = frame_at(direct, 0);
        check(expected->bonds.count > 5 * BEADS, "the chains should be bonded");
        assert_int_equal(frame->bonds.count, expected->bonds.count);
        assert_int_equal(count_split_bonds(frame), count_split_bonds(expected));
        shown_free(shown);
        shown_free(direct);
    }
}

static const char *const DISPLAYS[] = {
    "null",
    "{\"select\": \"x > y\"}",
    "{\"cell\": {\"wrap\": true}}",
    "{\"cell\": {\"unwrap\": true, \"replicate\": [2, 1, 1]}}",
    "{\"cell\": {\"replicate\": [2, 3, 1]}, \"select\": \"mol ~= 2\"}",
    "{\"cell\": {\"whole_molecules\": true}}",
    "{\"cell\": {\"boundary_atoms\": true, \"boundary_margin\": 0.2}}",
    "{\"cell\": {\"whole_molecules\": true, \"center\": \"mol == 1\", \"replicate\": [1, 2, 1]}}",
};

// Trails and exported animation join keyframes by frame_images.
static void every_jump_between_keyframes_is_a_crossing(void **unused) {
    free(write_melt(7));
    for (size_t i = 0; i < COUNT_OF(DISPLAYS); i++) {
        Shown *shown = show(DISPLAYS[i]);
        Interpolator *later = &shown->interpolator, earlier = {0};
        Error error;
        for (size_t step = 0; step < 2 * (SNAPSHOTS - (size_t)1); step++) {
            size_t k = 1 + step * (step < SNAPSHOTS ? 1 : 5) % (SNAPSHOTS - 1);
            assert_ok(interpolator_read_keyframe(&earlier, &shown->run, k - 1, &error));
            assert_ok(interpolator_read_keyframe(later, &shown->run, k, &error));
            const Frame *frame = &later->frame;
            for (size_t n = 0; n < frame->states.count; n++) {
                const BodyState *to = &frame->states.items[n],
                                *from = frame_find(&earlier.frame, to->id);
                if (!from)
                    continue;
                Vec3 images = frame_images(frame, to->id, from->pose.position, to->pose.position);
                assert_vec3_near(
                    vec3_add(to->pose.position, cell_translation(&frame->cell, images)),
                    from->pose.position, 2 * MAX_STEP);
            }
        }
        interpolator_free(&earlier);
        shown_free(shown);
    }
}

static void motion_blur_never_sees_a_jump(void **unused) {
    free(write_melt(8));
    for (size_t i = 0; i < COUNT_OF(DISPLAYS); i++) {
        Shown *shown = show(DISPLAYS[i]);
        size_t count = shown->run.desc.model.bodies.count;
        uint8_t *all = memset(memory_new(count, 1), 1, count);
        Interpolator subset = {0};
        Error error;
        double farthest = 0;
        for (int k = 1; k + 1 < SNAPSHOTS; k++) {
            const Frame *frame = frame_at(shown, k + 0.4);
            interpolator_select(&subset, &shown->interpolator, all);
            for (int side = -1; side <= 1; side += 2) {
                assert_ok(interpolator_read_time(&subset, &shown->run,
                                                 time_of(shown, k + 0.4 + side * 0.5), &error));
                for (size_t n = 0; n < frame->states.count; n++) {
                    const BodyState *state = &frame->states.items[n];
                    farthest =
                        scalar_max(farthest, vec3_distance(place_of(&subset.frame, state->id),
                                                           state->pose.position));
                }
            }
        }
        check(farthest > 0.2 && farthest < MAX_STEP, "%s: a body moves by %g", DISPLAYS[i],
              farthest);
        interpolator_free(&subset);
        free(all);
        shown_free(shown);
    }
}

static void assert_streamed_alike(const char *display) {
    enum { MANY = 3 * FRAME_GROUP_BODIES + 7 };
    Cell cell = {{0, 0, 0}, {{9, 0, 0}, {2, 8, 0}, {0, 1, 7}}, 7};
    Vec3 *beads = memory_new(MANY, sizeof *beads);
    Random random = {3};
    FILE *file = fopen("run.xyz", "w");
    check(file, "cannot write run.xyz");
    for (int k = 0; k < 5; k++) {
        for (size_t id = 0; id < MANY; id++)
            beads[id] = vec3_add(beads[id], random_step(&random, k ? 1 : 9));
        write_snapshot(file, &cell, beads, MANY);
    }
    fclose(file);
    free(beads);
    Shown *shown = show(display);
    assert_true(frame_stream_suits(&shown->run));
    const Frame *frame = frame_at(shown, 3.3);
    FrameStream stream = {0};
    FrameGroup group = {0};
    Error error;
    assert_ok(frame_stream_open(&stream, &shown->run, frame->time, &error));
    frame_stream_count(&stream, NULL);
    assert_int_equal(stream.count, frame->states.count);
    assert_in_range(stream.count, 100, MANY / 2);
    for (size_t index = 0; index < stream.group_count; index++) {
        assert_ok(frame_stream_read(&stream, index, &group, &error));
        const BodyState *expected = frame->states.items + frame_stream_offset(&stream, index);
        for (size_t i = 0; i < group.frame.states.count; i++) {
            assert_int_equal(group.frame.states.items[i].id, expected[i].id);
            assert_vec3_near(group.frame.states.items[i].pose.position, expected[i].pose.position,
                             0);
        }
    }
    frame_group_free(&group);
    frame_stream_free(&stream);
    shown_free(shown);
}

static void a_stream_gives_the_interpolators_bodies(void **unused) {
    assert_streamed_alike(
        "{\"select\": \"x > 5 and (mol < 30 or mol > 100)\", \"cell\": {\"unwrap\": true}}");
    assert_streamed_alike("{\"select\": \"x > 7\", \"cell\": {\"wrap\": true}}");
}

// The beads rest, while the cell shears past half its length and is flipped back.
static void no_bead_glides_when_a_sheared_cell_is_flipped(void **unused) {
    Vec3 beads[BEADS];
    Random random = {5};
    for (size_t id = 0; id < BEADS; id++)
        beads[id] = random_in_box(&random, vec3_splat(0), vec3_splat(10));
    FILE *file = fopen("run.xyz", "w");
    check(file, "cannot write run.xyz");
    static const double tilts[] = {4.5, 4.9, -4.7, -4.3};
    for (size_t k = 0; k < COUNT_OF(tilts); k++)
        write_snapshot(file, &(Cell){{0, 0, 0}, {{10, 0, 0}, {tilts[k], 10, 0}, {0, 0, 10}}, 7},
                       beads, BEADS);
    fclose(file);
    Shown *stored = show("null"), *unwrapped = show("{\"cell\": {\"unwrap\": true}}");
    const Frame *between = frame_at(stored, 1.5);
    assert_near(between->cell.edges[1].x, 5.1, 1e-9);
    for (size_t id = 0; id < BEADS; id++) {
        assert_lattice_vector(&between->cell, vec3_sub(place_of(between, id), beads[id]), 1e-9);
        Vec3 start = place_of(frame_at(unwrapped, 0), id);
        assert_vec3_near(place_of(frame_at(unwrapped, 3), id), start, 1e-9);
    }
    shown_free(stored);
    shown_free(unwrapped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(unwrapping_gives_the_true_paths_in_any_order),
        SCRATCH_TEST(whole_molecules_have_their_true_shapes_about_the_centred_one),
        SCRATCH_TEST(copies_have_the_bonds_of_a_file_that_holds_the_supercell),
        SCRATCH_TEST(every_jump_between_keyframes_is_a_crossing),
        SCRATCH_TEST(motion_blur_never_sees_a_jump),
        SCRATCH_TEST(a_stream_gives_the_interpolators_bodies),
        SCRATCH_TEST(no_bead_glides_when_a_sheared_cell_is_flipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
