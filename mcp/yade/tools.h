/* The tools of yade-mcp, and what they share. */
#ifndef MCP_YADE_TOOLS_H
#define MCP_YADE_TOOLS_H

#include "mcp/core/tool.h"

/* The server's context. */
struct app {
	struct index *index;
};

extern const struct mcp_tool tool_browse_api;
extern const struct mcp_tool tool_query_api;

#endif
