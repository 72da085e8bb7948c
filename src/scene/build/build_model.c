// Runs the generators, names the bodies, and builds the Model and its initial state.
#include "scene/build/build_model.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "scene/build/body_count.h"
#include "scene/build/body_names.h"
#include "scene/build/build.h"
#include "scene/build/generators.h"

#include <stdio.h>
#include <string.h>

static GeneratorFunction *const GENERATORS[] = {
    [GENERATOR_GRID] = generate_grid,
    [GENERATOR_WALL] = generate_wall,
    [GENERATOR_FILL] = generate_fill,
    [GENERATOR_EMITTER] = generate_emitted,
};

// Where a BodyDesc's bodies lie among the placements.
typedef struct {
    size_t first, count;
} PlacementRange;

// Fills come late, so that they avoid every other body wherever it stands in the file. Emitted
// bodies come later still, as they are absent at the start.
typedef enum { PLACE_EXPLICIT, PLACE_FILLS, PLACE_EMITTERS, PLACEMENT_PASSES } PlacementPass;

static PlacementPass pass_of(const BodyDesc *desc) {
    if (body_desc_is_emitter(desc))
        return PLACE_EMITTERS;
    return desc->generator && desc->generator->type == GENERATOR_FILL ? PLACE_FILLS
                                                                      : PLACE_EXPLICIT;
}

// Moves a group to where its drive has it at time 0, for fills to avoid it there.
static void apply_drive(const Drive *drive, Placement *group, size_t count) {
    for (Placement *member = group; member < group + count; member++) {
        DriveState state = drive_state(drive, member->pose, shape_centre(member->shape), 0);
        member->pose = state.pose;
        member->velocity = state.motion.velocity;
    }
}

static bool place_all(const Scene *scene, Placements *placed, PlacementRange *groups,
                      Error *error) {
    for (PlacementPass pass = PLACE_EXPLICIT; pass < PLACEMENT_PASSES; pass++) {
        for (uint32_t i = 0; i < scene->body_descs.count; i++) {
            const BodyDesc *desc = &scene->body_descs.items[i];
            if (pass_of(desc) != pass || body_desc_is_house(desc)) // its components come later
                continue;
            size_t first = placed->count;
            if (!desc->generator)
                ARRAY_PUSH(
                    *placed,
                    (Placement){i, body_desc_shape(desc), body_desc_com_pose(desc), {0, 0, 0}});
            else if (!GENERATORS[desc->generator->type](scene, i, placed, error))
                return FAIL_PREFIXED(error, "bodies[%u].generate: ", i);
            groups[i] = (PlacementRange){first, placed->count - first};
            if (desc->drive)
                apply_drive(desc->drive, placed->items + first, groups[i].count);
        }
    }
    return true;
}

// The group that has a member of this name, or NULL.
static const BodyName *generating_group(const char *name, const BodyNames *names,
                                        const PlacementRange *groups) {
    const char *underscore = strrchr(name, '_');
    const char *digits = underscore ? underscore + 1 : "";
    long member;
    if ((digits[0] == '0' && digits[1]) || !text_parse_count(&digits, MAX_BODIES, &member) ||
        *digits)
        return NULL;
    char prefix[MAX_NAME_BYTES + 1];
    snprintf(prefix, sizeof prefix, "%.*s", (int)(underscore - name), name);
    const BodyName *group = body_names_find_exact(names, prefix);
    bool has_it = group && names->scene->body_descs.items[group->desc_index].generator &&
                  (size_t)member < groups[group->desc_index].count;
    return has_it ? group : NULL;
}

static bool check_names(const Scene *scene, const PlacementRange *groups, Error *error) {
    BodyNames names = body_names_create(scene);
    const BodyName *first = names.sorted.items;
    bool ok = true;
    for (const BodyName *current = first; ok && current < first + names.sorted.count; current++) {
        const BodyName *duplicate = current > first && strcmp(current[-1].name, current->name) == 0
                                        ? current - 1
                                        : generating_group(current->name, &names, groups);
        if (duplicate)
            ok = FAIL(error, "bodies[%u].name: duplicate name \"%s\", which bodies[%u] also gives",
                      current->desc_index, current->name, duplicate->desc_index);
    }
    free(names.sorted.items);
    return ok;
}

// Returns the end of the digits. It takes 5 ns to snprintf's 28, for each of up to millions of
// bodies.
static char *append_number(char *at, uint32_t number) {
    if (number >= 10)
        at = append_number(at, number / 10);
    *at = (char)('0' + number % 10);
    return at + 1;
}

