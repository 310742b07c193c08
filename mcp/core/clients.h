/*
 * The peers of the HTTP transport. Nothing is stored for a session: its id only
 * lets a cancellation find a call that came over another connection. So a
 * client exists while it has requests in hand, and any id is accepted.
 */
#ifndef MCP_CORE_CLIENTS_H
#define MCP_CORE_CLIENTS_H

#include <pthread.h>

#include "mcp/core/request.h"

struct mcp_clients {
	pthread_mutex_t lock;
	struct mcp_client *first;
};

struct mcp_client {
	struct mcp_peer peer;
	pthread_mutex_t turn; /* a peer's frames are dispatched one at a time */
	char *session;        /* null for a client of one request */
	int holders;
	struct mcp_clients *all;
	struct mcp_client *next;
};

struct mcp_client *mcp_client_hold(struct mcp_clients *clients,
                                   const char *session);

/* Takes a struct mcp_client. */
void mcp_client_release(void *held);

#endif
