// Precedence climbing over Lua's operators. `not` alone differs: it binds less tightly than a
// comparison, so that `not type == 2` means what it says.
#include "run/expression/translator.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_DEPTH = 40, MAX_CODE_BYTES = 1 << 16 };

enum { OR = 1, AND, COMPARISON, JOIN, SUM, PRODUCT, UNARY, POWER };

typedef struct {
    const char *spelling, *symbol;
    int precedence;
} Operator;

// Each comes before any that it starts with.
static const Operator OPERATORS[] = {
    {"or", "or", OR},         {"||", "or", OR},         {"and", "and", AND},
    {"&&", "and", AND},       {"==", "==", COMPARISON}, {"~=", "~=", COMPARISON},
    {"!=", "~=", COMPARISON}, {"<=", "<=", COMPARISON}, {">=", ">=", COMPARISON},
    {"<", "<", COMPARISON},   {">", ">", COMPARISON},   {"..", "..", JOIN},
    {"+", "+", SUM},          {"-", "-", SUM},          {"**", "^", POWER},
    {"*", "*", PRODUCT},      {"//", "//", PRODUCT},    {"/", "/", PRODUCT},
    {"%", "%", PRODUCT},      {"^", "^", POWER},
};

static const struct {
    const char *start, *advice;
} MISTAKES[] = {
    {"=>", "write >= in place of =>"},
    {"=<", "write <= in place of =<"},
    {"=", "write == to compare, in place of ="},
    {"&", "write \"and\" or && in place of &"},
    {"|", "write \"or\" or || in place of |"},
    {"?", "to choose a value, write: CONDITION and A or B"},
    {",", "join conditions with \"and\" or \"or\", in place of a comma"},
    {"in", "write out each comparison, as in type == 1 or type == 2"},
    {")", "a ) has no ( before it"},
};

Operand translator_fail(Translator *translator, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!translator->has_failed)
        vsnprintf(translator->error->message, sizeof translator->error->message, format, arguments);
    va_end(arguments);
    translator->has_failed = true;
    translator->at += strlen(translator->at);
    return (Operand){EXPRESSION_NUMBER, "nan", .start = translator->at, .end = translator->at};
}

static bool is_in_word(char byte) {
    return isalnum((uint8_t)byte) || byte == '_' || (uint8_t)byte >= 0x80;
}

bool starts_with_name(const char *text, const char *name) {
    size_t length = strlen(name);
    return length && strncasecmp(text, name, length) == 0 &&
           !(is_in_word(name[length - 1]) && is_in_word(text[length]));
}

static const char *skip_spaces(Translator *translator) {
    return translator->at += strspn(translator->at, " \t\r\n");
}

bool translator_take(Translator *translator, const char *token) {
    bool found = starts_with_name(skip_spaces(translator), token);
    translator->at += found ? strlen(token) : 0;
    return found;
}

static Operand fail_expected(Translator *translator, const char *expected) {
    const char *at = skip_spaces(translator);
    for (size_t i = 0; i < COUNT_OF(MISTAKES) && strcmp(expected, "a value") != 0; i++)
        if (starts_with_name(at, MISTAKES[i].start))
            return translator_fail(translator, "%s", MISTAKES[i].advice);
    return *at ? translator_fail(translator, "expected %s before \"%.40s\"", expected, at)
               : translator_fail(translator, "expected %s at the end", expected);
}

void translator_expect(Translator *translator, const char *token) {
    if (!translator_take(translator, token))
        fail_expected(translator, CODE(translator, "\"%s\"", token));
}

const char *translator_take_word(Translator *translator) {
    const char *start = skip_spaces(translator);
    while (is_in_word(*translator->at))
        translator->at++;
    size_t length = (size_t)(translator->at - start);
    return length ? arena_copy_text(translator->arena, start, length) : NULL;
}

const char *translator_take_string(Translator *translator) {
    const char *at = skip_spaces(translator);
    char quote = *at++;
    if (quote != '"' && quote != '\'')
        return NULL;
    char *text = arena_new(translator->arena, strlen(at) + 1, 1), *end = text;
    for (; *at && *at != quote; at++) {
        at += *at == '\\' && at[1] && strchr("\\\"'", at[1]);
        *end++ = *at;
    }
    translator->at = at + (*at != '\0');
    if (!*at)
        translator_fail(translator, "the closing %c is missing", quote);
    return text;
}

// A column's name may start with a digit, as 2theta does.
static bool take_number(Translator *translator, double *number) {
    const char *at = skip_spaces(translator);
    if (!isdigit((uint8_t)at[*at == '.']))
        return false;
    char *end;
    *number = strtod(at, &end);
    end -= end[-1] == '.' && *end == '.';
    translator->at = is_in_word(*end) ? at : end;
    return !is_in_word(*end);
}

