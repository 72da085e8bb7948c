// Bonds by covalent radii. Those of metals are so large that, in a salt or an oxide, they would
// join every cation to the next; the composition tells when to leave such pairs out.
#include "run/bonds/chemistry.h"

#include "core/math/scalar.h"

#include <stdio.h>

// A bond may exceed the sum of the radii by so many angstroms, or by this factor if that is more.
#define TOLERANCE 0.45
#define STRETCH 1.2
// This reaches the first shell of neighbours in a warm metal.
#define METALLIC_STRETCH 1.25

typedef enum { SMALL_CATION, LARGE_CATION, INTERSTITIAL_CATION } CationSize;

// The list has a space before and after each symbol.
static bool is_among(const Element *element, const char *list) {
    char word[sizeof element->symbol + 2];
    snprintf(word, sizeof word, " %s ", element->symbol);
    return strstr(list, word);
}

static bool is_noble(const Element *element) { return is_among(element, " He Ne Ar Kr Xe Rn "); }

// These take the place of a cation among oxygen.
static bool is_network_former(const Element *element) {
    return is_among(element, " H B C Si P Ge As Sb ");
}

static int anion_charge(const Element *element) {
    return is_among(element, " F Cl Br I At ") ? 1
           : is_among(element, " O S Se Te ")  ? 2
                                               : 3 * is_among(element, " N ");
}

bool chemistry_is_covalent(const Element *element) {
    return anion_charge(element) || is_network_former(element);
}

static bool is_metal(const Element *element) {
    return !chemistry_is_covalent(element) && !is_noble(element);
}

static CationSize cation_size(const Chemistry *chemistry, const Element *element) {
    if (is_among(element, " Na K Rb Cs Fr Ca Sr Ba Ra "))
        return INTERSTITIAL_CATION;
    bool is_large =
        is_among(element, " Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu ") ||
        (chemistry->is_oxide && chemistry->has_transition_metal && is_among(element, " Pb Bi "));
    return is_large ? LARGE_CATION : SMALL_CATION;
}

// The metals are cations if the anions have charge to spare for them, after any hydrogen and
// carbon, or if a lone non-metal is plentiful, as in a carbide. Water on platinum has neither.
static void weigh_charges(Chemistry *chemistry, const Constituent *constituents, size_t count) {
    double metals = 0, spare_charge = 0, others = 0, oxygen = 0;
    const Element *first_other = NULL;
    bool has_several_others = false;
    for (const Constituent *each = constituents; each < constituents + count; each++) {
        const Element *element = each->element;
        if (!element || is_noble(element))
            continue;
        if (is_metal(element)) {
            metals += each->count;
            chemistry->has_transition_metal |=
                is_among(element, " Sc Ti V Cr Mn Fe Co Ni Cu Zn Zr Nb Mo Ru Hf Ta W Ir ");
            continue;
        }
        first_other = first_other ? first_other : element;
        has_several_others |= element != first_other;
        others += each->count;
        oxygen += each->count * is_among(element, " O F ");
        spare_charge += each->count * (anion_charge(element) - is_among(element, " H ") -
                                       2 * is_among(element, " C "));
    }
    // Organic cations, as in a hybrid perovskite, leave the few metals far apart anyway.
    chemistry->is_compound =
        spare_charge >= 0.75 * metals || (!has_several_others && others >= 0.45 * metals);
    chemistry->is_oxide = chemistry->is_compound && oxygen >= metals / 2;
}

Chemistry chemistry_of(const Constituent *constituents, size_t count) {
    Chemistry chemistry = {0};
    weigh_charges(&chemistry, constituents, count);
    for (const Constituent *each = constituents; each < constituents + count; each++)
        if (each->element &&
            (is_metal(each->element) || (chemistry.is_oxide && is_network_former(each->element))))
            chemistry.cations[cation_size(&chemistry, each->element)] += each->count;
    return chemistry;
}

// Whether it fills the holes in a framework of smaller cations, as on a perovskite's A site. A
// dopant makes no framework.
static bool is_guest(const Chemistry *chemistry, const Element *element) {
    CationSize size = cation_size(chemistry, element);
    double smaller = 0;
    for (CationSize other = SMALL_CATION; other < size; other++)
        smaller += chemistry->cations[other];
    return chemistry->is_compound && smaller >= chemistry->cations[size] / 4;
}

double chemistry_cutoff(const Chemistry *chemistry, const Element *a, const Element *b) {
    double sum = a->radius + b->radius;
    if (is_metal(a) && is_metal(b))
        return chemistry->is_compound ? 0 : METALLIC_STRETCH * sum;
    const Element *metal = is_metal(a) ? a : is_metal(b) ? b : NULL, *other = metal == a ? b : a;
    if (metal && (is_guest(chemistry, metal) || is_noble(other) ||
                  (chemistry->is_oxide && is_network_former(other) && !is_among(other, " C "))))
        return 0;
    return scalar_max(sum + TOLERANCE, STRETCH * sum);
}
