/* TCP sockets: listening, and whose are whose. */
#ifndef COMMON_SOCKETS_H
#define COMMON_SOCKETS_H

#include <stdbool.h>

#include "common/error.h"

/*
 * Whether something listens on a port at loopback only, and all that does
 * belongs to this user or to root (as a container's forwarded port does).
 */
bool sockets_trusted_listener(unsigned port);

/* Whether the other end of a connection is on this machine, and this user's. */
bool sockets_peer_is_us(int fd);

/* Returns the descriptor, or -1. A `port` of 0 becomes the one chosen. */
int sockets_listen(const char *host, unsigned *port, bool *on_loopback,
                   struct error *error);

#endif
