/* A UDP socket to one receiver, which several threads share and which keeps to a rate. */
#ifndef ASZ_SPEC_FORMAT_UDP_LINK_H
#define ASZ_SPEC_FORMAT_UDP_LINK_H

#include <sys/socket.h>

#include "base/pool.h"

typedef struct {
    const char *destination;
    const asz_pool *pool; /* whose interrupt ends any wait */
    int socket;
    double seconds_per_byte;
    pthread_mutex_t lock;
    double free_at; /* when the bytes so far will have had their time; 0 before the first */
} asz_udp_link;

/* `destination` is HOST:PORT, and outlives the link; `rate` is in Gbit/s. Close it even after a failure. */
asz_status asz_udp_open(const char *destination, double rate, const asz_pool *pool, asz_udp_link *link);
void asz_udp_close(asz_udp_link *link);

/* Fails if the path's MTU is too small for datagrams of so many bytes. */
asz_status asz_udp_check_path(const asz_udp_link *link, int64_t bytes);

/* The most bytes that should be sent in one call, so as not to flood the receiver. */
double asz_udp_burst_bytes(const asz_udp_link *link);

/* Waits for the turn of these datagrams, which have `bytes` in all, and sends them. */
asz_status asz_udp_send(asz_udp_link *link, struct mmsghdr *datagrams, int count, int64_t bytes);

/* Waits until the last datagram has left, and could have been refused. */
asz_status asz_udp_finish(asz_udp_link *link);

#endif
