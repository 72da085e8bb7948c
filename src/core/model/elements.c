// The periodic table, and matching atoms' labels to it.
#include "core/model/elements.h"

#include "core/model/trajectory.h"

#include <ctype.h>

// Colours are Jmol's, which end at Mt. Radii are from Cordero et al. (2008) up to Cm, and then from
// Pyykko and Atsumi (2009). Weights are IUPAC's of 2013.
// clang-format off
static const Element ELEMENTS[] = {
    {"H", 0xffffff, 0.31, 1.008},   {"He", 0xd9ffff, 0.28, 4.0026}, {"Li", 0xcc80ff, 1.28, 6.94},
    {"Be", 0xc2ff00, 0.96, 9.0122}, {"B", 0xffb5b5, 0.84, 10.81},   {"C", 0x909090, 0.76, 12.011},
    {"N", 0x3050f8, 0.71, 14.007},  {"O", 0xff0d0d, 0.66, 15.999},  {"F", 0x90e050, 0.57, 18.998},
    {"Ne", 0xb3e3f5, 0.58, 20.18},  {"Na", 0xab5cf2, 1.66, 22.99},  {"Mg", 0x8aff00, 1.41, 24.305},
    {"Al", 0xbfa6a6, 1.21, 26.982}, {"Si", 0xf0c8a0, 1.11, 28.085}, {"P", 0xff8000, 1.07, 30.974},
    {"S", 0xffff30, 1.05, 32.06},   {"Cl", 0x1ff01f, 1.02, 35.45},  {"Ar", 0x80d1e3, 1.06, 39.948},
    {"K", 0x8f40d4, 2.03, 39.098},  {"Ca", 0x3dff00, 1.76, 40.078}, {"Sc", 0xe6e6e6, 1.70, 44.956},
    {"Ti", 0xbfc2c7, 1.60, 47.867}, {"V", 0xa6a6ab, 1.53, 50.941},  {"Cr", 0x8a99c7, 1.39, 51.996},
    {"Mn", 0x9c7ac7, 1.39, 54.938}, {"Fe", 0xe06633, 1.32, 55.845}, {"Co", 0xf090a0, 1.26, 58.933},
    {"Ni", 0x50d050, 1.24, 58.693}, {"Cu", 0xc88033, 1.32, 63.546}, {"Zn", 0x7d80b0, 1.22, 65.38},
    {"Ga", 0xc28f8f, 1.22, 69.723}, {"Ge", 0x668f8f, 1.20, 72.63},  {"As", 0xbd80e3, 1.19, 74.922},
    {"Se", 0xffa100, 1.20, 78.971}, {"Br", 0xa62929, 1.20, 79.904}, {"Kr", 0x5cb8d1, 1.16, 83.798},
    {"Rb", 0x702eb0, 2.20, 85.468}, {"Sr", 0x00ff00, 1.95, 87.62},  {"Y", 0x94ffff, 1.90, 88.906},
    {"Zr", 0x94e0e0, 1.75, 91.224}, {"Nb", 0x73c2c9, 1.64, 92.906}, {"Mo", 0x54b5b5, 1.54, 95.95},
    {"Tc", 0x3b9e9e, 1.47, 97.907}, {"Ru", 0x248f8f, 1.46, 101.07}, {"Rh", 0x0a7d8c, 1.42, 102.91},
    {"Pd", 0x006985, 1.39, 106.42}, {"Ag", 0xc0c0c0, 1.45, 107.87}, {"Cd", 0xffd98f, 1.44, 112.41},
    {"In", 0xa67573, 1.42, 114.82}, {"Sn", 0x668080, 1.39, 118.71}, {"Sb", 0x9e63b5, 1.39, 121.76},
    {"Te", 0xd47a00, 1.38, 127.6},  {"I", 0x940094, 1.39, 126.9},   {"Xe", 0x429eb0, 1.40, 131.29},
    {"Cs", 0x57178f, 2.44, 132.91}, {"Ba", 0x00c900, 2.15, 137.33}, {"La", 0x70d4ff, 2.07, 138.91},
    {"Ce", 0xffffc7, 2.04, 140.12}, {"Pr", 0xd9ffc7, 2.03, 140.91}, {"Nd", 0xc7ffc7, 2.01, 144.24},
    {"Pm", 0xa3ffc7, 1.99, 144.91}, {"Sm", 0x8fffc7, 1.98, 150.36}, {"Eu", 0x61ffc7, 1.98, 151.96},
    {"Gd", 0x45ffc7, 1.96, 157.25}, {"Tb", 0x30ffc7, 1.94, 158.93}, {"Dy", 0x1fffc7, 1.92, 162.5},
    {"Ho", 0x00ff9c, 1.92, 164.93}, {"Er", 0x00e675, 1.89, 167.26}, {"Tm", 0x00d452, 1.90, 168.93},
    {"Yb", 0x00bf38, 1.87, 173.05}, {"Lu", 0x00ab24, 1.87, 174.97}, {"Hf", 0x4dc2ff, 1.75, 178.49},
    {"Ta", 0x4da6ff, 1.70, 180.95}, {"W", 0x2194d6, 1.62, 183.84},  {"Re", 0x267dab, 1.51, 186.21},
    {"Os", 0x266696, 1.44, 190.23}, {"Ir", 0x175487, 1.41, 192.22}, {"Pt", 0xd0d0e0, 1.36, 195.08},
    {"Au", 0xffd123, 1.36, 196.97}, {"Hg", 0xb8b8d0, 1.32, 200.59}, {"Tl", 0xa6544d, 1.45, 204.38},
    {"Pb", 0x575961, 1.46, 207.2},  {"Bi", 0x9e4fb5, 1.48, 208.98}, {"Po", 0xab5c00, 1.40, 208.98},
    {"At", 0x754f45, 1.50, 209.99}, {"Rn", 0x428296, 1.50, 222.02}, {"Fr", 0x420066, 2.60, 223.02},
    {"Ra", 0x007d00, 2.21, 226.03}, {"Ac", 0x70abfa, 2.15, 227.03}, {"Th", 0x00baff, 2.06, 232.04},
    {"Pa", 0x00a1ff, 2.00, 231.04}, {"U", 0x008fff, 1.96, 238.03},  {"Np", 0x0080ff, 1.90, 237.05},
    {"Pu", 0x006bff, 1.87, 244.06}, {"Am", 0x545cf2, 1.80, 243.06}, {"Cm", 0x785ce3, 1.69, 247.07},
    {"Bk", 0x8a4fe3, 1.68, 247.07}, {"Cf", 0xa136d4, 1.68, 251.08}, {"Es", 0xb31fd4, 1.65, 252.08},
    {"Fm", 0xb31fba, 1.67, 257.1},  {"Md", 0xb30da6, 1.73, 258.1},  {"No", 0xbd0d87, 1.76, 259.1},
    {"Lr", 0xc70066, 1.61, 262.11}, {"Rf", 0xcc0059, 1.57, 267.12}, {"Db", 0xd1004f, 1.49, 268.13},
    {"Sg", 0xd90045, 1.43, 271.13}, {"Bh", 0xe00038, 1.41, 270.13}, {"Hs", 0xe6002e, 1.34, 269.13},
    {"Mt", 0xeb0026, 1.29, 278.16}, {"Ds", 0xeb0026, 1.28, 281.17}, {"Rg", 0xeb0026, 1.21, 281.17},
    {"Cn", 0xeb0026, 1.22, 285.18}, {"Nh", 0xeb0026, 1.36, 286.18}, {"Fl", 0xeb0026, 1.43, 289.19},
    {"Mc", 0xeb0026, 1.62, 289.19}, {"Lv", 0xeb0026, 1.75, 293.2},  {"Ts", 0xeb0026, 1.65, 293.21},
    {"Og", 0xeb0026, 1.57, 294.21},
};
// clang-format on

