/*
 * The envelope of the YADE tools and of the commands' --json:
 * {ok: true, data} or {ok: false, error: {code, message, details?}}.
 */
#ifndef COMMON_REPLY_H
#define COMMON_REPLY_H

#include "common/json.h"

/* Some clients cut a reply at 10 KB, so longer ones are paged. In bytes. */
#define REPLY_BUDGET 9800

/* Takes `data` over. */
cJSON *reply_ok(cJSON *data) NEVER_NULL;
cJSON *reply_error(const char *code, const char *message) NEVER_NULL;
cJSON *reply_from_error(const struct error *error) NEVER_NULL;

/* The details of a failed reply, which are added if it has none yet. */
cJSON *reply_details(cJSON *reply);

#endif
