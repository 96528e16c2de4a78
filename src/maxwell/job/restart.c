#include "maxwell/job/restart.h"

#include <inttypes.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file_io.h"
#include "base/sizes.h"
#include "maxwell/job/checksum.h"
#include "ranks/outputs.h"

enum { VERSION = 3, CHUNK_BYTES = 1 << 15 };
static const char magic[16] = "anysize maxwell\n";

typedef struct {
    char magic[16];
    int64_t version, step, bytes;
    asz_mx_fingerprint fingerprint;
    uint64_t body_checksum, checksum;
} header;

typedef struct {
    char name[120]; /* cut short, if need be */
    int64_t bytes;
} section;

static uint64_t checksum_of(const header *head) {
    return asz_mx_checksum(head, offsetof(header, checksum), 0);
}

static section section_of(const char *name, int64_t bytes) {
    section self = {.bytes = bytes};
    memcpy(self.name, name, strnlen(name, sizeof self.name));
    return self;
}

typedef struct {
    asz_ranks *ranks;
    asz_outputs *outputs;
    int64_t offset;
    uint64_t checksum;
} writer;

static asz_status write_piece(void *user, void *data, int64_t bytes) {
    writer *self = user;
    self->checksum += asz_mx_checksum(data, bytes, self->offset);
    self->offset += bytes;
    return asz_outputs_write(self->outputs, 0, self->offset - bytes, data, bytes);
}

static asz_status leave_piece(void *user, int64_t bytes) {
    ((writer *)user)->offset += bytes;
    return ASZ_OK;
}

static asz_status write_section(void *user, const char *name, int64_t bytes) {
    section next = section_of(name, bytes);
    return asz_ranks_leads(((writer *)user)->ranks) ? write_piece(user, &next, sizeof next)
                                                    : leave_piece(user, sizeof next);
}

static asz_status write_all(writer *self, asz_mx_engine *engine, const asz_mx_fingerprint *fingerprint) {
    ASZ_TRY(asz_mx_engine_save(engine, &(asz_mx_archive){write_section, write_piece, self, leave_piece}));
    ASZ_TRY(asz_ranks_flush_outputs(self->ranks, self->outputs));
    ASZ_TRY(asz_ranks_reduce(self->ranks, ASZ_SUM_INTEGERS, &self->checksum, 1, 0));
    if (!asz_ranks_leads(self->ranks))
        return ASZ_OK;
    header head = {.version = VERSION,
                   .step = asz_mx_engine_step(engine),
                   .bytes = self->offset,
                   .fingerprint = *fingerprint,
                   .body_checksum = self->checksum};
    memcpy(head.magic, magic, sizeof magic);
    head.checksum = checksum_of(&head);
    ASZ_TRY(asz_outputs_write(self->outputs, 0, 0, &head, sizeof head));
    return asz_outputs_commit(self->outputs);
}

asz_status asz_mx_restart_save(asz_mx_engine *engine, const asz_mx_fingerprint *fingerprint,
                               const char *path) {
    char *const paths[] = {(char *)path};
    writer self = {asz_mx_engine_ranks(engine), .offset = sizeof(header)};
    asz_status status = asz_ranks_open_outputs(self.ranks, paths, 1, true, NULL, &self.outputs);
    if (status == ASZ_OK)
        status = write_all(&self, engine, fingerprint);
    asz_outputs_close(self.outputs);
    return status == ASZ_OK ? asz_ranks_meet(self.ranks) : status;
}

static asz_status fail_to_read(const asz_mx_restart *self) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot read: %m", self->path);
}

static asz_status fail_as_damaged(const asz_mx_restart *self) {
    return ASZ_FAIL(ASZ_BAD_INPUT, "%s is damaged: its checksum does not match", self->path);
}

static asz_status read_piece(void *user, void *data, int64_t bytes) {
    const asz_mx_restart *self = user;
    if (fread(data, 1, (size_t)bytes, self->file) == (size_t)bytes)
        return ASZ_OK;
    return ferror(self->file) ? fail_to_read(self) : ASZ_FAIL(ASZ_BAD_INPUT, "%s is cut short", self->path);
}

static asz_status skip_piece(void *user, int64_t bytes) {
    const asz_mx_restart *self = user;
    return fseeko(self->file, bytes, SEEK_CUR) == 0 ? ASZ_OK : fail_to_read(self);
}

