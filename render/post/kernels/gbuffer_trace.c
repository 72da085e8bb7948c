// The kernels of sounding.h.
#include "render/post/gbuffer.h"

#include "render/accel/kernels/trace_grid.h"
#include "render/integrators/kernels/light_sampling.h"
#include "render/scene/kernels/camera.h"

// Every pixel gets the first few rays toward each light. If any is stopped, it gets them all.
enum { SCOUT_RAYS = 8, SHADE_RAYS = 64 };

// A sharp shadow needs rays only to smooth its edge, which is where the first few disagree.
enum { SHARP_SCOUT_RAYS = 4, SHARP_SHADE_RAYS = 16 };

// A body hides the sky from the ground up to this share of half the view's height away.
#define SKY_REACH 0.7f

SoundingKernel THIS_BUILD(sound_raster);
ShadeKernel THIS_BUILD(shade_planes);

KERNEL_INLINE Real middle_of(Ints sample, int fineness, int pixels) {
    float last = (float)(pixels * fineness - 1);
    return (real_clamp(real_from_ints(sample), 0, last) + 0.5f) / (float)fineness;
}

static void sound_packet(const FrameScene *stage, Raster raster, int column, int row,
                         GBufferSample *soundings) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    Ints columns = packet_columns(column), rows = packet_rows(row);
    Real across = middle_of(columns + raster.left, raster.fineness, plan->width);
    Real down = middle_of(rows + raster.top, raster.fineness, plan->height);
    Ints x = ints_from_real(across), y = ints_from_real(down);
    Chances chances = {.pixel = {across - real_from_ints(x), down - real_from_ints(y)},
                       .time = {real_all(0.5f)}};
    Rays rays = camera_rays(stage, x, y, &chances);
    Hits hits = trace_from_camera(stage, &rays, x, y);
    Mask found = hits_found(&hits);
    Real slant = real3_dot(rays.direction, optics_at(stage, rays.time).forward);
    Real depth = real_select(real_less(hits.distance, real_all(REAL_FAR)), hits.distance * slant,
                             real_all(REAL_FAR));
    Real3 point = real3_of(0), normal = point;
    Real size = real_all(0);
    if (mask_any(found)) {
        Spots spots;
        Real distance = real_where(found, hits.distance), pixel = pixel_width(stage, distance);
        find_spots(stage, &rays, distance, hits.body, found, pixel, &spots);
        point = spots.point;
        normal = spots.normal;
        Mask plain =
            ints_less((Ints)spots.outfit.id, ints_all((int32_t)stage->render_scene->props.first));
        size =
            real_select(plain, real3_greatest(spots.placed.half), spots.placed.half.x); // or a cord
        size = real_where(mask_without(found, spots.outfit.endless), size / pixel);
    }
    for (int lane = 0; lane < LANES; lane++)
        if (columns[lane] < raster.width && rows[lane] < raster.height)
            soundings[rows[lane] * raster.width + columns[lane]] =
                (GBufferSample){hits.body[lane],
                                depth[lane],
                                {point.x[lane], point.y[lane], point.z[lane]},
                                {normal.x[lane], normal.y[lane], normal.z[lane]},
                                size[lane]};
}

void THIS_BUILD(sound_raster)(const FrameScene *stage, Raster raster, GBufferSample *soundings) {
    for (int row = 0; row < raster.height; row += PACKET_HEIGHT)
        for (int column = 0; column < raster.width; column += PACKET_WIDTH)
            sound_packet(stage, raster, column, row, soundings);
}

// Points of the planes, as if no body stood before them.
typedef struct {
    Rays from; // clear of the plane, along its normal
    Mask found;
    Dice dice;
} Footing;

static Footing footing_at(const FrameScene *stage, Ints x, Ints y, int sample) {
    Dice dice = dice_for(x, y, ints_all(sample), SHADE_RAYS, stage->render_scene->plan.seed);
    Chances chances = {.pixel = roll(dice, USE_PIXEL, 0)};
    if (stage->anything_moves)
        chances.time = roll(dice, USE_TIME, 0);
    if (stage->has_aperture)
        chances.lens = roll(dice, USE_LENS, 0);
    Rays rays = camera_rays(stage, x, y, &chances);
    Real nearest = real_all(REAL_FAR);
    Real3 normal = real3_all(float3_from(PLANE_NORMAL));
    for (size_t i = 0; i < stage->solid.planes.count; i++) {
        uint32_t handle = stage->solid.planes.items[i] & ~(unsigned)HANDLE_SLICED;
        Placed plane = placed_for_all(stage, SHAPE_PLANE, handle, rays.time);
        Real distance = distance_to(&plane, SHAPE_PLANE, &rays);
        normal = real3_select(real_less(distance, nearest), plane.axes.y, normal);
        nearest = real_min(distance, nearest);
    }
    Mask found = real_less(nearest, real_all(REAL_FAR));
    nearest = real_where(found, nearest);
    normal =
        real3_scale(normal, real_with_sign_of(real_all(1), -real3_dot(normal, rays.direction)));
    Real3 point = real3_add_scaled(rays.origin, rays.direction, nearest);
    Real clearance = STAGE_ROUNDING * (nearest + real3_greatest(real3_abs(point)));
    return (Footing){{real3_add_scaled(point, normal, clearance), normal, rays.time}, found, dice};
}

