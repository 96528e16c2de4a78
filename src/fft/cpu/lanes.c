#include "fft/cpu/lanes.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

static asz_points take_pairs(asz_tables *tables, int64_t count) {
    const asz_precision precision = tables->kernels->precision;
    return (asz_points){asz_tables_take(tables, count * asz_complex_bytes(precision)), 1, precision};
}

static asz_status make_twiddles(asz_tables *tables, asz_lane_pass *pass) {
    const asz_points twiddles = take_pairs(tables, pass->stride * (pass->radix - 1));
    if (twiddles.data == NULL)
        return ASZ_NO_MEMORY;
    for (int64_t j = 0, index = 0; j < pass->stride; j++)
        for (int64_t k = 1; k < pass->radix; k++)
            asz_points_set(twiddles, index++, 0, asz_unit_root(j * k, pass->radix * pass->stride));
    pass->twiddles = twiddles.data;
    return ASZ_OK;
}

/* Unpadded, the filter's bins are Gauss sums. All but the first have the same size, and opposite ones are
 * conjugate up to their sign, which takes most of the rounding out of them. */
static void polish_gauss_sums(asz_points filter, int64_t prime) {
    const int64_t length = prime - 1;
    /* The exact value keeps a large mean out of the other bins. */
    asz_points_set(filter, 0, 0, (asz_root){-1 / (double)length, 0});
    const long double size = sqrtl((long double)prime) / (long double)length;
    for (int64_t k = 1; 2 * k <= length; k++) {
        const asz_root a = asz_points_get(filter, k, 0), b = asz_points_get(filter, length - k, 0);
        const double sign = k % 2 == 0 ? 1 : -1;
        const long double re = (long double)a.re + sign * b.re, im = (long double)a.im - sign * b.im;
        const long double factor = size / sqrtl(re * re + im * im);
        const asz_root mean = {(double)(re * factor), (double)(im * factor)};
        asz_points_set(filter, k, 0, mean);
        asz_points_set(filter, length - k, 0, (asz_root){sign * mean.re, -sign * mean.im});
    }
}

/* The spectrum of the roots w^(g^-r), laid out for r from 1 - period to period - 1. */
static asz_status make_rader_filter(asz_tables *tables, int64_t prime, asz_rader *rader) {
    const asz_lane_plan *plan = rader->convolution;
    const int64_t period = prime - 1, length = plan->length, point_bytes = asz_point_bytes(tables->kernels);
    const asz_points filter = take_pairs(tables, length);
    if (filter.data == NULL)
        return ASZ_NO_MEMORY;
    asz_memory scratch;
    ASZ_TRY(asz_host_alloc(tables->budget, (length + plan->work_points) * point_bytes, &scratch));
    memset(scratch.data, 0, (size_t)(length * point_bytes));
    const asz_points roots = asz_points_at(tables->kernels, scratch.data);
    for (int64_t r = 0; r < period; r++) {
        const asz_root root = asz_unit_root(rader->gather[(period - r) % period], prime);
        const asz_root scaled = {root.re / (double)length, root.im / (double)length};
        asz_points_set(roots, r, 0, scaled);
        if (r > 0)
            asz_points_set(roots, length - period + r, 0, scaled);
    }
    tables->kernels->transform(plan, roots.data, 1, (char *)roots.data + length * point_bytes);
    for (int64_t k = 0; k < length; k++)
        asz_points_set(filter, k, 0, asz_points_get(roots, plan->place[k], 0));
    if (length == period)
        polish_gauss_sums(filter, prime);
    asz_host_free(&scratch);
    rader->filter = filter.data;
    return ASZ_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): each level at least halves the largest prime
static asz_status make_rader(asz_tables *tables, asz_chooser *chooser, int64_t prime, int64_t length,
                             asz_rader *rader) {
    ASZ_TRY(asz_lane_plan_make(tables, chooser, length, false, &rader->convolution));
    int32_t *gather = asz_tables_take(tables, 2 * prime * (int64_t)sizeof *gather);
    if (gather == NULL)
        return ASZ_NO_MEMORY;
    int32_t *scatter = gather + prime;
    const int64_t generator = asz_primitive_root(prime), period = prime - 1;
    for (int64_t q = 0, power = 1; q < period; q++, power = power * generator % prime) {
        const int64_t lag = (period - q) % period;
        gather[q] = (int32_t)power;
        scatter[power] = rader->convolution->place[(length - lag) % length];
    }
    rader->gather = gather;
    rader->scatter = scatter;
    return make_rader_filter(tables, prime, rader);
}

/* The powers past half of them give the opposite bins, which spare sums then store once more. */
static asz_status make_product(asz_tables *tables, int64_t prime, asz_product *product) {
    const int64_t count = prime + ASZ_PRODUCT_BINS, generator = asz_primitive_root(prime);
    const asz_points roots = take_pairs(tables, count);
    int32_t *powers = roots.data == NULL ? NULL : asz_tables_take(tables, count * (int64_t)sizeof *powers);
    if (powers == NULL)
        return ASZ_NO_MEMORY;
    for (int64_t q = 0, power = 1; q < count; q++, power = power * generator % prime) {
        powers[q] = (int32_t)power;
        asz_points_set(roots, q, 0, asz_unit_root(power, prime));
    }
    *product = (asz_product){powers, roots.data};
    return ASZ_OK;
}

