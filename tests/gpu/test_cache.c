/* The disk cache by itself, in the present folder. */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/sizes.h"
#include "gpu/cache.h"
#include "support/scratch.h"

enum { IMAGE_BYTES = 1000 };

static asz_cache cache_here(int64_t limit) {
    return (asz_cache){.folder = "made/on demand", .limit = limit};
}

typedef struct {
    char key[32], image[IMAGE_BYTES];
} entry;

static entry entry_number(int number) {
    entry made = {0};
    (void)snprintf(made.key, sizeof made.key, "kernel %d", number);
    for (int i = 0; i < IMAGE_BYTES; i++)
        made.image[i] = (char)(number + 7 * i);
    return made;
}

static void store(const asz_cache *cache, int number) {
    entry made = entry_number(number);
    asz_cache_store(cache, (asz_bytes){made.key, sizeof made.key}, (asz_bytes){made.image, IMAGE_BYTES});
}

typedef enum { MISS, HIT, WRONG } outcome;

static outcome look_up(const asz_cache *cache, int number) {
    entry wanted = entry_number(number);
    asz_bytes image;
    if (!asz_cache_load(cache, (asz_bytes){wanted.key, sizeof wanted.key}, &image))
        return MISS;
    const bool right = image.size == IMAGE_BYTES && memcmp(image.data, wanted.image, IMAGE_BYTES) == 0;
    free(image.data);
    return right ? HIT : WRONG;
}

static glob_t files_in_cache(void) {
    glob_t found;
    assert_int_equal(glob("made/on demand/*/*", 0, NULL, &found), 0);
    return found;
}

static void any_damage_is_a_miss(void **state) {
    (void)state;
    const asz_cache cache = cache_here(ASZ_MIB);
    assert_int_equal(look_up(&cache, 1), MISS);
    store(&cache, 1);
    assert_int_equal(look_up(&cache, 2), MISS);
    glob_t found = files_in_cache();
    const int file = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
    const off_t size = lseek(file, 0, SEEK_END);
    for (off_t at = 0; at < size; at++) {
        assert_int_equal(look_up(&cache, 1), HIT);
        unsigned char byte = 0;
        assert_int_equal(pread(file, &byte, 1, at), 1);
        assert_int_equal(pwrite(file, &(unsigned char){byte ^ 1U << at % 8}, 1, at), 1);
        assert_int_equal(look_up(&cache, 1), MISS);
        assert_int_equal(pwrite(file, &byte, 1, at), 1);
    }
    for (off_t length = size + 1; length >= 0; length--) {
        assert_int_equal(ftruncate(file, length), 0);
        assert_int_equal(look_up(&cache, 1), length == size ? HIT : MISS);
    }
    close(file);
    assert_true(unlink(found.gl_pathv[0]) == 0 && mkfifo(found.gl_pathv[0], S_IRWXU) == 0);
    assert_int_equal(look_up(&cache, 1), MISS);
    store(&cache, 1);
    assert_int_equal(look_up(&cache, 1), HIT);
    globfree(&found);
}

static void a_folder_that_cannot_be_made_is_a_miss(void **state) {
    (void)state;
    assert_int_equal(close(creat("made", S_IRWXU)), 0);
    const asz_cache caches[] = {cache_here(ASZ_MIB), {.folder = "", .limit = ASZ_MIB}};
    for (int i = 0; i < ASZ_COUNT_OF(caches); i++) {
        store(&caches[i], 1);
        assert_int_equal(look_up(&caches[i], 1), MISS);
    }
    assert_int_equal(entries_in("."), 1);
}

static void make_all_older(void) {
    glob_t found = files_in_cache();
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat facts;
        assert_int_equal(stat(found.gl_pathv[i], &facts), 0);
        facts.st_mtim.tv_sec -= 10;
        assert_int_equal(
            utimensat(AT_FDCWD, found.gl_pathv[i], (struct timespec[]){facts.st_mtim, facts.st_mtim}, 0), 0);
    }
    globfree(&found);
}

static void stays_within_its_limit_and_keeps_what_is_used(void **state) {
    (void)state;
    const asz_cache cache = cache_here(64 * ASZ_KIB);
    store(&cache, 0);
    glob_t found = files_in_cache();
    char stranger[PATH_MAX];
    (void)snprintf(stranger, sizeof stranger, "%.*s/thesis.tex", (int)strlen("made/on demand/0"),
                   found.gl_pathv[0]);
    assert_int_equal(close(creat(stranger, S_IRWXU)), 0);
    globfree(&found);
    for (int number = 1; number < 300; number++) {
        make_all_older();
        assert_int_equal(look_up(&cache, 0), HIT);
        store(&cache, number);
        assert_int_equal(look_up(&cache, number), HIT);
    }
    found = files_in_cache();
    assert_in_range(found.gl_pathc, 32, cache.limit / IMAGE_BYTES);
    assert_int_equal(access(stranger, F_OK), 0);
    globfree(&found);
}

static void processes_share_it(void **state) {
    (void)state;
    enum { PROCESSES = 4, KEYS = 3 };
    const asz_cache cache = cache_here(ASZ_MIB);
    for (int process = 0; process < PROCESSES; process++) {
        if (fork() != 0)
            continue;
        /* Once an entry is there, others rewriting it must never make it vanish or tear. */
        for (int i = 0; i < 200; i++) {
            store(&cache, i % KEYS);
            for (int key = 0; key <= asz_min(i, KEYS - 1); key++)
                if (look_up(&cache, key) != HIT)
                    _Exit(1);
        }
        _Exit(0);
    }
    for (int process = 0; process < PROCESSES; process++) {
        int status = 1;
        assert_true(wait(&status) > 0 && status == 0);
    }
    glob_t found = files_in_cache();
    assert_int_equal(found.gl_pathc, KEYS);
    globfree(&found);
}

static void assert_located(const char *folder) {
    asz_cache cache;
    asz_cache_locate(&cache);
    assert_string_equal(cache.folder, folder);
}

static void follows_the_environment(void **state) {
    (void)state;
    setenv("ANYSIZE_CACHE_DIR", "/mine", 1);
    setenv("XDG_CACHE_HOME", "/caches", 1);
    setenv("HOME", "/home/me", 1);
    assert_located("/mine");
    setenv("ANYSIZE_CACHE_DIR", "", 1);
    assert_located("/caches/anysize");
    unsetenv("XDG_CACHE_HOME");
    assert_located("/home/me/.cache/anysize");
    unsetenv("HOME");
    assert_located("");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(any_damage_is_a_miss),
        SCRATCH_TEST(a_folder_that_cannot_be_made_is_a_miss),
        SCRATCH_TEST(stays_within_its_limit_and_keeps_what_is_used),
        SCRATCH_TEST(processes_share_it),
        cmocka_unit_test(follows_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
