/* The status of a task as a reply's data, within the budget of a reply. */
#ifndef MCP_YADE_STATUS_VIEW_H
#define MCP_YADE_STATUS_VIEW_H

#include "mcp/yade/tasks.h"

cJSON *status_view(const struct found_task *found,
                   const struct log_request *request);

#endif
