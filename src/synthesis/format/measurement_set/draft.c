#include "synthesis/format/measurement_set/draft.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

static const char DRAFT[] = "MODEL_DATA.partial", DESCRIPTION[] = "table.dat", LOCK[] = "table.lock",
                  MANAGER[] = "table.f";
static const char KEPT[] = "table.kept";
/* The lock file lists who waits for it, and then has a summary of the table, which may be left out. */
enum { WAITING_LIST_BYTES = 260 };

static asz_status failed(const asz_set_draft *draft) {
    return ASZ_FAIL(ASZ_IO_ERROR, "cannot write MODEL_DATA in %s: %s", draft->name, strerror(errno));
}

static void close_quietly(int descriptor) {
    const int error = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = error;
}

static bool begins(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

typedef bool file_action(const asz_set_draft *draft, const char *name, const void *user);

/* These functions return false with errno set. */
static bool for_each_file(const asz_set_draft *draft, int folder, file_action *action, const void *user) {
    const int descriptor = openat(folder, ".", O_RDONLY | O_CLOEXEC);
    DIR *list = fdopendir(descriptor);
    if (list == NULL) {
        close_quietly(descriptor);
        return false;
    }
    bool good = true;
    for (const struct dirent *entry; good && (entry = readdir(list)) != NULL;)
        good = !begins(entry->d_name, "table.") || action(draft, entry->d_name, user);
    const int error = errno;
    closedir(list);
    errno = error;
    return good;
}

static bool remove_file(const asz_set_draft *draft, const char *name, const void *user) {
    (void)user;
    return unlinkat(draft->folder, name, 0) == 0;
}

static bool copy_file(const asz_set_draft *draft, const char *name) {
    const int from = openat(draft->set, name, O_RDONLY | O_CLOEXEC);
    const int to = from < 0 ? -1 : openat(draft->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(to, from, NULL, 1 << 30);
    close_quietly(from);
    close_quietly(to);
    return sent == 0;
}

static bool mirror_file(const asz_set_draft *draft, const char *name, const void *header) {
    const bool bulk = begins(name, MANAGER) || begins(name, "table.mf");
    const char *rest = header != NULL && begins(name, header) ? name + strlen(header) : NULL;
    if (!bulk || (rest != NULL && (*rest == '\0' || strcmp(rest, "i") == 0)))
        return copy_file(draft, name);
    char target[NAME_MAX + 4];
    (void)snprintf(target, sizeof target, "../%s", name);
    return symlinkat(target, draft->folder, name) == 0;
}

/* With the description's permissions, for a set that a group shares. */
static bool move_file(const asz_set_draft *draft, const char *name, const char *to, bool durable) {
    struct stat description;
    const int descriptor = openat(draft->folder, name, O_RDONLY | O_CLOEXEC);
    const bool ready = descriptor >= 0 && fstatat(draft->set, DESCRIPTION, &description, 0) == 0 &&
                       fchmod(descriptor, description.st_mode & 0666) == 0 &&
                       (!durable || fsync(descriptor) == 0);
    close_quietly(descriptor);
    return ready && renameat(draft->folder, name, draft->set, to) == 0;
}

/* A manager's header is table.fN, and its other files go on from that name. */
static bool move_manager_file(const asz_set_draft *draft, const char *name, const void *headers) {
    const size_t stem = strlen(MANAGER);
    if (!begins(name, MANAGER))
        return true;
    struct stat file;
    const bool header = name[stem + strspn(name + stem, "0123456789")] == '\0';
    if (header != *(const bool *)headers)
        return true;
    return fstatat(draft->folder, name, &file, AT_SYMLINK_NOFOLLOW) == 0 &&
           (!S_ISREG(file.st_mode) || move_file(draft, name, name, header));
}

/* It tells programs that have the set open to read it afresh. */
static bool copy_summary(const asz_set_draft *draft) {
    char summary[16384];
    const int descriptor = openat(draft->folder, LOCK, O_RDONLY | O_CLOEXEC);
    const ssize_t bytes =
        descriptor < 0 ? -1 : pread(descriptor, summary, sizeof summary, WAITING_LIST_BYTES);
    close_quietly(descriptor);
    return bytes >= 0 && pwrite(draft->lock, summary, (size_t)bytes, WAITING_LIST_BYTES) == bytes;
}

static asz_status take_lock(asz_set_draft *draft) {
    struct stat description;
    if (fstatat(draft->set, DESCRIPTION, &description, 0) != 0)
        return failed(draft);
    if ((description.st_mode & 0222) == 0 || faccessat(draft->set, DESCRIPTION, W_OK, AT_EACCESS) != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot write MODEL_DATA in %s, which is read-only", draft->name);
    draft->lock = openat(draft->set, LOCK, O_RDWR | O_CREAT | O_CLOEXEC, description.st_mode & 0666);
    if (draft->lock < 0)
        return failed(draft);
    /* The kind that belongs to a descriptor, since readers in this process open and close the file too. Like
     * casacore, do without it on a file system that has no locks. */
    const struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    if (fcntl(draft->lock, F_OFD_SETLK, &first_byte) != 0 && (errno == EAGAIN || errno == EACCES))
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot write MODEL_DATA in %s, which another program has locked",
                        draft->name);
    return ASZ_OK;
}

asz_status asz_set_draft_open(const char *name, const char *folder, asz_set_draft *draft) {
    *draft = (asz_set_draft){name, open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC), -1, -1};
    if (draft->set < 0)
        return failed(draft);
    ASZ_TRY(take_lock(draft));
    if (mkdirat(draft->set, DRAFT, 0777) != 0 && errno != EEXIST)
        return failed(draft);
    draft->folder = openat(draft->set, DRAFT, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    /* casacore would expand a $ or a ~ in the set's own path. */
    (void)snprintf(draft->path, sizeof draft->path, "/proc/self/fd/%d/%s", draft->set, DRAFT);
    return draft->folder >= 0 && for_each_file(draft, draft->folder, remove_file, NULL) ? ASZ_OK
                                                                                        : failed(draft);
}

asz_status asz_set_draft_fill(const asz_set_draft *draft, const char *header) {
    return for_each_file(draft, draft->set, mirror_file, header) ? ASZ_OK : failed(draft);
}

asz_status asz_set_draft_check_alone(const asz_set_draft *draft) {
    struct flock in_use = {.l_type = F_WRLCK, .l_start = 1, .l_len = 1};
    if (fcntl(draft->lock, F_OFD_GETLK, &in_use) == 0 && in_use.l_type != F_UNLCK)
        return ASZ_FAIL(ASZ_IO_ERROR, "cannot write MODEL_DATA in %s, which another program has open",
                        draft->name);
    return ASZ_OK;
}

/* By taking the room for a moment, so that a quota counts too. */
asz_status asz_set_draft_check_room(const asz_set_draft *draft) {
    static const char probe[] = "table.room";
    enum { HEADERS_BYTES = 64 << 10 };
    struct stat description;
    if (fstatat(draft->set, DESCRIPTION, &description, 0) != 0)
        return failed(draft);
    const int file = openat(draft->folder, probe, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return failed(draft);
    const int error = posix_fallocate(file, 0, 2 * description.st_size + HEADERS_BYTES);
    (void)close(file);
    (void)unlinkat(draft->folder, probe, 0);
    errno = error;
    return error == 0 ? ASZ_OK : failed(draft);
}

asz_status asz_set_draft_keep_description(const asz_set_draft *draft) {
    return renameat(draft->folder, DESCRIPTION, draft->folder, KEPT) == 0 ? ASZ_OK : failed(draft);
}

asz_status asz_set_draft_commit(const asz_set_draft *draft, bool new_description) {
    bool good = for_each_file(draft, draft->folder, move_manager_file, &(bool){false}) &&
                for_each_file(draft, draft->folder, move_manager_file, &(bool){true});
    if (good && new_description)
        good = move_file(draft, KEPT, DESCRIPTION, true) && ftruncate(draft->lock, WAITING_LIST_BYTES) == 0 &&
               move_file(draft, DESCRIPTION, DESCRIPTION, true);
    return good && copy_summary(draft) ? ASZ_OK : failed(draft);
}

void asz_set_draft_close(asz_set_draft *draft) {
    if (draft->folder >= 0 && for_each_file(draft, draft->folder, remove_file, NULL))
        unlinkat(draft->set, DRAFT, AT_REMOVEDIR);
    close_quietly(draft->folder);
    close_quietly(draft->lock);
    close_quietly(draft->set);
}
