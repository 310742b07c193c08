/*
 * Choosing the bridge to talk to. A bridge is described by its discovery file,
 * or by just `url` and `token` if it left none here: one in a container, behind
 * a tunnel, or the Python package's.
 */
#ifndef MCP_YADE_ATTACH_H
#define MCP_YADE_ATTACH_H

#include "common/strlist.h"
#include "mcp/yade/app.h"

#define ATTACH_USUAL_URL "http://localhost:9002"

/*
 * The caller owns the result. Null on error, whose code is "no_bridge", or
 * "several_bridges" if it cannot be told which is meant.
 */
cJSON *attach_bridge(struct app *app, struct error *error);

/* Whether the bridge left a discovery file, so that its files can be read. */
bool attach_is_local(const cJSON *bridge);

/* Adds the histories that have tasks, the likeliest to be meant first. */
void attach_histories(struct app *app, struct strlist *histories);

#endif
