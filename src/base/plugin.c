#include "base/plugin.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/sizes.h"

static bool find(const char *file, char path[PATH_MAX]) {
    static const char *const places[] = {"", "../lib/"};
    Dl_info unused;
    struct link_map *object = NULL;
    char own[PATH_MAX], folder[PATH_MAX];
    if (dladdr1((const void *)places, &unused, (void **)&object, RTLD_DL_LINKMAP) == 0 ||
        realpath(object->l_name[0] != '\0' ? object->l_name : "/proc/self/exe", own) == NULL ||
        asz_path_folder(own, folder) != ASZ_OK)
        return false;
    for (int i = 0; i < ASZ_COUNT_OF(places); i++)
        if (snprintf(path, PATH_MAX, "%s%s%s", folder, places[i], file) < PATH_MAX && access(path, F_OK) == 0)
            return true;
    return false;
}

asz_plugin asz_plugin_load(const char *file, const char *table) {
    char path[PATH_MAX];
    void *library = dlopen(find(file, path) ? path : file, RTLD_LAZY | RTLD_LOCAL);
    asz_plugin plugin = {library != NULL ? dlsym(library, table) : NULL};
    if (plugin.table == NULL)
        (void)snprintf(plugin.refusal, sizeof plugin.refusal, "%s", dlerror());
    return plugin;
}
