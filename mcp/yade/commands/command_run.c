/*
 * yade-mcp run: one task, for a person. It gets a YADE of its own, which no
 * server chooses and which ends with the task. So it touches nobody's scene,
 * and goes on if the terminal closes.
 */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/file.h"
#include "common/path.h"
#include "common/reply.h"
#include "common/text.h"
#include "mcp/yade/commands/backend.h"
#include "mcp/yade/commands/commands.h"
#include "mcp/yade/commands/follow.h"
#include "mcp/yade/commands/options.h"
#include "mcp/yade/commands/run_lone.h"
#include "mcp/yade/live/interrupt.h"
#include "mcp/yade/live/tasks.h"
#include "mcp/yade/store/supervisor.h"
#include "mcp/yade/sweep/defaults.h"
#include "mcp/yade/sweep/table.h"

#define SUBMIT_SECONDS 120

static const char usage[] =
    "Usage: yade-mcp run [OPTION]... SCRIPT [NAME=VALUE]... [-- ARGUMENT...]\n"
    "       yade-mcp run [OPTION]... --resume ID\n"
    "Run a script in a YADE of its own, watch it, and keep checkpoints.\n"
    "Ctrl-C interrupts the run. If the terminal closes, the run goes on.\n"
    "\n"
    "  -j, --threads N         for YADE (default 1, or as before a resume)\n"
    "      --directory DIR     where it runs (default: the script's)\n"
    "      --description TEXT  for the list of tasks\n"
    "      --checkpoint-seconds N\n"
    "                          time between checkpoints; 0 for none\n"
    "      --on-broken WHAT    stop (default) or continue a broken run\n"
    "      --resume ID         go on from that task's last sound checkpoint\n"
    "      --checkpoint ID     go on from this one instead\n"
    "      --before CODE       Python to run first on resuming\n" BACKEND_USAGE
    "      --detach            print its status and leave it running\n"
    "      --json              print only the last status\n"
    "  -y, --yade LAUNCHER     the YADE to run\n"
    "\n"
    "Exit status: 0 if it completed, 1 if it failed, 2 if it could not begin,\n"
    "3 if the run is broken, 130 after Ctrl-C.\n";

struct wishes {
	cJSON *args; /* as yade_execute_task takes them */
	long threads;
	bool json, detach;
	struct settings settings;
};

static void
set_path(cJSON *args, const char *key, const char *path)
{
	char *absolute = path_absolute(path);

	json_set_string(args, key, absolute);
	free(absolute);
}

/* A value is a cell, as sweep/reading.h has them. */
static void
add_operand(cJSON *args, const char *operand)
{
	size_t length = text_ident_length(operand);
	bool has_script = json_get(args, "script_path") != NULL;
	cJSON *parameters = json_get(args, "parameters");

	if (length == 0 || operand[length] != '=' ||
	    (!has_script && file_exists(operand))) {
		if (has_script)
			cli_misuse(
			    "\"%s\" is not NAME=VALUE; put -- before the "
			    "script's own arguments",
			    operand);
		set_path(args, "script_path", operand);
		return;
	}
	if (parameters == NULL)
		parameters = json_set(args, "parameters", json_object());
	static char *name; /* so that an exit on misuse is no leak */

	name = xstrndup(operand, length);
	if (json_get(parameters, name) != NULL)
		cli_misuse("%s is given twice", name);
	json_set(parameters, name,
	         xcheck(cJSON_CreateRaw(operand + length + 1)));
	free(name);
}

