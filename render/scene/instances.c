#include "render/scene/instances.h"

#include "core/geom/shape_data.h"

// Triangles for all the soft bodies' skins, and the most and the fewest for one.
enum { SKINS_AFFORDED = 400000, FINEST_SKIN = 10000, COARSEST_SKIN = 300 };

typedef struct {
    Props *props;
    const Scene *scene;
    const Cast *cast;
    ARRAY(Entry) entries;
    ARRAY(Body) bodies;
    size_t next_look; // the bodies of a group share their parts' entries
} Workshop;

static const Pulp *pulp_of(const Cast *cast, uint32_t id) {
    size_t first = 0;
    for (size_t end = cast->pulps.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (cast->pulps.items[middle].id < id)
            first = middle + 1;
        else
            end = middle;
    }
    return first < cast->pulps.count && cast->pulps.items[first].id == id
               ? &cast->pulps.items[first]
               : NULL;
}

static void add_prop(Workshop *shop, Prop prop, Body body) {
    body.soft = false;
    ARRAY_PUSH(shop->props->items, prop);
    ARRAY_PUSH(shop->bodies, body);
}

// As the body of that entry would be painted.
static Vec3 painted(const Workshop *shop, Body body) {
    Scene scene = {.entries.items = shop->entries.items};
    cast_paint(&(Cast){.bodies = {&body, 1}}, &scene);
    return body.color;
}

static void add_skin(Workshop *shop, uint32_t id, Body look, const Pose *place) {
    double share = SKINS_AFFORDED / (double)shop->cast->pulps.count;
    size_t most = (size_t)scalar_clamp(place ? share / 8 : share, COARSEST_SKIN,
                                       place ? FINEST_SKIN / 4.0 : FINEST_SKIN);
    Skin skin = skin_make(pulp_of(shop->cast, id), shop->cast->bodies.items[id].shape, look.shape,
                          shop->entries.items[look.entry].choice.material->bevel, place, most);
    ARRAY_PUSH(shop->props->skins, skin);
    add_prop(shop, (Prop){PROP_SKIN, id}, look);
}

// A part with no colour of its own has the body's.
static Body look_of_part(Workshop *shop, const Body *body, const Entry *part) {
    const Entry *whole = &shop->scene->entries.items[body->entry];
    const Material *material = part->choice.material;
    if (shop->next_look == shop->entries.count)
        ARRAY_PUSH(shop->entries,
                   (Entry){.shape = part->shape, .fixed = whole->fixed, .choice = part->choice});
    Body look = *body;
    look.entry = (uint32_t)shop->next_look++;
    look.shape = entry_shape(part);
    if (material != whole->choice.material &&
        (vec3_is_given(material->color) || (material->pattern && material->pattern->file)))
        look.color = painted(shop, look);
    return look;
}

// `pose` is that of the holder's centre of mass, in the body.
static void add_parts(Workshop *shop, uint32_t id, const Entry *holder, Pose pose) {
    const Body *body = &shop->cast->bodies.items[id];
    for (const Entry *part = holder->parts.items; part < holder->parts.items + holder->parts.count;
         part++) {
        Pose place = entry_centred_pose(part);
        if (holder->form)
            place.position = vec3_sub(place.position, holder->form->centre);
        place = pose_compose(pose, place);
        Body look = look_of_part(shop, body, part);
        if (body->soft) {
            double scale =
                vec3_greatest(body->shape.half) /
                vec3_greatest(entry_shape(&shop->scene->entries.items[body->entry]).half);
            look.shape.half = vec3_scale(look.shape.half, scale);
            add_skin(shop, id, look, &(Pose){vec3_scale(place.position, scale), place.orientation});
        } else {
            add_prop(shop, (Prop){PROP_PART, id, place}, look);
        }
        if (part->parts.count)
            add_parts(shop, id, part, place);
    }
}

static void add_bodies_props(Workshop *shop) {
    size_t first_look = shop->entries.count;
    const Body *bodies = shop->cast->bodies.items;
    for (uint32_t id = 0; id < shop->cast->bodies.count; id++) {
        if (id == 0 || bodies[id].entry != bodies[id - 1].entry)
            first_look = shop->entries.count;
        shop->next_look = first_look;
        if (bodies[id].soft)
            add_skin(shop, id, bodies[id], NULL);
        const Entry *entry = &shop->scene->entries.items[bodies[id].entry];
        if (entry->parts.count)
            add_parts(shop, id, entry, (Pose){.orientation = QUAT_IDENTITY});
    }
}

static size_t count_cords(const Scene *scene, const Cast *cast) {
    size_t count = 0;
    for (size_t i = 0; i < cast->joints.count; i++)
        count += joint_is_drawn(scene, &cast->joints.items[i]);
    return count;
}

