/* The option tables, as a completion for bash. */
#include "subcommands.h"

static void print_words(FILE *to, const asz_cli_syntax *syntax, const asz_cli_option *options, int count) {
    (void)fputs("words='", to);
    for (const asz_cli_option *option = options; option < options + count; option++)
        if (asz_cli_is_described(option))
            (void)fprintf(to, " %s%s", syntax->by_words ? "-" : "--", option->name);
    (void)fputs("' ;;\n", to);
}

void asz_cli_print_completion(void) {
    printf("# bash's completion for anysize %s, from `anysize --completion`.\n"
           "_anysize() {\n"
           "    local words\n"
           "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n"
           "    ' ') words='",
           asz_version());
    for (const asz_cli_option *option = asz_cli_own_options; option->name != NULL; option++)
        printf(" --%s", option->name);
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL; each++)
        printf(" %s", each->name);
    printf("' ;;\n");
    for (const asz_cli_subcommand *each = asz_cli_subcommands; each->name != NULL; each++) {
        if (each->mode != NULL) {
            printf("    '%s '*'%s '*) ", each->name, each->mode);
            asz_cli_describe(each, true, print_words, stdout);
        }
        printf("    '%s '*) ", each->name);
        asz_cli_describe(each, false, print_words, stdout);
    }
    printf("    esac\n"
           "    # With no reply, bash offers files.\n"
           "    COMPREPLY=()\n"
           "    if [[ $COMP_CWORD == 1 || $2 == -* ]]; then\n"
           "        mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n"
           "    fi\n"
           "}\n"
           "complete -o bashdefault -o default -F _anysize anysize\n");
}
