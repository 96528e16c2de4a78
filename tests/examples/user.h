/* What a user of anysize/kernel.h does in every test. */
#ifndef ASZ_TESTS_EXAMPLES_USER_H
#define ASZ_TESTS_EXAMPLES_USER_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "anysize/kernel.h"
#include "support/gpu.h"

#include <cmocka.h>

#define USER_TEST(function) cmocka_unit_test_teardown(function, asz_test_reset_knobs)

ASZ_DECLARE(
    types, typedef struct {
        ASZ_SPAN(int64_t) values;
        int64_t first, step;
    } arguments;);

/* Adds its item, times the step, to each value. The items before `first` have none. */
static const asz_kernel_options add_item = {
    .name = "add_item", .declarations = types, .text = ASZ_TEXT(ASZ_EACH(add_item, arguments) {
                                                   if (item >= args.first)
                                                       ASZ_AT(args.values, item - args.first) +=
                                                           item * args.step;
                                               })};

enum { ROOM = 1500 };

/* A kernel, and a buffer of ROOM values that start as zeros. */
typedef struct {
    asz_context *context;
    void *stream;
    asz_kernel *kernel;
    asz_buffer buffer;
    arguments args;
    int64_t values[ROOM];
} user;

static inline void user_open(user *self, const asz_context_options *options,
                             const asz_kernel_options *kernel) {
    *self = (user){.context = asz_test_open_gpu(options)};
    asz_assert_ok(asz_stream_create(self->context, &self->stream));
    asz_assert_ok(asz_kernel_compile(self->context, kernel, &self->kernel));
    asz_assert_ok(asz_buffer_open(self->context, ROOM, sizeof(int64_t), &self->buffer));
    asz_assert_ok(
        asz_copy_to_device(self->context, self->stream, self->buffer.data, self->values, self->buffer.bytes));
    asz_assert_ok(asz_wait(self->context, self->stream));
    self->args = (arguments){.values = {self->buffer.data, self->buffer.count}, .step = 1};
}

static inline asz_status user_run(user *self, int64_t items) {
    return asz_kernel_run(self->kernel, self->stream, items, &self->args, sizeof self->args);
}

static inline void user_fetch(user *self) {
    asz_assert_ok(
        asz_copy_to_host(self->context, self->stream, self->values, self->buffer.data, self->buffer.bytes));
    asz_assert_ok(asz_wait(self->context, self->stream));
}

/* The first `items` values hold their index `times` over, and the rest nothing. */
static inline void user_expect(user *self, int64_t items, int64_t times) {
    user_fetch(self);
    for (int64_t i = 0; i < ROOM; i++)
        assert_int_equal(self->values[i], i < items ? i * times : 0);
}

static inline void user_close(user *self) {
    asz_kernel_close(self->kernel);
    asz_buffer_close(self->context, &self->buffer);
    asz_stream_destroy(self->context, self->stream);
    asz_context_close(self->context);
}

#endif
