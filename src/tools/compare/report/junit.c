// The JUnit XML report, in the dialect that Jenkins, GitLab and GitHub Actions all read. It holds
// no times, so equal results give equal bytes.
#include "core/base/escape.h"
#include "tools/compare/report/messages.h"
#include "tools/compare/report/report.h"

typedef struct {
    const char *name;
    const char *element; // "failure", "error", or NULL for a pass
    Bytes message, details;
} JunitCase;

// Frees the case's texts.
static void put_case(Bytes *out, const char *suite, JunitCase *test) {
    text_append(out, "    <testcase classname=\"");
    escape_markup(out, suite);
    text_append(out, "\" name=\"");
    escape_markup(out, test->name);
    if (test->element) {
        text_append(out, "\">\n      <%s message=\"", test->element);
        escape_markup(out, (const char *)test->message.items);
        text_append(out, "\">");
        escape_markup(out,
                      (const char *)(test->details.count ? test->details : test->message).items);
        text_append(out, "</%s>\n    </testcase>\n", test->element);
    } else {
        text_append(out, "\"/>\n");
    }
    free(test->message.items);
    free(test->details.items);
}

static void begin_suite(Bytes *out, size_t tests, size_t failures, size_t errors) {
    char *attributes =
        text_format("name=\"topple compare\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests,
                    failures, errors);
    text_append(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite %s>\n",
                attributes, attributes);
    free(attributes);
}

static void put_images(Bytes *out, const Comparison *comparison) {
    size_t errors = comparison->counts[PAIR_UNREADABLE];
    begin_suite(out, comparison->pairs.count, comparison->failures - errors, errors);
    for (size_t i = 0; i < comparison->pairs.count; i++) {
        const ImagePair *pair = &comparison->pairs.items[i];
        JunitCase test = {pair->name, pair_passes(pair) ? NULL
                                      : pair->problem   ? "error"
                                                        : "failure"};
        message_pair(&test.message, comparison, pair);
        message_details(&test.details, comparison, pair);
        put_case(out, comparison->paths[SIDE_REFERENCE], &test);
    }
}

static void put_runs(Bytes *out, const RunChange *change) {
    bool motion = run_change_in_motion(change), look = run_change_in_look(change);
    begin_suite(out, 2, (size_t)motion + look, 0);
    JunitCase tests[] = {{"motion", motion ? "failure" : NULL}, {"look", look ? "failure" : NULL}};
    message_motion(&tests[0].details, change);
    message_look(&tests[1].details, change);
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        message_runs(&tests[i].message, change);
        put_case(out, change->paths[SIDE_REFERENCE], &tests[i]);
    }
}

void report_junit(CompareResult result, Bytes *out) {
    if (result.images)
        put_images(out, result.images);
    else
        put_runs(out, result.runs);
    text_append(out, "  </testsuite>\n</testsuites>\n");
}
