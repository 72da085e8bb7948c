// The types that each operator takes and gives, and the conversions between them.
#include "run/expression/translator.h"

#include "core/base/number_text.h"
#include "core/model/trajectory.h"
#include "run/expression/labels.h"

#include <ctype.h>

Operand operand_of_number(Translator *translator, double number) {
    char digits[NUMBER_TEXT_BYTES];
    number_to_text(isfinite(number) ? number : 0, digits);
    const char *code =
        isinf(number) ? (number > 0 ? "inf" : "(-inf)") : CODE(translator, "(%a)", number);
    return (Operand){EXPRESSION_NUMBER, code,
                     .literal = isfinite(number) ? CODE(translator, "%s", digits) : NULL};
}

Operand operand_of_text(Translator *translator, const char *text) {
    ARRAY_PUSH(*translator->words, text);
    Bytes code = {0};
    text_append(&code, "\"");
    for (const uint8_t *at = (const uint8_t *)text; *at; at++)
        text_append(&code, *at < 0x80 && isalnum(*at) ? "%c" : "\\%03d", *at);
    Operand operand = {EXPRESSION_TEXT, CODE(translator, "%s\"", (char *)code.items),
                       .literal = text};
    free(code.items);
    return operand;
}

// Another variable of the same body.
static bool find_sibling(Translator *translator, const Input *input, const char *name,
                         Operand *sibling) {
    Input other = *input;
    bool found = variable_find(translator->source, name, translator->arena, &other.variable);
    if (found)
        *sibling = translator_use_input(translator, other);
    return found;
}

// A file with both elements and numbered types keeps the numbers in a column of their own.
static bool find_type_number(Translator *translator, Operand operand, Operand *number) {
    return operand.input && operand.type == EXPRESSION_TEXT &&
           strcmp(operand.input->variable.name, TYPE_COLUMN) == 0 &&
           find_sibling(translator, operand.input, TYPE_COLUMN "_number", number);
}

static bool may_spell_number(const Variable *variable) {
    for (size_t i = 0; variable->numbers && i < variable->labels.count; i++)
        if (!isnan(variable->numbers[i]))
            return true;
    return variable->kind == VARIABLE_NAME;
}

static Operand text_as_number(Translator *translator, Operand operand) {
    Operand number;
    if (find_type_number(translator, operand, &number))
        return number;
    if (operand.literal && !isnan(label_number(operand.literal)))
        return operand_of_number(translator, label_number(operand.literal));
    if (operand.literal || (operand.input && !may_spell_number(&operand.input->variable)))
        return translator_fail(translator, "%.*s is text, where a number is needed",
                               SPELLING(operand));
    return (Operand){EXPRESSION_NUMBER, CODE(translator, "number(%s)", operand.code)};
}

// NULL if it cannot be one.
static const char *test_of(Translator *translator, Operand operand) {
    if (operand.test || operand.type == EXPRESSION_CONDITION)
        return operand.test ? operand.test : operand.code;
    return operand.type == EXPRESSION_NUMBER ? CODE(translator, "holds(%s)", operand.code) : NULL;
}

static Operand as_condition(Translator *translator, Operand operand) {
    const char *test = test_of(translator, operand);
    if (test)
        return (Operand){EXPRESSION_CONDITION, test, .never = operand.never};
    return translator_fail(translator,
                           "%.*s gives text, where a condition is needed; compare it, as in type "
                           "== \"Fe\"",
                           SPELLING(operand));
}

static Operand convert(Translator *translator, Operand operand, ExpressionType type) {
    if (type == EXPRESSION_CONDITION)
        return as_condition(translator, operand);
    if (operand.is_optional)
        operand = (Operand){operand.type,
                            CODE(translator, "(%s or %s)", operand.code,
                                 operand.type == EXPRESSION_TEXT ? "''" : "nan"),
                            .unit = operand.unit, .power = operand.power};
    if (operand.type == type)
        return operand;
    if (type == EXPRESSION_TEXT)
        return operand.literal ? operand_of_text(translator, operand.literal)
                               : (Operand){type, CODE(translator, "text(%s)", operand.code)};
    return operand.type == EXPRESSION_TEXT
               ? text_as_number(translator, operand)
               : (Operand){type, CODE(translator, "((%s) and 1.0 or 0.0)", operand.code)};
}

