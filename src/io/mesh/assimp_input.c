#include "io/mesh/assimp_input.h"

#include "io/mesh/mesh_lexer.h"

#include <stdarg.h>
#include <stdio.h>

void assimp_input_add_file(AssimpInput *input, const char *name, const void *bytes, size_t size) {
    ARRAY_PUSH(input->files, (MemoryFile){name, bytes, size});
}

void assimp_input_add_point(AssimpInput *input, const char *keyword, size_t index) {
    append_word(&input->text, keyword);
    append_integer(&input->text, ' ', (uint32_t)index % (1 << POINT_INDEX_BITS));
    append_integer(&input->text, ' ', (uint32_t)index >> POINT_INDEX_BITS);
    append_word(&input->text, " 0\n");
}

bool assimp_input_count_face(AssimpInput *input, size_t corners, Error *error) {
    if (corners < 3)
        return FAIL(error, "a face needs at least 3 corners, not %zu", corners);
    if (corners > MAX_FACE_CORNERS)
        return FAIL(error, "a face may have at most %d corners", MAX_FACE_CORNERS);
    input->triangle_count += (double)corners - 2;
    return input->triangle_count <= MAX_MESH_TRIANGLES ||
           FAIL(error, "a mesh may have at most %d triangles", MAX_MESH_TRIANGLES);
}

void assimp_input_warn(const AssimpInput *input, const char *format, ...) {
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    input->references->warn(input->references->context, warning.message);
}

void assimp_input_free(AssimpInput *input) {
    void *arrays[] = {input->files.items,
                      input->text.items,
                      input->mtl_text.items,
                      input->points.items,
                      input->point_colors.items,
                      input->normals.items,
                      input->corner_normals.items,
                      input->corner_uvs.items,
                      input->face_images.items,
                      (void *)input->image_paths.items,
                      (void *)input->libraries.items,
                      (void *)input->nodes.items,
                      (void *)input->meshes.items,
                      (void *)input->materials.items,
                      (void *)input->accessors.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    cJSON_Delete(input->json);
}
