// The short cuts in building a frame's scene give what the long ways give. With `low_memory`, every
// body gets every time sample, and an import is streamed.
#include "core/math/random.h"
#include "core/math/srgb.h"
#include "tests/support/check.h"
#include "tests/support/measures.h"
#include "tools/movie/frame_renderer.h"
#include "tools/movie/streamed_scene.h"

static void assert_same_instance(const FrameScene *a, const FrameScene *b, size_t index) {
    const InstanceShading *shading = &a->shadings.items[index];
    assert_memory_equal(shading, &b->shadings.items[index], sizeof *shading);
    int slices = shading->handle & HANDLE_SLICED ? a->render_scene->slices : 1;
    for (int at = shading->handle / 2; at < shading->handle / 2 + slices; at++) {
        const InstanceTransform *x = &a->transforms.items[at], *y = &b->transforms.items[at];
        assert_vec3_near(vec3_from(x->centre), vec3_from(y->centre), 0);
        assert_vec3_near(vec3_from(x->velocity), vec3_from(y->velocity), 0);
        assert_vec3_near(vec3_from(x->axis_x), vec3_from(y->axis_x), 0);
        assert_near(x->half_x, y->half_x, 0);
    }
}

// Returns the fraction of the instances that needed no time samples. Takes the JSON.
static double assert_built_alike(char *json, bool streams) {
    MovieFixture *movie = movie_fixture_create(json);
    MovieContext context;
    movie_context_init(&context, &movie->run, &movie->animation, (Cpu){0});
    FilmSource source = {&movie->run, &movie->animation, &context.render_scene}, lean = source;
    lean.low_memory = true;
    assert_int_equal(streamed_scene_is_possible(&lean), streams);
    FilmSceneBuilder builder = {0}, lean_builder = {0};
    FrameScene scene = {0}, lean_scene = {0};
    size_t instances = 0, sampled = 0;
    for (long frame = 0; frame <= movie_last_frame(movie); frame++) {
        Error error;
        assert_ok(film_scene_build(&builder, &source, (double)frame, &scene, &error));
        assert_ok(film_scene_build(&lean_builder, &lean, (double)frame, &lean_scene, &error));
        assert_near(builder.interpolator.frame.time, lean_builder.interpolator.frame.time, 0);
        size_t count = scene.extra_poses.frame.states.count
                           ? scene.extra_poses.frame.states.count
                           : builder.interpolator.frame.states.count;
        for (size_t i = 0; i < count; i++)
            assert_same_instance(&scene, &lean_scene, i);
        instances += count;
        sampled += scene.samples.width;
    }
    frame_scene_free(&scene);
    frame_scene_free(&lean_scene);
    film_scene_builder_free(&builder);
    film_scene_builder_free(&lean_builder);
    movie_context_free(&context);
    movie_fixture_free(movie);
    return 1 - (double)sampled / (double)instances;
}

// Balls and boxes rest, creep, fly, spin and bounce, and more enter.
static char *jumble(uint64_t seed, const char *render) {
    static const char *const SHAPES[] = {
        "'radius': 0.1", "'shape': 'box', 'size': [0.2, 0.1, 0.3]",
        "'radius': 0.1, 'material': {'restitution': 0.8, 'pattern': {}}",
        "'shape': 'compound', 'parts': [{'radius': 0.1}, {'radius': 0.1, 'position': [0.1, 0, "
        "0]}]"};
    Random random = {seed};
    Bytes text = {0};
    for (int i = 0; i < 36; i++) {
        double height = i % 3 ? 0.1 + 0.03 * i : 0.1, pace = i % 3 ? pow(10, i % 5 - 3) : 0;
        Vec3 position = {i % 6 * 0.7, height, floor(i / 6.0) * 0.7},
             velocity = vec3_scale(random_direction(&random), pace / 3),
             spin = vec3_scale(random_direction(&random), 12 * pace);
        char *body = json_text("{%s, 'position': %v, 'velocity': %v, 'spin': %v}, ",
                               SHAPES[i % 10 % 4], XYZ(position), XYZ(velocity), XYZ(spin));
        text_append(&text, "%s", body);
        free(body);
    }
    char *json = json_text(
        "{'time': {'duration': 0.7, 'fps': 60}, 'render': {'mode': 'phong', %s}, 'bodies': [%s"
        " {'radius': 0.05, 'position': [2, 2, 2], 'velocity': [1, 0, 0], 'generate': {'type': "
        "'emitter', 'count': 9, 'rate': 17}},"
        " {'shape': 'plane'}]}",
        render, (char *)text.items);
    free(text.items);
    return json;
}

static void bodies_with_no_time_samples_get_the_same_transforms(void **unused) {
    const char *renders[] = {"'shutter': 0.5, 'width': 320, 'height': 180",
                             "'shutter': 1, 'width': 640, 'height': 360, 'fps': 24",
                             "'shutter': 0.3, 'width': 1920, 'height': 1080, 'fps': 100"};
    for (size_t i = 0; i < COUNT_OF(renders); i++)
        assert_true(assert_built_alike(jumble(i, renders[i]), false) > 0.15);
}

static void a_streamed_import_gives_the_same_instances(void **unused) {
    Random random = {3};
    Bytes text = {0};
    for (int step = 0; step < 2; step++) {
        text_append(&text, "%d\n\n", 2500);
        for (int i = 0; i < 2500; i++) {
            Vec3 at = random_in_box(&random, vec3_splat(0), vec3_splat(30));
            text_append(&text, "%s %.3f %.3f %.3f\n", i % 3 ? "H" : "O", at.x, at.y, at.z);
        }
    }
    FILE *file = fopen("atoms.xyz", "w");
    assert_non_null(file);
    fputs((char *)text.items, file);
    fclose(file);
    free(text.items);
    assert_built_alike(
        json_text("{'trajectory': {'file': 'atoms.xyz'}, 'render': {'fps': 100, 'mode': 'phong'}}"),
        true);
}

static void bodies_colours_follow_the_srgb_curve(void **unused) {
    Bytes text = {0};
    for (int level = 0; level < 256; level++)
        text_append(&text,
                    "%s{'radius': 0.1, 'position': [%d, 0, 0], 'material': {'color': '#%02x0000'}}",
                    level ? ", " : "", level, level);
    MovieFixture *movie = movie_fixture_create(
        json_text("{'render': {'mode': 'phong'}, 'bodies': [%s]}", (char *)text.items));
    MovieContext context;
    movie_context_init(&context, &movie->run, &movie->animation, (Cpu){0});
    FrameScene scene = {0};
    View view = animation_view(&movie->animation, 0);
    frame_scene_build(&scene, &context.render_scene, &view, movie_state(movie, 0), NULL);
    for (int level = 0; level < 256; level++)
        assert_near(scene.shadings.items[level].color.x,
                    (float)linear_from_srgb_channel(level / 255.0), 0);
    frame_scene_free(&scene);
    movie_context_free(&context);
    movie_fixture_free(movie);
    free(text.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bodies_with_no_time_samples_get_the_same_transforms),
        cmocka_unit_test(a_streamed_import_gives_the_same_instances),
        cmocka_unit_test(bodies_colours_follow_the_srgb_curve),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
