// An open-addressing hash table of names. The C library's hsearch cannot grow, and needs a NUL
// after each name.
#include "io/trajectory/intern.h"

#include "core/base/hash.h"
#include "core/base/text_decode.h"
#include "core/math/random.h"
#include "core/model/input_limits.h"

#include <math.h>

#define IS_WORD ((uint64_t)1 << 63)

// Runs of 16 numbers share a cache line, and a search steps over the whole of a run that is taken.
enum { RUN = 16, STRIDE = RUN + 1 };

static inline uint32_t *find_slot(const Interner *interner, uint64_t key, StringView word) {
    for (size_t slot = random_mix(key / RUN) * RUN + key % RUN;; slot += STRIDE) {
        uint32_t *entry = &interner->table.items[slot & (interner->table.count - 1)];
        if (!*entry)
            return entry;
        const InternedName *name = &interner->names.items[*entry - 1];
        if (name->key == key && word.at &&
            (!(key & IS_WORD) ||
             (strncmp(name->text, word.at, word.length) == 0 && !name->text[word.length])))
            return entry;
    }
}

static bool is_hashed(const Interner *interner, uint64_t key) {
    return key >= (interner->holds_ids ? 1U << 24 : 1U << 10);
}

static void grow(Interner *interner) {
    size_t size = interner->table.count ? 2 * interner->table.count : 4 * RUN;
    interner->table.count = 0;
    ARRAY_EXTEND(interner->table, size);
    for (uint32_t i = 0; i < interner->names.count; i++)
        if (is_hashed(interner, interner->names.items[i].key))
            *find_slot(interner, interner->names.items[i].key, (StringView){0}) = i + 1;
}

const char *intern_text(Interner *interner, size_t index) {
    InternedName *name = &interner->names.items[index];
    if (!name->text)
        name->text = arena_numbered_text(&interner->texts, "", 0, name->key);
    return name->text;
}

// Returns its index plus 1.
static uint32_t add_name(Interner *interner, uint64_t key, StringView word) {
    size_t index = ARRAY_PUSH(interner->names, (InternedName){NULL, key});
    if (key & IS_WORD)
        interner->names.items[index].text = arena_copy_text(&interner->texts, word.at, word.length);
    else if (!interner->holds_ids)
        intern_text(interner, index);
    return (uint32_t)index + 1;
}

static inline uint32_t insert(Interner *interner, uint64_t key, StringView word) {
    if (2 * interner->hashed >= interner->table.count)
        grow(interner);
    uint32_t *entry = find_slot(interner, key, word);
    if (!*entry) {
        *entry = add_name(interner, key, word);
        interner->hashed++;
    }
    return *entry - 1;
}

// It is filled anew, so that sparse numbers touch only the pages that they fall in.
static void grow_by_number(Interner *interner, uint64_t number) {
    size_t size = 1024;
    while (size <= number)
        size *= 2;
    free(interner->by_number.items);
    interner->by_number = (Indices){memory_new(size, sizeof(uint32_t)), size, size};
    for (uint32_t i = 0; i < interner->names.count; i++)
        if (interner->names.items[i].key < size)
            interner->by_number.items[interner->names.items[i].key] = i + 1;
}

uint32_t intern_new_number(Interner *interner, uint64_t number) {
    if (is_hashed(interner, number))
        return insert(interner, number, (StringView){(char[]){0}, 0});
    if (number >= interner->by_number.count)
        grow_by_number(interner, number);
    interner->by_number.items[number] = add_name(interner, number, (StringView){0});
    return interner->by_number.items[number] - 1;
}

static bool read_number(StringView name, uint64_t *number) {
    if (intern_is_plain_number(name, number))
        return true;
    double value;
    char mark;
    if (!decimal_read(name, &value, &mark) || !mark || value < 0 || value > 1e15 ||
        value != floor(value) || (mark == ',' && decimal_may_be_grouped(name)))
        return false;
    *number = (uint64_t)value;
    return true;
}

static bool check_name(StringView name, Error *error) {
    if (name.length > MAX_NAME_BYTES)
        return FAIL(error, "a name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    size_t valid = text_utf8_valid_length((const uint8_t *)name.at, name.length);
    if (valid < name.length)
        return FAIL(error, "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                    (uint8_t)name.at[valid]);
    for (size_t i = 0; i < name.length; i++)
        if ((uint8_t)name.at[i] < ' ')
            return FAIL(error, "a name has a control character");
    return true;
}

bool intern(Interner *interner, StringView name, uint32_t *index, Error *error) {
    uint64_t number;
    if (read_number(name, &number)) {
        *index = intern_number(interner, number);
        return true;
    }
    size_t known = interner->names.count;
    *index = insert(interner, hash_bytes(name.at, name.length).low | IS_WORD, name);
    return *index < known || check_name(name, error);
}

bool intern_is_all_numbers(const Interner *interner) {
    for (size_t i = 0; i < interner->names.count; i++)
        if (interner->names.items[i].key & IS_WORD)
            return false;
    return true;
}

static int compare_names(const void *first, const void *second, void *names) {
    const InternedName *a = (const InternedName *)names + *(const uint32_t *)first;
    const InternedName *b = (const InternedName *)names + *(const uint32_t *)second;
    return a->key & b->key & IS_WORD ? strverscmp(a->text, b->text)
                                     : (a->key > b->key) - (a->key < b->key);
}

Indices intern_sorted(const Interner *interner) {
    Indices order = {0};
    ARRAY_RESIZE(order, interner->names.count);
    // Small numbers are in order already, unless they are too sparse to be worth the walk.
    size_t walked = interner->by_number.count < 64 * order.count ? interner->by_number.count : 0;
    size_t sorted = 0;
    for (size_t number = 0; number < walked; number++)
        if (interner->by_number.items[number] - 1 < order.count)
            order.items[sorted++] = interner->by_number.items[number] - 1;
    for (size_t i = 0, next = sorted; next < order.count; i++)
        if (interner->names.items[i].key >= walked)
            order.items[next++] = (uint32_t)i;
    qsort_r(order.items + sorted, order.count - sorted, sizeof *order.items, compare_names,
            interner->names.items);
    return order;
}

Indices indices_inverse(const Indices *order) {
    Indices places = {0};
    ARRAY_RESIZE(places, order->count);
    for (uint32_t i = 0; i < order->count; i++)
        places.items[order->items[i]] = i;
    return places;
}

Indices intern_ranks(const Interner *interner) {
    Indices order = intern_sorted(interner), ranks = indices_inverse(&order);
    free(order.items);
    return ranks;
}

void intern_free(Interner *interner) {
    free(interner->names.items);
    free(interner->table.items);
    free(interner->by_number.items);
    arena_free(&interner->texts);
    *interner = (Interner){0};
}
