/* From a tree to a formula: only the nodes that matter, a slot for each, and its factors. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "maxwell/inp/tree.h"

static const asz_node one_node = {.function = ASZ_LEAF_CONSTANT, .constant = {1, 0}, .real = true};
static const asz_formula one = {&one_node, 1, 1, &one, &one};

typedef struct {
    int last_reader[ASZ_TREE_ROOM], index[ASZ_TREE_ROOM], free_slots[ASZ_TREE_ROOM];
    struct {
        asz_term of_space, of_time;
        bool found;
    } factors[ASZ_MOST_NODES + 1];
} scratch;

/* Returns how many nodes the root needs. The others have no reader. */
static int find_readers(const asz_tree *tree, int root, int *last_reader) {
    int count = 0;
    for (int i = 0; i <= root; i++)
        last_reader[i] = i == root ? root : -1;
    for (int i = root; i >= 0; i--) {
        const asz_node *node = &tree->nodes[i];
        count += last_reader[i] >= 0;
        if (last_reader[i] < 0 || node->function >= ASZ_FUNCTIONS)
            continue;
        if (last_reader[node->a] < 0)
            last_reader[node->a] = i;
        if (last_reader[node->b] < 0)
            last_reader[node->b] = i;
    }
    return count;
}

static asz_formula *extract(asz_inp *inp, asz_tree *tree, asz_term term, scratch *work) {
    const int root = asz_tree_node(tree, term);
    asz_node *nodes = asz_inp_allocate(inp, find_readers(tree, root, work->last_reader), sizeof *nodes);
    asz_formula *formula = asz_inp_allocate(inp, 1, sizeof *formula);
    if (nodes == NULL || formula == NULL)
        return NULL;
    int free_count = 0;
    for (int i = 0; i <= root; i++) {
        if (work->last_reader[i] < 0)
            continue;
        asz_node node = tree->nodes[i];
        node.slot = free_count > 0 ? work->free_slots[--free_count] : formula->slots++;
        if (node.function < ASZ_FUNCTIONS) {
            if (work->last_reader[node.a] == i)
                work->free_slots[free_count++] = nodes[work->index[node.a]].slot;
            if (work->last_reader[node.b] == i && node.b != node.a)
                work->free_slots[free_count++] = nodes[work->index[node.b]].slot;
            node.a = work->index[node.a];
            node.b = work->index[node.b];
        }
        work->index[i] = formula->count;
        nodes[formula->count++] = node;
    }
    formula->nodes = nodes;
    const unsigned uses = asz_formula_uses(formula);
    if (uses != (ASZ_USES_SPACE | ASZ_USES_TIME)) {
        formula->of_space = uses == ASZ_USES_TIME ? &one : formula;
        formula->of_time = uses == ASZ_USES_TIME ? formula : &one;
    }
    return formula;
}

static void factor_node(asz_tree *tree, int i, scratch *work) {
    const asz_node node = tree->nodes[i];
    const asz_term unit = asz_constant_term(1, 0), whole = {.node = i};
    const asz_function function = node.function;
    if (node.uses != (ASZ_USES_SPACE | ASZ_USES_TIME)) {
        work->factors[i].found = true;
        work->factors[i].of_space = node.uses == ASZ_USES_TIME ? unit : whole;
        work->factors[i].of_time = node.uses == ASZ_USES_TIME ? whole : unit;
        return;
    }
    work->factors[i].found = work->factors[node.a].found && work->factors[node.b].found &&
                             (function == ASZ_FN_multiply || function == ASZ_FN_divide ||
                              function == ASZ_FN_inv || function == ASZ_FN_negate);
    if (!work->factors[i].found)
        return;
    const asz_term a = work->factors[node.a].of_time, b = work->factors[node.b].of_time;
    work->factors[i].of_time = function == ASZ_FN_negate ? a : asz_tree_apply(tree, function, a, b);
    work->factors[i].of_space =
        asz_tree_apply(tree, function, work->factors[node.a].of_space, work->factors[node.b].of_space);
}

