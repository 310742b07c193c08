/* Running one row of a sweep, on whichever machine this is. */
#ifndef MCP_YADE_SWEEP_ROW_H
#define MCP_YADE_SWEEP_ROW_H

#include "mcp/yade/sweep/ledger.h"

/*
 * Runs it to its end and writes its record; does nothing if it has completed
 * before. A signal to this process ends the row as interrupted.
 */
int row_run(const struct ledger *ledger, size_t number, struct error *error);

#endif
