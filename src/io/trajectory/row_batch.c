// Checks many rows of numbers at once, as row_parser_add_row checks one that it has parsed.
#include "io/trajectory/row_check.h"

#include <float.h>

static bool check_column(const RowParser *parser, size_t column, double *rows, size_t count,
                         RowFault *fault, Error *error) {
    const ColumnBinding *binding = &parser->bindings.items[column];
    size_t width = parser->raw->store.width;
    double *numbers = rows + binding->slot, factor = binding->factor;
    bool is_value = binding->extra;
    double min = is_value ? -DBL_MAX : binding->min, max = is_value ? DBL_MAX : binding->max;
    for (size_t i = 0; factor != 1 && !is_value && i < count; i++)
        numbers[i * width] *= factor;
    for (size_t i = 0; i < count; i++) {
        double number = numbers[i * width];
        if (__builtin_expect(number >= min && number <= max, true))
            continue;
        if (is_value && isnan(number)) { // missing, and with the same bits however it was made
            numbers[i * width] = NAN;
            continue;
        }
        *fault = (RowFault){i, (int)column};
        return isfinite(number) ? row_fail_range(binding, number, error)
                                : FAIL(error, "%s is %s, which is not a finite number",
                                       parser->columns.headings.items[column].name,
                                       isnan(number) ? "NaN"
                                       : number > 0  ? "inf"
                                                     : "-inf");
    }
    return true;
}

static void include_centres(RawTrajectory *raw, const double *rows, size_t count) {
    Aabb3d box = raw->centres;
    for (size_t i = 0; i < count; i++) {
        Vec3 centre = row_position(rows + i * raw->store.width);
        box = aabb3d_union(box, (Aabb3d){centre, centre});
    }
    raw->centres = box;
}

// Most rows are of spheres that were met before, and need none of this.
static bool check_row(RowParser *parser, const RowBlock *block, double *row, Error *error) {
    size_t size = parser->row.count * sizeof *row;
    uint32_t body = (uint32_t)*row;
    memcpy(parser->row.items, row, size);
    bool ok = row_normalize_form(parser, error) &&
              (body < parser->raw->bodies.count || row_parser_add_body(parser, block, error)) &&
              row_check_against_first(parser, body, error);
    memcpy(row, parser->row.items, size);
    return ok;
}

bool row_parser_check_rows(RowParser *parser, double *rows, size_t count, RowFault *fault,
                           Error *error) {
    RawTrajectory *raw = parser->raw;
    for (size_t column = 0; column < parser->bindings.count; column++) {
        const ColumnBinding *binding = &parser->bindings.items[column];
        if (binding->slot && (binding->role <= ROLE_MASS || binding->extra) &&
            !check_column(parser, column, rows, count, fault, error))
            return false;
    }
    include_centres(raw, rows, count);
    const size_t *slot = raw->slot, width = raw->store.width;
    bool has_form = slot[ROLE_QW] | slot[ROLE_R] | slot[ROLE_SHAPE] | slot[ROLE_SX] |
                    slot[ROLE_MASS] | slot[ROLE_FIXED] | slot[ROLE_MESH];
    RowBlock *block = &raw->blocks.items[raw->blocks.count - 1];
    uint32_t stamp = (uint32_t)raw->blocks.count, rows_before = block->rows, body = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t previous = i ? body + 1 : parser->previous_body;
        body = (uint32_t)rows[i * width];
        if (has_form || body >= raw->bodies.count) {
            parser->previous_body = previous;
            block->rows = rows_before + (uint32_t)i;
            *fault = (RowFault){i, -1};
            if (!check_row(parser, block, rows + i * width, error))
                return false;
        }
        if (raw->last_seen.items[body] == stamp) {
            *fault = (RowFault){i, parser->columns.of[ROLE_ID]};
            return FAIL(error,
                        "duplicate id \"%s\" in one frame. If those are no ids, add --columns "
                        "'value=%s'",
                        intern_text(&raw->ids, body),
                        columns_heading(&parser->columns, ROLE_ID)->name);
        }
        raw->last_seen.items[body] = stamp;
    }
    parser->previous_body = body + 1;
    block->rows = rows_before + (uint32_t)count;
    return true;
}
