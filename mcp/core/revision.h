/* The revisions of the protocol, and the first to have each feature. */
#ifndef MCP_CORE_REVISION_H
#define MCP_CORE_REVISION_H

#include "common/json.h"

/* The prefix of the keys that the protocol reserves in _meta. */
#define MCP_META "io.modelcontextprotocol/"

enum mcp_revision {
	MCP_2024_11_05,
	MCP_2025_03_26,
	MCP_2025_06_18,
	MCP_2025_11_25,
	MCP_2026_07_28,

	MCP_ONLY_BATCHES = MCP_2025_03_26,
	MCP_SINCE_ANNOTATIONS = MCP_2025_03_26,
	MCP_SINCE_PROGRESS_MESSAGE = MCP_2025_03_26,
	MCP_SINCE_STRUCTURED = MCP_2025_06_18,
	MCP_SINCE_TITLE = MCP_2025_06_18,
	MCP_SINCE_OMITTED_ID = MCP_2025_11_25,
	MCP_LAST_LEGACY = MCP_2025_11_25, /* the last with a handshake */
	MCP_SINCE_MODERN = MCP_2026_07_28,
};

const char *mcp_revision_name(enum mcp_revision revision);

/* Leaves `revision` alone if the name is null or unknown. */
bool mcp_revision_parse(const char *name, enum mcp_revision *revision);

/* An array of every name, newest first, which the caller owns. */
cJSON *mcp_revision_list(void);

#endif
