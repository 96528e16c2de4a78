/* What loopback never does to a sender: a small MTU, a full queue and short sends. The linker puts the two
 * wrappers in place of the system's calls. */
#include <arpa/inet.h>
#include <errno.h>

#include "anysize/spec.h"
#include "support/gpu.h"
#include "support/scratch.h"

static int mtu, calls, lasting_error;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_getsockopt(int socket, int level, int name, void *value, socklen_t *bytes);
int __wrap_getsockopt(int socket, int level, int name, void *value, socklen_t *bytes);
int __real_sendmmsg(int socket, struct mmsghdr *datagrams, unsigned count, int flags);
int __wrap_sendmmsg(int socket, struct mmsghdr *datagrams, unsigned count, int flags);

int __wrap_getsockopt(int socket, int level, int name, void *value, socklen_t *bytes) {
    const int result = __real_getsockopt(socket, level, name, value, bytes);
    if (level == IPPROTO_IP && name == IP_MTU)
        *(int *)value = mtu;
    return result;
}

int __wrap_sendmmsg(int socket, struct mmsghdr *datagrams, unsigned count, int flags) {
    (void)count;
    if (lasting_error == 0 && calls++ % 2 == 1)
        return __real_sendmmsg(socket, datagrams, 1, flags);
    errno = lasting_error != 0 ? lasting_error : ENOBUFS;
    return -1;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Sends four rows of 2048 values. Each must arrive once, or else none. */
static void assert_sends(asz_status status, const char *words) {
    const int receiver = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(bind(receiver, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(getsockname(receiver, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    char destination[32], datagram[16384];
    (void)snprintf(destination, sizeof destination, "127.0.0.1:%d", ntohs(address.sin_port));

    asz_context *context = NULL;
    asz_spec_recording *recording = NULL;
    asz_assert_ok(asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU}, &context));
    asz_assert_ok(
        asz_spec_simulate(context, "sky", &(asz_spec_simulation){.block_samples = 1024, .blocks = 1}, NULL));
    asz_assert_ok(asz_spec_recording_open("sky", NULL, &recording));
    const asz_spec_request request = {&(asz_spec_product){256, 1, ASZ_SPEC_POWER}, 1};
    int64_t rows = -1, received = 0;
    asz_assert_fails(asz_spec_send(context, recording, &request,
                                   &(asz_spec_udp_options){destination, .rows = &rows}, NULL),
                     status, words);
    while (received < rows && recv(receiver, datagram, sizeof datagram, 0) == 404 + 2048 * sizeof(float))
        received++;
    assert_int_equal(recv(receiver, datagram, sizeof datagram, MSG_DONTWAIT), -1);
    assert_int_equal(rows, status == ASZ_OK ? 4 : 0);
    assert_int_equal(received, rows);
    asz_spec_recording_close(recording);
    asz_context_close(context);
    close(receiver);
}

static void a_small_mtu_is_refused_before_any_send(void **state) {
    (void)state;
    mtu = 1500;
    assert_sends(ASZ_IO_ERROR, "MTU is 1500 bytes, and the datagrams need 8600");
}

static void a_full_queue_loses_nothing(void **state) {
    (void)state;
    mtu = 8600;
    assert_sends(ASZ_OK, "");
}

static void a_narrow_place_further_on_is_named(void **state) {
    (void)state;
    mtu = 9000;
    lasting_error = EMSGSIZE;
    assert_sends(ASZ_IO_ERROR, "MTU is too small");
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_small_mtu_is_refused_before_any_send),
                                       SCRATCH_TEST(a_full_queue_loses_nothing),
                                       SCRATCH_TEST(a_narrow_place_further_on_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
