// The penalties' projections, and their derivatives as rank-one terms of the Newton matrix.
#include "physics/constraint/penalty.h"

// A row's Jacobian, for each of the two bodies.
typedef struct {
    Vec6 side[2];
} Jacobian;

static Vec3 block_of(const double *values) { return (Vec3){values[0], values[1], values[2]}; }

static void set_block(double *values, Vec3 block) { memcpy(values, &block, sizeof block); }

// Returns their load.
static double project_points(const Batch *batch, const double *penalties, double *impulses) {
    double load = 0;
    for (int k = 0; k < batch->point_count; k++)
        load += impulses[k] = project_point(batch->limits, penalties[k]);
    return load;
}

void penalties_project(const Batch *batch, const double *penalties, double *impulses) {
    double load = project_points(batch, penalties, impulses);
    int k = batch->point_count;
    set_block(impulses + k, real3_clamp_length(block_of(penalties + k),
                                               friction_limit(batch, batch->limits, load)));
    k += BLOCK_ROWS;
    if (batch->limits)
        set_block(impulses + k, project_angular(batch->limits, block_of(penalties + k), load));
}

void batch_speeds(const Batch *batch, const PackedBody *bodies, double *speeds) {
    BodyPair pair;
    batch_gather(batch, bodies, &pair);
    for (int k = 0; k < batch->row_count; k++)
        speeds[k] = vec3_dot(pair.velocity, row_direction(batch, k)) +
                    row_angular_speed(&batch->rows[k], &pair);
}

static Jacobian row_jacobian(const Batch *batch, const PackedBody *bodies, int k) {
    Vec3 direction = row_direction(batch, k), spin_a = batch->rows[k].a, spin_b = batch->rows[k].b;
    Vec3 a = vec3_scale(direction, bodies[*batch->a].scale),
         b = vec3_scale(direction, bodies[*batch->b].scale);
    return (Jacobian){{{{-a.x, -a.y, -a.z, -spin_a.x, -spin_a.y, -spin_a.z}},
                       {{b.x, b.y, b.z, spin_b.x, spin_b.y, spin_b.z}}}};
}

static void jacobian_add(Jacobian *restrict sum, const Jacobian *term, double scale) {
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < BLOCK_DIM; i++)
            sum->side[side].at[i] += scale * term->side[side].at[i];
}

void batch_add_impulses(const Batch *batch, const PackedBody *bodies, size_t body_count,
                        const double *impulses, Vec6 *momenta) {
    Jacobian sum = {0};
    for (int k = 0; k < batch->row_count; k++) {
        if (impulses[k] == 0)
            continue;
        Jacobian row = row_jacobian(batch, bodies, k);
        jacobian_add(&sum, &row, impulses[k]);
    }
    for (int side = 0; side < 2; side++) {
        uint32_t body = side ? *batch->b : *batch->a;
        for (int i = 0; i < BLOCK_DIM && body < body_count; i++)
            momenta[body].at[i] += sum.side[side].at[i];
    }
}

// A constraint's part of the matrix.
typedef struct {
    Mat6 *blocks[2][2]; // NULL for a fixed body
    Jacobian rows[MAX_ROWS];
    Jacobian per_load; // what the impulses that are at their limits gain from more load
} MatrixPart;

// The impulse `response` comes in answer to a velocity along `measured`.
static void add_term(const MatrixPart *part, const Jacobian *response, const Jacobian *measured,
                     double gain) {
    for (int entry = 0; entry < 4 && gain != 0; entry++) {
        Mat6 *restrict block = part->blocks[entry / 2][entry % 2];
        Vec6 left = response->side[entry / 2], right = measured->side[entry % 2];
        for (int i = 0; block && i < BLOCK_DIM; i++)
            for (int j = 0; j < BLOCK_DIM; j++)
                block->at[i][j] += gain * left.at[i] * right.at[j];
    }
}

// For `count` rows whose impulse lies in a ball. One that sticks resists in every direction, and
// one that slips resists only a change of direction.
static void add_ball_terms(MatrixPart *part, int first, int count, const double *penalties,
                           double limit, double friction, double gain) {
    double squared = 0;
    for (int k = first; k < first + count; k++)
        squared += penalties[k] * penalties[k];
    double length = sqrt(squared);
    if (length > limit) {
        Jacobian slip = {0};
        for (int k = first; k < first + count; k++)
            jacobian_add(&slip, &part->rows[k], penalties[k] / length);
        jacobian_add(&part->per_load, &slip, friction);
        gain *= limit / length;
        add_term(part, &slip, &slip, -gain);
    }
    for (int k = first; k < first + count && limit > 0; k++)
        add_term(part, &part->rows[k], &part->rows[k], gain);
}

static void add_angular_terms(MatrixPart *part, const Batch *batch, const double *penalties,
                              double load, double stiffness) {
    const RowLimits *limits = batch->limits;
    int first = batch->point_count + BLOCK_ROWS, spin = first + 2;
    add_ball_terms(part, first, 2, penalties, limits->roll + limits->rolling * load,
                   limits->rolling, stiffness * batch->rows[first].mass);
    double spinning = limits->spinning * load;
    if (penalties[spin] > limits->spin_low - spinning &&
        penalties[spin] < limits->spin_high + spinning)
        add_term(part, &part->rows[spin], &part->rows[spin], stiffness * batch->rows[spin].mass);
    else
        jacobian_add(&part->per_load, &part->rows[spin],
                     copysign(limits->spinning, penalties[spin]));
}

void penalties_add_to_matrix(const Batch *batch, const PackedBody *bodies, const double *penalties,
                             double stiffness, BlockMatrix *matrix) {
    double impulses[MANIFOLD_MAX_POINTS], load = project_points(batch, penalties, impulses);
    const RowLimits *limits = batch->limits;
    if (load == 0 && !limits)
        return;
    MatrixPart part;
    part.per_load = (Jacobian){0};
    const uint32_t slots[2] = {*batch->a, *batch->b};
    for (int entry = 0; entry < 4; entry++) {
        uint32_t row = slots[entry / 2], column = slots[entry % 2];
        part.blocks[entry / 2][entry % 2] = row < matrix->size && column < matrix->size
                                                ? block_matrix_at(matrix, row, column)
                                                : NULL;
    }
    for (int k = 0; k < batch->row_count; k++)
        part.rows[k] = row_jacobian(batch, bodies, k);
    int points = batch->point_count;
    add_ball_terms(&part, points, BLOCK_ROWS, penalties, friction_limit(batch, limits, load),
                   batch->friction, stiffness * batch->rows[points].mass);
    if (limits)
        add_angular_terms(&part, batch, penalties, load, stiffness);
    for (int k = 0; k < points; k++) {
        if (!(penalties[k] > (limits ? limits->low : 0) && impulses[k] == penalties[k]))
            continue;
        Jacobian response = part.per_load;
        jacobian_add(&response, &part.rows[k], 1);
        add_term(&part, &response, &part.rows[k], stiffness * batch->rows[k].mass);
    }
}
