/* Checking a call's arguments against its tool's table of parameters. */
#ifndef MCP_CORE_PARAMS_H
#define MCP_CORE_PARAMS_H

#include "mcp/core/tool.h"

/*
 * Returns a new object with the arguments converted to their declared types
 * and the defaults filled in; or null, with the code "invalid_arguments".
 * `params` and `given` may be null.
 */
cJSON *mcp_params_check(const struct mcp_param *params, const cJSON *given,
                        struct error *error);

/* The default, which the caller owns; null if there is none. */
cJSON *mcp_param_default(const struct mcp_param *param);

#endif
