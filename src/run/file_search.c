#include "run/file_search.h"

#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/text_decode.h"

#include <ctype.h>
#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_FOLDERS = 12 }; // of a path, that are tried below the model's

// Where models that are downloaded keep their images.
static const char *const TEXTURE_FOLDERS[] = {"textures/", "texture/", "tex/",
                                              "images/",   "maps/",    "../textures/"};

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

// Appends the folder's entry of this name, or else the first in byte order that differs in case.
static bool append_entry(Bytes *path, const char *name, size_t length) {
    DIR *folder = opendir(path->count ? (const char *)path->items : ".");
    char *best = NULL;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strncasecmp(entry->d_name, name, length) != 0 || entry->d_name[length] ||
            (best && strncmp(best, name, length) == 0))
            continue;
        if (!best || strncmp(entry->d_name, name, length) == 0 || strcmp(entry->d_name, best) < 0) {
            free(best);
            best = text_format("%s", entry->d_name);
        }
    }
    if (folder)
        closedir(folder);
    bool is_found = best != NULL;
    if (is_found)
        text_append(path, "%s%s", best, name[length] ? "/" : "");
    free(best);
    return is_found;
}

static char *find_in_any_case(const char *folder, const char *subfolder, const char *path) {
    char *relative = text_format("%s%s", subfolder, path);
    Bytes found = {0};
    text_append(&found, "%s%s", folder, relative);
    bool ok = is_file((const char *)found.items);
    if (!ok) {
        found.count = 0;
        text_append(&found, "%s", folder);
        const char *at = relative;
        for (; *at && append_entry(&found, at, strcspn(at, "/")); at += strspn(at, "/"))
            at += strcspn(at, "/");
        ok = !*at && is_file((const char *)found.items);
    }
    free(relative);
    if (!ok)
        free(found.items);
    return ok ? (char *)found.items : NULL;
}

static char *find_spelling(const char *folder, const char *path) {
    if (*path == '/' && is_file(path))
        return text_format("%s", path);
    int folders = 0;
    for (const char *at = path; *at; at++)
        folders += *at == '/';
    char *found = NULL;
    for (const char *at = path; !found && folders >= 0; folders--) {
        if (*at != '/' && (at == path || folders <= MAX_FOLDERS))
            found = find_in_any_case(folder, "", at);
        at = folders ? strchr(at, '/') + 1 : at;
    }
    for (size_t i = 0; !found && i < COUNT_OF(TEXTURE_FOLDERS); i++)
        found = find_in_any_case(folder, TEXTURE_FOLDERS[i], path_basename(path));
    return found;
}

// Undoes percent-escapes, and takes what is not UTF-8 for Latin-1.
static char *respell(const char *path) {
    bool is_utf8 = text_utf8_valid_length((const uint8_t *)path, strlen(path)) == strlen(path);
    Bytes text = {0};
    text_append(&text, "%s", "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (*at == '%' && isxdigit(at[1]) && isxdigit(at[2])) {
            text_append(&text, "%c", (int)strtol((char[]){(char)at[1], (char)at[2], 0}, NULL, 16));
            at += 2;
        } else if (*at >= 0x80 && !is_utf8) {
            text_append(&text, "%c%c", 0xc0 | *at >> 6, 0x80 | (*at & 0x3f));
        } else {
            text_append(&text, "%c", *at);
        }
    }
    for (char *at = (char *)text.items; (at = strchr(at, '\\'));)
        *at = '/';
    return (char *)text.items;
}

char *file_search(const char *folder, const char *path) {
    char *respelled = respell(path), *found = find_spelling(folder, respelled);
    if (!found && strcmp(respelled, path) != 0)
        found = find_spelling(folder, path);
    free(respelled);
    return found;
}
