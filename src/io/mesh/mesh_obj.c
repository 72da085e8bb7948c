// Wavefront OBJ parser. It makes two passes, since a face may come before its vertices.
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_lexer.h"
#include "io/mesh/triangulator.h"

#define NO_INDEX UINT32_MAX

// Vertex attributes, in the order of a corner's indices: v/vt/vn.
enum { POSITION, TEXCOORD, NORMAL, ATTRIBUTES };

static const char *const ATTRIBUTE_KEYWORDS[ATTRIBUTES] = {"v", "vt", "vn"};
static const char *const ATTRIBUTE_NAMES[ATTRIBUTES] = {"vertex", "texture vertex", "normal"};

// Statements that do not affect a polygon mesh's shape.
static const char *const IGNORED[] = {
    "g",     "s",         "o",    "usemtl", "mtllib", "l",   "p",        "mg",        "vp",
    "vc",    "vw",        "t",    "usemap", "maplib", "lod", "c_interp", "d_interp",  "bevel",
    "ctech", "trace_obj", "curv", "curv2",  "cstype", "deg", "bmat",     "step",      "parm",
    "trim",  "hole",      "scrv", "sp",     "end",    "con", "stech",    "shadow_obj"};

typedef struct {
    MeshLexer lexer;
    Mesh *mesh;
    size_t seen[ATTRIBUTES], total[ATTRIBUTES]; // before the current line; in the whole file
    ARRAY(Float3) normals;
    Indices face_points, face_normals;
    Triangulator triangulator;
} ObjParser;

static int attribute_of(MeshToken keyword) {
    int attribute = 0;
    while (attribute < ATTRIBUTES && !mesh_token_is(keyword, ATTRIBUTE_KEYWORDS[attribute]))
        attribute++;
    return attribute;
}

static bool is_face(MeshToken keyword) {
    return mesh_token_is(keyword, "f") || mesh_token_is(keyword, "fo");
}

static void skip_statement(MeshLexer *lexer) {
    for (lexer->at += strcspn(lexer->at, "\n\\#"); mesh_lexer_more(lexer);)
        mesh_lexer_token(lexer);
}

static bool skip_numbers(MeshLexer *lexer, bool allow_nan) {
    for (double unused; mesh_lexer_more(lexer);)
        if (!mesh_lexer_number(lexer, allow_nan, &unused))
            return false;
    return true;
}

static bool read_attribute(ObjParser *obj, int attribute) {
    MeshLexer *lexer = &obj->lexer;
    if (obj->total[attribute]++ == MAX_MESH_POINTS)
        return mesh_lexer_fail(lexer, "a mesh may have at most %d \"%s\" lines", MAX_MESH_POINTS,
                               ATTRIBUTE_KEYWORDS[attribute]);
    Vec3 vector;
    if (attribute == POSITION) {
        if (!mesh_lexer_point(lexer, &vector))
            return false;
        ARRAY_PUSH(obj->mesh->points, vector);
    } else if (attribute == NORMAL) {
        if (!mesh_lexer_vector(lexer, true, &vector))
            return false;
        double largest = vec3_max_component(vec3_abs(vector));
        vector = largest > 0 ? vec3_normalize(vec3_div(vector, vec3_splat(largest))) : vector;
        ARRAY_PUSH(obj->normals, float3_from(vector));
    }
    return skip_numbers(lexer, attribute != POSITION); // a weight, a colour, or texture coordinates
}

static bool check_other(MeshLexer *lexer, MeshToken keyword) {
    if (mesh_token_is(keyword, "surf"))
        return mesh_lexer_fail(lexer, "free-form surfaces are not read; export them as polygons");
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        if (mesh_token_is(keyword, IGNORED[i]))
            return true;
    lexer->at = keyword.start;
    return mesh_lexer_expected(lexer, "an OBJ statement such as v or f");
}

static bool read_attributes(ObjParser *obj) {
    MeshLexer *lexer = &obj->lexer;
    for (; *lexer->at; mesh_lexer_next_line(lexer)) {
        MeshToken keyword = mesh_lexer_token(lexer);
        int attribute = attribute_of(keyword);
        if (attribute < ATTRIBUTES
                ? !read_attribute(obj, attribute)
                : keyword.length && !is_face(keyword) && !check_other(lexer, keyword))
            return false;
        skip_statement(lexer);
    }
    return true;
}

// Exporters that omit normals or texture coordinates do not always omit their indices.
static bool resolve_index(const ObjParser *obj, int attribute, int64_t number, uint32_t *index) {
    if (attribute != POSITION && !obj->total[attribute])
        return true;
    int64_t found = number < 0 ? (int64_t)obj->seen[attribute] + number : number - 1;
    *index = (uint32_t)found;
    if (found >= 0 && found < (int64_t)obj->total[attribute])
        return true;
    const char *name = ATTRIBUTE_NAMES[attribute];
    if (!number)
        return mesh_lexer_fail(&obj->lexer, "there is no %s 0; they count from 1", name);
    return mesh_lexer_fail(&obj->lexer, "there is no %s %lld; the file has %zu%s", name,
                           (long long)number,
                           number < 0 ? obj->seen[attribute] : obj->total[attribute],
                           number < 0 ? " before this line" : "");
}

