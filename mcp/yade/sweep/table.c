/* Building the rows of a sweep. */
#include "mcp/yade/sweep/table.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/utf8.h"

#define DESCRIPTION "description"
#define LONGEST_DESCRIPTION 150 /* scripts put it in file names */

int
table_fail(const struct table *table, struct error *error, const char *format,
           ...)
{
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	if (table->name != NULL)
		error_format(error, "invalid_table", "%s, line %d: %s",
		             table->name, table->line ? table->line : 1, text);
	else
		error_format(error, "invalid_table", "parameters: %s", text);
	free(text);
	return -1;
}

static bool
sets_threads(const char *column)
{
	return text_equal(column, "!OMP_NUM_THREADS") ||
	       text_equal(column, "!THREADS");
}

static int
add_column(struct table *table, char *heading, struct error *error)
{
	bool marked = text_ends(heading, "!") && heading[1] != '\0';

	heading[strlen(heading) - marked] = '\0';
	const char *name = heading + (heading[0] == '!');
	if (name[0] == '\0' || name[text_ident_length(name)] != '\0')
		return table_fail(
		    table, error,
		    "\"%.60s\" is not a name that a parameter can have; the "
		    "first line must be the names of the columns",
		    heading);
	if (strlist_has(&table->columns, heading))
		return table_fail(table, error,
		                  "there are two columns called %s", heading);
	if (table->is_data && heading[0] == '!' && !sets_threads(heading))
		return table_fail(table, error,
		                  "%s can choose what is run, so only a table "
		                  "in YADE's own format may have it",
		                  heading);
	strlist_add(&table->columns, heading);
	if (marked)
		strlist_add(&table->marked, heading);
	return 0;
}

int
table_set_columns(struct table *table, const struct strlist *headings,
                  struct error *error)
{
	int status = 0;

	table->rows = json_array();
	if (headings->count > TABLE_MOST_COLUMNS)
		return table_fail(table, error, "the limit is %d columns",
		                  TABLE_MOST_COLUMNS);
	for (size_t i = 0; status == 0 && i < headings->count; i++) {
		char *heading = xstrdup(headings->items[i]);

		status = add_column(table, heading, error);
		free(heading);
	}
	return status;
}

cJSON *
table_number(const char *text)
{
	const char *digits = text + (*text == '+' || *text == '-');
	struct buf spelt = { 0 };
	struct error ignored;

	while (digits[0] == '0' && is_digit(digits[1]))
		digits++;
	if (!is_digit(digits[digits[0] == '.']))
		return NULL;
	buf_printf(&spelt, "%s%s", *text == '-' ? "-" : "",
	           *digits == '.' ? "0" : "");
	for (const char *p = digits; *p != '\0'; p++) {
		buf_putc(&spelt, *p);
		if (*p == '.' && !is_digit(p[1]))
			buf_putc(&spelt, '0');
	}
	cJSON *number = json_parse(spelt.data, spelt.length, &ignored);
	buf_release(&spelt);
	return number;
}

/* YADE splits a line at spaces and cuts it at "#", so these are escaped too. */
static void
add_string_literal(struct buf *out, const char *text)
{
	buf_putc(out, '\'');
	for (size_t left = strlen(text), size; left > 0;
	     text += size, left -= size) {
		uint32_t code = 0;

		if ((size = utf8_decode(text, left, &code)) == 0) {
			size = text_starts(text, JSON_NUL) ? 2 : 1;
			code = size == 2 ? 0 : 0xFFFD;
		}
		if (code != 0 && code < 0x80 &&
		    (is_ident(*text) || strchr("./+-", *text) != NULL))
			buf_putc(out, *text);
		else
			buf_printf(out, code < 0x100 ? "\\x%02x" : "\\U%08x",
			           code);
	}
	buf_putc(out, '\'');
}

static void
add_literal(struct buf *out, const cJSON *value)
{
	if (cJSON_IsString(value)) {
		add_string_literal(out, value->valuestring);
	} else if (cJSON_IsNumber(value)) {
		char *text = json_print(value);

		buf_puts(out, text);
		free(text);
	} else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
		buf_putc(out, cJSON_IsArray(value) ? '[' : '{');
		for (const cJSON *item = value->child; item != NULL;
		     item = item->next) {
			if (cJSON_IsObject(value)) {
				add_string_literal(out, item->string);
				buf_putc(out, ':');
			}
			add_literal(out, item);
			buf_puts(out, item->next ? "," : "");
		}
		buf_putc(out, cJSON_IsArray(value) ? ']' : '}');
	} else {
		buf_puts(out, cJSON_IsNull(value)   ? "None"
		              : cJSON_IsTrue(value) ? "True"
		                                    : "False");
	}
}

/* The value of a cell of code, where that is plain; else its text. */
static cJSON *
plain_value(const char *code)
{
	cJSON *number = table_number(code);
	size_t length = strlen(code);

	if (number != NULL)
		return number;
	if (text_equal(code, "True") || text_equal(code, "False"))
		return cJSON_CreateBool(code[0] == 'T');
	bool quoted = length >= 2 && strchr("'\"", code[0]) &&
	              code[length - 1] == code[0] &&
	              strcspn(code + 1, "'\"\\") == length - 2;
	char *text = quoted ? xstrndup(code + 1, length - 2) : xstrdup(code);
	cJSON *string = cJSON_CreateString(text);
	free(text);
	return string;
}

