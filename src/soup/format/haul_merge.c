/* Adding one haul to another, and telling whether it is there already. */
#include <string.h>

#include "base/sizes.h"
#include "soup/format/haul_parts.h"

/* A soup is made from its seed followed by its number, so soup 5 of "run1" is soup 15 of "run". This gives
 * the lowest soup in `longer` that is in `range` too, where its seed is the other's followed by `prefix`. */
static int64_t shared_after_prefix(asz_soup_range range, asz_soup_range longer, int64_t prefix) {
    for (int64_t low = 0, high = 10; low < longer.end; low = high, high = asz_size_mul(high, 10)) {
        const int64_t offset = asz_size_mul(prefix, high);
        const int64_t first = asz_max(asz_max(low, longer.first), range.first - offset);
        if (first < asz_min(asz_min(high, longer.end), range.end - offset))
            return first;
    }
    return ASZ_NO_SOUP;
}

static asz_status check_apart(const asz_haul_root *root, const asz_haul_root *longer) {
    const char *seed = root->seed + (root->seed[0] == '@'), *other = longer->seed + (longer->seed[0] == '@');
    const size_t length = strlen(seed);
    int64_t prefix = 0;
    if (strncmp(seed, other, length) != 0 || other[length] == '0' ||
        (other[length] != '\0' && !asz_read_count(other + length, &prefix)))
        return ASZ_OK;
    for (int64_t i = 0; i < root->range_count; i++)
        for (int64_t k = 0; k < longer->range_count; k++) {
            const long long soup = shared_after_prefix(root->ranges[i], longer->ranges[k], prefix);
            if (soup != ASZ_NO_SOUP && prefix == 0)
                return ASZ_FAIL(ASZ_BAD_INPUT, "both hauls have soup %lld of the seed %.200s", soup,
                                root->seed);
            if (soup != ASZ_NO_SOUP)
                return ASZ_FAIL(
                    ASZ_BAD_INPUT,
                    "both hauls have soup %lld of the seed %.200s, which is soup %lld%lld of the seed %.200s",
                    soup, longer->seed, (long long)prefix, soup, root->seed);
        }
    return ASZ_OK;
}

static asz_status check_all_apart(const asz_haul *haul, const asz_haul *more) {
    for (int64_t i = 0; i < haul->root_count; i++)
        for (int64_t k = 0; k < more->root_count; k++) {
            ASZ_TRY(check_apart(&haul->roots[i], &more->roots[k]));
            ASZ_TRY(check_apart(&more->roots[k], &haul->roots[i]));
        }
    return ASZ_OK;
}

static asz_status check(const asz_haul *haul, const asz_haul *more) {
    if (strcmp(haul->rule, more->rule) != 0 || strcmp(haul->symmetry, more->symmetry) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "a haul of %.80s/%.80s cannot be merged with one of %.80s/%.80s: their %s differ",
                        more->rule, more->symmetry, haul->rule, haul->symmetry,
                        strcmp(haul->rule, more->rule) != 0 ? "rules" : "symmetries");
    if (asz_size_add(haul->view.soups, more->view.soups) == ASZ_TOO_LARGE ||
        asz_size_add(haul->view.objects, more->view.objects) == ASZ_TOO_LARGE)
        return ASZ_FAIL(ASZ_BAD_INPUT, "the hauls have 2^63 soups or objects between them");
    if (haul == more)
        return ASZ_FAIL(ASZ_BAD_INPUT, "a haul cannot be merged with itself, as both have the same soups");
    const asz_status status = check_all_apart(haul, more);
    if (status != ASZ_OK && strcmp(haul->symmetry, "stdin") == 0)
        return ASZ_FAIL(status, "%s; give each haul of patterns a seed of its own, with -s",
                        asz_error_message());
    return status;
}

