// From MTL's Phong model to metallic-roughness, by Blender's conventions, and its maps' options.
#include "io/mesh/assimp.h"
#include "io/mesh/mesh_lexer.h"

#include <assimp/ObjMaterial.h>

// Values of `illum`.
enum { DIFFUSE_ONLY = 1, REFLECTIVE = 3, REFLECTIVE_AND_CLEAR = 6, GLASS = 7 };

// Reads up to `count` numbers.
static void read_numbers(MeshLexer *lexer, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        MeshLexer ahead = *lexer;
        double number;
        if (!mesh_lexer_number(&ahead, false, &number))
            return;
        numbers[i] = scalar_clamp(number, -1e9, 1e9);
        lexer->at = ahead.at;
    }
}

// Returns false, and stays put, at the file's name.
static bool read_option(MeshLexer *lexer, TextureMap *map, double *scale, double *offset,
                        double *bump) {
    const char *start = lexer->at;
    MeshToken option = mesh_lexer_token(lexer);
    double unused[3];
    if (mesh_token_is(option, "-s") || mesh_token_is(option, "-o")) {
        read_numbers(lexer, mesh_token_is(option, "-s") ? scale : offset, 3);
    } else if (mesh_token_is(option, "-bm")) {
        read_numbers(lexer, bump, 1);
    } else if (mesh_token_is(option, "-t") || mesh_token_is(option, "-mm")) {
        read_numbers(lexer, unused, mesh_token_is(option, "-t") ? 3 : 2);
    } else if (mesh_token_is(option, "-clamp")) {
        map->wrap_u = map->wrap_v =
            mesh_token_is(mesh_lexer_token(lexer), "on") ? WRAP_CLAMP : WRAP_REPEAT;
    } else if (mesh_token_is(option, "-imfchan")) {
        const char *channels = "rgbm", *found = strchr(channels, *mesh_lexer_token(lexer).start);
        map->channel = found && *found ? (int)(found - channels) : 0;
    } else {
        static const char *const ignored[] = {"-blendu", "-blendv", "-boost",     "-texres",
                                              "-type",   "-cc",     "-colorspace"};
        bool is_option = false;
        for (size_t i = 0; i < COUNT_OF(ignored); i++)
            is_option |= mesh_token_is(option, ignored[i]);
        mesh_lexer_token(lexer);
        lexer->at = is_option ? lexer->at : start;
        return is_option;
    }
    return true;
}

// The image's name comes as "|FOLDER|OPTIONS FILE"; see prepare_mtl.c.
static void read_options(const AssimpInput *input, TextureMap *map, double *bump) {
    const char *folder = map->image + 1, *rest = strchrnul(folder, '|');
    Error unused;
    MeshLexer lexer = {.start = rest, .at = rest + (*rest == '|'), .name = "", .error = &unused};
    double scale[3] = {1, 1, 1}, offset[3] = {0};
    while (read_option(&lexer, map, scale, offset, bump))
        continue;
    // Some exporters put them after the name.
    MeshToken file = mesh_lexer_rest(&lexer);
    lexer.at = strstr(file.start, " -bm ");
    file.length = lexer.at ? (size_t)(lexer.at - file.start) : file.length;
    while (lexer.at && read_option(&lexer, map, scale, offset, bump))
        continue;
    bool is_absolute = file.length > 1 && (strchr("/\\", file.start[0]) || file.start[1] == ':');
    map->image =
        text_format_in_arena(input->arena, "%.*s%.*s", is_absolute ? 0 : (int)(rest - folder),
                             folder, (int)file.length, file.start);
    // An OBJ's v runs upward.
    map->transform[0][0] = (float)scale[0];
    map->transform[0][2] = (float)offset[0];
    map->transform[1][1] = (float)scale[1];
    map->transform[1][2] = (float)(1 - scale[1] - offset[1]);
}

static double mean(Vec3 color) { return (color.x + color.y + color.z) / 3; }

void assimp_refine_mtl_material(const AssimpInput *input, const struct aiMaterial *source,
                                MeshMaterial *material) {
    double model = assimp_number(source, AI_MATKEY_OBJ_ILLUM, 2);
    double exponent = scalar_clamp(assimp_number(source, AI_MATKEY_SHININESS, 0), 0, 1000);
    material->roughness =
        assimp_number(source, AI_MATKEY_ROUGHNESS_FACTOR, 1 - sqrt(exponent / 1000));
    material->specular = model <= DIFFUSE_ONLY
                             ? 0
                             : mean(assimp_color(source, AI_MATKEY_COLOR_SPECULAR, vec3_splat(0)));
    if (model == REFLECTIVE || model == REFLECTIVE_AND_CLEAR)
        material->metallic =
            assimp_number(source, AI_MATKEY_METALLIC_FACTOR,
                          mean(assimp_color(source, AI_MATKEY_COLOR_AMBIENT, vec3_splat(0))));
    if (model == GLASS) {
        material->transmission = material->alpha = 1;
        material->base_color = vec3_splat(1);
    } else {
        material->ior = 1.5; // Ni is often 1, or a placeholder
    }
    material->maps[MAP_ALPHA].channel = 3;
    for (int kind = 0; kind < MAP_COUNT; kind++) {
        double unused;
        if (material->maps[kind].image)
            read_options(input, &material->maps[kind],
                         kind == MAP_NORMAL || kind == MAP_HEIGHT ? &material->normal_scale
                                                                  : &unused);
    }
    if (material->maps[MAP_NORMAL].image)
        material->maps[MAP_HEIGHT].image = NULL;
    material->alpha_mode = material->alpha < 1               ? ALPHA_BLEND
                           : material->maps[MAP_ALPHA].image ? ALPHA_MASK
                                                             : ALPHA_OPAQUE;
}
