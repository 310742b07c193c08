/*
 * One frame from a client and what goes back for it. The requests of a batch
 * end on different threads, so an exchange is counted: the last to drop it
 * sends their responses as one array.
 */
#ifndef MCP_CORE_EXCHANGE_H
#define MCP_CORE_EXCHANGE_H

#include "common/json.h"

/* Where a transport takes messages. */
struct mcp_sink {
	/* Called on any thread, with one line of JSON and no newline. */
	void (*send)(struct mcp_sink *sink, const char *message);
	/* Called once a frame has had all its answers; may be null. */
	void (*finish)(struct mcp_sink *sink);
};

struct mcp_exchange;

/* The caller holds it once. The sink must outlive it. */
struct mcp_exchange *mcp_exchange_new(struct mcp_sink *sink, bool batch);
void mcp_exchange_hold(struct mcp_exchange *exchange);
void mcp_exchange_drop(struct mcp_exchange *exchange);

/* These take the message over. A notification never waits for its batch. */
void mcp_exchange_respond(struct mcp_exchange *exchange, cJSON *response);
void mcp_exchange_notify(struct mcp_exchange *exchange, cJSON *notification);

/* Whether a line that a sink was sent is a notification. */
bool mcp_is_notification(const char *line);

#endif
