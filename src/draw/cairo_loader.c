#include "draw/cairo_loader.h"

#include "core/base/memory.h"
#include "draw/fonts.h"

#include <dlfcn.h>

Cairo cairo;
FreeType freetype;

static const struct {
    const char *name;
    void *member;
} FUNCTIONS[] = {
#define CAIRO_ROW(name) {"cairo_" #name, (void *)&cairo.name},
#define FREETYPE_ROW(name) {"FT_" #name, (void *)&freetype.name},
    CAIRO_FUNCTIONS(CAIRO_ROW) FREETYPE_FUNCTIONS(FREETYPE_ROW)};

static bool load_functions(Error *error) {
    // FreeType is found through cairo, so both use the same copy.
    void *library = dlopen("libcairo.so.2", RTLD_LAZY);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *address = library ? dlsym(library, FUNCTIONS[i].name) : NULL;
        if (!address)
            return FAIL(error,
                        "drawing text and plots needs cairo; install it (Debian's libcairo2): %s",
                        dlerror());
        memcpy(FUNCTIONS[i].member, (const void *)&address, sizeof address);
    }
    return true;
}

bool drawing_load(Error *error) {
    static bool is_loaded;
    if (!is_loaded)
        is_loaded = load_functions(error) && fonts_load(error);
    return is_loaded;
}