/* Samples of earlier seeds come first, so a new seed keeps none of an object that has enough. */
static asz_status merge_root(asz_haul *haul, const asz_haul_root *from) {
    int64_t index = 0;
    while (index < haul->root_count && strcmp(haul->roots[index].seed, from->seed) != 0)
        index++;
    const bool is_new = index == haul->root_count;
    if (is_new)
        ASZ_TRY(asz_haul_add_root(haul, from->seed));
    asz_haul_root *root = &haul->roots[index];
    for (int64_t i = 0; i < from->range_count; i++)
        ASZ_TRY(asz_haul_add_range(root, from->ranges[i]));
    for (int64_t i = 0; i < from->named.unsettled_count; i++)
        ASZ_TRY(asz_census_add_unsettled(&root->named, from->named.unsettled[i]));
    for (int64_t i = 0; i < from->named.count; i++) {
        const asz_census_line *line = &from->named.lines[i],
                              *known = asz_census_find(&haul->totals, line->code);
        const bool has_enough = is_new && known != NULL && known->sample_count == ASZ_CENSUS_SAMPLES;
        for (int k = 0; k < line->sample_count && !has_enough; k++)
            ASZ_TRY(asz_census_add(&root->named, line->code, 0, line->samples[k]));
    }
    return ASZ_OK;
}

/* Of the view, only the totals are then right. */
static asz_status add(asz_haul *haul, const asz_haul *more) {
    ASZ_TRY(check(haul, more));
    for (int64_t i = 0; i < more->root_count; i++)
        ASZ_TRY(merge_root(haul, &more->roots[i]));
    ASZ_TRY(asz_census_merge(&haul->totals, &more->totals));
    haul->view.soups += more->view.soups;
    haul->view.objects += more->view.objects;
    return asz_haul_sign(haul);
}

asz_status asz_haul_merge(asz_haul *haul, const asz_haul *more) {
    if (haul == NULL || more == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a haul to merge is null");
    ASZ_TRY(add(haul, more));
    return asz_haul_finish(haul);
}

static bool has_range(const asz_haul *haul, const char *seed, asz_soup_range range) {
    for (const asz_haul_root *root = haul->roots; root < haul->roots + haul->root_count; root++)
        for (int64_t i = 0; i < root->range_count && strcmp(root->seed, seed) == 0; i++)
            if (root->ranges[i].first <= range.first && range.end <= root->ranges[i].end)
                return true;
    return false;
}

bool asz_haul_contains(const asz_haul *haul, const asz_haul *part) {
    if (haul == NULL || part == NULL || strcmp(haul->rule, part->rule) != 0 ||
        strcmp(haul->symmetry, part->symmetry) != 0)
        return false;
    for (const asz_haul_root *root = part->roots; root < part->roots + part->root_count; root++)
        for (int64_t i = 0; i < root->range_count; i++)
            if (!has_range(haul, root->seed, root->ranges[i]))
                return false;
    /* Hauls of different patterns may have one seed. */
    for (int64_t i = 0; i < part->totals.count; i++) {
        const asz_census_line *line = asz_census_find(&haul->totals, part->totals.lines[i].code);
        if (line == NULL || line->count < part->totals.lines[i].count)
            return false;
    }
    return true;
}

static asz_status add_file(asz_haul *haul, const char *path) {
    asz_haul *more = NULL;
    ASZ_TRY(asz_haul_read(path, &more));
    const asz_status status = add(haul, more);
    asz_haul_close(more);
    return status == ASZ_OK ? status : ASZ_FAIL(status, "%s: %s", path, asz_error_message());
}

asz_status asz_haul_read_merged(const char *const *paths, int64_t count, asz_haul **haul) {
    if (paths == NULL || count < 1)
        return asz_haul_read(NULL, haul); /* which refuses that */
    ASZ_TRY(asz_haul_read(paths[0], haul));
    asz_status status = ASZ_OK;
    for (int64_t i = 1; i < count && status == ASZ_OK; i++)
        status = add_file(*haul, paths[i]);
    return asz_haul_end(status, haul);
}
