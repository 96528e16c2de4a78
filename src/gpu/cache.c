/* An entry is FOLDER/X/HASH.kernel, where X is the hash's first digit. It holds its whole key, so a clash of
 * hashes is only a miss, and a checksum, so that damage is too. Each of the 16 subfolders is trimmed to its
 * share of the limit, which keeps a store quick however full the cache is. */
#include "gpu/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/file_io.h"
#include "base/hash.h"
#include "base/paths.h"
#include "base/sizes.h"

#define DEFAULT_LIMIT (512 * ASZ_MIB)
enum { SUBFOLDERS = 16, PATH_BYTES = ASZ_PATH_BYTES + 64 };

/* The key and then the image follow it. */
typedef struct {
    uint64_t key_size, image_size, image_hash;
} entry_head;

static uint64_t hash_of(asz_bytes bytes) {
    return asz_hash_bytes(bytes.data, bytes.size);
}

static bool locate_under(asz_cache *cache, const char *variable, const char *rest) {
    const char *root = getenv(variable);
    if (root == NULL || root[0] == '\0')
        return false;
    if (snprintf(cache->folder, sizeof cache->folder, "%s%s", root, rest) >= (int)sizeof cache->folder)
        cache->folder[0] = '\0';
    return true;
}

void asz_cache_locate(asz_cache *cache) {
    cache->limit = DEFAULT_LIMIT;
    if (!locate_under(cache, "ANYSIZE_CACHE_DIR", "") && !locate_under(cache, "XDG_CACHE_HOME", "/anysize") &&
        !locate_under(cache, "HOME", "/.cache/anysize"))
        cache->folder[0] = '\0';
}

static bool name_entry(const asz_cache *cache, asz_bytes key, char path[PATH_BYTES]) {
    const uint64_t hash = hash_of(key);
    (void)snprintf(path, PATH_BYTES, "%s/%x/%016" PRIx64 ".kernel", cache->folder, (unsigned)(hash >> 60),
                   hash);
    return cache->folder[0] != '\0';
}

static bool read_entry(int file, int64_t limit, asz_bytes key, asz_bytes *image) {
    struct stat facts;
    entry_head head;
    if (fstat(file, &facts) != 0 || facts.st_size > limit || facts.st_size <= (off_t)(sizeof head + key.size))
        return false;
    image->size = (size_t)facts.st_size - sizeof head - key.size;
    image->data = malloc(image->size);
    char *stored_key = malloc(key.size);
    const struct iovec parts[] = {{&head, sizeof head}, {stored_key, key.size}, {image->data, image->size}};
    const bool sound = image->data != NULL && stored_key != NULL &&
                       readv(file, parts, ASZ_COUNT_OF(parts)) == facts.st_size &&
                       head.key_size == key.size && head.image_size == image->size &&
                       memcmp(stored_key, key.data, key.size) == 0 && head.image_hash == hash_of(*image);
    free(stored_key);
    return sound;
}

bool asz_cache_load(const asz_cache *cache, asz_bytes key, asz_bytes *image) {
    *image = (asz_bytes){0};
    char path[PATH_BYTES];
    const int file = name_entry(cache, key, path) ? asz_open_to_read(path) : -1;
    if (file < 0)
        return false;
    const bool hit = read_entry(file, cache->limit, key, image);
    if (hit) {
        (void)futimens(file, NULL);
    } else {
        free(image->data);
        *image = (asz_bytes){0};
    }
    (void)close(file);
    return hit;
}

typedef struct {
    int64_t bytes;
    struct timespec oldest_use;
    char oldest[NAME_MAX + 1];
} census;

static bool is_earlier(struct timespec a, struct timespec b) {
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* Counts entries, and what killed writers left of theirs, but no file of anybody else's. */
static census take_census(DIR *folder) {
    census found = {0};
    rewinddir(folder);
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        struct stat facts;
        if (strspn(entry->d_name, "0123456789abcdef") != 16 ||
            fnmatch(".kernel*", entry->d_name + 16, 0) != 0 ||
            fstatat(dirfd(folder), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(facts.st_mode))
            continue;
        if (found.oldest[0] == '\0' || is_earlier(facts.st_mtim, found.oldest_use)) {
            found.oldest_use = facts.st_mtim;
            (void)snprintf(found.oldest, sizeof found.oldest, "%s", entry->d_name);
        }
        found.bytes = asz_size_add(found.bytes, facts.st_size);
    }
    return found;
}

static void trim(const char *path, int64_t limit) {
    DIR *folder = opendir(path);
    if (folder == NULL)
        return;
    census found = take_census(folder);
    while (found.bytes > limit && unlinkat(dirfd(folder), found.oldest, 0) == 0)
        found = take_census(folder);
    (void)closedir(folder);
}

void asz_cache_store(const asz_cache *cache, asz_bytes key, asz_bytes image) {
    char path[PATH_BYTES];
    if (!name_entry(cache, key, path))
        return;
    asz_path_make_private_folders(path); /* since what is in them gets run */
    char draft[PATH_BYTES + 8];
    (void)snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    entry_head head = {key.size, image.size, hash_of(image)};
    const struct iovec parts[] = {{&head, sizeof head}, {key.data, key.size}, {image.data, image.size}};
    const bool whole =
        writev(file, parts, ASZ_COUNT_OF(parts)) == (ssize_t)(sizeof head + key.size + image.size);
    if (close(file) != 0 || !whole || rename(draft, path) != 0)
        (void)unlink(draft);
    *strrchr(path, '/') = '\0';
    trim(path, cache->limit / SUBFOLDERS);
}
