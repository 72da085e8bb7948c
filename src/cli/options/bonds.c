#include "cli/options/bonds.h"

#include "cli/options/source.h"
#include "core/base/number_text.h"
#include "io/trajectory/decimal.h"

#include <unistd.h>

#define EXPECTED                                                                                   \
    "auto, none, a distance such as 1.6, a list such as Ti-O=2.3,Sr-O=3, or a file of bonds"

static bool add_source(TextList *sets, const char *source) {
    source_options_add_string(sets, "display.bonds.from", source);
    return true;
}

bool bonds_parse_source(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    if (strcasecmp(text, "auto") == 0 || strcasecmp(text, "none") == 0)
        return add_source(member, strcasecmp(text, "none") == 0 ? "none" : "elements");
    char *copy = text_format("%s", text), mark = 0, digits[NUMBER_TEXT_BYTES];
    double number = 0;
    bool is_number = decimal_read(sv_from(copy), &number, &mark);
    free(copy);
    if (!*text || (is_number && (mark == ',' || number <= 0)))
        return FAIL(error, EXPECTED);
    if (is_number) {
        number_to_text(number, digits);
        ARRAY_PUSH(*(TextList *)member, text_format("display.bonds.cutoff=%s", digits));
        return add_source(member, "cutoff");
    }
    bool is_list = strchr(text, '=') && !strchr(text, '/') && access(text, F_OK) != 0;
    source_options_add_string(member, is_list ? "display.bonds.cutoff" : "display.bonds.file",
                              text);
    return add_source(member, is_list ? "cutoff" : "file");
}

bool bonds_parse_force_chains(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    bool is_on = strcasecmp(text, "on") == 0;
    ARRAY_PUSH(*(TextList *)member,
               text_format("display.force_chains.show=%s", is_on ? "true" : "false"));
    return is_on || strcasecmp(text, "off") == 0 ||
           FAIL(error, "on or off; a file of contacts goes to --bonds");
}

bool bonds_parse_force_column(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "a column such as c_p[1], or three joined by commas");
}
