#include "cli/commands/info_picture.h"

#include "cli/kv_printer.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"
#include "io/json/json.h"
#include "tools/movie/frame_file.h"

static bool holds_objects(const cJSON *node) {
    return node->child && (cJSON_IsObject(node) || cJSON_IsObject(node->child));
}

// The sections whose items take a line each.
static bool is_itemized(const char *key) {
    return key && (!strcmp(key, "bodies") || !strcmp(key, "materials") || !strcmp(key, "joints") ||
                   !strcmp(key, "rules"));
}

// Text from a file must not steer the terminal.
static void make_printable(char *text) {
    for (uint8_t *at = (uint8_t *)text; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = ' ';
        if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
}

// A line for each value, under the path that --set would take.
static void print_lines(KvPrinter *printer, const cJSON *node, const char *path) {
    int index = 0;
    for (const cJSON *child = node->child; child; child = child->next, index++) {
        char *key = child->string ? text_format("%s%s%s", path, *path ? "." : "", child->string)
                                  : text_format("%s.%d", path, index);
        if (holds_objects(child) && !is_itemized(node->string)) {
            print_lines(printer, child, key);
        } else {
            Bytes value = {0};
            text_append(&value, "%s", cJSON_IsString(child) ? child->valuestring : "");
            if (!cJSON_IsString(child))
                json_print(child, JSON_CANONICAL, &value);
            bytes_append(&value, "", 1);
            char *spaced = text_format("%s ", key);
            make_printable(spaced);
            make_printable((char *)value.items);
            kv_string(printer, spaced, (char *)value.items);
            free(spaced);
            free(value.items);
        }
        free(key);
    }
}

static void print_settings(KvPrinter *printer, const cJSON *settings) {
    if (!settings) {
        kv_null(printer, "settings", "none");
    } else if (printer->json) {
        kv_add(printer, "settings", cJSON_Duplicate(settings, true));
    } else {
        print_lines(printer, settings, "");
    }
}

static void print_file(KvPrinter *printer, const FrameFile *file) {
    const PngStamp *stamp = &file->metadata.stamp;
    kv_string(printer, "kind", "picture");
    kv_number(printer, "width", file->width);
    kv_number(printer, "height", file->height);
    if (file->metadata.rate.frames)
        kv_number(printer, "fps", rate_value(file->metadata.rate));
    if (!hash_is_set(stamp->fingerprint))
        return;
    kv_number(printer, "frame", (double)stamp->frame);
    if (hash_is_set(stamp->shot.hash)) {
        kv_null(printer, "frames", "not recorded in a film with shots");
        kv_number(printer, "shot_frame", (double)stamp->shot.frame);
        kv_number(printer, "shot_frames", (double)stamp->shot.frames);
    } else {
        kv_number(printer, "frames", (double)stamp->frames);
    }
    kv_string(printer, "fingerprint", hash_to_text(stamp->fingerprint).text);
    kv_flag(printer, "edited", !frame_file_is_intact(file));
}

static bool parse_settings(Bytes *text, cJSON **settings, Error *error) {
    if (text_utf8_valid_length(text->items, text->count) < text->count)
        return FAIL(error, "they are not UTF-8");
    return !text->count || (json_parse((char *)text->items, "line", settings, error) &&
                            (cJSON_IsObject(*settings) || FAIL(error, "they are no JSON object")));
}

bool info_picture_print(const char *path, bool json, Error *error) {
    FrameFile file = {0};
    Bytes text = {0};
    cJSON *settings = NULL;
    bool ok = frame_file_load(&file, path, error) && png_file_read_settings(path, &text, error) &&
              (parse_settings(&text, &settings, error) ||
               FAIL_PREFIXED(error, "%s: its settings are damaged: ", path));
    if (ok) {
        KvPrinter printer = {.json = json, .key_width = 32};
        print_file(&printer, &file);
        print_settings(&printer, settings);
        kv_finish(&printer);
    }
    cJSON_Delete(settings);
    free(text.items);
    frame_file_free(&file);
    return ok;
}
