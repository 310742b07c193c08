/*
 * Tables as spreadsheets save them. A cell is a number, a truth value or text.
 */
#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/text.h"
#include "mcp/yade/sweep/table.h"

#define UNICODE_MINUS "\xE2\x88\x92"

struct reader {
	const char *at;
	char delimiter;
	int line; /* the one that `at` is on */
};

/* False if its quotes are not closed. */
static bool
read_field(struct reader *reader, struct strlist *fields)
{
	const char *p = reader->at + strspn(reader->at, " ");
	struct buf field = { 0 };
	bool quoted = *p == '"';

	for (p += quoted;
	     *p != '\0' && (quoted || (*p != reader->delimiter && *p != '\n'));
	     p++) {
		reader->line += *p == '\n';
		if (quoted && *p == '"' && p[1] != '"')
			quoted = false;
		else
			buf_putc(&field, *(p += quoted && *p == '"'));
	}
	reader->at = p;
	strlist_take(fields, text_trim(buf_detach(&field)));
	return !quoted;
}

/* A spreadsheet's failed formula, such as #N/A or #DIV/0!, starts no comment.
 */
static bool
is_comment(const struct reader *reader)
{
	if (*reader->at != '#')
		return false;
	const char *word = reader->at + 1;
	const char *end = word + strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

	if (text_starts(word, "N/A"))
		end = word + strlen("N/A");
	else if (end > word && (*end == '!' || *end == '?'))
		end++;
	else
		return true;
	return *end != reader->delimiter && *end != '\n' && *end != '\0';
}

/* Reads a line's fields, but for the empty ones at its end. */
static bool
read_record(struct reader *reader, struct strlist *fields)
{
	bool closed = true;

	if (is_comment(reader) ||
	    (reader->line == 1 && text_starts(reader->at, "sep=")))
		reader->at += strcspn(reader->at, "\n");
	while (*reader->at != '\0' && *reader->at != '\n' &&
	       (closed = read_field(reader, fields)))
		reader->at += *reader->at == reader->delimiter;
	reader->at += *reader->at == '\n';
	reader->line++;
	while (fields->count > 0 && fields->items[fields->count - 1][0] == '\0')
		free(fields->items[--fields->count]);
	return closed;
}

/* With a decimal comma, unless that could be separating thousands. */
static cJSON *
read_number(const char *field)
{
	char *text = text_starts(field, UNICODE_MINUS)
	                 ? xasprintf("-%s", field + strlen(UNICODE_MINUS))
	                 : xstrdup(field);
	const char *digits = text + (*text == '-' || *text == '+');
	char *comma = strchr(text, ',');

	if (comma != NULL &&
	    !(*digits != '0' && comma - digits <= 3 && strlen(comma) == 4))
		*comma = '.';
	cJSON *number = table_number(text);
	free(text);
	return number;
}

static bool
is_formatted_number(const char *field)
{
	return field[strspn(field, "0123456789+-.,' %")] == '\0' &&
	       strpbrk(field, ",' %") != NULL &&
	       strpbrk(field, "0123456789") != NULL;
}

/* Text among numbers is a number gone wrong: "n/a", "(4.25)", "5 mm". */
static int
check_kinds(const struct table *table, const cJSON *values, struct error *error)
{
	const cJSON *first = table->rows->child, *value = values->child;

	for (size_t i = 0; first != NULL && value != NULL;
	     i++, value = value->next) {
		const cJSON *above = json_get(json_get(first, "parameters"),
		                              table->columns.items[i]);
		const cJSON *text = cJSON_IsString(value) ? value : above;

		if (cJSON_IsString(text) &&
		    (cJSON_IsNumber(value) || cJSON_IsNumber(above)))
			return table_fail(
			    table, error,
			    "%s has both numbers and the text \"%.60s\" "
			    "(compare line %.0f); write a plain number, or use "
			    "YADE's own format to mix them",
			    table->columns.items[i], text->valuestring,
			    json_number(first, "line", 0));
	}
	return 0;
}

static int
add_fields(struct table *table, const struct strlist *fields,
           struct error *error)
{
	cJSON *values = json_array();
	int status = 0;

	if (fields->count > table->columns.count)
		status =
		    table_fail(table, error,
		               "there are %zu values for %zu columns; the "
		               "first line must be the names of the columns",
		               fields->count, table->columns.count);
	for (size_t i = 0; status == 0 && i < table->columns.count; i++) {
		const char *field = i < fields->count ? fields->items[i] : "",
		           *column = table->columns.items[i];
		cJSON *number = read_number(field);

		if (number != NULL)
			json_push(values, number);
		else if (field[0] == '\0')
			status = table_fail(table, error,
			                    "there is no value for %s", column);
		else if (is_formatted_number(field) &&
		         !text_equal(column, "description"))
			status =
			    table_fail(table, error,
			               "\"%.60s\" for %s is ambiguous; write a "
			               "plain number such as 1234.5",
			               field, column);
		else if (strcasecmp(field, "true") == 0 ||
		         strcasecmp(field, "false") == 0)
			json_push(values,
			          cJSON_CreateBool(to_lower(field[0]) == 't'));
		else
			json_push(values, cJSON_CreateString(field));
	}
	if (status == 0)
		status = check_kinds(table, values, error);
	if (status == 0)
		status = table_add_row(table, values, error);
	cJSON_Delete(values);
	return status;
}

/* Files that were joined have their heading more than once. */
static bool
repeats_heading(const struct table *table, const struct strlist *fields)
{
	size_t same = 0;

	while (same < fields->count && same < table->columns.count &&
	       text_equal(fields->items[same], table->columns.items[same]))
		same++;
	return same == table->columns.count;
}

int
table_parse_csv(struct table *table, const char *text, char delimiter,
                struct error *error)
{
	struct reader reader = { text, delimiter, 1 };
	int status = 0;

	while (status == 0 && *reader.at != '\0') {
		struct strlist fields = { 0 };

		table->line = reader.line;
		if (!read_record(&reader, &fields))
			status = table_fail(table, error,
			                    "a quotation mark is never closed");
		else if (fields.count > 0 && table->rows == NULL)
			status = table_set_columns(table, &fields, error);
		else if (fields.count > 0 && !repeats_heading(table, &fields))
			status = add_fields(table, &fields, error);
		strlist_release(&fields);
	}
	return status;
}
