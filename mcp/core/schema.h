/* Describing a tool to clients. */
#ifndef MCP_CORE_SCHEMA_H
#define MCP_CORE_SCHEMA_H

#include "mcp/core/revision.h"
#include "mcp/core/tool.h"

/* The tool's record in tools/list, which the caller owns. */
cJSON *mcp_schema_tool(const struct mcp_tool *tool, enum mcp_revision revision);

#endif
