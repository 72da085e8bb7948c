// Fits the path guide's quads to pilot rays, one quad at a time, by random search and hill
// climbing. The objective is the estimator's second moment. Each lane scores one candidate.
#include "core/base/cpu.h"
#include "core/math/random.h"
#include "render/guiding/kernels/guide_sample.h"

enum { CANDIDATES = 16, SEED_ROUNDS = 4, CLIMB_ROUNDS = 20, PLANE_TRIES = 48 };

// A quad must cover this many bright rays, and remove this share of the second moment, over the
// square root of the number of rays. Less could be chance.
#define MIN_HITS 3.0f
#define MIN_GAIN 1.3f
#define BRIGHT_CONTRAST 1.5f

// n rays fall short of a region's edges by about 2 / n of its size. So a quad grows by the first of
// these over n, and by the second.
#define PADDING 4.0
#define MIN_PADDING 0.06

GuideFitKernel KERNEL_VARIANT(guide_fit);

typedef struct {
    GuideQuad quad;
    float moment, hits;
} Scored;

// For one ray: the odds of some quads, and their pdfs times those odds over the cosine lobe's.
typedef struct {
    float odds, density;
} Terms;

typedef struct {
    const GuideRays *rays;
    Random random;
    Terms terms[MAX_GUIDE_QUADS][MAX_GUIDE_RAYS];
    Terms others[MAX_GUIDE_RAYS]; // of the cosine lobe, and all quads but the one being fitted
    float moment;                 // with those alone
} Fit;

static GuideQuad quad_from(Vec3 centre, Vec3 normal, Vec3 first, Vec3 second, double strength) {
    double determinant = vec3_dot(vec3_cross(first, second), normal);
    return (GuideQuad){float3_from(centre),
                       float3_from(normal),
                       {float3_from(first), float3_from(second)},
                       {float3_from(vec3_scale(vec3_cross(second, normal), 1 / determinant)),
                        float3_from(vec3_scale(vec3_cross(normal, first), 1 / determinant))},
                       (float)(4 * fabs(determinant)),
                       (float)strength};
}

KERNEL_INLINE Real2 ray_terms(const QuadLanes *quad, const GuideRay *ray) {
    Real3 origin = real3_from_float3(ray->origin);
    double cosine = vec3_dot(vec3_from(ray->normal), vec3_from(ray->direction));
    Real odds = quad_odds(quad, origin, real3_from_float3(ray->normal));
    Real pdf = quad_pdf(quad, origin, real3_from_float3(ray->direction));
    return (Real2){
        odds, real_where(real_positive(odds), odds * pdf * (float)(PI / scalar_max(cosine, 1e-3)))};
}

// Of LANES candidates.
static void score(const Fit *fit, Scored *candidates) {
    QuadLanes quads;
    _Static_assert(sizeof quads == LANES * sizeof(GuideQuad), "the members match");
    for (size_t field = 0; field < sizeof(GuideQuad) / sizeof(float); field++)
        for (size_t lane = 0; lane < LANES; lane++)
            memcpy((float *)&quads + field * LANES + lane,
                   (const float *)&candidates[lane].quad + field, sizeof(float));
    Real moment = real_splat(0), hits = real_splat(0);
    for (int i = 0; i < fit->rays->count; i++) {
        const GuideRay *ray = &fit->rays->items[i];
        Real2 terms = ray_terms(&quads, ray);
        moment +=
            ray->moment * (fit->others[i].odds + terms.x) / (fit->others[i].density + terms.y);
        hits += real_where(real_less(terms.x, terms.y),
                           real_splat(ray->contrast > BRIGHT_CONTRAST ? 1 : 0));
    }
    for (int lane = 0; lane < LANES; lane++) {
        candidates[lane].moment = hits[lane] >= MIN_HITS ? moment[lane] : REAL_FAR;
        candidates[lane].hits = hits[lane];
    }
}

static void keep_best(const Fit *fit, Scored candidates[CANDIDATES], Scored *best) {
    for (int first = 0; first < CANDIDATES; first += LANES)
        score(fit, candidates + first);
    for (int k = 0; k < CANDIDATES; k++)
        if (candidates[k].moment < best->moment)
            *best = candidates[k];
}

