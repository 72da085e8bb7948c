#include "run/expression/expression.h"

#include "core/model/input_limits.h"
#include "run/expression/evaluator.h"
#include "run/expression/labels.h"
#include "run/expression/translator.h"

#include <stdatomic.h>

enum { MAX_EXPRESSION_BYTES = MAX_PATH_BYTES }; // as in a scene

enum { BATCH_BODIES = 1024, MAX_IDLE_EVALUATORS = 64, MAX_QUOTED_BYTES = 200 };

struct Expression {
    const char *text;
    VariableSource source;
    Input inputs[MAX_INPUTS];
    LuaFormula formula;
    const Input *sole_input; // if it is no more than that, and so needs no Lua
    ExpressionTraits traits;
    // A thread takes one out while it uses it, and makes one if there are none.
    _Atomic(Evaluator *) *idle;
    StringList words;
    Expression *arguments, *next; // a linked list of those of its statistics
    Arena arena;
};

static bool quote_text(const Expression *expression, Error *error) {
    bool is_cut = strlen(expression->text) > MAX_QUOTED_BYTES;
    return FAIL_PREFIXED(error, "in `%.*s%s`: ", MAX_QUOTED_BYTES, expression->text,
                         is_cut ? "..." : "");
}

static Evaluator *take_evaluator(const Expression *expression, Error *error) {
    for (size_t i = 0; i < MAX_IDLE_EVALUATORS; i++) {
        Evaluator *evaluator = atomic_exchange(&expression->idle[i], NULL);
        if (evaluator)
            return evaluator;
    }
    return evaluator_create(&expression->formula, error);
}

static void return_evaluator(const Expression *expression, Evaluator *evaluator) {
    for (size_t i = 0; evaluator && i < MAX_IDLE_EVALUATORS; i++)
        evaluator = atomic_exchange(&expression->idle[i], evaluator);
    evaluator_destroy(evaluator);
}

static void read_sole_input(const Expression *expression, EvaluatorBatch batch) {
    const Input *input = expression->sole_input;
    size_t index = (size_t)(input - expression->inputs);
    for (size_t i = 0; i < batch.count; i++) {
        InputValue value = input_read(batch.prepared, input, index, batch.states + i);
        batch.values[i] = input->variable.is_text ? label_code(value.text) : value.number;
        if (batch.text)
            *batch.text = text_format("%s", value.text);
    }
}

static bool run_batch(const Expression *expression, EvaluatorBatch batch, Error *error) {
    if (expression->sole_input) {
        read_sole_input(expression, batch);
        return true;
    }
    Evaluator *evaluator = take_evaluator(expression, error);
    if (evaluator && evaluator_run(evaluator, batch, error)) {
        return_evaluator(expression, evaluator);
        return true;
    }
    evaluator_destroy(evaluator);
    return quote_text(expression, error);
}

static size_t batch_size(size_t left) { return left < BATCH_BODIES ? left : BATCH_BODIES; }

static double take_statistic(const Input *input, const Frame *frame, Target subject);

static void prepare(const Expression *expression, const Frame *frame, Target subject,
                    FrameInputs *prepared) {
    frame_inputs_prepare(prepared, &expression->source, frame, expression->inputs,
                         expression->formula.input_count);
    for (size_t i = 0; i < expression->formula.input_count; i++)
        if (expression->inputs[i].statistic)
            prepared->values[i].number = take_statistic(&expression->inputs[i], frame, subject);
}

static double take_statistic(const Input *input, const Frame *frame, Target subject) {
    const Body *bodies = input->argument->source.desc.model.bodies.items;
    FrameInputs prepared;
    prepare(input->argument, frame, subject, &prepared);
    double values[BATCH_BODIES];
    Tally tally = {0};
    for (size_t first = 0; first < frame->states.count; first += BATCH_BODIES) {
        EvaluatorBatch batch = {&prepared, frame->states.items + first,
                                batch_size(frame->states.count - first), values};
        Error ignored;
        if (!run_batch(input->argument, batch, &ignored))
            return NAN;
        for (size_t i = 0; i < batch.count; i++)
            if (subject.end == BOUNDS_ID ? !bodies[batch.states[i].id].fixed
                                         : target_has(subject, batch.states[i].id))
                tally_add(&tally, values[i]);
    }
    return tally_result(&tally, input->statistic);
}

