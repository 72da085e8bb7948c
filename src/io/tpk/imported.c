// Encodes and validates value columns, the import report and the periodic cell.
#include "io/tpk/imported.h"

#include "core/base/text_decode.h"
#include "core/model/input_limits.h"

_Static_assert(sizeof(Cell) == 104 && sizeof(Crossing) == 32,
               "these sizes are part of the file format");

static void add_text(Bytes *payload, const char *text) {
    bytes_append(payload, text, strlen(text) + 1);
}

void tpk_encode_value_columns(const Model *model, Bytes *payload) {
    for (size_t k = 0; k < model->values.count; k++) {
        const ValueColumn *column = &model->values.items[k];
        add_text(payload, column->name);
        for (size_t i = 0; i < column->labels.count; i++)
            add_text(payload, column->labels.items[i]);
        add_text(payload, "");
    }
}

void tpk_encode_findings(const Model *model, Bytes *payload) {
    for (size_t i = 0; i < model->findings.count; i++) {
        add_text(payload, model->findings.items[i].topic);
        add_text(payload, model->findings.items[i].value);
        add_text(payload, model->findings.items[i].source);
        add_text(payload, model->findings.items[i].reason);
    }
}

// The text that starts at *offset, or NULL if it is not UTF-8 that ends within the payload.
static const char *take_text(const Bytes *payload, size_t *offset) {
    if (*offset >= payload->count)
        return NULL;
    const char *text = (const char *)payload->items + *offset;
    size_t length = strnlen(text, payload->count - *offset);
    *offset += length + 1;
    return *offset <= payload->count &&
                   text_utf8_valid_length((const uint8_t *)text, length) == length
               ? text
               : NULL;
}

bool tpk_decode_value_columns(const Bytes *payload, Model *model, Error *error) {
    for (size_t offset = 0; offset < payload->count;) {
        const char *name = take_text(payload, &offset), *label = NULL;
        if (name && *name && model->values.count < MAX_COLUMNS) {
            ValueColumn column = {text_format("%s", name)};
            while ((label = take_text(payload, &offset)) && *label)
                ARRAY_PUSH(column.labels, text_format("%s", label));
            ARRAY_PUSH(model->values, column);
        }
        if (!label)
            return FAIL(error, "damaged: the names of its values are not valid");
    }
    return true;
}

bool tpk_decode_findings(const Bytes *payload, Model *model, Error *error) {
    for (size_t offset = 0; offset < payload->count;) {
        const char *parts[4];
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            parts[i] = take_text(payload, &offset);
            if (!parts[i])
                return FAIL(error, "damaged: the account of its import is not valid");
        }
        model_add_finding(model, (Finding){parts[0], parts[1], parts[2], parts[3]});
    }
    return true;
}

bool tpk_decode_snapshot(const uint8_t *content, size_t size, Frame *frame, Error *error) {
    Cell *cell = &frame->cell;
    if (size < sizeof *cell)
        return FAIL(error, "damaged: a block has the wrong size");
    memcpy(cell, content, sizeof *cell);
    frame->is_snapshot = true;
    double extent = vec3_length(cell->origin);
    for (int edge = 0; edge < 3; edge++)
        extent += vec3_length(cell->edges[edge]);
    return (extent < 1e100 && cell->wraps == cell_valid_wraps(cell)) ||
           FAIL(error, "damaged: its cell is not valid");
}
