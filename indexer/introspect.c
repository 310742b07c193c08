/*
 * Reading the API of an installed YADE. A child process loads YADE, builds the
 * model and sends it back, so that nothing YADE does can harm the caller.
 */
#include "indexer/embed.h"

#include "indexer/aliases.h"
#include "indexer/introspect.h"
#include "indexer/modules.h"
#include "indexer/probe.h"
#include "indexer/transfer.h"
#include "indexer/worker.h"

/* Seconds for one step; YADE may be loading from a slow network disk. */
#define PATIENCE 120

struct job {
	const struct launcher *launcher;
	struct model *model;
	void (*progress)(const char *stage, size_t done, size_t total);
	char *failure; /* a predicate, as the child reported it */
};

static void
read_yade(int fd, void *context)
{
	const struct job *job = context;
	struct reading reading = { .model = job->model, .fd = fd };
	struct error error;

	reading_progress(&reading, "loading YADE", 0, 0);
	if (embed_start(job->launcher, job->model, &error) != 0 ||
	    modules_read(&reading, job->launcher->module_directory, &error)) {
		cJSON *record = json_object();

		json_set_string(record, "failure", error.message);
		worker_send(fd, record);
		return;
	}
	probe_all(&reading);
	aliases_add(&reading);
	transfer_send(fd, job->model);
}

static void
receive(const char *line, void *context)
{
	struct job *job = context;
	struct error error;
	cJSON *record = json_parse(line, strlen(line), &error);
	const char *stage = json_string(record, "stage");
	const char *failure = json_string(record, "failure");

	if (stage != NULL && job->progress != NULL)
		job->progress(stage, (size_t)json_number(record, "done", 0),
		              (size_t)json_number(record, "total", 0));
	if (failure != NULL && job->failure == NULL)
		job->failure = xstrdup(failure);
	transfer_receive(record, job->model);
	cJSON_Delete(record);
}

int
introspect(const struct launcher *launcher, struct model *model,
           void (*progress)(const char *stage, size_t done, size_t total),
           struct error *error)
{
	struct job job = { launcher, model, progress, NULL };
	struct worker worker = { read_yade, receive, &job, PATIENCE };

	if (embed_check(launcher, error) != 0)
		return -1;
	if (worker_run(&worker, error) != 0 && job.failure == NULL)
		job.failure = xstrdup(error->message);
	if (job.failure == NULL && model->yade_version != NULL)
		return 0;
	error_format(error, "yade_failed",
	             "the YADE in %s %s; check that `%s -n` starts",
	             launcher->module_directory,
	             job.failure ? job.failure : "exited while it was read",
	             launcher->path);
	free(job.failure);
	return -1;
}
