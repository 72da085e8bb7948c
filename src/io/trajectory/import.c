// Orders the imported bodies, sizes them, and adds them to the model.
#include "io/trajectory/import.h"

#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"

// Numbers go by their value, so that the order of rows does not matter. Names keep the file's
// order.
static void order_bodies(Import *import) {
    const RawTrajectory *raw = &import->raw;
    size_t count = raw->bodies.count, kept = 0;
    Interner ids = raw->ids;
    ids.names.count = count;
    if (intern_is_all_numbers(&ids)) {
        import->order = intern_sorted(&ids);
    } else {
        ARRAY_RESIZE(import->order, count);
        for (uint32_t next = raw->first_body; next; next = raw->bodies.items[next - 1].next)
            if (next <= count)
                import->order.items[kept++] = next - 1;
    }
    import->ranks = indices_inverse(&import->order);
}

static bool fail_no_type(const Interner *types, StringView name, Error *error) {
    Bytes list = {0};
    text_append(&list, "%s", types->names.count ? "" : "none");
    for (size_t i = 0; i < types->names.count && list.count < 500; i++)
        text_append(&list, "%s%s", i ? ", " : "", types->names.items[i].text);
    error_set(error, "there is no type \"%.*s\". The types are: %s", SV_SHOWN(name),
              (char *)list.items);
    free(list.items);
    return false;
}

static bool read_type_radius(Import *import, StringView item, Error *error) {
    const Interner *types = &import->raw.types;
    char *equals = memrchr(item.at, '=', item.length);
    StringView name = sv_trim((StringView){item.at, equals ? (size_t)(equals - item.at) : 0});
    double radius = 0;
    if (!equals ||
        !decimal_read(sv_trim(sv_skip(item, (size_t)(equals + 1 - item.at))), &radius,
                      &(char){0}) ||
        !(radius > 0 && radius <= MAX_TRAJECTORY_COORDINATE))
        return FAIL(error,
                    "expected a number above 0, or one for each type, such as 1=0.5,2=0.8, but "
                    "found \"%.*s\"",
                    SV_SHOWN(item));
    for (size_t i = 0; i < types->names.count; i++) {
        if (strlen(types->names.items[i].text) == name.length &&
            memcmp(types->names.items[i].text, name.at, name.length) == 0) {
            import->type_radii.items[i] = radius;
            return true;
        }
    }
    return fail_no_type(types, name, error);
}

static bool read_radii(Import *import, NumberOrName given, Error *error) {
    import->radius = given.given && !given.name ? given.number : NAN;
    for (size_t i = 0; i < import->raw.types.names.count; i++)
        ARRAY_PUSH(import->type_radii, import->radius);
    char *list = text_format("%s", given.name ? given.name : "");
    StringViews items = {0};
    bool ok = !given.name || sv_split_quoted(sv_from(list), ',', &items) ||
              FAIL(error, "a quote is never closed");
    for (size_t i = 0; ok && i < items.count; i++)
        ok = read_type_radius(import, items.items[i], error);
    free(items.items);
    free(list);
    return ok || FAIL_PREFIXED(error, "%s: --radius: ", import->raw.name);
}

// The ray tracer's floats fail beyond these sizes. Bodies that fly off later do not count.
static void rescale_into_range(Import *import, const Progress *progress) {
    RawTrajectory *raw = &import->raw;
    double extent = number_or(import->radius, 0), factor = 1;
    for (size_t body = 0; body < raw->bodies.count; body++) {
        const double *row = raw_first_row(raw, body);
        extent = scalar_max(extent, vec3_length(raw_get_vector(raw, row, ROLE_X)));
        extent = scalar_max(extent, number_or(import_shape(import, row).half.x, 0));
    }
    // A run may start at the origin.
    if (extent < 1)
        extent = scalar_max(extent, scalar_min(1, aabb3d_diagonal(raw->centres)));
    if (extent < 1e-40 || (extent > 1e-15 && extent < 1e16))
        return;
    while (extent * factor < 1 || extent * factor >= 1e4)
        factor = extent < 1 ? factor * 1000 : factor / 1000;
    raw_rescale(raw, factor);
    import->radius *= factor;
    for (size_t i = 0; i < import->type_radii.count; i++)
        import->type_radii.items[i] *= factor;
    progress_warn(progress, WARNING_INCOMPLETE,
                  "%s: lengths near %.0e cannot be drawn, so all are multiplied by %.0e; --scale 1 "
                  "keeps them",
                  raw->name, extent, factor);
}

