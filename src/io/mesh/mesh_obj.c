// Wavefront OBJ. The text is read twice, since a face may come before its points.
#include "io/mesh/mesh_formats.h"
#include "io/mesh/mesh_polygon.h"
#include "io/mesh/mesh_text.h"

#define NO_INDEX UINT32_MAX

// What a face's corner refers to, in the order that it does.
enum { POINT, TEXTURE, NORMAL, LISTS };

static const char *const LIST_KEYWORDS[LISTS] = {"v", "vt", "vn"};
static const char *const LIST_NAMES[LISTS] = {"vertex", "texture vertex", "normal"};

// Statements that say nothing of a surface's shape.
static const char *const IGNORED[] = {
    "g",     "s",         "o",    "usemtl", "mtllib", "l",   "p",        "mg",        "vp",
    "vc",    "vw",        "t",    "usemap", "maplib", "lod", "c_interp", "d_interp",  "bevel",
    "ctech", "trace_obj", "curv", "curv2",  "cstype", "deg", "bmat",     "step",      "parm",
    "trim",  "hole",      "scrv", "sp",     "end",    "con", "stech",    "shadow_obj"};

typedef struct {
    MeshText text;
    Mesh *mesh;
    size_t so_far[LISTS], total[LISTS];
    ARRAY(Float3) normals;
    Indices face_points, face_normals;
    Polygon polygon;
} Obj;

static int list_of(MeshWord keyword) {
    int list = 0;
    while (list < LISTS && !mesh_word_is(keyword, LIST_KEYWORDS[list]))
        list++;
    return list;
}

static bool is_face(MeshWord keyword) {
    return mesh_word_is(keyword, "f") || mesh_word_is(keyword, "fo");
}

static void skip_statement(MeshText *text) {
    for (text->at += strcspn(text->at, "\n\\#"); mesh_text_more(text);)
        mesh_text_word(text);
}

static bool skip_numbers(MeshText *text, bool or_nan) {
    for (double unused; mesh_text_more(text);)
        if (!mesh_text_number(text, or_nan, &unused))
            return false;
    return true;
}

static bool read_entry(Obj *obj, int list) {
    MeshText *text = &obj->text;
    if (obj->total[list]++ == MAX_MESH_POINTS)
        return mesh_text_fail(text, "a mesh may have at most %d \"%s\" lines", MAX_MESH_POINTS,
                              LIST_KEYWORDS[list]);
    Vec3 vector;
    if (list == POINT) {
        if (!mesh_text_point(text, &vector))
            return false;
        ARRAY_PUSH(obj->mesh->points, vector);
    } else if (list == NORMAL) {
        if (!mesh_text_vector(text, true, &vector))
            return false;
        double largest = vec3_greatest(vec3_abs(vector));
        vector = largest > 0 ? vec3_unit(vec3_div(vector, vec3_all(largest))) : vector;
        ARRAY_PUSH(obj->normals, float3_from(vector));
    }
    return skip_numbers(text, list != POINT); // a weight, a colour, or texture coordinates
}

static bool check_other(MeshText *text, MeshWord keyword) {
    if (mesh_word_is(keyword, "surf"))
        return mesh_text_fail(text, "free-form surfaces are not read; export them as polygons");
    for (size_t i = 0; i < COUNT_OF(IGNORED); i++)
        if (mesh_word_is(keyword, IGNORED[i]))
            return true;
    text->at = keyword.start;
    return mesh_text_expected(text, "an OBJ statement such as v or f");
}

static bool read_lists(Obj *obj) {
    MeshText *text = &obj->text;
    for (; *text->at; mesh_text_next_line(text)) {
        MeshWord keyword = mesh_text_word(text);
        int list = list_of(keyword);
        if (list < LISTS ? !read_entry(obj, list)
                         : keyword.length && !is_face(keyword) && !check_other(text, keyword))
            return false;
        skip_statement(text);
    }
    return true;
}

// Exporters that leave out normals or texture vertices do not always leave out the references.
static bool resolve(const Obj *obj, int list, int64_t number, uint32_t *index) {
    if (list != POINT && !obj->total[list])
        return true;
    int64_t found = number < 0 ? (int64_t)obj->so_far[list] + number : number - 1;
    *index = (uint32_t)found;
    if (found >= 0 && found < (int64_t)obj->total[list])
        return true;
    const char *name = LIST_NAMES[list];
    if (!number)
        return mesh_text_fail(&obj->text, "there is no %s 0; they count from 1", name);
    return mesh_text_fail(&obj->text, "there is no %s %lld; the file has %zu%s", name,
                          (long long)number, number < 0 ? obj->so_far[list] : obj->total[list],
                          number < 0 ? " before this line" : "");
}

