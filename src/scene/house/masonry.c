#include "scene/house/masonry.h"

// Mortar reaches this far past the surfaces that it covers or meets, so that no seam shows.
#define MORTAR_LAP 0.0005

// The most that a brick's face is set back, as a fraction of its thickness.
#define MAX_SETBACK 0.02

static void add_mortar_box(HouseBuilder *builder, Vec3 low, Vec3 high) {
    Vec3 lap = vec3_splat(MORTAR_LAP);
    house_add_part(builder, house_box(vec3_sub(low, lap), vec3_add(high, lap),
                                      builder->materials[HOUSE_MORTAR]));
}

// Over the cut end of a block, from its foot to its top.
static void add_raking_mortar(HouseBuilder *builder, Vec3 foot, Vec3 top) {
    double rise = house_roof_clearance(builder->plan) + MORTAR_LAP;
    const Vec3 outline[] = {{foot.x, foot.y - MORTAR_LAP},
                            {top.x, top.y - MORTAR_LAP},
                            {top.x, top.y + rise},
                            {foot.x, foot.y + rise}};
    double inset = MAX_SETBACK * builder->plan->thickness;
    house_add_part(builder, house_prism(builder, outline, COUNT_OF(outline),
                                        inset - builder->plan->thickness, -2 * inset,
                                        builder->materials[HOUSE_MORTAR]));
}

static void add_mortar(HouseBuilder *builder, Block block) {
    double joint = builder->plan->desc->mortar, thickness = builder->plan->thickness;
    double left = block.left + block.cut_left, right = block.right - block.cut_right;
    double raked = -1.5 * MAX_SETBACK * thickness;
    if (!block.is_bare && right - left > joint)
        add_mortar_box(builder, (Vec3){left, block.top - joint, -thickness},
                       (Vec3){right, block.top, block.outward});
    if (block.joint_left)
        add_mortar_box(builder, (Vec3){left, block.bottom, -thickness},
                       (Vec3){left + joint, block.top, raked});
    if (block.joint_right)
        add_mortar_box(builder, (Vec3){right - joint, block.bottom, -thickness},
                       (Vec3){right, block.top, raked});
    if (block.cut_left > 0)
        add_raking_mortar(builder, (Vec3){block.left, block.bottom}, (Vec3){left, block.top});
    if (block.cut_right > 0)
        add_raking_mortar(builder, (Vec3){block.right, block.bottom}, (Vec3){right, block.top});
}

void house_lay_block(HouseBuilder *builder, const char *kind, Block block, MaterialChoice choice) {
    double joint = builder->plan->desc->mortar, back = -builder->plan->thickness - block.inward;
    if (joint > 0)
        add_mortar(builder, block);
    double left = block.left + (block.joint_left ? joint : 0);
    double right = block.right - (block.joint_right ? joint : 0);
    const Vec3 outline[] = {{left, block.bottom, back},
                            {right, block.bottom},
                            {right - block.cut_right, block.top, block.outward},
                            {left + block.cut_left, block.top}};
    ARRAY_PUSH(builder->masonry, (uint32_t)builder->descs->count);
    BodyDesc solid =
        block.cut_left > 0 || block.cut_right > 0
            ? house_prism(builder, outline, COUNT_OF(outline), back, block.outward, choice)
            : house_box(outline[0], outline[2], choice);
    if (strcmp(kind, "brick") == 0)
        solid.fracture = builder->plan->desc->brick_fracture;
    house_add_body(builder, kind, solid);
}

void house_lay_brick(HouseBuilder *builder, Block block) {
    block.outward -= random_uniform(&builder->random, 0, MAX_SETBACK * builder->plan->thickness);
    size_t color = random_mix(builder->masonry.count) % builder->bricks.count;
    house_lay_block(builder, "brick", block, builder->bricks.items[color]);
}
