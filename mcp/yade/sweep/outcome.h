/* What a row's script gave: its result, its error, and doubts about them. */
#ifndef MCP_YADE_SWEEP_OUTCOME_H
#define MCP_YADE_SWEEP_OUTCOME_H

#include "common/json.h"

/* The file in a row's directory with the RESULT line of its earlier attempts.
 */
#define OUTCOME_CARRIED "printed"

/* Keeps the RESULT line of the log, for a row that goes on with a new log. */
int outcome_carry(const char *directory, struct error *error);

/* Fills the row's record from the bridge's report, or null, and the log. */
void outcome_record(const cJSON *report, const char *directory, cJSON *record);

/* Adds the watch's verdict: the report's, or the last one before a crash. */
void outcome_health(const cJSON *report, const char *directory, cJSON *record);

#endif
