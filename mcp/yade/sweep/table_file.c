/* Reading a table's file: its encoding, its format, and YADE's own format. */
#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/text.h"
#include "common/utf8.h"
#include "mcp/yade/sweep/table.h"

/* What a spreadsheet saves as "Unicode text". */
static void
from_utf16(const char *bytes, size_t length, struct buf *out)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * length;
	char *text = xmalloc(room), *in = (char *)bytes, *end = text;

	if ((intptr_t)converter != -1) {
		iconv(converter, &in, &length, &end, &room);
		iconv_close(converter);
	}
	buf_add(out, text, (size_t)(end - text));
	/* What could not be converted, to be refused. */
	buf_add(out, in, length);
	free(text);
}

/* Gives UTF-8 with plain newlines, or fails at the line that is not text. */
static int
decode(struct table *table, const char *bytes, size_t length, struct buf *out,
       struct error *error)
{
	struct buf converted = { 0 };
	int status = 0;
	uint32_t code;

	if (length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 ||
	                    memcmp(bytes, "\xFE\xFF", 2) == 0)) {
		from_utf16(bytes, length, &converted);
		bytes = buf_text(&converted);
		length = converted.length;
	}
	table->line = 1;
	for (size_t at = 0, size; status == 0 && at < length; at += size) {
		if ((size = utf8_decode(bytes + at, length - at, &code)) == 0 ||
		    code == 0)
			status = table_fail(table, error,
			                    "this is not UTF-8 text; save the "
			                    "table as CSV in UTF-8");
		else if (code == '\n' ||
		         (code == '\r' &&
		          (at + 1 == length || bytes[at + 1] != '\n')))
			buf_putc(out, '\n'), table->line++;
		else if (code == 0xA0)
			buf_putc(out, ' ');
		else if (code != '\r' && code != 0xFEFF && code != 0x1A)
			buf_add(out, bytes + at, size);
	}
	table->line = 0;
	buf_release(&converted);
	return status;
}

/* The delimiter if the text is CSV, else 0. Names have no commas in them. */
static char
find_delimiter(const char *name, const char *text)
{
	const char *line = text + strspn(text, TEXT_SPACE);

	while (*line == '#') {
		line += strcspn(line, "\n");
		line += strspn(line, TEXT_SPACE);
	}
	if (text_starts(line, "sep=") && line[4] != '\0')
		return line[4];
	const char *mark = line + strcspn(line, ",;|#\n");
	if (*mark != '\0' && strchr(",;|", *mark) != NULL)
		return *mark;
	const char *ending = strrchr(name, '.');
	if (*line != '"' &&
	    (ending == NULL || (strcasecmp(ending, ".csv") != 0 &&
	                        strcasecmp(ending, ".tsv") != 0)))
		return 0;
	return memchr(line, '\t', (size_t)(mark - line)) ? '\t' : ',';
}

/* Python would take 0,5 for a pair of numbers, and say nothing. */
static bool
has_decimal_comma(const char *cell)
{
	cell += *cell == '-';
	return text_starts(cell, "0,") && is_digit(cell[2]) &&
	       strchr(cell + 2, ',') == NULL;
}

/* `above` is the row before, to which "=" refers; it becomes this one. */
static int
add_words(struct table *table, const struct strlist *words, cJSON **above,
          struct error *error)
{
	const cJSON *before = *above ? (*above)->child : NULL;
	cJSON *values = json_array();
	int status = 0;

	if (words->count != table->columns.count)
		status = table_fail(table, error,
		                    "there are %zu values for %zu columns; a "
		                    "value may have no spaces in it",
		                    words->count, table->columns.count);
	for (size_t i = 0; status == 0 && i < words->count; i++) {
		bool same = text_equal(words->items[i], "=");

		if (same && before == NULL)
			status = table_fail(table, error,
			                    "\"=\" repeats the value above it, "
			                    "and there is none");
		else if (has_decimal_comma(words->items[i]) &&
		         !text_equal(table->columns.items[i], "description"))
			status =
			    table_fail(table, error,
			               "%.60s has a comma; write a decimal "
			               "point, or brackets round a pair",
			               words->items[i]);
		else
			json_push(values,
			          cJSON_CreateString(same ? before->valuestring
			                                  : words->items[i]));
		before = before ? before->next : NULL;
	}
	cJSON_Delete(*above);
	*above = values;
	return status == 0 ? table_add_row(table, values, error) : -1;
}

static int
parse_native(struct table *table, char *text, struct error *error)
{
	cJSON *above = NULL;
	int status = 0;

	for (char *line; status == 0 && (line = strsep(&text, "\n")) != NULL;) {
		struct strlist words = { 0 };

		table->line++;
		line[strcspn(line, "#")] = '\0';
		strlist_split(&words, line, TEXT_SPACE);
		if (words.count > 0 && table->rows == NULL)
			status = table_set_columns(table, &words, error);
		else if (words.count > 0)
			status = add_words(table, &words, &above, error);
		strlist_release(&words);
	}
	cJSON_Delete(above);
	return status;
}

cJSON *
table_parse(const char *name, const char *bytes, size_t length,
            struct error *error)
{
	struct table table = { .name = name };
	struct buf text = { 0 };
	int status = decode(&table, bytes, length, &text, error);
	char delimiter = find_delimiter(name, buf_text(&text));

	table.is_data = delimiter != 0;
	if (status == 0 && table.is_data)
		status =
		    table_parse_csv(&table, buf_text(&text), delimiter, error);
	else if (status == 0)
		status = parse_native(&table, text.data, error);
	buf_release(&text);
	return table_finish(&table, status, error);
}

cJSON *
table_read(const char *path, struct error *error)
{
	struct buf bytes = { 0 };
	cJSON *rows = NULL;

	if (file_read(path, TABLE_LIMIT, &bytes, error) == 0)
		rows = table_parse(path, buf_text(&bytes), bytes.length, error);
	else if (errno == EFBIG)
		error_format(
		    error, "invalid_table",
		    "%s is over the limit of %d MiB for a table; split it",
		    path, TABLE_LIMIT >> 20);
	else
		error->code = "invalid_table";
	buf_release(&bytes);
	return rows;
}
