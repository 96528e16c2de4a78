/* One generation of rows of cells. Bit x of a row is the cell in column x.
 *
 * Each generation drifts one bit to the left, since a GPU does left shifts on its idle multipliers. So the
 * result's bit x is the cell that was at bit x - 1, and its two lowest bits take the cells beyond as dead. */
#ifndef ASZ_SOUP_MATH_STEP_H
#define ASZ_SOUP_MATH_STEP_H

#include "dialect/logic.h"
#include "soup/math/rule.h"

/* How many of three neighbouring cells live, in binary. */
typedef struct {
    asz_bits ones, twos;
} asz_life_sum;

ASZ_INLINE asz_life_sum asz_life_add(asz_bits a, asz_bits b, asz_bits c) {
    const asz_life_sum sum = {asz_parity(a, b, c), asz_majority(a, b, c)};
    return sum;
}

ASZ_INLINE asz_life_sum asz_life_sum_along(asz_bits row) {
    return asz_life_add(row, row << 1, row << 2);
}

/* The next state of cells that have `total` live ones among their nine. */
ASZ_INLINE asz_bits asz_life_fate(asz_life_rule rule, int total, asz_bits centre) {
    const uint32_t if_dead = 0 - (rule.born >> total & 1), if_alive = 0 - (rule.survives << 1 >> total & 1);
    return (centre & (if_dead ^ if_alive)) ^ if_dead;
}

ASZ_INLINE asz_bits asz_life_any_rule(asz_life_rule rule, asz_life_sum ones, asz_life_sum twos,
                                      asz_bits centre) {
    const asz_bits carry = ones.twos & twos.ones;
    const asz_bits digits[] = {ones.ones, ones.twos ^ twos.ones, twos.twos ^ carry, twos.twos & carry};
    asz_bits pairs[5];
    ASZ_UNROLL
    for (int i = 0; i < 5; i++)
        pairs[i] =
            asz_choose(digits[0], asz_life_fate(rule, 2 * i + 1, centre), asz_life_fate(rule, 2 * i, centre));
    return asz_choose(digits[3], pairs[4],
                      asz_choose(digits[2], asz_choose(digits[1], pairs[3], pairs[2]),
                                 asz_choose(digits[1], pairs[1], pairs[0])));
}

/* The next generation of `row`, from its own sum and its neighbours'. Make the rule a constant if you can. */
ASZ_INLINE asz_bits asz_life_next(asz_life_rule rule, asz_life_sum above, asz_life_sum own,
                                  asz_life_sum below, asz_bits row) {
    const asz_life_sum ones = asz_life_add(own.ones, below.ones, above.ones),
                       twos = asz_life_add(own.twos, below.twos, above.twos);
    const asz_bits centre = row << 1;
    if (!asz_life_is_conway(rule))
        return asz_life_any_rule(rule, ones, twos, centre);
    /* Of the nine, 3 must live, or 4 with the centre. */
    return ((ones.twos | twos.ones) ^ twos.twos) & (ones.ones ^ twos.twos ^ (ones.twos & twos.ones)) &
           (ones.ones | centre);
}

/* Conway's rule for two rows, in 12 operations of three inputs. The digits of 1 + the rows' own sums are
 * shared. A SAT solver found the rest, which relies on the centre being among those sums. */
ASZ_INLINE void asz_conway_next_two(const asz_life_sum *sums, asz_bits *rows) {
    const asz_bits odd = sums[1].ones ^ sums[2].ones;
    const asz_life_sum upper = asz_life_add(sums[1].twos, sums[2].twos, sums[1].ones | sums[2].ones);
    ASZ_UNROLL
    for (int i = 0; i < 2; i++) {
        const asz_life_sum outer = sums[i == 0 ? 0 : 3];
        rows[i] = ASZ_LOGIC(0x98, ASZ_LOGIC(0xB2, odd, outer.ones, rows[i] << 1),
                            ASZ_LOGIC(0x02, upper.twos, odd, outer.ones),
                            ASZ_LOGIC(0xE6, upper.twos, upper.ones, outer.twos));
    }
}

/* The same in 24 operations of two inputs, 4 of them shared. Simulated annealing found it. */
ASZ_INLINE void asz_conway_next_two_plainly(const asz_life_sum *sums, asz_bits *rows) {
    const asz_bits one_of_ones = sums[1].ones ^ sums[2].ones, one_of_twos = sums[1].twos ^ sums[2].twos;
    const asz_bits both_twos = sums[1].twos & sums[2].twos, mixed = one_of_twos ^ sums[2].ones;
    ASZ_UNROLL
    for (int i = 0; i < 2; i++) {
        const asz_life_sum outer = sums[i == 0 ? 0 : 3];
        const asz_bits odd_ones = one_of_ones ^ outer.ones, odd_twos = one_of_twos ^ outer.twos;
        const asz_bits unequal_ones = one_of_ones | (sums[1].ones ^ outer.ones);
        rows[i] = (odd_ones | rows[i] << 1) & ~(unequal_ones ^ odd_twos) & (both_twos ^ (odd_twos | mixed));
    }
}

/* Two neighbouring rows, which share work. `sums` are those of the row above, both, and the row below. */
ASZ_INLINE void asz_life_next_two(asz_life_rule rule, const asz_life_sum *sums, asz_bits *rows) {
    if (!asz_life_is_conway(rule)) {
        rows[0] = asz_life_next(rule, sums[0], sums[1], sums[2], rows[0]);
        rows[1] = asz_life_next(rule, sums[3], sums[1], sums[2], rows[1]);
    } else if (ASZ_HAS_LOGIC) {
        asz_conway_next_two(sums, rows);
    } else {
        asz_conway_next_two_plainly(sums, rows);
    }
}

#endif
