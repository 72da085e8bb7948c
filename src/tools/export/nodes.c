// The nodes of bodies, their parts and cords. A glTF mesh names its materials, so bodies share one
// if they have the same surface and colour, and otherwise share only its vertices.
#include "tools/export/materials.h"
#include "tools/export/model_look.h"
#include "tools/export/shape_mesh.h"

// Bodies whose colours vary at random, or that are very many, share a shade that is this near in
// every sRGB channel. So many of a material's latest shades are tried.
#define SHADE_TOLERANCE (8. / 255)
enum { MAX_SHADES_TRIED = 256 };

typedef struct {
    Drawing drawing;
    uint32_t surface; // NO_INDEX if it draws nothing
    uint32_t parent;  // for a part; otherwise NO_INDEX
    Pose local_pose;
} Node;

typedef struct {
    Vec3 color;
    uint32_t mesh;
} Shade;

typedef ARRAY(Shade) Shades;

typedef struct {
    Exporter *exporter;
    ARRAY(Node)
    nodes; // the bodies, then their parts in the same order, the cords, and a studio's floor
    size_t first_cord;
    Surfaces surfaces;
    HashIndex palette_index; // by surface and material
    ARRAY(Shades) palettes;
} NodeWriter;

static void add_node(NodeWriter *writer, Drawing drawing, bool is_drawn, uint32_t parent,
                     Pose local_pose) {
    uint32_t surface =
        is_drawn ? surfaces_add(&writer->surfaces, writer->exporter, &drawing) : NO_INDEX;
    ARRAY_PUSH(writer->nodes, (Node){drawing, surface, parent, local_pose});
}

// A soft body's first skin is its own surface, and the others are its decorations.
static void list_parts(NodeWriter *writer) {
    const Exporter *exporter = writer->exporter;
    const ExtraInstances *extras = &exporter->render_scene.extras;
    const Model *model = exporter->render_scene.model;
    const Skin *skin = extras->skins.items;
    for (size_t i = 0; i < extras->items.count && extra_has_body(&extras->items.items[i]); i++) {
        const ExtraInstance *extra = &extras->items.items[i];
        Drawing drawing = {&model->bodies.items[extras->first + i],
                           .owner = &exporter->bodies.items[extra->owner]};
        drawing.skin = extra->kind == EXTRA_INSTANCE_SKIN ? skin++ : NULL;
        if (!exporter_shows_part(exporter, extra) ||
            model_look_is_second_layer(exporter, drawing.body))
            continue;
        uint32_t parent = drawing.owner->node;
        if (!drawing.skin) {
            add_node(writer, drawing, !body_is_drawn_as_extras(drawing.body), parent,
                     extra->local_pose);
            continue;
        }
        drawing.morph =
            &exporter->soft_bodies.items[drawing.skin->soft_desc - model->soft_bodies.items];
        add_node(writer, drawing, drawing.skin->mesh.triangles.count > 0, parent,
                 (Pose){.orientation = QUAT_IDENTITY});
        if (i == 0 || extra[-1].owner != extra->owner) {
            writer->nodes.items[parent] = writer->nodes.items[--writer->nodes.count];
            writer->nodes.items[parent].parent = NO_INDEX;
        }
    }
}

static void list_nodes(NodeWriter *writer) {
    const Exporter *exporter = writer->exporter;
    const Body *bodies = exporter->render_scene.model->bodies.items;
    for (size_t id = 0; id < exporter->bodies.count; id++)
        if (exporter->bodies.items[id].node != NO_INDEX)
            add_node(writer, (Drawing){&bodies[id], .owner = &exporter->bodies.items[id]},
                     !body_is_drawn_as_extras(&bodies[id]), NO_INDEX, (Pose){0});
    list_parts(writer);
    writer->first_cord = writer->nodes.count;
    for (size_t i = 0; i < exporter->cords.count; i++) {
        const Cord *cord = &exporter->cords.items[i];
        const Body *link = &bodies[exporter->render_scene.extras.first + cord->joint->first_link];
        add_node(writer, (Drawing){link, .morph = &cord->morph}, cord->morph.rest != NULL, NO_INDEX,
                 (Pose){0});
    }
    const ExtraInstances *extras = &exporter->render_scene.extras;
    size_t count = extras->items.count;
    if (count && extras->items.items[count - 1].kind == EXTRA_INSTANCE_FLOOR)
        add_node(writer, (Drawing){&bodies[extras->first + count - 1]}, true, NO_INDEX,
                 extras->items.items[count - 1].local_pose);
}

static uint32_t write_mesh(NodeWriter *writer, const Node *node, const KeyCurve *tints) {
    const Surface *surface = &writer->surfaces.list.items[node->surface];
    const Morph *morph = surface->morph;
    cJSON *mesh = cJSON_CreateObject(), *primitives = cJSON_AddArrayToObject(mesh, "primitives");
    json_add_string(mesh, "name",
                    morph && !surface->skin ? "cord" : SHAPE_NAMES[surface->shape.kind]);
    for (size_t i = 0; i < surface->primitives.count; i++) {
        cJSON *primitive = cJSON_Duplicate(surface->primitives.items[i].json, true);
        cJSON_AddNumberToObject(primitive, "material",
                                material_write(writer->exporter, surface, i, node->drawing.body,
                                               drawing_color(writer->exporter, &node->drawing),
                                               drawing_is_faded(&node->drawing), tints));
        cJSON_AddItemToArray(primitives, primitive);
    }
    if (morph && morph->targets.count)
        cJSON_AddItemToObject(mesh, "weights", morph_first_weights(morph));
    return glb_add_shared(&writer->exporter->glb, GLTF_MESHES, mesh);
}

