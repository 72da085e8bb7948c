#include "run/bonds/source_bonds.h"

#include "io/bonds/id_columns.h"
#include "io/trajectory/import.h"
#include "run/asset_resolver.h"
#include "run/bonds/body_numbers.h"
#include "run/bonds/bond_file.h"
#include "run/bonds/chemistry.h"
#include "run/bonds/cutoffs.h"
#include "run/bonds/force_column.h"
#include "run/bonds/match_steps.h"
#include "run/bonds/styles.h"

#include <float.h>
#include <unistd.h>

enum { MAX_MOLECULE_ATOMS = 500 };

// In a liquid or a crystal, an atom has less room than the first, in cubic angstroms, and than the
// second, in cubes of its covalent radius. No empty layer is as thick as the third, in angstroms.
#define MAX_CONDENSED_VOLUME 80
#define MAX_CONDENSED_CUBES 100
#define MAX_CONDENSED_GAP 4

void source_bonds_import_steps(const Import *import, Steps *steps) {
    const RawTrajectory *raw = &import->raw;
    for (size_t k = 0; !raw->counts_frames && k < raw_snapshot_count(raw); k++) {
        ARRAY_PUSH(*steps, raw_first_block(raw, k)->step);
        if (isnan(steps->items[k])) {
            steps->count = 0;
            return;
        }
    }
}

bool source_bonds_write_steps(const Import *import, TpkWriter *writer, Error *error) {
    Steps steps = {0};
    source_bonds_import_steps(import, &steps);
    bool ok = !steps.count || tpk_writer_add_steps(writer, &steps, error);
    free(steps.items);
    return ok;
}

// Whether the periodic cell is a box of vacuum: it has room to spare, or a gap across every edge.
static bool is_in_vacuum(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    const Cell *cell = &raw->cells.items[raw_first_block(raw, 0)->cell];
    double angstrom = import->defaults.atom_scale, condensed = 0;
    Vec3 across[] = {cell_reciprocal(cell, 0), cell_reciprocal(cell, 1), cell_reciprocal(cell, 2)};
    Aabb3d fractions = AABB3D_EMPTY;
    for (size_t body = 0; body < import->order.count; body++) {
        const double *row = raw_first_row(raw, body);
        const Element *element = import_element(import, row);
        double radius = element ? element->radius : INFINITY;
        condensed +=
            scalar_min(MAX_CONDENSED_VOLUME, MAX_CONDENSED_CUBES * radius * radius * radius);
        Vec3 position = row_position(row);
        Vec3 at = {vec3_dot(position, across[0]), vec3_dot(position, across[1]),
                   vec3_dot(position, across[2])};
        fractions = aabb3d_union(fractions, (Aabb3d){at, at});
    }
    bool has_gaps = true;
    for (int edge = 0; edge < 3; edge++)
        if (raw->periodic_axes >> edge & 1)
            has_gaps &= 1 - vec3_at(vec3_sub(fractions.max, fractions.min), edge) >
                        MAX_CONDENSED_GAP * angstrom * vec3_length(across[edge]);
    return has_gaps || fabs(cell_volume(cell)) > condensed * angstrom * angstrom * angstrom;
}

bool source_bonds_suit_import(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    size_t atoms = import->order.count;
    if (connectivity_has(&raw->connectivity, CONNECTIVITY_BONDS))
        return true;
    if (!import->has_elements || atoms < 2 || atoms > MAX_MOLECULE_ATOMS ||
        !raw_has_only_spheres(raw))
        return false;
    bool is_covalent = false;
    for (size_t type = 0; type < raw->types.names.count; type++)
        is_covalent |= import->elements[type] && chemistry_is_covalent(import->elements[type]);
    return is_covalent && (!raw->periodic_axes || is_in_vacuum(import));
}

// A file that is named on the command line is the one in the current folder, even if the keyframes
// hold another of that name.
static bool fetch(Source *source, const SourceRequest *request, const char *name, Asset **asset,
                  Error *error) {
    static const char key[] = "display.bonds.file=";
    AssetResolver resolver = {source, request->overrides.count > 0};
    bool is_typed = false;
    for (size_t i = 0; i < request->overrides.count; i++)
        is_typed |= strncmp(request->overrides.items[i], key, strlen(key)) == 0;
    bool ok = (is_typed && access(name, F_OK) == 0 ? asset_resolver_read : asset_resolver_fetch)(
        &resolver, name, asset, error);
    asset_resolver_free(&resolver);
    return ok;
}

