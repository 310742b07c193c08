/* Following a task at a terminal, from its files alone. */
#include "mcp/yade/commands/follow.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/clock.h"
#include "common/reply.h"
#include "common/text.h"
#include "common/utf8.h"
#include "mcp/yade/store/history.h"
#include "mcp/yade/views/status_view.h"

#define LOOK_MS 50
#define LOGGED_SECONDS 60 /* between lines of progress that go to a file */
#define BLOCK 65536
#define SEAM 256 /* bytes by which a place in the log is known again */

struct screen {
	bool live;  /* standard error is a terminal */
	bool drawn; /* the cursor is on the line of progress */
	double next_line;
	unsigned long long note; /* the hash of the last one */
	off_t place;             /* in the log */
	struct buf seam;         /* the bytes before that place */
	struct buf unfinished;   /* a line that has no end yet */
	struct strlist told;     /* the findings */
};

void
follow_print(const char *text)
{
	struct buf safe = { 0 };

	utf8_printable(&safe, text);
	fputs(buf_text(&safe), stdout);
	buf_release(&safe);
}

static void
wipe(struct screen *screen)
{
	if (screen->drawn)
		fputs("\r\033[K", stderr);
	screen->drawn = false;
}

/* A file or a pipe gets the script's very bytes. */
static void
print_log(struct screen *screen, bool to_the_end)
{
	struct buf *text = &screen->unfinished, shown = { 0 };
	size_t length = text->length;

	while (!to_the_end && text->length < BLOCK && length > 0 &&
	       text->data[length - 1] != '\n' && text->data[length - 1] != '\r')
		length--;
	if (length == 0)
		return;
	wipe(screen);
	if (isatty(STDOUT_FILENO)) {
		utf8_repair(&shown, text->data, length);
		for (char *p = shown.data; (p = strchr(p, '\r')) != NULL; p++)
			*p = p[1] == '\n' ? ' ' : '\n';
		follow_print(text_drop_colours(shown.data));
		if (!text_ends(shown.data, "\n"))
			putchar('\n');
	} else {
		fwrite(text->data, 1, length, stdout);
	}
	fflush(stdout);
	buf_drop(text, length);
	buf_release(&shown);
}

/* A log that grows too long loses its middle, so its end moves back. */
static void
find_place(struct screen *screen, int log, off_t size)
{
	const struct buf *seam = &screen->seam;
	char there[SEAM];

	if (seam->length == 0 || (pread(log, there, seam->length,
	                                screen->place - (off_t)seam->length) ==
	                              (ssize_t)seam->length &&
	                          memcmp(there, seam->data, seam->length) == 0))
		return;
	char *all = xmalloc((size_t)size + 1);
	ssize_t length = pread(log, all, (size_t)size, 0);
	const char *found =
	    length > 0 ? memmem(all, (size_t)length, seam->data, seam->length)
	               : NULL;

	screen->place = found ? found - all + (off_t)seam->length : size;
	if (found == NULL) {
		wipe(screen);
		cli_warn("output came too fast, and some is left out here");
		buf_truncate(&screen->seam, 0);
	}
	free(all);
}

static void
copy_log(struct screen *screen, const struct task *task)
{
	int log =
	    task->log_file ? open(task->log_file, O_RDONLY | O_CLOEXEC) : -1;
	struct stat status;
	char block[BLOCK];

	if (log < 0)
		return;
	off_t size = fstat(log, &status) == 0 ? status.st_size : 0;
	ssize_t length;

	find_place(screen, log, size);
	while (screen->place < size &&
	       (length = pread(log, block, BLOCK, screen->place)) > 0) {
		screen->place += length;
		buf_add(&screen->seam, block, (size_t)length);
		if (screen->seam.length > SEAM)
			buf_drop(&screen->seam, screen->seam.length - SEAM);
		buf_add(&screen->unfinished, block, (size_t)length);
		print_log(screen, false);
	}
	close(log);
	if (status_is_terminal(task->status))
		print_log(screen, true);
}

