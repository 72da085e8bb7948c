// What a word in an expression stands for: a variable, a constant, a body or a label.
#include "run/expression/translator.h"

#include "core/base/suggestion.h"
#include "core/model/trajectory.h"
#include "run/expression/labels.h"

enum { MAX_LISTED_BYTES = 1200, MAX_LISTED_BODIES = 12 };

static bool targets_equal(Target a, Target b) { return a.first == b.first && a.end == b.end; }

static bool inputs_equal(const Input *a, const Input *b) {
    return a->is_distance == b->is_distance && a->argument == b->argument &&
           a->variable.kind == b->variable.kind && a->variable.index == b->variable.index &&
           strcmp(a->variable.name, b->variable.name) == 0 && targets_equal(a->body, b->body) &&
           targets_equal(a->other, b->other);
}

Operand translator_use_input(Translator *translator, Input input) {
    Error why;
    VariableKind kind = input.variable.kind;
    if ((kind == VARIABLE_POTENTIAL || kind == VARIABLE_TOTAL) &&
        !variable_check_potential(&translator->source->desc.scene, input.variable.name, &why))
        return translator_fail(translator, "%s", why.message);
    size_t index = 0;
    while (index < translator->input_count && !inputs_equal(&translator->inputs[index], &input))
        index++;
    if (index == MAX_INPUTS)
        return translator_fail(translator, "it has more than %d variables", MAX_INPUTS);
    translator->input_count += index == translator->input_count;
    translator->inputs[index] = input;
    Operand operand = {input.variable.is_text ? EXPRESSION_TEXT : EXPRESSION_NUMBER,
                       CODE(translator, "v%zu", index), .input = &translator->inputs[index],
                       .unit = input.variable.si_unit, .power = 1};
    ARRAY_PUSH(*translator->words, input.variable.name);
    return kind == VARIABLE_FIXED
               ? (Operand){EXPRESSION_CONDITION, CODE(translator, "(v%zu == 1)", index)}
               : operand;
}

static bool has_body(const RunDesc *desc, const char *name) {
    for (size_t id = 0; id < desc->model.bodies.count; id++)
        if (strcmp(desc->model.bodies.items[id].name, name) == 0)
            return true;
    return false;
}

static bool has_group(const Scene *scene, const char *name) {
    for (size_t i = 0; i < scene->body_descs.count; i++)
        if (scene->body_descs.items[i].name && strcmp(scene->body_descs.items[i].name, name) == 0)
            return true;
    return false;
}

// For a word that is no variable, but means something else.
static const char *advice_for(Translator *translator, const char *word) {
    const RunDesc *desc = &translator->source->desc;
    const TextList *types = model_types(&desc->model);
    if (labels_have(labels_of_list(types), word))
        return CODE(translator, " (for the type, write type == %s)", word);
    if (has_body(desc, word))
        return CODE(translator, " (for the body, write name == %s, or %s.x)", word, word);
    return has_group(&desc->scene, word)
               ? CODE(translator, " (for the group, write group == %s, or %s.x)", word, word)
               : NULL;
}

Operand translator_fail_unknown(Translator *translator, const char *word) {
    StringList names = {0};
    variable_list(translator->source, &names);
    Suggestion suggestion = {.word = word};
    Bytes list = {0};
    for (size_t i = 0; i < names.count; i++) {
        suggestion_offer(&suggestion, names.items[i]);
        if (list.count < MAX_LISTED_BYTES)
            text_append(&list, "%s%s", i ? ", " : "", names.items[i]);
    }
    const char *advice = advice_for(translator, word);
    if (!advice && 3 * suggestion.distance <= strlen(word))
        advice = CODE(translator, " (the nearest is \"%s\")", suggestion.nearest);
    Operand failed = translator_fail(
        translator, "there is no quantity \"%.200s\"%s; the quantities are %s%s%s", word,
        advice ? advice : "", (char *)list.items, list.count < MAX_LISTED_BYTES ? "" : " and more",
        translator->source->desc.scene.script ? ", and what the script records" : "");
    free(list.items);
    free((void *)names.items);
    return failed;
}

