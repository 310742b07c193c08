/* Running statements on the open index. */
#include "searchd/db.h"

#include <stdlib.h>
#include <string.h>

#include "common/error.h"

int
db_error(struct yadeapi_error *error, const char *code, const char *format, ...)
{
	struct error filled;
	va_list args;

	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	error_format(&filled, code, "%s", text);
	free(text);
	_Static_assert(sizeof(error->message) == sizeof(filled.message), "");
	memcpy(error->message, filled.message, strlen(filled.message) + 1);
	error->code = code;
	return -1;
}

int
db_check_length(const char *what, const char *text, struct yadeapi_error *error)
{
	if (strnlen(text, YADEAPI_MAX_TEXT + 1) <= YADEAPI_MAX_TEXT)
		return 0;
	return db_error(error, "invalid_arguments",
	                "the %s is longer than the limit of %d bytes; give a "
	                "name or a few words",
	                what, YADEAPI_MAX_TEXT);
}

void
db_begin(struct yadeapi *api)
{
	pthread_mutex_lock(&api->lock);
}

int
db_end(struct yadeapi *api, int status, struct yadeapi_error *error)
{
	if (api->failure != NULL)
		status = db_error(error, "index_damaged",
		                  "the index %s is damaged or incomplete (%s); "
		                  "run yade-api-index to build it again",
		                  api->path, api->failure);
	free(api->failure);
	api->failure = NULL;
	pthread_mutex_unlock(&api->lock);
	return status;
}

static void
note_failure(struct yadeapi *api)
{
	if (api->failure == NULL)
		api->failure = xstrdup(sqlite3_errmsg(api->db));
}

static sqlite3_stmt *
prepare(struct yadeapi *api, const char *sql)
{
	sqlite3_stmt *prepared;

	for (size_t i = 0; i < api->statement_count; i++)
		if (api->statements[i].sql == sql)
			return api->statements[i].prepared;
	if (sqlite3_prepare_v2(api->db, sql, -1, &prepared, NULL) !=
	    SQLITE_OK) {
		note_failure(api);
		return NULL;
	}
	*PUSH(api->statements, api->statement_count) =
	    (struct statement){ sql, prepared };
	return prepared;
}

sqlite3_stmt *
db_query(struct yadeapi *api, const char *sql, const char *types, ...)
{
	sqlite3_stmt *statement = prepare(api, sql);
	va_list args;

	if (statement == NULL)
		return NULL;
	sqlite3_reset(statement);
	va_start(args, types);
	for (int i = 0; types[i] != '\0'; i++) {
		if (types[i] == 'i')
			sqlite3_bind_int(statement, i + 1, va_arg(args, int));
		else
			sqlite3_bind_text(statement, i + 1,
			                  va_arg(args, const char *), -1,
			                  SQLITE_TRANSIENT);
	}
	va_end(args);
	return statement;
}

bool
db_next(struct yadeapi *api, sqlite3_stmt *statement)
{
	int status = statement ? sqlite3_step(statement) : SQLITE_DONE;

	if (status != SQLITE_ROW && status != SQLITE_DONE)
		note_failure(api);
	return status == SQLITE_ROW;
}

int
db_number(struct yadeapi *api, sqlite3_stmt *statement)
{
	return db_next(api, statement) ? sqlite3_column_int(statement, 0) : 0;
}

struct numbers
db_numbers(struct yadeapi *api, sqlite3_stmt *statement)
{
	struct numbers numbers = { 0 };

	while (db_next(api, statement))
		*PUSH(numbers.items, numbers.count) =
		    sqlite3_column_int(statement, 0);
	return numbers;
}

const char *
db_text(sqlite3_stmt *statement, int column)
{
	const unsigned char *text = sqlite3_column_text(statement, column);

	return text ? (const char *)text : "";
}

char *
db_copy(sqlite3_stmt *statement, int column)
{
	if (sqlite3_column_type(statement, column) == SQLITE_NULL)
		return NULL;
	return xstrdup(db_text(statement, column));
}

bool
numbers_has(const struct numbers *numbers, int n)
{
	for (size_t i = 0; i < numbers->count; i++)
		if (numbers->items[i] == n)
			return true;
	return false;
}
