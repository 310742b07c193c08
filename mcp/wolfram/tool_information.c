/* mathematica_information: what the kernel knows of some symbols. */
#include "common/text.h"
#include "mcp/wolfram/answer.h"
#include "mcp/wolfram/driver.h"
#include "mcp/wolfram/tools.h"

static bool
is_symbol(const char *name)
{
	bool at_start = true;

	for (const char *at = name; *at != '\0'; at++) {
		bool letter =
		    is_alpha(*at) || *at == '$' || (unsigned char)*at > 127;

		if (!letter && (at_start || !(is_digit(*at) || *at == '`')))
			return false;
		at_start = *at == '`';
	}
	return !at_start;
}

static cJSON *
run(struct mcp_call *call, const cJSON *args)
{
	const cJSON *symbols = json_get(args, "symbols"), *symbol;
	struct buf code = { 0 };
	struct error error;

	buf_puts(&code, DRIVER "inform[{");
	cJSON_ArrayForEach(symbol, symbols) {
		if (!is_symbol(symbol->valuestring)) {
			buf_release(&code);
			error_format(&error, "invalid_arguments",
			             "symbols: \"%.100s\" is not a name such "
			             "as Plot or Global`f.",
			             symbol->valuestring);
			return answer_error(&error);
		}
		driver_quote(&code, symbol->valuestring);
		buf_puts(&code, symbol->next != NULL ? ", " : "}]");
	}
	cJSON *reply = answer_evaluate(call, buf_text(&code), 60);

	json_copy(reply, args, "symbols");
	buf_release(&code);
	return reply;
}

static const struct mcp_param params[] = {
	{ .name = "symbols",
	  .type = MCP_STRINGS,
	  .required = true,
	  .min = 1,
	  .max = 50,
	  .help = "Names of built-in symbols or of your own." },
	{ 0 },
};

const struct mcp_tool tool_information = {
	.name = "mathematica_information",
	.title = "Describe symbols",
	.description =
	    "Get the usage text, attributes, context, number of options and "
	    "definition of symbols, without evaluating them.",
	.read_only = true,
	.idempotent = true,
	.ordered = true,
	.params = params,
	.run = run,
};
