/* The names of the protocol's revisions. */
#include "mcp/core/revision.h"

#include "common/text.h"

static const char *const names[] = {
	[MCP_2024_11_05] = "2024-11-05", [MCP_2025_03_26] = "2025-03-26",
	[MCP_2025_06_18] = "2025-06-18", [MCP_2025_11_25] = "2025-11-25",
	[MCP_2026_07_28] = "2026-07-28",
};

const char *
mcp_revision_name(enum mcp_revision revision)
{
	return names[revision];
}

bool
mcp_revision_parse(const char *name, enum mcp_revision *revision)
{
	for (size_t i = 0; i < COUNT(names); i++) {
		if (text_equal(name, names[i])) {
			*revision = (enum mcp_revision)i;
			return true;
		}
	}
	return false;
}

cJSON *
mcp_revision_list(void)
{
	cJSON *list = json_array();

	for (size_t i = COUNT(names); i > 0; i--)
		json_push(list, cJSON_CreateString(names[i - 1]));
	return list;
}
