#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/sizes.h"

int asz_usable_cores(void) {
    cpu_set_t cores[ASZ_CORE_SETS];
    if (sched_getaffinity(0, sizeof cores, cores) != 0)
        return 1;
    return CPU_COUNT_S(sizeof cores, cores);
}

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The number after `label` at the start of a line of the file, or else `otherwise`. */
static int64_t read_number(const char *folder, const char *name, const char *label, int64_t otherwise) {
    FILE *file = open_in(folder, name);
    if (file == NULL)
        return otherwise;
    int64_t number = otherwise;
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        if (strncmp(line, label, strlen(label)) != 0)
            continue;
        char *end = NULL;
        const int64_t parsed = strtoll(line + strlen(label), &end, 10);
        if (end != line + strlen(label) && parsed >= 0)
            number = parsed;
        break;
    }
    (void)fclose(file);
    return number;
}

typedef struct {
    const char *marker; /* before the group's path in /proc/self/cgroup */
    const char *mount, *limit, *usage, *active_cache, *inactive_cache;
} cgroup_version;

static const cgroup_version cgroup_versions[] = {
    {"::", "/sys/fs/cgroup", "memory.max", "memory.current", "active_file ", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_active_file ", "total_inactive_file "},
};

static int64_t room_in_group(const cgroup_version *version, const char *folder) {
    const int64_t limit = read_number(folder, version->limit, "", ASZ_TOO_LARGE);
    if (limit == ASZ_TOO_LARGE)
        return limit;
    const int64_t cache = asz_size_add(read_number(folder, "memory.stat", version->active_cache, 0),
                                       read_number(folder, "memory.stat", version->inactive_cache, 0));
    const int64_t held = asz_max(read_number(folder, version->usage, "", 0) - cache, 0);
    return asz_max(limit - held, 0);
}

/* A limit may stand on any ancestor; batch systems put it on the job, above the step and the task. */
static int64_t room_in_ancestry(const cgroup_version *version, const char *root, const char *group) {
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s/", root, version->mount, group) >= (int)sizeof folder)
        return ASZ_TOO_LARGE;
    const char *top = folder + strlen(root) + strlen(version->mount);
    int64_t room = ASZ_TOO_LARGE;
    for (char *slash = strrchr(folder, '/'); slash != NULL && slash >= top; slash = strrchr(folder, '/')) {
        *slash = '\0';
        room = asz_min(room, room_in_group(version, folder));
    }
    return room;
}

static int64_t room_in_cgroups(const char *root) {
    int64_t room = ASZ_TOO_LARGE;
    FILE *file = open_in(root, "proc/self/cgroup");
    if (file == NULL)
        return room;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        const char *rest = line + strspn(line, "0123456789");
        for (int i = 0; i < ASZ_COUNT_OF(cgroup_versions); i++) {
            const cgroup_version *version = &cgroup_versions[i];
            if (strncmp(rest, version->marker, strlen(version->marker)) == 0)
                room = asz_min(room, room_in_ancestry(version, root, rest + strlen(version->marker)));
        }
    }
    (void)fclose(file);
    return room;
}

int64_t asz_free_host_memory(const char *root) {
    const int64_t unused_kib = asz_size_mul(sysconf(_SC_AVPHYS_PAGES), sysconf(_SC_PAGESIZE)) / ASZ_KIB;
    const int64_t available_kib = read_number(root, "proc/meminfo", "MemAvailable:", unused_kib);
    return asz_min(asz_size_mul(available_kib, ASZ_KIB), room_in_cgroups(root));
}