static void store_terms(Fit *fit, const PathGuide *guide, int index) {
    QuadLanes quad = quad_broadcast(&guide->quads[index]);
    for (int i = 0; i < fit->rays->count; i++) {
        Real2 terms = ray_terms(&quad, &fit->rays->items[i]);
        fit->terms[index][i] = (Terms){terms.x[0], terms.y[0]};
    }
}

static void leave_out(Fit *fit, const PathGuide *guide, int index) {
    fit->moment = 0;
    for (int i = 0; i < fit->rays->count; i++) {
        Terms sum = {1, 1};
        for (int k = 0; k < guide->count; k++)
            if (k != index)
                sum = (Terms){sum.odds + fit->terms[k][i].odds,
                              sum.density + fit->terms[k][i].density};
        fit->others[i] = sum;
        fit->moment += fit->rays->items[i].moment * sum.odds / sum.density;
    }
}

// In proportion to what it adds to the second moment.
static const GuideRay *pick_noisy_ray(Fit *fit) {
    float rest = (float)random_uniform(&fit->random, 0, (double)fit->moment);
    int i = 0;
    for (; i < fit->rays->count - 1; i++) {
        rest -= fit->rays->items[i].moment * fit->others[i].odds / fit->others[i].density;
        if (rest < 0)
            break;
    }
    return &fit->rays->items[i];
}

static const GuideRay *pick_any_ray(Fit *fit) {
    return &fit->rays->items[(int)random_uniform(&fit->random, 0, fit->rays->count)];
}

// Where a ray crosses a plane.
typedef struct {
    double distance; // along the ray, m; 0 for nowhere
    Vec3 normal;
} Crossing;

// A window or door lies in the plane of the wall around it, on which other rays start.
static Crossing cross_a_wall(Fit *fit, const GuideRay *ray) {
    for (int k = 0; k < PLANE_TRIES; k++) {
        const GuideRay *other = pick_any_ray(fit);
        Vec3 offset = vec3_sub(vec3_from(other->origin), vec3_from(ray->origin)),
             normal = vec3_from(other->normal);
        double distance = vec3_dot(offset, normal) / vec3_dot(vec3_from(ray->direction), normal);
        if (distance > 1e-3 * vec3_length(offset) && distance < 0.99 * (double)ray->length &&
            distance < 10 * vec3_length(offset))
            return (Crossing){distance, normal};
    }
    return (Crossing){0};
}

// The mouth of a lamp shade is a little before the ray's end, and is parallel to some surface.
static Crossing cross_a_mouth(Fit *fit, const GuideRay *ray) {
    double distance = (double)ray->length * random_uniform(&fit->random, 0.8, 1);
    return (Crossing){distance, vec3_from(pick_any_ray(fit)->normal)};
}

// A square on a noisy ray, where that ends or passes an opening.
static GuideQuad seed_quad(Fit *fit, int kind) {
    const GuideRay *ray = pick_noisy_ray(fit);
    Vec3 direction = vec3_from(ray->direction);
    Crossing crossing = {(double)ray->length, vec3_from(ray->end_normal)};
    if (kind == 0 || vec3_is_zero(crossing.normal))
        crossing = cross_a_wall(fit, ray);
    else if (kind == 1)
        crossing = cross_a_mouth(fit, ray);
    if (crossing.distance == 0)
        return (GuideQuad){0};
    Vec3 normal = vec3_scale(crossing.normal, vec3_dot(crossing.normal, direction) > 0 ? -1 : 1);
    double size = random_uniform(&fit->random, 0.15, 0.7);
    Vec3 edge = vec3_scale(vec3_perpendicular(normal), crossing.distance * size * size);
    return quad_from(vec3_add_scaled(vec3_from(ray->origin), direction, crossing.distance), normal,
                     edge, vec3_cross(normal, edge), 0.5 * (double)ray->contrast);
}

