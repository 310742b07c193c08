/*
 * Boost.Python starts each overload at the margin, in one of these forms, and
 * indents its text by 4 spaces:
 *
 *	name( (Class)arg1, (int)a [, (bool)b=False]) -> None :
 *	object name(tuple args, dict kwds) :
 */
#include "indexer/boost.h"

#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/text.h"
#include "indexer/scan.h"

#define MAX_OVERLOADS 256
#define ANY_ARGUMENTS "(*args, **kwargs)"

static void
add_default(struct buf *out, const char *value)
{
	if (*value == '<') { /* <module.Class instance at 0x...> */
		const char *end = value + strcspn(value, " >");
		const char *name = end;

		while (is_ident(name[-1]))
			name--;
		buf_add(out, name, (size_t)(end - name));
		buf_puts(out, name < end ? "()" : "...");
		return;
	}
	if (text_among(value, strlen(value), "nan inf -inf")) {
		buf_printf(out, "float('%s')", value);
		return;
	}
	while (*value) {
		bool quoted = *value == '\'' || *value == '"';
		const char *end = quoted ? scan_string(value) : value + 1;

		buf_add(out, value, (size_t)(end - value));
		if (*value == ',' && *end != ' ' && *end != ')')
			buf_putc(out, ' ');
		value = end;
	}
}

/* Reads "(type)name=default"; null if that is not what stands at `at`. */
static const char *
read_argument(const char *at, bool optional, struct buf *out)
{
	if (!scan_take(&at, "("))
		return NULL;
	const char *type = at;
	const char *type_end = scan_until(type, ")");
	size_t type_length = (size_t)(type_end - type);
	size_t length = *type_end ? text_ident_length(type_end + 1) : 0;
	bool typed = !text_among(type, type_length, "object");

	if (length == 0)
		return NULL;
	buf_add(out, type_end + 1, length);
	at = type_end + 1 + length;
	if (typed) {
		buf_puts(out, ": ");
		buf_add(out, type, type_length);
	}
	if (*at == '=' || optional)
		buf_puts(out, typed ? " = " : "=");
	if (!scan_take(&at, "=")) {
		buf_puts(out, optional ? "..." : "");
		return at;
	}
	const char *end = scan_until(at, " ,])");
	char *value = scan_copy(at, end);
	if (text_among(type, type_length, "bool") &&
	    text_among(value, strlen(value), "0 1"))
		buf_puts(out, *value == '1' ? "True" : "False");
	else
		add_default(out, value);
	free(value);
	return end;
}

/* Reads from after the opening parenthesis to after the closing one. */
static const char *
read_arguments(const char *at, bool drop_self, struct buf *out)
{
	bool optional = false;

	if (scan_take(&at, " (tuple)args, (dict)kwds)")) {
		buf_puts(out, ANY_ARGUMENTS);
		return at;
	}
	buf_putc(out, '(');
	size_t start = out->length;
	while (*at != ')') {
		if (*at && strchr(" ,[]", *at)) {
			optional |= *at++ == '[';
			continue;
		}
		if (out->length > start)
			buf_puts(out, ", ");
		at = read_argument(at, optional, out);
		if (!at)
			return NULL;
		if (drop_self)
			buf_truncate(out, start);
		drop_self = false;
	}
	buf_putc(out, ')');
	return at + 1;
}

static bool
read_signature(const char *at, bool drop_self, struct buf *out)
{
	bool raw = scan_take(&at, "object ");
	size_t length = text_ident_length(at);

	if (length == 0 || at[length] != '(')
		return false;
	buf_add(out, at, length);
	at += length + 1;
	if (raw) {
		buf_puts(out, ANY_ARGUMENTS);
		return text_starts(at, "tuple args, dict kwds)");
	}
	at = read_arguments(at, drop_self, out);
	if (!at || !scan_take(&at, " -> "))
		return false;
	length = text_ident_length(at);
	if (!text_among(at, length, "object")) {
		buf_puts(out, " -> ");
		buf_add(out, at, length);
	}
	return length > 0 && (!at[length] || text_equal(at + length, " :"));
}

/* Moves the contents of `item` to the list. */
static void
keep(struct strlist *list, struct buf *item)
{
	while (item->length > 0 && is_space(item->data[item->length - 1]))
		buf_truncate(item, item->length - 1);
	if (item->length > 0 && list->count < MAX_OVERLOADS)
		strlist_add_once(list, buf_text(item));
	buf_release(item);
}

void
boost_split(const char *raw, bool drop_self, struct strlist *signatures,
            struct strlist *texts)
{
	struct buf text = { 0 };
	bool in_overload = false;
	bool in_cxx = false; /* from "C++ signature" to the next blank line */

	for (const char *next; *raw; raw = next) {
		struct buf signature = { 0 };

		next = scan_next_line(raw);
		char *line = scan_copy(raw, next);
		if (!is_space(*raw) &&
		    read_signature(line, drop_self, &signature)) {
			keep(signatures, &signature);
			keep(texts, &text);
			in_overload = true;
			in_cxx = false;
		} else if (in_cxx || text_starts(line, "C++ signature :")) {
			in_cxx = *line != '\0';
		} else {
			if (in_overload)
				scan_take(&raw, "    ");
			buf_add(&text, raw, (size_t)(next - raw));
		}
		buf_release(&signature);
		free(line);
	}
	keep(texts, &text);
}
