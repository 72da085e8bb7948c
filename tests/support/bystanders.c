// Appends bystanders to a scene's text, which keeps its own numbers to the last bit.
#include "tests/support/bystanders.h"

#include "tests/support/check.h"
#include "tests/support/solids.h"

#define SETTLES "'material': {'rolling_resistance': 0.2, 'spinning_resistance': 0.2}"

static void append_shapes(Bytes *bodies) {
    text_append(bodies, ", {'shape': 'box', 'fixed': true, 'size': [20, 1, 6],"
                        " 'position': [57, 199.5, 50]}");
    for (int k = 0; k < TEST_SOLID_COUNT; k++)
        text_append(bodies, ", {%s, 'position': [%d, 200.15, 50], " SETTLES "}",
                    TEST_SOLIDS[k].keys, 51 + k);
}

static void append_crowd(Bytes *bodies) {
    text_append(bodies, ", {'shape': 'box', 'fixed': true, 'size': [3, 1, 3],"
                        " 'position': [-50, 199.5, 50]}");
    for (int k = 0; k < 4; k++)
        text_append(bodies,
                    ", {'shape': 'box', 'fixed': true, 'size': [%d, 4, %d],"
                    " 'position': [%d, 202, %d]}",
                    k < 2 ? 1 : 3, k < 2 ? 3 : 1, -50 + (k == 0) - (k == 1),
                    50 + (k == 2) - (k == 3));
    const char *members[] = {"'shape': 'box', 'size': [0.1, 0.06, 0.08]", "'radius': 0.05"};
    for (int k = 0; k < 2; k++)
        text_append(bodies,
                    ", {%s, " SETTLES ", 'generate': {'type': 'fill', 'count': %d, 'speed': 3,"
                    " 'seed': %d, 'min': [-50.5, 200, 49.5], 'max': [-49.5, 200.8, 50.5]}}",
                    members[k], k ? 160 : 40, k + 1);
}

// Frees `json`, and returns it with `more` before the end of the first list that has this key.
static char *extend_list(char *json, const char *key, const char *more) {
    const char *end = strstr(json, key);
    check(end, "the scene has no %s", key);
    end = strchr(end, '[');
    for (int depth = 1; depth > 0; depth += (*end == '[') - (*end == ']'))
        end++;
    char *longer = json_text("%.*s%s%s", (int)(end - json), json, more, end);
    free(json);
    return longer;
}

static char *add_rope(char *json) {
    const char *rope = "{'type': 'rope', 'bodies': ['bystander'], 'anchor': [0, 201, -70]}";
    json = extend_list(json, "\"bodies\"",
                       ", {'name': 'bystander', 'radius': 0.05, 'position': [0, 200, -70],"
                       " 'velocity': [2, 0, 1]}");
    if (strstr(json, "\"joints\"")) {
        char *item = text_format(", %s", rope);
        json = extend_list(json, "\"joints\"", item);
        free(item);
        return json;
    }
    char *longer = json_text("{'joints': [%s], %s", rope, strchr(json, '{') + 1);
    free(json);
    return longer;
}

TestSim *sim_with_bystanders(TestSim *sim, unsigned bystanders) {
    Bytes bodies = {0};
    text_append(&bodies, "%s", "");
    if (bystanders & BYSTANDERS_SHAPES)
        append_shapes(&bodies);
    if (bystanders & BYSTANDERS_CROWD)
        append_crowd(&bodies);
    char *json = extend_list(json_text("%s", sim->json), "\"bodies\"", (const char *)bodies.items);
    if (bystanders & BYSTANDERS_ROPE)
        json = add_rope(json);
    TestSim *joined = sim_start("%s", json);
    joined->bystanders = joined->frame.states.count - sim->frame.states.count;
    // The test may have changed them since they were read.
    memcpy(joined->frame.states.items, sim->frame.states.items,
           sim->frame.states.count * sizeof(BodyState));
    free(json);
    free(bodies.items);
    sim_free(sim);
    return joined;
}