char *
follow_progress(const cJSON *status)
{
	const cJSON *progress = json_get(status, "progress");
	const char *health = json_string(status, "health");
	double left = json_number(progress, "seconds_left", -1);
	double target = json_number(progress, "target_iteration", 0);
	double rate = json_number(progress, "steps_per_second", 0);
	struct buf line = { 0 };

	buf_printf(&line, "iteration %.0f",
	           json_number(progress, "iteration", 0));
	if (target > 0)
		buf_printf(&line, " of %.0f", target);
	buf_printf(&line, ", time %.4g s",
	           json_number(progress, "sim_time", 0));
	if (health != NULL)
		buf_printf(&line, ", %s", health);
	if (left >= 0)
		buf_printf(&line, ", %.0f %s left",
		           left < 120 ? left : left / 60,
		           left < 120 ? "s" : "min");
	if (rate > 0)
		buf_printf(&line, ", %.0f steps/s", rate);
	return buf_detach(&line);
}

char *
follow_finding(const cJSON *finding)
{
	const char *kind = json_string(finding, "health");
	const char *rule = json_string(finding, "rule");
	static const char *const parts[] = { "message", "cause", "fix" };
	struct buf line = { 0 };

	kind = kind ? kind : json_string(finding, "severity");
	buf_puts(&line, kind ? kind : "warning");
	if (json_number(finding, "iteration", -1) >= 0)
		buf_printf(&line, " at iteration %.0f",
		           json_number(finding, "iteration", 0));
	buf_putc(&line, ':');
	for (size_t i = 0; i < COUNT(parts); i++)
		if (json_string(finding, parts[i]) != NULL)
			buf_join(&line, " ", json_string(finding, parts[i]));
	if (rule != NULL)
		buf_printf(&line, " [%s]", rule);
	return buf_detach(&line);
}

static void
tell_findings(struct screen *screen, const cJSON *findings)
{
	const cJSON *finding;

	cJSON_ArrayForEach(finding, findings) {
		const char *rule = json_string(finding, "rule");
		const char *health = json_string(finding, "health");
		char *key = xasprintf("%s %s %.0f", rule ? rule : "",
		                      health ? health : "",
		                      json_number(finding, "line", 0));

		if (!strlist_has(&screen->told, key)) {
			char *line = follow_finding(finding);

			wipe(screen);
			cli_warn("%s", line);
			strlist_add(&screen->told, key);
			free(line);
		}
		free(key);
	}
}

/* Why Slurm has not begun, or not gone on. */
static void
tell_waiting(struct screen *screen, const struct task *task)
{
	if (!task->is_lone || task->note == NULL ||
	    text_hash(task->note) == screen->note)
		return;
	screen->note = text_hash(task->note);
	wipe(screen);
	cli_warn("%s", task->note);
}

static void
draw_progress(struct screen *screen, const struct task *task)
{
	bool due = clock_now() >= screen->next_line;

	if (task->progress.iteration < 0 || !(due || screen->live) ||
	    (screen->drawn && !due))
		return;
	cJSON *status = json_object();
	struct winsize window = { 0 };
	struct buf safe = { 0 };

	json_set(status, "progress",
	         cJSON_Duplicate(task->progress.shown, true));
	json_set_string(status, "health", task->health);
	char *line = follow_progress(status);

	utf8_printable(&safe, line);
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	if (screen->live)
		fprintf(stderr, "\r%.*s\033[K",
		        window.ws_col > 1 ? window.ws_col - 1 : 79,
		        buf_text(&safe));
	else
		cli_warn("%s", line);
	screen->drawn = screen->live;
	screen->next_line =
	    clock_now() + (screen->live ? 0.25 : LOGGED_SECONDS);
	buf_release(&safe);
	free(line);
	cJSON_Delete(status);
}

