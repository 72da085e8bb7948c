// What each array means, by its name and the user's `columns`.
#include "io/trajectory/array_reader.h"
#include "io/trajectory/column_roles.h"
#include "io/trajectory/units.h"

// Each meaning's own name, then the names that files give it, with the likeliest first. They are
// compared without punctuation. The clocks have a table's names too.
static const char *const NAMES[MEANINGS][2] = {
    [MEANING_VALUE] = {"value", ""},
    [MEANING_POSITION] = {"position", "position|positions|pos|xyz|coords|coordinates|points|"
                                      "vertices|trajectory|traj"},
    [MEANING_VELOCITY] = {"velocity", "velocity|velocities|vel|velo"},
    [MEANING_SPIN] = {"spin", "spin|angularvelocity|angularvelocities|omega"},
    [MEANING_ORIENTATION] = {"orientation", "orientation|orientations|quaternion|quaternions|quat|"
                                            "rotation|rotations"},
    [MEANING_SIZE] = {"size", "size|sizes"},
    [MEANING_COLOR] = {"color", "color|colour|colors|colours|rgb|rgba"},
    [MEANING_TIME] = {"time", "time|times"},
    [MEANING_STEP] = {"step", "step|steps"},
    [MEANING_PRESENT] = {"present", "present"},
    [MEANING_CELL] = {"cell", "cell|lattice|box"},
    [MEANING_CELL_ORIGIN] = {"cell_origin", "cellorigin"},
    [MEANING_PERIODIC] = {"periodic", "periodic|pbc"},
    [MEANING_BONDS] = {"bonds", "bonds"},
    [MEANING_FACES] = {"faces", "faces|triangles"},
    [MEANING_LENGTH_UNIT] = {"length_unit", "lengthunit"},
    [MEANING_TIME_UNIT] = {"time_unit", "timeunit"},
    [MEANING_UP] = {"up", "up"},
    [MEANING_SOURCE_FORMAT] = {"source_format", "sourceformat"},
    [MEANING_IGNORED] = {"ignore", ""},
};

// The columns whose names leave no doubt that an item is one number or word.
#define SCALAR_NAMES                                                                               \
    "id|ids|radius|radii|diameter|diameters|mass|masses|type|types|species|element|fixed|shape|"   \
    "symbols|elements|mesh|meshscale"

// After every name in NAMES.
enum { TABLE_NAME_RANK = 100 };

const char *meaning_name(Meaning meaning) { return NAMES[meaning][0]; }

static StringView without_unit(char *label) {
    return unit_split_bracketed(sv_from(label), &(StringView){0});
}

static void mean_by_name(NamedArray *array) {
    char *name = array->npy.name;
    size_t length = strlen(name), ending = strlen("_labels");
    bool is_file = strncmp(name, "file:", strlen("file:")) == 0,
         is_value = strncmp(name, "value:", strlen("value:")) == 0;
    array->label = is_file || is_value ? strchr(name, ':') + 1 : name;
    array->meaning = is_file ? MEANING_FILE : is_value ? MEANING_VALUE : MEANING_COLUMN;
    array->is_scalar = false;
    if (!is_file && length > ending && strcmp(name + length - ending, "_labels") == 0 &&
        (npy_is_string(array->npy.type) || !array->npy.shape.lengths[0]) &&
        array->npy.shape.rank == 1)
        array->meaning = MEANING_LABELS;
    if (array->meaning != MEANING_COLUMN)
        return;
    NormalizedName key = column_name_normalize(without_unit(name));
    array->is_scalar = sv_index_in(sv_from(key.text), SCALAR_NAMES) >= 0;
    for (Meaning meaning = MEANING_POSITION; meaning < MEANING_FILE; meaning++) {
        array->rank = sv_index_in(sv_from(key.text), NAMES[meaning][1]);
        if (array->rank < 0 && meaning_is_clock(meaning) &&
            column_name_rank(without_unit(name), meaning == MEANING_TIME ? ROLE_TIME : ROLE_STEP) >=
                0)
            array->rank = TABLE_NAME_RANK;
        if (array->rank >= 0) {
            array->meaning = meaning;
            return;
        }
    }
    array->rank = TABLE_NAME_RANK;
}

