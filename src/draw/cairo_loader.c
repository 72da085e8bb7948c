#include "draw/cairo_loader.h"

#include "core/base/memory.h"
#include "core/base/shared_library.h"
#include "draw/fonts.h"

struct CairoApi cairo;
struct PangoApi pango;
struct GlibApi glib;
struct FontconfigApi fontconfig;

#define CAIRO_ROW(name) {"cairo_" #name, (void *)&cairo.name},
#define PANGO_ROW(name) {"pango_" #name, (void *)&pango.name},
#define GLIB_ROW(name) {"g_" #name, (void *)&glib.name},
#define FONTCONFIG_ROW(name) {"Fc" #name, (void *)&fontconfig.name},

static const SharedFunction FUNCTIONS[] = {CAIRO_FUNCTIONS(CAIRO_ROW) PANGO_FUNCTIONS(
    PANGO_ROW) GLIB_FUNCTIONS(GLIB_ROW) FONTCONFIG_FUNCTIONS(FONTCONFIG_ROW)};

// The other libraries are found through this one, so all use the same copies.
static SharedLibrary library = {"libpangocairo-1.0.so.0", FUNCTIONS, COUNT_OF(FUNCTIONS)};

static bool load_functions(Error *error) {
    return shared_library_load(&library, error) ||
           FAIL_PREFIXED(error,
                         "drawing text and plots needs cairo and Pango; install them (Debian's "
                         "libpangocairo-1.0-0): ");
}

bool cairo_loader_init(Error *error) {
    static bool is_loaded;
    static GMutex lock;
    if (!load_functions(error))
        return false;
    glib.mutex_lock(&lock);
    bool ok = is_loaded = is_loaded || fonts_load(error);
    glib.mutex_unlock(&lock);
    return ok;
}
