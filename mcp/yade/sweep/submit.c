/* Beginning a sweep, or going on with one. */
#include "mcp/yade/sweep/submit.h"

#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/jsonfile.h"
#include "common/launcher.h"
#include "common/path.h"
#include "common/reply.h"
#include "common/text.h"
#include "mcp/yade/launch/sweeper.h"
#include "mcp/yade/store/history.h"
#include "mcp/yade/store/history_write.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/store/supervisor.h"
#include "mcp/yade/sweep/defaults.h"
#include "mcp/yade/sweep/inputs.h"
#include "mcp/yade/sweep/ledger.h"
#include "mcp/yade/sweep/results.h"
#include "mcp/yade/sweep/seeds.h"
#include "mcp/yade/sweep/slurm_options.h"
#include "mcp/yade/sweep/table.h"

/* To hear whether Slurm takes the job. After that, the status tells. */
#define VERDICT_SECONDS 5

struct submission {
	char *history, *id, *directory;
	const char *session;
	cJSON *settings;
	struct buf script;
};

static double
usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) == 0
	           ? CPU_COUNT(&cores)
	           : 1;
}

/* Lays the arguments over the settings, and checks that they can work. */
static int
choose_settings(cJSON *settings, const cJSON *args, const char *yade,
                struct error *error)
{
	static const char *const keys[] = {
		"backend", "jobs",      "partition",         "time_limit",
		"cpus",    "on_broken", "checkpoint_seconds"
	};
	static const char *const paths[] = { "script_path", "directory" };
	struct launcher launcher;

	for (size_t i = 0; i < COUNT(keys); i++)
		json_copy(settings, args, keys[i]);
	for (size_t i = 0; i < COUNT(paths); i++) {
		const char *given = json_string(args, paths[i]);
		char *path = given && given[0] ? path_absolute(given) : NULL;

		json_set_string(settings, paths[i], path);
		free(path);
	}
	bool slurm = text_equal(json_string(settings, "backend"), "slurm");
	if (!slurm && (json_get(args, "partition") || json_get(args, "slurm") ||
	               json_get(args, "time_limit") || json_get(args, "cpus")))
		return error_set(
		    error, "invalid_arguments",
		    "partition, time_limit, cpus and Slurm's other "
		    "options are for the backend slurm");
	if (slurm && slurm_options_choose(settings, args, error) != 0)
		return -1;
	if (!slurm && json_get(settings, "jobs") == NULL)
		json_set_number(settings, "jobs", usable_cores());
	char *sbatch = slurm ? path_find_program("sbatch") : NULL;
	free(sbatch);
	if (slurm && sbatch == NULL)
		return error_set(error, "submit_failed",
		                 "there is no sbatch on PATH; run yade-mcp on "
		                 "a login node, or use the backend local");
	if (launcher_find(yade ? yade : json_string(settings, "yade"),
	                  &launcher, error) != 0)
		return -1;
	json_set_string(settings, "yade", launcher.path);
	char *usual = path_find_program("yade");
	if (slurm && text_equal(usual, launcher.path))
		json_set_bool(json_get(settings, "job"), "follows_path", true);
	free(usual);
	launcher_release(&launcher);
	return 0;
}

static int
store_inputs(const struct submission *submission, struct error *error)
{
	char *session = realpath(submission->session, NULL);

	json_set_string(submission->settings, "session_directory", session);
	free(session);
	if (inputs_freeze(submission->directory, buf_text(&submission->script),
	                  submission->settings, error) != 0)
		return -1;
	return jsonfile_write(submission->directory, "sweep.json",
	                      submission->settings, error);
}

/* The rows that the arguments give, to follow the `earlier` ones. */
static cJSON *
read_rows(const cJSON *args, const cJSON *settings, size_t earlier,
          struct error *error)
{
	const cJSON *parameters = json_get(args, "parameters");
	const char *table = json_string(args, "table_path");
	int seeds = (int)json_number(settings, "seeds", 0);

