// Translates an expression to Lua, and checks its names and types on the way.
//
// Lua alone would find a mistake only in mid-run, or never: it takes 0 for true, and "2" == 2 for
// false. The grammar has no loops, tables or function definitions, so every expression ends.
#pragma once

#include "run/expression/expression.h"
#include "run/expression/inputs.h"

// A part of an expression. Its strings are in the translator's arena.
typedef struct {
    ExpressionType type;
    const char *code;        // Lua; every number in it is a float
    const char *test;        // the same as a condition, if that takes more than a comparison with 0
    const char *start, *end; // in the expression's text
    const Input *input;      // if it is one and no more
    const char *literal;     // likewise, if it is a number or text that is written out
    const char *unit;        // in SI; NULL if it is not known
    double power;            // of the unit
    const char *never;       // why it cannot hold, if that is known
    bool is_optional;        // in place of a value it may give false or nil, as `a and 1` does
    bool is_nil;             // it is nil or nan
    bool is_unquoted;        // it is an unknown word, which is a mistake unless it is a label
} Operand;

typedef struct {
    const VariableSource *source;
    Arena *arena;
    const char *at;         // the rest of the text
    StringList *words;      // gets the variables' names, and each literal text
    Expression **arguments; // a linked list, which gets those of statistics
    Input inputs[MAX_INPUTS];
    size_t input_count;
    int depth;
    bool has_failed; // then the rest of the text is skipped, and operands mean nothing
    Error *error;
} Translator;

#define CODE(translator, ...) text_format_in_arena((translator)->arena, __VA_ARGS__)

// For "%.*s": the operand as it was written.
#define SPELLING(operand) (int)((operand).end - (operand).start), (operand).start

// parse.c: the grammar.
Operand translator_parse(Translator *translator);
Operand translator_parse_part(Translator *translator);
// Keeps only the first message.
PRINTF_LIKE(2) Operand translator_fail(Translator *translator, const char *format, ...);
// Skips spaces, and then the token if it comes next.
bool translator_take(Translator *translator, const char *token);
void translator_expect(Translator *translator, const char *token);
// These two give NULL if none comes next.
const char *translator_take_word(Translator *translator);
const char *translator_take_string(Translator *translator);
// Whether the text starts with the name, in any letter case, and no word goes on after it.
bool starts_with_name(const char *text, const char *name);

// expression.c: a statistic over the bodies. Its argument is an expression of its own.
Operand translator_use_statistic(Translator *translator, Statistic statistic, const char *argument);

// names.c: variables, bodies and labels.
Operand translator_parse_name(Translator *translator);
Operand translator_use_input(Translator *translator, Input input);
Operand translator_fail_unknown(Translator *translator, const char *word);
// If one of the variable's labels comes next, with no quotes.
bool translator_take_label(Translator *translator, const Variable *variable, Operand *label);
// NULL if the variable has the label, and otherwise a message that lists those it has.
const char *translator_check_label(Translator *translator, const Variable *variable,
                                   const char *label);

// functions.c. The opening bracket has been taken. `self` is what stood before a colon, or NULL.
Operand translator_parse_call(Translator *translator, const char *name, const Operand *self);

// operators.c: conversions and the operators' types.
Operand operand_of_number(Translator *translator, double number);
Operand operand_of_text(Translator *translator, const char *text);
Operand operand_as(Translator *translator, Operand operand, ExpressionType type);
Operand operand_combine(Translator *translator, Operand left, const char *symbol, Operand right);
// The unit of a sum, or of a choice between the two.
void operand_share_unit(Operand *result, Operand a, Operand b);