typedef struct {
    Source *source;
    const Progress *progress;
    BondTable table;
    size_t id_columns[2];
    Indices value_columns;
    BondFile *file;
} FileLoader;

static bool read_table(FileLoader *loader, const Asset *asset, const char *columns, Error *error) {
    const char *name = loader->file->name;
    LineReader reader;
    bool ok = line_reader_open_bytes(&reader, &asset->content, name, loader->progress, error) &&
              bond_table_read(&loader->table, &reader, error);
    line_reader_close(&reader);
    if (ok && loader->table.is_cut)
        progress_warn(loader->progress, WARNING_INCOMPLETE,
                      "%s: the file is cut short; using its %zu whole snapshots", name,
                      loader->table.snapshots.count);
    return ok && (!loader->table.rows ||
                  id_columns_find(&loader->table, columns, loader->id_columns, error) ||
                  FAIL_PREFIXED(error, "%s: ", name));
}

// A file's values are forces if the user says so, or their names do, or the bodies are grains.
static bool choose_values(FileLoader *loader, Error *error) {
    const RunDesc *desc = &loader->source->desc;
    const ForceChainStyle *style = styles_force_chains(&desc->scene);
    const BondTable *table = &loader->table;
    BondFile *file = loader->file;
    Arena *arena = &loader->source->desc.scene.arena;
    if ((style && !style->show) || !table->rows)
        return true;
    size_t named[3], named_count = 0;
    if (style && style->column &&
        !bond_table_find_columns(&table->names, style->column, 3, named, &named_count, error))
        return FAIL_PREFIXED(error, "%s: display.force_chains.column: ", file->name);
    for (size_t i = 0; i < named_count; i++) {
        ARRAY_PUSH(loader->value_columns, (uint32_t)named[i]);
        file->is_force_named = true;
    }
    bool are_forces = style || (desc->scene.trajectory && run_units(&desc->model).has_radii &&
                                !styles_has_given_radii(desc));
    for (uint32_t i = 0; !named_count && i < table->names.count; i++) {
        if (i == loader->id_columns[0] || i == loader->id_columns[1] ||
            id_columns_is_index(table, i))
            continue;
        ARRAY_PUSH(loader->value_columns, i);
        are_forces |= force_column_is_named_so(table->names.items[i]);
    }
    size_t count = file->value_names.count = are_forces ? loader->value_columns.count : 0;
    file->value_names.items = arena_new(arena, count, sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        const char *name = table->names.items[loader->value_columns.items[i]];
        file->value_names.items[i] = arena_copy_text(arena, name, strlen(name));
    }
    return count || !style ||
           FAIL(error,
                "%s: it holds no forces; force chains need a dump local with the columns of "
                "compute pair/local force",
                file->name);
}

// Appends the rows of a snapshot whose bodies the run has. Returns the first id that it lacks, or
// else NaN.
static double convert_rows(const FileLoader *loader, const BodyNumbers *numbers,
                           BondSnapshot snapshot, BodyPair *pairs, float *values, size_t *kept) {
    const BondTable *table = &loader->table;
    size_t width = loader->file->value_names.count;
    double lacking = NAN;
    for (size_t row = snapshot.first; row < snapshot.end; row++) {
        double a = bond_table_at(table, row, loader->id_columns[0]),
               b = bond_table_at(table, row, loader->id_columns[1]);
        BodyPair pair = {body_numbers_find(numbers, (uint64_t)a),
                         body_numbers_find(numbers, (uint64_t)b)};
        if (pair.a == NO_SUCH_BODY || pair.b == NO_SUCH_BODY) {
            lacking = number_or(lacking, pair.a == NO_SUCH_BODY ? a : b);
            continue;
        }
        for (size_t i = 0; i < width; i++)
            values[*kept * width + i] = (float)scalar_clamp(
                bond_table_at(table, row, loader->value_columns.items[i]), -FLT_MAX, FLT_MAX);
        pairs[(*kept)++] = pair;
    }
    return lacking;
}