	if ((parameters != NULL && table != NULL) ||
	    (parameters == NULL && table == NULL && seeds == 0 &&
	     !json_true(settings, "lone"))) {
		error_format(error, "invalid_arguments",
		             "give either parameters or table_path");
		return NULL;
	}
	cJSON *kinds = defaults_read(json_string(settings, "yade"),
	                             json_string(settings, "script_path"));
	cJSON *rows = table        ? table_read(table, kinds, error)
	              : parameters ? table_combine(parameters, kinds, error)
	                           : table_defaults();

	if (rows != NULL && seeds > 0)
		rows = seeds_repeat(rows, seeds, earlier, kinds, error);
	if (earlier + (size_t)cJSON_GetArraySize(rows) > TABLE_MOST_ROWS) {
		error_format(error, "invalid_table",
		             "a sweep may have at most %d rows, and this one "
		             "has %zu already; begin another",
		             TABLE_MOST_ROWS, earlier);
		cJSON_Delete(rows);
		rows = NULL;
	}
	cJSON_Delete(kinds);
	return rows;
}

static const char *
type_of(const struct sweep_request *request)
{
	return request->prepare ? "calibration" : "sweep";
}

static int
create(struct submission *submission, const struct sweep_request *request,
       struct error *error)
{
	const cJSON *args = request->args;
	const char *description = json_string(args, "description");
	int status = -1;

	if (json_string(args, "script_path") == NULL || description == NULL ||
	    description[0] == '\0')
		return error_set(error, "invalid_arguments",
		                 "a %s needs script_path and description, "
		                 "unless it has resume",
		                 type_of(request));
	cJSON *rows = NULL, *task = json_object();
	submission->settings = json_object();
	json_set_string(submission->settings, "backend", "local");
	json_copy(submission->settings, args, "seeds");
	if (request->lone) {
		json_set_bool(submission->settings, "lone", true);
		json_copy(submission->settings, args, "arguments");
		json_set_bool(task, "lone", true);
	}
	if (choose_settings(submission->settings, args, request->yade, error) !=
	        0 ||
	    history_read_script(
	        json_string(submission->settings, "script_path"),
	        &submission->script, error) != 0 ||
	    (rows = request->prepare ? json_array()
	                             : read_rows(args, submission->settings, 0,
	                                         error)) == NULL ||
	    (submission->id = history_begin_task(submission->history, error)) ==
	        NULL)
		goto out;
	submission->directory =
	    layout_task(submission->history, submission->id, NULL);
	json_set_string(task, "task_type", type_of(request));
	json_copy(task, submission->settings, "script_path");
	json_copy(task, args, "description");
	json_set_string(task, "session", submission->id);
	if (ledger_add(submission->directory, rows, error) == 0 &&
	    (request->prepare == NULL ||
	     request->prepare(submission->directory, submission->settings, args,
	                      error) == 0) &&
	    store_inputs(submission, error) == 0)
		status = history_add_task(submission->history, submission->id,
		                          task, error);
	if (status != 0)
		file_remove_tree(submission->directory);
out:
	cJSON_Delete(task);
	cJSON_Delete(rows);
	return status;
}

static int
add_rows(const struct submission *submission, const cJSON *args,
         struct error *error)
{
	struct ledger ledger;

	if (json_get(args, "seeds") != NULL &&
	    json_number(args, "seeds", 0) !=
	        json_number(submission->settings, "seeds", 0))
		return error_set(error, "invalid_arguments",
		                 "a sweep keeps the seeds that it began with; "
		                 "leave seeds out, or begin another");
	if (!json_get(args, "parameters") && !json_get(args, "table_path"))
		return 0;
	if (ledger_open(&ledger, submission->directory, error) != 0)
		return -1;
	cJSON *rows =
	    read_rows(args, submission->settings, ledger.count, error);
	int status = rows ? ledger_add(submission->directory, rows, error) : -1;

	cJSON_Delete(rows);
	ledger_close(&ledger);
	return status;
}

