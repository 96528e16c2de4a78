/* A formula in x, y, z, r and t as a parsed tree, with its other names resolved. It is complex inside, and
 * its result is the real part. It never changes, and any thread may use it. */
#ifndef ASZ_MAXWELL_INP_FORMULA_H
#define ASZ_MAXWELL_INP_FORMULA_H

#include "base/text.h"

typedef struct asz_formula asz_formula;

enum { ASZ_USES_SPACE = 1, ASZ_USES_TIME = 2 };
unsigned asz_formula_uses(const asz_formula *formula);
bool asz_formula_is_zero(const asz_formula *formula);

/* At any number of points. The coordinates may be null if it does not use them. */
void asz_formula_at_points(const asz_formula *formula, int64_t count, const double *const coordinates[3],
                           double time, double *values);
void asz_formula_at_times(const asz_formula *formula, int64_t count, const double *times, double *values);

/* No value between these corners is larger, but for rounding. Infinite if it cannot tell, or if one of them
 * may not be finite. */
double asz_formula_bound(const asz_formula *formula, const double low[3], const double high[3]);

/* Writes `ASZ_INLINE double NAME(double x, double y, double z, double t)`, whose text must come after
 * "maxwell/math/functions.h". No character of the user's reaches it. */
void asz_formula_print(const asz_formula *formula, const char *name, asz_text *text);

/* An operation, a coordinate or a number, in the input language's terms. Each follows its arguments. */
typedef struct {
    const char *word; /* such as "+", "exp" or "x"; empty for a number */
    int arguments[2]; /* the indices of earlier parts, or -1 */
    double number[2]; /* real and imaginary */
} asz_formula_part;

int asz_formula_part_count(const asz_formula *formula);
asz_formula_part asz_formula_part_at(const asz_formula *formula, int index);

/* If it is a product of a function of space and one of time, gives them. Otherwise both are null. They last
 * as long as it does. */
void asz_formula_factors(const asz_formula *formula, const asz_formula **of_space,
                         const asz_formula **of_time);

#endif
