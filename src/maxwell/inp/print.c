/* Numbers as text, and formulas as a GPU's source. */
#include <string.h>

#include "base/decimal.h"
#include "maxwell/inp/tree.h"

asz_spelling asz_spell(double value) {
    asz_spelling spelling = {{0}};
    for (int digits = 15; digits <= 17; digits++) {
        (void)asz_decimal_snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        if (asz_decimal_strtod(spelling.text, NULL) == value)
            break;
    }
    return spelling;
}

static void print_number(double value, asz_text *text) {
    const asz_spelling spelling = asz_spell(value);
    asz_text_add(text, "%s%s", spelling.text, strpbrk(spelling.text, ".e") == NULL ? ".0" : "");
}

static void print_constant(const asz_node *node, asz_text *text) {
    asz_text_add(text, node->real ? "(" : "asz_z_of(");
    print_number(node->constant.re, text);
    if (!node->real) {
        asz_text_add(text, ", ");
        print_number(node->constant.im, text);
    }
    asz_text_add(text, ")");
}

static void print_argument(const asz_formula *formula, int index, bool as_real, asz_text *text) {
    if (formula->nodes[index].real == as_real)
        asz_text_add(text, "n%d", index);
    else
        asz_text_add(text, as_real ? "n%d.re" : "asz_z_real(n%d)", index);
}

static void print_call(const asz_formula *formula, const asz_node *node, asz_text *text) {
    asz_text_add(text, "asz_on_%s_%s(", node->on_real ? "real" : "complex",
                 asz_functions[node->function].name);
    print_argument(formula, node->a, node->on_real, text);
    asz_text_add(text, ", ");
    print_argument(formula, node->b, node->on_real, text);
    asz_text_add(text, node->real && !node->on_real ? ").re" : ")");
}

void asz_formula_print(const asz_formula *formula, const char *name, asz_text *text) {
    asz_text_add(text, "ASZ_INLINE double %s(double x, double y, double z, double t) {\n", name);
    asz_text_add(text, "    (void)x, (void)y, (void)z, (void)t;\n");
    for (int i = 0; i < formula->count; i++) {
        const asz_node *node = &formula->nodes[i];
        asz_text_add(text, "    const %s n%d = ", node->real ? "double" : "asz_z", i);
        if (node->function < ASZ_FUNCTIONS)
            print_call(formula, node, text);
        else if (node->function == ASZ_LEAF_CONSTANT)
            print_constant(node, text);
        else
            asz_text_add(text, "%c", "xyzt"[node->function - ASZ_LEAF_X]);
        asz_text_add(text, ";\n");
    }
    asz_text_add(text, "    return ");
    print_argument(formula, formula->count - 1, true, text);
    asz_text_add(text, ";\n}\n");
}
