/* What the commands that run rows share: sweep and calibrate. */
#ifndef MCP_YADE_COMMANDS_ROWS_H
#define MCP_YADE_COMMANDS_ROWS_H

#include "mcp/yade/commands/backend.h"
#include "mcp/yade/commands/options.h"
#include "mcp/yade/sweep/submit.h"

/* clang-format off */
#define ROWS_OPTIONS \
	BACKEND_OPTIONS, \
	{ "jobs", required_argument, NULL, 'j' }, \
	{ "directory", required_argument, NULL, 'S' }, \
	{ "description", required_argument, NULL, 'S' }, \
	{ "resume", required_argument, NULL, 'S' }, \
	{ "detach", no_argument, NULL, 'D' }, \
	{ "json", no_argument, NULL, 'J' }, \
	{ "yade", required_argument, NULL, 'y' }, \
	{ "help", no_argument, NULL, 'h' }

#define ROWS_USAGE \
	"  -j, --jobs N            rows at a time (default: all cores)\n" \
	"      --directory DIR     where rows read (default: the script's)\n" \
	BACKEND_USAGE \
	"      --description TEXT  for the list of tasks\n" \
	"      --detach            print its status and leave it running\n" \
	"      --json              print the last status, with all rows\n" \
	"  -y, --yade LAUNCHER     the YADE to run\n"
/* clang-format on */

struct wishes {
	cJSON *args; /* as the tool takes them */
	bool json, detach;
	const char *collect;
	struct settings settings;
};

/* Takes what getopt gave for one of ROWS_OPTIONS, and its long name. */
void rows_take(int c, const char *name, const char *usage,
               struct wishes *wishes);

/*
 * Submits the request, waits for its end unless detached, and prints its status
 * if JSON is wished for. `conclude` says the rest, and gives the exit status.
 */
int rows_command(const struct wishes *wishes, struct sweep_request request,
                 int (*conclude)(const struct task *task, const cJSON *status,
                                 const struct wishes *wishes));

#endif
