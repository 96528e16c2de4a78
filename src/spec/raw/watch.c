/* Neither way is enough alone: /proc hides other users' programs, and inotify misses what came before it. */
#include "spec/raw/watch.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

struct asz_raw_watch {
    int events, watched;
    bool written_since_close;
};

asz_status asz_raw_watch_open(asz_raw_watch **watch) {
    *watch = malloc(sizeof **watch);
    if (*watch == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to follow the recording");
    **watch = (asz_raw_watch){.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .watched = -1};
    return ASZ_OK;
}

void asz_raw_watch_close(asz_raw_watch *watch) {
    if (watch != NULL && watch->events >= 0)
        (void)close(watch->events);
    free(watch);
}

/* Those of a file carry no name, so all are of one size. */
static void take_events(asz_raw_watch *watch) {
    for (struct inotify_event event; read(watch->events, &event, sizeof event) == sizeof event;)
        if (event.wd == watch->watched || (event.mask & IN_Q_OVERFLOW) != 0)
            watch->written_since_close = (event.mask & IN_MODIFY) != 0;
}

void asz_raw_watch_file(asz_raw_watch *watch, const char *path) {
    (void)inotify_rm_watch(watch->events, watch->watched);
    take_events(watch);
    watch->watched = inotify_add_watch(watch->events, path, IN_MODIFY | IN_CLOSE_WRITE);
    watch->written_since_close = false;
}

/* A descriptor's link has the permissions with which it was opened. */
static bool is_open_for_writing(const char *path) {
    char wanted[PATH_MAX], target[PATH_MAX];
    glob_t links;
    if (path == NULL || realpath(path, wanted) == NULL ||
        glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links) != 0)
        return false;
    const size_t length = strlen(wanted);
    bool found = false;
    for (size_t i = 0; i < links.gl_pathc && !found; i++) {
        struct stat status;
        found = readlink(links.gl_pathv[i], target, sizeof target) == (ssize_t)length &&
                memcmp(target, wanted, length) == 0 && lstat(links.gl_pathv[i], &status) == 0 &&
                (status.st_mode & S_IWUSR) != 0;
    }
    globfree(&links);
    return found;
}

bool asz_raw_watch_sees_writer(asz_raw_watch *watch, const char *path, const char *next) {
    take_events(watch);
    return watch->written_since_close || is_open_for_writing(path) || is_open_for_writing(next);
}