static Operand parse_above(Translator *translator, int precedence);

static Operand parse_value(Translator *translator) {
    double number;
    if (take_number(translator, &number))
        return operand_of_number(translator, number);
    const char *text = translator_take_string(translator);
    if (text)
        return operand_of_text(translator, text);
    if (!translator_take(translator, "(")) {
        Operand named = translator_parse_name(translator);
        return named.code ? named : fail_expected(translator, "a value");
    }
    Operand inner = translator_parse_part(translator);
    translator_expect(translator, ")");
    inner.code = CODE(translator, "(%s)", inner.code);
    inner.test = inner.test ? CODE(translator, "(%s)", inner.test) : NULL;
    return inner;
}

static Operand spanning(Translator *translator, Operand operand, const char *start) {
    operand.start = start;
    for (operand.end = translator->at; operand.end > start && operand.end[-1] == ' ';)
        operand.end--;
    return strlen(operand.code) <= MAX_CODE_BYTES ? operand
                                                  : translator_fail(translator, "it is too long");
}

static Operand negate(Translator *translator, Operand operand) {
    operand = operand_as(translator, operand, EXPRESSION_NUMBER);
    return operand.literal ? operand_of_number(translator, -strtod(operand.literal, NULL))
                           : (Operand){EXPRESSION_NUMBER, CODE(translator, "(- %s)", operand.code),
                                       .unit = operand.unit, .power = operand.power};
}

static Operand parse_unary(Translator *translator) {
    const char *start = skip_spaces(translator);
    if (translator_take(translator, "not") || translator_take(translator, "!")) {
        Operand inner = operand_as(translator, parse_above(translator, AND), EXPRESSION_CONDITION);
        return (Operand){EXPRESSION_CONDITION, CODE(translator, "(not (%s))", inner.code)};
    }
    if (translator_take(translator, "-"))
        return negate(translator, parse_above(translator, UNARY));
    if (translator_take(translator, "+"))
        return operand_as(translator, parse_above(translator, UNARY), EXPRESSION_NUMBER);
    if (translator_take(translator, "#")) {
        Operand text = operand_as(translator, parse_above(translator, UNARY), EXPRESSION_TEXT);
        return (Operand){EXPRESSION_NUMBER, CODE(translator, "len(%s)", text.code)};
    }
    Operand operand = spanning(translator, parse_value(translator), start);
    while (translator_take(translator, ":")) {
        const char *method = translator_take_word(translator);
        translator_expect(translator, "(");
        operand = spanning(
            translator, translator_parse_call(translator, method ? method : "", &operand), start);
    }
    return operand;
}

static const Operator *take_operator(Translator *translator, int precedence) {
    for (const Operator *next = OPERATORS; next < OPERATORS + COUNT_OF(OPERATORS); next++)
        if (starts_with_name(skip_spaces(translator), next->spelling))
            return next->precedence > precedence && translator_take(translator, next->spelling)
                       ? next
                       : NULL;
    return NULL;
}

static Operand parse_right(Translator *translator, Operand left, const Operator *between) {
    const char *start = skip_spaces(translator);
    bool is_equality = !strcmp(between->symbol, "==") || !strcmp(between->symbol, "~=");
    Operand label;
    if (is_equality && left.input && left.type == EXPRESSION_TEXT &&
        translator_take_label(translator, &left.input->variable, &label))
        return spanning(translator, label, start);
    return parse_above(translator, between->precedence - (between->precedence == POWER));
}

// Takes the operators that bind more tightly than `precedence`. In a chain such as 0 < x < 1, each
// comparison must hold.
static Operand parse_above(Translator *translator, int precedence) {
    if (translator->depth == MAX_DEPTH)
        return translator_fail(translator, "it is nested more than %d deep", MAX_DEPTH);
    translator->depth++;
    const char *start = skip_spaces(translator);
    Operand left = spanning(translator, parse_unary(translator), start), compared = {0};
    for (const Operator *next; (next = take_operator(translator, precedence));) {
        bool is_chained = compared.code && next->precedence == COMPARISON;
        Operand right = parse_right(translator, left, next);
        Operand result =
            operand_combine(translator, is_chained ? compared : left, next->symbol, right);
        if (is_chained)
            result = operand_combine(translator, left, "and", result);
        left = spanning(translator, result, start);
        compared = next->precedence == COMPARISON ? right : (Operand){0};
    }
    translator->depth--;
    return left;
}

Operand translator_parse_part(Translator *translator) { return parse_above(translator, 0); }

Operand translator_parse(Translator *translator) {
    Operand whole = translator_parse_part(translator);
    return *skip_spaces(translator) ? fail_expected(translator, "an operator") : whole;
}
