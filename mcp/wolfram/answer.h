/* Running a job for a tool, and the replies that the tools have in common. */
#ifndef MCP_WOLFRAM_ANSWER_H
#define MCP_WOLFRAM_ANSWER_H

#include "mcp/core/tool.h"
#include "mcp/wolfram/kernel.h"

/* {"ok": false, "error": CODE, "message": ...} */
cJSON *answer_error(const struct error *error);

/* Turns a reply into such a failure, and keeps its other members. */
cJSON *answer_fail(cJSON *reply, const struct error *error);

/* The argument timeout_seconds, brought into its range. */
double answer_seconds(const cJSON *args);

/*
 * Runs a job on a kernel that the caller has entered, and leaves it. The reply
 * has all but the value, which is in the frame. The caller releases that.
 */
cJSON *answer_run(struct mcp_call *call, const struct job *job,
                  struct frame *frame);

/* The whole reply of mathematica_evaluate. */
cJSON *answer_evaluate(struct mcp_call *call, const char *code, double seconds);

#endif