Operand operand_as(Translator *translator, Operand operand, ExpressionType type) {
    if (operand.is_unquoted)
        return translator_fail_unknown(translator, operand.literal);
    Operand converted = convert(translator, operand, type);
    converted.start = operand.start;
    converted.end = operand.end;
    return converted;
}

void operand_share_unit(Operand *result, Operand a, Operand b) {
    bool are_alike = a.unit && b.unit && strcmp(a.unit, b.unit) == 0 && a.power == b.power;
    Operand known = are_alike || b.literal ? a : a.literal ? b : (Operand){0};
    result->unit = known.unit;
    result->power = known.power;
}

// A factor may convert the unit, as in 1000 * x, so it leaves none.
static Operand arithmetic(Translator *translator, Operand left, const char *symbol, Operand right) {
    left = operand_as(translator, left, EXPRESSION_NUMBER);
    right = operand_as(translator, right, EXPRESSION_NUMBER);
    Operand result = {EXPRESSION_NUMBER,
                      CODE(translator, "%s %s %s", left.code, symbol, right.code)};
    if (strchr("+-%", *symbol)) {
        operand_share_unit(&result, left, right);
    } else if (*symbol == '^' && right.literal) {
        result.unit = left.unit;
        result.power = left.power * label_number(right.literal);
    } else if (*symbol != '^' && left.unit && right.unit && strcmp(left.unit, right.unit) == 0) {
        result.unit = left.unit;
        result.power = *symbol == '*' ? left.power + right.power : left.power - right.power;
    }
    return result;
}

static Operand compare(Translator *translator, Operand left, const char *symbol, Operand right,
                       ExpressionType type) {
    const char *first = operand_as(translator, left, type).code;
    return (Operand){EXPRESSION_CONDITION, CODE(translator, "(%s %s %s)", first, symbol,
                                                operand_as(translator, right, type).code)};
}

// A body's name stands for its pieces too.
static Operand name_for(Translator *translator, Operand named, const char *label) {
    const Model *model = &translator->source->desc.model;
    if (named.input->variable.kind != VARIABLE_NAME || !model->pieces.count)
        return named;
    for (size_t i = 0; i < model->pieces.count; i++)
        if (strcmp(model_name(model, model->first_piece + (uint32_t)i), label) == 0)
            return named;
    Input whole = *named.input;
    whole.variable.index = NAME_OF_WHOLE;
    return translator_use_input(translator, whole);
}

// A label that the run lacks is a mistake if it has no quotes, or if the whole expression then
// cannot hold. Otherwise one expression serves files that have different labels.
static Operand compare_with_label(Translator *translator, Operand named, const char *symbol,
                                  Operand label) {
    const Variable *variable = &named.input->variable;
    const char *unknown = translator_check_label(translator, variable, label.literal);
    if (unknown && label.is_unquoted)
        return translator_fail(translator, "%s", unknown);
    Operand result = {EXPRESSION_CONDITION, *symbol == '=' ? "false" : "true"};
    label.is_unquoted = false;
    if (!unknown)
        result = compare(translator, name_for(translator, named, label.literal), symbol, label,
                         named.type);
    result.never = *symbol == '=' ? unknown : NULL;
    return result;
}

static bool spells_number(Operand operand) {
    return operand.type != EXPRESSION_TEXT ||
           (operand.literal && !isnan(label_number(operand.literal)));
}

