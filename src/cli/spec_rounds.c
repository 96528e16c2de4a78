/* Sharing stems among ranks. After each round, rank 0 prints what every team has to say, in the stems' order.
 */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "spec_run.h"

void asz_cli_spec_note_file(void *run, const char *path) {
    asz_cli_spec_run *self = run;
    asz_cli_written_files_add(&self->written, path);
    if (self->news.stream != NULL)
        (void)fprintf(self->news.stream, "f%zu %s", strlen(path), path);
}

static const char *own_name(const char *name, size_t *length) {
    const char *slash = strrchr(name, '/'), *own = slash != NULL ? slash + 1 : name;
    *length = asz_spec_stem_length(own);
    return own;
}

/* Their files may have one name, which is caught only if one was written in an earlier round. */
static bool may_clash(const char *first, const char *second) {
    size_t lengths[2];
    const char *const names[] = {own_name(first, &lengths[0]), own_name(second, &lengths[1])};
    const int longer = lengths[1] > lengths[0];
    const size_t common = lengths[!longer];
    return strncmp(names[0], names[1], common) == 0 && strchr("-.", names[longer][common]) != NULL;
}

int64_t asz_cli_stem_bytes(const char *name) {
    struct stat facts;
    if (strcmp(name, "-") == 0 ||
        (stat(name, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)))
        return -1;
    int64_t bytes = 0;
    char path[PATH_MAX];
    for (int number = 0;; number++) {
        (void)snprintf(path, sizeof path, "%.*s.%04d.raw", (int)asz_spec_stem_length(name), name, number);
        if (stat(path, &facts) != 0)
            return number == 0 && stat(name, &facts) == 0 ? facts.st_size : bytes;
        if (!S_ISREG(facts.st_mode))
            return -1;
        bytes += facts.st_size;
    }
}

static bool can_join(const char *const *names, int next) {
    const int64_t first = asz_cli_stem_bytes(names[0]), bytes = asz_cli_stem_bytes(names[next]);
    for (int i = 0; i < next; i++)
        if (may_clash(names[i], names[next]))
            return false;
    return first >= 0 && bytes >= 0 && llabs(bytes - first) <= first / 4;
}

/* Teams of one size take stems of about one size, so that none waits long for another. */
static int stems_at_once(const asz_cli_spec_run *run, const char *const *names, int count) {
    const int ranks = asz_ranks_count(asz_cli_ranks());
    if (run->options.destination != ASZ_CLI_TO_FILES || run->options.input.stem != NULL)
        return 1;
    int taken = 1;
    while (taken < count && taken < ranks && can_join(names, taken))
        taken++;
    while (ranks % taken != 0)
        taken--;
    return taken;
}

/* Rank 0 decides, since a file may grow while the others look. */
static asz_status plan_round(const asz_cli_spec_run *run, const char *const *names, int count, int *stems) {
    char own[16] = "", *all = NULL;
    if (asz_cli_leads())
        (void)snprintf(own, sizeof own, "%d", stems_at_once(run, names, count));
    const asz_status status = asz_ranks_join_texts(asz_cli_ranks(), own, &all);
    *stems = status == ASZ_OK ? (int)strtol(all, NULL, 10) : 1;
    free(all);
    return status;
}

/* News is a list of failures (x), of files (f LENGTH PATH), and of each product's rows (r ROWS ...). */
static void hear(asz_cli_spec_run *run, char *news) {
    while (*news != '\0') {
        const char kind = *news++;
        run->failed |= kind == 'x';
        for (int i = 0; kind == 'r' && i < run->options.request.product_count; i++)
            run->total_rows[i] += strtoll(news, &news, 10);
        if (kind == 'f') {
            const size_t length = strtoul(news, &news, 10);
            char *path = memmove(news, news + 1, length);
            path[length] = '\0';
            asz_cli_written_files_note(&run->written, path);
            news += length + 1;
        }
    }
}

static asz_status reduce_and_tell(asz_cli_spec_run *run, const char *name) {
    const bool has_news = asz_cli_memory_file_open(&run->news), speaks = asz_ranks_own(run->team) == 0;
    asz_cli_drop_held_output();
    const int exit_status = asz_cli_spec_reduce_stem(run, name);
    for (int i = 0; has_news && i < run->options.request.product_count; i++)
        (void)fprintf(run->news.stream, "%s %" PRId64, i > 0 ? "" : (exit_status != ASZ_EXIT_OK ? "xr" : "r"),
                      run->rows[i]);
    const char *own = asz_cli_memory_file_read(&run->news);
    run->written.incomplete |= own == NULL;
    char *all = NULL;
    asz_status status =
        asz_ranks_join_texts(asz_cli_ranks(), speaks && !run->written.incomplete ? own : "", &all);
    if (status == ASZ_OK) {
        hear(run, all);
        status = asz_cli_print_held_output(speaks);
    }
    asz_cli_memory_file_close(&run->news);
    free(all);
    return status;
}

asz_status asz_cli_spec_reduce_round(asz_cli_spec_run *run, const char *const *names, int count, int *done) {
    asz_ranks *world = asz_cli_ranks();
    asz_cli_session *session = &run->options.session;
    asz_status status = plan_round(run, names, count, done);
    const int team = (int)((int64_t)asz_ranks_own(world) * *done / asz_ranks_count(world));
    session->options.ranks = world;
    if (status == ASZ_OK && world != NULL)
        status = asz_cli_open_context(session);
    if (status == ASZ_OK)
        status = asz_ranks_split(world, team, &run->team);
    if (status != ASZ_OK)
        return status;
    const asz_observer own = asz_cli_observer(session), relay = asz_ranks_sum_progress(world, &own);
    run->observer = &relay;
    status = reduce_and_tell(run, names[team]);
    run->observer = NULL;
    asz_ranks_close(run->team);
    return status;
}