// Returns how many of v/vt/vn were given, counting an empty vt, or 0 on failure.
static int read_corner(ObjParser *obj) {
    uint32_t indices[ATTRIBUTES] = {NO_INDEX, NO_INDEX, NO_INDEX};
    const char *at = obj->lexer.at;
    int given = 0;
    for (int attribute = 0; attribute < ATTRIBUTES && (!attribute || *at == '/'); attribute++) {
        at += attribute > 0;
        bool negative = *at == '-';
        const char *digits = at + (negative || *at == '+'), *end = digits;
        int64_t number = 0;
        for (; isdigit((unsigned char)*end) && number < INT64_MAX / 100; end++)
            number = number * 10 + (*end - '0');
        if (end == digits && attribute == POSITION)
            break;
        if (end == digits)
            continue;
        if (!resolve_index(obj, attribute, negative ? -number : number, &indices[attribute]))
            return 0;
        at = end;
        given = attribute + 1;
    }
    if (!given || !(mesh_lexer_is_delimiter(*at) || mesh_lexer_is_continuation(at)))
        return mesh_lexer_expected(&obj->lexer, "a corner such as 7, 7/2, 7//3 or 7/2/3");
    obj->lexer.at = at;
    ARRAY_PUSH(obj->face_points, indices[POSITION]);
    ARRAY_PUSH(obj->face_normals, indices[NORMAL]);
    return given;
}

static void add_face(ObjParser *obj) {
    Mesh *mesh = obj->mesh;
    const uint32_t *points = obj->face_points.items;
    triangulator_run(&obj->triangulator, mesh->points.items, points,
                     (uint32_t)obj->face_points.count);
    for (size_t i = 0; i < obj->triangulator.triangles.count; i++) {
        const uint32_t *at = obj->triangulator.triangles.items[i].at;
        ARRAY_PUSH(mesh->triangles, (Triangle){{points[at[0]], points[at[1]], points[at[2]]}});
        for (int corner = 0; corner < 3 && obj->normals.count; corner++) {
            uint32_t normal = obj->face_normals.items[at[corner]];
            ARRAY_PUSH(mesh->normals,
                       normal == NO_INDEX ? (Float3){0} : obj->normals.items[normal]);
        }
    }
}

static bool read_face(ObjParser *obj) {
    MeshLexer *lexer = &obj->lexer;
    obj->face_points.count = obj->face_normals.count = 0;
    for (int given, previous = 0; mesh_lexer_more(lexer); previous = given) {
        if (obj->face_points.count == MAX_FACE_CORNERS)
            return mesh_lexer_fail(lexer, "a face may have at most %d corners", MAX_FACE_CORNERS);
        given = read_corner(obj);
        if (!given)
            return false;
        if (given < previous && !*lexer->at)
            return mesh_lexer_fail(lexer, "the file ends in the middle of a face");
    }
    size_t corners = obj->face_points.count;
    if (corners < 3)
        return mesh_lexer_fail(lexer, "a face needs at least 3 corners, not %zu", corners);
    if (obj->mesh->triangles.count + corners - 2 > MAX_MESH_TRIANGLES)
        return mesh_lexer_fail(lexer, "a mesh may have at most %d triangles", MAX_MESH_TRIANGLES);
    add_face(obj);
    return true;
}

static bool read_faces(ObjParser *obj) {
    MeshLexer *lexer = &obj->lexer;
    for (lexer->at = lexer->start; *lexer->at; mesh_lexer_next_line(lexer)) {
        MeshToken keyword = mesh_lexer_token(lexer);
        int attribute = attribute_of(keyword);
        if (attribute < ATTRIBUTES)
            obj->seen[attribute]++;
        else if (is_face(keyword) && !read_face(obj))
            return false;
        skip_statement(lexer);
    }
    return obj->mesh->triangles.count || mesh_lexer_fail(lexer, "the file ends without any faces");
}

bool mesh_read_obj(Bytes *content, const char *name, bool needs_faces, Mesh *mesh, Error *error) {
    ObjParser obj = {.mesh = mesh};
    bool ok = mesh_lexer_open(content, name, &obj.lexer, error) && read_attributes(&obj) &&
              (!needs_faces || read_faces(&obj));
    free(obj.normals.items);
    free(obj.face_points.items);
    free(obj.face_normals.items);
    triangulator_free(&obj.triangulator);
    return ok;
}
