// Where bonds and force chains come from and how they look, as a scene describes it.
#pragma once

#include "core/model/render_desc.h"

typedef enum {
    BONDS_UNSET = -1,
    BONDS_NONE,
    BONDS_FROM_ELEMENTS,
    BONDS_FROM_CUTOFF,
    BONDS_FROM_FILE
} BondSource;

// NaN stands for an omitted key, here and in ForceChainStyle.
typedef struct BondStyle {
    BondSource from;
    NumberOrName cutoff; // a name is a list such as "Ti-O=2.3,auto"
    const char *file, *columns;
    double radius;
    Vec3 color;
    const struct BondFile *loaded; // the file's content, once the source is open
} BondStyle;

#define BOND_STYLE_DEFAULTS .from = BONDS_UNSET, .radius = NAN, .color = {NAN, NAN, NAN}

typedef struct ForceChainStyle {
    bool show;
    bool is_implied; // by a file of contacts, and not asked for
    const char *column;
    double min, max, radius, opacity;
    ColorMap color_map;
} ForceChainStyle;

#define FORCE_CHAIN_DEFAULTS                                                                       \
    .show = true, .min = NAN, .max = NAN, .radius = NAN, .opacity = NAN, .color_map = MAP_PLASMA

// The style may be NULL.
static inline BondSource bond_style_source(const BondStyle *style) {
    return !style                       ? BONDS_NONE
           : style->from != BONDS_UNSET ? style->from
           : style->file                ? BONDS_FROM_FILE
           : style->cutoff.given        ? BONDS_FROM_CUTOFF
                                        : BONDS_FROM_ELEMENTS;
}
