#include "physics/constraint/penalty.h"

Spring spring_create(const Row *row, const ProblemBody *bodies, double stiffness) {
    Vec3 velocity = row_velocity(row, bodies);
    double excess = vec3_dot(velocity, row->normal) - row->least_speed;
    Vec3 stepped = vec3_add_scaled(row->impulse, velocity, -stiffness * row->cross_mass);
    return (Spring){
        .along = vec3_dot(row->impulse, row->normal) - stiffness * row->normal_mass * excess,
        .across = vec3_across(stepped, row->normal),
    };
}

// One term of the matrix: the impulse that answers a velocity along some direction. Each is given
// as the wrenches on the row's two bodies.
typedef struct {
    BlockVector answer[2], probe[2];
} Term;

static Term term_of(const Row *row, Vec3 answer, const Row *probed, Vec3 direction) {
    return (Term){{block_vector_of(row_wrench(row, row->arm_a, vec3_negate(answer))),
                   block_vector_of(row_wrench(row, row->arm_b, answer))},
                  {block_vector_of(row_wrench(probed, probed->arm_a, vec3_negate(direction))),
                   block_vector_of(row_wrench(probed, probed->arm_b, direction))}};
}

// Across the normal, a spring that holds resists every way, and one that slips resists only a
// change of direction. Like the next two, it returns the number of terms.
static int find_cross_terms(const Spring *spring, const Row *row, double stiffness, double limit,
                            Term *terms) {
    double length = vec3_length(spring->across), firmness = stiffness * row->cross_mass;
    if (length > limit) {
        Vec3 side = vec3_cross(row->normal, vec3_scale(spring->across, 1 / length));
        terms[0] = term_of(row, vec3_scale(side, firmness * limit / length), row, side);
        return 1;
    }
    if (limit <= 0)
        return 0;
    Vec3 first = vec3_perpendicular(row->normal), second = vec3_cross(row->normal, first);
    terms[0] = term_of(row, vec3_scale(first, firmness), row, first);
    terms[1] = term_of(row, vec3_scale(second, firmness), row, second);
    return 2;
}

static int find_joint_terms(const Spring *spring, const Row *row, double stiffness, Term *terms) {
    int count = 0;
    if (spring->along > row->bounds->low && spring->along < row->bounds->high)
        terms[count++] =
            term_of(row, vec3_scale(row->normal, stiffness * row->normal_mass), row, row->normal);
    return count + find_cross_terms(spring, row, stiffness, row->bounds->across, terms + count);
}

// The impulse of a contact that slips follows its load.
static int find_terms(const Spring *spring, const Row *row, double stiffness, Term *terms) {
    if (row->bounds)
        return find_joint_terms(spring, row, stiffness, terms);
    double load = spring_load(spring, row, 0), limit = row->friction * load;
    if (load == 0)
        return 0;
    int count = 0;
    double length = vec3_length(spring->across);
    Vec3 per_load = row->normal;
    if (row->turns && fabs(spring->along) < row->twist * load) {
        per_load = vec3_all(0);
        terms[count++] =
            term_of(row, vec3_scale(row->normal, stiffness * row->normal_mass), row, row->normal);
    } else if (row->turns) {
        per_load = vec3_scale(row->normal, copysign(row->twist, spring->along));
    }
    if (length > limit)
        per_load = vec3_add_scaled(per_load, vec3_scale(spring->across, 1 / length), row->friction);
    count += find_cross_terms(spring, row, stiffness, limit, terms + count);
    const Row *point = row - row->turns;
    terms[count++] =
        term_of(row, vec3_scale(per_load, stiffness * point->normal_mass), point, point->normal);
    return count;
}

static void add_outer_product(Block *restrict block, const BlockVector *left,
                              const BlockVector *right) {
    for (int i = 0; i < BLOCK_SIDE; i++)
        for (int j = 0; j < BLOCK_SIDE; j++)
            block->at[i][j] += left->at[i] * right->at[j];
}

void spring_add_to_matrix(const Spring *spring, const Row *row, double stiffness,
                          BlockMatrix *matrix) {
    Term terms[4];
    int count = find_terms(spring, row, stiffness, terms);
    const uint32_t ends[2] = {row->a, row->b};
    for (int line = 0; line < 2; line++) {
        for (int column = 0; column < 2; column++) {
            if (!count || !ends[line] || !ends[column])
                continue;
            Block *block = block_matrix_at(matrix, ends[line] - 1, ends[column] - 1);
            for (const Term *term = terms; term < terms + count; term++)
                add_outer_product(block, &term->answer[line], &term->probe[column]);
        }
    }
}
