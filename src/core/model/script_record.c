#include "core/model/script_record.h"

#include "core/base/text_decode.h"

bool script_record_name_is_valid(const char *name, size_t length) {
    if (!length || length > MAX_RECORD_NAME_BYTES)
        return false;
    for (size_t i = 0; i < length; i++)
        if ((uint8_t)name[i] < ' ' || name[i] == 0x7f)
            return false;
    return text_utf8_valid_length((const uint8_t *)name, length) == length;
}
