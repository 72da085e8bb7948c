// Gathers a scene's meshes into one, with attributes at each triangle's corners.
#include "core/base/subprocess.h"
#include "core/math/srgb.h"
#include "io/mesh/assimp.h"
#include "io/mesh/triangulator.h"

typedef struct {
    const AssimpInput *input;
    Mesh *mesh;
    bool has_normals, has_uvs[MAX_UV_SETS], has_colors;
    // Of the instance at hand.
    const struct aiMesh *source;
    Mat3 normal_matrix;
    bool is_mirrored;
    ARRAY(VertexColor) colors; // by the input's points if it has them, or else by vertex
    Indices face;              // the points of the face at hand
    size_t first_point, first_corner;
    Triangulator triangulator;
} Flattener;

static float finite_or_zero(float x) { return isfinite(x) ? x : 0; }

// Only glTF's colours are linear, and only it says what their alpha means.
static VertexColor convert_color(MeshFormat format, Vec3 rgb, double alpha) {
    rgb = vec3_min(vec3_max(rgb, vec3_splat(0)), vec3_splat(1));
    return format == FORMAT_GLTF ? (VertexColor){float3_from(rgb), (float)scalar_clamp(alpha, 0, 1)}
                                 : (VertexColor){float3_from(linear_from_srgb(rgb)), 1};
}

// OBJ and PLY files may give colours from 0 to 255.
static void convert_colors(Flattener *flattener) {
    double largest = 0;
    for (size_t i = 0; i < flattener->colors.count; i++)
        largest =
            scalar_max(vec3_max_component(vec3_from(flattener->colors.items[i].rgb)), largest);
    MeshFormat format = flattener->input->format;
    double scale = format != FORMAT_GLTF && largest > 2 ? 1 / 255.0 : 1;
    for (size_t i = 0; i < flattener->colors.count; i++) {
        VertexColor *color = &flattener->colors.items[i];
        bool is_given = format != FORMAT_OBJ || color->alpha > 0;
        *color = convert_color(format,
                               is_given ? vec3_scale(vec3_from(color->rgb), scale) : vec3_splat(1),
                               color->alpha);
    }
}

static void begin_instance(Flattener *flattener, const MeshInstance *instance) {
    const struct aiMesh *source = flattener->source = instance->mesh;
    flattener->is_mirrored = mat3_determinant(instance->to_world.linear) < 0;
    flattener->normal_matrix =
        mat3_scale(mat3_cofactors(instance->to_world.linear), flattener->is_mirrored ? -1 : 1);
    flattener->first_point = flattener->mesh->points.count;
    for (size_t i = 0; !flattener->input->points.count && i < source->mNumVertices; i++)
        ARRAY_PUSH(flattener->mesh->points,
                   affine_apply(&instance->to_world, vec3_from_assimp(source->mVertices[i])));
    if (!flattener->has_colors || flattener->input->format == FORMAT_OBJ)
        return;
    flattener->colors.count = 0;
    for (size_t i = 0; source->mColors[0] && i < source->mNumVertices; i++) {
        struct aiColor4D color = source->mColors[0][i];
        ARRAY_PUSH(flattener->colors, (VertexColor){{color.r, color.g, color.b}, color.a});
    }
    convert_colors(flattener);
}

static Uv corner_uv(const Flattener *flattener, int set, unsigned vertex, size_t corner) {
    const AssimpInput *input = flattener->input;
    const struct aiVector3D *given = flattener->source->mTextureCoords[set];
    Uv uv = given ? (Uv){given[vertex].x, 1 - given[vertex].y} : (Uv){0, 1};
    if (flattener->first_corner + corner < input->corner_uvs.count)
        uv = input->corner_uvs.items[flattener->first_corner + corner];
    return (Uv){finite_or_zero(uv.u), finite_or_zero(uv.v)};
}

static Float3 corner_normal(const Flattener *flattener, unsigned vertex, size_t corner) {
    const AssimpInput *input = flattener->input;
    if (!flattener->source->mNormals) {
        corner += flattener->first_corner;
        size_t index =
            corner < input->corner_normals.count ? input->corner_normals.items[corner] : 0;
        return index && index <= input->normals.count ? input->normals.items[index - 1]
                                                      : (Float3){0};
    }
    Vec3 normal = mat3_apply(&flattener->normal_matrix,
                             vec3_from_assimp(flattener->source->mNormals[vertex]));
    double length = vec3_length(normal);
    return length > 0 && isfinite(length) ? float3_from(vec3_scale(normal, 1 / length))
                                          : (Float3){0};
}

