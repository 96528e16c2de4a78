#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/plugin.h"
#include "base/sizes.h"
#include "synthesis/format/measurement_set/set.h"

static asz_plugin plugin;

static void load(void) {
    plugin = ASZ_PLUGIN_LOAD("libanysize-casacore.so", ASZ_CASACORE_SHIM);
}

asz_status asz_set_load_shim(asz_measurement_set *set) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    set->shim = plugin.table;
    if (set->shim == NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT,
                        "%s is a Measurement Set, which needs anysize built with casacore (casacore-dev): %s",
                        set->file.path, plugin.refusal);
    return ASZ_OK;
}

asz_status asz_set_check(const asz_measurement_set *set, const char *what, const char *message) {
    if (message == NULL)
        return ASZ_OK;
    /* One line, in which the set has the user's name for it, not a descriptor's. */
    static const char ALIAS[] = "/proc/self/fd/";
    asz_table_text line;
    size_t length = 0;
    while (*message != '\0' && length + 1 < sizeof line) {
        if (strncmp(message, ALIAS, strlen(ALIAS)) == 0) {
            message += strlen(ALIAS);
            message += strspn(message, "0123456789");
            length += (size_t)snprintf(line + length, sizeof line - length, "%s", set->file.path);
        } else {
            line[length++] = (char)((unsigned char)*message < ' ' ? ' ' : *message);
            message++;
        }
    }
    line[asz_min((int64_t)length, sizeof line - 1)] = '\0';
    if (strstr(line, "bad_alloc") != NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "%s: no memory to %s", set->file.path, what);
    if (strstr(line, "Data Manager class") != NULL || strstr(line, "Shared library") != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s needs a storage manager that this casacore lacks: %s",
                        set->file.path, line);
    /* The last comes of casacore's attempt to lengthen a file that it has opened for reading. */
    const bool short_file =
        strstr(line, "exceeds nr of buckets") != NULL ||
        strstr(line, "incorrect number of bytes read") != NULL ||
        (strstr(line, "FiledesIO::write") != NULL && strstr(line, "not writable") != NULL);
    return ASZ_FAIL(ASZ_BAD_INPUT, "%s%s: cannot %s: %s", set->file.path, short_file ? " is truncated" : "",
                    what, line);
}
