/*
 * What a transport needs of the core: it brings frames, each with the peer
 * that sent it and a sink for what goes back. Both must last until the frame's
 * calls have ended. One peer's frames come one at a time.
 */
#ifndef MCP_CORE_DISPATCH_H
#define MCP_CORE_DISPATCH_H

#include "mcp/core/outline.h"
#include "mcp/core/request.h"

enum {
	MCP_FRAME_LIMIT = 16 << 20
}; /* bytes */

struct mcp_dispatcher;

struct mcp_dispatcher *mcp_dispatcher_new(const struct mcp_server *server);

/* Gives accepted calls their grace at the end of input. */
void mcp_dispatcher_drain(struct mcp_dispatcher *dispatcher);

/* Cancels the calls that are left, and waits for their tools to return. */
void mcp_dispatcher_free(struct mcp_dispatcher *dispatcher);

/* Cancels one call of a peer, or with a null `id` all of them. */
void mcp_dispatcher_cancel(struct mcp_dispatcher *dispatcher,
                           const struct mcp_peer *peer, const cJSON *id);

/* Acts on a message or a batch. Tool calls are answered later. */
void mcp_dispatch(struct mcp_dispatcher *dispatcher, struct mcp_peer *peer,
                  struct mcp_sink *sink, const char *frame, size_t length);

/* Refuses a frame longer than MCP_FRAME_LIMIT. */
void mcp_dispatch_oversize(struct mcp_dispatcher *dispatcher,
                           struct mcp_peer *peer, struct mcp_sink *sink,
                           const struct mcp_outline *outline);

#endif
