/* Whose TCP sockets are whose, from the kernel's tables. */
#ifndef COMMON_SOCKETS_H
#define COMMON_SOCKETS_H

#include <stdbool.h>

/*
 * Whether something listens on a port at loopback only, and all that does
 * belongs to this user or to root (as a container's forwarded port does).
 */
bool sockets_trusted_listener(unsigned port);

#endif
