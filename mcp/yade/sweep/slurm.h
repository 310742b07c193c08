/*
 * Slurm's commands. An error's code is "slurm_away" if it is worth another try.
 */
#ifndef MCP_YADE_SWEEP_SLURM_H
#define MCP_YADE_SWEEP_SLURM_H

#include "common/buf.h"
#include "common/json.h"

/* How many tasks one array may have. */
int slurm_array_limit(size_t *limit, struct error *error);

/*
 * Submits an array of `count` tasks, each of which runs `command`. `settings`
 * may have partition, time_limit, cpus and jobs. Gives the job's id.
 */
int slurm_submit(const cJSON *settings, const char *directory, size_t count,
                 const char *const *command, long *job, struct error *error);

/*
 * Appends a line "INDEX STATE" for each of the job's tasks that Slurm
 * remembers.
 */
int slurm_states(long job, struct buf *lines, struct error *error);

/* Whether a task in that state has yet to end. */
bool slurm_is_active(const char *state);

int slurm_cancel(long job, struct error *error);

#endif
