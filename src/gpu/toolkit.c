#include "gpu/toolkit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anysize/anysize.h"
#include "base/sizes.h"

static bool visit_root(asz_folder_visit *visit, void *user, const char *root) {
    static const char *const subfolders[] = {"lib64", "lib"};
    if (root == NULL || root[0] == '\0')
        return false;
    for (int i = 0; i < ASZ_COUNT_OF(subfolders); i++) {
        char folder[ASZ_PATH_BYTES];
        if (snprintf(folder, sizeof folder, "%s/%s/", root, subfolders[i]) < (int)sizeof folder &&
            visit(user, folder))
            return true;
    }
    return false;
}

static bool visit_list(asz_folder_visit *visit, void *user, const char *list) {
    while (list != NULL && *list != '\0') {
        const int length = (int)strcspn(list, ":");
        char folder[ASZ_PATH_BYTES];
        if (length > 0 && snprintf(folder, sizeof folder, "%.*s/", length, list) < (int)sizeof folder &&
            visit(user, folder))
            return true;
        list += length + (list[length] == ':');
    }
    return false;
}

/* The list comes first, since a framework in the same process needs the wheels' versions, and would get
 * whichever is already loaded. */
bool asz_toolkit_search(asz_folder_visit *visit, void *user) {
    return visit_list(visit, user, getenv("ANYSIZE_CUDA_LIBRARIES")) || visit(user, "") ||
           visit_root(visit, user, getenv("CUDA_HOME")) || visit_root(visit, user, getenv("CUDA_PATH")) ||
           visit_root(visit, user, "/usr/local/cuda");
}

void *asz_toolkit_open(const char *folder, const char *name, int major, int minor) {
    char path[ASZ_PATH_BYTES];
    const int length = minor < 0 ? snprintf(path, sizeof path, "%s%s.so.%d", folder, name, major)
                                 : snprintf(path, sizeof path, "%s%s.so.%d.%d", folder, name, major, minor);
    return length < (int)sizeof path ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
}
