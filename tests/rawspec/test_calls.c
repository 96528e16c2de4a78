/* rawspec.h against a direct DFT, with the calls in any order that a recorder might use. */
#include <complex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "rawspec.h"
#include "rawspec/stderr.h"
#include "support/gpu.h"
#include "support/random.h"

enum { MOST_PLACES = 3, MOST_BUFFERS = 5, MOST_CHANNELS = 6, LONGEST_BLOCK = 40 };
enum {
    MOST_SAMPLES = MOST_BUFFERS * MOST_PLACES * LONGEST_BLOCK,
    MOST_VALUES = 4 * MOST_CHANNELS * MOST_SAMPLES
};

typedef struct {
    rawspec_context ctx;
    uint64_t seed;
    int bits, direction; /* the bits are those in the ring */
    float weights[MOST_CHANNELS];
    double complex voltages[MOST_CHANNELS][MOST_SAMPLES][2]; /* of the scan */
    int64_t samples;                                         /* that were started */
    /* What the callback saw. */
    atomic_bool started, in_callback, misbehaved;
    bool dumping[MAX_OUTPUTS];
    int64_t rows[MAX_OUTPUTS];
    float powers[MAX_OUTPUTS][MOST_VALUES], sums[MAX_OUTPUTS][MOST_VALUES];
} rig;

static int64_t planes_of(const rawspec_context *ctx, int product) {
    return abs(ctx->Npolout[product]);
}

static void keep_dump(rawspec_context *ctx, int product, int when) {
    rig *self = ctx->user_data;
    const bool after = when == RAWSPEC_CALLBACK_POST_DUMP;
    if (atomic_exchange(&self->in_callback, true) || !self->started || self->dumping[product] != after)
        self->misbehaved = true;
    self->dumping[product] = !after;
    const size_t bytes = ctx->h_pwrbuf_size[product];
    const int64_t first = self->rows[product] * planes_of(ctx, product) * ctx->Nc * ctx->Nts[product];
    if (after) {
        memcpy(self->powers[product] + first, ctx->h_pwrbuf[product], bytes);
        if (ctx->incoherently_sum)
            memcpy(self->sums[product] + first / ctx->Nant, ctx->h_icsbuf[product], bytes / ctx->Nant);
        self->rows[product] += ctx->Nds[product];
    } else {
        memset(ctx->h_pwrbuf[product], 0xFF, bytes); /* spoils any value that came too early */
    }
    self->in_callback = false;
}

static unsigned draw(rig *self, unsigned low, unsigned high) {
    return (unsigned)random_between(&self->seed, low, high);
}

static void draw_context(rig *self) {
    rawspec_context *ctx = &self->ctx;
    *ctx = (rawspec_context){.dump_callback = keep_dump, .user_data = self, .Aws = self->weights};
    ctx->No = draw(self, 1, ON_GPU ? 2 : MAX_OUTPUTS);
    ctx->Np = draw(self, 0, 3) == 0 ? 1 : 2;
    ctx->Nant = draw(self, 1, 3);
    ctx->Nc = ctx->Nant * draw(self, 1, 2);
    ctx->Ntpb = draw(self, 0, 1) ? 32 : draw(self, 17, LONGEST_BLOCK);
    self->bits = 4 << draw(self, 0, 2);
    ctx->Nbps = self->bits == 4 && draw(self, 0, 1) ? 8 : (unsigned)self->bits;
    ctx->Nb = draw(self, 0, MOST_PLACES);
    ctx->Nb_host = draw(self, MOST_PLACES, 5);
    ctx->input_conjugated = (int)draw(self, 0, 1);
    ctx->incoherently_sum = (int)draw(self, 0, 1);
    ctx->Naws = draw(self, 0, 1) ? 1 : (int)ctx->Nant;
    for (int i = 0; i < ctx->Naws; i++)
        self->weights[i] = (float)(0.5 + random_fraction(&self->seed));
    for (unsigned i = 0; i < ctx->No; i++) {
        ctx->Nts[i] = draw(self, 0, 1) ? 1U << draw(self, 0, 5) : draw(self, 1, 50);
        ctx->Nas[i] = draw(self, 1, 4);
        ctx->Npolout[i] = (int[]){1, 4, -4}[ctx->Np == 1 ? 0 : draw(self, 0, 2)];
    }
}

