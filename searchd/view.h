/*
 * Searches and pages as JSON replies, for the MCP tools and for --json. Each
 * stays within REPLY_BUDGET; `offset` continues where the last one stopped.
 * The caller owns the results, which are envelopes as in common/reply.h.
 */
#ifndef SEARCHD_VIEW_H
#define SEARCHD_VIEW_H

#include "common/json.h"
#include "searchd/yadeapi.h"

cJSON *view_query(struct yadeapi *api, const struct yadeapi_query *query,
                  size_t offset, size_t budget);
cJSON *view_browse(struct yadeapi *api, const char *path, size_t offset);
cJSON *view_functors(struct yadeapi *api,
                     const struct yadeapi_functor_query *query);

/* The kinds that a search can be held to; ends with null. */
extern const char *const view_kinds[];

/* The names of enum yadeapi_scope; ends with null. */
extern const char *const view_scopes[];

/* -1 for an unknown name. */
int view_scope(const char *name);

/* YADEAPI_ANY for null or an unknown name. */
enum yadeapi_kind view_kind(const char *name);

#endif