static uint32_t mesh_for(NodeWriter *writer, const Node *node) {
    const RenderScene *render_scene = &writer->exporter->render_scene;
    const Drawing *drawing = &node->drawing;
    if (drawing->owner && drawing->owner->tints.keys.count)
        return write_mesh(writer, node, &drawing->owner->tints);
    uint32_t key[] = {node->surface,
                      render_scene->materials.by_desc.items[drawing->body->desc_index],
                      drawing_is_faded(drawing)};
    uint32_t *index = hash_index_at(&writer->palette_index, hash_bytes(key, sizeof key));
    if (*index == NO_INDEX)
        *index = (uint32_t)ARRAY_PUSH(writer->palettes, (Shades){0});
    Shades *shades = &writer->palettes.items[*index];
    bool is_loose = body_material(drawing->body, render_scene->scene)->variation > 0 ||
                    writer->exporter->shown_count > MAX_DETAILED_BODIES;
    Vec3 color = drawing_color(writer->exporter, drawing);
    for (size_t tried = 0; tried < shades->count && tried < MAX_SHADES_TRIED; tried++) {
        const Shade *shade = &shades->items[shades->count - 1 - tried];
        if (vec3_max_component(vec3_abs(vec3_sub(shade->color, color))) <=
            (is_loose ? SHADE_TOLERANCE : 0))
            return shade->mesh;
    }
    uint32_t mesh = write_mesh(writer, node, &(KeyCurve){0});
    ARRAY_PUSH(*shades, (Shade){color, mesh});
    return mesh;
}

// Names that the scene does not give are paths, as --set would have them.
static cJSON *begin_node(NodeWriter *writer, uint32_t index, size_t part_number) {
    Exporter *exporter = writer->exporter;
    const Model *model = &exporter->run->desc.model;
    const Node *node = &writer->nodes.items[index];
    const BodyStart *owner = node->drawing.owner;
    const char *owner_name =
        owner ? model_name(model, (uint32_t)(owner - exporter->bodies.items)) : NULL;
    if (owner && node->parent == NO_INDEX)
        return node_new(owner_name, owner->placement);
    Placement placement = {node->local_pose, vec3_splat(1)};
    if (index == writer->first_cord + exporter->cords.count)
        return node_new("sky.studio", placement);
    char *name;
    if (index < writer->first_cord) {
        const Body *part = node->drawing.body;
        name = text_format("%s.parts.%zu", owner_name, part_number);
        if (!node->drawing.skin)
            placement.scale = shape_scale(part->shape, shared_shape(exporter, part));
    } else {
        Cord *cord = &exporter->cords.items[index - writer->first_cord];
        const JointGeometry *geometry = &cord->joint->geometry;
        name = geometry->desc->name
                   ? text_format("joints.%s", geometry->desc->name)
                   : text_format("joints.%zu", (size_t)(geometry->joint - model->joints.items));
        placement = pose_track_write(&cord->track, &exporter->glb, index, vec3_splat(1));
    }
    cJSON *json = node_new(name, placement);
    free(name);
    return json;
}

static void write_nodes(NodeWriter *writer) {
    Exporter *exporter = writer->exporter;
    const Node *nodes = writer->nodes.items;
    size_t next_part = exporter->shown_count, part_number = 0;
    for (uint32_t index = 0; index < writer->nodes.count; index++) {
        const Node *node = &nodes[index];
        part_number = index && node->parent == node[-1].parent ? part_number + 1 : 0;
        cJSON *json = begin_node(writer, index, part_number), *children = NULL;
        for (; next_part < writer->first_cord && nodes[next_part].parent == index; next_part++) {
            children = children ? children : cJSON_AddArrayToObject(json, "children");
            cJSON_AddItemToArray(children, cJSON_CreateNumber((double)next_part));
        }
        const Morph *morph = node->drawing.morph;
        if (node->surface != NO_INDEX)
            cJSON_AddNumberToObject(json, "mesh", mesh_for(writer, node));
        if (node->surface != NO_INDEX && morph && morph->targets.count)
            glb_animate_node(&exporter->glb, morph->sampler, index, "weights");
        glb_add(&exporter->glb, GLTF_NODES, json);
        if (node->parent == NO_INDEX)
            ARRAY_PUSH(exporter->roots, index);
    }
}

bool export_nodes(Exporter *exporter, Error *error) {
    NodeWriter writer = {exporter};
    list_nodes(&writer);
    bool ok = surfaces_write(&writer.surfaces, exporter, error);
    if (ok)
        write_nodes(&writer);
    surfaces_free(&writer.surfaces);
    free(writer.nodes.items);
    free(writer.palette_index.slots);
    ARRAYS_FREE(writer.palettes);
    return ok;
}
