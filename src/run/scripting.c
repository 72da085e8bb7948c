#include "run/scripting.h"

#include "run/asset_resolver.h"

bool scripting_load(Input *input, bool was_changed, Error *error) {
    if (!input->scene.script)
        return true;
    FileSearch search = {input, was_changed};
    Asset *asset;
    bool ok = named_file_fetch(&search, input->scene.script, &asset, error) ||
              FAIL_PREFIXED(error, "%s: script: ", input->name);
    file_search_free(&search);
    if (!ok || !input->is_scene)
        return ok;
    input->script_path = asset_whereabouts(asset);
    ARRAY_COPY(input->script_text, asset->content);
    Script *script;
    ok = scripting_start(input, NULL, &(Progress){0}, &script, error);
    script_destroy(script);
    return ok;
}

bool scripting_start(const Input *input, Simulation *simulation, const Progress *progress,
                     Script **script, Error *error) {
    *script = NULL;
    if (!input->scene.script)
        return true;
    ScriptSetup setup = {input->script_path, &input->script_text, &input->scene, &input->model,
                         progress,           SCRIPT_LIMITS};
    *script = script_create(&setup, error);
    Frame start = {0};
    ARRAY_COPY(start.states, input->start.states);
    bool ok = *script && script_run(*script, &start, error);
    if (ok && simulation)
        simulation_apply_edits(simulation, &start, script_edits(*script));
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