static void
check_wishes(const cJSON *args)
{
	const char *script = json_string(args, "script_path");
	const char *on_broken = json_string(args, "on_broken");

	if (on_broken &&
	    !text_among(on_broken, strlen(on_broken), "stop continue"))
		cli_misuse("--on-broken takes stop or continue");
	if (json_get(args, "resume") == NULL) {
		if (script == NULL)
			cli_misuse("run needs a script, or --resume ID");
		if (json_get(args, "checkpoint") || json_get(args, "before"))
			cli_misuse(
			    "--checkpoint and --before go with --resume");
		if (access(script, R_OK) != 0)
			cli_misuse("cannot read %s: %s", script,
			           strerror(errno));
	} else if (script || json_get(args, "parameters") ||
	           json_get(args, "arguments") || json_get(args, "directory")) {
		cli_misuse(
		    "--resume goes on with the task's own script, "
		    "parameters and directory; change values with --before");
	}
}

static void
read_wishes(int argc, char **argv, struct wishes *wishes)
{
	static const struct option options[] = {
		{ "threads", required_argument, NULL, 'j' },
		{ "directory", required_argument, NULL, 'W' },
		{ "description", required_argument, NULL, 'S' },
		{ "resume", required_argument, NULL, 'S' },
		{ "checkpoint", required_argument, NULL, 'S' },
		{ "before", required_argument, NULL, 'S' },
		{ "on-broken", required_argument, NULL, 'B' },
		{ "checkpoint-seconds", required_argument, NULL, 'K' },
		BACKEND_OPTIONS,
		{ "detach", no_argument, NULL, 'D' },
		{ "json", no_argument, NULL, 'J' },
		{ "yade", required_argument, NULL, 'y' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	cJSON *args = wishes->args = json_object();

	options_init(&wishes->settings);
	/* With the leading "-", operands come as the option 1, up to a "--". */
	for (int c, which = 0;
	     (c = getopt_long(argc, argv, "-j:y:h", options, &which)) != -1;) {
		if (c == 1)
			add_operand(args, optarg);
		else if (c == 'j')
			wishes->threads =
			    cli_integer("--threads", optarg, 1, 1024);
		else if (c == 'K')
			json_set_number(
			    args, "checkpoint_seconds",
			    (double)cli_integer("--checkpoint-seconds", optarg,
			                        0, 10000000));
		else if (c == BACKEND_OPTION)
			backend_take(options[which].name, optarg, args);
		else if (c == 'W')
			set_path(args, "directory", optarg);
		else if (c == 'S' || c == 'B')
			json_set_string(
			    args, c == 'B' ? "on_broken" : options[which].name,
			    optarg);
		else if (c == 'D' || c == 'J')
			*(c == 'D' ? &wishes->detach : &wishes->json) = true;
		else
			options_take(c, usage, &wishes->settings);
	}
	if (optind < argc && !json_get(args, "script_path"))
		set_path(args, "script_path", argv[optind++]);
	if (optind < argc)
		json_set_strings(args, "arguments", argv + optind,
		                 (size_t)(argc - optind));
	check_wishes(args);
}

/* The bridge takes the parameters as a sweep's row. */
static int
read_parameters(struct wishes *wishes, struct error *error)
{
	cJSON *parameters =
	    cJSON_DetachItemFromObjectCaseSensitive(wishes->args, "parameters");

	if (parameters == NULL)
		return 0;
	cJSON *kinds = defaults_read(wishes->settings.yade,
	                             json_string(wishes->args, "script_path"));
	cJSON *row = json_set(wishes->args, "row",
	                      table_single(parameters, kinds, error));

	cJSON_Delete(kinds);
	cJSON_Delete(parameters);
	return row ? 0 : -1;
}

/* A task is resumed in the project whose history has it. Null on error. */
static char *
find_project(struct app *app, struct wishes *wishes, struct error *error)
{
	const char *id = json_string(wishes->args, "resume");

	if (id == NULL)
		return attach_usual_directory();
	struct task *earlier = tasks_find_stored(app, NULL, id, error);
	char *directory = NULL;

	if (earlier == NULL && !text_equal(error->code, "history_unreadable"))
		error_format(
		    error, "not_found",
		    "no task has the id \"%s\"; `yade-mcp tasks` lists them",
		    id);
	else if (earlier != NULL && earlier->is_sweep)
		error_format(
		    error, "cannot_resume",
		    "that is a sweep; use `yade-mcp sweep --resume %s`", id);
	else if (earlier != NULL)
		directory = path_directory(earlier->history);
	if (directory != NULL && wishes->threads == 0)
		wishes->threads = earlier->threads;
	task_free(earlier);
	return directory;
}

/* Returns the reply. `live` then has the YADE, if one started. */
static cJSON *
submit(struct live *live, struct wishes *wishes)
{
	char *project = find_project(live->app, wishes, &live->failure);

	if (project != NULL && read_parameters(wishes, &live->failure) == 0)
		live_use(live,
		         managed_start(
		             &(struct launch){ .yade = wishes->settings.yade,
		                               .directory = project,
		                               .threads = wishes->threads > 0
		                                              ? wishes->threads
		                                              : 1,
		                               .for_one_task = true,
		                               .cancel_fd = live->cancel_fd },
		             &live->failure));
	free(project);
	if (live->bridge == NULL)
		return reply_from_error(&live->failure);
	cJSON *envelope = live_send(live, "execute_task",
	                            xcheck(cJSON_Duplicate(wishes->args, true)),
	                            SUBMIT_SECONDS);
	const char *id = json_string(json_get(envelope, "data"), "task_id");
	cJSON *reply = id ? reply_ok(json_object())
	               : envelope
	                   ? live_error(envelope, "submission_failed", NULL)
	                   : live_unavailable(live, NULL);

	json_set_string(json_get(reply, "data"), "task_id", id);
	cJSON_Delete(envelope);
	return reply;
}

static void
on_interrupt(const struct follow *follow, const struct task *task, int count)
{
	struct live live = { .app = follow->app,
		             .cancel_fd = follow->interrupts };
	cJSON *args = json_object();

	json_set_string(args, "task_id", task->id);
	if (count == 1) {
		cli_warn(task->is_lone
		             ? "cancelling the job"
		             : "interrupting the run; Ctrl-C again ends YADE");
		cJSON_Delete(interrupt_task(&live, args));
	} else {
		supervisor_stop(task->session);
	}
	live_use(&live, NULL);
	cJSON_Delete(args);
}

int
command_run(int argc, char **argv)
{
	static struct wishes wishes; /* so that an exit on misuse is no leak */
	struct app app;
	struct error error;

	read_wishes(argc, argv, &wishes);
	app_init(&app, &wishes.settings);
	struct live live = { .app = &app, .cancel_fd = cli_catch_interrupt() };

	cli_release_hangup();
	char *history = NULL; /* of a run that Slurm has */
	cJSON *reply =
	    run_lone_submit(&app, wishes.args, wishes.threads, &history);

	reply = reply ? reply : submit(&live, &wishes);
	const char *id = json_string(json_get(reply, "data"), "task_id");
	int status;

	/* After `| head`, the exit status still tells how the run went. */
	signal(SIGPIPE, SIG_IGN);
	if (id == NULL && cli_interrupted(live.cancel_fd)) {
		status = CLI_INTERRUPTED;
	} else if (id == NULL || (live.bridge == NULL && history == NULL) ||
	           wishes.detach) {
		status = cli_print_reply(reply, wishes.json);
	} else {
		if (!wishes.json)
			cli_warn("task %s", id);
		status = follow_task(&(struct follow){
		    .app = &app,
		    .history = history ? history : live.bridge->history,
		    .id = id,
		    .json = wishes.json,
		    .interrupts = live.cancel_fd,
		    .on_interrupt = on_interrupt });
	}
	/* It leaves by itself, but whoever runs a loop counts on its memory. */
	if (live.bridge != NULL && !(id != NULL && wishes.detach) &&
	    managed_stop(live.bridge, &error) != 0)
		cli_warn("%s", error.message);
	cJSON_Delete(reply);
	free(history);
	live_use(&live, NULL);
	app_release(&app);
	return wishes.json || wishes.detach ? cli_finish(status) : status;
}
