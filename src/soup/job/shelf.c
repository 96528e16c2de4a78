#include "soup/job/shelf.h"

#include <ctype.h>
#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/paths.h"
#include "soup/format/haul_parts.h"
#include "soup/plan.h"

enum { SEED_NAME_BYTES = 100 };

static const char *seed_in_name(const char *seed, char name[SEED_NAME_BYTES]) {
    (void)snprintf(name, SEED_NAME_BYTES, "%s", seed);
    for (char *at = name; *at != '\0'; at++)
        if (!isascii(*at) || (!isalnum(*at) && strchr("+-@", *at) == NULL))
            *at = '_';
    return name;
}

asz_status asz_life_shelf_open(asz_life_shelf *shelf, const asz_soup_job *job) {
    const char *output = job->output != NULL ? job->output : "";
    struct stat status;
    if (*asz_path_name(output) == '\0')
        ASZ_TRY(asz_path_format(&shelf->folder, "%s", output));
    else if (stat(output, &status) == 0 && S_ISDIR(status.st_mode))
        ASZ_TRY(asz_path_format(&shelf->folder, "%s/", output));
    else
        shelf->file = output;
    if (shelf->file != NULL)
        ASZ_TRY(asz_output_check(shelf->file));
    else if (access(*output != '\0' ? output : ".", R_OK | W_OK | X_OK) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot keep hauls in this folder: %m",
                        *output != '\0' ? output : ".");
    if (job->state != NULL || shelf->file != NULL)
        ASZ_TRY(asz_path_format(&shelf->state, "%s%s", job->state != NULL ? job->state : shelf->file,
                                job->state != NULL ? "" : ".state"));
    return asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU, .threads = 1}, &shelf->clerk);
}

static asz_status list_files(const char *folder, const char *pattern, asz_paths *found) {
    DIR *listing = opendir(*folder != '\0' ? folder : ".");
    if (listing == NULL)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot list the folder: %m", *folder != '\0' ? folder : ".");
    asz_status status = ASZ_OK;
    for (const struct dirent *entry; status == ASZ_OK && (entry = readdir(listing)) != NULL;)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            status = asz_paths_add(found, "%s%s", folder, entry->d_name);
    (void)closedir(listing);
    return status;
}

static bool has_other_range(const asz_life_state *saved, const asz_soup_search *search) {
    return (search->first != 0 || search->seed != NULL) && search->first != saved->haul.first;
}

/* Free the state in any case. */
static asz_status read_fitting(const char *path, const asz_soup_search *search, asz_life_state *saved) {
    ASZ_TRY(asz_life_state_read(path, saved));
    return asz_life_state_check(
        saved, path, &(asz_life_wish){search->rule, search->symmetry, search->seed, search->soups});
}

asz_status asz_life_shelf_read(const char *path, const asz_soup_search *search, asz_life_state *state) {
    asz_life_state saved;
    asz_status status = read_fitting(path, search, &saved);
    if (status == ASZ_OK && has_other_range(&saved, search))
        status = ASZ_FAIL(ASZ_BAD_INPUT,
                          "%s is from another search, whose first soup is %" PRId64 " and not %" PRId64, path,
                          saved.haul.first, search->first);
    if (status == ASZ_OK)
        *state = saved;
    else
        asz_life_state_free(&saved);
    return status;
}

/* Other ranges of the same search belong to jobs that share the folder, and are passed over. */
static asz_status choose_state(asz_life_shelf *shelf, const asz_paths *found, const asz_soup_search *search) {
    const char *chosen = NULL;
    asz_failure misfit = {0};
    for (int64_t i = 0; i < found->count; i++) {
        asz_life_state saved;
        const asz_status status = asz_failure_keep(&misfit, read_fitting(found->paths[i], search, &saved));
        const bool fits = status == ASZ_OK && !has_other_range(&saved, search);
        asz_life_state_free(&saved);
        if (status == ASZ_NO_MEMORY) /* it may be the one that was meant */
            return status;
        if (!fits)
            continue;
        if (chosen != NULL)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "both %s and %s could be resumed; choose with -s or --state",
                            chosen, found->paths[i]);
        chosen = found->paths[i];
    }
    if (chosen != NULL)
        return asz_path_format(&shelf->state, "%s", chosen);
    if (found->count > 1 && misfit.status != ASZ_OK)
        return ASZ_FAIL(misfit.status, "none of %" PRId64 " saved searches fits: %s", found->count,
                        misfit.message);
    return asz_failure_raise(&misfit);
}

