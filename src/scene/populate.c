#include "scene/populate.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "scene/body_count.h"
#include "scene/build.h"
#include "scene/entry_names.h"
#include "scene/generators.h"

#include <stdio.h>
#include <string.h>

static GeneratorFunction *const GENERATORS[] = {
    [GENERATOR_GRID] = generate_grid,
    [GENERATOR_WALL] = generate_wall,
    [GENERATOR_FILL] = generate_fill,
    [GENERATOR_EMITTER] = generate_emitted,
};

// Where an entry's bodies lie among the placements.
typedef struct {
    size_t first, count;
} Group;

// Fills come late, so that they avoid every other body wherever it stands in the file. Emitted
// bodies come later still, as they are in nobody's way at the start.
typedef enum { TURN_PLAIN, TURN_FILLS, TURN_EMITTERS, TURNS } Turn;

static Turn turn_of(const BodyDesc *entry) {
    if (entry_is_emitter(entry))
        return TURN_EMITTERS;
    return entry->generator && entry->generator->type == GENERATOR_FILL ? TURN_FILLS : TURN_PLAIN;
}

static bool place_all(const Scene *scene, Placements *placed, Group *groups, Error *error) {
    for (Turn turn = TURN_PLAIN; turn < TURNS; turn++) {
        for (uint32_t i = 0; i < scene->entries.count; i++) {
            const BodyDesc *entry = &scene->entries.items[i];
            if (turn_of(entry) != turn)
                continue;
            size_t first = placed->count;
            if (!entry->generator)
                ARRAY_PUSH(
                    *placed,
                    (Placement){i, entry_shape(entry), entry_centred_pose(entry), {0, 0, 0}});
            else if (!GENERATORS[entry->generator->type](scene, i, placed, error))
                return FAIL_WITHIN(error, "bodies[%u].generate: ", i);
            groups[i] = (Group){first, placed->count - first};
        }
    }
    return true;
}

// The group that has a member of this name, or NULL.
static const EntryName *generating_group(const char *name, const EntryNames *names,
                                         const Group *groups) {
    const char *underscore = strrchr(name, '_');
    const char *digits = underscore ? underscore + 1 : "";
    long member;
    if ((digits[0] == '0' && digits[1]) || !text_take_count(&digits, MAX_BODIES, &member) ||
        *digits)
        return NULL;
    char prefix[MAX_NAME_BYTES + 1];
    snprintf(prefix, sizeof prefix, "%.*s", (int)(underscore - name), name);
    const EntryName *group = entry_names_exact(names, prefix);
    bool has_it = group && names->scene->entries.items[group->entry].generator &&
                  (size_t)member < groups[group->entry].count;
    return has_it ? group : NULL;
}

static bool check_names(const Scene *scene, const Group *groups, Error *error) {
    EntryNames names = entry_names_create(scene);
    const EntryName *first = names.sorted.items;
    bool ok = true;
    for (const EntryName *own = first; ok && own < first + names.sorted.count; own++) {
        const EntryName *twin = own > first && strcmp(own[-1].name, own->name) == 0
                                    ? own - 1
                                    : generating_group(own->name, &names, groups);
        if (twin)
            ok = FAIL(error, "bodies[%u].name: duplicate name \"%s\", which bodies[%u] also gives",
                      own->entry, own->name, twin->entry);
    }
    free(names.sorted.items);
    return ok;
}

// Returns the end of the digits. snprintf is slow enough to show in a large scene.
static char *put_number(char *at, uint32_t number) {
    if (number >= 10)
        at = put_number(at, number / 10);
    *at = (char)('0' + number % 10);
    return at + 1;
}

static const char *make_name(const BodyDesc *entry, uint32_t index, uint32_t member, Arena *arena) {
    char name[MAX_NAME_BYTES + 32];
    char *end = entry->name ? stpcpy(name, entry->name) : put_number(name, index);
    if (entry->generator)
        end = put_number(stpcpy(end, "_"), member);
    return arena_copy_text(arena, name, (size_t)(end - name));
}

static void add_body(const Scene *scene, const Placement *placement, uint32_t member, Model *model,
                     Frame *start) {
    const BodyDesc *entry = &scene->entries.items[placement->entry];
    Shape shape = placement->shape;
    Body body = {
        .name = make_name(entry, placement->entry, member, &model->names),
        .entry = placement->entry,
        .member = member,
        .shape = shape,
        .fixed = entry->fixed || shape.kind == SHAPE_PLANE,
        .late = entry_is_emitter(entry),
        .soft = entry->soft != NULL,
        .ghost = entry->is_ghost,
        .mass = entry_mass(entry, shape),
    };
    BodyState state = {
        .id = (uint32_t)model->bodies.count,
        .pose = placement->pose,
        .radius = shape.kind == SHAPE_SPHERE ? shape_radius(shape) : 0,
        .tint = TINT_NONE,
    };
    if (!body.fixed)
        state.motion = (Twist){vec3_add(entry->velocity, placement->velocity), entry->spin};
    ARRAY_PUSH(model->bodies, body);
    if (!body.late)
        ARRAY_PUSH(start->states, state);
}

// An unnamed body goes by its index, which another may have as its name.
static void warn_of_taken_index(const Scene *scene, size_t entry, const char *file,
                                const Progress *progress) {
    const char *digits = scene->entries.items[entry].name;
    long index;
    if (digits && text_take_count(&digits, (long)scene->entries.count - 1, &index) && !*digits &&
        !scene->entries.items[index].name)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: bodies[%zu] is named \"%ld\", which is also what the unnamed "
                      "bodies[%ld] is called",
                      file, entry, index, index);
}

bool scene_populate(const Scene *scene, const char *name, Model *model, Frame *start,
                    const Progress *progress, Error *error) {
    if (!scene_check_body_count(scene, MAX_BODIES, error))
        return FAIL_WITHIN(error, "%s: ", name);
    Placements placed = {0};
    ARRAY_RESERVE(placed, scene->entries.count);
    Group *groups = memory_new(scene->entries.count, sizeof *groups);
    bool ok = place_all(scene, &placed, groups, error) && check_names(scene, groups, error);
    ARRAY_RESERVE(model->bodies, placed.count);
    ARRAY_RESERVE(start->states, placed.count);
    for (size_t i = 0; ok && i < scene->entries.count; i++) {
        const BodyDesc *entry = &scene->entries.items[i];
        if (entry->fixed && !(vec3_is_zero(entry->velocity) && vec3_is_zero(entry->spin)))
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%zu] is fixed, so its velocity and spin are ignored", name,
                          i);
        warn_of_taken_index(scene, i, name, progress);
        for (uint32_t member = 0; member < groups[i].count; member++)
            add_body(scene, &placed.items[groups[i].first + member], member, model, start);
    }
    start->knows_impacts = true;
    free(placed.items);
    free(groups);
    model_paint(model, scene);
    return (ok && rigging_fill_soft_bodies(scene, model, start, error) &&
            rigging_join(scene, model, start, error)) ||
           FAIL_WITHIN(error, "%s: ", name);
}