/* As YADE makes one. Data is made harmless, as it may end up in a path. */
static void
add_to_description(const struct table *table, struct buf *out, const char *text)
{
	for (; *text != '\0'; text++)
		if (table->is_data && !is_ident(*text) &&
		    strchr(".,+-[]", *text) == NULL)
			buf_putc(out, '_');
		else if (*text != '\'' && *text != '"')
			buf_putc(out, *text);
}

static void
add_cell(const struct table *table, const char *column, const cJSON *value,
         cJSON *row, struct buf *description)
{
	bool named = strlist_has(&table->columns, DESCRIPTION);
	struct buf code = { 0 };

	if (table->is_data)
		add_literal(&code, value);
	else
		buf_puts(&code, value->valuestring);
	if (named ? text_equal(column, DESCRIPTION)
	          : table->marked.count == 0 ||
	                strlist_has(&table->marked, column)) {
		if (!named)
			buf_printf(description,
			           "%s%s=", description->length ? "," : "",
			           column + (column[0] == '!'));
		add_to_description(table, description,
		                   cJSON_IsString(value) ? value->valuestring
		                                         : buf_text(&code));
	}
	if (!text_equal(column, DESCRIPTION))
		json_set_string(json_get(row, "cells"), column,
		                buf_text(&code));
	if (!text_equal(column, DESCRIPTION) && column[0] != '!')
		json_set(json_get(row, "parameters"), column,
		         table->is_data ? cJSON_Duplicate(value, true)
		                        : plain_value(buf_text(&code)));
	buf_release(&code);
}

/* The columns that must be counts; `copies` is how often the row runs. */
static int
read_counts(const struct table *table, cJSON *row, long *copies,
            struct error *error)
{
	const cJSON *cell;
	long count;

	*copies = 1;
	cJSON_ArrayForEach(cell, json_get(row, "cells")) {
		bool repeats = text_equal(cell->string, "!COUNT");

		if (!repeats && !sets_threads(cell->string))
			continue;
		if (!text_to_long(cell->valuestring, !repeats, 100000, &count))
			return table_fail(
			    table, error,
			    "%s must be a whole number, not %.60s",
			    cell->string, cell->valuestring);
		if (repeats)
			*copies = count;
		else
			json_set_number(row, "threads", (double)count);
	}
	return 0;
}

int
table_add_row(struct table *table, const cJSON *values, struct error *error)
{
	struct buf description = { 0 };
	const cJSON *value = values->child;
	cJSON *row = json_object();
	long copies;

	json_set_number(row, "line", table->line);
	json_set(row, "parameters", json_object());
	json_set(row, "cells", json_object());
	for (size_t i = 0; i < table->columns.count && value != NULL;
	     i++, value = value->next)
		add_cell(table, table->columns.items[i], value, row,
		         &description);
	if (table->is_data)
		buf_truncate(&description, LONGEST_DESCRIPTION);
	json_set_string(row, DESCRIPTION,
	                description.length ? description.data : "_");
	buf_release(&description);

	int status = read_counts(table, row, &copies, error);
	table->size += json_size(row) * (size_t)copies;
	if (status == 0 &&
	    (table->row_count += (size_t)copies) > TABLE_MOST_ROWS)
		status = table_fail(
		    table, error, "a sweep may have at most %d rows; split it",
		    TABLE_MOST_ROWS);
	if (status == 0 && table->size > 3 * (size_t)TABLE_LIMIT)
		status = table_fail(table, error,
		                    "the rows come to more than %d MiB; put "
		                    "large values in files",
		                    3 * TABLE_LIMIT >> 20);
	for (long i = 0; status == 0 && i < copies; i++)
		json_push(table->rows, cJSON_Duplicate(row, true));
	cJSON_Delete(row);
	return status;
}

static int
compare_descriptions(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	int order =
	    strcmp(json_string(a, DESCRIPTION), json_string(b, DESCRIPTION));

	return order ? order
	             : (int)(json_number(a, "line", 0) -
	                     json_number(b, "line", 0));
}

/* YADE tells equal descriptions of its own making apart by their lines. */
static void
mark_repeats(const struct table *table)
{
	cJSON **sorted, *row;
	size_t count = 0;

	sorted = xcalloc((size_t)cJSON_GetArraySize(table->rows) + 1,
	                 sizeof(cJSON *));
	cJSON_ArrayForEach(row, table->rows)
		sorted[count++] = row;
	qsort(sorted, count, sizeof(cJSON *), compare_descriptions);
	for (size_t i = count; i-- > 1;)
		if (text_equal(json_string(sorted[i], DESCRIPTION),
		               json_string(sorted[i - 1], DESCRIPTION)))
			json_set_format(sorted[i], DESCRIPTION,
			                "%s__line=%.0f__",
			                json_string(sorted[i], DESCRIPTION),
			                json_number(sorted[i], "line", 0));
	free(sorted);
}

cJSON *
table_finish(struct table *table, int status, struct error *error)
{
	if (status == 0 && table->row_count == 0)
		status =
		    table_fail(table, error,
		               "there are no rows; a table is a line of names, "
		               "then a line of values for each run");
	if (status == 0 && !strlist_has(&table->columns, DESCRIPTION))
		mark_repeats(table);
	strlist_release(&table->columns);
	strlist_release(&table->marked);
	if (status == 0)
		return table->rows;
	cJSON_Delete(table->rows);
	return NULL;
}