/* Like any task, it goes on with the script and parameters that it had. */
static int
reopen_lone(const struct submission *submission, const cJSON *args,
            struct error *error)
{
	if (json_get(args, "parameters") || json_get(args, "table_path") ||
	    json_get(args, "script_path") || json_get(args, "directory"))
		return error_set(error, "invalid_arguments",
		                 "that is one run, which goes on with its own "
		                 "script, parameters and directory");
	if (json_get(args, "before") != NULL) {
		json_copy(submission->settings, args, "before");
		json_set_number(submission->settings, "before_given",
		                clock_wall());
	}
	return jsonfile_write(submission->directory, "sweep.json",
	                      submission->settings, error);
}

/* The script is read again, since mending it is the usual reason to resume. */
static int
reopen(struct submission *submission, const struct sweep_request *request,
       struct error *error)
{
	const struct task *earlier = request->earlier;
	const cJSON *args = request->args;

	if (earlier == NULL || !earlier->is_sweep ||
	    earlier->is_calibration != (request->prepare != NULL))
		return error_set(
		    error, "not_found",
		    "no %s has that id; yade_list_tasks shows each task's type",
		    type_of(request));
	if (!status_is_terminal(earlier->status))
		return error_set(
		    error, "still_running",
		    "that %s has not ended; wait for it, or interrupt it",
		    type_of(request));
	free(submission->history);
	submission->history = xstrdup(earlier->history);
	submission->id = xstrdup(earlier->id);
	submission->directory = xstrdup(earlier->directory);
	submission->settings =
	    jsonfile_read(submission->directory, "sweep.json");
	if (json_string(submission->settings, "script_path") == NULL)
		return error_set(error, "history_unreadable",
		                 "the sweep's files in %s are damaged",
		                 submission->directory);
	if (choose_settings(submission->settings, args, request->yade, error) !=
	    0)
		return -1;
	supervisor_clear_stop(submission->directory);
	if (earlier->is_lone)
		return reopen_lone(submission, args, error);
	if (history_read_script(
	        json_string(submission->settings, "script_path"),
	        &submission->script, error) != 0 ||
	    (request->prepare
	         ? request->prepare(submission->directory, submission->settings,
	                            args, error)
	         : add_rows(submission, args, error)) != 0)
		return -1;
	return store_inputs(submission, error);
}

static cJSON *
await_verdict(const struct submission *submission)
{
	double deadline = clock_now() + VERDICT_SECONDS;
	struct error error;
	struct task *task;

	while ((task = history_task(submission->history, submission->id,
	                            &error)) != NULL &&
	       task->status == STATUS_PENDING && task->note == NULL &&
	       clock_now() < deadline) {
		task_free(task);
		poll(NULL, 0, 5);
	}
	if (task == NULL)
		return reply_from_error(&error);
	cJSON *reply =
	    task->error && text_equal(task->error_code, "submit_failed")
	        ? reply_error("submit_failed", task->error)
	        : reply_ok(json_object());
	cJSON *data = json_true(reply, "ok") ? json_get(reply, "data")
	                                     : reply_details(reply);

	json_set_string(data, "task_id", submission->id);
	json_set_string(data, "task_status", status_name(task->status));
	json_set_string(data, "script_path", task->script_path);
	json_set_string(data, "description", task->description);
	json_set_string(data, "note", task->note);
	json_copy(data, submission->settings, "backend");
	if (task->progress.rows >= 0 && !task->is_lone)
		json_set_number(data, "total_rows", task->progress.rows);
	if (!task->is_lone)
		json_set_format(data, "csv_path", "%s/" RESULTS_NAME,
		                submission->directory);
	task_free(task);
	return reply;
}

cJSON *
sweep_submit(const struct sweep_request *request)
{
	struct submission submission = { .history = xstrdup(request->history),
		                         .session = request->session };
	struct error error;
	int status = json_get(request->args, "resume")
	                 ? reopen(&submission, request, &error)
	                 : create(&submission, request, &error);

	if (status == 0)
		status =
		    sweeper_start(submission.history, submission.id, &error);
	cJSON *reply =
	    status == 0 ? await_verdict(&submission) : reply_from_error(&error);
	buf_release(&submission.script);
	cJSON_Delete(submission.settings);
	free(submission.directory);
	free(submission.id);
	free(submission.history);
	return reply;
}
