#include "tools/movie/frame_store.h"

#include "core/base/text.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/panel_clock.h"
#include "tools/movie/sequence_check.h"

char *frame_store_path(const FrameStore *store, long frame) {
    return store->still ? text_format("%s", store->still) : frame_path(store->folder, frame);
}

bool frame_store_plan_shots(FrameStore *store, const FilmSources *sources, Error *error) {
    const Scene *scene = &sources->items->desc.scene;
    if (!scene->shots.count)
        return true;
    if (!panel_clock_plan(sources, &store->edit, error))
        return false;
    if (store->edit.frames) {
        store->shot_hashes = memory_new(scene->shots.count, sizeof(Hash));
        fingerprint_shots(&store->edit, scene, store->shot_hashes);
    }
    return true;
}

void frame_store_free(FrameStore *store) {
    edit_free(&store->edit);
    free(store->shot_hashes);
}

static ShotStamp stamp_of(const FrameStore *store, ShotFrame at) {
    return (ShotStamp){store->shot_hashes[at.shot - store->edit.shots.items], at.frame,
                       at.shot->frames};
}

static ShotStamp shot_stamp(const FrameStore *store, long frame) {
    ShotFrame at = edit_locate(&store->edit, frame), outgoing = edit_outgoing(at);
    ShotStamp stamp = stamp_of(store, at);
    if (outgoing.shot) {
        ShotStamp under = stamp_of(store, outgoing);
        stamp.outgoing = hash_combine(shot_stamp_hash(&under), (Hash){(uint64_t)at.shot->dissolve});
    }
    return stamp;
}

PngStamp frame_store_stamp(const FrameStore *store, long frame) {
    PngStamp stamp = store->stamp;
    stamp.frame = frame;
    if (store->shot_hashes) {
        stamp.frames = 0;
        stamp.shot = shot_stamp(store, frame);
    }
    return stamp;
}

Hash frame_store_content(const FrameStore *store) {
    Hash shots = {0};
    for (long frame = 0; store->shot_hashes && frame < store->stamp.frames; frame++) {
        ShotStamp stamp = shot_stamp(store, frame);
        shots = hash_combine(shots, shot_stamp_hash(&stamp));
    }
    return sequence_content_hash(&store->stamp, 0, store->stamp.frames, shots);
}
