// The flags that choose which bodies are drawn, where, and with what between them.
#include "cli/options/source.h"

static bool parse_expression(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "an expression, such as \"type == 2 and speed > 3\"");
}

#define SETS offsetof(SourceOptions, look_sets)

static const Option DISPLAY[] = {
    {"--select", "EXPR", "draw and frame only the bodies for which it holds", parse_expression,
     SETS, .key = "display.select"},
    {"--highlight", "EXPR", "fade the bodies for which it does not hold", parse_expression, SETS,
     .key = "display.highlight"},
};
const OptionTable DISPLAY_OPTIONS = OPTION_TABLE(DISPLAY, "Options for what is shown");
