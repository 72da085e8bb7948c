// `export -o FILE.glb` of a run as it is shown: bonds, force chains, selections and opacity.
#include "tests/support/check.h"
#include "tests/support/glb_player.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static GlbFile export_run(const char *arguments) {
    shell_ok("topple export %s -o a.glb", arguments);
    return glb_file_read("a.glb");
}

static int count_nodes(const GlbFile *glb, const char *part) {
    int count = 0;
    const cJSON *node;
    cJSON_ArrayForEach(node, json_at(glb->json, "nodes")) count +=
        strstr(cJSON_GetStringValue(json_at(node, "name")), part) != NULL;
    return count;
}

static Vec3 tip_at(const GlbFile *glb, int node, double time) {
    return pose_world_from_body(glb_pose_at(glb, node, time),
                                (Vec3){0, glb_scale_at(glb, node, time).y, 0});
}

// The second of three bodies goes a quarter of the way round the first, flies off and comes back.
static void write_table(void) {
    shell_ok(
        "printf 'time,id,type,x,y,z,radius\\n' >a.csv && t=0 && for at in 1,0 0.5,0.866 0,1 0,3"
        " 0,1; do printf \"$t,1,a,0,0,0,0.3\\n$t,2,b,$at,0,0.3\\n$t,3,c,9,0,0,0.3\\n\" >>a.csv;"
        " t=$((t + 1)); done");
}

static void halves_meet_while_their_bond_lasts(void **unused) {
    write_table();
    GlbFile glb = export_run("a.csv --up y --bonds 1.2 --set display.bonds.radius=0.1");
    assert_int_equal(count_nodes(&glb, ".bonds."), 2);
    int bodies[] = {glb_node_named(&glb, "1"), glb_node_named(&glb, "2")},
        halves[] = {glb_node_named(&glb, "1.bonds.0"), glb_node_named(&glb, "2.bonds.0")};
    for (int k = 0; k < 2; k++) {
        assert_ptr_not_equal(glb_material_of(&glb, halves[k]), glb_material_of(&glb, bodies[!k]));
        assert_ptr_equal(glb_material_of(&glb, halves[k]), glb_material_of(&glb, bodies[k]));
        for (int step = 0; step <= 16; step++) {
            double time = step / 4.0;
            Vec3 scale = glb_scale_at(&glb, halves[k], time),
                 middle = vec3_lerp(glb_pose_at(&glb, bodies[0], time).position,
                                    glb_pose_at(&glb, bodies[1], time).position, 0.5);
            assert_near(scale.x, time >= 3 && time < 4 ? 0 : 0.1, 1e-6);
            if (time <= 2 || time == 4)
                assert_vec3_near(tip_at(&glb, halves[k], time), middle, 0.015);
        }
    }
    GlbBounds bounds = glb_bounds_at(&glb, halves[1], 0);
    assert_vec3_near(bounds.min, ((Vec3){0.5, -0.1, -0.1}), 2e-3);
    assert_vec3_near(bounds.max, ((Vec3){1, 0.1, 0.1}), 2e-3);
    glb_file_free(&glb);
}

static void only_what_is_selected_has_a_node(void **unused) {
    write_table();
    GlbFile glb =
        export_run("a.csv --up y --bonds 1.2 --select 'x < 5 and y < 2' --highlight 'id == 1'");
    assert_int_equal(count_nodes(&glb, "3"), 0);
    int first = glb_node_named(&glb, "1"), second = glb_node_named(&glb, "2");
    for (int time = 0; time <= 4; time++)
        assert_int_equal(glb_scale_at(&glb, second, time).x > 0, time != 3);
    assert_vec3_near(glb_pose_at(&glb, second, 4).position, ((Vec3){0, 1, 0}), 1e-3);
    assert_null(json_at(glb_material_of(&glb, first), "alphaMode"));
    assert_string_equal(cJSON_GetStringValue(json_at(glb_material_of(&glb, second), "alphaMode")),
                        "BLEND");
    assert_ptr_equal(glb_material_of(&glb, glb_node_named(&glb, "2.bonds.0")),
                     glb_material_of(&glb, second));
    glb_file_free(&glb);
}