bool expression_evaluate(const Expression *expression, const Frame *frame, const BodyState *states,
                         size_t count, double *values, Error *error) {
    FrameInputs prepared;
    prepare(expression, frame, TARGET_ANY, &prepared);
    for (size_t first = 0; first < count; first += BATCH_BODIES) {
        EvaluatorBatch batch = {&prepared, states + first, batch_size(count - first)};
        batch.values = values + first;
        if (!run_batch(expression, batch, error))
            return false;
    }
    return true;
}

bool expression_test(const Expression *expression, const Frame *frame, uint8_t *holds,
                     Error *error) {
    FrameInputs prepared;
    prepare(expression, frame, TARGET_ANY, &prepared);
    double values[BATCH_BODIES];
    for (size_t first = 0; first < frame->states.count; first += BATCH_BODIES) {
        EvaluatorBatch batch = {&prepared, frame->states.items + first,
                                batch_size(frame->states.count - first), values};
        if (!run_batch(expression, batch, error))
            return false;
        for (size_t i = 0; i < batch.count; i++)
            holds[first + i] = values[i] != 0;
    }
    return true;
}

double expression_value(const Expression *expression, const Frame *frame, const BodyState *state) {
    double value = NAN;
    Error ignored;
    return expression_evaluate(expression, frame, state ? state : &(BodyState){0}, 1, &value,
                               &ignored)
               ? value
               : NAN;
}

double expression_value_among(const Expression *expression, const Frame *frame, Target subject) {
    FrameInputs prepared;
    prepare(expression, frame, subject, &prepared);
    double value = NAN;
    Error ignored;
    return run_batch(expression, (EvaluatorBatch){&prepared, &(BodyState){0}, 1, &value}, &ignored)
               ? value
               : NAN;
}

char *expression_text(const Expression *expression, const Frame *frame, const BodyState *state) {
    ExpressionType type = expression->traits.type;
    double value = type == EXPRESSION_TEXT ? NAN : expression_value(expression, frame, state);
    if (!isnan(value))
        return type == EXPRESSION_NUMBER ? text_format("%.14g", value + 0.0)
                                         : text_format("%s", value != 0 ? "true" : "false");
    FrameInputs prepared;
    prepare(expression, frame, TARGET_ANY, &prepared);
    char *text = NULL;
    Error ignored;
    if (type == EXPRESSION_TEXT)
        run_batch(expression,
                  (EvaluatorBatch){&prepared, state ? state : &(BodyState){0}, 1, &value, &text},
                  &ignored);
    return text ? text : text_format("%s", "");
}

static ExpressionTraits traits_of(const Translator *translator, Operand whole) {
    ExpressionTraits traits = {whole.type, whole.power == 1 ? whole.unit : NULL,
                               .is_constant = true};
    for (size_t i = 0; i < translator->input_count; i++) {
        const Input *input = &translator->inputs[i];
        bool reads_others =
            input->is_distance || input->statistic || input->body.end != EACH_BODY.end;
        traits.has_statistic |= input->statistic != STATISTIC_NONE;
        traits.is_per_body |= input_is_per_body(input);
        traits.is_constant &= !reads_others && variable_is_constant(&input->variable);
        traits.needs_whole_frame |= reads_others || input->variable.kind == VARIABLE_RECORD;
    }
    return traits;
}

// A column's exact name wins over any reading of it as an expression.
static Operand parse_whole(Translator *translator) {
    const VariableSource *source = translator->source;
    Input column = {.body = EACH_BODY};
    if (strlen(translator->at) > MAX_EXPRESSION_BYTES)
        return translator_fail(translator, "it is longer than the limit of %d bytes",
                               MAX_EXPRESSION_BYTES);
    if (model_find_value(&source->desc.model, translator->at) < 0 ||
        !variable_find(source, translator->at, translator->arena, &column.variable))
        return translator_parse(translator);
    Operand whole = translator_use_input(translator, column);
    whole.start = translator->at;
    whole.end = whole.start + strlen(whole.start);
    return whole;
}

