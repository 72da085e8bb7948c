// Plain interpolation within tets would show every one of them. Here each node also has a gradient
// of the deformation, and a point goes halfway between where its tet puts it and where those
// gradients do, which cancels the errors of both (James, "Phong deformation", 2020). Normals follow
// the gradients alone, which are continuous, so no crease shows in the shading.
#include "render/scene/skin.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "render/scene/color.h"
#include "render/scene/rounded_box.h"

enum { MAX_SIDES = 96, MIN_SIDES = 16, EDGES_A_TET = 5, IRONINGS = 2 };

// The share of the way that a node goes in each.
#define IRONING 0.65

static double usual_edge(const TetMesh *tet_mesh) {
    double sum = 0;
    for (size_t i = 0; i < tet_mesh->tets.count; i++)
        sum += sqrt(mat3_square(tet_edges(tet_mesh->nodes.items, tet_mesh->tets.items[i])) / 3);
    return sum / (double)tet_mesh->tets.count;
}

static Tether tether_from(const TetMesh *tet_mesh, const Embedding *embedding) {
    Tether tether = {tet_mesh->tets.items[embedding->tet]};
    double sum = 0;
    for (int k = 0; k < 4; k++)
        sum += scalar_max(embedding->weights[k], 0);
    for (int k = 0; k < 4; k++)
        tether.weights[k] = (float)(scalar_max(embedding->weights[k], 0) / sum);
    return tether;
}

Tether tether_at(const TetMesh *tet_mesh, Vec3 point) {
    Embedding embedding;
    tet_mesh_embed(tet_mesh, &point, 1, &embedding);
    return tether_from(tet_mesh, &embedding);
}

Vec3 tether_follow(const Tether *tether, const TetMesh *tet_mesh, const Float3 *nodes, Vec3 point) {
    for (int k = 0; k < 4; k++) {
        uint32_t node = tether->tet.at[k];
        point =
            vec3_add_scaled(point, vec3_sub(vec3_from(nodes[node]), tet_mesh->nodes.items[node]),
                            tether->weights[k]);
    }
    return point;
}

// What stands out of the body is held by the surface under it.
static void tie_down(Skin *skin, Shape body, bool is_decoration) {
    size_t count = skin->mesh.points.count;
    Vec3 *holds = memory_new(count, sizeof *holds);
    for (size_t i = 0; i < count; i++) {
        Vec3 point = holds[i] = skin->mesh.points.items[i];
        double height = is_decoration ? shape_distance(body, point) : 0;
        if (height > 0)
            holds[i] = vec3_add_scaled(point, shape_normal(body, point), -height);
    }
    Embedding *found = memory_new(count, sizeof *found);
    tet_mesh_embed(&skin->soft_desc->tet_mesh, holds, count, found);
    ARRAY_RESIZE(skin->tethers, count);
    for (size_t i = 0; i < count; i++)
        skin->tethers.items[i] = tether_from(&skin->soft_desc->tet_mesh, &found[i]);
    free(found);
    free(holds);
}

static Mesh rest_mesh(Shape shape, double bevel, double longest, size_t most) {
    if (shape.kind == SHAPE_BOX && bevel != 0) {
        Vec3 half = shape.half;
        double area = 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
        double radius =
            bevel > 0 ? scalar_min(bevel, 0.99 * vec3_least(half)) : 0.11 * vec3_least(half);
        longest = scalar_max(longest, sqrt(2 * area / (double)most));
        return rounded_box(half, radius,
                           scalar_max(longest, 100 * vec3_greatest(half) / (double)most));
    }
    Mesh mesh =
        tessellate(shape, (int)scalar_clamp(sqrt((double)most), MIN_SIDES, MAX_SIDES) / 4 * 4);
    mesh_refine(&mesh, longest, 2 * most);
    return mesh;
}

