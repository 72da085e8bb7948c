// Finds the bodies that each item of display.types names.
#pragma once

#include "core/model/type_style.h"
#include "run/run.h"

// What a style's name can mean. A body that several match takes each key from the first that has
// it.
typedef enum {
    MATCH_NAME,
    MATCH_GROUP,
    MATCH_TYPE,
    MATCH_ELEMENT,
    MATCH_MATERIAL,
    MATCH_SHAPE,
    MATCH_KINDS
} StyleMatch;

typedef struct {
    const RunDesc *desc;
    ARRAY(StyleMatch) matches; // by style
    bool has_names;            // some style is for one body
} StyleMatcher;

// It borrows `desc`. It fails if a style names nothing in the run. Free it even then.
bool style_matcher_create(StyleMatcher *matcher, const RunDesc *desc, Error *error);
void style_matcher_free(StyleMatcher *matcher);

// All that applies to the body while it has that type, which is NULL unless it was imported. The
// result's `name` is NULL if nothing does.
TypeStyle style_of_body(const StyleMatcher *matcher, const Body *body, const char *type);

// NULL unless one names the body itself.
const TypeStyle *style_of_name(const StyleMatcher *matcher, const Body *body);