const Element *element_find(const char *label) {
    size_t letters = 0;
    while (isalpha((uint8_t)label[letters]))
        letters++;
    if (letters < 1 || letters > 2 || label[letters] == ' ' || (uint8_t)label[letters] >= 0x80)
        return NULL;
    char symbol[3] = {(char)toupper(label[0]), (char)(letters > 1 ? tolower(label[1]) : 0)};
    // Force fields' CA, HO, NE and OS are kinds of C, H, N and O.
    if (letters > 1 && isupper(label[1]) && strchr("HCNO", *symbol) &&
        !strstr("Cl Cr Cu Na Ni", symbol))
        symbol[1] = 0;
    for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
        if (strcmp(symbol, ELEMENTS[i].symbol) == 0)
            return &ELEMENTS[i];
    return NULL;
}

bool elements_name_types(const TextList *types) {
    size_t elements = 0, others = 0;
    for (size_t i = 0; i < types->count; i++) {
        const char *label = types->items[i];
        if (strcasecmp(label, "A") == 0)
            return false;
        if (element_find(label))
            elements++;
        else
            others += strcmp(label, "X") != 0 && strcmp(label, "M") != 0; // dummy sites
    }
    return elements > 2 * others;
}

bool model_has_elements(const Model *model) {
    return !model_finding(model, NO_ELEMENTS_TOPIC) && elements_name_types(model_types(model));
}