// In any letter case, but the very name goes first.
static NamedArray *find_array(const ArrayReader *reader, StringView name) {
    NamedArray *found = NULL;
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        StringView bare = without_unit(array->label);
        if ((name.length == bare.length || name.length == strlen(array->label)) &&
            strncasecmp(name.at, array->label, name.length) == 0 &&
            (!found || memcmp(name.at, array->label, name.length) == 0))
            found = array;
    }
    return found;
}

// One item of `columns`.
typedef struct {
    StringView text, key, name;
    Meaning meaning;   // MEANING_COLUMN for a column's role, or for what is not understood
    NamedArray *array; // NULL if the name is no array's
} Assignment;

typedef struct {
    char *copy;
    ARRAY(Assignment) items;
    bool is_unclosed;
} Assignments;

static Assignments parse_assignments(const ArrayReader *reader) {
    const char *columns = reader->parser->options->columns;
    Assignments list = {text_format("%s", columns ? columns : "")};
    StringViews items = {0};
    list.is_unclosed = columns && !sv_split_quoted(sv_from(list.copy), ',', &items);
    for (size_t i = 0; !list.is_unclosed && i < items.count; i++) {
        StringView text = items.items[i];
        const char *equals = memchr(text.at, '=', text.length);
        size_t length = equals ? (size_t)(equals - text.at) : text.length;
        Assignment item = {text, sv_trim((StringView){text.at, length}),
                           sv_trim(sv_skip(text, length + (equals != NULL)))};
        for (Meaning meaning = 0; meaning < MEANINGS; meaning++)
            if (NAMES[meaning][0] && sv_equals(item.key, NAMES[meaning][0]))
                item.meaning = meaning;
        item.array = equals ? find_array(reader, item.name) : NULL;
        ARRAY_PUSH(list.items, item);
    }
    free(items.items);
    return list;
}

static void free_assignments(Assignments *list) {
    free(list->copy);
    free(list->items.items);
}

// Such as `state` for x=state_1.
static NamedArray *find_vector_of(const ArrayReader *reader, StringView part) {
    const char *mark = memrchr(part.at, '_', part.length);
    return mark ? find_array(reader, (StringView){part.at, (size_t)(mark - part.at)}) : NULL;
}

static void apply_assignments(ArrayReader *reader) {
    Assignments list = parse_assignments(reader);
    for (size_t i = 0; i < list.items.count; i++) {
        const Assignment *item = &list.items.items[i];
        NamedArray *array = item->array ? item->array : find_vector_of(reader, item->name);
        bool is_x = array && sv_equals(item->key, "x");
        if (is_x) {
            reader->leader = array;
            reader->leader_item_axes = !item->array;
        }
        if (!array || array->is_placed || !(item->array || is_x))
            continue;
        array->meaning = item->meaning;
        array->rank = -1;
        array->is_scalar = item->array && item->meaning == MEANING_COLUMN;
    }
    free_assignments(&list);
}

void arrays_pass_assignments(const ArrayReader *reader, Bytes *assignments) {
    Assignments list = parse_assignments(reader);
    if (list.is_unclosed)
        text_append(assignments, "\"=,");
    for (size_t i = 0; i < list.items.count; i++) {
        const Assignment *item = &list.items.items[i];
        if (!item->array || item->meaning == MEANING_COLUMN || meaning_is_clock(item->meaning))
            text_append(assignments, "\"%.*s\",", (int)item->text.length, item->text.at);
    }
    free_assignments(&list);
}

bool arrays_list_has_clock(const ArrayReader *reader) {
    Assignments list = parse_assignments(reader);
    bool found = false;
    for (size_t i = 0; columns_listed(reader->parser->options) && i < list.items.count; i++) {
        StringView name = unit_split_bracketed(list.items.items[i].key, &(StringView){0});
        found |= column_name_rank(name, ROLE_TIME) >= 0 || column_name_rank(name, ROLE_STEP) >= 0;
    }
    free_assignments(&list);
    return found;
}

