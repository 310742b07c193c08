/* A queue of tool calls and the threads that run them. */
#ifndef MCP_CORE_LANE_H
#define MCP_CORE_LANE_H

#include "mcp/core/call.h"

struct mcp_lane;

/* At most `width` calls run at once. */
struct mcp_lane *mcp_lane_new(size_t width);

/* Cancels every call that is left, and waits for the tools to return. */
void mcp_lane_free(struct mcp_lane *lane);

/*
 * Takes the call over, first waiting for room if the queue is full but moving.
 * On failure, whose code is "busy", the call is still the caller's.
 */
int mcp_lane_submit(struct mcp_lane *lane, struct mcp_call *call,
                    struct error *error);

/* Cancels the peer's calls with this id, or all calls if `peer` is null. */
void mcp_lane_cancel(struct mcp_lane *lane, const struct mcp_peer *peer,
                     const cJSON *id);

/*
 * Waits for the lane to empty, but only as long as calls keep ending. The
 * grace counts from `since`, a clock_now() time. Returns how many calls have
 * yet to end.
 */
size_t mcp_lane_drain(struct mcp_lane *lane, double since);

#endif
