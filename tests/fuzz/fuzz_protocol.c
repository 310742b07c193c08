/* An MCP conversation, a frame on each line. */
#include "common/reply.h"
#include "mcp/core/dispatch.h"
#include "tests/fuzz/fuzz.h"

static cJSON *
run_echo(struct mcp_call *call, const cJSON *args)
{
	double count = json_number(args, "count", 0);

	REQUIRE(json_string(args, "text") != NULL);
	REQUIRE(count >= 1 && count <= 9 && count == (int)count);
	mcp_call_progress(call, 1, 2, json_string(args, "text"));
	return reply_ok(cJSON_Duplicate(args, true));
}

static const char *const modes[] = { "plain", "loud", NULL };

static const struct mcp_param params[] = {
	{ .name = "text", .type = MCP_STRING, .required = true, .max = 50 },
	{ .name = "count",
	  .type = MCP_INTEGER,
	  .fallback = "1",
	  .min = 1,
	  .max = 9 },
	{ .name = "mode", .type = MCP_STRING, .choices = modes },
	{ .name = "ratio", .type = MCP_NUMBER },
	{ .name = "flag", .type = MCP_BOOLEAN },
	{ .name = "names", .type = MCP_STRINGS, .max = 3 },
	{ .name = "extra", .type = MCP_OBJECT },
	{ 0 },
};

static const struct mcp_tool echo = {
	.name = "echo",
	.description = "Returns its arguments.",
	.ordered = true,
	.params = params,
	.run = run_echo,
};

static cJSON *
list_toys(void *context)
{
	(void)context;
	return json_array();
}

static char *
read_toy(void *context, const char *uri, struct error *error)
{
	(void)context;
	error_format(error, "not_found", "there is no %s", uri);
	return strlen(uri) % 2 ? xstrdup(uri) : NULL;
}

static cJSON *
complete_toy(void *context, const char *start, size_t *total)
{
	(void)context;
	*total = strlen(start) + 1;
	return xcheck(cJSON_CreateStringArray(&start, 1));
}

static const struct mcp_resources toys = {
	.uri_template = "toy://{path}",
	.name = "Toy",
	.list = list_toys,
	.read = read_toy,
	.complete = complete_toy,
};

static void
receive(struct mcp_sink *sink, const char *message)
{
	(void)sink;
	REQUIRE(utf8_valid(message) && strchr(message, '\n') == NULL);
	/* An echo lies deeper in its reply than the parser may go. */
	if (strlen(message) < 2 * (size_t)CJSON_NESTING_LIMIT)
		fuzz_require_json(message);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct mcp_tool *const tools[] = { &echo, NULL };
	static const struct mcp_server server = {
		.name = "fuzz",
		.version = "1",
		.tools = tools,
		.resources = &toys,
		.refuse = reply_from_error,
		.log = { MCP_LOG_ERROR },
	};
	struct mcp_dispatcher *dispatcher = mcp_dispatcher_new(&server);
	struct mcp_peer peer = MCP_PEER_INIT;
	struct mcp_sink sink = { .send = receive };
	struct mcp_outline outline = { 0 };

	for (size_t at = 0, length; at < size; at += length + 1) {
		const char *line = (const char *)data + at;
		const char *end = memchr(line, '\n', size - at);

		length = end ? (size_t)(end - line) : size - at;
		mcp_dispatch(dispatcher, &peer, &sink, line, length);
		mcp_outline_add(&outline, line, length);
	}
	mcp_dispatch_oversize(dispatcher, &peer, &sink, &outline);
	mcp_dispatcher_drain(dispatcher);
	mcp_dispatcher_free(dispatcher);
	return 0;
}
