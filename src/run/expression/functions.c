// The functions that an expression may call. evaluator.c defines them in Lua.
#include "run/expression/translator.h"

#include <strings.h>

typedef struct {
    const char *name;
    // A letter for each argument: n for a number, t for text, c for a condition and a for any.
    // Those in upper case may be left out. After a +, any number more are folded in by pairs.
    const char *arguments;
    ExpressionType type;
    bool is_optional;
    double unit_power; // of its first argument's unit; 0 if it has none
} Function;

static const Function FUNCTIONS[] = {
    {"abs", "n", .unit_power = 1},
    {"sqrt", "n", .unit_power = 0.5},
    {"min", "nn+", .unit_power = 1},
    {"max", "nn+", .unit_power = 1},
    {"hypot", "nn+", .unit_power = 1},
    {"clamp", "nnn", .unit_power = 1},
    {"floor", "n", .unit_power = 1},
    {"ceil", "n", .unit_power = 1},
    {"round", "n", .unit_power = 1},
    {"fmod", "nn", .unit_power = 1},
    {"sign", "n"},
    {"pow", "nn"},
    {"exp", "n"},
    {"log", "nN"},
    {"log10", "n"},
    {"sin", "n"},
    {"cos", "n"},
    {"tan", "n"},
    {"asin", "n"},
    {"acos", "n"},
    {"atan", "nN"},
    {"atan2", "nn"},
    {"tanh", "n"},
    {"deg", "n"},
    {"rad", "n"},
    {"missing", "a", EXPRESSION_CONDITION},
    {"isnan", "a", EXPRESSION_CONDITION},
    {"find", "ttNC", EXPRESSION_NUMBER, true},
    {"match", "tt", EXPRESSION_TEXT, true},
    {"sub", "tnN", EXPRESSION_TEXT},
    {"lower", "t", EXPRESSION_TEXT},
    {"upper", "t", EXPRESSION_TEXT},
    {"len", "t"},
    {"tostring", "t", EXPRESSION_TEXT},
    {"tonumber", "n"},
};

static Operand fail_unknown_function(Translator *translator, const char *name) {
    Bytes list = {0};
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        text_append(&list, "%s, ", FUNCTIONS[i].name);
    Operand failed = translator_fail(translator,
                                     "there is no function \"%.200s\"; the functions are "
                                     "%ssum, mean, std, count, distance, body, column and record",
                                     name, (char *)list.items);
    free(list.items);
    return failed;
}

static Operand fail_argument_count(Translator *translator, const Function *function) {
    size_t least = strspn(function->arguments, "ntca"), most = strlen(function->arguments);
    const char *more = least == most                       ? ""
                       : function->arguments[least] == '+' ? " or more"
                                                           : CODE(translator, " to %zu", most);
    return translator_fail(translator, "%s takes %zu%s argument%s", function->name, least, more,
                           most == 1 ? "" : "s");
}

static Operand as_argument(Translator *translator, Operand operand, char letter) {
    return operand_as(translator, operand,
                      letter == 'a'          ? operand.type
                      : letter == 't'        ? EXPRESSION_TEXT
                      : strchr("cC", letter) ? EXPRESSION_CONDITION
                                             : EXPRESSION_NUMBER);
}

Operand translator_parse_call(Translator *translator, const char *name, const Operand *self) {
    const Function *function = FUNCTIONS;
    while (strcasecmp(function->name, name) != 0)
        if (++function == FUNCTIONS + COUNT_OF(FUNCTIONS))
            return fail_unknown_function(translator, name);
    if (!self && translator_take(translator, ")"))
        return fail_argument_count(translator, function);
    const char *letter = function->arguments;
    Operand first =
        as_argument(translator, self ? *self : translator_parse_part(translator), *letter++);
    const char *list = first.code;
    for (bool is_next = self != NULL; !translator->has_failed && !translator_take(translator, ")");
         is_next = false) {
        if (!is_next && !translator_take(translator, ","))
            translator_expect(translator, ")");
        if (!*letter)
            return fail_argument_count(translator, function);
        Operand next = as_argument(translator, translator_parse_part(translator), *letter);
        list = *letter == '+' ? CODE(translator, "%s(%s), %s", function->name, list, next.code)
                              : CODE(translator, "%s, %s", list, next.code);
        operand_share_unit(&first, first, next);
        first.literal = NULL;
        letter += *letter != '+';
    }
    if (*letter && strchr("ntca", *letter))
        return fail_argument_count(translator, function);
    const char *code = CODE(translator, "%s(%s)", function->name, list);
    return (Operand){function->type,
                     code,
                     function->is_optional ? CODE(translator, "(%s ~= nil)", code) : NULL,
                     .unit = first.unit,
                     .power = first.power * function->unit_power,
                     .is_optional = function->is_optional};
}