static const char *describe_unknown_body(Translator *translator, const char *name) {
    const RunDesc *desc = &translator->source->desc;
    const Body *bodies = desc->model.bodies.items;
    Bytes list = {0};
    size_t id = 0;
    for (; id < desc->model.bodies.count && id < MAX_LISTED_BODIES; id++)
        text_append(&list, "%s%s", id ? ", " : "the bodies are ", bodies[id].name);
    if (id < desc->model.bodies.count)
        text_append(&list, " and %zu more", desc->model.bodies.count - id);
    const char *message = CODE(translator, "there is no body \"%.200s\"%s; %s", name,
                               has_group(&desc->scene, name) ? advice_for(translator, name) : "",
                               id ? (char *)list.items : "it has none");
    free(list.items);
    return message;
}

const char *translator_check_label(Translator *translator, const Variable *variable,
                                   const char *label) {
    if (variable->kind == VARIABLE_NAME)
        return has_body(&translator->source->desc, label)
                   ? NULL
                   : describe_unknown_body(translator, label);
    if (!*label || labels_have(variable->labels, label))
        return NULL;
    char *known = labels_describe(variable->labels);
    const char *message = CODE(translator, "there is no %s \"%.200s\"; the choices are %.1200s",
                               variable->name, label, known);
    free(known);
    return message;
}

// A label wins over a variable here, so that `element == Y` is yttrium.
bool translator_take_label(Translator *translator, const Variable *variable, Operand *label) {
    const char *start = translator->at, *longest = "";
    for (size_t i = 0; i < variable->labels.count; i++) {
        const char *text = variable->labels.items[i];
        if (strlen(text) > strlen(longest) && starts_with_name(start, text) &&
            strncmp(start, text, strlen(text)) == 0)
            longest = text;
    }
    translator->at += strlen(longest);
    const char *word = *longest ? longest : translator_take_word(translator);
    Variable other;
    bool is_label = word && isnan(label_number(word)) && !translator_take(translator, ".") &&
                    !translator_take(translator, "(") &&
                    (!translator_check_label(translator, variable, word) ||
                     (strcmp(word, "nil") != 0 && strcmp(word, "nan") != 0 &&
                      !variable_find(translator->source, word, translator->arena, &other)));
    if (!is_label) {
        translator->at = start;
        return false;
    }
    *label = operand_of_text(translator, word);
    label->is_unquoted = true;
    return true;
}

// Matching the text itself lets a column be called c_pe[1], force.x, "von mises" or `end`.
static const char *take_column(Translator *translator) {
    const Model *model = &translator->source->desc.model;
    size_t length = 0;
    for (size_t k = 0; k < model->values.count; k++) {
        const char *name = model->values.items[k].name;
        if (strlen(name) > length && starts_with_name(translator->at, name))
            length = strlen(name);
    }
    const char *name = arena_copy_text(translator->arena, translator->at, length);
    translator->at += length;
    return length ? name : NULL;
}

// A vector column of extended XYZ has a column for each component: forces[1] is forces_1.
static const char *take_name(Translator *translator) {
    const char *name = take_column(translator);
    name = name ? name : translator_take_word(translator);
    if (!name || !translator_take(translator, "["))
        return name;
    const char *index = translator_take_word(translator);
    translator_expect(translator, "]");
    const char *component = CODE(translator, "%s_%s", name, index ? index : "");
    return model_find_value(&translator->source->desc.model, component) >= 0
               ? component
               : CODE(translator, "%s[%s]", name, index ? index : "");
}

// By its name, with or without quotes, or by its id.
static Target parse_body(Translator *translator) {
    const RunDesc *desc = &translator->source->desc;
    const char *name = translator_take_string(translator);
    bool is_quoted = name != NULL;
    name = name ? name : translator_take_word(translator);
    if (!name) {
        translator_fail(translator, "expected a body's name or id before \"%.40s\"",
                        translator->at);
        return (Target){0};
    }
    double id = is_quoted || desc->scene.trajectory ? NAN : label_number(name);
    if (id < (double)desc->model.bodies.count)
        return target_of_body(&desc->model, (uint32_t)id);
    Target body = {0};
    Error unused;
    if (!(has_body(desc, name) || has_group(&desc->scene, name)) ||
        !target_find(&desc->scene, &desc->model, (NumberOrName){true, name}, &body, &unused))
        translator_fail(translator, "%s", describe_unknown_body(translator, name));
    return body;
}

