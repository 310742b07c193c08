/* The whole table of a sweep, as results.csv in its directory. */
#ifndef MCP_YADE_SWEEP_RESULTS_H
#define MCP_YADE_SWEEP_RESULTS_H

#include "mcp/yade/sweep/ledger.h"

#define RESULTS_NAME "results.csv"

int results_write(const struct ledger *ledger, struct error *error);

#endif
