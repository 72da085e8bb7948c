// Checks an OBJ file's statements and indices, and respells it for assimp: in lower case, with one
// statement on each line, and with indices that count from the file's start.
#include "io/mesh/assimp_input.h"
#include "io/mesh/mesh_lexer.h"

// Vertex attributes, in the order of a corner's indices: v/vt/vn.
enum { POSITION, TEXCOORD, NORMAL, ATTRIBUTES };

static const char *const KEYWORDS[ATTRIBUTES] = {"v", "vt", "vn"};
static const char *const NAMES[ATTRIBUTES] = {"vertex", "texture vertex", "normal"};

// Each list starts with a zero, which stands in where a corner gives no index.
#define PREAMBLE "mtllib model.mtl\no model\nusemtl (none)\nv 0 0 0\nvt 0 0\n"

// Statements that do not affect a polygon mesh's shape.
static const char *const IGNORED[] = {
    "g",    "s",      "o",      "l",   "p",        "mg",        "vp",    "vc",    "vw",
    "t",    "usemap", "maplib", "lod", "c_interp", "d_interp",  "bevel", "ctech", "trace_obj",
    "curv", "curv2",  "cstype", "deg", "bmat",     "step",      "parm",  "trim",  "hole",
    "scrv", "sp",     "end",    "con", "stech",    "shadow_obj"};

typedef struct {
    int64_t at[ATTRIBUTES]; // from 1, or 0 if not given
} Corner;

typedef struct {
    MeshLexer lexer;
    AssimpInput *input;
    int64_t counts[ATTRIBUTES];
    // A face may come before its vertices, so the greatest indices are checked at the end.
    Corner greatest;
    const char *greatest_at[ATTRIBUTES];
    ARRAY(Corner) face;
    size_t corner_count; // of the faces before it
} ObjText;

// A weight or a colour may follow the coordinates.
static bool copy_vertex(MeshLexer *lexer, AssimpInput *input) {
    Vec3 point;
    if (!mesh_lexer_point(lexer, &point))
        return false;
    assimp_input_add_point(input, "v", ARRAY_PUSH(input->points, point));
    double more[4];
    int count = 0;
    for (; mesh_lexer_more(lexer); count++)
        if (!mesh_lexer_number(lexer, false, &more[count < 3 ? count : 3]))
            return false;
    if (count >= 3 && input->use == MESH_WITH_LOOK) {
        ARRAY_EXTEND(input->point_colors, input->points.count - 1);
        ARRAY_PUSH(input->point_colors,
                   (VertexColor){float3_from((Vec3){more[0], more[1], more[2]}), 1});
    }
    return true;
}

static bool keep_normal(MeshLexer *lexer, AssimpInput *input) {
    Vec3 normal;
    if (!mesh_lexer_number(lexer, true, &normal.x) || !mesh_lexer_number(lexer, true, &normal.y) ||
        !mesh_lexer_number(lexer, true, &normal.z))
        return false;
    double largest = vec3_max_component(vec3_abs(normal));
    normal = largest > 0 ? vec3_normalize(vec3_div(normal, vec3_splat(largest))) : normal;
    ARRAY_PUSH(input->normals, float3_from(normal));
    return true;
}

static bool copy_uv(MeshLexer *lexer, Bytes *text) {
    append_word(text, "vt");
    for (int i = 0; i < 2; i++) {
        if (!mesh_lexer_more(lexer))
            append_word(text, " 0");
        else if (!mesh_lexer_copy_number(lexer, text))
            return false;
    }
    append_word(text, "\n");
    return true;
}

static bool copy_attribute(ObjText *obj, int attribute) {
    MeshLexer *lexer = &obj->lexer;
    if (obj->counts[attribute]++ == MAX_MESH_POINTS)
        return mesh_lexer_fail(lexer, "a mesh may have at most %d \"%s\" lines", MAX_MESH_POINTS,
                               KEYWORDS[attribute]);
    if (attribute == POSITION)
        return copy_vertex(lexer, obj->input);
    if (!(attribute == NORMAL ? keep_normal(lexer, obj->input) : copy_uv(lexer, &obj->input->text)))
        return false;
    for (double unused; mesh_lexer_more(lexer);)
        if (!mesh_lexer_number(lexer, true, &unused))
            return false;
    return true;
}

// Exporters that omit normals or texture coordinates do not always omit their indices.
static bool resolve_index(ObjText *obj, int attribute, int64_t number, int64_t *index) {
    int64_t count = obj->counts[attribute];
    *index = number < 0 ? count + 1 + number : number;
    if (*index > obj->greatest.at[attribute]) {
        obj->greatest.at[attribute] = *index;
        obj->greatest_at[attribute] = obj->lexer.at;
    }
    if (*index > 0)
        return true;
    *index = 0;
    if (attribute != POSITION && !count)
        return true;
    if (!number)
        return mesh_lexer_fail(&obj->lexer, "there is no %s 0; they count from 1",
                               NAMES[attribute]);
    return mesh_lexer_fail(&obj->lexer, "there is no %s %lld; the file has %lld before this line",
                           NAMES[attribute], (long long)number, (long long)count);
}

