/*
 * The Streamable HTTP transport, at /mcp. It loads libmicrohttpd, which no
 * program needs until then.
 */
#ifndef MCP_CORE_HTTP_H
#define MCP_CORE_HTTP_H

#include "mcp/core/server.h"

struct mcp_http_options {
	const char *host;
	unsigned port;     /* 0 for any that is free */
	const char *token; /* admits those who are not this user on loopback */
	int stop_fd;       /* it serves until this is readable */
	/* Called once it listens. */
	void (*announce)(const char *url, bool on_loopback, const char *token);
};

/* When it returns, no tool is running. */
int mcp_serve_http(const struct mcp_server *server,
                   const struct mcp_http_options *options, struct error *error);

#endif
