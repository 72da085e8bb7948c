// By their names, since a README is as much text as a dump is.
#include "io/trajectory/archive_members.h"

#include "core/base/path.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/string_view.h"

typedef bool MemberTest(char *name);

// The extension before any that a compressor added.
static StringView extension_of(char *name) {
    name += path_basename(name) - name;
    size_t length = archive_name_length(name);
    char *dot = memrchr(name, '.', length);
    return dot ? (StringView){dot, length - (size_t)(dot - name)} : (StringView){name, 0};
}

// Not what a file manager leaves behind.
static bool is_users(char *name) {
    name += path_basename(name) - name;
    return *name != '.' && sv_index_in(sv_from(name), "Thumbs.db|desktop.ini") < 0;
}

static bool is_not_document(char *name) {
    StringView base = sv_from(name + (path_basename(name) - name));
    return !sv_starts_with(base, "readme") && !sv_starts_with(base, "licen") &&
           !sv_starts_with(base, "log.") && !sv_starts_with(base, "in.") &&
           sv_index_in(extension_of(name), ".md|.rst|.pdf|.html|.log|.in|.py|.ipynb|.sh|.png|.jpg|"
                                           ".jpeg|.gif|.mp4|.yaml|.yml|.toml") < 0;
}

static bool is_named_as_trajectory(char *name) {
    return sv_starts_with(sv_from(name + (path_basename(name) - name)), "dump") ||
           sv_index_in(extension_of(name), ".dump|.lammpstrj|.xyz|.extxyz|.csv|.tsv|.npy|.npz") >=
               0;
}

static bool is_array(char *name) { return path_has_extension(name, ".npy"); }

// What numpy.savez calls an array that was given no name.
static bool is_unnamed_array(char *name) { return sv_starts_with(sv_from(name), "arr_"); }

static bool is_workbook_part(char *name) {
    return sv_index_in(sv_from(name), "[Content_Types].xml|META-INF/manifest.xml") >= 0;
}

static size_t count_members(const ArchiveFile *archive, MemberTest *test) {
    size_t count = 0;
    for (size_t i = 0; i < archive->members.count; i++)
        count += test(archive->members.items[i].name);
    return count;
}

// Unless none passes.
static void keep_members(ArchiveFile *archive, MemberTest *test) {
    if (!count_members(archive, test))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < archive->members.count; i++) {
        ArchiveMember member = archive->members.items[i];
        if (test(member.name))
            archive->members.items[kept++] = member;
        else
            free(member.name);
    }
    archive->members.count = kept;
}

static int compare_members(const void *a, const void *b) {
    return strcmp(((const ArchiveMember *)a)->name, ((const ArchiveMember *)b)->name);
}

// Fails, and leaves them as they were, unless they are one series.
static bool sort_series(ArchiveFile *archive) {
    size_t count = archive->members.count;
    StringList names = {0};
    for (size_t i = 0; i < count; i++)
        if (!strchr(archive->members.items[i].name, '*')) // which would stand for files on disk
            ARRAY_PUSH(names, archive->members.items[i].name);
    TextList series = {0};
    bool ok = names.count == count && file_series_list(names.items, count, &series, &(Error){0});
    if (ok) {
        ArchiveMember *by_name = memory_new(count, sizeof *by_name);
        memcpy(by_name, archive->members.items, count * sizeof *by_name);
        qsort(by_name, count, sizeof *by_name, compare_members);
        for (size_t i = 0; i < count; i++)
            archive->members.items[i] =
                *(ArchiveMember *)bsearch(&(ArchiveMember){series.items[i]}, by_name, count,
                                          sizeof *by_name, compare_members);
        free(by_name);
    }
    text_list_free(&series);
    free((void *)names.items);
    return ok;
}

static void drop_shared_folder(ArchiveFile *archive) {
    ArchiveMember *members = archive->members.items;
    size_t length = (size_t)(path_basename(members->name) - members->name);
    for (size_t i = 1; i < archive->members.count; i++)
        length = strncmp(members[i].name, members->name, length) == 0 ? length : 0;
    for (size_t i = 0; i < archive->members.count; i++)
        memmove(members[i].name, members[i].name + length, strlen(members[i].name + length) + 1);
}

static bool fail_several(const ArchiveFile *archive, const char *name, Error *error) {
    Bytes list = {0};
    size_t shown = 0;
    for (; shown < archive->members.count && list.count < 600; shown++)
        text_append(&list, "%s%.200s", shown ? ", " : "", archive->members.items[shown].name);
    error_set(error,
              "%s: the archive holds %zu files that are not one numbered series; unpack it, and "
              "name one of them: %s%s",
              name, archive->members.count, (char *)list.items,
              shown < archive->members.count ? "..." : "");
    free(list.items);
    return false;
}

bool archive_members_choose(ArchiveFile *archive, const char *name, bool *is_npz, Error *error) {
    if (!archive->members.count)
        return FAIL(error, "%s: the archive is %s", name, archive->is_cut ? "cut short" : "empty");
    if (count_members(archive, is_workbook_part))
        return FAIL(error, "%s: this is a workbook or a document; save the table as CSV", name);
    bool is_named_npz = strcasestr(path_basename(name), ".npz");
    if (count_members(archive, is_array) < archive->members.count || !is_named_npz) {
        keep_members(archive, is_users);
        if (count_members(archive, is_array) < archive->members.count)
            keep_members(archive, is_not_document);
        keep_members(archive, is_named_as_trajectory);
    }
    size_t count = archive->members.count;
    *is_npz = count_members(archive, is_array) == count &&
              (is_named_npz || count == 1 || count_members(archive, is_unnamed_array) ||
               !sort_series(archive));
    if (*is_npz) {
        drop_shared_folder(archive);
        return !archive->is_cut ||
               FAIL(error, "%s: the file is cut short, so some of its arrays are lost", name);
    }
    return count == 1 || sort_series(archive) || fail_several(archive, name, error);
}
