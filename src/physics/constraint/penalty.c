// The penalties' generalised Jacobian, as rank-one terms of the Newton matrix.
#include "physics/constraint/penalty.h"

Penalty penalty_create(const ConstraintRow *row, const ProblemBody *bodies, double stiffness) {
    Vec3 velocity = row_velocity(row, bodies);
    double error = vec3_dot(velocity, row->normal) - row->target_speed;
    Vec3 stepped = vec3_add_scaled(row->impulse, velocity, -stiffness * row->tangent_mass);
    return (Penalty){
        .normal = vec3_dot(row->impulse, row->normal) - stiffness * row->normal_mass * error,
        .tangent = vec3_reject(stepped, row->normal),
    };
}

// One term of the matrix: the impulse in response to a velocity along some direction. Each is given
// as the wrenches on the row's two bodies.
typedef struct {
    Vec6 response[2], jacobian[2];
} RankOneTerm;

static RankOneTerm make_term(const ConstraintRow *row, Vec3 response, const ConstraintRow *measured,
                             Vec3 direction) {
    return (RankOneTerm){
        {vec6_from_twist(row_wrench(row, row->arm_a, vec3_negate(response))),
         vec6_from_twist(row_wrench(row, row->arm_b, response))},
        {vec6_from_twist(row_wrench(measured, measured->arm_a, vec3_negate(direction))),
         vec6_from_twist(row_wrench(measured, measured->arm_b, direction))}};
}

// In the tangent plane, a penalty that sticks resists in every direction, and one that slips
// resists only a change of direction. Like the next two, it returns the number of terms.
static int tangent_terms(const Penalty *penalty, const ConstraintRow *row, double stiffness,
                         double limit, RankOneTerm *terms) {
    double length = vec3_length(penalty->tangent), gain = stiffness * row->tangent_mass;
    if (length > limit) {
        Vec3 side = vec3_cross(row->normal, vec3_scale(penalty->tangent, 1 / length));
        terms[0] = make_term(row, vec3_scale(side, gain * limit / length), row, side);
        return 1;
    }
    if (limit <= 0)
        return 0;
    Vec3 first = vec3_perpendicular(row->normal), second = vec3_cross(row->normal, first);
    terms[0] = make_term(row, vec3_scale(first, gain), row, first);
    terms[1] = make_term(row, vec3_scale(second, gain), row, second);
    return 2;
}

static int joint_terms(const Penalty *penalty, const ConstraintRow *row, double stiffness,
                       RankOneTerm *terms) {
    int count = 0;
    if (penalty->normal > row->limits->low && penalty->normal < row->limits->high)
        terms[count++] =
            make_term(row, vec3_scale(row->normal, stiffness * row->normal_mass), row, row->normal);
    return count + tangent_terms(penalty, row, stiffness, row->limits->tangent, terms + count);
}

// The impulse of a contact that slips follows its load.
static int row_terms(const Penalty *penalty, const ConstraintRow *row, double stiffness,
                     RankOneTerm *terms) {
    if (row->limits)
        return joint_terms(penalty, row, stiffness, terms);
    double load = penalty_load(penalty, row, 0), limit = row->friction * load;
    if (load == 0)
        return 0;
    int count = 0;
    double length = vec3_length(penalty->tangent);
    Vec3 per_load = row->normal;
    if (row->is_angular && fabs(penalty->normal) < row->spin_friction * load) {
        per_load = vec3_splat(0);
        terms[count++] =
            make_term(row, vec3_scale(row->normal, stiffness * row->normal_mass), row, row->normal);
    } else if (row->is_angular) {
        per_load = vec3_scale(row->normal, copysign(row->spin_friction, penalty->normal));
    }
    if (length > limit)
        per_load =
            vec3_add_scaled(per_load, vec3_scale(penalty->tangent, 1 / length), row->friction);
    count += tangent_terms(penalty, row, stiffness, limit, terms + count);
    const ConstraintRow *point = row - row->is_angular;
    terms[count++] =
        make_term(row, vec3_scale(per_load, stiffness * point->normal_mass), point, point->normal);
    return count;
}

static void add_outer_product(Mat6 *restrict block, const Vec6 *left, const Vec6 *right) {
    for (int i = 0; i < BLOCK_DIM; i++)
        for (int j = 0; j < BLOCK_DIM; j++)
            block->at[i][j] += left->at[i] * right->at[j];
}

void penalty_add_to_matrix(const Penalty *penalty, const ConstraintRow *row, double stiffness,
                           BlockMatrix *matrix) {
    RankOneTerm terms[4];
    int count = row_terms(penalty, row, stiffness, terms);
    const uint32_t ends[2] = {row->a, row->b};
    for (int block_row = 0; block_row < 2; block_row++) {
        for (int column = 0; column < 2; column++) {
            if (!count || !ends[block_row] || !ends[column])
                continue;
            Mat6 *block = block_matrix_at(matrix, ends[block_row] - 1, ends[column] - 1);
            for (const RankOneTerm *term = terms; term < terms + count; term++)
                add_outer_product(block, &term->response[block_row], &term->jacobian[column]);
        }
    }
}