static const char *make_name(const BodyDesc *desc, uint32_t index, uint32_t member, Arena *arena) {
    char name[MAX_NAME_BYTES + 32];
    char *end = desc->name ? stpcpy(name, desc->name) : append_number(name, index);
    if (desc->generator)
        end = append_number(stpcpy(end, "_"), member);
    return arena_copy_text(arena, name, (size_t)(end - name));
}

static void add_body(const Scene *scene, const Placement *placement, uint32_t member, Model *model,
                     Frame *start) {
    const BodyDesc *desc = &scene->body_descs.items[placement->desc_index];
    Shape shape = placement->shape;
    Body body = {
        .name = make_name(desc, placement->desc_index, member, &model->names),
        .desc_index = placement->desc_index,
        .member = member & BODY_MEMBER_MASK,
        .shape = shape,
        .fixed = body_desc_is_fixed(desc),
        .driven = desc->drive != NULL,
        .late = body_desc_is_emitter(desc),
        .soft = desc->soft != NULL,
        .ghost = desc->is_ghost,
        .mass = body_desc_mass(desc, shape),
    };
    BodyState state = {
        .id = (uint32_t)model->bodies.count,
        .pose = placement->pose,
        .radius = shape.kind == SHAPE_SPHERE ? shape_radius(shape) : 0,
        .tint = TINT_NONE,
    };
    if (body.driven)
        state.motion = (Twist){placement->velocity,
                               drive_state(desc->drive, state.pose, vec3_splat(0), 0).motion.spin};
    else if (!body.fixed)
        state.motion = (Twist){vec3_add(desc->velocity, placement->velocity), desc->spin};
    model->has_driven_bodies |= body.driven;
    ARRAY_PUSH(model->bodies, body);
    if (!body.late)
        ARRAY_PUSH(start->states, state);
}

// An unnamed body goes by its index, which another may have as its name.
static void warn_of_index_clash(const Scene *scene, size_t desc_index, const char *file,
                                const Progress *progress) {
    const char *digits = scene->body_descs.items[desc_index].name;
    long index;
    if (digits && text_parse_count(&digits, (long)scene->body_descs.count - 1, &index) &&
        !*digits && !scene->body_descs.items[index].name)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: bodies[%zu] is named \"%ld\", which is also what the unnamed "
                      "bodies[%ld] is called",
                      file, desc_index, index, index);
}

static bool check_piece_count(const Scene *scene, const PlacementRange *groups, Error *error) {
    size_t pieces = 0;
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const Fracture *fracture = scene->body_descs.items[i].fracture;
        pieces += fracture ? groups[i].count * (size_t)fracture->pieces : 0;
        if (pieces > MAX_RUN_PIECES)
            return FAIL(error,
                        "bodies[%zu].fracture: with this, the bodies could break into %zu pieces, "
                        "but the limit is %d. Lower \"pieces\", or let fewer bodies break",
                        i, pieces, MAX_RUN_PIECES);
    }
    return true;
}

bool scene_build_model(const Scene *scene, const char *name, Model *model, Frame *start,
                       const Progress *progress, Error *error) {
    if (!scene_check_body_count(scene, MAX_BODIES, error))
        return FAIL_PREFIXED(error, "%s: ", name);
    Placements placed = {0};
    ARRAY_RESERVE(placed, scene->body_descs.count);
    PlacementRange *groups = memory_new(scene->body_descs.count, sizeof *groups);
    bool ok = place_all(scene, &placed, groups, error) && check_names(scene, groups, error) &&
              check_piece_count(scene, groups, error);
    ARRAY_RESERVE(model->bodies, placed.count);
    ARRAY_RESERVE(start->states, placed.count);
    for (size_t i = 0; ok && i < scene->body_descs.count; i++) {
        const BodyDesc *desc = &scene->body_descs.items[i];
        if (desc->fixed && !(vec3_is_zero(desc->velocity) && vec3_is_zero(desc->spin)))
            progress_warn(progress, WARNING_ORDINARY,
                          "%s: bodies[%zu] is fixed, so its velocity and spin are ignored", name,
                          i);
        warn_of_index_clash(scene, i, name, progress);
        for (uint32_t member = 0; member < groups[i].count; member++)
            add_body(scene, &placed.items[groups[i].first + member], member, model, start);
    }
    start->has_impact_records = true;
    free(placed.items);
    free(groups);
    model_assign_colors(model, scene);
    return (ok && check_coincident_bodies(scene, model, start, error) &&
            build_soft_bodies(scene, model, start, error) &&
            build_joints(scene, model, start, error)) ||
           FAIL_PREFIXED(error, "%s: ", name);
}
