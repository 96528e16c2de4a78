#include "nvrtc_log.h"

#include <ftw.h>
#include <limits.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WHOLE, FILE_NAME, LINE, COLUMN, SEVERITY, CAUSE, PARTS };

/* The walk over the folder passes nothing to its visitor. */
static _Thread_local struct {
    const char *file;
    long line;
    size_t folder_length;
    char *source;
} wanted;

/* The host compiler cannot quote a line that #line has renamed, so every file is read as it would read it. */
static int seek_line(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)place;
    FILE *file = kind == FTW_F ? fopen(path, "re") : NULL;
    if (file == NULL)
        return 0;
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s", path + wanted.folder_length + 1);
    char *text = NULL;
    size_t room = 0;
    for (long line = 1; wanted.source == NULL && getline(&text, &room, file) > 0; line++) {
        if (strncmp(text, "#line ", strlen("#line ")) == 0) {
            char *rest = NULL;
            line = strtol(text + strlen("#line "), &rest, 10) - 1;
            (void)sscanf(rest, " \"%255[^\"]", name);
        } else if (line == wanted.line && strcmp(name, wanted.file) == 0) {
            wanted.source = strndup(text, strcspn(text, "\n"));
        }
    }
    free(text);
    (void)fclose(file);
    return wanted.source != NULL;
}

static bool split_first_error(char *log, const char *fields[PARTS]) {
    regex_t pattern;
    regmatch_t parts[PARTS];
    if (regcomp(&pattern, "^([^ ].*):([0-9]+):([0-9]+): (fatal )?error: (.*)", REG_EXTENDED | REG_NEWLINE))
        return false;
    const bool found = regexec(&pattern, log, PARTS, parts, 0) == 0;
    regfree(&pattern);
    for (int i = FILE_NAME; found && i < PARTS; i++)
        if (i != SEVERITY) {
            fields[i] = log + parts[i].rm_so;
            log[parts[i].rm_eo] = '\0';
        }
    return found;
}

static void write_error(FILE *log, const char *folder, const char *name, const char *const fields[PARTS]) {
    wanted.file = fields[FILE_NAME] + (strncmp(fields[FILE_NAME], "./", 2) == 0 ? 2 : 0);
    wanted.line = strtol(fields[LINE], NULL, 10);
    wanted.folder_length = strlen(folder);
    wanted.source = NULL;
    (void)nftw(folder, seek_line, 8, FTW_PHYS);
    (void)fprintf(log, "%s(%ld): error: %s\n", strcmp(wanted.file, "kernel.c") == 0 ? name : wanted.file,
                  wanted.line, fields[CAUSE]);
    if (wanted.source != NULL)
        (void)fprintf(log, "  %s\n  %*s\n", wanted.source, (int)strtol(fields[COLUMN], NULL, 10), "^");
    free(wanted.source);
}

void simgpu_rewrite_log(const char *folder, const char *name) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/log", folder);
    FILE *log = fopen(path, "r+e");
    if (log == NULL)
        return;
    char *text = NULL;
    size_t room = 0;
    const char *fields[PARTS] = {0};
    if (getdelim(&text, &room, '\0', log) > 0 && split_first_error(text, fields))
        log = freopen(path, "we", log);
    if (log != NULL && fields[CAUSE] != NULL)
        write_error(log, folder, name, fields);
    free(text);
    if (log != NULL)
        (void)fclose(log);
}