/* Gives the place new samples, which go into `block`, or zeros if that is null. */
static void invent(rig *self, unsigned place, char *block) {
    const rawspec_context *ctx = &self->ctx;
    const unsigned most = (1U << (self->bits - 1)) - 1;
    for (unsigned i = 0; i < ctx->Nc * ctx->Ntpb * ctx->Np; i++) {
        const int re = block ? (int)(draw(self, 0, 2 * most) - most) : 0;
        const int im = block ? (int)(draw(self, 0, 2 * most) - most) : 0;
        const int64_t time = self->samples + (int64_t)place * ctx->Ntpb + i / ctx->Np % ctx->Ntpb;
        self->voltages[i / ctx->Np / ctx->Ntpb][time][i % ctx->Np] =
            (re + im * I) / (self->bits == 16 ? 32767.0 : 127.0);
        if (block != NULL && self->bits == 4)
            block[i] = (char)((re & 15) << 4 | (im & 15));
        else if (block != NULL && self->bits == 8)
            memcpy(block + 2L * i, (int8_t[]){(int8_t)re, (int8_t)im}, 2);
        else if (block != NULL)
            memcpy(block + 4L * i, (int16_t[]){(int16_t)re, (int16_t)im}, 4);
    }
}

/* Runs of blocks go to random places, so that some are filled twice and others never. */
static void fill_buffer(rig *self) {
    rawspec_context *ctx = &self->ctx;
    const unsigned places = ctx->Nb, blocks = ctx->Nb_host;
    if (places == 0 || blocks == 0)
        abort();
    for (unsigned place = 0; place < places; place++)
        invent(self, place, NULL);
    for (unsigned runs = draw(self, 1, 4); runs > 0; runs--) {
        const unsigned from = draw(self, 0, 100), to = draw(self, 0, 100), count = draw(self, 1, places);
        const bool lost = draw(self, 0, 4) == 0;
        for (unsigned i = 0; i < count; i++)
            invent(self, (to + i) % places, lost ? NULL : ctx->h_blkbufs[(from + i) % blocks]);
        assert_int_equal(lost ? rawspec_zero_blocks_to_gpu(ctx, to, count)
                         : self->bits == 4
                             ? rawspec_copy_blocks_to_gpu_expanding_complex4(ctx, from, to, count)
                             : rawspec_copy_blocks_to_gpu(ctx, from, to, count),
                         0);
        for (unsigned i = 0; i < blocks; i++)
            memset(ctx->h_blkbufs[i], 0x55, RAWSPEC_BLOCSIZE(ctx));
    }
}

static double model(const rig *self, int product, int64_t row, int64_t plane, int64_t channel,
                    int64_t place) {
    const rawspec_context *ctx = &self->ctx;
    const int64_t length = ctx->Nts[product], bin = place - length / 2;
    double sum = 0;
    for (int64_t frame = row * ctx->Nas[product]; frame < (row + 1) * ctx->Nas[product]; frame++) {
        double complex spectra[2] = {0};
        for (int64_t n = 0; n < length; n++)
            for (unsigned p = 0; p < ctx->Np; p++)
                spectra[p] +=
                    self->voltages[channel][frame * length + n][p] *
                    cexp((self->direction > 0 ? -2 : 2) * M_PI * I * (double)(bin * n) / (double)length);
        const double xx = pow(cabs(spectra[0]), 2), yy = pow(cabs(spectra[1]), 2);
        const double complex z =
            ctx->input_conjugated ? conj(spectra[0]) * spectra[1] : spectra[0] * conj(spectra[1]);
        sum += ctx->Npolout[product] == 4 ? (double[]){xx, yy, creal(z), cimag(z)}[plane]
                                          : (double[]){xx + yy, xx - yy, 2 * creal(z), 2 * cimag(z)}[plane];
    }
    return sum;
}

static void assert_near(double found, double wanted, double scale) {
    if (!(fabs(found - wanted) <= 1e-4 * scale))
        fail_msg("%g is not %g", found, wanted);
}

static void check_product(const rig *self, int product) {
    const rawspec_context *ctx = &self->ctx;
    const int64_t length = ctx->Nts[product], planes = planes_of(ctx, product);
    const int64_t line = ctx->Nc * length, width = line / ctx->Nant;
    assert_int_equal(ctx->h_pwrbuf_size[product], sizeof(float) * ctx->Nds[product] * planes * line);
    assert_int_equal(self->rows[product], self->samples / (length * ctx->Nas[product]));
    const double scale = (double)length * ctx->Nas[product] * (self->bits == 4 ? 0.003 : 1);
    for (int64_t i = 0; i < self->rows[product] * planes * width; i++) {
        double sum = 0;
        for (int64_t at = i % width; at < line; at += width) {
            const double wanted =
                model(self, product, i / width / planes, i / width % planes, at / length, at % length);
            assert_near(self->powers[product][i / width * line + at], wanted, scale);
            sum += self->weights[ctx->Naws == 1 ? 0 : at / width] * wanted;
        }
        if (ctx->incoherently_sum)
            assert_near(self->sums[product][i], sum, scale);
    }
}

