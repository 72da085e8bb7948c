// Fracture through the commands: stored pieces, exports, pictures and scripts.
#include "tests/support/check.h"
#include "tests/support/glb_player.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// The ball reaches the slab at 0.11 s.
static void write_slab(const char *more) {
    write_scene(
        "s.json",
        json_text(
            "{'time': {'duration': 0.2, 'fps': 20}, 'physics': {'gravity': [0, 0, 0]}, %s"
            " 'bodies': [{'name': 'slab', 'shape': 'box', 'size': [1, 0.6, 0.1], 'fixed': true,"
            " 'material': 'stone', 'fracture': {'pieces': 12}}, {'name': 'ball', 'radius':"
            " 0.05, 'mass': 20, 'position': [0, 0, -1.2], 'velocity': [0, 0, 10]}], 'camera':"
            " {'position': [0, 0, 2], 'look_at': [0, 0, 0]}, 'render': {'width': 64, 'height':"
            " 48, 'dither': false}}",
            more));
}

static void rows_end_and_begin_whatever_the_source_or_the_threads(void **unused) {
    write_slab("");
    shell_ok("topple simulate s.json -o a.tpk --threads 1 && topple simulate s.json -o b.tpk"
             " --threads 3 && cmp a.tpk b.tpk && topple compare a.tpk s.json");
    shell_ok("topple simulate s.json -o b.tpk --set camera.fov=20 && topple export b.tpk -o b.csv"
             " && topple export s.json -o s.csv && cmp b.csv s.csv");
    assert_string_equal(shell_ok("grep -c ',slab,' s.csv; grep -cF ',slab.0,' s.csv"), "3\n2\n");
    assert_string_equal(
        shell_ok("topple export a.tpk -o - --select 'name == \"slab\"' | grep -c 'slab.1,\\|ball'"),
        "2\n");
    shell_ok("topple export a.tpk -o a.npz && topple info a.tpk");
    shell_ok("topple simulate s.json -o c.tpk --set bodies.slab.fracture.seed=2");
    const Outcome *outcome = shell("topple compare a.tpk c.tpk");
    assert_int_equal(outcome->status, 1);
    assert_contains(outcome->out, "slab.");
}

static void an_unnamed_bodys_pieces_import_as_bodies_of_their_own(void **unused) {
    write_slab("");
    shell_ok("topple export s.json --set bodies.slab.name=null -o s.csv &&"
             " topple export s.csv -o again.csv");
    assert_string_equal(shell_ok("grep -cF ',body0.0,' again.csv"), "2\n");
}

static void gltf_nodes_change_places_at_the_break(void **unused) {
    write_slab("");
    shell_ok("topple export s.json -o s.glb");
    GlbFile glb = glb_file_read("s.glb");
    int slab = glb_node_named(&glb, "slab"), piece = glb_node_named(&glb, "slab.3");
    for (int is_after = 0; is_after < 2; is_after++) {
        double time = is_after ? 0.1101 : 0.1099;
        assert_int_equal(glb_scale_at(&glb, slab, time).x > 0, !is_after);
        assert_int_equal(glb_scale_at(&glb, piece, time).x > 0, is_after);
    }
    glb_file_free(&glb);
}

// From 0 to 255.
static double mean_difference(const char *one, const char *other) {
    Image a = read_image(one), b = read_image(other);
    double sum = 0;
    for (size_t i = 0; i < a.pixels.count; i++)
        sum += abs(a.pixels.items[i] - b.pixels.items[i]);
    sum /= (double)a.pixels.count;
    free(a.pixels.items);
    free(b.pixels.items);
    return sum;
}

static void pieces_in_place_look_like_the_body(void **unused) {
    static const char *const looks[] = {
        "",
        "--set render.shutter=1 --set render.fps=1000",
        "--set 'bodies.slab.material={\"pattern\": {\"type\": \"checker\"}, \"bevel\": 0.04}'",
        "--set bodies.slab.size=null --set bodies.slab.shape=sphere --set bodies.slab.radius=0.4"
        " --set 'bodies.ball.position=[0, 0, -1.55]' --set bodies.slab.material=marble"
        " --set bodies.slab.fracture.strength=1e6",
    };
    write_slab("");
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        shell_ok("for when in -0.00001 +0.00001; do topple render s.json --mode phong --force"
                 " --at first-break$when -o at$when.png %s || exit 1; done; topple render s.json"
                 " --mode phong --force --at 0.1 -o whole.png %s --set bodies.slab.fracture=null",
                 looks[i], looks[i]);
        assert_below(mean_difference("whole.png", "at-0.00001.png"), 0.5);
        assert_below(mean_difference("whole.png", "at+0.00001.png"), 1);
    }
}

static void a_film_and_a_script_follow_the_pieces(void **unused) {
    write_slab("'script': 's.lua',");
    shell_ok("echo 'function update(ids, bodies) local n = 0 for _, body in ipairs(ids) do if"
             " body.piece_of == bodies.slab then n = n + 1 body:set_vel(0, 1, 0) end end"
             " assert((n > 0) ~= bodies.slab:is_present()) end' > s.lua");
    shell_ok("topple movie s.json -o s.mp4 --mode phong --threads 2 --set camera.follow=slab");
    shell_ok("topple figure plot s.json --quantity y --body slab -o plot.svg");
}

static void what_cannot_break_is_refused(void **unused) {
    write_slab("");
    shell_refused("topple check s.json --set bodies.slab.shape=ellipsoid",
                  "an ellipsoid cannot break");
    shell_refused("topple check s.json --set 'bodies.ball.soft={}' --set 'bodies.ball.fracture={}'",
                  "a soft body cannot break");
    shell_refused("topple check s.json --set physics.solver=shock", "cannot handle fracture");
    shell_refused("topple check s.json --set bodies.slab.fracture.pieces=1001", "1000");
    shell_refused("topple check s.json --set bodies.slab.fracture.pieces=1000 --set"
                  " 'bodies.slab.generate={\"type\": \"grid\", \"count\": [501, 1, 1]}'",
                  "could break into 501000 pieces, but the limit is 500000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(rows_end_and_begin_whatever_the_source_or_the_threads),
        SCRATCH_TEST(an_unnamed_bodys_pieces_import_as_bodies_of_their_own),
        SCRATCH_TEST(gltf_nodes_change_places_at_the_break),
        SCRATCH_TEST(pieces_in_place_look_like_the_body),
        SCRATCH_TEST(a_film_and_a_script_follow_the_pieces),
        SCRATCH_TEST(what_cannot_break_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
