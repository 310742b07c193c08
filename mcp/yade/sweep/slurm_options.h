/*
 * What a sweep asks of Slurm: the defaults in the files slurm.json, and over
 * them the user's own wishes. docs/slurm.md lists the keys.
 */
#ifndef MCP_YADE_SWEEP_SLURM_OPTIONS_H
#define MCP_YADE_SWEEP_SLURM_OPTIONS_H

#include "common/json.h"

/* The variable in which a job names the YADE that its set-up has brought. */
#define SLURM_SET_UP_YADE "YADE_MCP_SET_UP_YADE"

#define SLURM_MOST_CONTINUATIONS 1000

/*
 * Adds the wishes in `args` to those in `settings`, and reads the defaults
 * anew. The outcome is the member "job", which may have these:
 *
 *   directives     for the job's script, each the rest of an #SBATCH line
 *   options        for sbatch's command line, where they beat SBATCH_*
 *   setup          lines for the shell
 *   clusters       where the job may come to be
 *   continuations  how often a row may go on after its time limit
 */
int slurm_options_choose(cJSON *settings, const cJSON *args,
                         struct error *error);

/* The text of a script that runs its arguments. The caller owns it. */
char *slurm_options_script(const cJSON *job);

#endif
