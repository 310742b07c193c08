/* Levelled logging to standard error, from any thread. */
#ifndef MCP_CORE_LOG_H
#define MCP_CORE_LOG_H

#include "common/error.h"

enum mcp_log_level {
	MCP_LOG_DEBUG = -2,
	MCP_LOG_INFO,
	MCP_LOG_WARNING,
	MCP_LOG_ERROR,
};

/* When zeroed, it shows warnings and errors. */
struct mcp_log {
	enum mcp_log_level level; /* the lowest that is shown */
};

/* Sets the level from "debug", "info", "warning" or "error", in any case. */
int mcp_log_set_level(struct mcp_log *log, const char *name,
                      struct error *error);

/* Writes "PROGRAM: LEVEL: MESSAGE" as one line that is safe on a terminal. */
void mcp_log(const struct mcp_log *log, enum mcp_log_level level,
             const char *format, ...) PRINTF_LIKE(3, 4);

#endif
