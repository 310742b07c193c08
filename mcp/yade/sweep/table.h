/*
 * The rows of a sweep, from a table or from lists of values. A row is
 *	{line, description, parameters: {NAME: value}, cells: {NAME: text}}
 * where a cell is one word of Python, as YADE's own tables have it. Columns
 * that begin with "!" are among the cells but are not parameters.
 * Errors have the code "invalid_table".
 */
#ifndef MCP_YADE_SWEEP_TABLE_H
#define MCP_YADE_SWEEP_TABLE_H

#include "common/json.h"
#include "common/strlist.h"

#define TABLE_MOST_ROWS 10000
#define TABLE_MOST_COLUMNS 200
#define TABLE_LIMIT (16 << 20)

/* These give an array of rows, or null on error. */
cJSON *table_read(const char *path, struct error *error);
cJSON *table_combine(const cJSON *parameters, struct error *error);

/* `name` is for messages, and its ending may say that the text is CSV. */
cJSON *table_parse(const char *name, const char *bytes, size_t length,
                   struct error *error);

/* What the readers share. */
struct table {
	const char *name;
	int line;
	bool is_data;           /* its cells must never run as code */
	struct strlist columns; /* without a "!" at the end */
	struct strlist marked;  /* those that had one: they describe a row */
	cJSON *rows;
	size_t row_count, size;
};

int table_fail(const struct table *table, struct error *error,
               const char *format, ...) PRINTF_LIKE(3, 4);
int table_set_columns(struct table *table, const struct strlist *headings,
                      struct error *error);

/*
 * `values` is an array with one for each column. A string is code unless
 * is_data.
 */
int table_add_row(struct table *table, const cJSON *values,
                  struct error *error);

/* Returns the rows, or null if `status` is not 0, and releases the rest. */
cJSON *table_finish(struct table *table, int status, struct error *error);

int table_parse_csv(struct table *table, const char *text, char delimiter,
                    struct error *error);

/* A decimal number such as .5, +3 or 1E-3, as JSON; null for other text. */
cJSON *table_number(const char *text);

#endif
