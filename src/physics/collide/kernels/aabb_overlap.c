// Tests one reach against sixteen. It is compiled once for each instruction set.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/collide/fat_aabb.h"

MeetKernel THIS_BUILD(meet);

unsigned THIS_BUILD(meet)(const ReachFan *fan, const Reach *reach) {
    unsigned bits = 0;
    for (unsigned first = 0; first < FAN; first += LANES) {
        Real square = real_all(0);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            Real above = real_load(&fan->min[axis][first]) - reach->core.max[axis];
            Real below = reach->core.min[axis] - real_load(&fan->max[axis][first]);
            Real apart = real_max(real_max(above, below), real_all(0));
            square += apart * apart;
        }
        Real radius = real_load(&fan->radius[first]) + reach->radius;
        bits |= mask_bits(real_at_most(square, radius * radius)) << first;
    }
    return bits;
}