// Moves one side, shears, turns, lifts, or changes the strength.
static GuideQuad mutate(Random *random, const GuideQuad *quad, double range) {
    int kind = (int)random_uniform(random, 0, 12), axis = kind % 2;
    double step = random_uniform(random, -range, range), strength = (double)quad->strength;
    Vec3 centre = vec3_from(quad->centre), normal = vec3_from(quad->normal),
         edge = vec3_from(quad->edges[axis]), other = vec3_from(quad->edges[1 - axis]);
    if (kind < 6) {
        double side = random_uniform(random, 0, 1) < 0.5 ? -1 : 1;
        centre = vec3_add_scaled(centre, edge, side * step);
        edge = vec3_scale(edge, 1 + step);
    } else if (kind < 8) {
        edge = vec3_add_scaled(edge, other, step);
    } else if (kind == 8) {
        edge = vec3_add_scaled(edge, vec3_cross(normal, edge), step);
        other = vec3_add_scaled(other, vec3_cross(normal, other), step);
    } else if (kind == 9) {
        centre = vec3_add_scaled(centre, normal, 0.25 * step * sqrt((double)quad->area));
    } else {
        strength *= (1 + step) * (1 + step);
    }
    return quad_from(centre, normal, edge, other, strength);
}

// The first candidate is the best so far, which may not have been scored yet.
static void climb(Fit *fit, Scored *best) {
    for (int round = 0; round < CLIMB_ROUNDS; round++) {
        double range = 0.5 - 0.4 * round / CLIMB_ROUNDS;
        Scored candidates[CANDIDATES] = {*best};
        for (int k = 1; k < CANDIDATES; k++) {
            candidates[k].quad = mutate(&fit->random, &best->quad, range);
            if (k % 2)
                candidates[k].quad = mutate(&fit->random, &candidates[k].quad, range);
        }
        keep_best(fit, candidates, best);
    }
}

static bool is_worthwhile(const Fit *fit, const Scored *scored) {
    return scored->moment < (1 - MIN_GAIN / sqrtf((float)fit->rays->count)) * fit->moment;
}

static bool add_quad(Fit *fit, PathGuide *guide) {
    leave_out(fit, guide, guide->count);
    Scored best = {.moment = fit->moment};
    for (int round = 0; round < SEED_ROUNDS; round++) {
        Scored candidates[CANDIDATES];
        for (int k = 0; k < CANDIDATES; k++)
            candidates[k].quad = seed_quad(fit, k % 3);
        keep_best(fit, candidates, &best);
    }
    if (best.hits > 0)
        climb(fit, &best);
    if (!is_worthwhile(fit, &best))
        return false;
    guide->quads[guide->count] = best.quad;
    store_terms(fit, guide, guide->count++);
    return true;
}

static GuideQuad padded(const Scored *scored) {
    const GuideQuad *quad = &scored->quad;
    double growth = 1 + MIN_PADDING + PADDING / (double)scored->hits;
    return quad_from(vec3_from(quad->centre), vec3_from(quad->normal),
                     vec3_scale(vec3_from(quad->edges[0]), growth),
                     vec3_scale(vec3_from(quad->edges[1]), growth),
                     (double)quad->strength / growth);
}

// Fits each quad again with the others in place, and drops those that they make needless.
static void refit_quads(Fit *fit, PathGuide *guide) {
    for (int k = guide->count - 1; k >= 0; k--) {
        leave_out(fit, guide, k);
        Scored best = {guide->quads[k], REAL_FAR};
        climb(fit, &best);
        guide->quads[k] = is_worthwhile(fit, &best) ? padded(&best) : guide->quads[--guide->count];
        store_terms(fit, guide, k);
    }
}

void KERNEL_VARIANT(guide_fit)(PathGuide *guide, const GuideRays *rays) {
    Fit fit = {rays, {(uint64_t)guide->count}};
    for (int k = 0; k < guide->count; k++)
        store_terms(&fit, guide, k);
    for (bool added = rays->count > 0; added && guide->count < MAX_GUIDE_QUADS;)
        added = add_quad(&fit, guide);
    refit_quads(&fit, guide);
}