// Returns how many of v/vt/vn were written, counting an empty vt, or 0 on failure.
static int read_corner(Obj *obj) {
    uint32_t indices[LISTS] = {NO_INDEX, NO_INDEX, NO_INDEX};
    const char *at = obj->text.at;
    int written = 0;
    for (int list = 0; list < LISTS && (!list || *at == '/'); list++) {
        at += list > 0;
        bool negative = *at == '-';
        const char *digits = at + (negative || *at == '+'), *end = digits;
        int64_t number = 0;
        for (; mesh_is_digit(*end) && number < INT64_MAX / 100; end++)
            number = number * 10 + (*end - '0');
        if (end == digits && list == POINT)
            break;
        if (end == digits)
            continue;
        if (!resolve(obj, list, negative ? -number : number, &indices[list]))
            return 0;
        at = end;
        written = list + 1;
    }
    if (!written || !(mesh_ends_word(*at) || mesh_continues(at)))
        return mesh_text_expected(&obj->text, "a corner such as 7, 7/2, 7//3 or 7/2/3");
    obj->text.at = at;
    ARRAY_PUSH(obj->face_points, indices[POINT]);
    ARRAY_PUSH(obj->face_normals, indices[NORMAL]);
    return written;
}

static void add_face(Obj *obj) {
    Mesh *mesh = obj->mesh;
    const uint32_t *points = obj->face_points.items;
    polygon_cut(&obj->polygon, mesh->points.items, points, (uint32_t)obj->face_points.count);
    for (size_t i = 0; i < obj->polygon.triangles.count; i++) {
        const uint32_t *at = obj->polygon.triangles.items[i].at;
        ARRAY_PUSH(mesh->triangles, (Triangle){{points[at[0]], points[at[1]], points[at[2]]}});
        for (int corner = 0; corner < 3 && obj->normals.count; corner++) {
            uint32_t normal = obj->face_normals.items[at[corner]];
            ARRAY_PUSH(mesh->normals,
                       normal == NO_INDEX ? (Float3){0} : obj->normals.items[normal]);
        }
    }
}

static bool read_face(Obj *obj) {
    MeshText *text = &obj->text;
    obj->face_points.count = obj->face_normals.count = 0;
    for (int written, before = 0; mesh_text_more(text); before = written) {
        if (obj->face_points.count == MAX_FACE_CORNERS)
            return mesh_text_fail(text, "a face may have at most %d corners", MAX_FACE_CORNERS);
        written = read_corner(obj);
        if (!written)
            return false;
        if (written < before && !*text->at)
            return mesh_text_fail(text, "the file ends in the middle of a face");
    }
    size_t corners = obj->face_points.count;
    if (corners < 3)
        return mesh_text_fail(text, "a face needs at least 3 corners, not %zu", corners);
    if (obj->mesh->triangles.count + corners - 2 > MAX_MESH_TRIANGLES)
        return mesh_text_fail(text, "a mesh may have at most %d triangles", MAX_MESH_TRIANGLES);
    add_face(obj);
    return true;
}

static bool read_faces(Obj *obj) {
    MeshText *text = &obj->text;
    for (text->at = text->start; *text->at; mesh_text_next_line(text)) {
        MeshWord keyword = mesh_text_word(text);
        int list = list_of(keyword);
        if (list < LISTS)
            obj->so_far[list]++;
        else if (is_face(keyword) && !read_face(obj))
            return false;
        skip_statement(text);
    }
    return obj->mesh->triangles.count || mesh_text_fail(text, "the file ends without any faces");
}

bool mesh_read_obj(Bytes *content, const char *name, Mesh *mesh, Error *error) {
    Obj obj = {.mesh = mesh};
    bool ok =
        mesh_text_open(content, name, &obj.text, error) && read_lists(&obj) && read_faces(&obj);
    free(obj.normals.items);
    free(obj.face_points.items);
    free(obj.face_normals.items);
    polygon_free(&obj.polygon);
    return ok;
}