static void add_cords(Workshop *shop, size_t count) {
    Props *props = shop->props;
    size_t first_look = shop->entries.count;
    // As they are fixed, they keep their looks when the bodies are coloured by a quantity.
    for (size_t i = 0; i < shop->scene->joints.count; i++)
        ARRAY_PUSH(shop->entries, (Entry){.shape = SHAPE_CAPSULE,
                                          .fixed = true,
                                          .choice = shop->scene->joints.items[i].choice});
    for (uint32_t i = 0; i < shop->cast->joints.count; i++) {
        const Joint *joint = &shop->cast->joints.items[i];
        if (!joint_is_drawn(shop->scene, joint))
            continue;
        Rigging rigging = {cord_for(shop->scene, shop->cast, joint, count),
                           (uint32_t)props->items.count};
        for (int end = 0; end < ENDS; end++)
            if ((rigging.pulps[end] = pulp_of(shop->cast, joint->ids[end])))
                rigging.tethers[end] =
                    tether_at(&rigging.pulps[end]->lattice, joint->frames[end].position);
        ARRAY_PUSH(props->cords, rigging);
        Body link = {.entry = (uint32_t)first_look + joint->plan,
                     .shape = {SHAPE_CAPSULE, vec3_all(4 * rigging.cord.radius)},
                     .fixed = true};
        link.color = painted(shop, link);
        link.fixed = false;
        for (int k = 0; k < rigging.cord.links; k++)
            add_prop(shop, (Prop){PROP_LINK, props->first + i}, link);
    }
    for (uint32_t i = 0; i < shop->scene->entries.count; i++)
        if (shop->scene->entries.items[i].shape == SHAPE_PLANE)
            ARRAY_PUSH(props->planes, i);
}

static void lengthen_cast(Props *props, const Scene *scene, const Cast *cast, size_t cords) {
    Workshop shop = {props, scene, cast};
    ARRAY_COPY(shop.entries, scene->entries);
    ARRAY_COPY(shop.bodies, cast->bodies);
    add_bodies_props(&shop);
    if (cords)
        add_cords(&shop, cords);
    props->scene = memory_new(1, sizeof *scene);
    props->cast = memory_new(1, sizeof *cast);
    *props->scene = *scene;
    *props->cast = *cast;
    props->scene->entries.items = shop.entries.items;
    props->scene->entries.count = shop.entries.count;
    props->cast->bodies.items = shop.bodies.items;
    props->cast->bodies.count = shop.bodies.count;
}

static uint32_t carving_for(Props *props, const Form *form, bool needs_wide_tree) {
    for (size_t i = props->carvings.count; i-- > 0;)
        if (props->carvings.items[i].rest == &form->surface.mesh)
            return (uint32_t)i;
    Carving carving = {.size = (float)vec3_greatest(form->half), .closed = form->surface.closed};
    carving_set_rigid(&carving, &form->surface.mesh, &form->surface.tree, needs_wide_tree);
    return (uint32_t)ARRAY_PUSH(props->carvings, carving);
}

static bool is_skin(const Props *props, uint32_t id) {
    const Prop *prop = props_find(props, id);
    return prop && prop->kind == PROP_SKIN;
}

static void carve(Props *props, const Cast *cast, bool needs_wide_trees) {
    ARRAY_RESIZE(props->kinds, cast->bodies.count);
    for (uint32_t id = 0; id < cast->bodies.count; id++) {
        const Body *body = &cast->bodies.items[id];
        props->kinds.items[id] =
            body->shape.form && !body_has_stand_ins(body) && !is_skin(props, id)
                ? KIND_FIRST_CARVED + carving_for(props, body->shape.form, needs_wide_trees)
                : body->shape.kind;
    }
    uint32_t next = KIND_FIRST_CARVED + (uint32_t)props->carvings.count;
    for (uint32_t id = props->first; id < cast->bodies.count; id++)
        if (is_skin(props, id))
            props->kinds.items[id] = next++;
}

void props_make(Props *props, const Scene *scene, const Cast *cast, bool needs_wide_trees) {
    *props = (Props){.first = (uint32_t)cast->bodies.count};
    size_t cords = count_cords(scene, cast);
    bool any_parts = false, any_forms = false;
    for (const Entry *entry = scene->entries.items;
         entry < scene->entries.items + scene->entries.count; entry++) {
        any_parts |= entry->parts.count > 0;
        any_forms |= entry->form != NULL;
    }
    if (cords || any_parts || cast->pulps.count)
        lengthen_cast(props, scene, cast, cords);
    if (any_forms || props->cast)
        carve(props, props->cast ? props->cast : cast, needs_wide_trees);
}

size_t props_bytes_a_frame(const Props *props) {
    enum { BYTES_A_TRIANGLE = 270 };
    size_t triangles = 0;
    for (size_t i = 0; i < props->skins.count; i++)
        triangles += props->skins.items[i].mesh.triangles.count;
    return BYTES_A_TRIANGLE * triangles;
}

void props_free(Props *props) {
    if (props->cast) {
        free(props->scene->entries.items);
        free(props->cast->bodies.items);
    }
    for (size_t i = 0; i < props->skins.count; i++)
        skin_free(&props->skins.items[i]);
    for (size_t i = 0; i < props->carvings.count; i++)
        carving_free(&props->carvings.items[i]);
    free(props->scene);
    free(props->cast);
    free(props->items.items);
    free(props->skins.items);
    free(props->cords.items);
    free(props->planes.items);
    free(props->carvings.items);
    free(props->kinds.items);
    *props = (Props){0};
}
