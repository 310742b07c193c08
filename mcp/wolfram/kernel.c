/*
 * The server's one kernel. The thread that has set `busy` owns the child, and
 * talks to it without the lock. Others see only what that thread publishes
 * under the lock, and reach it through the `control` descriptor. Interrupts
 * and restarts get the kernel before any waiting evaluation does.
 */
#include "mcp/wolfram/kernel.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"
#include "mcp/wolfram/discovery.h"

/* Seconds for a kernel to start, if it is one of several or the only one. */
#define PROBE_LIMIT 20
#define START_LIMIT 120

struct kernel {
	const char *named;
	int control; /* an eventfd */
	struct child child;
	bool lost; /* it died between calls, and no reply has said so */

	pthread_mutex_t lock; /* for all below */
	pthread_cond_t freed;
	bool busy, controlled; /* held at all, and by kernel_control() */
	int controllers;       /* waiting in kernel_control() */
	pid_t pid;             /* of a child that is ready, or 0 */
	double started, calls;
	char *path, *last_error;
	const char *source;
	cJSON *tried; /* null before the first search */
};

struct kernel *
kernel_new(const char *named)
{
	struct kernel *kernel = xcalloc(1, sizeof(*kernel));

	kernel->named = named;
	kernel->control = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&kernel->lock, NULL);
	pthread_cond_init(&kernel->freed, NULL);
	return kernel;
}

void
kernel_free(struct kernel *kernel)
{
	child_stop(&kernel->child);
	close(kernel->control);
	pthread_cond_destroy(&kernel->freed);
	pthread_mutex_destroy(&kernel->lock);
	cJSON_Delete(kernel->tried);
	free(kernel->last_error);
	free(kernel->path);
	free(kernel);
}

static cJSON *
push_candidate(cJSON *array, const struct candidate *candidate,
               const char *fault)
{
	cJSON *item = json_push(array, json_object());

	json_set_string(item, "path", candidate->path);
	json_set_string(item, "source", candidate->source);
	json_set_string(item, "reason", fault);
	return item;
}

/* The probe of a candidate is its start: the first that answers is kept. */
static int
search(struct kernel *kernel, struct alarms alarms, struct error *error)
{
	struct candidates list;
	struct buf faults = { 0 };
	cJSON *tried = json_array();
	const struct candidate *found = NULL;
	bool stopped = false;

	discovery_list(kernel->named, &list);
	for (size_t i = 0; i < list.count && found == NULL && !stopped; i++) {
		const struct candidate *next = &list.items[i];
		const char *fault = next->fault;
		double limit = list.count == 1 ? START_LIMIT : PROBE_LIMIT;

		if (fault == NULL && child_start(&kernel->child, next->path,
		                                 limit, alarms, error) != 0) {
			fault = error->message;
			stopped = text_equal(error->code, "kernel_stopped");
		}
		json_set_bool(push_candidate(tried, next, fault), "ok",
		              fault == NULL);
		if (fault == NULL)
			found = next;
		else
			buf_printf(&faults, "Tried %s (%s): %s. ", next->path,
			           next->source, fault);
	}
	if (found == NULL && !stopped)
		error_format(error,
		             kernel->named != NULL &&
		                     list.items[0].fault == NULL
		                 ? "kernel_start_failed"
		                 : "kernel_not_found",
		             "No working kernel. %.800s" DISCOVERY_HINT,
		             list.count > 0
		                 ? buf_text(&faults)
		                 : "MATHEMATICA_EXE, MATHEMATICA_KERNEL and "
		                   "~/.mathematica-mcp.json name none; math, "
		                   "WolframKernel and mathics are not on PATH; "
		                   "the usual install places have none. ");
	pthread_mutex_lock(&kernel->lock);
	cJSON_Delete(kernel->tried);
	kernel->tried = tried;
	if (found != NULL) {
		kernel->path = xstrdup(found->path);
		kernel->source = found->source;
	}
	pthread_mutex_unlock(&kernel->lock);
	buf_release(&faults);
	discovery_release(&list);
	return found != NULL ? 0 : -1;
}

static void
publish(struct kernel *kernel)
{
	pthread_mutex_lock(&kernel->lock);
	if (kernel->pid != kernel->child.pid)
		kernel->calls = 0;
	kernel->pid = kernel->child.pid;
	kernel->started = kernel->child.started;
	pthread_mutex_unlock(&kernel->lock);
}

static int
start(struct kernel *kernel, int cancel_fd, struct error *error)
{
	struct alarms alarms = { cancel_fd, kernel->control };
	int status;

	publish(kernel);
	if (kernel->path == NULL)
		status = search(kernel, alarms, error);
	else if ((status = child_start(&kernel->child, kernel->path,
	                               START_LIMIT, alarms, error)) != 0)
		error_format(error, error->code, "Cannot start %s again: %s",
		             kernel->path, error->message);
	publish(kernel);
	return status;
}

/* Returns whether a call had to be ended for it. */
static bool
take(struct kernel *kernel, bool urgent)
{
	bool ended = false;
	eventfd_t count;

	pthread_mutex_lock(&kernel->lock);
	kernel->controllers += urgent;
	while (kernel->busy || (!urgent && kernel->controllers > 0)) {
		if (urgent && !kernel->controlled) {
			eventfd_write(kernel->control, 1);
			ended = true;
		}
		pthread_cond_wait(&kernel->freed, &kernel->lock);
	}
	kernel->controllers -= urgent;
	kernel->busy = true;
	kernel->controlled = urgent;
	eventfd_read(kernel->control, &count);
	pthread_mutex_unlock(&kernel->lock);
	return ended;
}

