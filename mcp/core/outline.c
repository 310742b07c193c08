/* Skimming JSON in constant memory. */
#include "mcp/core/outline.h"

/* Follows strings and nesting; returns whether `c` is of the top level. */
static bool
step(struct mcp_outline *outline, char c)
{
	if (outline->escaped)
		outline->escaped = false;
	else if (outline->quoted && c == '\\')
		outline->escaped = true;
	else if (c == '"')
		outline->quoted = !outline->quoted;
	else if (!outline->quoted && (c == '{' || c == '['))
		return outline->depth++ <= 1;
	else if (!outline->quoted && (c == '}' || c == ']'))
		outline->depth -= outline->depth > 0;
	return outline->depth <= 1;
}

void
mcp_outline_add(struct mcp_outline *outline, const char *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (outline->length == sizeof(outline->text))
			return;
		if (step(outline, bytes[i]))
			outline->text[outline->length++] = bytes[i];
	}
}

cJSON *
mcp_outline_parse(const struct mcp_outline *outline)
{
	struct error ignored;

	return json_parse(outline->text, outline->length, &ignored);
}
