/* yade-mcp: options, and the list of tools. */
#include <getopt.h>

#include "common/cli.h"
#include "common/reply.h"
#include "common/version.h"
#include "mcp/core/server.h"
#include "mcp/yade/index.h"
#include "mcp/yade/tools.h"

static const char usage[] =
    "Usage: yade-mcp [OPTION]...\n"
    "Serve YADE to an MCP client on standard input and output.\n"
    "\n"
    "      --db FILE  the API index (default: $YADE_API_DB, else the user's\n"
    "                 own, else the installed one)\n"
    "  -h, --help     show this help\n"
    "  -v, --version  show the version\n";

static const char instructions[] =
    "YADE is a discrete element engine scripted in Python, and many mistakes "
    "in "
    "it fail silently. Look names up with yade_query_api, and read them with "
    "yade_browse_api, rather than guess.";

static const struct mcp_tool *const tools[] = {
	&tool_browse_api,
	&tool_query_api,
	NULL,
};

int
main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "db", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};
	const char *db = NULL;

	for (int c; (c = getopt_long(argc, argv, "hv", options, NULL)) != -1;) {
		if (c == 'd')
			db = optarg;
		else
			cli_common_option(c, usage);
	}
	if (optind < argc)
		cli_misuse("unexpected argument \"%s\"", argv[optind]);

	struct app app = { .index = index_new(db) };
	int status = mcp_serve_stdio(&(struct mcp_server){
	    .name = "YADE MCP Server",
	    .version = PROJECT_VERSION,
	    .instructions = instructions,
	    .tools = tools,
	    .refuse = reply_from_error,
	    .context = &app,
	});
	index_free(app.index);
	return status;
}