static Operand equality(Translator *translator, Operand left, const char *symbol, Operand right) {
    if (!right.is_nil && (left.is_nil || (left.literal && !right.literal)))
        return equality(translator, right, symbol, left);
    if (right.is_nil && !left.is_unquoted)
        return (Operand){EXPRESSION_CONDITION, CODE(translator, "(%smissing(%s))",
                                                    *symbol == '=' ? "" : "not ", left.code)};
    if (spells_number(right))
        find_type_number(translator, left, &left);
    else if (left.input && left.input->variable.kind == VARIABLE_ID)
        find_sibling(translator, left.input, "name", &left);
    if (left.input && right.literal &&
        (left.type == EXPRESSION_TEXT || (left.input->variable.numbers && !spells_number(right))))
        return compare_with_label(translator, left, symbol, right);
    bool are_text =
        left.type == EXPRESSION_TEXT && (right.type == EXPRESSION_TEXT || right.literal);
    return compare(translator, left, symbol, right, are_text ? EXPRESSION_TEXT : EXPRESSION_NUMBER);
}

static const char *join_tests(Translator *translator, Operand left, const char *symbol,
                              Operand right) {
    const char *first = test_of(translator, left), *second = test_of(translator, right);
    return first && second ? CODE(translator, "%s %s %s", first, symbol, second) : NULL;
}

// As in Lua, it gives its second value.
static Operand conjunction(Translator *translator, Operand left, Operand right) {
    left = operand_as(translator, left, EXPRESSION_CONDITION);
    if (right.is_unquoted)
        return translator_fail_unknown(translator, right.literal);
    return (Operand){right.type,
                     CODE(translator, "%s and %s", left.code, right.code),
                     join_tests(translator, left, "and", right),
                     .unit = right.unit,
                     .power = right.power,
                     .never = left.never ? left.never : right.never,
                     .is_optional = right.type != EXPRESSION_CONDITION};
}

// Between two values it chooses one: `a and 0 or 1` as in Lua, and `q or 0` if q is missing.
static Operand disjunction(Translator *translator, Operand left, Operand right) {
    // `type == (1 or 2)` would mean only the first.
    if (right.literal && (left.type == EXPRESSION_CONDITION || left.literal))
        return translator_fail(
            translator,
            "%.*s is not a condition; write out each comparison, as in type == 1 "
            "or type == 2",
            SPELLING(right));
    Operand result = {EXPRESSION_CONDITION, .never = right.never ? left.never : NULL};
    if (left.type != right.type || left.type == EXPRESSION_CONDITION || right.is_unquoted) {
        const char *first = operand_as(translator, left, EXPRESSION_CONDITION).code;
        result.code = CODE(translator, "%s or %s", first,
                           operand_as(translator, right, EXPRESSION_CONDITION).code);
        return result;
    }
    result.type = left.type;
    result.code = left.is_optional ? CODE(translator, "%s or %s", left.code, right.code)
                                   : CODE(translator, "either(%s, %s)", left.code, right.code);
    result.test = join_tests(translator, left, "or", right);
    result.is_optional = right.is_optional;
    operand_share_unit(&result, left, right);
    return result;
}

Operand operand_combine(Translator *translator, Operand left, const char *symbol, Operand right) {
    if (strcmp(symbol, "and") == 0)
        return conjunction(translator, left, right);
    if (strcmp(symbol, "or") == 0)
        return disjunction(translator, left, right);
    if (*symbol == '=' || *symbol == '~')
        return equality(translator, left, symbol, right);
    if (*symbol == '<' || *symbol == '>')
        return compare(translator, left, symbol, right, EXPRESSION_NUMBER);
    if (*symbol != '.')
        return arithmetic(translator, left, symbol, right);
    const char *first = operand_as(translator, left, EXPRESSION_TEXT).code;
    return (Operand){EXPRESSION_TEXT, CODE(translator, "(%s .. %s)", first,
                                           operand_as(translator, right, EXPRESSION_TEXT).code)};
}
