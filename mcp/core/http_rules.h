/* Which HTTP requests are let in, and with what status an answer goes out. */
#ifndef MCP_CORE_HTTP_RULES_H
#define MCP_CORE_HTTP_RULES_H

#include "common/json.h"

/* A request's headers; null where it has none. */
struct mcp_headers {
	const char *host, *origin, *authorization, *content_type;
	const char *version, *method, *name; /* MCP's own */
};

struct mcp_gate {
	const char *host; /* as it was given to listen on */
	const char *token;
	bool on_loopback;
};

struct mcp_refusal {
	unsigned status; /* 0 if there is no objection */
	int code;        /* JSON-RPC's */
	const char *message;
};

/* `fd` is the connection, whose other end may be this user's. */
struct mcp_refusal mcp_http_admit(const struct mcp_gate *gate,
                                  const struct mcp_headers *headers, int fd);

/* Whether the headers agree with the message, which may be null. */
struct mcp_refusal mcp_http_compare(const struct mcp_headers *headers,
                                    const cJSON *message);

bool mcp_http_is_modern(const cJSON *message);

/* The status for a JSON-RPC response to `message`. */
unsigned mcp_http_status(const cJSON *message, const char *response);

#endif
