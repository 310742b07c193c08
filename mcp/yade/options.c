/* The server's options and environment variables. */
#include "mcp/yade/options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"
#include "common/file.h"
#include "common/text.h"
#include "mcp/yade/http.h"

#define TOKEN_LIMIT 4096

static const char usage[] =
    "Usage: yade-mcp [OPTION]...\n"
    "       yade-mcp COMMAND [ARGUMENT]...\n"
    "Serve YADE to an MCP client on standard input and output.\n"
    "\n"
    "      --bridge-url URL          the bridge to use (default: found by "
    "itself)\n"
    "      --bridge-token-file FILE  its token, if it is not on this machine\n"
    "      --db FILE                 the API index (default: found by itself)\n"
    "      --log-level LEVEL         debug, info, warning (default) or error\n"
    "  -h, --help                    show this help\n"
    "  -v, --version                 show the version\n"
    "\n"
    "Commands, each with its own --help:\n"
    "  install-bridge  put the bridge where YADE can import it\n";

static const char *
variable(const char *name)
{
	const char *value = getenv(name);

	return value != NULL && value[0] != '\0' ? value : NULL;
}

static void
read_environment(struct settings *settings)
{
	const char *timeout = variable("YADE_MCP_REQUEST_TIMEOUT_S");
	const char *debug = variable("YADE_MCP_DEBUG");
	char *end = NULL;
	double seconds = timeout ? strtod(timeout, &end) : NAN;

	settings->bridge_url = variable("YADE_MCP_BRIDGE_URL");
	settings->token = variable("YADE_MCP_TOKEN");
	const char *port = variable("YADE_MCP_PROBE_PORT");
	settings->probe_port =
	    port ? cli_integer("YADE_MCP_PROBE_PORT", port, 0, 65535) : 9002;
	settings->request_seconds =
	    isfinite(seconds) && end != timeout && *end == '\0'
	        ? fmin(fmax(seconds, 1), 86400)
	        : 10;
	settings->hide_details =
	    text_equal(debug, "0") || text_equal(debug, "false");
}

static const char *
read_token(const char *path)
{
	static struct buf token;
	struct error error;

	buf_truncate(&token, 0);
	if (file_read(path, TOKEN_LIMIT, &token, &error) != 0)
		cli_misuse("--bridge-token-file: %s", error.message);
	if (token.length == 0 || text_trim(token.data)[0] == '\0')
		cli_misuse("--bridge-token-file: %s is empty", path);
	return token.data;
}

static void
read_option(int option, struct settings *settings)
{
	struct error error;

	switch (option) {
	case 'u':
		settings->bridge_url = optarg;
		break;
	case 'k':
		settings->token = read_token(optarg);
		break;
	case 'd':
		settings->db = optarg;
		break;
	case 'l':
		if (mcp_log_set_level(&settings->log, optarg, &error) != 0)
			cli_misuse("--log-level: %s", error.message);
		break;
	case 't':
		if (strcmp(optarg, "stdio") != 0)
			cli_misuse("the only transport is stdio");
		break;
	default:
		cli_common_option(option, usage);
	}
}

static void
check(struct settings *settings)
{
	struct error error;

	if (settings->bridge_url != NULL &&
	    http_check_url(settings->bridge_url, &settings->bridge_port,
	                   &error) != 0)
		cli_misuse("--bridge-url: %s", error.message);
	for (const char *p = settings->token; p != NULL && *p != '\0'; p++)
		if (*p <= ' ' || *p > '~')
			cli_misuse(
			    "the bridge's token must be one word of ASCII");
}

void
options_read(int argc, char **argv, struct settings *settings)
{
	static const struct option options[] = {
		{ "bridge-url", required_argument, NULL, 'u' },
		{ "bridge-token-file", required_argument, NULL, 'k' },
		{ "db", required_argument, NULL, 'd' },
		{ "log-level", required_argument, NULL, 'l' },
		{ "transport", required_argument, NULL, 't' },
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'v' },
		{ 0 },
	};

	*settings = (struct settings){ 0 };
	read_environment(settings);
	for (int c; (c = getopt_long(argc, argv, "hv", options, NULL)) != -1;)
		read_option(c, settings);
	if (optind < argc)
		cli_misuse("there is no command \"%s\"", argv[optind]);
	check(settings);
}
