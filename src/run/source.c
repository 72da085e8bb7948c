#include "run/source.h"

#include "io/trajectory/import.h"
#include "run/modifiers/modifiers.h"

void source_drop_asset_contents(Source *source) {
    Assets *assets = &source->desc.assets;
    const char *script = source->desc.scene.script;
    for (size_t i = 0; !source->keeps_assets && i < assets->files.count; i++) {
        // Expressions look for the names of records in the script's text, so it is only hashed.
        if (script && strcmp(assets->files.items[i].name, script) == 0)
            assets_hash_of(assets, script);
        else
            asset_drop_content(&assets->files.items[i]);
    }
}

static void keep_only_file_names(Import *import) {
    TextList files = import->raw.files;
    import->raw.files = (TextList){0};
    import_free(import);
    import->raw.files = files;
}

void source_free_initial_data(Source *source) {
    frame_free(&source->start);
    if (source->import)
        keep_only_file_names(source->import);
    free(source->scene_text.items);
    free(source->script_text.items);
    source->scene_text = source->script_text = (Bytes){0};
    source_drop_asset_contents(source);
}

void source_adopt_keyframes(Source *source, TpkReader tpk) {
    source->tpk = tpk;
    source_free_initial_data(source);
}

void source_close(Source *source) {
    modifiers_close(source->modifiers);
    source->modifiers = NULL;
    source_free_initial_data(source);
    if (source->import)
        import_free(source->import);
    free(source->import);
    source->import = NULL;
    scene_free(&source->desc.scene);
    model_free(&source->desc.model);
    assets_free(&source->desc.assets);
    tpk_reader_close(&source->tpk);
}

bool source_verify(const Source *source, Error *error) {
    return source->kind != SOURCE_KEYFRAMES || tpk_verify(&source->tpk, &source->desc.model, error);
}