// It renumbers the snapshots' rows. A dump of one group of atoms rightly lacks the others.
static bool match_bodies(FileLoader *loader, Error *error) {
    BondTable *table = &loader->table;
    BondFile *file = loader->file;
    Arena *arena = &loader->source->desc.scene.arena;
    BodyNumbers numbers = body_numbers_list(&loader->source->desc);
    BodyPair *pairs = arena_new(arena, table->rows, sizeof *pairs);
    float *values = arena_new(arena, table->rows * file->value_names.count, sizeof *values);
    size_t kept = 0;
    double lacking = NAN;
    for (size_t k = 0; k < table->snapshots.count; k++) {
        BondSnapshot *snapshot = &table->snapshots.items[k];
        size_t first = kept;
        lacking =
            number_or(lacking, convert_rows(loader, &numbers, *snapshot, pairs, values, &kept));
        snapshot->first = first;
        snapshot->end = kept;
    }
    free(numbers.items);
    file->pairs = pairs;
    file->values = values;
    if (table->rows && !kept)
        return FAIL(
            error,
            "%s: none of its bonds joins two bodies of the run, which has no id %.0f; is it "
            "from another run?",
            file->name, lacking);
    if (kept < table->rows)
        progress_warn(loader->progress, WARNING_ORDINARY,
                      "%s: the run has no id %.0f, so that bond is left out (%zu of %zu in all)",
                      file->name, lacking, table->rows - kept, table->rows);
    if (!table->rows)
        progress_warn(loader->progress, WARNING_ORDINARY, "%s: it lists no bonds", file->name);
    return true;
}

static bool match_keyframes(FileLoader *loader, Error *error) {
    BondFile *file = loader->file;
    Indices snapshots = {0};
    bool ok = match_steps(loader->source, &loader->table, file->name, file->value_names.count,
                          loader->progress, &snapshots, error);
    RowRange *rows = arena_new(&loader->source->desc.scene.arena, snapshots.count, sizeof *rows);
    for (size_t k = 0; ok && k < snapshots.count; k++) {
        if (snapshots.items[k] == NO_SNAPSHOT)
            continue;
        BondSnapshot snapshot = loader->table.snapshots.items[snapshots.items[k]];
        rows[k] = (RowRange){snapshot.first, snapshot.end};
    }
    file->rows = rows;
    free(snapshots.items);
    return ok;
}

static void bind_file(Scene *scene, const BondFile *file) {
    Display *display = arena_new(&scene->arena, 1, sizeof *display);
    BondStyle *style = arena_new(&scene->arena, 1, sizeof *style);
    *display = *scene->display;
    *style = *display->bonds;
    style->loaded = file;
    display->bonds = style;
    static const ForceChainStyle implied = {FORCE_CHAIN_DEFAULTS, .is_implied = true};
    if (file->value_names.count && !display->force_chains)
        display->force_chains = &implied;
    scene->display = display;
}

static bool load_file(Source *source, const SourceRequest *request, const BondStyle *style,
                      const Progress *progress, Error *error) {
    Asset *asset;
    if (!fetch(source, request, style->file, &asset, error))
        return FAIL_PREFIXED(error, "%s: display.bonds.file: ", source->desc.name);
    Arena *arena = &source->desc.scene.arena;
    FileLoader loader = {source, progress, .file = arena_new(arena, 1, sizeof(BondFile))};
    loader.file->name = text_format_in_arena(arena, "%s", asset_display_name(asset));
    bool ok = read_table(&loader, asset, style->columns, error) && choose_values(&loader, error) &&
              match_bodies(&loader, error) && match_keyframes(&loader, error);
    bind_file(&source->desc.scene, loader.file);
    bond_table_free(&loader.table);
    free(loader.value_columns.items);
    // Keyframes may hold the file, whose own name then leads nowhere.
    if (!ok && source->kind == SOURCE_KEYFRAMES)
        return FAIL_PREFIXED(error, "%s: ", source->desc.name);
    return ok;
}

static bool check_without_file(const RunDesc *desc, const BondStyle *style, Error *error) {
    if (styles_use_own_contacts(&desc->scene))
        return !desc->scene.trajectory ||
               FAIL(error, "a trajectory holds no forces, so force chains need its contacts: add "
                           "--bonds FILE, with a dump of the style local");
    Cutoffs cutoffs = {0};
    bool ok = bond_style_source(style) == BONDS_NONE ||
              styles_use_stored_bonds(style, &desc->model) ||
              cutoffs_build(&cutoffs, style, desc, error);
    cutoffs_free(&cutoffs);
    return ok;
}

bool source_bonds_load(Source *source, const SourceRequest *request, const Progress *progress,
                       Error *error) {
    const BondStyle *style = styles_bonds(&source->desc.scene);
    return bond_style_source(style) == BONDS_FROM_FILE
               ? load_file(source, request, style, progress, error)
               : check_without_file(&source->desc, style, error) ||
                     FAIL_PREFIXED(error, "%s: ", source->desc.name);
}
