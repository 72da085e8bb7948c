#include "render/scene/distribution1d.h"

enum { MIN_LOTS = 1 << 10, MAX_LOTS = 1 << 20, LOTS_A_THING = 16 };

void lots_deal(Lots *lots) {
    double total = 0, passed = 0;
    size_t things = 0, count = MIN_LOTS;
    for (size_t i = 0; i < lots->chances.count; i++) {
        total += lots->chances.items[i];
        things += lots->chances.items[i] > 0;
    }
    while (count < LOTS_A_THING * things && count < MAX_LOTS)
        count *= 2;
    lots->holders.count = 0;
    for (uint32_t i = 0; i < lots->chances.count && things; i++) {
        passed += lots->chances.items[i];
        size_t before = lots->holders.count;
        while ((double)lots->holders.count + 0.5 < passed / total * (double)count)
            ARRAY_PUSH(lots->holders, i);
        lots->chances.items[i] = (float)(lots->holders.count - before) / (float)count;
    }
}

void lots_free(Lots *lots) {
    free(lots->holders.items);
    free(lots->chances.items);
    *lots = (Lots){0};
}
