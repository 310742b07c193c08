/*
 * A sink that keeps the messages for one frame until the thread of its
 * connection takes them. The core and that thread each let go of it once, in
 * either order, since a call may outlive its connection.
 */
#ifndef MCP_CORE_MAILBOX_H
#define MCP_CORE_MAILBOX_H

#include "mcp/core/exchange.h"

struct mcp_mailbox;

/* Null if the process has no descriptor left. `done` runs when it is freed. */
struct mcp_mailbox *mcp_mailbox_new(void (*done)(void *context), void *context);
void mcp_mailbox_release(struct mcp_mailbox *mailbox);

struct mcp_sink *mcp_mailbox_sink(struct mcp_mailbox *mailbox);

/*
 * Waits for the next message, which the caller frees. Null if there will be no
 * more, or if the client has closed the socket `fd`.
 */
char *mcp_mailbox_take(struct mcp_mailbox *mailbox, int fd);

/* Whether the frame has had all its answers. */
bool mcp_mailbox_is_closed(struct mcp_mailbox *mailbox);

#endif
