// The shadow and caustic of a glass ball at default quality, against the laws of Snell and Fresnel
// worked out here in doubles.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

// The ball has a radius of 1 m, above the origin. The floor is dark, so that the focus is below
// white and little light comes back from the ball.
#define FLOOR_ALBEDO 0.004

typedef enum { SUN, BULB, PANEL, GLOWING_BALL } LightType;

typedef struct {
    LightType type;
    int pixels;
    double size;   // the sun's diameter in degrees; or a radius or half width, m
    double tilt;   // of the light from straight above the ball, degrees
    double height; // of the ball's centre, m
    double ior;
    double view; // the width of floor that is seen, m
} Case;

#define LIGHT_DISTANCE 6.0

static Vec3 light_axis(const Case *c) {
    return (Vec3){-sin(c->tilt * PI / 180), cos(c->tilt * PI / 180), 0};
}

static Vec3 light_centre(const Case *c) {
    return vec3_add_scaled((Vec3){0, c->height, 0}, light_axis(c), LIGHT_DISTANCE);
}

static double view_centre(const Case *c) { return c->height * tan(c->tilt * PI / 180); }

static double halton(int index, int base) {
    double sum = 0;
    for (double digit = 1.0 / base; index; index /= base, digit /= base)
        sum += digit * (index % base);
    return sum;
}

// Toward a point of the light, with the irradiance that it gives. That is about 1 at the ball.
static Vec3 sample_light(const Case *c, Vec3 point, double u, double v, double *irradiance) {
    Vec3 axis = light_axis(c), offset = vec3_sub(light_centre(c), point);
    if (c->type == PANEL) {
        offset = vec3_add_scaled(offset, (Vec3){axis.y, -axis.x, 0}, c->size * (2 * u - 1));
        offset.z += c->size * (2 * v - 1);
    }
    double distance = vec3_length(offset);
    *irradiance = c->type == SUN ? 1 : pow(LIGHT_DISTANCE / distance, 2);
    offset = c->type == SUN ? axis : vec3_normalize(offset);
    if (c->type == PANEL) {
        *irradiance *= vec3_dot(offset, axis);
        return offset;
    }
    double sine = sqrt(u) * (c->type == SUN ? sin(c->size * PI / 360) : c->size / distance);
    Vec3 across = vec3_perpendicular(offset);
    Vec3 sideways = vec3_add_scaled(vec3_scale(across, cos(2 * PI * v)), vec3_cross(offset, across),
                                    sin(2 * PI * v));
    return vec3_add_scaled(vec3_scale(offset, sqrt(1 - sine * sine)), sideways, sine);
}

static double fresnel(double cos_i, double cos_t, double ior) {
    return (pow((cos_i - ior * cos_t) / (cos_i + ior * cos_t), 2) +
            pow((ior * cos_i - cos_t) / (ior * cos_i + cos_t), 2)) /
           2;
}

// `from` is relative to the ball's centre.
static void land(const Case *c, Vec3 from, Vec3 direction, double flux, double *floor_light) {
    if (direction.y >= 0)
        return;
    Vec3 point = vec3_add_scaled(from, direction, -(from.y + c->height) / direction.y);
    double pixel = c->view / c->pixels;
    double x = (point.x - view_centre(c)) / pixel + c->pixels / 2.0,
           y = point.z / pixel + c->pixels / 2.0;
    if (x >= 0 && x < c->pixels && y >= 0 && y < c->pixels)
        floor_light[(int)y * c->pixels + (int)x] += flux / (pixel * pixel);
}

// Inside a ball, every bounce has the same angles.
static void pass_ball(const Case *c, Vec3 normal, Vec3 direction, double flux,
                      double *floor_light) {
    double cos_i = -vec3_dot(normal, direction),
           cos_t = sqrt(1 - (1 - cos_i * cos_i) / (c->ior * c->ior));
    double reflectance = fresnel(cos_i, cos_t, c->ior);
    land(c, normal, vec3_add_scaled(direction, normal, 2 * cos_i), flux * reflectance, floor_light);
    direction = vec3_add_scaled(vec3_scale(direction, 1 / c->ior), normal, cos_i / c->ior - cos_t);
    flux *= (1 - reflectance) * (1 - reflectance);
    for (int bounce = 0; bounce < 4; bounce++, flux *= reflectance) {
        normal = vec3_add_scaled(normal, direction, 2 * cos_t);
        land(c, normal,
             vec3_add_scaled(vec3_scale(direction, c->ior), normal, cos_i - c->ior * cos_t), flux,
             floor_light);
        direction = vec3_add_scaled(direction, normal, -2 * cos_t);
    }
}

static void add_caustic(const Case *c, double *floor_light) {
    enum { RAYS = 400000 };
    for (int i = 1; i <= RAYS; i++) {
        double y = 2 * halton(i, 2) - 1, turn = 2 * PI * halton(i, 3), ring = sqrt(1 - y * y),
               irradiance;
        Vec3 normal = {ring * cos(turn), y, ring * sin(turn)};
        Vec3 to_light = sample_light(c, (Vec3){normal.x, y + c->height, normal.z}, halton(i, 5),
                                     halton(i, 7), &irradiance);
        double cosine = vec3_dot(normal, to_light);
        if (cosine > 0)
            pass_ball(c, normal, vec3_negate(to_light), irradiance * cosine * 4 * PI / RAYS,
                      floor_light);
    }
}

