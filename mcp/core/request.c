/* Building JSON-RPC responses. */
#include "mcp/core/request.h"

#include <stdlib.h>
#include <string.h>

bool
mcp_id_valid(const cJSON *id)
{
	return cJSON_IsString(id) || cJSON_IsNumber(id);
}

bool
mcp_id_equal(const cJSON *a, const cJSON *b)
{
	return cJSON_IsString(a) == cJSON_IsString(b) &&
	       strcmp(a->valuestring, b->valuestring) == 0;
}

cJSON *
mcp_server_info(const struct mcp_server *server)
{
	cJSON *info = json_object();

	json_set_string(info, "name", server->name);
	json_set_string(info, "version", server->version);
	return info;
}

static void
respond(const struct mcp_request *request, const char *key, cJSON *value)
{
	cJSON *response = json_object();

	json_set_string(response, "jsonrpc", "2.0");
	if (request->id != NULL)
		json_set(response, "id",
		         xcheck(cJSON_Duplicate(request->id, false)));
	else if (request->revision < MCP_SINCE_OMITTED_ID)
		json_set(response, "id", xcheck(cJSON_CreateNull()));
	json_set(response, key, value);
	mcp_exchange_respond(request->exchange, response);
}

void
mcp_request_answer(const struct mcp_request *request, cJSON *result)
{
	if (request->revision >= MCP_SINCE_MODERN) {
		json_set_string(result, "resultType", "complete");
		json_set(json_set(result, "_meta", json_object()),
		         MCP_META "serverInfo",
		         mcp_server_info(request->server));
	}
	respond(request, "result", result);
}

void
mcp_request_fail(const struct mcp_request *request, enum mcp_fault fault,
                 cJSON *data, const char *format, ...)
{
	cJSON *error = json_object();
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);

	mcp_log(&request->server->log, MCP_LOG_INFO, "error %d: %s", fault,
	        message);
	json_set_number(error, "code", fault);
	json_set_string(error, "message", message);
	json_set(error, "data", data);
	free(message);
	respond(request, "error", error);
}