Skin skin_make(const SoftBodyDesc *soft_desc, Shape body, Shape shape, double bevel,
               const Pose *place, size_t most) {
    TriMesh surface = {
        rest_mesh(shape, bevel, usual_edge(&soft_desc->tet_mesh) / EDGES_A_TET, most)};
    Mesh *mesh = &surface.mesh;
    for (size_t i = 0; place && i < mesh->points.count; i++)
        mesh->points.items[i] = pose_world_from_body(*place, mesh->points.items[i]);
    for (size_t i = 0; place && i < mesh->normals.count; i++)
        mesh->normals.items[i] =
            float3_from(quat_rotate(place->orientation, vec3_from(mesh->normals.items[i])));
    trimesh_fit_tree(&surface, NULL);
    Skin skin = {soft_desc, shape, place ? *place : (Pose){.orientation = QUAT_IDENTITY},
                 surface.mesh, surface.tree};
    tie_down(&skin, body, place != NULL);
    return skin;
}

void skin_free(Skin *skin) {
    mesh_free(&skin->mesh);
    bvh_free(&skin->tree);
    free(skin->tethers.items);
}

// A lattice in one state.
typedef struct {
    const TetMesh *tet_mesh;
    Vec3 *nodes, *pulls;
    Mat3 *gradients; // by node: the mean of its tets', by their volumes
    double *volumes;
} Strain;

static void find_gradients(Strain *strain) {
    const TetMesh *tet_mesh = strain->tet_mesh;
    for (size_t i = 0; i < tet_mesh->nodes.count; i++) {
        strain->gradients[i] = (Mat3){0};
        strain->volumes[i] = 0;
    }
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        Mat3 rest = tet_edges(tet_mesh->nodes.items, *tet);
        Mat3 weighed =
            mat3_mul(tet_edges(strain->nodes, *tet), mat3_transpose(mat3_cofactors(rest)));
        for (int k = 0; k < 4; k++) {
            strain->gradients[tet->at[k]] =
                mat3_add_scaled(strain->gradients[tet->at[k]], weighed, 1);
            strain->volumes[tet->at[k]] += mat3_determinant(rest);
        }
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        strain->gradients[i] = mat3_scale(strain->gradients[i], 1 / strain->volumes[i]);
}

// Under a hard blow, nodes zigzag from one to the next. Each is moved toward where its neighbours
// and the gradients would have it, which leaves any even stretch or bend as it is.
static void iron(Strain *strain) {
    const TetMesh *tet_mesh = strain->tet_mesh;
    const Vec3 *rest = tet_mesh->nodes.items;
    memset(strain->pulls, 0, tet_mesh->nodes.count * sizeof(Vec3));
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        double volume = mat3_determinant(tet_edges(rest, *tet));
        for (int k = 0; k < 3; k++) {
            for (int other = k + 1; other < 4; other++) {
                uint32_t a = tet->at[k], b = tet->at[other];
                Mat3 sum = mat3_add_scaled(strain->gradients[a], strain->gradients[b], 1);
                Vec3 miss = vec3_add_scaled(vec3_sub(strain->nodes[b], strain->nodes[a]),
                                            mat3_apply(&sum, vec3_sub(rest[a], rest[b])), 0.5);
                strain->pulls[a] = vec3_add_scaled(strain->pulls[a], miss, volume);
                strain->pulls[b] = vec3_add_scaled(strain->pulls[b], miss, -volume);
            }
        }
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        strain->nodes[i] =
            vec3_add_scaled(strain->nodes[i], strain->pulls[i], IRONING / (3 * strain->volumes[i]));
}

static void strain_set(Strain *strain, const Float3 *nodes) {
    for (size_t i = 0; i < strain->tet_mesh->nodes.count; i++)
        strain->nodes[i] = nodes ? vec3_from(nodes[i]) : strain->tet_mesh->nodes.items[i];
    find_gradients(strain);
    for (int pass = 0; pass < IRONINGS; pass++) {
        iron(strain);
        find_gradients(strain);
    }
}

