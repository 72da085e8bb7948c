#include "scene/house/builder.h"

#include "scene/schema/schema.h"
#include "scene/schema/schema_house.h"

#include <stdio.h>

void house_set_frame(HouseBuilder *builder, const char *place, Vec3 origin, int quarter_turns) {
    builder->place = place;
    builder->frame = (Pose){origin, quat_from_turns(vec3_axis(1), quarter_turns / 4.0)};
}

void house_set_side_frame(HouseBuilder *builder, const char *place, HouseSide side, Vec3 centre,
                          Vec3 half) {
    static const struct {
        Vec3 outward;
        int quarter_turns;
    } SIDES[] = {[SIDE_FRONT] = {{0, 0, 1}, 0},
                 [SIDE_BACK] = {{0, 0, -1}, 2},
                 [SIDE_LEFT] = {{-1, 0, 0}, -1},
                 [SIDE_RIGHT] = {{1, 0, 0}, 1}};
    house_set_frame(builder, place, vec3_add(centre, vec3_mul(SIDES[side].outward, half)),
                    SIDES[side].quarter_turns);
}

void house_set_wall_frame(HouseBuilder *builder, HouseSide side) {
    const HouseDesc *desc = builder->plan->desc;
    house_set_side_frame(builder, HOUSE_SIDE_NAMES[side], side, vec3_splat(0),
                         (Vec3){desc->width / 2, 0, desc->depth / 2});
}

static BodyDesc new_solid(ShapeKind shape, Vec3 position, MaterialChoice choice) {
    BodyDesc solid = *(const BodyDesc *)BODY_TABLE.defaults;
    solid.shape = shape;
    solid.position = position;
    solid.rotation = (Rotation){vec3_axis(1), 0};
    solid.choice = choice;
    return solid;
}

BodyDesc house_box(Vec3 corner, Vec3 opposite, MaterialChoice choice) {
    BodyDesc box = new_solid(SHAPE_BOX, vec3_lerp(corner, opposite, 0.5), choice);
    box.size = vec3_sub(vec3_max(corner, opposite), vec3_min(corner, opposite));
    return box;
}

BodyDesc house_prism(HouseBuilder *builder, const Vec3 *outline, size_t count, double from,
                     double to, MaterialChoice choice) {
    BodyDesc prism = new_solid(SHAPE_HULL, (Vec3){outline->x, outline->y, from}, choice);
    prism.points.count = 2 * count;
    prism.points.items = arena_new(builder->arena, 2 * count, sizeof(Vec3));
    for (size_t i = 0; i < 2 * count; i++)
        prism.points.items[i] =
            vec3_sub((Vec3){outline[i / 2].x, outline[i / 2].y, i % 2 ? to : from}, prism.position);
    return prism;
}

BodyDesc house_cylinder(Vec3 centre, double radius, double height, MaterialChoice choice) {
    BodyDesc cylinder = new_solid(SHAPE_CYLINDER, centre, choice);
    cylinder.radius = radius;
    cylinder.height = height;
    return cylinder;
}

void house_add_part(HouseBuilder *builder, BodyDesc part) { ARRAY_PUSH(builder->parts, part); }

static void set_pose(BodyDesc *desc, Pose pose) {
    Vec3 axis = quat_vector_part(pose.orientation);
    double sine = vec3_length(axis);
    desc->position = pose.position;
    desc->rotation = sine < 1e-12 ? (Rotation){vec3_axis(1), 0}
                                  : (Rotation){vec3_scale(axis, 1 / sine),
                                               precise_atan2(sine, pose.orientation.w) * 360 / PI};
}

static uint32_t next_number(HouseBuilder *builder, const char *kind) {
    for (size_t i = 0; i < builder->counters.count; i++) {
        NameCounter *counter = &builder->counters.items[i];
        if (strcmp(counter->place, builder->place) == 0 && strcmp(counter->kind, kind) == 0)
            return counter->count++;
    }
    ARRAY_PUSH(builder->counters, (NameCounter){builder->place, kind, 1});
    return 0;
}

static const char *next_name(HouseBuilder *builder, const char *kind) {
    char index[16], stem[MAX_NAME_BYTES + 1];
    snprintf(index, sizeof index, "%u", builder->item_index);
    snprintf(stem, sizeof stem, "%s_%s_%s_", builder->item->name ? builder->item->name : index,
             builder->place, kind);
    return arena_numbered_text(builder->arena, stem, strlen(stem), next_number(builder, kind));
}

void house_add_body(HouseBuilder *builder, const char *kind, BodyDesc solid) {
    Pose pose = body_desc_pose(&solid);
    solid.parts.count = builder->parts.count;
    if (solid.parts.count)
        solid.parts.items = arena_new(builder->arena, solid.parts.count, sizeof(BodyDesc));
    for (size_t i = 0; i < solid.parts.count; i++) {
        BodyDesc *part = &solid.parts.items[i];
        *part = builder->parts.items[i];
        set_pose(part, pose_relative(pose, body_desc_pose(part)));
    }
    builder->parts.count = 0;
    set_pose(&solid,
             pose_compose(body_desc_pose(builder->item), pose_compose(builder->frame, pose)));
    solid.name = next_name(builder, kind);
    solid.house = builder->item_index + 1;
    solid.fixed = builder->item->fixed;
    ARRAY_PUSH(*builder->descs, solid);
}

void house_add_compound(HouseBuilder *builder, const char *kind, MaterialChoice choice) {
    house_add_body(builder, kind, new_solid(SHAPE_COMPOUND, vec3_splat(0), choice));
}
