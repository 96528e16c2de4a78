/* The spellings of a rule. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/error.h"
#include "base/sizes.h"
#include "soup/plan.h"

enum { MOST_NEIGHBOURS = 8, LONGEST_SPELLING = 255 };

static const char *const common_names[][2] = {
    {"life", "b3s23"},
    {"conway", "b3s23"},
    {"conwayslife", "b3s23"},
    {"gameoflife", "b3s23"},
    {"highlife", "b36s23"},
    {"drylife", "b37s23"},
    {"pedestrianlife", "b38s23"},
    {"eightlife", "b3s238"},
    {"honeylife", "b38s238"},
    {"lowdeath", "b368s238"},
    {"lowlife", "b3s13"},
    {"dotlife", "b3s023"},
    {"pseudolife", "b357s238"},
    {"34life", "b34s34"},
    {"2x2", "b36s125"},
    {"day&night", "b3678s34678"},
    {"dayandnight", "b3678s34678"},
    {"morley", "b368s245"},
    {"move", "b368s245"},
    {"flock", "b3s12"},
    {"seeds", "b2s"},
    {"replicator", "b1357s1357"},
    {"maze", "b3s12345"},
    {"mazectric", "b3s1234"},
    {"coral", "b3s45678"},
    {"diamoeba", "b35678s5678"},
    {"amoeba", "b357s1358"},
    {"anneal", "b4678s35678"},
    {"longlife", "b345s5"},
    {"lifewithoutdeath", "b3s012345678"},
};

/* The first whose form fits. */
static const char *const lacking_families[][2] = {
    {"*:*", "a rule on a bounded grid"},
    {"r[0-9]*[,b]*", "a Larger than Life rule"},
    {"[0-9]*,*,*", "a Larger than Life rule"},
    {"map*", "a MAP rule"},
    {"g[0-9]*", "a Generations rule"},
    {"*/*/*", "a Generations rule"},
    {"[bs0-9/]*[0-9s/]h", "a hexagonal rule"},
    {"[bs0-9/]*[0-9s/]v", "a von Neumann rule"},
    {"[bs0-9/]*[0-8][-cekainyqjrtwz]*", "an isotropic non-totalistic rule"},
    {"[0-8][-cekainyqjrtwz]*/*", "an isotropic non-totalistic rule"},
};

static const char *read_counts(const char *text, uint32_t *counts) {
    for (; *text >= '0' && *text <= '0' + MOST_NEIGHBOURS; text++)
        *counts |= 1U << (*text - '0');
    return text;
}

/* Without letters, survival comes first. */
static bool read_both_halves(const char *text, asz_life_rule *rule) {
    const bool lettered = *text == 'b' || *text == 's', birth_first = *text == 'b';
    *rule = (asz_life_rule){0};
    text = read_counts(text + lettered, birth_first ? &rule->born : &rule->survives);
    const bool parted = *text == '/' || *text == '_';
    text += parted;
    if (lettered ? *text != (birth_first ? 's' : 'b') : !parted)
        return false;
    return *read_counts(text + lettered, birth_first ? &rule->survives : &rule->born) == '\0';
}

static asz_status refuse(const char *text, const char *plain) {
    for (int i = 0; i < ASZ_COUNT_OF(lacking_families); i++)
        if (fnmatch(lacking_families[i][0], plain, 0) == 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                            "'%.80s' is %s; only outer-totalistic rules such as B3/S23, with two states and "
                            "eight neighbours on the unbounded plane, are supported",
                            text, lacking_families[i][1]);
    if (isalpha_l((unsigned char)plain[0], asz_c_locale()) &&
        isalpha_l((unsigned char)plain[1], asz_c_locale()))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "'%.80s' is not a known rule's name, and rule tables are not supported; write the "
                        "rule like B3/S23",
                        text);
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "'%.80s' is not a rule; write it like B3/S23, with counts from 0 to 8",
                    text);
}

asz_status asz_life_rule_parse(const char *text, asz_life_rule *rule) {
    char plain[LONGEST_SPELLING + 1] = "";
    int length = 0;
    for (const char *c = text; *c != '\0' && length < LONGEST_SPELLING; c++)
        if (strchr(" \t'", *c) == NULL)
            plain[length++] = (char)(*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    const char *spelling = plain;
    for (int i = 0; i < ASZ_COUNT_OF(common_names); i++)
        if (strcmp(plain, common_names[i][0]) == 0)
            spelling = common_names[i][1];
    if (length == LONGEST_SPELLING || !read_both_halves(spelling, rule))
        return refuse(text, plain);
    if (rule->born & 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "'%.80s' has B0, which fills the empty plane and is not supported",
                        text);
    return ASZ_OK;
}

static char *write_half(char *next, char letter, uint32_t counts) {
    *next++ = letter;
    for (int n = 0; n <= MOST_NEIGHBOURS; n++)
        if (counts >> n & 1)
            *next++ = (char)('0' + n);
    return next;
}

const char *asz_life_rule_name(asz_life_rule rule, char name[ASZ_RULE_NAME_BYTES]) {
    *write_half(write_half(name, 'b', rule.born), 's', rule.survives) = '\0';
    return name;
}
