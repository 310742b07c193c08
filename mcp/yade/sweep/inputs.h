/*
 * The input files of a sweep's rows. They are copied once, at submission, and
 * laid out again in each row's directory, so that no row can overwrite the
 * user's files or another row's.
 */
#ifndef MCP_YADE_SWEEP_INPUTS_H
#define MCP_YADE_SWEEP_INPUTS_H

#include "common/json.h"

/*
 * Copies the script and its inputs into the sweep's directory, and notes where
 * in `settings`. `names` is more text that may name files.
 */
int inputs_take(const char *directory, const char *script, const char *names,
                cJSON *settings, struct error *error);

/* Makes the directory `to` a copy of the inputs. */
int inputs_lay_out(const char *from, const char *to, struct error *error);

/* Removes again what the row has not changed. */
void inputs_clear(const char *from, const char *to);

#endif
