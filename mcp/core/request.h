/* A JSON-RPC request, and answering it in the form of its revision. */
#ifndef MCP_CORE_REQUEST_H
#define MCP_CORE_REQUEST_H

#include "mcp/core/exchange.h"
#include "mcp/core/revision.h"
#include "mcp/core/server.h"

enum mcp_fault {
	MCP_PARSE_ERROR = -32700,
	MCP_INVALID_REQUEST = -32600,
	MCP_NO_METHOD = -32601,
	MCP_INVALID_PARAMS = -32602,
	MCP_INTERNAL_ERROR = -32603,
	MCP_NO_RESOURCE = -32002,
	MCP_UNSUPPORTED_VERSION = -32022,
};

/* One client: the scope of its request ids, and what it has negotiated. */
struct mcp_peer {
	enum mcp_revision revision; /* of requests that name none */
};

#define MCP_PEER_INIT                       \
	{                                   \
		.revision = MCP_LAST_LEGACY \
	}

/* Everything in it is borrowed. */
struct mcp_request {
	const struct mcp_server *server;
	struct mcp_peer *peer;
	struct mcp_exchange *exchange;
	enum mcp_revision revision;
	const cJSON *id;     /* null if there is no usable one */
	const cJSON *params; /* may be null */
	size_t size;         /* its share of the frame, in bytes */
};

/* Whether a value can be a request's id or a progress token. */
bool mcp_id_valid(const cJSON *id);

/* Of valid ids. 7 is not "7", and numbers are compared as they were spelt. */
bool mcp_id_equal(const cJSON *a, const cJSON *b);

/* The server's name and version, which the caller owns. */
cJSON *mcp_server_info(const struct mcp_server *server);

/* Takes the result over. */
void mcp_request_answer(const struct mcp_request *request, cJSON *result);

/* Takes over `data`, which may be null. */
void mcp_request_fail(const struct mcp_request *request, enum mcp_fault fault,
                      cJSON *data, const char *format, ...) PRINTF_LIKE(4, 5);

#endif