// Returns how many of v/vt/vn were given, counting an empty vt, or 0 on failure.
static int read_corner(ObjText *obj) {
    Corner corner = {{0}};
    const char *at = obj->lexer.at;
    int given = 0;
    for (int attribute = 0; attribute < ATTRIBUTES && (!attribute || *at == '/'); attribute++) {
        at += attribute > 0;
        bool negative = *at == '-';
        const char *digits = at + (negative || *at == '+'), *end = digits;
        int64_t number = 0;
        for (; *end >= '0' && *end <= '9' && number < INT64_MAX / 100; end++)
            number = number * 10 + (*end - '0');
        if (end == digits && attribute == POSITION)
            break;
        if (end == digits)
            continue;
        if (!resolve_index(obj, attribute, negative ? -number : number, &corner.at[attribute]))
            return 0;
        at = end;
        given = attribute + 1;
    }
    if (!given || !(mesh_lexer_is_delimiter(*at) || mesh_lexer_is_continuation(at)))
        return mesh_lexer_expected(&obj->lexer, "a corner such as 7, 7/2, 7//3 or 7/2/3");
    obj->lexer.at = at;
    ARRAY_PUSH(obj->face, corner);
    return given;
}

static uint32_t narrow(int64_t index) { return index <= MAX_MESH_POINTS ? (uint32_t)index : 0; }

static bool copy_face(ObjText *obj) {
    MeshLexer *lexer = &obj->lexer;
    int most = 0;
    for (obj->face.count = 0; obj->face.count <= MAX_FACE_CORNERS && mesh_lexer_more(lexer);) {
        int given = read_corner(obj);
        if (!given)
            return false;
        if (given < most && !*lexer->at)
            return mesh_lexer_fail(lexer, "the file ends in the middle of a face");
        most = given > most ? given : most;
    }
    if (!assimp_input_count_face(obj->input, obj->face.count, lexer->error))
        return mesh_lexer_locate(lexer);
    AssimpInput *input = obj->input;
    append_word(&input->text, "f");
    for (size_t i = 0; i < obj->face.count; i++, obj->corner_count++) {
        const int64_t *at = obj->face.items[i].at;
        append_integer(&input->text, ' ', narrow(at[POSITION]) + 1);
        if (most > TEXCOORD && obj->greatest.at[TEXCOORD])
            append_integer(&input->text, '/', narrow(at[TEXCOORD]) + 1);
        if (at[NORMAL]) {
            ARRAY_EXTEND(input->corner_normals, obj->corner_count);
            ARRAY_PUSH(input->corner_normals, narrow(at[NORMAL]));
        }
    }
    append_word(&input->text, "\n");
    return true;
}

static void copy_material_statement(ObjText *obj, bool is_library) {
    AssimpInput *input = obj->input;
    MeshToken rest = mesh_lexer_rest(&obj->lexer);
    if (input->use == MESH_WITH_LOOK && is_library)
        prepare_mtl(arena_copy_text(input->arena, rest.start, rest.length), input);
    else if (input->use == MESH_WITH_LOOK)
        text_append(&input->text, "usemtl %.*s\n", (int)rest.length, rest.start);
}

static bool copy_statement(ObjText *obj) {
    MeshLexer *lexer = &obj->lexer;
    MeshToken keyword = mesh_lexer_token(lexer);
    for (int attribute = 0; attribute < ATTRIBUTES; attribute++)
        if (mesh_token_is(keyword, KEYWORDS[attribute]))
            return copy_attribute(obj, attribute);
    if (mesh_token_is(keyword, "f") || mesh_token_is(keyword, "fo"))
        return obj->input->use == MESH_POINTS || copy_face(obj);
    if (mesh_token_is(keyword, "usemtl") || mesh_token_is(keyword, "mtllib")) {
        copy_material_statement(obj, mesh_token_is(keyword, "mtllib"));
        return true;
    }
    if (mesh_token_is(keyword, "surf"))
        return mesh_lexer_fail(lexer, "free-form surfaces are not read; export them as polygons");
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        if (!keyword.length || mesh_token_is(keyword, IGNORED[i]))
            return true;
    lexer->at = keyword.start;
    return mesh_lexer_expected(lexer, "an OBJ statement such as v or f");
}

static bool copy_statements(ObjText *obj) {
    MeshLexer *lexer = &obj->lexer;
    for (; *lexer->at; mesh_lexer_next_line(lexer)) {
        if (!copy_statement(obj))
            return false;
        while (mesh_lexer_more(lexer))
            mesh_lexer_token(lexer);
    }
    for (int k = 0; k < ATTRIBUTES; k++) {
        if (obj->greatest.at[k] > obj->counts[k] && (k == POSITION || obj->counts[k])) {
            lexer->at = obj->greatest_at[k];
            return mesh_lexer_fail(lexer, "there is no %s %lld; the file has %lld", NAMES[k],
                                   (long long)obj->greatest.at[k], (long long)obj->counts[k]);
        }
    }
    return obj->input->triangle_count > 0 || obj->input->use == MESH_POINTS ||
           mesh_lexer_fail(lexer, "the file ends without any faces");
}

bool prepare_obj(Bytes *content, AssimpInput *input, Error *error) {
    ObjText obj = {.input = input};
    append_word(&input->text, PREAMBLE);
    append_word(&input->mtl_text, "# materials\n");
    bool ok = mesh_lexer_open(content, input->name, &obj.lexer, error) && copy_statements(&obj);
    free(obj.face.items);
    assimp_input_add_file(input, "model.obj", input->text.items, input->text.count);
    assimp_input_add_file(input, "model.mtl", input->mtl_text.items, input->mtl_text.count);
    return ok;
}