static void run_scan(rig *self) {
    rawspec_context *ctx = &self->ctx;
    self->direction = (int)draw(self, 0, 3) - 1;
    self->samples = 0;
    memset(self->rows, 0, sizeof self->rows);
    for (unsigned buffers = draw(self, 1, MOST_BUFFERS - 1); buffers > 0; buffers--) {
        fill_buffer(self);
        self->started = true;
        assert_int_equal(rawspec_start_processing(ctx, self->direction), 0);
        self->samples += (int64_t)ctx->Nb * ctx->Ntpb;
        if (buffers == 1 || draw(self, 0, 1)) {
            assert_int_equal(rawspec_wait_for_completion(ctx), 0);
            self->started = false;
        }
    }
    fill_buffer(self); /* which is never started */
    assert_int_equal(rawspec_reset_integration(ctx), 0);
    assert_false(self->misbehaved);
    for (unsigned i = 0; i < ctx->No; i++)
        check_product(self, (int)i);
}

static void initialise(rawspec_context *ctx) {
    catch_stderr();
    const int failed = rawspec_initialize(ctx);
    assert_printed(ON_GPU ? NULL : "CPU");
    assert_false(failed);
}

static void random_recorders_get_the_spectra_of_what_they_started(void **state) {
    (void)state;
    static rig self = {.seed = 1};
    for (int i = 0; i < (ON_GPU ? 6 : 100); i++) {
        draw_context(&self);
        initialise(&self.ctx);
        run_scan(&self);
        run_scan(&self);
        rawspec_cleanup(&self.ctx);
    }
}

static rawspec_context small(void) {
    return (rawspec_context){.No = 1, .Np = 2, .Nc = 4, .Ntpb = 32, .Nts = {16}, .Nas = {1}};
}

static void defaults_are_filled_in_and_a_ring_stays_its_owners(void **state) {
    (void)state;
    rawspec_context ctx = {.No = 3, .Np = 2, .Nc = 4, .Ntpb = 8, .Nts = {16, 2, 3}, .Nas = {5, 2, 1}};
    initialise(&ctx);
    const unsigned found[] = {ctx.Nant,    ctx.Nbps,   ctx.Ntmax,  ctx.Nb,
                              ctx.Nb_host, ctx.Nds[0], ctx.Nds[1], ctx.Nds[2]};
    assert_memory_equal(found, ((unsigned[]){1, 8, 16, 2, 2, 1, 4, 1}), sizeof found);
    assert_true(ctx.Npolout[0] == 1 && ctx.h_icsbuf[0] == NULL && ctx.h_blkbufs != NULL);
    rawspec_cleanup(&ctx);
    assert_true(ctx.h_blkbufs == NULL && ctx.h_pwrbuf[0] == NULL && ctx.gpu_ctx == NULL);

    char block[128] = {127}, *ring[] = {block, block};
    ctx.h_blkbufs = ring;
    initialise(&ctx);
    assert_int_equal(rawspec_copy_blocks_to_gpu_and_start_processing(&ctx, 2, false, RAWSPEC_FORWARD_FFT), 0);
    assert_int_equal(rawspec_wait_for_completion(&ctx), 0);
    assert_near(ctx.h_pwrbuf[1][0], 1, 1); /* an impulse's spectrum is flat */
    rawspec_cleanup(&ctx);
    rawspec_cleanup(&ctx);
    assert_ptr_equal(ctx.h_blkbufs, ring);
}