/* Notices a death between calls. Only for the owner of the child. */
static bool
is_alive(struct kernel *kernel)
{
	if (kernel->child.pid != 0 && !child_alive(&kernel->child))
		kernel->lost = true;
	return kernel->child.pid != 0;
}

int
kernel_enter(struct kernel *kernel, int cancel_fd, struct error *error)
{
	take(kernel, false);
	if (is_alive(kernel) || start(kernel, cancel_fd, error) == 0)
		return 0;
	kernel_leave(kernel, error);
	return -1;
}

void
kernel_leave(struct kernel *kernel, const struct error *failure)
{
	publish(kernel);
	pthread_mutex_lock(&kernel->lock);
	if (failure != NULL) {
		free(kernel->last_error);
		kernel->last_error = xstrdup(failure->message);
	}
	kernel->busy = false;
	pthread_cond_broadcast(&kernel->freed);
	pthread_mutex_unlock(&kernel->lock);
}

bool
kernel_is_mathics(const struct kernel *kernel)
{
	return kernel->child.mathics;
}

bool
kernel_take_loss(struct kernel *kernel)
{
	bool lost = kernel->lost;

	kernel->lost = false;
	return lost;
}

int
kernel_run(struct kernel *kernel, const struct job *job, int cancel_fd,
           struct frame *frame, struct error *error)
{
	pthread_mutex_lock(&kernel->lock);
	kernel->calls++;
	pthread_mutex_unlock(&kernel->lock);
	int status = child_run(&kernel->child, job,
	                       (struct alarms){ cancel_fd, kernel->control },
	                       frame, error);

	/* A cancelled call has no reply to say it in. */
	if (status != 0 && text_equal(error->code, "kernel_stopped"))
		kernel->lost = true;
	return status;
}

int
kernel_control(struct kernel *kernel, bool restart, int cancel_fd, cJSON *reply,
               struct error *error)
{
	bool ended = take(kernel, true);
	const char *note =
	    ended ? "The evaluation was interrupted. Variables are kept."
	          : "Nothing was running.";
	int status = 0;

	if (restart) {
		note = "The kernel is new; all variables are cleared.";
	} else if (ended && !is_alive(kernel)) {
		note = "The kernel did not yield and was replaced; all "
		       "variables are lost.";
		restart = true;
	}
	if (restart) {
		child_stop(&kernel->child);
		kernel->lost = false;
		status = start(kernel, cancel_fd, error);
	}
	json_set_bool(reply, "restarted", restart && status == 0);
	json_set_string(reply, "note", status == 0 ? note : NULL);
	kernel_leave(kernel, status != 0 ? error : NULL);
	return status;
}

static void
set_or_null(cJSON *object, const char *key, const char *text)
{
	json_set(object, key, cJSON_CreateNull());
	json_set_string(object, key, text);
}

void
kernel_describe(struct kernel *kernel, cJSON *reply)
{
	cJSON *state = json_set(reply, "kernel", json_object());

	pthread_mutex_lock(&kernel->lock);
	if (!kernel->busy && !is_alive(kernel))
		kernel->pid = 0;
	bool ready = kernel->pid != 0;

	set_or_null(state, "kernel_path", kernel->path);
	json_set_bool(state, "running", ready || kernel->busy);
	json_set_bool(state, "ready", ready);
	json_set(state, "pid",
	         ready ? cJSON_CreateNumber(kernel->pid) : cJSON_CreateNull());
	json_set_number(state, "uptime_seconds",
	                ready ? (double)(long)(clock_now() - kernel->started)
	                      : 0);
	json_set_number(state, "calls", kernel->calls);
	json_set_bool(state, "pending_call",
	              kernel->busy && !kernel->controlled);
	set_or_null(state, "last_error", kernel->last_error);
	pthread_mutex_unlock(&kernel->lock);
}

void
kernel_describe_search(struct kernel *kernel, cJSON *reply)
{
	struct candidates list;
	cJSON *all = json_array();

	discovery_list(kernel->named, &list);
	pthread_mutex_lock(&kernel->lock);
	const char *path = kernel->path, *source = kernel->source;

	for (size_t i = 0; i < list.count; i++) {
		push_candidate(all, &list.items[i], list.items[i].fault);
		if (path == NULL && kernel->tried == NULL &&
		    list.items[i].fault == NULL) {
			path = list.items[i].path;
			source = list.items[i].source;
		}
	}
	json_set_bool(reply, "kernel_found", path != NULL);
	set_or_null(reply, "kernel_path", path);
	set_or_null(reply, "detection_source", source);
	json_set(reply, "candidates", all);
	json_set_bool(reply, "resolution_attempted", kernel->tried != NULL);
	json_set(reply, "tried",
	         kernel->tried != NULL ? cJSON_Duplicate(kernel->tried, true)
	                               : json_array());
	set_or_null(reply, "hint", path == NULL ? DISCOVERY_HINT : NULL);
	pthread_mutex_unlock(&kernel->lock);
	discovery_release(&list);
}
