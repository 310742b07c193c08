/* Words for the labels of reStructuredText. */
#include "indexer/fields.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "indexer/scan.h"

void
fields_heading(struct buf *label, const char *name, size_t length)
{
	if (text_among(name, length, "return returns Return")) {
		buf_puts(label, "Returns");
	} else if (text_among(name, length, "rtype")) {
		buf_puts(label, "Return type");
	} else if (text_among(name, length, "seealso")) {
		buf_puts(label, "See also");
	} else if (length > 0) {
		buf_putc(label, to_upper(*name));
		buf_add(label, name + 1, length - 1);
	}
	buf_putc(label, ':');
}

/* `words` is "name" or "type name"; a type may have spaces in it. */
static void
add_parameter(struct buf *label, const char *words)
{
	const char *name = words + strlen(words);

	while (name > words && !is_space(name[-1]))
		name--;
	char *type = scan_copy(words, name);
	/* "x, y" names two parameters. */
	if (*type && !text_ends(type, ","))
		buf_printf(label, "%s (%s):", name, type);
	else
		buf_printf(label, "%s:", words);
	free(type);
}

static const char *
read_field(const char *name, struct buf *label)
{
	size_t length = text_ident_length(name);
	const char *end = name + length;

	if (length == 0 || (*end != ':' && !is_space(*end)) ||
	    text_starts(end, ":`") || text_among(name, length, "yref"))
		return NULL;
	while (*end && (*end != ':' || (end[1] == ':' && is_alpha(end[2]))))
		end += *end == ':' ? 2 : 1;
	if (!*end)
		return NULL;

	char *words = scan_copy(name + length, end);
	if (!*words)
		fields_heading(label, name, length);
	else if (text_among(name, length, "param arg keyword var ivar cvar"))
		add_parameter(label, words);
	else if (text_among(name, length, "type"))
		buf_printf(label, "Type of %s:", words);
	else {
		fields_heading(label, name, length);
		buf_truncate(label, label->length - 1);
		buf_printf(label, " %s:", words);
	}
	free(words);
	return scan_space(end + 1);
}

/* `name` or ``name``, with or without ": type", and text below it. */
static const char *
read_term(const char *name, bool deeper, struct buf *label)
{
	const char *end = name + strcspn(name, "`");
	const char *rest = end;

	if (end == name || !scan_take(&rest, "`"))
		return NULL;
	scan_take(&rest, "`");
	rest = scan_space(rest);
	if (!scan_take(&rest, ":") && (*rest || !deeper))
		return NULL;
	rest = scan_space(rest);
	buf_add(label, name, (size_t)(end - name));
	if (!deeper || !*rest) {
		buf_putc(label, ':');
		return rest;
	}
	buf_printf(label, *rest == '(' ? " %s:" : " (%s):", rest);
	return "";
}

const char *
fields_label(const char *line, bool deeper, struct buf *label)
{
	if (*line == ':')
		return read_field(line + 1, label);
	if (!scan_take(&line, "``") && !scan_take(&line, "`"))
		return NULL;
	return read_term(line, deeper, label);
}