/* Samples 0 and 1 of channel c are c + 1 and i, so bin k has the power |c + 1 + i exp(-2 pi i k / N)|^2. */
static void wide_rows_are_dumped_whole_in_either_direction(void **state) {
    (void)state;
    enum { LENGTH = 100 * 1000, WIDTH = 2 * LENGTH };
    float weights[] = {1, 2, 4};
    rawspec_context ctx = {.No = 1,
                           .Np = 1,
                           .Nant = 3,
                           .Nc = 6,
                           .Ntpb = LENGTH,
                           .Nts = {LENGTH},
                           .Nas = {1},
                           .incoherently_sum = 1,
                           .Naws = 3,
                           .Aws = weights};
    initialise(&ctx);
    memset(ctx.h_blkbufs[0], 0, RAWSPEC_BLOCSIZE(&ctx));
    for (int64_t channel = 0; channel < ctx.Nc; channel++)
        memcpy(ctx.h_blkbufs[0] + 2 * channel * LENGTH, (int8_t[]){(int8_t)(channel + 1), 0, 0, 1}, 4);
    for (int direction = -1; direction <= 1; direction += 2) {
        assert_false(rawspec_copy_blocks_to_gpu_and_start_processing(&ctx, 1, false, direction) ||
                     rawspec_wait_for_completion(&ctx));
        for (int i = 0; i < WIDTH; i++) {
            const double sine = direction * sin(2 * M_PI * (i % LENGTH - LENGTH / 2.0) / LENGTH);
            double sum = 0;
            for (int antenna = 0; antenna < 3; antenna++) {
                const int first = 2 * antenna + i / LENGTH + 1;
                const double power = (first * first + 1 + 2 * first * sine) / (127 * 127);
                assert_near(ctx.h_pwrbuf[0][antenna * WIDTH + i], power, 1e-4);
                sum += weights[antenna] * power;
            }
            assert_near(ctx.h_icsbuf[0][i], sum, 1e-3);
        }
    }
    rawspec_cleanup(&ctx);
}

static void a_shared_ring_may_move_after_the_set_up(void **state) {
    (void)state;
    const size_t bytes = 2 * (size_t)getpagesize();
    const int segment = shmget(IPC_PRIVATE, bytes, 0600);
    char *before = shmat(segment, NULL, 0), *after = shmat(segment, NULL, 0);
    assert_int_equal(shmctl(segment, IPC_RMID, NULL), 0);
    char *ring[] = {before + 8, before + bytes / 2 + 8};
    rawspec_context ctx = small();
    ctx.h_blkbufs = ring;
    ctx.Nb_host = 2;
    initialise(&ctx);
    assert_int_equal(mprotect(before, bytes, PROT_NONE), 0); /* as if detached, but never reused */
    after[bytes / 2 + 8] = 127;
    assert_false(rawspec_copy_blocks_to_gpu(&ctx, 1, 0, 1) ||
                 rawspec_start_processing(&ctx, RAWSPEC_FORWARD_FFT) || rawspec_wait_for_completion(&ctx));
    assert_near(ctx.h_pwrbuf[0][0], 1, 1);
    rawspec_cleanup(&ctx);
    assert_true(shmdt(before) == 0 && shmdt(after) == 0);
    assert_int_equal(shmctl(segment, IPC_STAT, &(struct shmid_ds){0}), -1); /* nothing holds it any more */
}

static void wait_at_gate(rawspec_context *ctx, int product, int when) {
    (void)product;
    if (when == RAWSPEC_CALLBACK_POST_DUMP)
        sem_wait(ctx->user_data);
}

static void *wait_until_cancelled(void *ctx) {
    for (;; pthread_testcancel())
        rawspec_wait_for_completion(ctx);
    return NULL;
}

static void a_start_returns_at_once_and_a_waiter_can_be_cancelled(void **state) {
    (void)state;
    sem_t gate;
    sem_init(&gate, 0, 0);
    rawspec_context ctx = small();
    ctx.dump_callback = wait_at_gate;
    ctx.user_data = &gate;
    initialise(&ctx);
    assert_int_equal(rawspec_check_for_completion(&ctx), ctx.No);
    assert_int_equal(rawspec_start_processing(&ctx, RAWSPEC_FORWARD_FFT), 0);
    assert_int_equal(rawspec_check_for_completion(&ctx), 0);
    pthread_t waiter;
    assert_int_equal(pthread_create(&waiter, NULL, wait_until_cancelled, &ctx), 0);
    pthread_cancel(waiter);
    sem_post(&gate);
    pthread_join(waiter, NULL);
    assert_int_equal(rawspec_check_for_completion(&ctx), ctx.No);
    rawspec_cleanup(&ctx);
}

static void call_from_callback(rawspec_context *ctx, int product, int when) {
    (void)product, (void)when;
    int *refusals = ctx->user_data;
    *refusals += rawspec_wait_for_completion(ctx) + rawspec_copy_blocks_to_gpu(ctx, 0, 0, 1) +
                 rawspec_start_processing(ctx, RAWSPEC_FORWARD_FFT) + rawspec_reset_integration(ctx);
    rawspec_cleanup(ctx);
}

