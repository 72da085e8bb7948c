#include "run/source_run.h"

#include "run/run_cache.h"
#include "run/simulate.h"

bool source_run_until(Source *source, double until, const ExecContext *exec, Run *run,
                      Error *error) {
    if (!source_has_run(source) &&
        !(exec->cache_folder ? run_cache_load_or_simulate(source, until, exec, error)
                             : simulate_source(source, NULL, until, exec, error)))
        return false;
    *run = source_peek_run(source);
    return true;
}

bool source_show(Source *source, RunView view, const ExecContext *exec, Run *run, Error *error) {
    modifiers_close(source->modifiers);
    return modifiers_open(&source->modifiers, run, view, exec, error);
}
