#include "io/image/huffman.h"

enum { MAX_LENGTH = 15 };

typedef struct {
    uint32_t weight;
    uint16_t symbol, parent;
} Node;

// Lists the symbols in use, lightest first, by a Shell sort. Returns how many there are.
static int list_leaves(const uint32_t *counts, int symbols, Node *nodes) {
    int leaves = 0;
    for (int symbol = 0; symbol < symbols; symbol++)
        if (counts[symbol])
            nodes[leaves++] = (Node){counts[symbol], (uint16_t)symbol};
    for (int gap = 40; gap > 0; gap /= 3) {
        for (int i = gap; i < leaves; i++) {
            Node node = nodes[i];
            int at = i;
            for (; at >= gap && nodes[at - gap].weight > node.weight; at -= gap)
                nodes[at] = nodes[at - gap];
            nodes[at] = node;
        }
    }
    return leaves;
}

// Branches are made in order of weight, so the lightest node heads either them or the leaves.
// Returns the greatest depth.
static int find_depths(Node *nodes, int leaves, uint16_t *depths) {
    int leaf = 0, branch = leaves, root = 2 * leaves - 2, deepest = 0;
    for (int made = leaves; made <= root; made++) {
        nodes[made].weight = 0;
        for (int child = 0; child < 2; child++) {
            int lightest =
                leaf < leaves && (branch == made || nodes[leaf].weight <= nodes[branch].weight)
                    ? leaf++
                    : branch++;
            nodes[lightest].parent = (uint16_t)made;
            nodes[made].weight += nodes[lightest].weight;
        }
    }
    for (int i = root; i >= 0; i--) {
        depths[i] = i == root ? 0 : (uint16_t)(depths[nodes[i].parent] + 1);
        deepest = depths[i] > deepest ? depths[i] : deepest;
    }
    return deepest;
}

static void assign_bits(Codeword *code, int symbols) {
    unsigned of_length[MAX_LENGTH + 1] = {0}, next[MAX_LENGTH + 1] = {0};
    for (int symbol = 0; symbol < symbols; symbol++)
        of_length[code[symbol].length]++;
    for (int length = 2; length <= MAX_LENGTH; length++)
        next[length] = 2 * (next[length - 1] + of_length[length - 1]);
    for (Codeword *word = code; word < code + symbols; word++) {
        unsigned forward = next[word->length]++;
        for (int bit = 0; bit < word->length; bit++, forward >>= 1)
            word->bits = (uint16_t)((unsigned)word->bits << 1 | (forward & 1));
    }
}

void huffman_make(const uint32_t *counts, int symbols, int longest, Codeword *code) {
    Node nodes[2 * HUFFMAN_MAX_SYMBOLS] = {0};
    uint16_t depths[2 * HUFFMAN_MAX_SYMBOLS] = {0};
    int leaves = list_leaves(counts, symbols, nodes);
    // Rare symbols are made out to be commoner until the tree is shallow enough. That keeps their
    // order, and costs the common ones next to nothing.
    for (uint32_t least = 2; find_depths(nodes, leaves, depths) > longest; least *= 2)
        for (int i = 0; i < leaves && nodes[i].weight < least; i++)
            nodes[i].weight = least;
    for (int symbol = 0; symbol < symbols; symbol++)
        code[symbol] = (Codeword){0};
    for (int i = 0; i < leaves; i++)
        code[nodes[i].symbol].length = depths[i];
    assign_bits(code, symbols);
}