// The converter names its column of types `element` if they are elements.
static bool has_bead_types(const RawTrajectory *raw) {
    return raw->source_format && columns_have(&raw->columns, ROLE_TYPE) &&
           strcmp(columns_heading(&raw->columns, ROLE_TYPE)->name, "type") == 0;
}

static void find_elements(Import *import) {
    const Interner *types = &import->raw.types;
    TextList labels = {0};
    import->elements = (const Element **)memory_new(types->names.count, sizeof(const Element *));
    for (size_t i = 0; i < types->names.count; i++) {
        ARRAY_PUSH(labels, text_format("%s", types->names.items[i].text));
        import->elements[i] = element_find(labels.items[i]);
    }
    import->has_elements = elements_name_types(&labels);
    import->has_false_elements = import->has_elements && has_bead_types(&import->raw);
    import->has_elements &= !import->has_false_elements;
    text_list_free(&labels);
}

// ASE stores momenta, and masses only if they are not the elements' own.
static size_t find_momenta(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    size_t first = raw_extra_slot(raw, "momenta_1");
    bool is_usable =
        !import->image_columns.has_velocities && (import->has_elements || raw->slot[ROLE_MASS]);
    return is_usable && raw_extra_slot(raw, "momenta_3") == first + 2 ? first : 0;
}

bool import_interpret(Import *import, const Trajectory *options, const Progress *progress,
                      Error *error) {
    find_elements(import);
    import->image_columns = periodic_image_columns(&import->raw);
    import->momenta = find_momenta(import);
    order_bodies(import);
    import->type_ranks = intern_ranks(&import->raw.types);
    import_warnings_report(&import->raw, options, progress);
    if (!import_settle_ellipsoids(&import->raw, options, error) ||
        !read_radii(import, options->radius, error))
        return false;
    import->is_sized = options->radius.given || import->has_elements;
    if (isnan(options->scale))
        rescale_into_range(import, progress);
    return run_clock_read(&import->clock, &import->raw, options, progress, error);
}

void import_free(Import *import) {
    raw_trajectory_free(&import->raw);
    free(import->order.items);
    free(import->ranks.items);
    free(import->type_ranks.items);
    free(import->type_radii.items);
    free((void *)import->elements);
    free(import->meshes.shapes.items);
    intern_free(&import->meshes.entries);
    free(import->clock.times.items);
    *import = (Import){0};
}

static void add_column(Model *model, const char *name, const char *suffix, const Interner *words) {
    ValueColumn column = {text_format("%s%s", name, suffix)};
    Indices order = intern_sorted(words);
    for (size_t i = 0; i < order.count; i++)
        ARRAY_PUSH(column.labels, text_format("%s", words->names.items[order.items[i]].text));
    free(order.items);
    ARRAY_PUSH(model->values, column);
}

static void add_columns(const RawTrajectory *raw, Model *model) {
    bool has_types = raw->types.names.count;
    if (has_types)
        add_column(model, TYPE_COLUMN, "", &raw->types);
    for (size_t i = 0; i < raw->extras.count; i++) {
        const ExtraColumn *extra = &raw->extras.items[i];
        if (extra_is_kept(extra))
            add_column(model, extra->name, strcmp(extra->name, TYPE_COLUMN) == 0 ? "_number" : "",
                       &extra->words);
    }
}

// With no column to say so, a box that is always there and never moves is taken for a wall.
static bool is_fixed(const RawTrajectory *raw, size_t body, Shape shape, bool any_moves) {
    const RawBody *raw_body = &raw->bodies.items[body];
    double said = raw_get(raw, raw_first_row(raw, body), ROLE_FIXED);
    bool is_likely = isnan(said) ? shape.kind != SHAPE_SPHERE && any_moves : said != 0;
    return shape.kind == SHAPE_PLANE ||
           (is_likely && !raw_body->moves && raw_body->rows >= raw_snapshot_count(raw));
}