// Of two arrays with one meaning, the other is a plain value. The columns settle the clocks.
static void index_meanings(ArrayReader *reader) {
    memset((void *)reader->of, 0, sizeof reader->of);
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i], **best = &reader->of[array->meaning];
        if (array->meaning < MEANING_POSITION || array->meaning >= MEANING_FILE ||
            meaning_is_clock(array->meaning))
            continue;
        NamedArray *loser = !*best || array->rank < (*best)->rank ? *best : array;
        *best = loser == array ? *best : array;
        if (loser)
            loser->meaning = MEANING_VALUE;
    }
}

static NamedArray *find_column(const ArrayReader *reader, Role role) {
    NamedArray *found = NULL;
    for (size_t i = 0, best = SIZE_MAX; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        size_t rank = (size_t)column_name_rank(without_unit(array->label), role);
        if (array->meaning == MEANING_COLUMN && rank < best) {
            found = array;
            best = rank;
        }
    }
    return found;
}

static bool may_be_positions(const NamedArray *array, size_t min_axes) {
    const NpyShape *shape = &array->npy.shape;
    return array->meaning == MEANING_COLUMN && !array->is_scalar && !array->is_placed &&
           shape->rank >= min_axes &&
           (shape->lengths[shape->rank - 1] == 2 || shape->lengths[shape->rank - 1] == 3);
}

// Physicists' x or r; or the only array that has their shape.
static NamedArray *guess_positions(const ArrayReader *reader) {
    NamedArray *found = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        if (may_be_positions(array, 2) && sv_index_in(sv_from(array->label), "x|r") >= 0)
            return array;
        if (may_be_positions(array, reader->arrays.count > 1 ? 3 : 2) &&
            sv_index_in(sv_from(array->label), "v|f|force|forces") < 0) {
            found = array;
            candidates++;
        }
    }
    return candidates == 1 ? found : NULL;
}

static void find_leader(ArrayReader *reader) {
    NamedArray **positions = &reader->of[MEANING_POSITION], *x = find_column(reader, ROLE_X);
    reader->leader_item_axes = *positions || !x || !find_column(reader, ROLE_Y);
    if (!*positions && reader->leader_item_axes) {
        *positions = guess_positions(reader);
        if (*positions)
            (*positions)->meaning = MEANING_POSITION;
    }
    reader->leader = reader->leader_item_axes ? *positions : x;
    NamedArray *v = find_array(reader, sv_from((char[]){"v"}));
    if (*positions && v && !v->is_placed && v->meaning == MEANING_COLUMN &&
        !reader->of[MEANING_VELOCITY] &&
        memcmp(&v->npy.shape, &(*positions)->npy.shape, sizeof(NpyShape)) == 0)
        v->meaning = MEANING_VELOCITY;
}

void arrays_assign_meanings(ArrayReader *reader) {
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        array->is_placed &= !array->is_new;
        if (!array->is_placed)
            mean_by_name(array);
    }
    reader->leader = NULL;
    size_t count = reader->arrays.count;
    if (columns_listed(reader->parser->options) && count &&
        (count == 1 || strcmp(reader->arrays.items->label, "position") == 0)) {
        reader->leader = reader->arrays.items;
        reader->leader_item_axes = 1;
    }
    apply_assignments(reader);
    if (reader->leader)
        reader->leader->meaning = MEANING_COLUMN;
    index_meanings(reader);
    if (!reader->leader)
        find_leader(reader);
}

bool arrays_fail_no_positions(const ArrayReader *reader, Error *error) {
    Bytes list = {0};
    text_append(&list, "%s", reader->arrays.count ? "" : "none");
    for (size_t i = 0; i < reader->arrays.count && list.count < 800; i++)
        text_append(&list, "%s%.60s %s", i ? ", " : "", reader->arrays.items[i].npy.name,
                    reader->arrays.items[i].npy.type.kind == NPY_OBJECT
                        ? "(a pickle, which topple never loads)"
                        : npy_shape_text(&reader->arrays.items[i].npy.shape).text);
    error_set(error,
              "no array is called position; name the one of shape (frames, bodies, 3) with "
              "--columns position=NAME. The arrays are: %s",
              (char *)list.items);
    free(list.items);
    return false;
}
