#include "draw/line_colors.h"

#include "core/math/srgb.h"
#include "core/model/optional.h"

// As WCAG defines it. The palette's palest has about this on white.
#define MIN_CONTRAST 2.2

// In sRGB: thin lines that are nearer than this look alike, and a colour this near grey is one.
#define MIN_DISTANCE 0.2

enum { MAX_SHADES = 3 };

static double contrast(Vec3 a, Vec3 b) {
    const Vec3 weights = {0.2126, 0.7152, 0.0722};
    double one = vec3_dot(linear_from_srgb(a), weights) + 0.05,
           other = vec3_dot(linear_from_srgb(b), weights) + 0.05;
    return scalar_max(one / other, other / one);
}

static Vec3 opposite_of(Vec3 background) { return vec3_splat(background.y < 0.5); }

static Vec3 make_readable(Vec3 color, Vec3 background) {
    color = vec3_min(vec3_max(color, vec3_splat(0)), vec3_splat(1));
    for (int step = 0; step < 40 && contrast(color, background) < MIN_CONTRAST; step++)
        color = vec3_lerp(color, opposite_of(background), 0.04);
    return color;
}

static bool look_alike(Vec3 a, Vec3 b) { return vec3_distance(a, b) < MIN_DISTANCE; }

static size_t count_alike(const Vec3 *colors, size_t count, Vec3 color) {
    size_t alike = 0;
    for (size_t i = 0; i < count; i++)
        alike += look_alike(colors[i], color);
    return alike;
}

static bool is_grey(Vec3 color) {
    return vec3_max_component(color) + vec3_max_component(vec3_negate(color)) < MIN_DISTANCE;
}

// The second shade goes toward whichever of the foreground and background has more room.
static Vec3 shade(Vec3 color, size_t number, Vec3 background) {
    bool is_strong = contrast(color, background) > 7;
    bool has_room = contrast(color, background) > 3.5;
    if (!number)
        return color;
    if (number == 1 ? is_strong : has_room && !is_strong)
        return make_readable(vec3_lerp(color, background, 0.4), background);
    return vec3_lerp(color, opposite_of(background), number == 1 ? 0.45 : 0.75);
}

void line_colors_choose(Vec3 *colors, size_t count, Vec3 background) {
    Vec3 *wanted = memory_new(count, sizeof *wanted);
    for (size_t i = 0; i < count; i++)
        wanted[i] = vec3_is_given(colors[i]) ? make_readable(colors[i], background) : colors[i];
    for (size_t i = 0; i < count; i++) {
        size_t alike = count_alike(wanted, count, wanted[i]);
        bool keeps = alike == 1 || (alike > 1 && alike <= MAX_SHADES && !is_grey(wanted[i]));
        colors[i] = keeps ? shade(wanted[i], count_alike(wanted, i, wanted[i]), background)
                          : vec3_splat(NAN);
    }
    // The palette skips the colours that are taken, while it has others.
    memcpy(wanted, colors, count * sizeof *wanted);
    for (size_t i = 0, next = 0; i < count; i++) {
        if (vec3_is_given(colors[i]))
            continue;
        while (next < SERIES_COLORS && count_alike(wanted, count, pen_series_color(next)))
            next++;
        colors[i] = pen_series_color(next++);
    }
    free(wanted);
}