static asz_status read_section(void *user, const char *name, int64_t bytes) {
    const asz_mx_restart *self = user;
    section found;
    const section expected = section_of(name, bytes);
    ASZ_TRY(read_piece(user, &found, sizeof found));
    return memcmp(&found, &expected, sizeof found) == 0
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_INPUT, "%s lacks the array '%s' that this run needs", self->path, name);
}

/* A pipe must not make it wait. */
static asz_status open_file(asz_mx_restart *self) {
    const int descriptor = asz_open_to_read(self->path);
    struct stat facts;
    if (descriptor >= 0 && (self->file = fdopen(descriptor, "r")) == NULL)
        (void)close(descriptor);
    if (self->file == NULL || fstat(descriptor, &facts) != 0)
        return fail_to_read(self);
    self->bytes = facts.st_size;
    return S_ISREG(facts.st_mode) ? ASZ_OK : ASZ_FAIL(ASZ_BAD_INPUT, "%s is not a plain file", self->path);
}

static asz_status read_header(asz_mx_restart *self, header *head) {
    const int64_t present = asz_min(self->bytes, sizeof *head);
    ASZ_TRY(read_piece(self, head, present));
    if (memcmp(head->magic, magic, (size_t)asz_min(present, sizeof magic)) != 0)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is not a restart file of anysize maxwell", self->path);
    if (present < (int64_t)sizeof *head)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is cut short, within its header", self->path);
    if (head->version != VERSION)
        return ASZ_FAIL(
            ASZ_BAD_INPUT, "%s is of format version %" PRId64 ", from %s anysize; this one reads version %d",
            self->path, head->version, head->version > VERSION ? "a later" : "an earlier", VERSION);
    if (head->checksum != checksum_of(head) || head->step < 0)
        return fail_as_damaged(self);
    if (self->bytes != head->bytes)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s is %s: it has %" PRId64 " bytes in place of %" PRId64, self->path,
                        self->bytes < head->bytes ? "cut short" : "damaged", self->bytes, head->bytes);
    return ASZ_OK;
}

static asz_status check_body(asz_mx_restart *self, const header *head, const asz_context *context) {
    asz_ranks *ranks = asz_context_ranks(context);
    const int64_t words = (self->bytes - (int64_t)sizeof *head) / ASZ_MX_WORD_BYTES;
    int64_t ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = (int64_t)sizeof *head +
                  ASZ_MX_WORD_BYTES * asz_part_start(words, asz_ranks_count(ranks), asz_ranks_own(ranks) + i);
    ASZ_TRY(skip_piece(self, ends[0] - (int64_t)sizeof *head));
    uint64_t checksum = 0;
    char chunk[CHUNK_BYTES];
    for (int64_t at = ends[0]; at < ends[1]; at += CHUNK_BYTES) {
        ASZ_TRY(asz_pool_check(asz_context_pool(context)));
        ASZ_TRY(read_piece(self, chunk, asz_min(ends[1] - at, CHUNK_BYTES)));
        checksum += asz_mx_checksum(chunk, asz_min(ends[1] - at, CHUNK_BYTES), at);
    }
    ASZ_TRY(asz_ranks_reduce(ranks, ASZ_SUM_INTEGERS, &checksum, 1, ASZ_EVERY_RANK));
    return checksum == head->body_checksum ? ASZ_OK : fail_as_damaged(self);
}

asz_status asz_mx_restart_open(const char *path, const asz_mx_fingerprint *fingerprint,
                               const asz_context *context, asz_mx_restart *restart) {
    *restart = (asz_mx_restart){path};
    header head = {0};
    ASZ_TRY(open_file(restart));
    ASZ_TRY(read_header(restart, &head));
    const char *difference = asz_mx_fingerprint_difference(&head.fingerprint, fingerprint);
    if (difference != NULL)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s was saved by a run with %s", path, difference);
    restart->step = head.step;
    return check_body(restart, &head, context);
}

asz_status asz_mx_restart_load(asz_mx_restart *restart, asz_mx_engine *engine) {
    if (fseeko(restart->file, sizeof(header), SEEK_SET) != 0)
        return fail_to_read(restart);
    ASZ_TRY(asz_mx_engine_load(engine, restart->step,
                               &(asz_mx_archive){read_section, read_piece, restart, skip_piece}));
    return ftello(restart->file) == restart->bytes
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_INPUT, "%s has arrays that this run lacks", restart->path);
}

void asz_mx_restart_close(asz_mx_restart *restart) {
    if (restart->file != NULL)
        (void)fclose(restart->file);
    restart->file = NULL;
}
