// Loads assimp, and has it read files that are in memory.
#include "io/mesh/assimp.h"

#include "core/base/path.h"
#include "core/base/shared_library.h"

#include <assimp/cfileio.h>

// Only the headers' major version is sure to have the same ABI. Before 5.4 they do not give it.
#if __has_include(<assimp/revision.h>)
#include <assimp/revision.h>
#else
#define VER_MAJOR 5
#endif
#define QUOTED(text) #text
#define SONAME(major) "libassimp.so." QUOTED(major)

Assimp assimp;

#define ROW(name) {#name, (void *)&assimp.name},
static const SharedFunction FUNCTIONS[] = {ASSIMP_FUNCTIONS(ROW)};

bool assimp_load(Error *error) {
    static SharedLibrary library = {SONAME(VER_MAJOR), FUNCTIONS, COUNT_OF(FUNCTIONS)};
    return shared_library_load(&library, error) ||
           FAIL_PREFIXED(error, "a model needs the assimp library; install it: ");
}

typedef struct {
    struct aiFile callbacks; // first, as they are given its address
    MemoryFile file;
    size_t position;
} OpenFile;

static size_t file_size(struct aiFile *file) { return ((OpenFile *)file)->file.size; }
static size_t file_tell(struct aiFile *file) { return ((OpenFile *)file)->position; }

static size_t file_read(struct aiFile *file, char *to, size_t size, size_t count) {
    OpenFile *open = (OpenFile *)file;
    size_t available = size ? (open->file.size - open->position) / size : 0;
    count = count < available ? count : available;
    if (count)
        memcpy(to, open->file.bytes + open->position, size * count);
    open->position += size * count;
    return count;
}

static enum aiReturn file_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    offset += origin == aiOrigin_CUR   ? file_tell(file)
              : origin == aiOrigin_END ? file_size(file)
                                       : 0;
    if (offset > file_size(file))
        return aiReturn_FAILURE;
    ((OpenFile *)file)->position = offset;
    return aiReturn_SUCCESS;
}

typedef struct {
    struct aiFileIO callbacks; // first, as they are given its address
    const AssimpInput *input;
} FileSystem;

static struct aiFile *file_open(struct aiFileIO *system, const char *path, const char *mode) {
    (void)mode;
    const AssimpInput *input = ((FileSystem *)system)->input;
    for (size_t i = 0; i < input->files.count; i++) {
        if (strcmp(input->files.items[i].name, path_basename(path)) != 0)
            continue;
        OpenFile *open = memory_new(1, sizeof *open);
        *open =
            (OpenFile){{file_read, NULL, file_tell, file_size, file_seek}, input->files.items[i]};
        return &open->callbacks;
    }
    return NULL;
}

static void file_close(struct aiFileIO *system, struct aiFile *file) {
    (void)system;
    free(file);
}

// assimp only logs some damage, and reads on without what was damaged.
static void note_damage(const char *message, char *error) {
    static const char *const signs[][2] = {
        {"had out-of-range indices", "a face names a vertex that its mesh does not have"},
        {"not compatible with the TRIANGLES", "a list of triangles ends within a triangle"},
        {"does not match the vertex count", "a mesh's attributes differ in length"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(message, signs[i][0]))
            error_set((Error *)error, "%s", signs[i][1]);
}

const struct aiScene *assimp_import(const AssimpInput *input, Error *error) {
    FileSystem system = {{file_open, file_close}, input};
    *error->message = '\0';
    assimp.aiAttachLogStream(&(struct aiLogStream){note_damage, (char *)error});
    const struct aiScene *scene =
        assimp.aiImportFileEx(input->files.items[0].name, 0, &system.callbacks);
    if (*error->message)
        return NULL;
    const char *cause = scene ? "" : assimp.aiGetErrorString();
    if (strstr(cause, "bad_alloc"))
        cause = "it needs more memory than a sound file of its size, or than there is";
    if (strstr(cause, "No suitable reader"))
        cause = "it is not a version of its format that can be read";
    error_set(error, "%s", cause);
    return scene;
}

Vec3 assimp_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                  Vec3 fallback) {
    ai_real values[3] = {0};
    unsigned count = 3;
    bool is_given = assimp.aiGetMaterialFloatArray(material, key, type, index, values, &count) ==
                    aiReturn_SUCCESS;
    return is_given && isfinite(values[0] + values[1] + values[2])
               ? (Vec3){values[0], values[1], values[2]}
               : fallback;
}

double assimp_number(const struct aiMaterial *material, const char *key, unsigned type,
                     unsigned index, double fallback) {
    return assimp_color(material, key, type, index, vec3_splat(fallback)).x;
}
