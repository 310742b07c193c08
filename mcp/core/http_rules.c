/* The rules of the HTTP transport, which need no server library. */
#include "mcp/core/http_rules.h"

#include <stdlib.h>
#include <string.h>

#include "common/base64.h"
#include "common/sockets.h"
#include "common/text.h"
#include "mcp/core/request.h"

#define HEADER_MISMATCH (-32020)

static struct mcp_refusal
refusal(unsigned status, int code, const char *message)
{
	return (struct mcp_refusal){ status, code, message };
}

/* A page that rebinds its own name to 127.0.0.1 still sends that name. */
static bool
is_own_host(const struct mcp_gate *gate, const char *host)
{
	const char *names[] = { "localhost", "127.0.0.1", "[::1]", gate->host };

	for (size_t i = 0; host != NULL && i < COUNT(names); i++) {
		size_t length = strlen(names[i]);

		if (strncasecmp(host, names[i], length) == 0 &&
		    strchr(":", host[length]) != NULL)
			return true;
	}
	return false;
}

/* The time that it takes says nothing of how much was right. */
static bool
has_token(const char *authorization, const char *token)
{
	if (authorization == NULL ||
	    strncasecmp(authorization, "Bearer ", 7) != 0)
		return false;
	const char *given = authorization + 7;
	size_t length = strlen(token);
	unsigned difference = strlen(given) != length;

	for (size_t i = 0; given[i] != '\0' && length > 0; i++)
		difference |= (unsigned char)(given[i] ^ token[i % length]);
	return difference == 0;
}

struct mcp_refusal
mcp_http_admit(const struct mcp_gate *gate, const struct mcp_headers *headers,
               int fd)
{
	const char *origin = headers->origin;

	if (gate->on_loopback && !is_own_host(gate, headers->host))
		return refusal(
		    403, MCP_INVALID_REQUEST,
		    "That Host is not this server's; connect to localhost.");
	/* We serve no pages, so no page has our own origin. */
	if (origin != NULL &&
	    !(gate->on_loopback && text_starts(origin, "http://") &&
	      text_equal(headers->host, origin + strlen("http://"))))
		return refusal(403, MCP_INVALID_REQUEST,
		               "Web pages may not use this server; connect "
		               "from an MCP client.");
	/* A container's forwarded port can look like this user. */
	if (!has_token(headers->authorization, gate->token) &&
	    !(gate->on_loopback && sockets_peer_is_us(fd)))
		return refusal(401, MCP_INVALID_REQUEST,
		               "Send the header Authorization: Bearer TOKEN, "
		               "with the server's token.");
	return refusal(0, 0, NULL);
}

static const cJSON *
named_version(const cJSON *message)
{
	return json_get(json_get(json_get(message, "params"), "_meta"),
	                MCP_META "protocolVersion");
}

bool
mcp_http_is_modern(const cJSON *message)
{
	enum mcp_revision revision;
	const char *name = cJSON_GetStringValue(named_version(message));

	return name != NULL && (!mcp_revision_parse(name, &revision) ||
	                        revision >= MCP_SINCE_MODERN);
}

/* A value that a header cannot hold comes as =?base64?...?=. */
static bool
header_says(const char *header, const char *value)
{
	struct buf encoded = { 0 };

	buf_puts(&encoded, "=?base64?");
	base64_encode(&encoded, value, strlen(value));
	buf_puts(&encoded, "?=");
	char *given = header ? text_trim(xstrdup(header)) : NULL;
	bool same = text_equal(given, value) || text_equal(given, encoded.data);
	free(given);
	buf_release(&encoded);
	return same;
}

struct mcp_refusal
mcp_http_compare(const struct mcp_headers *headers, const cJSON *message)
{
	const char *method = json_string(message, "method"),
	           *type = headers->content_type;
	const char *name =
	    json_string(json_get(message, "params"),
	                text_equal(method, "resources/read") ? "uri" : "name");
	enum mcp_revision revision = MCP_LAST_LEGACY;
	bool known = headers->version == NULL ||
	             mcp_revision_parse(headers->version, &revision);

	if (type == NULL || strncasecmp(type, "application/json", 16) != 0 ||
	    strchr("; ", type[16]) == NULL)
		return refusal(415, MCP_INVALID_REQUEST,
		               "Send Content-Type: application/json.");
	if (method == NULL || json_get(message, "id") == NULL)
		return refusal(0, 0, NULL);
	if (!mcp_http_is_modern(message)) {
		if (!known && !text_equal(method, "initialize"))
			return refusal(400, MCP_INVALID_REQUEST,
			               "This server does not have that "
			               "MCP-Protocol-Version.");
		if (revision >= MCP_SINCE_MODERN)
			return refusal(400, MCP_INVALID_PARAMS,
			               "That revision needs its version in "
			               "params._meta too.");
		return refusal(0, 0, NULL);
	}
	if (!header_says(headers->version, named_version(message)->valuestring))
		return refusal(400, HEADER_MISMATCH,
		               "The header MCP-Protocol-Version must repeat "
		               "the version in _meta.");
	if (!header_says(headers->method, method))
		return refusal(400, HEADER_MISMATCH,
		               "The header Mcp-Method must repeat the method.");
	if (name != NULL && !header_says(headers->name, name))
		return refusal(
		    400, HEADER_MISMATCH,
		    "The header Mcp-Name must repeat the name or URI.");
	return refusal(0, 0, NULL);
}

unsigned
mcp_http_status(const cJSON *message, const char *response)
{
	const cJSON *meta = json_get(json_get(message, "params"), "_meta");
	struct error ignored;
	/* Only an error is worth reading again, and errors are short. */
	cJSON *parsed = strlen(response) < 8192
	                    ? json_parse(response, strlen(response), &ignored)
	                    : NULL;
	int code = (int)json_number(json_get(parsed, "error"), "code", 0);
	bool modern = mcp_http_is_modern(message);

	cJSON_Delete(parsed);
	if (code == MCP_PARSE_ERROR || code == MCP_INVALID_REQUEST ||
	    code == MCP_UNSUPPORTED_VERSION ||
	    (code != 0 && modern &&
	     !cJSON_IsObject(json_get(meta, MCP_META "clientCapabilities"))))
		return 400;
	return modern && code == MCP_NO_METHOD ? 404 : 200;
}
