/*
 * The open index, as the library's own files see it.
 *
 * A failed statement yields no rows and is remembered in the handle, so that
 * the code in between need not check: a public function brackets its work
 * with db_begin() and db_end(), which lock the handle and report the failure.
 */
#ifndef SEARCHD_DB_H
#define SEARCHD_DB_H

#include <pthread.h>
#include <sqlite3.h>
#include <stdbool.h>

#include "common/strlist.h"
#include "searchd/yadeapi.h"

struct statement {
	const char *sql;
	sqlite3_stmt *prepared;
};

struct yadeapi {
	pthread_mutex_t lock;
	sqlite3 *db;
	char *path;
	char *failure; /* SQLite's words for the first failure of this call */
	struct strlist meta; /* keys and values in turn */
	struct statement *statements;
	size_t statement_count;
	struct sb_stemmer *stemmer;
	struct catalog *catalog; /* null until the first search */
	struct recent *recent;
};

/* Entries by their number `n`, which starts at 1. */
struct numbers {
	int *items;
	size_t count;
};

void db_begin(struct yadeapi *api);

/* Returns `status`, or -1 if a statement failed. */
int db_end(struct yadeapi *api, int status, struct yadeapi_error *error);

/* Fills the error and returns -1. */
int db_error(struct yadeapi_error *error, const char *code, const char *format,
             ...) __attribute__((format(printf, 3, 4)));

/* Fails on text that is longer than YADEAPI_MAX_TEXT; `what` names it. */
int db_check_length(const char *what, const char *text,
                    struct yadeapi_error *error);

/*
 * Starts a statement. `sql` must be a constant: it is prepared once, so one
 * run of it must end before the next begins. Each letter of `types` binds an
 * argument: 'i' an int, 's' a string.
 */
sqlite3_stmt *db_query(struct yadeapi *api, const char *sql, const char *types,
                       ...);
bool db_next(struct yadeapi *api, sqlite3_stmt *statement);

/* The first column of the first row, or 0. */
int db_number(struct yadeapi *api, sqlite3_stmt *statement);

/* The first column of every row. The caller frees the items. */
struct numbers db_numbers(struct yadeapi *api, sqlite3_stmt *statement);

/* A column of the current row, borrowed; empty for NULL. */
const char *db_text(sqlite3_stmt *statement, int column);

/* The same as a copy; null for NULL. */
char *db_copy(sqlite3_stmt *statement, int column);

bool numbers_has(const struct numbers *numbers, int n);

#endif
