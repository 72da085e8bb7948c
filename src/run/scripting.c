#include "run/scripting.h"

#include "core/model/script_record.h"
#include "run/asset_resolver.h"

bool scripting_load(Source *source, bool has_overrides, Error *error) {
    if (!source->desc.scene.script)
        return true;
    AssetResolver resolver = {source, has_overrides};
    Asset *asset;
    bool ok = asset_resolver_fetch(&resolver, source->desc.scene.script, &asset, error) ||
              FAIL_PREFIXED(error, "%s: script: ", source->desc.name);
    asset_resolver_free(&resolver);
    if (!ok || source->kind == SOURCE_KEYFRAMES)
        return ok;
    source->script_path = asset_display_name(asset);
    ARRAY_COPY(source->script_text, asset->content);
    Script *script;
    ok = scripting_start(source, NULL, NULL, &(Progress){0}, &script, error);
    script_destroy(script);
    return ok;
}

bool scripting_start(const Source *source, Simulation *simulation, Frame *first,
                     const Progress *progress, Script **script, Error *error) {
    *script = NULL;
    if (!source->desc.scene.script)
        return true;
    ScriptSetup setup = {source->script_path,
                         &source->script_text,
                         &source->desc.scene,
                         &source->desc.model,
                         progress,
                         SCRIPT_LIMITS};
    *script = script_create(&setup, error);
    Frame start = {0};
    ARRAY_COPY(start.states, source->start.states);
    bool ok = *script && script_run(*script, &start, error);
    if (ok && simulation)
        simulation_apply_edits(simulation, &start, script_edits(*script));
    if (first)
        ARRAY_COPY(first->records, start.records);
    frame_free(&start);
    return ok;
}

bool scripting_update(Script *script, Simulation *simulation, Frame *frame, Error *error) {
    if (!script)
        return true;
    if (!script_run(script, frame, error))
        return false;
    simulation_apply_edits(simulation, frame, script_edits(script));
    return true;
}
