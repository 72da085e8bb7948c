#include "render/scene/instances.h"

#include "core/geom/shape_data.h"

// Triangles for all the soft bodies' skins, and the most and the fewest for one.
enum { SKINS_AFFORDED = 400000, FINEST_SKIN = 10000, COARSEST_SKIN = 300 };

typedef struct {
    Props *props;
    const Scene *scene;
    const Model *model;
    ARRAY(BodyDesc) entries;
    ARRAY(Body) bodies;
    size_t next_look; // the bodies of a group share their parts' entries
} Workshop;

static const SoftBodyDesc *soft_desc_of(const Model *model, uint32_t id) {
    size_t first = 0;
    for (size_t end = model->soft_bodies.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (model->soft_bodies.items[middle].id < id)
            first = middle + 1;
        else
            end = middle;
    }
    return first < model->soft_bodies.count && model->soft_bodies.items[first].id == id
               ? &model->soft_bodies.items[first]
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
    model_paint(&(Model){.bodies = {&body, 1}}, &scene);
    return body.color;
}

static void add_skin(Workshop *shop, uint32_t id, Body look, const Pose *place) {
    double share = SKINS_AFFORDED / (double)shop->model->soft_bodies.count;
    size_t most = (size_t)scalar_clamp(place ? share / 8 : share, COARSEST_SKIN,
                                       place ? FINEST_SKIN / 4.0 : FINEST_SKIN);
    Skin skin =
        skin_make(soft_desc_of(shop->model, id), shop->model->bodies.items[id].shape, look.shape,
                  shop->entries.items[look.entry].choice.material->bevel, place, most);
    ARRAY_PUSH(shop->props->skins, skin);
    add_prop(shop, (Prop){PROP_SKIN, id}, look);
}

// A part with no colour of its own has the body's.
static Body look_of_part(Workshop *shop, const Body *body, const BodyDesc *part) {
    const BodyDesc *whole = &shop->scene->entries.items[body->entry];
    const Material *material = part->choice.material;
    if (shop->next_look == shop->entries.count)
        ARRAY_PUSH(shop->entries,
                   (BodyDesc){.shape = part->shape, .fixed = whole->fixed, .choice = part->choice});
    Body look = *body;
    look.entry = (uint32_t)shop->next_look++;
    look.shape = entry_shape(part);
    if (material != whole->choice.material &&
        (vec3_is_given(material->color) || (material->pattern && material->pattern->file)))
        look.color = painted(shop, look);
    return look;
}

