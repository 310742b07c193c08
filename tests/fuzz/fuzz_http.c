/* Seven headers' values, a line each and empty if absent; then a body. */
#include "common/text.h"
#include "mcp/core/http_rules.h"
#include "tests/fuzz/fuzz.h"

#define TOKEN "sesame"

static const char *
next_header(char **rest)
{
	const char *line = strsep(rest, "\n");

	return line != NULL && line[0] != '\0' ? line : NULL;
}

/* With no connection to vouch for the user, only the token admits. */
static void
admit(const struct mcp_headers *headers, bool on_loopback)
{
	struct mcp_gate gate = { "localhost", TOKEN, on_loopback };

	if (mcp_http_admit(&gate, headers, -1).status != 0)
		return;
	REQUIRE(text_equal(headers->authorization + strlen("Bearer "), TOKEN));
	REQUIRE(headers->origin == NULL ||
	        (on_loopback && text_ends(headers->origin, headers->host)));
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), *rest = text;
	struct mcp_headers headers;
	struct error ignored;

	headers.host = next_header(&rest);
	headers.origin = next_header(&rest);
	headers.authorization = next_header(&rest);
	headers.content_type = next_header(&rest);
	headers.version = next_header(&rest);
	headers.method = next_header(&rest);
	headers.name = next_header(&rest);
	admit(&headers, true);
	admit(&headers, false);

	cJSON *message = rest ? json_parse(rest, strlen(rest), &ignored) : NULL;
	struct mcp_refusal refusal = mcp_http_compare(&headers, message);
	REQUIRE((refusal.status == 0) == (refusal.message == NULL));
	REQUIRE(mcp_http_status(message, "{\"result\":{}}") == 200);
	REQUIRE(mcp_http_status(message, "{\"error\":{\"code\":-32700}}") ==
	        400);
	cJSON_Delete(message);
	free(text);
	return 0;
}