static void a_callback_is_refused_what_would_wait_for_it(void **state) {
    (void)state;
    int refusals = 0;
    rawspec_context ctx = small();
    ctx.dump_callback = call_from_callback;
    ctx.user_data = &refusals;
    initialise(&ctx);
    catch_stderr();
    const int failed =
        rawspec_start_processing(&ctx, RAWSPEC_FORWARD_FFT) || rawspec_wait_for_completion(&ctx);
    assert_non_null(strstr(release_stderr(), "from its own callback"));
    assert_false(failed);
    assert_int_equal(refusals, 2 * 4);
    rawspec_cleanup(&ctx);
}

static void two_contexts_work_at_once_and_a_cleanup_lets_them_finish(void **state) {
    (void)state;
    static rig rigs[2] = {{.seed = 2, .direction = 1}, {.seed = 3, .direction = 1}};
    for (rig *self = rigs; self < rigs + 2; self++) {
        draw_context(self);
        initialise(&self->ctx);
        self->started = true;
    }
    for (int buffer = 0; buffer < 2 * (MOST_BUFFERS - 1); buffer++) {
        rig *self = &rigs[buffer % 2];
        fill_buffer(self);
        assert_int_equal(rawspec_start_processing(&self->ctx, self->direction), 0);
        self->samples += (int64_t)self->ctx.Nb * self->ctx.Ntpb;
    }
    for (rig *self = rigs; self < rigs + 2; self++) {
        const rawspec_context before = self->ctx;
        rawspec_cleanup(&self->ctx);
        self->ctx = before; /* for its sizes */
        assert_false(self->misbehaved);
        for (unsigned i = 0; i < before.No; i++)
            check_product(self, (int)i);
    }
}

#define ASSERT_REFUSED(change, words)                                                                        \
    do {                                                                                                     \
        rawspec_context ctx = small();                                                                       \
        change;                                                                                              \
        assert_refused(&ctx, words);                                                                         \
    } while (0)

static void assert_refused(rawspec_context *ctx, const char *words) {
    catch_stderr();
    const int failed = rawspec_initialize(ctx);
    assert_printed(words);
    assert_true(failed && ctx->gpu_ctx == NULL && ctx->h_blkbufs == NULL && ctx->h_pwrbuf[0] == NULL);
    catch_stderr();
    assert_true(rawspec_copy_blocks_to_gpu(ctx, 0, 0, 1));
    assert_printed("not initialised");
}

static void impossible_contexts_are_refused_with_the_cause(void **state) {
    (void)state;
    ASSERT_REFUSED(ctx.No = 5, "No is 5");
    ASSERT_REFUSED(ctx.No = 2, "Nts[1] is 0");
    ASSERT_REFUSED(ctx.Ntpb = 0, "Ntpb is 0");
    ASSERT_REFUSED(ctx.Nant = 3, "Nant 3 does not divide Nc 4");
    ASSERT_REFUSED(ctx.Np = 4, "4 polarisations");
    ASSERT_REFUSED(ctx.Nbps = 12, "12 bits");
    ASSERT_REFUSED(ctx.Npolout[0] = 2, "Npolout[0]");
    ASSERT_REFUSED(ctx.Npolout[0] = 4 * (int)--ctx.Np, "two polarisations");
    ASSERT_REFUSED(ctx.incoherently_sum = 1, "Aws has 0 weights");
    ASSERT_REFUSED(ctx.Nb = ctx.Ntpb = UINT32_MAX, "2^40 samples");
    ASSERT_REFUSED(ctx.Nb_host = UINT32_MAX, "memory");
}

int main(void) {
    if (ON_GPU)
        asz_context_close(asz_test_open_gpu(NULL));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_recorders_get_the_spectra_of_what_they_started),
        cmocka_unit_test(defaults_are_filled_in_and_a_ring_stays_its_owners),
        cmocka_unit_test(wide_rows_are_dumped_whole_in_either_direction),
        cmocka_unit_test(a_shared_ring_may_move_after_the_set_up),
        cmocka_unit_test(a_start_returns_at_once_and_a_waiter_can_be_cancelled),
        cmocka_unit_test(a_callback_is_refused_what_would_wait_for_it),
        cmocka_unit_test(two_contexts_work_at_once_and_a_cleanup_lets_them_finish),
        cmocka_unit_test(impossible_contexts_are_refused_with_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
