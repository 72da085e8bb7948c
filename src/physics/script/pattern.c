// A recursive backtracking matcher for Lua patterns.
#include "physics/script/pattern.h"

#include <ctype.h>

enum { MAX_MATCH_DEPTH = 200, ATTEMPT_STEPS = 2 };

static bool in_class(char name, char c) {
    static const char NAMES[] = "acdglpsuwx";
    static int (*const TESTS[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *known = memchr(NAMES, tolower((uint8_t)name), sizeof NAMES - 1);
    if (!known)
        return name == c;
    bool passes = TESTS[known - NAMES]((uint8_t)c);
    return name == *known ? passes : !passes;
}

// An item stands for one character: a literal, a dot, a class or a set.
typedef struct {
    const char *start, *end;
} PatternItem;

static PatternItem item_at(const PatternMatcher *matcher, const char *start) {
    const char *at = start + 1, *end = matcher->pattern_end;
    if (*start == '%' && at++ == end)
        sandbox_raise(matcher->lua, "malformed pattern (it ends with '%%')");
    if (*start == '[') {
        at += *at == '^';
        for (const char *first = at; at < end && (*at != ']' || at == first); at++)
            at += *at == '%';
        if (at++ >= end)
            sandbox_raise(matcher->lua, "malformed pattern (a ']' is missing)");
    }
    sandbox_charge(sandbox_of(matcher->lua), (uint64_t)(at - start));
    return (PatternItem){start, at};
}

static bool in_set(PatternItem set, char c) {
    bool wanted = set.start[1] != '^';
    for (const char *at = set.start + 2 - wanted, *end = set.end - 1; at < end;) {
        bool is_class = *at == '%', is_range = !is_class && at + 2 < end && at[1] == '-';
        if (is_class   ? in_class(at[1], c)
            : is_range ? (uint8_t)at[0] <= (uint8_t)c && (uint8_t)c <= (uint8_t)at[2]
                       : *at == c)
            return wanted;
        at += is_class ? 2 : is_range ? 3 : 1;
    }
    return !wanted;
}

static bool accepts(const PatternMatcher *matcher, PatternItem item, const char *at) {
    sandbox_charge(sandbox_of(matcher->lua), (uint64_t)(item.end - item.start));
    if (at == matcher->text_end)
        return false;
    return *item.start == '['   ? in_set(item, *at)
           : *item.start == '%' ? in_class(item.start[1], *at)
                                : *item.start == '.' || *item.start == *at;
}

static const char *match_balanced(const PatternMatcher *matcher, const char *brackets,
                                  const char *at) {
    if (matcher->pattern_end - brackets < 2)
        sandbox_raise(matcher->lua, "malformed pattern ('%%b' needs two characters)");
    if (at == matcher->text_end || *at != brackets[0])
        return NULL;
    long open = 1;
    for (at++; open && at < matcher->text_end; at++) {
        sandbox_charge(sandbox_of(matcher->lua), 1);
        open += *at == brackets[1] ? -1 : *at == brackets[0];
    }
    return open ? NULL : at;
}

static const char *match_backreference(const PatternMatcher *matcher, int number, const char *at) {
    if (number < 1 || number > matcher->capture_count || !matcher->captures[number - 1].end)
        sandbox_raise(matcher->lua, "invalid capture index %%%d in a pattern", number);
    const Capture *capture = &matcher->captures[number - 1];
    size_t length = (size_t)(capture->end - capture->start);
    sandbox_charge(sandbox_of(matcher->lua), length / BYTES_PER_STEP);
    return !capture->is_position && length <= (size_t)(matcher->text_end - at) &&
                   memcmp(capture->start, at, length) == 0
               ? at + length
               : NULL;
}

// For %b, %f and %1, which match in one way only. Moves past it in the pattern.
static const char *match_special(const PatternMatcher *matcher, const char **pattern,
                                 const char *at) {
    const char *rest = *pattern + 2;
    if (rest[-1] == 'b') {
        at = match_balanced(matcher, rest, at);
        *pattern = rest + 2;
        return at;
    }
    *pattern = rest;
    if (rest[-1] != 'f')
        return match_backreference(matcher, rest[-1] - '0', at);
    if (*rest != '[')
        sandbox_raise(matcher->lua, "malformed pattern ('%%f' needs a set)");
    PatternItem set = item_at(matcher, rest);
    *pattern = set.end;
    return !in_set(set, (char)(at == matcher->text ? 0 : at[-1])) && in_set(set, *at) ? at : NULL;
}

static const char *match_rest(PatternMatcher *matcher, const char *pattern, const char *at,
                              int depth);

static const char *match_capture(PatternMatcher *matcher, const char *pattern, const char *at,
                                 int depth) {
    if (*pattern == '(') {
        if (matcher->capture_count == MAX_CAPTURES)
            sandbox_raise(matcher->lua, "too many captures in a pattern");
        bool is_position = pattern[1] == ')';
        matcher->captures[matcher->capture_count++] =
            (Capture){at, is_position ? at : NULL, is_position};
        const char *end = match_rest(matcher, pattern + 1 + is_position, at, depth);
        matcher->capture_count -= !end;
        return end;
    }
    int open = matcher->capture_count - 1;
    while (open >= 0 && matcher->captures[open].end)
        open--;
    if (open < 0)
        sandbox_raise(matcher->lua, "malformed pattern (a ')' closes nothing)");
    matcher->captures[open].end = at;
    const char *end = match_rest(matcher, pattern + 1, at, depth);
    matcher->captures[open].end = end ? at : NULL;
    return end;
}

// The item is followed by one of * + - ?, and accepts the first character.
static const char *match_repeats(PatternMatcher *matcher, PatternItem item, const char *at,
                                 int depth) {
    char quantifier = *item.end;
    if (quantifier == '-') {
        for (;; at++) {
            const char *end = match_rest(matcher, item.end + 1, at, depth);
            if (end || !accepts(matcher, item, at))
                return end;
        }
    }
    long count = 1;
    while (quantifier != '?' && accepts(matcher, item, at + count))
        count++;
    const char *end = NULL;
    for (; !end && count >= (quantifier == '+'); count--)
        end = match_rest(matcher, item.end + 1, at + count, depth);
    return end;
}

// Both strings have a NUL after their ends, so looking one character ahead is safe.
static const char *match_rest(PatternMatcher *matcher, const char *pattern, const char *at,
                              int depth) {
    if (++depth > MAX_MATCH_DEPTH)
        sandbox_raise(matcher->lua, "the pattern is too complex");
    sandbox_charge(sandbox_of(matcher->lua), ATTEMPT_STEPS);
    while (at && pattern < matcher->pattern_end) {
        if (*pattern == '(' || *pattern == ')')
            return match_capture(matcher, pattern, at, depth);
        if (*pattern == '$' && pattern + 1 == matcher->pattern_end)
            return at == matcher->text_end ? at : NULL;
        PatternItem item = item_at(matcher, pattern);
        if (*pattern == '%' &&
            (pattern[1] == 'b' || pattern[1] == 'f' || isdigit((uint8_t)pattern[1]))) {
            at = match_special(matcher, &pattern, at);
            continue;
        }
        char quantifier = *item.end;
        bool is_optional = quantifier == '*' || quantifier == '-' || quantifier == '?';
        if (!accepts(matcher, item, at))
            at = is_optional ? at : NULL;
        else if (is_optional || quantifier == '+')
            return match_repeats(matcher, item, at, depth);
        else
            at++;
        pattern = item.end + is_optional;
    }
    return at;
}

const char *pattern_match(PatternMatcher *matcher, const char *at) {
    matcher->capture_count = 0;
    return match_rest(matcher, matcher->pattern, at, 0);
}
