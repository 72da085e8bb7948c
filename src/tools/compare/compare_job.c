#include "tools/compare/compare_job.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "run/source_import.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tools/compare/images/heat_map.h"
#include "tools/compare/images/pairing.h"
#include "tools/compare/images/pick.h"
#include "tools/compare/images/update.h"
#include "tools/compare/report/report.h"
#include "tools/compare/runs/diverge.h"
#include "tools/movie/film.h"
#include "tools/movie/frame_file.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/still.h"

#include <sys/stat.h>

bool compare_path_is_run(const char *path, const char *other) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return false;
    return path_has_extension(path, ".json") || path_has_extension(path, ".tpk") ||
           (!path_has_extension(other, ".png") && source_import_is_likely(path));
}

static bool open_sources(CompareJob *job, const CompareRequest *request, const ExecContext *exec,
                         Error *error) {
    for (size_t i = 0; i < request->source_count; i++) {
        Source *source = &job->sources[i];
        if (!source_open(source, &request->sources[i], exec->progress, error) ||
            !source_verify(source, error))
            return false;
        if (source->desc.is_truncated)
            return FAIL(error, "%s: damaged: a run that was cut short cannot be compared",
                        source->desc.name);
    }
    return true;
}

static bool compare_runs(CompareJob *job, const CompareRequest *request, const ExecContext *exec,
                         Error *error) {
    for (size_t i = 0; i < request->source_count; i++)
        if (!source_run(&job->sources[i], exec, &job->runs[i], error))
            return false;
    if (request->source_count < SIDES)
        return true;
    job->result.runs = &job->change;
    return diverge_find(job->runs, request->tolerance, exec->progress, &job->change, error);
}

// The frame that topple recorded in the image, or -1.
static long stamped_frame_number(const Comparison *comparison, const ImagePair *pair, PairSide side,
                                 bool *has_own_framing) {
    char *path = comparison_path(comparison, pair, side);
    FrameFile file = {0};
    Error ignored;
    long frame =
        frame_file_load(&file, path, &ignored) && hash_is_set(file.metadata.stamp.fingerprint)
            ? file.metadata.stamp.frame
            : -1;
    *has_own_framing = frame >= 0 && still_stamp_is_marked(&file.metadata.stamp);
    frame_file_free(&file);
    free(path);
    return frame;
}

// A still's name may hold a number for any reason, so there only topple's own form counts.
static long frame_number(const CompareRequest *request, const Comparison *comparison,
                         const ImagePair *pair, bool *has_own_framing) {
    for (int side = SIDES - 1; side >= 0; side--) {
        long frame = stamped_frame_number(comparison, pair, (PairSide)side, has_own_framing);
        if (frame >= 0 || (!side && request->frame >= 0))
            return request->frame >= 0 ? request->frame : frame;
    }
    for (int side = SIDES - 1; side >= 0; side--) {
        const char *name =
            path_basename(comparison->of_folders ? pair->name : comparison->paths[side]);
        ListedFrame frame = frame_find_number(name);
        if (frame.number >= 0 && (comparison->of_folders || strncmp(name, "frame_", 6) == 0))
            return frame.number;
    }
    return 0;
}

static bool pick_in_film(Film *film, long frame, PixelRect rect, RegionBodies *pick, Error *error) {
    ShotFrame at = edit_locate(&film->edit, frame);
    bool ok = film_plan_shots(film, &(Indices){&(uint32_t){(uint32_t)frame}, 1}, NULL, error) &&
              pick_region(take_animations(film_take(film, at.shot)), at.frame, rect, pick, error);
    pick->frame = frame;
    return ok;
}

// An automatic camera depends on the image's shape, so it is planned for a variant of that size.
static bool pick_bodies(const Run *run, const CompareRequest *request, Comparison *comparison,
                        const Progress *progress, Error *error) {
    Run resized = *run;
    RenderSettings *render = &resized.desc.scene.render;
    Film film = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->worst_pair_count; i++) {
        WorstPair *worst_pair = &comparison->worst_pairs[i];
        const ImagePair *pair = worst_pair->pair;
        if (pair->kind != PAIR_MEASURED)
            continue;
        bool has_own_framing;
        long frame = frame_number(request, comparison, pair, &has_own_framing);
        long still = has_own_framing && camera_is_automatic(&run->desc.scene.camera) ? frame : -1;
        if (!film.edit.frames || film.uncut.single.animation.still != still ||
            render->width != pair->widths[0] || render->height != pair->heights[0]) {
            render->width = pair->widths[0];
            render->height = pair->heights[0];
            film_free(&film);
            ok = film_plan(&film, &resized, still, error);
        }
        long last = film.edit.frames - 1;
        if (ok && frame > last)
            progress_warn(progress, WARNING_INCOMPLETE,
                          "%s: there is no frame %ld to look for bodies in: the film's frames are "
                          "0 to %ld",
                          run->desc.name, frame, last);
        else if (ok)
            ok = pick_in_film(&film, frame, pair->metrics.worst,
                              &worst_pair->picks[worst_pair->pick_count++], error);
    }
    film_free(&film);
    return ok;
}

