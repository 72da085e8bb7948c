#include "tools/compare/runs/match_bodies.h"

typedef struct {
    uint32_t id;
    const char *name;
    Vec3 start;
} Candidate;

typedef ARRAY(Candidate) Candidates;
typedef enum { BY_GIVEN_NAME, BY_START, BY_ANY_NAME, MATCH_PASSES } MatchPass;

static int compare_keys(const Candidate *a, const Candidate *b) {
    int order = strcmp(a->name, b->name);
    for (int axis = 0; !order && axis < 3; axis++)
        order = (vec3_at(a->start, axis) > vec3_at(b->start, axis)) -
                (vec3_at(a->start, axis) < vec3_at(b->start, axis));
    return order;
}

static int compare_candidates(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    int order = compare_keys(a, b);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

// The keys that this pass ignores are left blank.
static Candidates list_unmatched(const Run *run, const Frame *start, const Indices *matches,
                                 MatchPass pass) {
    Candidates list = {0};
    ARRAY_RESERVE(list, 1);
    for (uint32_t id = 0; id < matches->count; id++) {
        if (matches->items[id] != NO_MATCH)
            continue;
        const Body *body = &run->desc.model.bodies.items[id];
        const BodyState *state = pass == BY_START ? frame_find(start, id) : NULL;
        if (state)
            ARRAY_PUSH(list, (Candidate){id, SHAPE_NAMES[body->shape.kind], state->pose.position});
        else if (pass == BY_ANY_NAME ||
                 (pass == BY_GIVEN_NAME && run->desc.scene.body_descs.items[body->desc_index].name))
            ARRAY_PUSH(list, (Candidate){id, body->name});
    }
    qsort(list.items, list.count, sizeof *list.items, compare_candidates);
    return list;
}

static void match_sorted(const Candidates lists[2], Indices matches[2]) {
    for (size_t i = 0, j = 0; i < lists[0].count && j < lists[1].count;) {
        const Candidate *a = &lists[0].items[i], *b = &lists[1].items[j];
        int order = compare_keys(a, b);
        if (order == 0) {
            matches[0].items[a->id] = b->id;
            matches[1].items[b->id] = a->id;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

void match_bodies(const Run runs[2], const Frame *const starts[2], Indices matches[2]) {
    for (int side = 0; side < 2; side++) {
        size_t count = runs[side].desc.model.bodies.count;
        matches[side] = (Indices){memory_new(count, sizeof(uint32_t)), count, count};
        for (size_t id = 0; id < count; id++)
            matches[side].items[id] = NO_MATCH;
    }
    for (MatchPass pass = 0; pass < MATCH_PASSES; pass++) {
        Candidates lists[2];
        for (int side = 0; side < 2; side++)
            lists[side] = list_unmatched(&runs[side], starts[side], &matches[side], pass);
        match_sorted(lists, matches);
        free(lists[0].items);
        free(lists[1].items);
    }
}
