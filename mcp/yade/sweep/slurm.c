/* Slurm's commands. */
#include "mcp/yade/sweep/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/process.h"
#include "common/text.h"

#define COMMAND_SECONDS 120
/* The default limit, and no more than sites tend to let one user queue. */
#define LARGEST_ARRAY 1000

static int
run(const char *const *argv, struct buf *output, struct error *error)
{
	static const char *const passing[] = {
		"Unable to contact",  "timed out",   "Zero Bytes",
		"Connection refused", "temporarily", "did not finish",
		"standby mode",
	};

	if (process_output(argv, COMMAND_SECONDS, output, error) == 0)
		return 0;
	error->code = "submit_failed";
	for (size_t i = 0; i < COUNT(passing); i++)
		if (strstr(error->message, passing[i]) != NULL)
			error->code = "slurm_away";
	return -1;
}

/*
 * Lowers `limit` to the number after a name in the configuration, if it is
 * there.
 */
static void
lower(size_t *limit, const char *config, const char *name)
{
	const char *at = strstr(config, name);

	if (at == NULL)
		return;
	at += strlen(name);
	size_t value = strtoul(at + strspn(at, " ="), NULL, 10);
	*limit = value < *limit ? value : *limit;
}

int
slurm_array_limit(size_t *limit, struct error *error)
{
	struct buf config = { 0 };
	int status = run((const char *[]){ "scontrol", "show", "config", NULL },
	                 &config, error);

	*limit = LARGEST_ARRAY;
	lower(limit, buf_text(&config), "MaxArraySize");
	lower(limit, buf_text(&config), "max_array_tasks");
	buf_release(&config);
	if (status == 0 && *limit == 0)
		return error_set(
		    error, "submit_failed",
		    "this Slurm allows no job arrays (MaxArraySize is 0)");
	return status;
}

/* Slurm reads "%" in this path as a pattern, and drops a backslash. */
static char *
output_option(const char *directory)
{
	struct buf option = { 0 };

	if (strchr(directory, '\\') != NULL)
		return xstrdup("--output=/dev/null");
	buf_puts(&option, "--output=");
	for (const char *p = directory; *p != '\0'; p++)
		buf_add(&option, *p == '%' ? "%%" : p, 1 + (*p == '%'));
	buf_puts(&option, "/slurm.log");
	return buf_detach(&option);
}

static void
add_options(struct strlist *argv, const cJSON *settings, const char *directory,
            size_t count)
{
	const char *partition = json_string(settings, "partition"),
	           *time = json_string(settings, "time_limit");
	double jobs = json_number(settings, "jobs", 0);

	strlist_split(argv,
	              "sbatch --parsable --job-name=yade-sweep --ntasks=1 "
	              "--open-mode=append",
	              " ");
	strlist_take(argv, output_option(directory));
	strlist_take(argv, xasprintf("--chdir=%s", directory));
	strlist_take(
	    argv, jobs > 0 ? xasprintf("--array=0-%zu%%%.0f", count - 1, jobs)
	                   : xasprintf("--array=0-%zu", count - 1));
	strlist_take(argv, xasprintf("--cpus-per-task=%.0f",
	                             json_number(settings, "cpus", 1)));
	if (partition != NULL)
		strlist_take(argv, xasprintf("--partition=%s", partition));
	if (time != NULL)
		strlist_take(argv, xasprintf("--time=%s", time));
}

int
slurm_submit(const cJSON *settings, const char *directory, size_t count,
             const char *const *command, long *job, struct error *error)
{
	/*
	 * The command comes as arguments, so no path passes through the shell.
	 */
	static const char script[] = "#!/bin/sh\nexec \"$@\"\n";
	char *path = xasprintf("%s/job.sh", directory);
	struct strlist argv = { 0 };
	struct buf output = { 0 };

	add_options(&argv, settings, directory, count);
	strlist_take(&argv, path);
	while (*command != NULL)
		strlist_add(&argv, *command++);
	strlist_take(&argv, NULL);
	int status = file_write(path, script, sizeof(script) - 1, 0700, error);
	if (status == 0)
		status = run((const char *const *)argv.items, &output, error);
	if (status == 0 && (*job = strtol(buf_text(&output), NULL, 10)) <= 0)
		status = error_set(error, "submit_failed",
		                   "sbatch gave no job id, but: %.200s",
		                   buf_text(&output));
	buf_release(&output);
	strlist_release(&argv);
	return status;
}

int
slurm_states(long job, struct buf *lines, struct error *error)
{
	char *option = xasprintf("--jobs=%ld", job);
	int status = run((const char *[]){ "squeue", "--noheader", "--array",
	                                   "--states=all", "--format=%K %T",
	                                   option, NULL },
	                 lines, error);

	free(option);
	/* Slurm forgets a job some minutes after its end. */
	return status != 0 && strstr(error->message, "Invalid job id") != NULL
	           ? 0
	           : status;
}

bool
slurm_is_active(const char *state)
{
	static const char *const ended[] = {
		"COMPLETED",     "FAILED",    "CANCELLED", "TIMEOUT",
		"OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE",
		"PREEMPTED",     "REVOKED",
	};

	for (size_t i = 0; i < COUNT(ended); i++)
		if (text_starts(state, ended[i]))
			return false;
	return true;
}

int
slurm_cancel(long job, struct error *error)
{
	char *id = xasprintf("%ld", job);
	struct buf ignored = { 0 };
	int status =
	    run((const char *[]){ "scancel", id, NULL }, &ignored, error);

	buf_release(&ignored);
	free(id);
	return status;
}
