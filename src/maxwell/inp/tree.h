/* An expression as a list of nodes, each after its arguments. Constants are folded as it is built, and equal
 * subtrees are one, so an expression without coordinates never has a node. Restart files digest the nodes,
 * so a new way to simplify them changes that format. */
#ifndef ASZ_MAXWELL_INP_TREE_H
#define ASZ_MAXWELL_INP_TREE_H

#include "maxwell/inp/inp.h"
#include "maxwell/math/functions.h"

#define ASZ_EACH_FUNCTION(X)                                                                                 \
    ASZ_MX_REAL_FOR_REAL(X) ASZ_MX_REAL_IN_PART(X) ASZ_MX_ALWAYS_REAL(X) ASZ_MX_OF_REAL_PARTS(X)

#define ASZ_NUMBER_FUNCTION(name, ...) ASZ_FN_##name,
typedef enum {
    ASZ_EACH_FUNCTION(ASZ_NUMBER_FUNCTION) ASZ_FUNCTIONS,
    ASZ_LEAF_X = ASZ_FUNCTIONS,
    ASZ_LEAF_Y,
    ASZ_LEAF_Z,
    ASZ_LEAF_T,
    ASZ_LEAF_CONSTANT
} asz_function;

typedef enum { ASZ_REAL_FOR_REAL, ASZ_REAL_IN_PART, ASZ_ALWAYS_REAL, ASZ_OF_REAL_PARTS } asz_realness;

typedef struct {
    const char *name;
    int arguments;
    asz_realness realness;
    asz_z (*on_complex)(asz_z a, asz_z b);
} asz_function_facts;

extern const asz_function_facts asz_functions[ASZ_FUNCTIONS];

/* As an input spells it. */
const char *asz_function_word(asz_function function);

typedef struct {
    asz_function function;
    int a, b; /* a function of one argument has it twice */
    asz_z constant;
    unsigned uses;
    bool real, never_negative; /* the second only with the first */
    bool on_real;              /* whether the function's real form serves */
    int slot;                  /* in a formula, where its tile is kept */
} asz_node;

/* A node, or a constant that needs none yet. */
typedef struct {
    int node; /* negative for a constant */
    asz_z constant;
} asz_term;

/* Factoring may add two nodes and their constants to each, and one call of a builder adds a few dozen. */
enum { ASZ_MOST_NODES = 2000, ASZ_TREE_ROOM = 5 * ASZ_MOST_NODES + 64, ASZ_TREE_BUCKETS = 16384 };

typedef struct {
    int count;
    uint16_t buckets[ASZ_TREE_BUCKETS]; /* a node's index + 1 */
    asz_node nodes[ASZ_TREE_ROOM];
} asz_tree;

static inline asz_term asz_constant_term(double re, double im) {
    return (asz_term){-1, {re, im}};
}

void asz_tree_clear(asz_tree *tree);
int asz_tree_node(asz_tree *tree, asz_term term);
asz_term asz_tree_leaf(asz_tree *tree, asz_function leaf);
asz_term asz_tree_radius(asz_tree *tree);

/* Give one argument twice. `tree` may be null if both are constants. */
asz_term asz_tree_apply(asz_tree *tree, asz_function function, asz_term a, asz_term b);

/* Its last node is the result. */
struct asz_formula {
    const asz_node *nodes;
    int count, slots;
    const asz_formula *of_space, *of_time;
};

asz_status asz_formula_from_tree(asz_inp *inp, asz_tree *tree, asz_term root, const asz_formula **formula);

/* A finite number in the fewest of 15 to 17 digits that give it back, with a point in every locale. */
typedef struct {
    char text[48];
} asz_spelling;

asz_spelling asz_spell(double value);

#endif