static bool translate(Expression *expression, bool is_condition, int depth, Error *error) {
    Translator translator = {&expression->source, &expression->arena,     expression->text,
                             &expression->words,  &expression->arguments, .depth = depth,
                             .error = error};
    Operand whole = parse_whole(&translator);
    whole = operand_as(&translator, whole, is_condition ? EXPRESSION_CONDITION : whole.type);
    if (whole.never)
        translator_fail(&translator, "%s", whole.never);
    // A lone word is in the message already, and a statistic's argument is in the outer text.
    if (translator.has_failed)
        return !depth && expression->text[strcspn(expression->text, " ()<>=+-*/^.!&|")] &&
               quote_text(expression, error);
    memcpy(expression->inputs, translator.inputs, sizeof expression->inputs);
    expression->formula =
        (LuaFormula){whole.code, expression->inputs, translator.input_count, whole.type};
    expression->sole_input =
        whole.input ? expression->inputs + (whole.input - translator.inputs) : NULL;
    expression->traits = traits_of(&translator, whole);
    return true;
}

// A trial on one body finds what only Lua can, such as a malformed pattern.
static Expression *compile(const char *text, const RunDesc *desc, bool is_condition, int depth,
                           Error *error) {
    Expression *expression = memory_new(1, sizeof *expression);
    expression->text = arena_copy_text(&expression->arena, text, strlen(text));
    expression->source = variable_source(desc);
    expression->idle = arena_new(&expression->arena, MAX_IDLE_EVALUATORS, sizeof *expression->idle);
    BodyState trial = {.id = (uint32_t)desc->model.bodies.count - 1 - desc->has_floor};
    double value;
    if (translate(expression, is_condition, depth, error) &&
        expression_evaluate(expression, &(Frame){0}, &trial,
                            desc->model.bodies.count > desc->has_floor, &value, error))
        return expression;
    expression_free(expression);
    return NULL;
}

Operand translator_use_statistic(Translator *translator, Statistic statistic,
                                 const char *argument) {
    Error why;
    Expression *compiled = compile(argument, &translator->source->desc,
                                   statistic == STATISTIC_COUNT, translator->depth, &why);
    if (!compiled)
        return translator_fail(translator, "%s", why.message);
    compiled->next = *translator->arguments;
    *translator->arguments = compiled;
    if (compiled->traits.type == EXPRESSION_TEXT)
        return translator_fail(translator, "a statistic needs a number, and `%.200s` is text",
                               argument);
    const char *unit = statistic == STATISTIC_COUNT ? NULL : compiled->traits.si_unit;
    return translator_use_input(
        translator,
        (Input){{"", .si_unit = unit}, EACH_BODY, .statistic = statistic, .argument = compiled});
}

Expression *expression_compile(const char *text, const RunDesc *desc, Error *error) {
    return compile(text, desc, false, 0, error);
}

Expression *expression_compile_condition(const char *text, const RunDesc *desc, Error *error) {
    return compile(text, desc, true, 0, error);
}

ExpressionTraits expression_traits(const Expression *expression) { return expression->traits; }

const Variable *expression_variable(const Expression *expression) {
    const Input *input = expression->sole_input;
    return input && !expression->traits.needs_whole_frame ? &input->variable : NULL;
}

bool expression_is_distance(const Expression *expression, Target ends[2]) {
    const Input *input = expression->sole_input;
    if (!input || !input->is_distance || input_is_per_body(input))
        return false;
    ends[0] = input->other;
    ends[1] = input->body;
    return true;
}

bool expression_mentions(const Expression *expression, const char *word) {
    return labels_have((Labels){expression->words.items, expression->words.count}, word);
}

void expression_free(Expression *expression) {
    if (!expression)
        return;
    for (size_t i = 0; i < MAX_IDLE_EVALUATORS; i++)
        evaluator_destroy(atomic_load(&expression->idle[i]));
    expression_free(expression->arguments);
    expression_free(expression->next);
    free((void *)expression->words.items);
    arena_free(&expression->arena);
    free(expression);
}