// Sums of the light that the planes would get with no bodies there, and of what is lost.
typedef struct {
    Real due, lost;
} Ledger;

static void add_lamp(const FrameScene *stage, const Lamp *lamp, const Footing *footing,
                     Ledger *ledger) {
    const Rays *from = &footing->from;
    Beam beam = stage->render_scene->plan.soft_shadows && lamp->size > 0
                    ? beam_from_lamp(lamp, from->origin, roll(footing->dice, USE_LIGHT, 0))
                    : beam_from_centre(lamp, from->origin);
    Real cosine = real3_dot(beam.direction, from->direction);
    Rays rays = {from->origin, beam.direction, from->time};
    Hits hits = hits_within(beam.reach, footing->found & beam.shines & real_positive(cosine));
    if (!lamp->passes_planes)
        try_planes(stage, &stage->solid, &rays, FIND_ANY, &hits);
    Mask lit = hits.searching;
    if (!mask_any(lit))
        return;
    Real due = real_where(lit, real3_sum(beam.light) * cosine);
    Real3 passed = trace_to_lamp(stage, lamp, &rays, beam.reach, &lit);
    ledger->due += due;
    ledger->lost += due * (1 - real_where(lit, real_below(real3_sum(passed) / 3, 1)));
}

// A ray's reach is random, so that a body's hold on the sky fades to nothing with distance.
static void add_sky(const FrameScene *stage, const Footing *footing, Ledger *ledger) {
    const RenderScene *render_scene = stage->render_scene;
    float reach =
        render_scene->plan.mode == MODE_PHONG
            ? render_scene->plan.occlusion_distance
            : SKY_REACH * (float)(render_scene->home.distance * render_scene->home.half_height);
    Real due = real_where(footing->found, real3_sum(real3_all(render_scene->heavens.ambient)));
    ledger->due += due;
    if (reach == 0)
        return;
    Axes axes = axes_about(footing->from.direction);
    Rays rays = footing->from;
    rays.direction = out_of_axes(&axes, by_cosine(roll(footing->dice, USE_BOUNCE, 0)));
    Mask clear = trace_clear(stage, &rays, footing->found,
                             reach * roll(footing->dice, USE_SURVIVAL, 0).x, true);
    ledger->lost += real_select(clear, real_all(0), due);
}

static bool has_sharp_shadows(const FrameScene *stage) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    return plan->mode == MODE_PHONG && !plan->soft_shadows && plan->occlusion_distance == 0 &&
           !stage->anything_moves && !stage->has_aperture;
}

static Real share_lost(Ledger ledger) { return ledger.lost / real_above(ledger.due, REAL_TINY); }

static Real shade_packet(const FrameScene *stage, Ints x, Ints y) {
    const float least_step = 0.002f;
    bool is_sharp = has_sharp_shadows(stage);
    int scouts = is_sharp ? SHARP_SCOUT_RAYS : SCOUT_RAYS;
    int most = is_sharp ? SHARP_SHADE_RAYS : SHADE_RAYS;
    Ledger ledger = {0};
    Real first = real_all(0);
    Mask wanted = mask_all();
    for (int sample = 0; sample < most && mask_any(wanted); sample++) {
        Footing footing = footing_at(stage, x, y, sample);
        footing.found &= wanted;
        if (mask_any(footing.found)) {
            for (size_t i = 0; i < stage->lamps.count; i++)
                add_lamp(stage, &stage->lamps.items[i], &footing, &ledger);
            add_sky(stage, &footing, &ledger);
        }
        if (sample == 0)
            first = share_lost(ledger);
        if (sample == scouts - 1)
            wanted = is_sharp
                         ? real_less(real_all(least_step), real_abs(share_lost(ledger) - first))
                         : real_positive(ledger.lost);
    }
    return share_lost(ledger);
}

void THIS_BUILD(shade_planes)(const FrameScene *stage, Raster raster, float *shade) {
    for (int row = 0; row < raster.height; row += PACKET_HEIGHT) {
        for (int column = 0; column < raster.width; column += PACKET_WIDTH) {
            Ints columns = packet_columns(column), rows = packet_rows(row);
            Real share = shade_packet(stage, columns + raster.left, rows + raster.top);
            for (int lane = 0; lane < LANES; lane++)
                if (columns[lane] < raster.width && rows[lane] < raster.height)
                    shade[rows[lane] * raster.width + columns[lane]] = share[lane];
        }
    }
}
