/* Running one row of a sweep. */
#include "mcp/yade/sweep/row.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/clip.h"
#include "common/clock.h"
#include "common/file.h"
#include "common/jsonfile.h"
#include "common/path.h"
#include "common/text.h"
#include "mcp/yade/launch/oneshot.h"
#include "mcp/yade/store/ending.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/store/logfile.h"
#include "mcp/yade/sweep/attempt.h"
#include "mcp/yade/sweep/onward.h"
#include "mcp/yade/sweep/outcome.h"
#include "mcp/yade/sweep/results.h"
#include "mcp/yade/sweep/slurm_options.h"

#define ERROR_ROOM 600

struct job {
	const struct ledger *ledger;
	cJSON *row;
	char *directory;
	char *log;
	size_t number;
	struct attempt attempt;
	struct onward onward;
	int cancel_fd, nursery;
};

/* A column !NAME sets that variable, but for the few that yade-batch knows. */
static void
add_variables(const cJSON *cells, struct strlist *variables)
{
	static const char known[] =
	    " !EXEC !SCRIPT !COUNT !THREADS !OMP_NUM_THREADS !AFFINITY ";
	const cJSON *cell;

	cJSON_ArrayForEach(cell, cells) {
		char *word = xasprintf(" %s ", cell->string);

		if (cell->string[0] == '!' && strstr(known, word) == NULL)
			strlist_take(variables,
			             xasprintf("%s=%s", cell->string + 1,
			                       cell->valuestring));
		free(word);
	}
	strlist_take(variables, NULL);
}

static void
add_option(struct strlist *options, const char *name, const char *value)
{
	if (value != NULL)
		strlist_take(options, xasprintf("--%s=%s", name, value));
}

static void
add_options(const struct job *job, struct strlist *options)
{
	const cJSON *settings = job->ledger->settings, *argument;
	const char *on_broken = json_string(settings, "on_broken");
	const struct onward *onward = &job->onward;
	char *self = path_self();

	add_option(options, "judge", self);
	add_option(options, "on-broken", on_broken ? on_broken : "stop");
	add_option(options, "history", onward->history);
	add_option(options, "run", onward->run);
	add_option(options, "resume", onward->checkpoint);
	strlist_take(options, xasprintf("--checkpoint-seconds=%g",
	                                json_number(settings,
	                                            "checkpoint_seconds", -1)));
	if (json_true(settings, "lone"))
		strlist_take(options, xasprintf("--source=%s/" TASK_SCRIPT,
		                                job->ledger->directory));
	cJSON_ArrayForEach(argument, json_get(settings, "arguments"))
		add_option(options, "argument", cJSON_GetStringValue(argument));
	/* A later checkpoint has its effect already. */
	if (onward->created < json_number(settings, "before_given", 0))
		add_option(options, "before", json_string(settings, "before"));
	strlist_take(options, NULL);
	free(self);
}

/* Fails only if YADE could not be started. */
static int
run_yade(const struct job *job, struct oneshot_outcome *outcome,
         struct error *error)
{
	const cJSON *settings = job->ledger->settings,
	            *cells = json_get(job->row, "cells");
	const char *yade = json_string(cells, "!EXEC"),
	           *script = json_string(cells, "!SCRIPT");
	struct strlist variables = { 0 };

	if (yade == NULL && json_get(settings, "job") != NULL)
		yade = getenv(SLURM_SET_UP_YADE);
	if (jsonfile_write(job->directory, "table.json", job->row, error) != 0)
		return -1;
	char *threads = xasprintf(
	    "--threads=%.0f",
	    json_number(job->row, "threads", json_number(settings, "cpus", 1)));
	struct strlist options = { 0 };

	strlist_add(&options, threads);
	add_options(job, &options);
	add_variables(cells, &variables);
	/* These take effect as YADE loads. */
	bool is_usual = job->attempt.home != NULL && yade == NULL &&
	                variables.items[0] == NULL &&
	                text_equal(threads, "--threads=1");
	struct oneshot run = {
		.yade = yade ? yade : json_string(settings, "yade"),
		.program = "programs.sweep_row",
		.options = (const char *const *)options.items,
		.environment = (const char *const *)variables.items,
		.script = script ? script : job->attempt.script,
		.overlay = &job->attempt.overlay,
		.reports = job->directory,
		.log = job->log,
		.seconds = INFINITY,
		.cancel_fd = job->cancel_fd,
		.nursery = is_usual ? job->nursery : 0,
	};
	int status = oneshot_run(&run, outcome, error);

