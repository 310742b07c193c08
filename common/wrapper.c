/*
 * The outer side of wrapper.py. They meet in a directory, which the inner side
 * removes once it has arrived. There is one FIFO for each signal, and the inner
 * side has the kernel send it that signal when the FIFO is written or closed.
 */
#include "common/wrapper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/file.h"
#include "common/launcher.h"
#include "common/path.h"
#include "common/process.h"
#include "common/random.h"
#include "common/text.h"

/* Under this name, a Python that has it on its path runs it as it starts. */
#define SCRIPT "sitecustomize.py"

/* The Makefile generates it. */
extern const unsigned char wrapper_script[];

/* Nothing is written for the first. The inner side holds a lock on it. */
static const int signals[] = { SIGKILL, SIGTERM, SIGHUP,
	                       SIGINT,  SIGUSR1, SIGUSR2 };

struct meeting {
	char *directory, *script;
	int fifos[COUNT(signals)];
};

static void
add_word(struct buf *request, const char *word)
{
	buf_add(request, word, strlen(word) + 1);
}

/* Words that end in a zero byte: the place, variables, "", and arguments. */
static int
write_request(const char *directory, char **arguments, struct error *error)
{
	const char *passed = getenv(WRAPPER_PASS);
	char *here = path_absolute(""), *home = path_home("");
	char *path = xasprintf("%s/request", directory);
	struct buf request = { 0 };

	add_word(&request, here);
	buf_puts(&request, "HOME=");
	home[strlen(home) - 1] = '\0';
	add_word(&request, home);
	for (char **variable = environ; *variable != NULL; variable++) {
		size_t length = strcspn(*variable, "=");

		if (text_starts(*variable, "YADE_MCP_") ||
		    text_starts(*variable, "SLURM_") ||
		    text_starts(*variable, "PYTHONINSPECT=") ||
		    (passed != NULL && text_among(*variable, length, passed)))
			add_word(&request, *variable);
	}
	add_word(&request, "");
	for (; *arguments != NULL; arguments++)
		add_word(&request, *arguments);
	int status =
	    file_write(path, request.data, request.length, 0600, error);
	buf_release(&request);
	free(path);
	free(home);
	free(here);
	return status;
}

static int
prepare(struct meeting *meeting, char **arguments, struct error *error)
{
	const char *script = (const char *)wrapper_script;
	int status = file_make_directory(meeting->directory, 0700, error);

	for (size_t i = 0; status == 0 && i < COUNT(signals); i++) {
		char *path = xasprintf("%s/%d", meeting->directory, signals[i]);

		if (mkfifo(path, 0600) != 0 ||
		    (meeting->fifos[i] =
		         open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
			status = error_set(error, "file_error",
			                   "cannot make the FIFO %s: %s", path,
			                   strerror(errno));
		free(path);
	}
	if (status != 0 ||
	    write_request(meeting->directory, arguments, error) != 0)
		return -1;
	return file_write(meeting->script, script, strlen(script), 0600, error);
}

static _Noreturn void
become_command(const struct meeting *meeting, struct strlist *command)
{
	const char *home = getenv(WRAPPER_HOME), *place = getenv(WRAPPER_PLACE);
	const char *old = getenv("PYTHONPATH");
	char *path = xasprintf("%s%s%s", meeting->directory,
	                       old && old[0] ? ":" : "", old ? old : "");
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (strchr(meeting->directory, ':') == NULL)
		setenv("PYTHONPATH", path, true);
	unsetenv("PYTHONINSPECT");
	if (home != NULL)
		setenv("HOME", home, true);
	if (place != NULL && chdir(place) == 0)
		setenv("PWD", place, true);
	strlist_add(command, "-n");
	strlist_add(command, "-x");
	strlist_add(command, meeting->script);
	strlist_take(command, NULL);
	execv(command->items[0], command->items);
	cli_warn("cannot run %s: %s", command->items[0], strerror(errno));
	_exit(127);
}

static bool
has_arrived(const struct meeting *meeting)
{
	return !file_exists(meeting->script);
}

static bool
python_lives(const struct meeting *meeting)
{
	struct flock lock = { .l_type = F_WRLCK };

	return fcntl(meeting->fifos[0], F_GETLK, &lock) == 0 &&
	       lock.l_type != F_UNLCK;
}

/* Waits for the command and the Python. Returns a status as from waitpid(). */
static int
relay(const struct meeting *meeting, pid_t command, const sigset_t *awaited)
{
	const struct timespec moment = { .tv_nsec = 20000000 };
	bool runs = true;
	int status = 0;

	while (runs || python_lives(meeting)) {
		int number = sigtimedwait(awaited, NULL, runs ? NULL : &moment);

		if (number == SIGCHLD)
			runs = runs && waitpid(command, &status, WNOHANG) == 0;
		for (size_t i = 1; i < COUNT(signals); i++) {
			if (number != signals[i])
				continue;
			if (!has_arrived(meeting))
				return number;
			file_write_fd(meeting->fifos[i], "!", 1);
		}
	}
	return status;
}

/* Shells and containers report a signal as 128 and its number. */
static _Noreturn void
end_like(int status)
{
	int number =
	    WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
	sigset_t none;

	if (process_signal_name(number) != NULL) {
		prctl(PR_SET_DUMPABLE, 0);
		signal(number, SIG_DFL);
		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		raise(number);
	}
	_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + number);
}

static int
run(struct meeting *meeting, struct launcher *launcher, char **arguments)
{
	struct error error;
	sigset_t awaited;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	for (size_t i = 1; i < COUNT(signals); i++)
		sigaddset(&awaited, signals[i]);
	sigprocmask(SIG_BLOCK, &awaited, NULL);
	if (prepare(meeting, arguments, &error) != 0) {
		cli_warn("%s", error.message);
		return W_EXITCODE(CLI_TROUBLE, 0);
	}
	pid_t command = fork();
	if (command == 0)
		become_command(meeting, &launcher->words);
	int status = command > 0 ? relay(meeting, command, &awaited) : 0;
	if (has_arrived(meeting) || WIFSIGNALED(status))
		return status;
	cli_warn("%s is not a YADE launcher, or did not run our script; it "
	         "must pass its arguments on to a YADE that can write in %s, "
	         "so a container must bind that",
	         launcher->path, meeting->directory);
	return W_EXITCODE(CLI_TROUBLE, 0);
}

void
wrapper_divert(int argc, char **argv)
{
	struct launcher launcher;
	struct error error;

	if (argc < 3 || !text_equal(argv[1], LAUNCHER_STAND_IN))
		return;
	if (launcher_find(argv[2], &launcher, &error) != 0) {
		cli_warn("%s", error.message);
		_exit(CLI_TROUBLE);
	}
	char *state = path_state("wrapper"), *name = random_hex(16);
	struct meeting meeting = { .directory =
		                       xasprintf("%s/%s", state, name) };

	meeting.script = xasprintf("%s/" SCRIPT, meeting.directory);
	int status = run(&meeting, &launcher, argv + 3);
	file_remove_tree(meeting.directory);
	end_like(status);
}
