#include "option_words.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* `typed` ends at its end or at an equals sign. */
static bool spells(const char *typed, const char *name) {
    for (;; typed++, name++) {
        typed += strspn(typed, "-");
        name += strspn(name, "-");
        if (*name == '\0' || *typed != *name)
            return *name == '\0' && (*typed == '\0' || *typed == '=');
    }
}

static const asz_cli_option *find(const asz_cli_vocabulary *vocabulary, const char *typed) {
    for (int i = 0; i < vocabulary->count && *typed == '-'; i++) {
        const asz_cli_option *option = &vocabulary->options[i];
        if (spells(typed, option->name) ||
            (option->letter != 0 && spells(typed, (char[]){option->letter, 0})))
            return option;
    }
    return NULL;
}

static int count_values(const asz_cli_option *option, const char *first) {
    int count = option->value != NULL;
    for (const char *at = option->value; at != NULL && *at != '\0'; at++)
        count += *at == ' ';
    return count + (option->extended != NULL && first != NULL && strcasecmp(first, option->extended) == 0);
}

static int read_values(const asz_cli_option *option, const char *first, char *const *others, int count) {
    char joined[ASZ_PATH_BYTES];
    size_t length = (size_t)snprintf(joined, sizeof joined, "%s", count > 0 ? first : "");
    for (int i = 1; i < count && length < sizeof joined; i++)
        length += (size_t)snprintf(joined + length, sizeof joined - length, " %s", others[i - 1]);
    if (count > 1 && length >= sizeof joined)
        return ASZ_CLI_MISUSE("the values of -%s are too long", option->name);
    const char *needed = option->read(count == 1 ? first : joined, option->target);
    if (needed == asz_cli_needs_memory)
        return ASZ_CLI_FAIL("no memory for the value of -%s", option->name);
    return needed == NULL ? ASZ_EXIT_OK
                          : ASZ_CLI_MISUSE("-%s needs %s, not '%s'", option->name, needed, joined);
}

/* Moves `*next` past the option and its values. The arguments end with null. */
static int take_option(const asz_cli_vocabulary *vocabulary, char ***next) {
    const char *typed = *(*next)++, *equals = strchr(typed, '=');
    const asz_cli_option *option = find(vocabulary, typed);
    if (option == NULL)
        return ASZ_CLI_MISUSE("%s is not one of the options that `anysize %s --help` lists", typed,
                              vocabulary->subcommand);
    if (option->read == NULL)
        return ASZ_CLI_MISUSE("-%s is refused: anysize %s has no %s", option->name, vocabulary->subcommand,
                              option->help);
    const char *first = equals != NULL ? equals + 1 : **next;
    const int count = count_values(option, first);
    if (count == 0 && equals != NULL)
        return ASZ_CLI_MISUSE("-%s takes no value", option->name);
    char *const *others = *next + (equals == NULL && count > 0);
    /* An empty variable in a script must not make the next option a value. */
    for (int i = equals != NULL; i < count; i++, ++*next)
        if (**next == NULL || find(vocabulary, **next) != NULL)
            return count == 1 ? ASZ_CLI_MISUSE("-%s needs a value", option->name)
                              : ASZ_CLI_MISUSE("-%s needs %d values", option->name, count);
    return read_values(option, first, others, count);
}

int asz_cli_parse_words(const asz_cli_vocabulary *vocabulary, char **argv, int *operands) {
    bool ended = false;
    int status = ASZ_EXIT_OK;
    for (char **next = argv + 1; *next != NULL && status == ASZ_EXIT_OK;) {
        if (ended || **next != '-') {
            argv[++*operands] = *next++;
        } else if (strcmp(*next, "--") == 0) {
            ended = true;
            next++;
        } else {
            status = take_option(vocabulary, &next);
        }
    }
    return status;
}