static void add_corner(Flattener *flattener, unsigned vertex, size_t corner) {
    Mesh *mesh = flattener->mesh;
    if (flattener->has_normals)
        ARRAY_PUSH(mesh->normals, corner_normal(flattener, vertex, corner));
    for (int set = 0; set < MAX_UV_SETS; set++)
        if (flattener->has_uvs[set])
            ARRAY_PUSH(mesh->uvs[set], corner_uv(flattener, set, vertex, corner));
    size_t index = flattener->input->points.count ? flattener->face.items[corner] : vertex;
    if (flattener->has_colors)
        ARRAY_PUSH(mesh->colors, index < flattener->colors.count ? flattener->colors.items[index]
                                                                 : (VertexColor){{1, 1, 1}, 1});
}

static bool find_points(Flattener *flattener, const struct aiFace *face) {
    const AssimpInput *input = flattener->input;
    ARRAY_RESIZE(flattener->face, face->mNumIndices);
    for (unsigned k = 0; k < face->mNumIndices; k++) {
        unsigned vertex = face->mIndices[k];
        if (vertex >= flattener->source->mNumVertices)
            return false;
        struct aiVector3D at = flattener->source->mVertices[vertex];
        double point = input->points.count && input->format != FORMAT_PLY
                           ? point_index_from_coordinates(at.x, at.y)
                           : (double)(flattener->first_point + vertex);
        if (!(point >= 0 && point < (double)(input->points.count + flattener->mesh->points.count)))
            return false;
        flattener->face.items[k] = (uint32_t)point;
    }
    return true;
}

// assimp's own triangulation fails on faces with holes.
static bool add_face(Flattener *flattener, unsigned index) {
    const AssimpInput *input = flattener->input;
    const struct aiFace *face = &flattener->source->mFaces[index];
    Mesh *mesh = flattener->mesh;
    if (!find_points(flattener, face))
        return false;
    const uint32_t *points = flattener->face.items;
    triangulator_run(&flattener->triangulator,
                     input->points.count ? input->points.items : mesh->points.items, points,
                     face->mNumIndices);
    for (size_t i = 0; i < flattener->triangulator.triangles.count; i++) {
        const uint32_t *given = flattener->triangulator.triangles.items[i].at;
        uint32_t at[3] = {given[0], given[1 + flattener->is_mirrored],
                          given[2 - flattener->is_mirrored]};
        ARRAY_PUSH(mesh->triangles, (Triangle){{points[at[0]], points[at[1]], points[at[2]]}});
        for (int k = 0; k < 3; k++)
            add_corner(flattener, face->mIndices[at[k]], at[k]);
        if (input->use == MESH_WITH_LOOK)
            ARRAY_PUSH(mesh->materials, index < input->face_images.count
                                            ? input->face_images.items[index]
                                            : flattener->source->mMaterialIndex);
    }
    flattener->first_corner += face->mNumIndices;
    return true;
}

// Refuses too many copies before any is made, and finds which attributes the mesh will have.
static bool survey(Flattener *flattener, const MeshInstances *instances, Error *error) {
    const AssimpInput *input = flattener->input;
    // An STL's normals are its facets' own, and there is no standard for its colours.
    bool is_shaded = input->format != FORMAT_STL,
         has_look = is_shaded && input->use == MESH_WITH_LOOK;
    size_t faces = 0, points = 0;
    for (size_t i = 0; i < instances->count; i++) {
        const struct aiMesh *source = instances->items[i].mesh;
        faces += source->mNumFaces;
        points += source->mNumVertices;
        flattener->has_normals |= (is_shaded && source->mNormals) || input->normals.count;
        flattener->has_uvs[0] |= source->mTextureCoords[0] || input->corner_uvs.count;
        flattener->has_uvs[1] |= has_look && source->mTextureCoords[1];
        flattener->has_colors |= has_look && (source->mColors[0] || input->point_colors.count);
    }
    if (faces > MAX_MESH_TRIANGLES && input->use != MESH_POINTS)
        return FAIL(error, "a mesh may have at most %d triangles, but its nodes place %zu",
                    MAX_MESH_TRIANGLES, faces);
    if (points > MAX_MESH_POINTS)
        return FAIL(error, "a mesh may have at most %d vertices, but its nodes place %zu",
                    MAX_MESH_POINTS, points);
    subprocess_lift_limits();
    return true;
}

bool assimp_flatten(const AssimpInput *input, const MeshInstances *instances, Mesh *mesh,
                    Error *error) {
    Flattener flattener = {.input = input, .mesh = mesh};
    bool ok = survey(&flattener, instances, error);
    ARRAY_COPY(flattener.colors, input->point_colors);
    convert_colors(&flattener);
    for (size_t i = 0; ok && i < instances->count; i++) {
        begin_instance(&flattener, &instances->items[i]);
        for (unsigned k = 0; ok && input->use != MESH_POINTS && k < flattener.source->mNumFaces;
             k++)
            ok = add_face(&flattener, k) ||
                 FAIL(error, "a face names a vertex that its mesh does not have");
    }
    free(flattener.colors.items);
    free(flattener.face.items);
    triangulator_free(&flattener.triangulator);
    return ok;
}
