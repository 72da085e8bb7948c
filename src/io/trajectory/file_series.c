// Glob expansion and natural sorting of numbered files.
#include "io/trajectory/file_series.h"

#include "core/base/path.h"
#include "io/archive/archive_file.h"
#include "io/trajectory/string_view.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

bool file_series_is_pattern(const char *path) {
    return strchr(path_basename(path), '*') && access(path, F_OK) != 0;
}

// Only the * is special, so that brackets and the like in a name stay as they are.
static bool matches(const char *pattern, const char *name) {
    const char *star = strchr(pattern, '*');
    size_t before = (size_t)(star - pattern), after = strlen(star + 1), length = strlen(name);
    return length > before + after && strncmp(name, pattern, before) == 0 &&
           strcmp(name + length - after, star + 1) == 0 && (*name != '.' || before);
}

static bool expand(const char *pattern, TextList *files, Error *error) {
    const char *name = path_basename(pattern);
    char *folder = text_format("%.*s", (int)(name - pattern), pattern);
    DIR *listing = opendir(*folder ? folder : ".");
    bool ok = listing || FAIL(error, "%s: cannot open: %s", pattern, strerror(errno));
    size_t before = files->count;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (matches(name, entry->d_name))
            ARRAY_PUSH(*files, text_format("%s%s", folder, entry->d_name));
    if (listing)
        closedir(listing);
    free(folder);
    return ok &&
           (files->count > before || FAIL(error, "%s: no file matches this pattern", pattern));
}

// Compares runs of digits by their value, whatever zeros pad them.
static int compare_naturally(const char *a, const char *b) {
    while (*a || *b) {
        if (!is_digit(*a) || !is_digit(*b)) {
            if (*a++ != *b++)
                return (uint8_t)a[-1] - (uint8_t)b[-1];
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        size_t length = strspn(a, "0123456789"), other = strspn(b, "0123456789");
        int order = length != other ? (length > other) - (length < other) : strncmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return 0;
}

// Where the digits begin at which a name first differs from the others, which are sorted.
static size_t number_start(const TextList *files) {
    const char *first = files->items[0], *last = files->items[files->count - 1];
    size_t start = 0;
    while (first[start] && first[start] == last[start])
        start++;
    while (start && is_digit(first[start - 1]))
        start--;
    return start;
}

double file_series_number(const TextList *files, size_t index) {
    if (files->count < 2)
        return NAN;
    const char *at = files->items[index] + number_start(files);
    long number;
    return text_parse_count(&at, INT64_MAX, &number) ? (double)number : NAN;
}

static int compare_paths(const void *a, const void *b) {
    return compare_naturally(*(char *const *)a, *(char *const *)b);
}

// Names such as t0.25 and t0.5, or with two numbers that change, have no sure order.
static bool check_numbers(const TextList *files, Error *error) {
    size_t start = number_start(files);
    for (size_t i = 1; i < files->count; i++) {
        const char *before = files->items[i - 1], *name = files->items[i];
        if (strncmp(before, name, start) != 0 || isnan(file_series_number(files, i - 1)) ||
            isnan(file_series_number(files, i)))
            return FAIL(error, "%s and %s are not one series: their names must differ in a number",
                        before, name);
        if (file_series_number(files, i - 1) == file_series_number(files, i))
            return FAIL(error, "%s and %s have the same number in their series", before, name);
        if (start >= 2 && name[start - 1] == '.' && is_digit(name[start - 2]) &&
            strlen(before) != strlen(name) && memmem(name, start, "0.", 2) == name + start - 2 &&
            (start == 2 || !is_digit(name[start - 3])))
            return FAIL(error, "%s and %s seem to be numbered with fractions; use whole numbers",
                        before, name);
    }
    return true;
}

// LAMMPS and LIGGGHTS write run_boundingBox_100.vtk beside run_100.vtk, and a * matches both.
static void drop_bounding_boxes(TextList *files) {
    size_t others = 0, kept = 0;
    for (size_t i = 0; i < files->count; i++)
        others += !strstr(path_basename(files->items[i]), "_boundingBox");
    for (size_t i = 0; i < files->count; i++) {
        if (others && strstr(path_basename(files->items[i]), "_boundingBox"))
            free(files->items[i]);
        else
            files->items[kept++] = files->items[i];
    }
    files->count = kept;
}

bool file_series_list(const char *const *paths, size_t count, TextList *files, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!file_series_is_pattern(paths[i]))
            ARRAY_PUSH(*files, text_format("%s", paths[i]));
        else if (!expand(paths[i], files, error))
            return false;
    }
    drop_bounding_boxes(files);
    if (files->count < 2)
        return true;
    qsort(files->items, files->count, sizeof *files->items, compare_paths);
    return check_numbers(files, error);
}

void file_series_warn_of_gap(const TextList *files, const Progress *progress) {
    for (size_t i = 1; i < files->count && files->count > 2; i++) {
        double gap = file_series_number(files, i) - file_series_number(files, i - 1);
        size_t other = i > 1 ? i - 1 : 2;
        if (gap >= 2 * (file_series_number(files, other) - file_series_number(files, other - 1))) {
            progress_warn(progress, WARNING_ORDINARY, "the series has a gap between %s and %s",
                          files->items[i - 1], files->items[i]);
            return;
        }
    }
}

char *file_series_stem(const char *path, bool is_one_of_several) {
    char *name = text_format("%s", strcmp(path, "-") == 0 ? "stdin" : path_basename(path));
    name[archive_name_length(name)] = '\0';
    if (path_has_extension(name, ".series")) // as in run.vtk.series
        name[strlen(name) - strlen(".series")] = '\0';
    size_t end = (size_t)(path_extension(name) - name);
    bool is_pattern = file_series_is_pattern(path);
    if (is_pattern && strcspn(name, "*") < end)
        end = strcspn(name, "*");
    while ((is_pattern || is_one_of_several) && end &&
           strchr(is_pattern ? "._- " : "._- 0123456789", name[end - 1]))
        end--;
    char *stem = end ? text_format("%.*s", (int)end, name) : text_format("series");
    free(name);
    return stem;
}
