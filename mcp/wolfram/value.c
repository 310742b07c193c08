/* JSON and CSV for a kernel that writes neither. */
#include "mcp/wolfram/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/csv.h"
#include "common/text.h"
#include "common/utf8.h"

cJSON *
wolfram_number(const char *form)
{
	struct buf text = { 0 };
	struct error error;

	for (const char *at = form; *at != '\0'; at++) {
		if (text_starts(at, "*^")) {
			buf_putc(&text, 'e');
			at++;
		} else if (*at == '.' && !is_digit(at[1])) {
			buf_puts(&text, ".0");
		} else {
			buf_putc(&text, *at);
		}
	}
	cJSON *number = json_parse(buf_text(&text), text.length, &error);

	buf_release(&text);
	if (isfinite(cJSON_GetNumberValue(number)))
		return number;
	cJSON_Delete(number);
	return NULL;
}

static cJSON *
read_string(const cJSON *codes)
{
	struct buf text = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach(item, codes) {
		double code = cJSON_GetNumberValue(item);

		utf8_encode(&text, code >= 1 && code <= 0x10FFFF
		                       ? (uint32_t)code
		                       : 0xFFFD);
	}
	cJSON *string = xcheck(cJSON_CreateString(buf_text(&text)));
	buf_release(&text);
	return string;
}

static cJSON *
read_tree(const cJSON *tree)
{
	const char *tag = cJSON_GetStringValue(cJSON_GetArrayItem(tree, 0));
	const cJSON *body = cJSON_GetArrayItem(tree, 1), *item;

	if (tag == NULL || body == NULL)
		return xcheck(tree != NULL ? cJSON_Duplicate(tree, true)
		                           : cJSON_CreateNull());
	if (*tag == 's')
		return read_string(body);
	if (cJSON_IsString(body)) {
		cJSON *number = wolfram_number(body->valuestring);

		return number != NULL ? number
		                      : xcheck(cJSON_Duplicate(body, false));
	}
	cJSON *value = *tag == 'o' ? json_object() : json_array();

	cJSON_ArrayForEach(item, body) {
		if (*tag != 'o') {
			json_push(value, read_tree(item));
			continue;
		}
		cJSON *key = read_string(
		    cJSON_GetArrayItem(cJSON_GetArrayItem(item, 0), 1));

		json_set(value, key->valuestring,
		         read_tree(cJSON_GetArrayItem(item, 1)));
		cJSON_Delete(key);
	}
	return value;
}

static void
write_cell(struct buf *out, const cJSON *cell)
{
	char *text = json_print(cell);

	if (cJSON_IsString(cell))
		csv_add_text(out, cell->valuestring, true);
	else if (cJSON_IsArray(cell) || cJSON_IsObject(cell))
		csv_add_text(out, text, true);
	else if (!cJSON_IsNull(cell))
		buf_puts(out, text);
	free(text);
}

/* A member of an object is a row that begins with its key. */
static void
write_row(struct buf *out, const cJSON *row)
{
	if (row->string != NULL) {
		csv_add_text(out, row->string, true);
		buf_putc(out, ',');
	}
	if (!cJSON_IsArray(row))
		write_cell(out, row);
	else
		for (const cJSON *cell = row->child; cell != NULL;
		     cell = cell->next) {
			write_cell(out, cell);
			buf_puts(out, cell->next != NULL ? "," : "");
		}
	buf_putc(out, '\n');
}

int
wolfram_write(const struct buf *tree, const char *format, struct buf *out,
              struct error *error)
{
	cJSON *parsed = json_parse(buf_text(tree), tree->length, error);

	if (parsed == NULL)
		return error_set(error, "evaluation_failed",
		                 "The value cannot be written as %s: %s",
		                 format, error->message);
	cJSON *value = read_tree(parsed);

	if (strcmp(format, "json") == 0) {
		char *text = json_print(value);

		buf_printf(out, "%s\n", text);
		free(text);
	} else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
		for (const cJSON *row = value->child; row != NULL;
		     row = row->next)
			write_row(out, row);
	} else {
		write_row(out, value);
	}
	cJSON_Delete(value);
	cJSON_Delete(parsed);
	return 0;
}
