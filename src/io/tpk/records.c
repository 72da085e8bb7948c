// Each record is its value, a byte for the length of its name, and the name.
#include "io/tpk/records.h"

#include "core/model/script_record.h"

void tpk_add_records(Bytes *payload, const Frame *frame) {
    if (!frame->records.count)
        return;
    size_t start = tpk_begin_block(payload);
    for (size_t i = 0; i < frame->records.count; i++) {
        const ScriptRecord *record = &frame->records.items[i];
        size_t length = strlen(record->name);
        bytes_append(payload, &record->value, sizeof record->value);
        ARRAY_PUSH(*payload, (uint8_t)length);
        bytes_append(payload, record->name, length);
    }
    tpk_end_block(payload, start, BLOCK_RECORDS, 0);
}

bool tpk_decode_records(ByteCursor cursor, Frame *frame, Error *error) {
    while (cursor.left) {
        ScriptRecord record = {0};
        uint8_t length;
        if (!cursor_copy(&cursor, &record.value, sizeof record.value) ||
            !cursor_copy(&cursor, &length, sizeof length) || length >= sizeof record.name ||
            !cursor_copy(&cursor, record.name, length) ||
            !script_record_name_is_valid(record.name, length) || !isfinite(record.value) ||
            frame->records.count == MAX_RECORDS)
            return FAIL(error, "damaged: a script's record is not valid");
        ARRAY_PUSH(frame->records, record);
    }
    return true;
}
