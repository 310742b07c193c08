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
	/* Those worth listing, as an array of {uri, name, description}. */
	cJSON *(*list)(void *context);
	/* The text, or null; the code for a wrong URI is "not_found". */
	char *(*read)(void *context, const char *uri, struct error *error);
	/* An array of at most MCP_MOST_COMPLETIONS strings, of `total`. */
	cJSON *(*complete)(void *context, const char *start, size_t *total);
};

#endif