asz_status asz_life_shelf_find_state(asz_life_shelf *shelf, const asz_soup_search *search) {
    asz_paths found = {0};
    asz_status status = list_files(shelf->folder, "soup.*.state", &found);
    if (status == ASZ_OK)
        status = choose_state(shelf, &found, search);
    asz_paths_free(&found);
    return status;
}

static asz_status name_state(asz_life_shelf *shelf, const asz_life_state *state) {
    char seed[SEED_NAME_BYTES], rule[ASZ_RULE_NAME_BYTES], first[32] = "";
    if (state->haul.first > 0)
        (void)snprintf(first, sizeof first, ".from%" PRId64, state->haul.first);
    return asz_path_format(&shelf->state, "%ssoup.%s.%s.%s%s.state", shelf->folder,
                           seed_in_name(state->first_seed, seed), asz_life_rule_name(state->haul.rule, rule),
                           state->haul.symmetry, first);
}

static bool are_one_place(const char *a, const char *b) {
    char folders[2][PATH_MAX];
    struct stat status[2];
    return strcmp(asz_path_name(a), asz_path_name(b)) == 0 && asz_path_folder(a, folders[0]) == ASZ_OK &&
           asz_path_folder(b, folders[1]) == ASZ_OK && stat(folders[0], &status[0]) == 0 &&
           stat(folders[1], &status[1]) == 0 && status[0].st_dev == status[1].st_dev &&
           status[0].st_ino == status[1].st_ino;
}

/* The lock is an output that is never committed. */
asz_status asz_life_shelf_claim(asz_life_shelf *shelf, const asz_life_state *state) {
    if (shelf->state == NULL)
        ASZ_TRY(name_state(shelf, state));
    const int stem =
        (int)(strlen(shelf->state) - (fnmatch("*.state", shelf->state, 0) == 0 ? strlen(".state") : 0));
    ASZ_TRY(asz_path_format(&shelf->unfinished, "%.*s.unfinished", stem, shelf->state));
    if (shelf->file != NULL &&
        (are_one_place(shelf->file, shelf->state) || are_one_place(shelf->file, shelf->unfinished)))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s cannot hold both the haul and the saved search", shelf->file);
    ASZ_TRY(asz_output_check(shelf->state));
    ASZ_TRY(asz_path_format(&shelf->lock_name, "%s.lock", shelf->state));
    return asz_outputs_open(&shelf->lock_name, 1, false, NULL, &shelf->lock);
}

static bool will_have_all_of(const asz_life_state *state, const asz_haul *old) {
    char rule[ASZ_RULE_NAME_BYTES];
    const asz_haul_origin *next = &state->haul;
    const asz_haul_root *root = old->roots;
    if (old->root_count != 1 || strcmp(root->seed, next->seed) != 0 ||
        strcmp(old->rule, asz_life_rule_name(next->rule, rule)) != 0 ||
        strcmp(old->symmetry, next->symmetry) != 0)
        return false;
    return root->range_count == 0 ||
           (root->ranges[0].first >= next->first &&
            root->ranges[root->range_count - 1].end - next->first <= state->soups_per_haul);
}

asz_status asz_life_shelf_check_file(const asz_life_shelf *shelf, const asz_life_state *state) {
    struct stat file;
    if (shelf->file == NULL || stat(shelf->file, &file) != 0 || file.st_size == 0)
        return ASZ_OK;
    asz_file_format format = ASZ_FORMAT_UNKNOWN;
    ASZ_TRY(asz_file_identify(shelf->file, &format));
    if (format != ASZ_FORMAT_HAUL)
        return ASZ_OK;
    asz_haul *old = NULL;
    asz_status status = asz_haul_read(shelf->file, &old);
    if (status == ASZ_BAD_INPUT)
        status = ASZ_FAIL(status, "%s; remove it, or name another file", asz_error_message());
    else if (status == ASZ_OK && !will_have_all_of(state, old))
        status =
            ASZ_FAIL(ASZ_BAD_ARGUMENT,
                     "%s is the haul of another run, with %" PRId64 " soups of %s/%s from the seed %.200s; "
                     "remove it, or name another file",
                     shelf->file, old->view.soups, old->rule, old->symmetry, old->view.seed);
    asz_haul_close(old);
    return status;
}

