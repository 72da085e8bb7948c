#include "run/model_references.h"

#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "io/image/image_load.h"
#include "run/file_search.h"

#include <sys/stat.h>

#define MAX_REFERENCED_BYTES ((size_t)2 << 30) // for one model

enum { MAX_WARNINGS = 20 };

static Assets *assets_of(const ModelReferences *references) {
    return &references->resolver->source->desc.assets;
}

// With forward slashes, and without quotes, a URL's scheme or a leading "./".
static char *clean_path(const char *given) {
    size_t length = strlen(given), quotes = length > 1 && *given == '"' && given[length - 1] == '"';
    given += quotes;
    length -= 2 * quotes;
    size_t skipped = strncmp(given, "file://", 7) == 0                        ? 7
                     : length > 2 && *given == '.' && strchr("/\\", given[1]) ? 2
                                                                              : 0;
    char *path = text_format("%.*s", (int)(length - skipped), given + skipped);
    for (char *at = path; (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

static char *folder_of(const char *path) {
    return text_format("%.*s", path_dirname_length(path), path);
}

static bool is_under_folder_of(const char *real_path, const char *file) {
    char *folder = folder_of(file), *real = realpath(*folder ? folder : ".", NULL);
    size_t length = real ? strlen(real) : 0;
    bool is_under =
        real && strncmp(real_path, real, length) == 0 && (real_path[length] == '/' || length == 1);
    free(folder);
    free(real);
    return is_under;
}

// Any bytes make a buffer, so only its name and place can vouch for it.
static bool check_buffer(const ModelReferences *references, const char *real_path, Error *why) {
    if (!path_has_extension(real_path, ".bin") && !path_has_extension(real_path, ".glbin") &&
        !path_has_extension(real_path, ".glbuf"))
        return FAIL(why, "a buffer's name must end in .bin");
    return is_under_folder_of(real_path, references->path) ||
           is_under_folder_of(real_path, references->resolver->source->desc.name) ||
           FAIL(why, "a buffer must be in or under the model's folder, or the scene's");
}

// The signatures of BMP and TGA are too short to go by.
static bool check_image(const Bytes *content, const char *path, Error *why) {
    ImageFormat format = image_format(content);
    return (format != IMAGE_UNKNOWN && (format != IMAGE_BMP || path_has_extension(path, ".bmp")) &&
            (format != IMAGE_TGA || path_has_extension(path, ".tga"))) ||
           FAIL(why, "not a PNG, JPEG, WebP, TIFF, BMP, TGA, OpenEXR or Radiance image");
}

// `real_path` has no links.
static bool read_checked(ModelReferences *references, ReferenceKind kind, const char *real_path,
                         Bytes *content, Error *why) {
    struct stat status;
    // The files of /proc have no size, and reading one may never end.
    if (stat(real_path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return FAIL(why, "it is empty, or a pipe or device");
    if (kind == REFERENCE_BUFFER && !check_buffer(references, real_path, why))
        return false;
    if ((size_t)status.st_size > MAX_MESH_BYTES)
        return FAIL(why, "larger than the limit of %d MB", MAX_MESH_BYTES >> 20);
    references->bytes_read += (size_t)status.st_size;
    if (references->bytes_read > MAX_REFERENCED_BYTES)
        return FAIL(why, "the model's files pass the limit of %zu MB", MAX_REFERENCED_BYTES >> 20);
    if (!path_read_file(real_path, MAX_MESH_BYTES, content, why))
        return false;
    if (kind == REFERENCE_MTL && !path_has_extension(real_path, ".mtl"))
        return (content->count > 7 && memcmp(content->items, "newmtl ", 7) == 0) ||
               memmem(content->items, content->count, "\nnewmtl ", 8) ||
               FAIL(why, "not an MTL file");
    return kind != REFERENCE_IMAGE || check_image(content, real_path, why);
}

static Asset *load(ModelReferences *references, ReferenceKind kind, const char *name,
                   const char *path, Error *why) {
    char *folder = folder_of(references->path), *found = file_search(folder, path);
    char *named = text_format("%s%s", *path == '/' ? "" : folder, path);
    file_guard_add_input(found ? found : named);
    free(named);
    char *real_path = found ? realpath(found, NULL) : NULL;
    Bytes content = {0};
    bool ok = real_path ? read_checked(references, kind, real_path, &content, why) ||
                              FAIL_PREFIXED(why, "%s: ", found)
                        : FAIL(why, "cannot find %s", path);
    free(folder);
    free(real_path);
    if (!ok) {
        free(found);
        free(content.items);
        return NULL;
    }
    return asset_resolver_add(
        references->resolver,
        (Asset){.name = text_format("%s", name), .path = found, .content = content});
}

// A model that is in keyframes never leads to the file system.
static Asset *find_or_load(ModelReferences *references, ReferenceKind kind, const char *name,
                           const char *path, Error *why) {
    for (size_t i = 0; i < references->refused.count; i++) {
        if (strcmp(references->refused.items[i], name) == 0) {
            error_set(why, "%s", references->refusals.items[i]);
            return NULL;
        }
    }
    Asset *asset;
    if (!asset_resolver_find(references->resolver, name, &asset, why))
        return NULL;
    if (!asset && references->path)
        asset = load(references, kind, name, path, why);
    else if (!asset)
        error_set(why, "damaged: the keyframes do not hold %s", path);
    if (!asset) {
        ARRAY_PUSH(references->refused, text_format("%s", name));
        ARRAY_PUSH(references->refusals, text_format("%s", why->message));
    }
    return asset;
}

// An asset's name depends only on the scene's and the model's text, so keyframes can be searched.
static const char *find(void *context, ReferenceKind kind, const char *given, Bytes *content,
                        Error *why) {
    ModelReferences *references = context;
    char *path = clean_path(given);
    int folder_bytes = (int)(path_basename(references->name) - references->name);
    char *name = text_format("%.*s%s", folder_bytes, references->name, path);
    const Asset *asset = find_or_load(references, kind, name, path, why);
    references->hash = hash_combine(references->hash, assets_hash_of(assets_of(references), name));
    free(path);
    free(name);
    *content = asset ? asset->content : (Bytes){0};
    return asset ? asset->name : NULL;
}

static const char *add_image(void *context, size_t index, Bytes *content, Error *why) {
    ModelReferences *references = context;
    char *name = text_format("%s#image%zu", references->name, index);
    Asset *asset = NULL;
    bool ok = asset_resolver_find(references->resolver, name, &asset, why) &&
              (asset || check_image(content, "", why) || FAIL_PREFIXED(why, "%s: ", name));
    if (!ok || asset) {
        free(name);
        return ok ? asset->name : NULL;
    }
    asset_resolver_add(references->resolver,
                       (Asset){.name = name, .is_in_model = true, .content = *content});
    *content = (Bytes){0};
    return name;
}

// What keyframes lack was warned of when they were made.
static void warn(void *context, const char *message) {
    ModelReferences *references = context;
    size_t count = references->warnings.count;
    if (!references->path || count > MAX_WARNINGS)
        return;
    text_list_add_unique(&references->warnings, message);
    if (references->warnings.count > count)
        progress_warn(references->progress, WARNING_ORDINARY, "%s: %s", references->path,
                      count < MAX_WARNINGS ? message : "there are more warnings like these");
}

MeshReferences model_references_callbacks(ModelReferences *references) {
    return (MeshReferences){references, find, add_image, warn};
}

void model_references_free(ModelReferences *references) {
    text_list_free(&references->refused);
    text_list_free(&references->refusals);
    text_list_free(&references->warnings);
}
