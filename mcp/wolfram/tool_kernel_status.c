/* mathematica_kernel_status: look at, interrupt or restart the kernel. */
#include "common/text.h"
#include "mcp/wolfram/answer.h"
#include "mcp/wolfram/tools.h"

static cJSON *
run(struct mcp_call *call, const cJSON *args)
{
	struct kernel *kernel = mcp_call_context(call);
	const char *action = json_string(args, "action");
	cJSON *reply = json_object();
	struct error error;

	json_set_bool(reply, "ok", true);
	if (text_equal(action, "status")) {
		kernel_describe_search(kernel, reply);
	} else {
		json_set_string(reply, "action", action);
		if (kernel_control(kernel, text_equal(action, "restart"),
		                   mcp_call_cancel_fd(call), reply,
		                   &error) != 0)
			answer_fail(reply, &error);
	}
	kernel_describe(kernel, reply);
	return reply;
}

static const char *const actions[] = { "status", "restart", "interrupt", NULL };

static const struct mcp_param params[] = {
	{ .name = "action",
	  .type = MCP_STRING,
	  .fallback = "\"status\"",
	  .choices = actions,
	  .help = "status starts nothing; interrupt keeps the variables if it "
	          "can; restart clears them." },
	{ 0 },
};

const struct mcp_tool tool_kernel_status = {
	.name = "mathematica_kernel_status",
	.title = "Control the kernel",
	.description = "See which kernel is used and whether it is busy, stop "
	               "the running evaluation, or start afresh. It does not "
	               "queue behind an evaluation.",
	.destructive = true,
	.params = params,
	.run = run,
};