// Also gives the gradient there.
static Vec3 carried(const Strain *strain, const Tether *tether, Vec3 point, Mat3 *gradient) {
    const Vec3 *rest = strain->tet_mesh->nodes.items;
    const uint32_t *at = tether->tet.at;
    Vec3 hold = {0}, sum = {0};
    *gradient = (Mat3){0};
    for (int k = 0; k < 4; k++) {
        hold = vec3_add_scaled(hold, rest[at[k]], tether->weights[k]);
        *gradient = mat3_add_scaled(*gradient, strain->gradients[at[k]], tether->weights[k]);
    }
    for (int k = 0; k < 4; k++) {
        Vec3 foretold = mat3_apply(&strain->gradients[at[k]], vec3_sub(hold, rest[at[k]]));
        sum = vec3_add_scaled(sum, vec3_add_scaled(strain->nodes[at[k]], foretold, 0.5),
                              tether->weights[k]);
    }
    return vec3_add(sum, mat3_apply(gradient, vec3_sub(point, hold)));
}

static Warp warp_of(Mat3 gradient) {
    Mat3 cofactors = mat3_cofactors(gradient);
    return (Warp){{float3_from(cofactors.column[0]), float3_from(cofactors.column[1]),
                   float3_from(cofactors.column[2])}};
}

static uint64_t stamp_of(const Float3 *nodes, size_t count, uint64_t stamp) {
    for (size_t i = 0; nodes && i < count; i++) {
        uint32_t bits[3];
        memcpy(bits, &nodes[i], sizeof bits);
        stamp = random_mix(random_mix(stamp + bits[0]) + ((uint64_t)bits[1] << 32 | bits[2]));
    }
    return stamp;
}

// Sets the points at the start of a stretch, and the drift of those in the stretch before.
static Vec3 carve_step(const Skin *skin, const Strain *strain, int step, Carving *carving) {
    size_t count = skin->mesh.points.count;
    Vec3 half = {0};
    for (size_t i = 0; i < count; i++) {
        Mat3 gradient;
        Vec3 point =
            carried(strain, &skin->tethers.items[i], skin->mesh.points.items[i], &gradient);
        half = vec3_max(half, vec3_abs(point));
        if (step == carving->stretches / 2)
            carving->warps.items[i] = warp_of(gradient);
        if (step == 0 || step < carving->stretches)
            carving->points.items[(size_t)step * count + i] = (CarvedPoint){float3_from(point)};
        if (step > 0) {
            CarvedPoint *before = &carving->points.items[(size_t)(step - 1) * count + i];
            before->drift = float3_from(vec3_sub(point, vec3_from(before->place)));
        }
    }
    return half;
}

Vec3 skin_carve(const Skin *skin, const Wobble *wobble, bool needs_wide_tree, Carving *carving) {
    const TetMesh *tet_mesh = &skin->soft_desc->tet_mesh;
    size_t nodes = tet_mesh->nodes.count, points = skin->mesh.points.count;
    Strain strain = {tet_mesh, memory_new(nodes, sizeof(Vec3)), memory_new(nodes, sizeof(Vec3)),
                     memory_new(nodes, sizeof(Mat3)), memory_new(nodes, sizeof(double))};
    carving->rest = &skin->mesh;
    carving->rest_shape = skin->shape;
    carving->rest_pose = skin->pose;
    carving->closed = !skin->shape.shape_data || skin->shape.shape_data->surface.closed;
    carving->stretches = wobble->stretches;
    carving->stretches_a_slice =
        wobble->stretches ? (float)wobble->stretches / (float)wobble->slices : 0;
    carving->stamp = 0;
    RECORDS_RESIZE(carving->points, points * (size_t)(wobble->stretches ? wobble->stretches : 1));
    ARRAY_RESIZE(carving->warps, points);
    Vec3 half = {0};
    for (int step = 0; step <= wobble->stretches; step++) {
        const Float3 *state = wobble->stretches ? wobble->steps[step] : wobble->now;
        strain_set(&strain, state);
        carving->stamp = stamp_of(state, nodes, carving->stamp);
        half = vec3_max(half, carve_step(skin, &strain, step, carving));
    }
    free(strain.nodes);
    free(strain.pulls);
    free(strain.gradients);
    free(strain.volumes);
    carving->size = (float)vec3_greatest(half);
    carving_fit(carving, &skin->tree, needs_wide_tree);
    return half;
}
