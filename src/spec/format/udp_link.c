#include "spec/format/udp_link.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include <linux/errqueue.h>
#include <linux/sockios.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"

enum {
    IP_AND_UDP_HEADER_BYTES = 28,
    /* A jumbo path always serves, as it does for rawspec: there a long header costs a second fragment. */
    JUMBO_MTU = 8600,
};

#define BURST_SECONDS 100e-6
#define CATCH_UP_SECONDS 2e-3 /* a late sleep is made up for, and a longer pause is not */
#define LONGEST_NAP_SECONDS 0.02
#define QUEUE_NAP_SECONDS 200e-6
#define REFUSAL_SECONDS 0.1 /* a round trip across a continent */

static asz_status resolve(const char *destination, struct sockaddr_in *address) {
    const char *colon = strrchr(destination, ':');
    if (colon == NULL || colon == destination || colon - destination >= NI_MAXHOST)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: a destination for UDP is HOST:PORT, and this names no host",
                        destination);
    const char *digits = colon + 1;
    const long port = digits[strspn(digits, "0123456789")] == '\0' ? strtol(digits, NULL, 10) : 0;
    if (port < 1 || port > UINT16_MAX)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: there is no such folder, and '%s' is no port from 1 to 65535",
                        destination, digits);
    char host[NI_MAXHOST];
    (void)snprintf(host, sizeof host, "%.*s", (int)(colon - destination), destination);
    struct addrinfo *found = NULL;
    const int error =
        getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM}, &found);
    if (error != 0)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: the host '%s' does not resolve to an IPv4 address: %s",
                        destination, host, gai_strerror(error));
    memcpy(address, found->ai_addr, sizeof *address);
    address->sin_port = htons((uint16_t)port);
    freeaddrinfo(found);
    return ASZ_OK;
}

static asz_status fail_to_send(const asz_udp_link *link, int error) {
    errno = error;
    if (error == ECONNREFUSED)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: no receiver is listening there: %m", link->destination);
    if (error == EMSGSIZE)
        return ASZ_FAIL(ASZ_IO_ERROR, "%s: the path's MTU is too small for the datagrams: %m",
                        link->destination);
    return ASZ_FAIL(ASZ_IO_ERROR, "%s: cannot send there: %m", link->destination);
}

asz_status asz_udp_open(const char *destination, double rate, const asz_pool *pool, asz_udp_link *link) {
    *link = (asz_udp_link){destination, pool, -1, 8e-9 / rate, PTHREAD_MUTEX_INITIALIZER};
    struct sockaddr_in address;
    ASZ_TRY(resolve(destination, &address));
    link->socket = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    /* Without IP_RECVERR, an absent host and datagrams that a full queue drops go unreported. */
    if (link->socket < 0 || setsockopt(link->socket, IPPROTO_IP, IP_RECVERR, &(int){1}, sizeof(int)) != 0 ||
        connect(link->socket, (struct sockaddr *)&address, sizeof address) != 0)
        return fail_to_send(link, errno);
    return ASZ_OK;
}

void asz_udp_close(asz_udp_link *link) {
    if (link->socket >= 0)
        (void)close(link->socket);
    link->socket = -1;
}

asz_status asz_udp_check_path(const asz_udp_link *link, int64_t bytes) {
    int mtu = 0;
    if (getsockopt(link->socket, IPPROTO_IP, IP_MTU, &mtu, &(socklen_t){sizeof mtu}) != 0)
        return fail_to_send(link, errno);
    const int64_t needed = asz_min(bytes + IP_AND_UDP_HEADER_BYTES, JUMBO_MTU);
    if (mtu < needed)
        return ASZ_FAIL(ASZ_IO_ERROR,
                        "%s: the path's MTU is %d bytes, and the datagrams need %" PRId64
                        "; use jumbo frames",
                        link->destination, mtu, needed);
    return ASZ_OK;
}

/* The network's complaints wait in a queue. The error of a send cannot replace it: sendmmsg drops one that
 * comes after its first datagram. */
static asz_status check_complaints(const asz_udp_link *link) {
    _Alignas(struct cmsghdr) char control[256];
    struct msghdr complaint = {.msg_control = control, .msg_controllen = sizeof control};
    if (recvmsg(link->socket, &complaint, MSG_ERRQUEUE | MSG_DONTWAIT) < 0)
        return ASZ_OK;
    const struct cmsghdr *part = CMSG_FIRSTHDR(&complaint);
    struct sock_extended_err cause = {.ee_errno = EIO};
    if (part != NULL && part->cmsg_type == IP_RECVERR)
        memcpy(&cause, CMSG_DATA(part), sizeof cause);
    return fail_to_send(link, (int)cause.ee_errno);
}

static asz_status wait_until(const asz_udp_link *link, double time) {
    for (;;) {
        ASZ_TRY(asz_pool_check(link->pool));
        ASZ_TRY(check_complaints(link));
        const double left = time - asz_clock_seconds();
        if (left <= 0)
            return ASZ_OK;
        (void)nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(left, LONGEST_NAP_SECONDS))}, NULL);
    }
}

double asz_udp_burst_bytes(const asz_udp_link *link) {
    return BURST_SECONDS / link->seconds_per_byte;
}

static double take_turn(asz_udp_link *link, int64_t bytes) {
    pthread_mutex_lock(&link->lock);
    const double now = asz_clock_seconds();
    const double start = link->free_at == 0 ? now : fmax(link->free_at, now - CATCH_UP_SECONDS);
    link->free_at = start + (double)bytes * link->seconds_per_byte;
    pthread_mutex_unlock(&link->lock);
    return start;
}

asz_status asz_udp_send(asz_udp_link *link, struct mmsghdr *datagrams, int count, int64_t bytes) {
    double time = take_turn(link, bytes);
    for (int done = 0; done < count;) {
        ASZ_TRY(wait_until(link, time));
        const int sent = sendmmsg(link->socket, datagrams + done, (unsigned)(count - done), 0);
        if (sent >= 0)
            done += sent;
        else if (errno == ENOBUFS || errno == EINTR)
            time = asz_clock_seconds() + QUEUE_NAP_SECONDS;
        else
            return fail_to_send(link, errno);
    }
    return ASZ_OK;
}

asz_status asz_udp_finish(asz_udp_link *link) {
    /* Datagrams stay queued while the neighbours are asked for a host that may not be there. */
    for (int queued = 0; ioctl(link->socket, SIOCOUTQ, &queued) == 0 && queued > 0;)
        ASZ_TRY(wait_until(link, asz_clock_seconds() + LONGEST_NAP_SECONDS));
    return wait_until(link, fmax(link->free_at, asz_clock_seconds() + REFUSAL_SECONDS));
}