static asz_status make_places(asz_tables *tables, bool inverse, asz_lane_plan *plan) {
    const int64_t padded = asz_round_up(plan->length, ASZ_MOST_LANES);
    int32_t *place = asz_tables_take(tables, 2 * padded * (int64_t)sizeof *place);
    if (place == NULL)
        return ASZ_NO_MEMORY;
    memset(place, 0, 2 * (size_t)padded * sizeof *place);
    int32_t *bin_at = place + padded;
    int64_t placed = 1;
    for (int i = 0; i < plan->pass_count; placed *= plan->passes[i++].radix) {
        const asz_lane_pass *pass = &plan->passes[i];
        for (int64_t digit = 1; digit < pass->radix; digit++) {
            const int64_t offset =
                pass->rader.in_place ? 1 + pass->rader.scatter[digit] : digit * pass->stride;
            for (int64_t bin = 0; bin < placed; bin++)
                place[digit * placed + bin] = place[bin] + (int32_t)offset;
        }
    }
    for (int64_t low = 1, high = plan->length - 1; inverse && low < high; low++, high--) {
        const int32_t kept = place[low];
        place[low] = place[high];
        place[high] = kept;
    }
    for (int32_t bin = 0; bin < plan->length; bin++)
        bin_at[place[bin]] = bin;
    plan->place = place;
    plan->bin_at = bin_at;
    return ASZ_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
asz_status asz_lane_plan_make(asz_tables *tables, asz_chooser *chooser, int64_t length, bool inverse,
                              const asz_lane_plan **made) {
    asz_lane_plan *plan = asz_tables_take(tables, sizeof *plan);
    if (plan == NULL)
        return ASZ_NO_MEMORY;
    *plan = (asz_lane_plan){.length = length};
    const int64_t cached_points = ASZ_FIRST_CACHE_BYTES / asz_point_bytes(tables->kernels);
    for (int64_t span = length; span > 1;) {
        asz_lane_pass *pass = &plan->passes[plan->pass_count++];
        pass->radix = asz_choose_first_radix(chooser, span);
        pass->stride = span / pass->radix;
        pass->cached_blocks = asz_max(1, cached_points / span);
        if (pass->stride > 1)
            ASZ_TRY(make_twiddles(tables, pass));
        const int64_t convolution = asz_choose_convolution(chooser, pass->radix);
        if (convolution > 0) {
            ASZ_TRY(make_rader(tables, chooser, pass->radix, convolution, &pass->rader));
            pass->rader.in_place = pass->stride == 1 && convolution < pass->radix;
            const int64_t buffers = pass->rader.in_place ? 1 : 2;
            plan->work_points =
                asz_max(plan->work_points, buffers * convolution + pass->rader.convolution->work_points);
        } else if (asz_largest_prime_factor(pass->radix) > ASZ_LARGEST_PRIME_RADIX) {
            ASZ_TRY(make_product(tables, pass->radix, &pass->product));
            plan->work_points = asz_max(plan->work_points, pass->radix);
        }
        span = pass->stride;
    }
    *made = plan;
    return make_places(tables, inverse, plan);
}

/* The first real pass that puts a place outside its first block says whether it is transformed. */
static bool is_made(const asz_lane_plan *plan, int64_t place) {
    for (const asz_lane_pass *pass = plan->passes; pass < plan->passes + plan->real_passes; pass++)
        if (place >= pass->stride)
            return place < (pass->radix + 1) / 2 * pass->stride;
    return true;
}

asz_status asz_real_lane_plan_make(asz_tables *tables, asz_chooser *chooser, int64_t length, bool inverse,
                                   const asz_lane_plan **made) {
    ASZ_TRY(asz_lane_plan_make(tables, chooser, length, inverse, made));
    asz_lane_plan *plan = (asz_lane_plan *)*made;
    asz_twin *twins = asz_tables_take(tables, length / 2 * (int64_t)sizeof *twins);
    if (twins == NULL)
        return ASZ_NO_MEMORY;
    while (plan->real_passes + 1 < plan->pass_count &&
           plan->passes[plan->real_passes].radix <= ASZ_LARGEST_REAL_RADIX)
        plan->real_passes++;
    for (int64_t bin = 1, others = length / 2; 2 * bin < length; bin++) {
        const int32_t low = plan->place[bin], high = plan->place[length - bin];
        if (is_made(plan, low))
            twins[--others] = (asz_twin){low, high};
        else
            twins[plan->low_twins++] = (asz_twin){high, low};
    }
    plan->twins = twins;
    return ASZ_OK;
}
