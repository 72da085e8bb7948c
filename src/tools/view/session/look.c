// Opens the input in one look, over the keyframes of an earlier one wherever they suit it.
#include "run/motion_fingerprint.h"
#include "run/source_pieces.h"
#include "tools/view/session/session.h"

static bool open_source(Look *look, const SessionSetup *setup, const StringList *flags,
                        SourceMemo memo, const Progress *progress, Error *error) {
    source_close(look->source);
    source_memo_free(&look->own_memo);
    look->own_memo = memo;
    return setup->open(setup->context, flags, &look->own_memo, progress, look->source, error);
}

static bool has_same_motion(const Look *look, const BackgroundRun *earlier) {
    if (look->source->kind == SOURCE_TRAJECTORY)
        return source_has_run(look->source);
    return earlier && hash_is_set(earlier->fingerprint) &&
           hash_equal(motion_fingerprint(look->source), earlier->fingerprint);
}

bool look_open(Look **opened, const SessionSetup *setup, const LookRequest *request,
               const Progress *progress, Error *error) {
    BackgroundRun *earlier = request->earlier;
    Look *look = *opened = memory_new(1, sizeof *look);
    look->source = memory_new(1, sizeof *look->source);
    look->memo = &look->own_memo;
    SourceMemo memo = {request->text};
    if (earlier && earlier->source->kind == SOURCE_TRAJECTORY) {
        memo.imported = earlier->source;
        memo.earlier_import = &earlier->memo.import;
    }
    bool ok = open_source(look, setup, request->flags, memo, progress, error);
    if (!ok && look->own_memo.needs_import && request->may_import)
        ok = open_source(look, setup, request->flags, (SourceMemo){request->text}, progress, error);
    if (ok && has_same_motion(look, earlier)) {
        look->background = earlier;
        source_free_initial_data(look->source);
        if (earlier && look->source->kind == SOURCE_SCENE && !earlier->live)
            ok = source_adopt_pieces(look->source, earlier->source, error);
    }
    return ok;
}

void look_prepare(Look *look, Cpu cpu) {
    const BackgroundRun *background = look->background;
    const Source *source = look->source;
    look->reader =
        source && source_has_run(source) ? source->tpk : background_run_reader(background);
    look->run = (Run){source             ? source->desc
                      : background->live ? background->desc
                                         : background->source->desc,
                      &look->reader};
    look->pictures = pictures_open(&look->run, cpu);
}

long look_ready_frames(const Look *look, size_t keyframes) {
    if (!keyframes || keyframes >= look->reader.keyframes.count)
        return look->edit.frames;
    return edit_frames_until(&look->edit, look->reader.keyframes.items[keyframes - 1].time);
}

void look_close(Look *look) {
    if (!look)
        return;
    pictures_close(look->pictures);
    if (look->source)
        source_close(look->source);
    free(look->source);
    source_memo_free(&look->own_memo);
    text_list_free(&look->warnings);
    edit_free(&look->edit);
    free(look);
}
