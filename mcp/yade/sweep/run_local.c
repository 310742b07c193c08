/* The local back end: a child process for each running row. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/process.h"
#include "mcp/yade/launch/nursery.h"
#include "mcp/yade/sweep/backends.h"
#include "mcp/yade/sweep/row.h"

struct child {
	pid_t pid;
	size_t number;
	double cores;
};

struct pool {
	struct runner *runner;
	struct child *children; /* as many as `jobs` */
	size_t count;
	double jobs, cores; /* allowed, and in use */
	size_t next;        /* the row to look at */
	struct nursery nursery;
};

static _Noreturn void
be_child(const struct pool *pool)
{
	struct error error;

	/*
	 * It must not keep the runner's lock, nor go on with nobody to collect
	 * it.
	 */
	int nursery = pool->nursery.fd ? dup2(pool->nursery.fd, 3) : 0;

	fcntl(3, F_SETFD, FD_CLOEXEC);
	process_close_from(nursery > 0 ? 4 : 3, -1);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	_exit(row_run(&pool->runner->ledger, pool->next, nursery, &error) != 0);
}

/* A row with several threads takes as many of the jobs, as in yade-batch. */
static int
start_rows(struct pool *pool, struct error *error)
{
	struct ledger *ledger = &pool->runner->ledger;

	if (runner_refill(pool->runner, error) != 0)
		return -1;
	for (; pool->next <= ledger->count; pool->next++) {
		if (ledger->states.data[pool->next - 1] != STATUS_PENDING)
			continue;
		cJSON *row = ledger_row(ledger, pool->next);
		double cores = fmax(json_number(row, "threads", 1), 1);
		cJSON_Delete(row);
		if (pool->count > 0 && pool->cores + cores > pool->jobs)
			break;
		pid_t pid = fork();
		if (pid == 0)
			be_child(pool);
		if (pid < 0)
			return pool->count > 0
			           ? 0
			           : error_set(error, "process_failed",
			                       "cannot start a row: %s",
			                       strerror(errno));
		pool->children[pool->count++] =
		    (struct child){ pid, pool->next, cores };
		pool->cores += cores;
		ledger->states.data[pool->next - 1] = STATUS_RUNNING;
	}
	return 0;
}

static void
collect_rows(struct pool *pool)
{
	for (size_t i = pool->count; i-- > 0;) {
		struct child *child = &pool->children[i];

		if (waitpid(child->pid, NULL, WNOHANG) == 0)
			continue;
		runner_settle(
		    pool->runner, child->number,
		    "It was killed from outside, or the disk is full.");
		pool->cores -= child->cores;
		*child = pool->children[--pool->count];
	}
}

int
run_local(struct runner *runner, struct error *error)
{
	double jobs = fmax(json_number(runner->ledger.settings, "jobs", 1), 1);
	struct pool pool = {
		.runner = runner,
		.children = xcalloc((size_t)jobs, sizeof(struct child)),
		.jobs = jobs,
		.next = 1,
	};
	struct signalfd_siginfo seen;
	sigset_t signals;

	nursery_open(&pool.nursery,
	             json_string(runner->ledger.settings, "yade"),
	             json_string(runner->ledger.settings, "working_directory"));
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	int endings = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	int status = start_rows(&pool, error);

	while (pool.count > 0) {
		runner_publish(runner);
		runner_wait(runner, endings, endings < 0 ? 1 : 3600);
		while (read(endings, &seen, sizeof(seen)) > 0)
			continue;
		for (size_t i = 0; runner->stopping && i < pool.count; i++)
			kill(pool.children[i].pid, SIGTERM);
		collect_rows(&pool);
		if (!runner->stopping)
			status = start_rows(&pool, error);
	}
	nursery_close(&pool.nursery);
	close(endings);
	free(pool.children);
	return status;
}
