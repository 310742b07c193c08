/*
 * The top level of a JSON text that is too long or too damaged to parse. It is
 * enough to find a request's id, which may come last, so that the client hears
 * of the failure instead of waiting. It is usable when zeroed.
 */
#ifndef MCP_CORE_OUTLINE_H
#define MCP_CORE_OUTLINE_H

#include "common/json.h"

struct mcp_outline {
	char text[1024]; /* the start of the text, its inner values emptied */
	size_t length;
	size_t depth;
	bool quoted, escaped;
};

/* Reads the next piece of the text. */
void mcp_outline_add(struct mcp_outline *outline, const char *bytes,
                     size_t length);

/* Null if the top level is itself too long or damaged. The caller owns it. */
cJSON *mcp_outline_parse(const struct mcp_outline *outline);

#endif
