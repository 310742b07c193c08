/* An MCP server: its identity, its tools, and serving them. */
#ifndef MCP_CORE_SERVER_H
#define MCP_CORE_SERVER_H

#include "mcp/core/log.h"
#include "mcp/core/resources.h"
#include "mcp/core/tool.h"

struct mcp_server {
	const char *name;
	const char *version;
	const char *instructions;
	const struct mcp_tool *const *tools;   /* ends with null */
	const struct mcp_resources *resources; /* null if it has none */
	/* The reply to a call that the core refuses, in the tools' own form. */
	cJSON *(*refuse)(const struct error *error);
	void *context; /* for the tools; shared by all worker threads */
	struct mcp_log log;
};

/*
 * Serves standard input and output until the input ends. When it returns, no
 * tool is running. Returns the process's exit status.
 *
 * It keeps both streams to itself for good: descriptor 0 becomes /dev/null
 * and 1 becomes standard error. SIGPIPE no longer ends the process.
 */
int mcp_serve_stdio(const struct mcp_server *server);

#endif
