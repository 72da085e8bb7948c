#include "run/bonds/force_column.h"

#include "io/bonds/bond_table.h"
#include "run/bonds/minimum_image.h"

enum { MAX_SAMPLES = 200 };

// Positions are mostly printed to six digits, and the difference of two has fewer.
#define TOLERANCE 2e-3

typedef struct {
    const float *values;
    Vec3 a, b, span; // the two bodies' positions, and the way between them
} Sample;

typedef struct {
    const BondFile *file;
    Sample items[MAX_SAMPLES];
    size_t count;
} Samples;

bool force_column_is_named_so(const char *name) {
    size_t prefix = name[0] && name[1] == '_' && strchr("cfv", name[0]) ? 2 : 0;
    char *stem = text_format("%.*s", (int)strcspn(name + prefix, "["), name + prefix);
    bool is_force = strcasestr(stem, "force") ||
                    sv_index_in(sv_from(stem), "f|fn|fc|fx|fy|fz|fnx|fny|fnz") >= 0;
    free(stem);
    return is_force;
}

static void take_samples(Samples *samples, RowRange rows, const Frame *frame) {
    const BondFile *file = samples->file;
    MinimumImage images = minimum_image_of(&frame->cell);
    size_t stride = (rows.end - rows.first) / MAX_SAMPLES + 1;
    for (size_t row = rows.first; row < rows.end; row += stride) {
        const BodyState *a = frame_find(frame, file->pairs[row].a),
                        *b = frame_find(frame, file->pairs[row].b);
        if (a && b)
            samples->items[samples->count++] = (Sample){
                file->values + row * file->value_names.count, a->pose.position, b->pose.position,
                minimum_image_span(&images, a->pose.position, b->pose.position)};
    }
}

// Whether most samples have the distance there, or a component of the span or of a position.
static bool is_geometry(const Samples *samples, size_t column) {
    size_t matches[10] = {0}, most = 0;
    for (const Sample *sample = samples->items; sample < samples->items + samples->count;
         sample++) {
        double length = vec3_length(sample->span);
        double known[COUNT_OF(matches)] = {
            length,      sample->span.x, sample->span.y, sample->span.z, sample->a.x,
            sample->a.y, sample->a.z,    sample->b.x,    sample->b.y,    sample->b.z};
        for (size_t k = 0; k < COUNT_OF(known); k++) {
            matches[k] +=
                fabs(fabs(known[k]) - fabsf(sample->values[column])) <= TOLERANCE * length &&
                (known[k] == 0) == (sample->values[column] == 0);
            most = matches[k] > most ? matches[k] : most;
        }
    }
    return 10 * most > 8 * samples->count;
}

// Types and flags are small whole numbers.
static bool is_code(const Samples *samples, size_t column) {
    for (size_t i = 0; i < samples->count; i++) {
        float value = samples->items[i].values[column];
        if (value < 0 || value > 20 || value != floorf(value))
            return false;
    }
    return true;
}

// Whether three columns are a vector along the span, as a normal force is, but not the span itself.
static bool is_normal_vector(const Samples *samples, size_t first) {
    size_t loaded = 0, parallel = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const float *values = samples->items[i].values + first;
        Vec3 force = {values[0], values[1], values[2]}, span = samples->items[i].span;
        loaded += !vec3_is_zero(force);
        parallel += vec3_length(vec3_cross(force, span)) <
                    5 * TOLERANCE * vec3_length(force) * vec3_length(span);
    }
    return 10 * parallel > 8 * loaded &&
           !(is_geometry(samples, first) && is_geometry(samples, first + 1) &&
             is_geometry(samples, first + 2));
}

// How many columns from here are a vector across the span, as friction is, and then its size.
static size_t count_tangential(const Samples *samples, size_t first) {
    size_t loaded = 0, across = 0, sized = 0, left = samples->file->value_names.count - first;
    for (size_t i = 0; left >= 3 && i < samples->count; i++) {
        const float *values = samples->items[i].values + first;
        Vec3 force = {values[0], values[1], values[2]}, span = samples->items[i].span;
        double size = vec3_length(force);
        loaded += size > 0;
        across += fabs(vec3_dot(force, span)) < 25 * TOLERANCE * size * vec3_length(span);
        sized += left > 3 && fabs(values[3] - size) < TOLERANCE * size;
    }
    return 10 * across <= 8 * loaded ? 0 : 10 * sized > 8 * loaded ? 4 : 3;
}

static bool fail_ambiguous(const BondFile *file, Error *error) {
    Bytes names = {0};
    bond_table_list_names(&file->value_names, &names);
    error_set(error,
              "%s: it is not clear which column is the force; name it, or its components, with "
              "--force-column, from %.1000s",
              file->name, (char *)names.items);
    free(names.items);
    return false;
}

// The one column or the three in a row that are left, if the others are set aside.
static bool choose_remaining(const Samples *samples, bool only_named, ForceColumn *column) {
    const TextList *names = &samples->file->value_names;
    size_t first = 0, last = 0, count = 0;
    for (size_t i = 0; i < names->count; i++) {
        bool is_named = force_column_is_named_so(names->items[i]);
        bool is_plain = is_named && !strchr(names->items[i], '[');
        if (only_named && !is_named)
            continue;
        size_t tangential = is_plain ? 0 : count_tangential(samples, i);
        if (tangential) {
            i += tangential - 1;
            continue;
        }
        if (!is_plain && (is_geometry(samples, i) || (names->count > 1 && is_code(samples, i))))
            continue;
        first = count++ ? first : i;
        last = i;
    }
    *column = (ForceColumn){first, count};
    return count == 1 || (count == 3 && last == first + 2);
}

bool force_column_find(const BondFile *file, RowRange rows, const Frame *frame, ForceColumn *column,
                       Error *error) {
    size_t count = file->value_names.count;
    *column = (ForceColumn){0, count};
    if (file->is_force_named || (count == 1 && force_column_is_named_so(*file->value_names.items)))
        return true;
    Samples samples = {file};
    take_samples(&samples, rows, frame);
    if (choose_remaining(&samples, true, column))
        return true;
    for (size_t first = 0; first + 3 <= count; first++) {
        *column = (ForceColumn){first, 3};
        if (is_normal_vector(&samples, first))
            return true;
    }
    return choose_remaining(&samples, false, column) || fail_ambiguous(file, error);
}

double force_column_at(const BondFile *file, ForceColumn column, size_t row) {
    const float *values = file->values + row * file->value_names.count + column.first;
    double square = 0;
    for (size_t i = 0; i < column.count; i++)
        square += (double)values[i] * values[i];
    return sqrt(square);
}