static const char *parse_quoted_argument(Translator *translator) {
    const char *text = translator_take_string(translator);
    if (!text)
        translator_fail(translator, "expected a name in quotes before \"%.40s\"", translator->at);
    translator_expect(translator, ")");
    return text ? text : "";
}

static Operand use_variable(Translator *translator, const char *name, Target body) {
    Input input = {.body = body};
    return variable_find(translator->source, name, translator->arena, &input.variable)
               ? translator_use_input(translator, input)
               : translator_fail_unknown(translator, name);
}

// The dot has been taken.
static Operand parse_member(Translator *translator, Target body) {
    const char *name = take_name(translator);
    if (name && strcmp(name, "column") == 0 && translator_take(translator, "("))
        name = parse_quoted_argument(translator);
    return use_variable(translator, name ? name : "", body);
}

// The opening bracket has been taken.
static Operand parse_call(Translator *translator, const char *name) {
    const VariableSource *source = translator->source;
    Statistic statistic = statistic_find(name, strlen(name), translator->at);
    if (statistic) {
        const char *start = translator->at, *end = argument_end(start);
        translator->at = end + 1;
        return translator_use_statistic(
            translator, statistic,
            arena_copy_text(translator->arena, start, (size_t)(end - start)));
    }
    if (strcmp(name, "column") == 0)
        return use_variable(translator, parse_quoted_argument(translator), EACH_BODY);
    if (strcmp(name, "record") == 0) {
        Input record = {{parse_quoted_argument(translator), VARIABLE_RECORD}, EACH_BODY};
        return source->desc.scene.script
                   ? translator_use_input(translator, record)
                   : translator_fail(translator, "only a scene with a script has records");
    }
    if (strcmp(name, "body") == 0) {
        Target body = parse_body(translator);
        translator_expect(translator, ")");
        translator_expect(translator, ".");
        return parse_member(translator, body);
    }
    if (strcmp(name, "distance") != 0)
        return translator_parse_call(translator, name, NULL);
    Input distance = {{"distance", .si_unit = "m"}, EACH_BODY, .is_distance = true};
    distance.other = parse_body(translator);
    if (translator_take(translator, ","))
        distance.body = parse_body(translator);
    translator_expect(translator, ")");
    return translator_use_input(translator, distance);
}

// It has no code if there is none of that name.
static Operand find_constant(Translator *translator, const char *name) {
    if (!strcmp(name, "true") || !strcmp(name, "false"))
        return (Operand){EXPRESSION_CONDITION, name};
    if (!strcmp(name, "nan") || !strcmp(name, "nil"))
        return (Operand){EXPRESSION_NUMBER, "nan", .is_nil = true};
    if (!strcmp(name, "inf") || !strcmp(name, "huge"))
        return operand_of_number(translator, INFINITY);
    return !strcmp(name, "pi") ? operand_of_number(translator, PI) : (Operand){0};
}

// It has no code if no name comes next.
Operand translator_parse_name(Translator *translator) {
    const char *start = translator->at, *name = take_name(translator);
    if (!name)
        return (Operand){0};
    bool has_dot = *translator->at == '.' && translator->at[1] != '.';
    if (has_dot && strcmp(name, "math") != 0 && strcmp(name, "string") != 0) {
        translator->at = start;
        Target body = parse_body(translator);
        translator_expect(translator, ".");
        return parse_member(translator, body);
    }
    translator->at += has_dot;
    const char *member = has_dot ? translator_take_word(translator) : NULL;
    name = member ? member : name;
    if (translator_take(translator, "("))
        return parse_call(translator, name);
    Input input = {.body = EACH_BODY};
    if (!has_dot && variable_find(translator->source, name, translator->arena, &input.variable))
        return translator_use_input(translator, input);
    if (strcmp(name, "count") == 0)
        return translator_use_statistic(translator, STATISTIC_COUNT, "1");
    Operand constant = find_constant(translator, name);
    if (constant.code)
        return constant;
    if (!starts_with_name(translator->at, "==") && !starts_with_name(translator->at, "!=") &&
        !starts_with_name(translator->at, "~="))
        return translator_fail_unknown(translator, name);
    Operand label = operand_of_text(translator, name);
    label.is_unquoted = true;
    return label;
}
