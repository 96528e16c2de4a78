#include "maxwell/inp/tree.h"
#include "base/hash.h"

#include <string.h>

#define FACTS(name, arguments, realness) {#name, arguments, realness, asz_on_complex_##name},
#define REAL_FOR_REAL(name, arguments, ...) FACTS(name, arguments, ASZ_REAL_FOR_REAL)
#define REAL_IN_PART(name, arguments, ...) FACTS(name, arguments, ASZ_REAL_IN_PART)
#define ALWAYS_REAL(name, arguments, ...) FACTS(name, arguments, ASZ_ALWAYS_REAL)
#define OF_REAL_PARTS(name, arguments, ...) FACTS(name, arguments, ASZ_OF_REAL_PARTS)

const asz_function_facts asz_functions[ASZ_FUNCTIONS] = {
    ASZ_MX_REAL_FOR_REAL(REAL_FOR_REAL) ASZ_MX_REAL_IN_PART(REAL_IN_PART) ASZ_MX_ALWAYS_REAL(ALWAYS_REAL)
        ASZ_MX_OF_REAL_PARTS(OF_REAL_PARTS)};

void asz_tree_clear(asz_tree *tree) {
    tree->count = 0;
    memset(tree->buckets, 0, sizeof tree->buckets);
}

static int bucket_of(const asz_node *node) {
    uint64_t words[3] = {0, 0, (uint64_t)node->function << 40 | (uint64_t)node->a << 20 | (uint64_t)node->b};
    memcpy(words, &node->constant, sizeof node->constant);
    return (int)(asz_hash_bytes(words, sizeof words) % ASZ_TREE_BUCKETS);
}

static asz_term find_or_add(asz_tree *tree, asz_node node) {
    int bucket = bucket_of(&node);
    for (; tree->buckets[bucket] != 0; bucket = (bucket + 1) % ASZ_TREE_BUCKETS) {
        const asz_node *old = &tree->nodes[tree->buckets[bucket] - 1];
        if (old->function == node.function && old->a == node.a && old->b == node.b &&
            old->constant.re == node.constant.re && old->constant.im == node.constant.im)
            return (asz_term){.node = tree->buckets[bucket] - 1};
    }
    tree->nodes[tree->count++] = node;
    tree->buckets[bucket] = (uint16_t)tree->count;
    return (asz_term){.node = tree->count - 1};
}

int asz_tree_node(asz_tree *tree, asz_term term) {
    if (term.node >= 0)
        return term.node;
    const bool real = term.constant.im == 0;
    return find_or_add(tree, (asz_node){.function = ASZ_LEAF_CONSTANT,
                                        .constant = term.constant,
                                        .real = real,
                                        .never_negative = real && term.constant.re >= 0})
        .node;
}

asz_term asz_tree_leaf(asz_tree *tree, asz_function leaf) {
    const unsigned uses = leaf == ASZ_LEAF_T ? ASZ_USES_TIME : ASZ_USES_SPACE;
    return find_or_add(tree, (asz_node){.function = leaf, .uses = uses, .real = true});
}

static bool real_form_serves(asz_function function, const asz_node *a, const asz_node *b) {
    const asz_realness realness = asz_functions[function].realness;
    if (realness == ASZ_OF_REAL_PARTS)
        return true;
    if (!a->real || !b->real)
        return false;
    switch (function) {
    case ASZ_FN_power:
        return a->never_negative ||
               (b->function == ASZ_LEAF_CONSTANT && b->constant.re == floor(b->constant.re));
    case ASZ_FN_sqrt:
    case ASZ_FN_log:
    case ASZ_FN_log10:
    case ASZ_FN_logb:
        return a->never_negative && b->never_negative;
    default:
        return realness != ASZ_REAL_IN_PART;
    }
}

/* Of a real result. */
static bool is_never_negative(asz_function function, const asz_node *a, const asz_node *b) {
    switch (function) {
    case ASZ_FN_abs:
    case ASZ_FN_abs2:
    case ASZ_FN_exp:
    case ASZ_FN_cosh:
    case ASZ_FN_sech:
    case ASZ_FN_sqrt:
    case ASZ_FN_step:
        return true;
    case ASZ_FN_multiply:
        return a == b || (a->never_negative && b->never_negative);
    case ASZ_FN_add:
    case ASZ_FN_divide:
    case ASZ_FN_inv:
    case ASZ_FN_min:
        return a->never_negative && b->never_negative;
    case ASZ_FN_max:
        return a->never_negative || b->never_negative;
    case ASZ_FN_power:
        return a->never_negative;
    default:
        return false;
    }
}

static asz_term join(asz_tree *tree, asz_function function, asz_term first, asz_term second) {
    asz_node node = {.function = function};
    node.a = asz_tree_node(tree, first);
    node.b = asz_tree_node(tree, second);
    const asz_node *a = &tree->nodes[node.a], *b = &tree->nodes[node.b];
    node.uses = a->uses | b->uses;
    node.on_real = real_form_serves(function, a, b);
    node.real = node.on_real || asz_functions[function].realness == ASZ_ALWAYS_REAL;
    node.never_negative = node.real && is_never_negative(function, a, b);
    return find_or_add(tree, node);
}

asz_term asz_tree_radius(asz_tree *tree) {
    asz_term sum = asz_constant_term(0, 0);
    for (asz_function axis = ASZ_LEAF_X; axis <= ASZ_LEAF_Z; axis++) {
        const asz_term leaf = asz_tree_leaf(tree, axis);
        sum = asz_tree_apply(tree, ASZ_FN_add, sum, join(tree, ASZ_FN_multiply, leaf, leaf));
    }
    return join(tree, ASZ_FN_sqrt, sum, sum);
}

static asz_term square(asz_tree *tree, asz_term term) {
    const asz_node *node = &tree->nodes[term.node];
    return node->function == ASZ_FN_sqrt ? (asz_term){.node = node->a}
                                         : join(tree, ASZ_FN_multiply, term, term);
}

static asz_term multiplied_power(asz_tree *tree, asz_term base, int exponent) {
    asz_term power = asz_constant_term(1, 0);
    for (int left = exponent < 0 ? -exponent : exponent; left > 0; left /= 2) {
        if (left % 2 == 1)
            power = power.node < 0 ? base : join(tree, ASZ_FN_multiply, power, base);
        if (left > 1)
            base = square(tree, base);
    }
    return exponent < 0 ? join(tree, ASZ_FN_inv, power, power) : power;
}

static bool is(asz_term term, double value) {
    return term.node < 0 && term.constant.re == value && term.constant.im == 0;
}

asz_term asz_tree_apply(asz_tree *tree, asz_function function, asz_term a, asz_term b) {
    if (a.node < 0 && b.node < 0)
        return (asz_term){-1, asz_functions[function].on_complex(a.constant, b.constant)};
    const bool product = function == ASZ_FN_multiply, scales = product || function == ASZ_FN_divide;
    const bool sum = function == ASZ_FN_add, shifts = sum || function == ASZ_FN_subtract;
    if ((scales && (is(a, 0) || is(b, 1))) || (shifts && is(b, 0)))
        return a;
    if ((product && (is(b, 0) || is(a, 1))) || (sum && is(a, 0)))
        return b;
    if (function == ASZ_FN_power && is(b, 0.5))
        return join(tree, ASZ_FN_sqrt, a, a);
    if (function == ASZ_FN_power && b.node < 0 && asz_z_is_small_integer(b.constant))
        return multiplied_power(tree, a, (int)b.constant.re);
    return join(tree, function, a, b);
}
