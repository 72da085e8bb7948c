#include "draw/cairo_loader.h"

#include "core/base/memory.h"
#include "draw/fonts.h"

#include <dlfcn.h>

struct CairoApi cairo;
struct PangoApi pango;
struct GlibApi glib;
struct FontconfigApi fontconfig;

#define CAIRO_ROW(name) {"cairo_" #name, (void *)&cairo.name},
#define PANGO_ROW(name) {"pango_" #name, (void *)&pango.name},
#define GLIB_ROW(name) {"g_" #name, (void *)&glib.name},
#define FONTCONFIG_ROW(name) {"Fc" #name, (void *)&fontconfig.name},

static const struct {
    const char *name;
    void *member;
} FUNCTIONS[] = {CAIRO_FUNCTIONS(CAIRO_ROW) PANGO_FUNCTIONS(PANGO_ROW) GLIB_FUNCTIONS(GLIB_ROW)
                     FONTCONFIG_FUNCTIONS(FONTCONFIG_ROW)};

static bool load_functions(Error *error) {
    // The other libraries are found through this one, so all use the same copies.
    void *library = dlopen("libpangocairo-1.0.so.0", RTLD_LAZY);
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *address = library ? dlsym(library, FUNCTIONS[i].name) : NULL;
        if (!address)
            return FAIL(error,
                        "drawing text and plots needs cairo and Pango; install them (Debian's "
                        "libpangocairo-1.0-0): %s",
                        dlerror());
        memcpy(FUNCTIONS[i].member, (const void *)&address, sizeof address);
    }
    return true;
}

bool cairo_loader_init(Error *error) {
    static bool is_loaded;
    if (!is_loaded)
        is_loaded = load_functions(error) && fonts_load(error);
    return is_loaded;
}
