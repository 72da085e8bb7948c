// The textbook cases again, with each metre made a millimetre, and made 300 metres.
#include "tests/support/textbook.h"

int main(void) {
    const TextbookConfig configs[] = {
        {SOLVER_SEQUENTIAL, .scale = 0.001, .fps = 240, .brief = true},
        {SOLVER_SEQUENTIAL, .scale = 300, .fps = 10, .brief = true}};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        failures += textbook_test_impacts(configs[i]) + textbook_test_contacts(configs[i]);
    return failures;
}