static bool starts_with_every_body(const Import *import) {
    return raw_row_count(&import->raw, 0) == import->order.count;
}

// The file's order is often random.
static void prefetch_body(const Import *import, size_t rank) {
    size_t index = import->order.items[rank < import->order.count ? rank : 0];
    const double *row = raw_first_row(&import->raw, index);
    prefetch_range(row, row + import->raw.store.width);
    prefetch(&import->raw.ids.names.items[index]);
}

static bool mark_initial_bodies(const Import *import, Body *bodies, Error *error) {
    if (starts_with_every_body(import))
        return true;
    RawRows rows = {0};
    bool ok = raw_load_snapshot(&import->raw, 0, &rows, error);
    for (size_t i = 0; ok && i < rows.count; i += import->raw.store.width)
        bodies[import->ranks.items[(size_t)rows.items[i]]].late = false;
    free(rows.items);
    return ok;
}

bool import_add_bodies(Import *import, uint32_t first_entry, Model *model, Error *error) {
    const RawTrajectory *raw = &import->raw;
    size_t first = model->bodies.count;
    if (first + import->order.count > MAX_RUN_BODIES)
        return FAIL(error, "%s: with the scene's, more than the limit of %d bodies", raw->name,
                    MAX_RUN_BODIES);
    import->first_entry = first_entry;
    add_columns(raw, model);
    if (raw->embedded.files.count)
        model_add_finding(model, (Finding){EMBEDDED_MODELS_TOPIC, "embedded", "file",
                                           "a table of the run has only their bounding boxes"});
    if (import->has_false_elements)
        model_add_finding(model, (Finding){NO_ELEMENTS_TOPIC, "not elements", "assumed",
                                           "the types' names only resemble symbols"});
    bool any_moves = false;
    for (size_t body = 0; body < raw->bodies.count; body++)
        any_moves |= raw->bodies.items[body].moves;
    uint32_t mesh_entry = first_entry + 1 + (uint32_t)raw->types.names.count,
             plane_entry = mesh_entry + (uint32_t)import->meshes.entries.names.count;
    ARRAY_RESERVE(model->bodies, first + import->order.count + 1);
    bool may_be_late = !starts_with_every_body(import);
    for (uint32_t rank = 0; rank < import->order.count; rank++) {
        prefetch_body(import, rank + 16);
        size_t index = import->order.items[rank];
        const double *row = raw_first_row(raw, index);
        InternedName id = raw->ids.names.items[index];
        double type = raw_get(raw, row, ROLE_TYPE);
        const Element *element = import_element(import, row);
        Shape shape = import_shape(import, row);
        Body body = {
            .name = id.text ? arena_copy_text(&model->names, id.text, strlen(id.text))
                            : arena_numbered_text(&model->names, "", 0, id.key),
            .desc_index = shape.kind == SHAPE_PLANE ? plane_entry++
                          : shape.shape_data        ? mesh_entry + import_mesh_entry(import, row)
                          : isnan(type)             ? first_entry
                                        : first_entry + 1 + import->type_ranks.items[(size_t)type],
            .member = rank & BODY_MEMBER_MASK,
            .shape = shape,
            .fixed = is_fixed(raw, index, shape, any_moves),
            .late = may_be_late,
            .ghost = shape.shape_data != NULL, // a robot's links overlap by design
            .mass = shape.kind == SHAPE_PLANE
                        ? 0
                        : number_or(raw_get(raw, row, ROLE_MASS), element ? element->mass : 1),
        };
        ARRAY_PUSH(model->bodies, body);
    }
    return mark_initial_bodies(import, model->bodies.items + first, error);
}

Hash import_hash(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    Hasher hasher = {raw->rows_hash};
    for (size_t k = 0; k < raw_snapshot_count(raw); k++) {
        HASHER_ADD(&hasher, import->clock.times.items[k]);
        HASHER_ADD(&hasher, raw->cells.items[raw_first_block(raw, k)->cell]);
    }
    HASHER_ADD(&hasher, raw->slot);
    HASHER_ADD(&hasher, import->defaults.radius);
    HASHER_ADD(&hasher, import->defaults.atom_scale);
    return hasher_finish(&hasher);
}