	strlist_release(&variables);
	strlist_release(&options);
	free(threads);
	return status;
}

static void
set_crash(const struct job *job, cJSON *ending, cJSON *record)
{
	const char *file = json_string(ending, "file");
	char *words = logfile_tail(job->log, 2);

	if (file != NULL && strrchr(file, '/') != NULL)
		json_set_string(ending, "file", strrchr(file, '/') + 1);
	cJSON_DeleteItemFromObjectCaseSensitive(ending, "last_words");
	char *text = ending_describe(ending, "in this row");
	char *line = text_shorten(words, ERROR_ROOM / 3);
	json_set_format(record, "error", "%s %s", text, line);
	free(line);
	free(text);
	free(words);
}

static void
set_outcome(const struct job *job, const struct oneshot_outcome *outcome,
            cJSON *record)
{
	const cJSON *report = outcome->report;
	int status = outcome->status;
	bool stopped = report == NULL &&
	               (cli_interrupted(job->cancel_fd) ||
	                (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));

	outcome_record(report, job->directory, record);
	outcome_health(report, job->directory, record);
	if (report == NULL && status != 0 && !stopped)
		set_crash(job, outcome->ending, record);
	if (stopped)
		json_set_string(record, "status",
		                status_name(STATUS_INTERRUPTED));
	else if (json_get(record, "error") == NULL)
		json_set_string(record, "status",
		                status_name(STATUS_COMPLETED));
}

/* A row begins again in an empty folder, but a lone run among its old files. */
static void
tell_repeat(const struct job *job, cJSON *record)
{
	char *earlier = xasprintf("%s/attempts", job->directory);
	const char *note = json_string(record, "note");

	if (json_true(job->ledger->settings, "lone") &&
	    job->onward.checkpoint == NULL && file_exists(earlier))
		json_set_format(
		    record, "note",
		    "%s%sThere was no checkpoint to go on from, so the "
		    "script began again. Files that it appends to may "
		    "repeat lines.",
		    note ? note : "", note ? " " : "");
	free(earlier);
}

static cJSON *
perform(struct job *job)
{
	cJSON *record = json_object();
	double start = clock_now();
	struct oneshot_outcome outcome = { 0 };
	struct error error;

	json_set_string(record, "status", status_name(STATUS_FAILED));
	if (attempt_begin(&job->attempt, job->ledger, job->number, &error) !=
	        0 ||
	    onward_mark(&job->onward, job->ledger, job->directory, &error) !=
	        0 ||
	    run_yade(job, &outcome, &error) != 0)
		json_set_string(record, "error", error.message);
	else
		set_outcome(job, &outcome, record);
	oneshot_release(&outcome);
	clip_member(record, "error", ERROR_ROOM);
	if (job->onward.checkpoint != NULL)
		json_set_number(json_set(record, "resumed_from", json_object()),
		                "iteration", job->onward.iteration);
	tell_repeat(job, record);
	attempt_end(&job->attempt, job->ledger, record);
	attempt_release(&job->attempt);
	json_set_number(record, "seconds",
	                round((clock_now() - start) * 100) / 100);
	return record;
}

int
row_run(const struct ledger *ledger, size_t number, int nursery,
        struct error *error)
{
	char *directory = ledger_row_directory(ledger, number),
	     *lock = xasprintf("%s/lock", directory);
	struct job job = {
		.ledger = ledger,
		.row = ledger_row(ledger, number),
		.number = number,
		.nursery = nursery,
		.directory = directory,
		.log = xasprintf("%s/log", directory),
	};
	int status = file_make_directory(directory, 0700, error);
	/*
	 * Against a job that Slurm ran twice. Not every shared disk has locks.
	 */
	int fd = status == 0 ? file_lock(lock, true, error) : -1;
	cJSON *record = ledger_record(ledger, number);

	if (status == 0 && row_state_of(record) != STATUS_COMPLETED &&
	    (status = onward_clear(ledger, number, error)) == 0) {
		job.onward = onward_find(ledger, number);
		cJSON_Delete(record);
		job.cancel_fd = cli_catch_interrupt();
		record = perform(&job);
		status = ledger_write_record(ledger, number, record, error);
		results_refresh(ledger->directory);
	}
	if (fd >= 0)
		close(fd);
	cJSON_Delete(record);
	cJSON_Delete(job.row);
	onward_release(&job.onward);
	free(job.log);
	free(lock);
	free(directory);
	return status;
}