asz_status asz_life_shelf_save_state(const asz_life_shelf *shelf, const asz_life_state *state) {
    const asz_stopper *stopper = asz_thread_set_stopper(NULL);
    const asz_status status = asz_life_state_save(shelf->clerk, state, shelf->state);
    asz_thread_set_stopper(stopper);
    return status;
}

asz_status asz_life_shelf_save_unfinished(const asz_life_shelf *shelf, const asz_haul *haul) {
    const asz_stopper *stopper = asz_thread_set_stopper(NULL);
    const asz_status status = asz_haul_save(shelf->clerk, haul, shelf->unfinished);
    asz_thread_set_stopper(stopper);
    return status;
}

static bool holds_text(const char *path, const char *text) {
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return false;
    while (*text != '\0' && getc(file) == (unsigned char)*text)
        text++;
    const bool same = *text == '\0' && getc(file) == EOF;
    (void)fclose(file);
    return same;
}

static asz_status find_copy(const char *folder, const char *seed, const char *text, char **path) {
    char pattern[SEED_NAME_BYTES + sizeof "log.*..txt"];
    (void)snprintf(pattern, sizeof pattern, "log.*.%s.txt", seed);
    asz_paths found = {0};
    asz_status status = list_files(folder, pattern, &found);
    for (int64_t i = 0; status == ASZ_OK && *path == NULL && i < found.count; i++)
        if (holds_text(found.paths[i], text))
            status = asz_path_format(path, "%s", found.paths[i]);
    asz_paths_free(&found);
    return status;
}

/* While its partial file is ours, no other search can take the name. */
static asz_status save_if_free(char *path, const char *text, bool *taken) {
    asz_outputs *outputs = NULL;
    asz_status status = asz_outputs_open(&path, 1, true, NULL, &outputs);
    *taken = status != ASZ_OK || access(path, F_OK) == 0;
    if (!*taken)
        status = asz_outputs_write(outputs, 0, 0, text, (int64_t)strlen(text));
    if (!*taken && status == ASZ_OK)
        status = asz_outputs_commit(outputs);
    asz_outputs_close(outputs);
    return status;
}

static asz_status save_log(const char *folder, const char *seed, const char *text, char **path) {
    enum { MOST_FAILURES = 1000 }; /* each may be another search's that wants the same name */
    ASZ_TRY(find_copy(folder, seed, text, path));
    asz_status status = ASZ_OK;
    bool taken = *path == NULL;
    for (int64_t second = time(NULL), failures = 0; taken && failures < MOST_FAILURES; second++) {
        free(*path);
        ASZ_TRY(asz_path_format(path, "%slog.%" PRId64 ".%s.txt", folder, second, seed));
        status = save_if_free(*path, text, &taken);
        failures += status != ASZ_OK;
    }
    return status;
}

static asz_status save_haul(const asz_life_shelf *shelf, const asz_haul *haul, char **path) {
    if (shelf->file != NULL) {
        ASZ_TRY(asz_path_format(path, "%s", shelf->file));
        return asz_haul_save(shelf->clerk, haul, shelf->file);
    }
    char *text = NULL, seed[SEED_NAME_BYTES];
    ASZ_TRY(asz_haul_text(haul, &text));
    const asz_status status =
        save_log(shelf->folder, seed_in_name(asz_haul_view(haul)->seed, seed), text, path);
    free(text);
    return status;
}

asz_status asz_life_shelf_save_haul(const asz_life_shelf *shelf, const asz_haul *haul, char **path) {
    *path = NULL;
    const asz_stopper *stopper = asz_thread_set_stopper(NULL);
    const asz_status status = save_haul(shelf, haul, path);
    asz_thread_set_stopper(stopper);
    return status;
}

void asz_life_shelf_close(asz_life_shelf *shelf) {
    asz_outputs_close(shelf->lock);
    asz_context_close(shelf->clerk);
    free(shelf->folder);
    free(shelf->state);
    free(shelf->unfinished);
    free(shelf->lock_name);
}