static double direct_light(const Case *c, int x, int y) {
    enum { RAYS = 16 };
    double sum = 0, pixel = c->view / c->pixels;
    for (int i = 1; i <= RAYS; i++) {
        Vec3 point = {view_centre(c) + (x + halton(i, 5)) * pixel - c->view / 2, 0,
                      (y + halton(i, 7)) * pixel - c->view / 2};
        double irradiance;
        Vec3 to_light = sample_light(c, point, halton(i, 2), halton(i, 3), &irradiance);
        if (vec3_length(vec3_reject(vec3_sub((Vec3){0, c->height, 0}, point), to_light)) > 1)
            sum += irradiance * to_light.y / RAYS;
    }
    return sum;
}

// Near the shadow's edge, a few rays tell the lit share of a pixel only roughly, as for any body.
static double shadow_contrast(const Case *c, int x, int y) {
    return fmax(fabs(direct_light(c, x + 1, y) - direct_light(c, x - 1, y)),
                fabs(direct_light(c, x, y + 1) - direct_light(c, x, y - 1)));
}

// The camera looks down from just above the floor.
static Image draw_case(const Case *c) {
    Vec3 axis = light_axis(c), at = light_centre(c);
    double intensity = LIGHT_DISTANCE * LIGHT_DISTANCE;
    char *light =
        c->type == SUN ? json_text("{'direction': %v, 'angle': %g, 'intensity': 1}", -axis.x,
                                   -axis.y, 0.0, c->size)
        : c->type == BULB
            ? json_text("{'type': 'point', 'position': %v, 'radius': %g, 'intensity': %g}", at.x,
                        at.y, at.z, c->size, intensity)
        : c->type == PANEL ? json_text("{'type': 'area', 'position': %v, 'look_at': [0, %g, 0], "
                                       "'width': %g, 'intensity': %g}",
                                       at.x, at.y, at.z, c->height, 2 * c->size, intensity)
                           : json_text(", {'radius': %g, 'position': %v, 'material': {'color': "
                                       "'#ffffff', 'emission': %g}}",
                                       c->size, at.x, at.y, at.z, intensity / (c->size * c->size));
    double grey = srgb_of(FLOOR_ALBEDO);
    Image image = draw(json_text(
        "{'render': {'width': %d, 'height': %d, 'tone': 'none', 'bits': 16}, " BLACK_SKY
        ", 'lights': [%s],"
        " 'camera': {'position': [%g, 0.05, 0], 'look_at': [%g, 0, 0], 'up': [0, 0, -1], "
        "'projection': 'orthographic', 'view_height': %g},"
        " 'bodies': [{'shape': 'plane', 'material': {'color': %v}},"
        " {'radius': 1, 'position': [0, %g, 0], 'material': {'color': '#ffffff', 'transmission': "
        "1, 'ior': %g}}%s]}",
        c->pixels, c->pixels, c->type == GLOWING_BALL ? "" : light, view_centre(c), view_centre(c),
        c->view, grey, grey, grey, c->height, c->ior, c->type == GLOWING_BALL ? light : ""));
    free(light);
    return image;
}

static void the_floor_is_lit_as_fresnel_says(void **unused) {
    static const Case CASES[] = {
        {SUN, 96, 0, 0, 1.1, 1.5, 3},           {SUN, 96, 3, 0, 1.1, 1.5, 3},
        {SUN, 96, 3, 0, 1.5, 1.5, 3},           {SUN, 64, 3, 0, 1.5, 1.5, 6},
        {SUN, 64, 0, 0, 2.5, 1.5, 4},           {SUN, 48, 0.5, 0, 5, 1.5, 6},
        {SUN, 160, 3, 45, 1.1, 1.5, 5},         {SUN, 96, 1, 57, 1.1, 1.5, 8},
        {SUN, 64, 10, 30, 2, 1.33, 4},          {BULB, 64, 0, 20, 3, 1.5, 5},
        {BULB, 64, 0.3, 0, 1.8, 1.5, 4},        {PANEL, 96, 0.5, 35, 1.5, 1.5, 5},
        {GLOWING_BALL, 64, 0.4, 25, 2, 1.5, 4},
    };
    for (const Case *c = CASES; c < CASES + COUNT_OF(CASES); c++) {
        double *expected = memory_new((size_t)c->pixels * (size_t)c->pixels, sizeof *expected);
        add_caustic(c, expected);
        Image image = draw_case(c);
        double peak = 0, worst = 0, total = 0, drawn_total = 0;
        for (int i = 0; i < c->pixels * c->pixels; i++) {
            int x = i % c->pixels, y = i / c->pixels;
            double direct = direct_light(c, x, y);
            double light = expected[i] + direct, drawn = light_at(&image, x, y).y / FLOOR_ALBEDO;
            double slack = shadow_contrast(c, x, y) / 2;
            peak = fmax(peak, light);
            worst = fmax(worst, fabs(drawn - light) - slack);
            total += light;
            drawn_total += drawn;
        }
        check(worst < 0.1 * peak, "case %td: off by %.3f of the peak", c - CASES, worst / peak);
        assert_near(drawn_total / total, 1, 0.015);
        free(expected);
        image_free(&image);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_floor_is_lit_as_fresnel_says)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
