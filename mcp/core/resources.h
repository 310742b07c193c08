/* Resources: one template of URIs with one argument, which can be completed. */
#ifndef MCP_CORE_RESOURCES_H
#define MCP_CORE_RESOURCES_H

#include "common/json.h"

#define MCP_MOST_COMPLETIONS 100

/*
 * The functions get the server's context, and must be quick: they run on the
 * thread that reads. The caller owns what they return.
 */
struct mcp_resources {
	const char *uri_template, *name, *description, *mime_type;
	/* An array of those that are worth listing: {uri, name, description}.
	 */
	cJSON *(*list)(void *context);
	/* The text; null on error, whose code is "not_found" if there is none.
	 */
	char *(*read)(void *context, const char *uri, struct error *error);
	/* An array of up to MCP_MOST_COMPLETIONS strings, and how many there
	 * are. */
	cJSON *(*complete)(void *context, const char *start, size_t *total);
};

#endif
