/* The server's options and environment variables. */
#ifndef MCP_YADE_OPTIONS_H
#define MCP_YADE_OPTIONS_H

#include "mcp/yade/app.h"

/* Exits on a bad option. The settings' strings last as long as the process. */
void options_read(int argc, char **argv, struct settings *settings);

#endif