// `pose` is that of the holder's centre of mass, in the body.
static void add_parts(Workshop *shop, uint32_t id, const BodyDesc *holder, Pose pose) {
    const Body *body = &shop->model->bodies.items[id];
    for (const BodyDesc *part = holder->parts.items;
         part < holder->parts.items + holder->parts.count; part++) {
        Pose place = entry_centred_pose(part);
        if (holder->shape_data)
            place.position = vec3_sub(place.position, holder->shape_data->centre);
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
    const Body *bodies = shop->model->bodies.items;
    for (uint32_t id = 0; id < shop->model->bodies.count; id++) {
        if (id == 0 || bodies[id].entry != bodies[id - 1].entry)
            first_look = shop->entries.count;
        shop->next_look = first_look;
        if (bodies[id].soft)
            add_skin(shop, id, bodies[id], NULL);
        const BodyDesc *entry = &shop->scene->entries.items[bodies[id].entry];
        if (entry->parts.count)
            add_parts(shop, id, entry, (Pose){.orientation = QUAT_IDENTITY});
    }
}

static size_t count_cords(const Scene *scene, const Model *model) {
    size_t count = 0;
    for (size_t i = 0; i < model->joints.count; i++)
        count += joint_is_drawn(scene, &model->joints.items[i]);
    return count;
}

static void add_cords(Workshop *shop, size_t count) {
    Props *props = shop->props;
    size_t first_look = shop->entries.count;
    // As they are fixed, they keep their looks when the bodies are coloured by a quantity.
    for (size_t i = 0; i < shop->scene->joints.count; i++)
        ARRAY_PUSH(shop->entries, (BodyDesc){.shape = SHAPE_CAPSULE,
                                             .fixed = true,
                                             .choice = shop->scene->joints.items[i].choice});
    for (uint32_t i = 0; i < shop->model->joints.count; i++) {
        const Joint *joint = &shop->model->joints.items[i];
        if (!joint_is_drawn(shop->scene, joint))
            continue;
        Rigging rigging = {cord_for(shop->scene, shop->model, joint, count),
                           (uint32_t)props->items.count};
        for (int end = 0; end < ENDS; end++)
            if ((rigging.soft_bodies[end] = soft_desc_of(shop->model, joint->ids[end])))
                rigging.tethers[end] =
                    tether_at(&rigging.soft_bodies[end]->tet_mesh, joint->frames[end].position);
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

static void lengthen_model(Props *props, const Scene *scene, const Model *model, size_t cords) {
    Workshop shop = {props, scene, model};
    ARRAY_COPY(shop.entries, scene->entries);
    ARRAY_COPY(shop.bodies, model->bodies);
    add_bodies_props(&shop);
    if (cords)
        add_cords(&shop, cords);
    props->scene = memory_new(1, sizeof *scene);
    props->model = memory_new(1, sizeof *model);
    *props->scene = *scene;
    *props->model = *model;
    props->scene->entries.items = shop.entries.items;
    props->scene->entries.count = shop.entries.count;
    props->model->bodies.items = shop.bodies.items;
    props->model->bodies.count = shop.bodies.count;
}

static uint32_t carving_for(Props *props, const ShapeData *shape_data, bool needs_wide_tree) {
    for (size_t i = props->carvings.count; i-- > 0;)
        if (props->carvings.items[i].rest == &shape_data->surface.mesh)
            return (uint32_t)i;
    Carving carving = {.size = (float)vec3_greatest(shape_data->half),
                       .closed = shape_data->surface.closed};
    carving_set_rigid(&carving, &shape_data->surface.mesh, &shape_data->surface.tree,
                      needs_wide_tree);
    return (uint32_t)ARRAY_PUSH(props->carvings, carving);
}

static bool is_skin(const Props *props, uint32_t id) {
    const Prop *prop = props_find(props, id);
    return prop && prop->kind == PROP_SKIN;
}

static void carve(Props *props, const Model *model, bool needs_wide_trees) {
    ARRAY_RESIZE(props->kinds, model->bodies.count);
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        const Body *body = &model->bodies.items[id];
        props->kinds.items[id] =
            body->shape.shape_data && !body_has_stand_ins(body) && !is_skin(props, id)
                ? KIND_FIRST_CARVED + carving_for(props, body->shape.shape_data, needs_wide_trees)
                : body->shape.kind;
    }
    uint32_t next = KIND_FIRST_CARVED + (uint32_t)props->carvings.count;
    for (uint32_t id = props->first; id < model->bodies.count; id++)
        if (is_skin(props, id))
            props->kinds.items[id] = next++;
}

void props_make(Props *props, const Scene *scene, const Model *model, bool needs_wide_trees) {
    *props = (Props){.first = (uint32_t)model->bodies.count};
    size_t cords = count_cords(scene, model);
    bool any_parts = false, any_forms = false;
    for (const BodyDesc *entry = scene->entries.items;
         entry < scene->entries.items + scene->entries.count; entry++) {
        any_parts |= entry->parts.count > 0;
        any_forms |= entry->shape_data != NULL;
    }
    if (cords || any_parts || model->soft_bodies.count)
        lengthen_model(props, scene, model, cords);
    if (any_forms || props->model)
        carve(props, props->model ? props->model : model, needs_wide_trees);
}

size_t props_bytes_a_frame(const Props *props) {
    enum { BYTES_A_TRIANGLE = 270 };
    size_t triangles = 0;
    for (size_t i = 0; i < props->skins.count; i++)
        triangles += props->skins.items[i].mesh.triangles.count;
    return BYTES_A_TRIANGLE * triangles;
}

void props_free(Props *props) {
    if (props->model) {
        free(props->scene->entries.items);
        free(props->model->bodies.items);
    }
    for (size_t i = 0; i < props->skins.count; i++)
        skin_free(&props->skins.items[i]);
    for (size_t i = 0; i < props->carvings.count; i++)
        carving_free(&props->carvings.items[i]);
    free(props->scene);
    free(props->model);
    free(props->items.items);
    free(props->skins.items);
    free(props->cords.items);
    free(props->planes.items);
    free(props->carvings.items);
    free(props->kinds.items);
    *props = (Props){0};
}
