/* The tools of mathematica-mcp. Their context is a struct kernel. */
#ifndef MCP_WOLFRAM_TOOLS_H
#define MCP_WOLFRAM_TOOLS_H

#include <math.h>

#include "mcp/core/tool.h"

/* It has no range, because a value outside is clamped and not refused. */
#define TIMEOUT_PARAM(seconds)                                        \
	{                                                             \
		.name = "timeout_seconds", .type = MCP_NUMBER,        \
		.fallback = (seconds), .min = -INFINITY,              \
		.help = "The time limit, brought within 0.1 to 3600." \
	}

extern const struct mcp_tool tool_evaluate, tool_export, tool_information,
    tool_kernel_status;

#endif