static bool write_reports(CompareResult result, const CompareRequest *request,
                          const ExecContext *exec, Error *error) {
    Bytes content = {0};
    if (request->junit)
        report_junit(result, &content);
    bool ok =
        !request->junit || output_file_save(request->junit, content.items, content.count, error);
    content.count = 0;
    ok = ok &&
         (!request->html ||
          (report_html(result, exec->cpu, &content, error) &&
           output_file_save(request->html, content.items, content.count, error))) &&
         (!request->heat_map ||
          heat_map_write(result.images, request->heat_map, exec->cpu, exec->progress, error));
    free(content.items);
    return ok;
}

static bool claim_report(const char *path, Error *error) {
    return !path || (file_guard_claim(path, NULL, error) && output_file_probe(path, error));
}

static bool claim_reports(const CompareRequest *request, Error *error) {
    return claim_report(request->junit, error) && claim_report(request->html, error);
}

static bool heat_map_is_ours(const char *path, Error *why) {
    return file_guard_has_marker(path, HEAT_MAP_SETTINGS) ||
           FAIL(why, "it is not a heat map that topple made");
}

// Which pairs fail is not known yet, so every pair's map must be replaceable.
static bool claim_heat_maps(const Comparison *comparison, const char *path, Error *error) {
    bool is_one_file = path_has_extension(path, ".png");
    if (!pairing_check_output(comparison, path, error) ||
        (is_one_file && !file_guard_claim(path, NULL, error)))
        return false;
    file_guard_claim_folder(path, heat_map_is_ours);
    bool ok = true;
    for (size_t i = 0; ok && !is_one_file && i < comparison->pairs.count; i++) {
        char *map = path_join(path, comparison->pairs.items[i].name);
        ok = file_guard_permits(map, error);
        free(map);
    }
    return ok && heat_map_check_path(comparison, path, error);
}

static void protect_images(const Comparison *comparison, bool updates) {
    for (size_t i = 0; i < comparison->pairs.count; i++)
        for (PairSide side = updates ? SIDE_NEW : SIDE_REFERENCE; side < SIDES; side++) {
            char *path = comparison_path(comparison, &comparison->pairs.items[i], side);
            file_guard_add_input(path);
            free(path);
        }
}

static bool compare_images(CompareJob *job, const CompareRequest *request, const ExecContext *exec,
                           Error *error) {
    Comparison *comparison = &job->comparison;
    *comparison = (Comparison){{request->paths[SIDE_REFERENCE], request->paths[SIDE_NEW]},
                               request->thresholds,
                               request->ignored,
                               request->updates};
    job->result.images = comparison;
    if (!pairing_list(comparison, exec->progress, error))
        return false;
    protect_images(comparison, request->updates);
    bool ok = (request->frame < 0 || !comparison->of_folders ||
               FAIL(error, "--frame is for two single pictures; in folders, the names give it")) &&
              (!request->heat_map || claim_heat_maps(comparison, request->heat_map, error)) &&
              claim_reports(request, error) &&
              comparison_measure(comparison, exec->cpu, exec->progress, error);
    // Identical images need no explaining, which saves simulating.
    if (ok && (comparison->failures || comparison->worst_pair_count)) {
        ok = compare_runs(job, request, exec, error);
        for (size_t i = 0; ok && i < request->source_count; i++) {
            Run shown = job->runs[i];
            ok = source_show(&job->sources[i], VIEW_BODIES, exec, &shown, error) &&
                 pick_bodies(&shown, request, comparison, exec->progress, error);
        }
    }
    return ok && write_reports(job->result, request, exec, error) &&
           (request->updates ? update_references(comparison, request->prunes, exec->progress, error)
                             : comparison_check_readable(comparison, error));
}

bool compare_job_run(CompareJob *job, const CompareRequest *request, const ExecContext *exec,
                     Error *error) {
    if (!open_sources(job, request, exec, error))
        return false;
    if (!compare_path_is_run(request->paths[SIDE_REFERENCE], request->paths[SIDE_NEW]))
        return compare_images(job, request, exec, error);
    return claim_reports(request, error) && compare_runs(job, request, exec, error) &&
           write_reports(job->result, request, exec, error);
}

void compare_job_free(CompareJob *job) {
    comparison_free(&job->comparison);
    run_change_free(&job->change);
    for (PairSide side = 0; side < SIDES; side++)
        source_close(&job->sources[side]);
}