/* Only real parts are seen, and that of a product is the product of theirs only if one factor is real. */
static bool add_factors(asz_inp *inp, asz_tree *tree, int root, scratch *work, asz_formula *formula) {
    for (int i = 0; i <= root; i++)
        factor_node(tree, i, work);
    if (!work->factors[root].found)
        return true;
    const asz_term of_space = work->factors[root].of_space, of_time = work->factors[root].of_time;
    if (!tree->nodes[asz_tree_node(tree, of_space)].real && !tree->nodes[asz_tree_node(tree, of_time)].real)
        return true;
    formula->of_space = extract(inp, tree, of_space, work);
    formula->of_time = extract(inp, tree, of_time, work);
    return formula->of_space != NULL && formula->of_time != NULL;
}

asz_status asz_formula_from_tree(asz_inp *inp, asz_tree *tree, asz_term root, const asz_formula **formula) {
    scratch *work = calloc(1, sizeof *work);
    asz_formula *made = work == NULL ? NULL : extract(inp, tree, root, work);
    const bool whole =
        made != NULL && (made->of_space != NULL || add_factors(inp, tree, root.node, work, made));
    free(work);
    if (!whole)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a formula");
    *formula = made;
    return ASZ_OK;
}

static asz_formula *with_leaves_swapped(asz_inp *inp, const asz_formula *formula, asz_function a,
                                        asz_function b) {
    asz_node *nodes = asz_inp_allocate(inp, formula->count, sizeof *nodes);
    asz_formula *made = asz_inp_allocate(inp, 1, sizeof *made);
    if (nodes == NULL || made == NULL)
        return NULL;
    memcpy(nodes, formula->nodes, (size_t)formula->count * sizeof *nodes);
    for (asz_node *node = nodes; node < nodes + formula->count; node++)
        if (node->function == a || node->function == b)
            node->function = node->function == a ? b : a;
    *made = *formula;
    made->nodes = nodes;
    if (formula->of_space == formula)
        made->of_space = made;
    return made;
}

const asz_formula *asz_inp_swap_coordinates(asz_inp *inp, const asz_formula *formula, int first, int second) {
    const asz_function a = (asz_function)(ASZ_LEAF_X + first), b = (asz_function)(ASZ_LEAF_X + second);
    asz_formula *made = with_leaves_swapped(inp, formula, a, b);
    if (made == NULL || formula->of_space == NULL || formula->of_space == formula)
        return made;
    made->of_space = with_leaves_swapped(inp, formula->of_space, a, b);
    return made->of_space != NULL ? made : NULL;
}

unsigned asz_formula_uses(const asz_formula *formula) {
    return formula->nodes[formula->count - 1].uses;
}

bool asz_formula_is_zero(const asz_formula *formula) {
    return formula->nodes[formula->count - 1].function == ASZ_LEAF_CONSTANT &&
           formula->nodes[0].constant.re == 0;
}

int asz_formula_part_count(const asz_formula *formula) {
    return formula->count;
}

asz_formula_part asz_formula_part_at(const asz_formula *formula, int index) {
    static const char *const coordinates[] = {"x", "y", "z", "t"};
    const asz_node *node = &formula->nodes[index];
    if (node->function == ASZ_LEAF_CONSTANT)
        return (asz_formula_part){"", {-1, -1}, {node->constant.re, node->constant.im}};
    if (node->function >= ASZ_FUNCTIONS)
        return (asz_formula_part){coordinates[node->function - ASZ_LEAF_X], {-1, -1}};
    return (asz_formula_part){asz_function_word(node->function),
                              {node->a, asz_functions[node->function].arguments == 2 ? node->b : -1}};
}

void asz_formula_factors(const asz_formula *formula, const asz_formula **of_space,
                         const asz_formula **of_time) {
    *of_space = formula->of_space;
    *of_time = formula->of_time;
}
