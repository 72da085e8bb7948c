#include "tests/support/mesh_stream.h"

#include "core/base/text.h"
#include "tests/support/check.h"

enum { NAME_BYTES = 12, MAX_ARRAYS = 10 };

typedef struct {
    const char *name, *type;
    const void *data;
    size_t item_bytes, rows, width; // a width of 0 is no second axis
} StreamArray;

static void put_array(FILE *file, StreamArray array) {
    char *shape = strcmp(array.name, "time") == 0 ? text_format("()")
                  : array.width ? text_format("(%zu, %zu)", array.rows, array.width)
                                : text_format("(%zu,)", array.rows);
    char *header =
        text_format("{'descr': '%s', 'fortran_order': False, 'shape': %s, }\n", array.type, shape);
    fprintf(file, "\x93NUMPY\x01%c%c%c%s", 0, (int)strlen(header), 0, header);
    size_t count = array.rows * (array.width ? array.width : 1);
    assert_int_equal(fwrite(array.data, array.item_bytes, count, file), count);
    free(header);
    free(shape);
}

void append_mesh_frame(const char *path, MeshFrame frame) {
    const Mesh *mesh = frame.mesh;
    size_t count = mesh->points.count, given = 0;
    const double cell[] = {frame.cell, frame.cell, frame.cell}, origin[3] = {0};
    const StreamArray arrays[MAX_ARRAYS] = {
        {"time", "<f8", &frame.time, 8, 1},
        {"position", "<f8", mesh->points.items, 8, count, 3},
        {"faces", "<u4", mesh->triangles.items, 4, mesh->triangles.count, 3},
        {"bonds", "<u4", frame.bonds, 4, frame.bond_count, 2},
        {"id", "<f8", frame.ids, 8, count},
        {"heat", "<f8", frame.values, 8, count},
        {"type", "|S1", frame.types, 1, count},
        {"cell", "<f8", frame.cell > 0 ? cell : NULL, 8, 3},
        {"cell_origin", "<f8", frame.cell > 0 ? origin : NULL, 8, 3},
    };
    char names[MAX_ARRAYS][NAME_BYTES] = {0};
    for (size_t i = 0; i < MAX_ARRAYS; i++)
        if (arrays[i].data)
            snprintf(names[given++], NAME_BYTES, "%s", arrays[i].name);
    FILE *file = fopen(path, "ab");
    assert_non_null(file);
    put_array(file, (StreamArray){"", "|S12", names, NAME_BYTES, given});
    for (size_t i = 0; i < MAX_ARRAYS; i++)
        if (arrays[i].data)
            put_array(file, arrays[i]);
    assert_int_equal(fclose(file), 0);
}

Mesh grid_mesh(int cells, double side) {
    Mesh mesh = {0};
    uint32_t row = (uint32_t)cells + 1;
    for (uint32_t i = 0; i < row * row; i++) {
        uint32_t x = i % row, y = i / row;
        ARRAY_PUSH(mesh.points, (Vec3){side * x / cells, side * y / cells, 0});
        if (x + 1 == row || y + 1 == row)
            continue;
        ARRAY_PUSH(mesh.triangles, (Triangle){{i, i + 1, i + row + 1}});
        ARRAY_PUSH(mesh.triangles, (Triangle){{i, i + row + 1, i + row}});
    }
    return mesh;
}
