/* Starting and stopping a supervised YADE. */
#include "mcp/yade/launch/managed.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "common/text.h"
#include "mcp/yade/launch/inside.h"
#include "mcp/yade/store/discovery.h"
#include "mcp/yade/store/ending.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/store/supervisor.h"

/* Long enough for a slow network disk, and within what clients wait. */
#define CAUSE_ROOM 200
#define START_SECONDS 40
#define STOP_SECONDS 15
#define LOOK_MS 10

static int
run_supervisor(const struct launch *launch, const char *history,
               const char *session, struct error *error)
{
	struct strlist command = { 0 };

	strlist_take(&command, path_self());
	strlist_add(&command, "supervise");
	strlist_add(&command, history);
	strlist_add(&command, session);
	int status =
	    inside_command(launch->yade, "programs.managed", &command, error);
	strlist_add(&command, "--session");
	strlist_add(&command, session);
	strlist_add(&command, "--threads");
	strlist_take(&command, xasprintf("%ld", launch->threads));
	strlist_add(&command, "--idle");
	strlist_take(&command, xasprintf("%ld", launch->idle_seconds));
	if (launch->for_one_task)
		strlist_add(&command, "--for-one-task");
	strlist_take(&command, NULL);

	struct buf ignored = { 0 };
	if (status == 0)
		status = process_output((const char *const *)command.items,
		                        START_SECONDS, &ignored, error);
	buf_release(&ignored);
	strlist_release(&command);
	return status;
}

/* An error has little room, and a traceback names the cause at its end. */
static void
keep_cause(cJSON *ending)
{
	const char *words = json_string(ending, "last_words"), *next;

	if (words == NULL)
		return;
	while (strlen(words) > CAUSE_ROOM && (next = strchr(words, '\n')) &&
	       next[1] != '\0')
		words = next + 1;
	char *cause = xstrdup(words);

	json_set_string(ending, "last_words", cause);
	free(cause);
}

static struct bridge *
await_bridge(const struct launch *launch, const char *history,
             const char *session, struct error *error)
{
	struct pollfd cancel = { .fd = launch->cancel_fd, .events = POLLIN };
	double deadline = clock_now() + START_SECONDS;
	struct bridge *bridge;

	while ((bridge = discovery_find(session)) == NULL &&
	       ending_is_pending(history, session)) {
		if (clock_now() < deadline && poll(&cancel, 1, LOOK_MS) <= 0)
			continue;
		supervisor_stop(session);
		char *output = layout_session(history, session, SESSION_OUTPUT);
		error_format(error, "start_failed",
		             "YADE was not up within %d s; see %s",
		             START_SECONDS, output);
		free(output);
		return NULL;
	}
	if (bridge == NULL) {
		cJSON *ending = ending_read(history, session, NULL);
		keep_cause(ending);
		char *text = ending_describe(ending, "as it started");

		error_format(error, "start_failed", "%s", text);
		free(text);
		cJSON_Delete(ending);
	}
	return bridge;
}

struct bridge *
managed_start(const struct launch *launch, struct error *error)
{
	char *history = layout_history(launch->directory);
	char *session = layout_new_id();
	struct bridge *bridge = NULL;

	if (!file_is_directory(launch->directory))
		error_format(error, "start_failed", "there is no directory %s",
		             launch->directory);
	else if (run_supervisor(launch, history, session, error) == 0)
		bridge = await_bridge(launch, history, session, error);
	if (bridge == NULL)
		error->code = "start_failed";
	free(session);
	free(history);
	return bridge;
}

/*
 * For a YADE whose supervisor has gone. Its id is trusted only if the process
 * has the session on its command line.
 */
static void
signal_orphan(const struct bridge *bridge, int number)
{
	char *path = xasprintf("/proc/%ld/cmdline", bridge->pid);
	FILE *file = bridge->pid > 1 ? fopen(path, "re") : NULL;
	char *word = NULL;
	size_t room = 0;

	while (file != NULL && getdelim(&word, &room, '\0', file) > 0)
		if (text_equal(word, bridge->session))
			kill((pid_t)(number == SIGKILL ? -bridge->pid
			                               : bridge->pid),
			     number);
	if (file != NULL)
		fclose(file);
	free(word);
	free(path);
}

/* Whether it has gone within so many seconds, not counting a save. */
static bool
await_end(const struct bridge *bridge, double seconds)
{
	char *saving =
	    layout_session(bridge->history, bridge->session, SESSION_SAVING);
	double deadline = clock_now() + seconds,
	       limit = clock_now() + MANAGED_SAVE_SECONDS;
	double beat = file_modified(saving);
	bool lives;

	do {
		struct bridge *listed = discovery_find(bridge->session);

		lives = listed != NULL ||
		        !ending_is_over(bridge->history, bridge->session);
		bridge_free(listed);
		if (clock_now() < limit && file_touched(saving, &beat))
			deadline = clock_now() + seconds;
	} while (lives && clock_now() < deadline &&
	         poll(NULL, 0, LOOK_MS) <= 0);
	free(saving);
	return !lives;
}

int
managed_stop(const struct bridge *bridge, struct error *error)
{
	if (!bridge->managed)
		return error_set(error, "not_managed",
		                 "the user started the YADE at %s, and only "
		                 "they may end it; use start for a second one",
		                 bridge->url);
	if (!supervisor_stop(bridge->session)) {
		signal_orphan(bridge, SIGTERM);
		if (!await_end(bridge, MANAGED_GRACE_SECONDS))
			signal_orphan(bridge, SIGKILL);
	}
	if (await_end(bridge, STOP_SECONDS))
		return 0;
	return error_set(
	    error, "stop_failed",
	    "YADE (pid %ld) outlasts even SIGKILL, as it may while "
	    "a disk does not answer; try again later",
	    bridge->pid);
}
