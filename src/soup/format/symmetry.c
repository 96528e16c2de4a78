#include "soup/format/symmetry.h"

#include <string.h>
#include <strings.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/sizes.h"

/* A square of bits as it is, or transposed; or the half above or below its diagonal, with its transpose. */
typedef enum { NONE, PLAIN, TRANSPOSED, UPPER, LOWER } piece;

/* A reflection takes t to its mirror - t. */
enum { ODD = 0, EVEN = -1, GLIDE = -2 };

typedef struct {
    const char *name, *filter_name;
    int row_bits;
    piece own, turned, across, down; /* as it lies, and reflected in both x and y, in x, and in y */
    int x_mirror, y_mirror, shift;   /* `down` also moves left by `shift` */
} family;

static const family families[] = {
    {"C1", "G1", 4, PLAIN, NONE, NONE, NONE, 0, 0, 0},
    {"8x32", NULL, 5, PLAIN, NONE, NONE, NONE, 0, 0, 0},
    {"4x64", NULL, 6, PLAIN, NONE, NONE, NONE, 0, 0, 0},
    {"2x128", NULL, 7, PLAIN, NONE, NONE, NONE, 0, 0, 0},
    {"1x256", NULL, 8, PLAIN, NONE, NONE, NONE, 0, 0, 0},
    {"C2_1", "G2_1", 4, PLAIN, PLAIN, NONE, NONE, ODD, ODD, 0},
    {"C2_2", "G2_2", 4, TRANSPOSED, TRANSPOSED, NONE, NONE, EVEN, ODD, 0},
    {"C2_4", "G2_4", 4, PLAIN, PLAIN, NONE, NONE, EVEN, EVEN, 0},
    {"C4_1", "G4_1", 4, PLAIN, PLAIN, TRANSPOSED, TRANSPOSED, ODD, ODD, 0},
    {"C4_4", "G4_4", 4, PLAIN, PLAIN, TRANSPOSED, TRANSPOSED, EVEN, EVEN, 0},
    {"D2_x", "H2_x", 4, UPPER, NONE, NONE, NONE, 0, 0, 0},
    {"D2_+1", "H2_+1", 4, PLAIN, NONE, NONE, PLAIN, 0, ODD, 0},
    {"D2_+2", "H2_+2", 4, PLAIN, NONE, NONE, PLAIN, 0, EVEN, 0},
    {"D2_+1_gO1s0", NULL, 4, PLAIN, NONE, NONE, PLAIN, 0, GLIDE, 0},
    {"D2_+1_gO1s1", NULL, 4, PLAIN, NONE, NONE, PLAIN, 0, GLIDE, 1},
    {"D2_+1_gO1s2", NULL, 4, PLAIN, NONE, NONE, PLAIN, 0, GLIDE, 2},
    {"D4_+1", "H4_+1", 4, PLAIN, PLAIN, PLAIN, PLAIN, ODD, ODD, 0},
    {"D4_+2", "H4_+2", 4, PLAIN, PLAIN, PLAIN, PLAIN, EVEN, ODD, 0},
    {"D4_+4", "H4_+4", 4, PLAIN, PLAIN, PLAIN, PLAIN, EVEN, EVEN, 0},
    {"D4_x1", "H4_x1", 4, UPPER, UPPER, LOWER, LOWER, ODD, ODD, 0},
    {"D4_x4", "H4_x4", 4, UPPER, UPPER, LOWER, LOWER, EVEN, EVEN, 0},
    {"D8_1", "H8_1", 4, UPPER, UPPER, UPPER, UPPER, ODD, ODD, 0},
    {"D8_4", "H8_4", 4, UPPER, UPPER, UPPER, UPPER, EVEN, EVEN, 0},
};

static const char *const hexagonal[] = {"C3_", "C6", "D2_xo", "D6_", "D12"};

static void add_piece(asz_life_symmetry *symmetry, piece kind, int x_sign, int x0, int y_sign, int y0) {
    const int side = (kind == UPPER) - (kind == LOWER);
    if (kind != NONE && kind != TRANSPOSED)
        symmetry->images[symmetry->count++] = (asz_life_image){side, x_sign, 0, x0, 0, y_sign, y0};
    if (kind != NONE && kind != PLAIN)
        symmetry->images[symmetry->count++] = (asz_life_image){side, 0, x_sign, x0, y_sign, 0, y0};
}

static asz_life_symmetry lay_out(family kind, int inflations, const char *seed) {
    /* As in apgluxe. */
    if (kind.own == TRANSPOSED && strncmp(seed, "l_", 2) == 0)
        kind.own = kind.turned = PLAIN;
    asz_life_symmetry symmetry = {.row_bits = kind.row_bits, .inflations = inflations};
    add_piece(&symmetry, kind.own, 1, 0, 1, 0);
    add_piece(&symmetry, kind.turned, -1, kind.x_mirror, -1, kind.y_mirror);
    add_piece(&symmetry, kind.across, -1, kind.x_mirror, 1, 0);
    add_piece(&symmetry, kind.down, 1, -kind.shift, -1, kind.y_mirror);
    return symmetry;
}

static bool has_word(const char *name, const char *word) {
    for (; *name != '\0'; name++)
        if (strncasecmp_l(name, word, strlen(word), asz_c_locale()) == 0)
            return true;
    return false;
}

static asz_status refuse(const char *name, const char *bare) {
    if (has_word(name, "stdin"))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "the symmetry '%.80s' has no soups; for a census of standard input use --patterns -",
                        name);
    if (has_word(name, "Mateon"))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "'%.80s' is one of the large Mateon soups, which are not supported",
                        name);
    for (int i = 0; i < ASZ_COUNT_OF(hexagonal); i++)
        if (strncmp(bare, hexagonal[i], strlen(hexagonal[i])) == 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "'%.80s' is a hexagonal symmetry; only square ones are supported", name);
    return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                    "unknown symmetry '%.80s'; there are C1, C2_1/2/4, C4_1/4, D2_+1/+2/x, D4_+1/+2/+4/x1/x4 "
                    "and D8_1/4, with G for C or H for D to filter, and 8x32, 4x64, 2x128, 1x256 and "
                    "D2_+1_gO1s0/1/2",
                    name);
}

asz_status asz_life_symmetry_parse(const char *name, const char *seed, asz_life_plan *plan) {
    const size_t inflations = strspn(name, "i");
    const char *bare = name + inflations;
    for (int i = 0; i < ASZ_COUNT_OF(families); i++) {
        const family *kind = &families[i];
        plan->filters =
            kind->filter_name != NULL && strcasecmp_l(bare, kind->filter_name, asz_c_locale()) == 0;
        const char *spelling = plan->filters ? kind->filter_name : kind->name;
        if (strcasecmp_l(bare, spelling, asz_c_locale()) != 0)
            continue;
        if (strcmp(bare, spelling) != 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "unknown symmetry '%.80s'; did you mean %s?", name, spelling);
        if (inflations > ASZ_MOST_INFLATIONS)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the symmetry '%.80s' has the prefix i more than %d times",
                            name, ASZ_MOST_INFLATIONS);
        plan->symmetry = lay_out(*kind, (int)inflations, seed);
        return ASZ_OK;
    }
    return refuse(name, bare);
}
