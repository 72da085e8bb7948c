#include "tools/movie/frame_ownership.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "tools/movie/frame_file.h"
#include "tools/movie/frame_folder.h"

#include <unistd.h>

// Only a frame that seems to be another film's is read whole, as damage may have hit its stamp.
static void inspect_frame(const char *path, Hash film, FolderContents *contents) {
    Image size = {0};
    PngMetadata metadata;
    Error ignored;
    bool is_same_film = png_file_read_header(path, &size, &metadata, &ignored) &&
                        hash_is_set(film) && hash_equal(metadata.stamp.fingerprint, film);
    PngState state = is_same_film ? PNG_INTACT : png_file_state(path, &metadata, &ignored);
    contents->has_frames |= state != PNG_UNSTAMPED;
    if (state == PNG_INTACT || state == PNG_EDITED) {
        contents->has_other_film = !is_same_film;
        contents->stamp = metadata.stamp;
    }
}

FolderContents frame_folder_inspect(const char *folder, Hash film) {
    FrameList list = frame_folder_list_canonical(folder);
    FolderContents contents = {list.frames.count};
    for (size_t i = 0; i < list.frames.count && !contents.has_other_film; i++) {
        char *path = path_join(folder, list.frames.items[i].name);
        if (!path_is_stream(path))
            inspect_frame(path, film, &contents);
        free(path);
    }
    frame_list_free(&list);
    return contents;
}

// Misnamed as a PNG: JPEG, GIF, WebP, TIFF in either byte order, or BMP.
static bool is_other_image_format(const char *path) {
    static const char *const signatures[] = {"\xff\xd8\xff", "GIF8", "RIFF", "II*", "MM", "BM"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (file_guard_starts_with(path, signatures[i]))
            return true;
    return false;
}

// A file that is no image at all, among topple's frames, was left by a crash or a bad disk.
static bool is_corrupt_frame(const char *path) {
    char *folder = text_format("%.*s.", path_dirname_length(path), path);
    FrameFile file = {0};
    Error ignored;
    bool is_image = frame_file_load(&file, path, &ignored) || is_other_image_format(path);
    bool found = !is_image && access(path, R_OK) == 0 &&
                 strncmp(path_basename(path), "frame_", strlen("frame_")) == 0 &&
                 frame_folder_inspect(folder, (Hash){0}).has_frames;
    frame_file_free(&file);
    free(folder);
    return found;
}

bool frame_is_ours(const char *path, Error *why) {
    PngState state = png_file_state(path, NULL, why);
    if (state == PNG_UNSTAMPED)
        return is_corrupt_frame(path) || FAIL(why, "it is not a frame that topple made");
    return state != PNG_EDITED || FAIL(why, "it was edited after topple made it");
}

static bool check_frames(const char *folder, FrameRange range, OwnershipTest *is_ours,
                         Error *error) {
    FrameList list = frame_folder_list_canonical(folder);
    bool ok = true;
    for (size_t i = 0; ok && i < list.frames.count; i++) {
        long offset = list.frames.items[i].number - range.first;
        if (range.count &&
            (offset < 0 || offset % range.step || offset / range.step >= range.count))
            continue;
        char *path = path_join(folder, list.frames.items[i].name);
        ok = file_guard_check(path, is_ours, error);
        free(path);
    }
    frame_list_free(&list);
    return ok;
}

bool frame_folder_check_replaceable(const char *folder, FrameRange range, Error *error) {
    return check_frames(folder, range, frame_is_ours, error);
}

bool frame_folder_check_no_input(const char *folder, Error *error) {
    return check_frames(folder, (FrameRange){0}, NULL, error);
}

static bool is_stamped_and_unedited(const char *path) {
    Error ignored;
    PngState state = png_file_state(path, NULL, &ignored);
    return state == PNG_INTACT || state == PNG_DAMAGED;
}

bool frame_folder_trim(const char *folder, long count, Error *error) {
    FrameList list = frame_folder_list_canonical(folder);
    bool ok = true;
    for (size_t i = 0; ok && i < list.frames.count; i++) {
        char *path = path_join(folder, list.frames.items[i].name);
        // Another's file is in no frame's way here, so it stays even under --force.
        Error ignored;
        if (list.frames.items[i].number >= count && !path_is_stream(path) &&
            is_stamped_and_unedited(path) && file_guard_permits(path, &ignored))
            ok = output_file_remove(path, error);
        free(path);
    }
    frame_list_free(&list);
    return ok;
}