char *
follow_error(const struct task *task, const cJSON *status)
{
	const char *error = json_string(status, "error");
	struct buf text = { 0 };

	if (error == NULL)
		return NULL;
	buf_puts(&text, error);
	if (task->is_lone)
		buf_printf(&text, "\nTo go on: yade-mcp run --resume %s",
		           task->id);
	if (task->checkpoint == NULL)
		return buf_detach(&text);
	/* The status ends with a line that tells an agent the same. */
	const char *last = strrchr(error, '\n');

	buf_truncate(&text, last ? (size_t)(last - error) : text.length);
	buf_printf(&text,
	           "\nTo go on from iteration %.0f: yade-mcp run --resume %s%s",
	           json_number(task->checkpoint, "iteration", 0), task->id,
	           text_equal(task->health, "broken")
	               ? " --before 'PYTHON THAT MENDS THE CAUSE'"
	               : "");
	return buf_detach(&text);
}

static void
tell_outcome(struct screen *screen, const struct task *task,
             const cJSON *status)
{
	char *error = follow_error(task, status);
	char *progress = follow_progress(status);
	const char *note = json_string(status, "note");

	tell_findings(screen, json_get(status, "findings"));
	if (note != NULL && text_hash(note) != screen->note)
		cli_warn("%s", note);
	if (json_get(status, "result") != NULL) {
		char *result = json_print(json_get(status, "result"));

		cli_warn("result: %s", result);
		free(result);
	}
	if (json_true(status, "result_truncated") && task->result_file)
		cli_warn("the whole result is in %s", task->result_file);
	cli_warn("task %s %s after %.1f s: %s", task->id,
	         status_name(task->status), task->elapsed_time, progress);
	if (error != NULL)
		cli_warn("%s", error);
	free(progress);
	free(error);
}

static int
conclude(const struct follow *follow, struct screen *screen,
         const struct task *task, int interrupts)
{
	cJSON *status =
	    status_view(follow->app->index, task,
	                &(struct log_request){ .limit = 64 }, REPLY_BUDGET);
	cJSON *reply = reply_ok(status);

	wipe(screen);
	if (follow->json)
		cli_print_json(reply);
	else
		tell_outcome(screen, task, status);
	cJSON_Delete(reply);
	if (text_equal(task->health, "broken"))
		return FOLLOW_BROKEN;
	if (task->status == STATUS_COMPLETED)
		return 0;
	return interrupts > 0 ? CLI_INTERRUPTED : FOLLOW_FAILED;
}

/* Waits a moment; true if a signal came. */
static bool
await_signal(int fd)
{
	struct signalfd_siginfo info;

	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1,
	            LOOK_MS) > 0 &&
	       read(fd, &info, sizeof(info)) > 0;
}

int
follow_task(const struct follow *follow)
{
	struct screen screen = {
		.live = isatty(STDERR_FILENO) &&
		        !text_equal(getenv("TERM"), "dumb"),
	};
	struct error error;
	int status = -1, interrupts = 0;

	screen.next_line = screen.live ? 0 : clock_now() + LOGGED_SECONDS;
	while (status < 0) {
		struct task *task =
		    history_task(follow->history, follow->id, &error);

		if (task != NULL && !follow->json &&
		    (!task->is_sweep || task->is_lone))
			copy_log(&screen, task);
		if (task == NULL) {
			wipe(&screen);
			cli_warn("%s", error.message);
			status = CLI_TROUBLE;
		} else if (status_is_terminal(task->status)) {
			status = conclude(follow, &screen, task, interrupts);
		} else {
			if (!follow->json) {
				tell_waiting(&screen, task);
				tell_findings(&screen, task->findings);
				draw_progress(&screen, task);
			}
			if (await_signal(follow->interrupts)) {
				wipe(&screen);
				follow->on_interrupt(follow, task,
				                     ++interrupts);
			}
		}
		task_free(task);
	}
	strlist_release(&screen.told);
	buf_release(&screen.unfinished);
	buf_release(&screen.seam);
	return status;
}