// One atom in a periodic cube has three bonds, all to its own images.
static void replicas_and_bonds_across_periodic_sides(void **unused) {
    shell_ok(
        "printf '1\\nLattice=\"2 0 0 0 2 0 0 0 2\" Properties=species:S:1:pos:R:3\\nPo 1 1 1\\n'"
        " >a.xyz");
    GlbFile glb = export_run("a.xyz --up y --bonds 2.1 --replicate 2x1x1");
    assert_int_equal(count_nodes(&glb, ".bonds."), 12);
    Vec3 sum = {0};
    for (int node = 0; json_at(glb.json, "nodes/%d", node); node++) {
        if (!strstr(cJSON_GetStringValue(json_at(glb.json, "nodes/%d/name", node)), ".bonds."))
            continue;
        assert_near(glb_scale_at(&glb, node, 0).y, 1, 1e-5);
        sum = vec3_add(sum, tip_at(&glb, node, 0));
    }
    assert_vec3_near(vec3_scale(sum, 1. / 12), ((Vec3){2, 1, 1}), 1e-4);
    glb_file_free(&glb);
}

// The lower link of a stack bears twice the weight of the upper.
static void force_links_are_solid_inside_see_through_grains(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0.5}, 'bodies': [{'shape': 'plane'},"
                                    " {'name': 'low', 'position': [0, 0.5, 0]}, {'position': [0,"
                                    " 1.5, 0]}]}"));
    GlbFile glb = export_run("a.json --force-chains");
    const cJSON *grain = glb_material_of(&glb, glb_node_named(&glb, "low"));
    assert_string_equal(cJSON_GetStringValue(json_at(grain, "alphaMode")), "BLEND");
    assert_below(json_number_at(grain, "pbrMetallicRoughness/baseColorFactor/3"), 0.9);
    double radii[2] = {0};
    for (int node = 0; json_at(glb.json, "nodes/%d", node); node++) {
        if (!strstr(cJSON_GetStringValue(json_at(glb.json, "nodes/%d/name", node)),
                    "force_chains."))
            continue;
        assert_null(json_at(glb_material_of(&glb, node), "alphaMode"));
        Vec3 scale = glb_scale_at(&glb, node, 0.5);
        GlbBounds bounds = glb_bounds_at(&glb, node, 0.5);
        if (scale.y <= scale.x) // it is hidden, or a ball
            continue;
        bool is_upper = bounds.max.y > 1;
        assert_near(bounds.min.y, is_upper ? 0.5 : 0, 0.01);
        assert_near(bounds.max.y, is_upper ? 1.5 : 0.5, 0.01);
        radii[is_upper] = scale.x;
    }
    assert_true(radii[0] > radii[1] && radii[1] > 0);
    glb_file_free(&glb);
}

static void too_many_bonds_are_left_out_with_a_warning(void **unused) {
    shell_ok("awk 'BEGIN { print \"x,y,z\"; for (i = 0; i < 729; i++) print i %% 9 \",\" int(i / 9)"
             " %% 9 \",\" int(i / 81) }' >a.csv && topple export a.csv --bonds 20 -o a.glb 2>log &&"
             " grep -q 'bonds and force chains are left out' log");
    GlbFile glb = glb_file_read("a.glb");
    assert_int_equal(count_nodes(&glb, "bonds"), 0);
    glb_file_free(&glb);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(halves_meet_while_their_bond_lasts),
        SCRATCH_TEST(only_what_is_selected_has_a_node),
        SCRATCH_TEST(replicas_and_bonds_across_periodic_sides),
        SCRATCH_TEST(force_links_are_solid_inside_see_through_grains),
        SCRATCH_TEST(too_many_bonds_are_left_out_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
