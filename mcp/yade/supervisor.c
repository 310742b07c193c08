/* yade-mcp supervise HISTORY SESSION PROGRAM...: the parent of a managed YADE.
 */
#include "mcp/yade/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/clock.h"
#include "common/file.h"
#include "common/jsonfile.h"
#include "common/path.h"
#include "common/process.h"
#include "mcp/yade/commands.h"
#include "mcp/yade/ending.h"

/* How long YADE may take to end its tasks in order, before it is killed. */
#define GRACE_SECONDS 3

struct watch {
	char *directory; /* of the session */
	char *fifo;
	int requests, output;
};

char *
supervisor_fifo(const char *session)
{
	char *name = xasprintf("supervisors/%s", session);
	char *path = path_state(name);

	free(name);
	return path;
}

static int
prepare(struct watch *watch, struct error *error)
{
	char *fifos = path_directory(watch->fifo);
	char *lock = xasprintf("%s/" SUPERVISOR_LOCK, watch->directory);
	char *output = xasprintf("%s/" SUPERVISOR_OUTPUT, watch->directory);
	int status = -1;

	if (file_make_directory(watch->directory, 0700, error) != 0 ||
	    file_make_directory(fifos, 0700, error) != 0 ||
	    file_lock(lock, false, error) < 0)
		goto out;
	/* Open for writing too, or it would read as ended while it has no
	 * writer. */
	if (mkfifo(watch->fifo, 0600) != 0 ||
	    (watch->requests = open(watch->fifo, O_RDWR | O_CLOEXEC)) < 0 ||
	    (watch->output = open(
	         output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0)
		error_format(error, "file_error", "cannot make %s and %s: %s",
		             watch->fifo, output, strerror(errno));
	else
		status = 0;
out:
	free(output);
	free(lock);
	free(fifos);
	return status;
}

static cJSON *
await_end(pid_t pid, int requests)
{
	int status;
	bool stopped =
	    process_wait(pid, INFINITY, requests, &status) != PROCESS_ENDED;

	if (stopped) {
		kill(pid, SIGTERM);
		if (process_wait(pid, clock_now() + GRACE_SECONDS, -1,
		                 &status) != PROCESS_ENDED)
			status = process_kill(pid);
	}
	cJSON *ending = ending_from_status(status);
	json_set_bool(ending, "stopped", stopped);
	return ending;
}

static void
supervise(const struct watch *watch, const char *history, char **argv)
{
	char *directory = path_directory(history);
	struct spawn spawn = {
		.argv = (const char *const *)argv,
		.directory = directory,
		.output = watch->output,
		.errors = watch->output,
	};
	struct error error;
	pid_t pid;

	if (process_start(&spawn, &pid, &error) != 0) {
		file_write_fd(watch->output, error.message,
		              strlen(error.message));
	} else {
		cJSON *ending = await_end(pid, watch->requests);

		jsonfile_write(watch->directory, SUPERVISOR_EXIT, ending,
		               &error);
		cJSON_Delete(ending);
	}
	unlink(watch->fifo);
	free(directory);
}

int
command_supervise(int argc, char **argv)
{
	struct error error;

	if (argc < 4)
		cli_misuse("supervise is for yade-mcp's own use");
	struct watch watch = {
		.directory = xasprintf("%s/sessions/%s", argv[1], argv[2]),
		.fifo = supervisor_fifo(argv[2]),
	};
	int status = prepare(&watch, &error) == 0 ? process_detach(&error) : -1;

	if (status == 0)
		supervise(&watch, argv[1], argv + 3);
	else
		cli_warn("%s", error.message);
	free(watch.fifo);
	free(watch.directory);
	return status == 0 ? 0 : CLI_TROUBLE;
}
