/* Opening and closing an index. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/buf.h"
#include "common/path.h"
#include "common/text.h"
#include "searchd/bm25f.h"
#include "searchd/catalog.h"
#include "searchd/locate.h"
#include "searchd/recent.h"
#include "searchd/schema.h"
#include "searchd/words.h"

/*
 * An index is replaced, never changed. Saying so spares the locks, and lets
 * it be read from a read-only file system.
 */
static char *
immutable_uri(const char *path)
{
	struct buf uri = { 0 };

	buf_puts(&uri, "file://");
	for (const char *p = path; *p != '\0'; p++) {
		if (is_alnum(*p) || *p == '/')
			buf_putc(&uri, *p);
		else
			buf_printf(&uri, "%%%02X", (unsigned char)*p);
	}
	buf_puts(&uri, "?immutable=1");
	return buf_detach(&uri);
}

static int
open_file(struct yadeapi *api, off_t *size, struct yadeapi_error *error)
{
	struct stat status;

	if (stat(api->path, &status) != 0 || access(api->path, R_OK) != 0) {
		if (errno == ENOENT)
			return db_error(
			    error, "index_missing",
			    "there is no index at %s; run yade-api-index to "
			    "build one, or name another with --db",
			    api->path);
		return db_error(
		    error, "index_unreadable",
		    "cannot read the index %s: %s; name another with --db",
		    api->path, strerror(errno));
	}
	char *uri = immutable_uri(api->path);
	bool opened = S_ISREG(status.st_mode) &&
	              sqlite3_open_v2(uri, &api->db,
	                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI |
	                                  SQLITE_OPEN_NOMUTEX,
	                              NULL) == SQLITE_OK;
	free(uri);
	*size = status.st_size;
	if (!opened)
		return db_error(error, "index_unreadable",
		                "%s is not an index file; name one with --db",
		                api->path);
	return 0;
}

static int
check_format(struct yadeapi *api, off_t size, struct yadeapi_error *error)
{
	int id = db_number(api, db_query(api, "PRAGMA application_id", ""));
	int version = db_number(api, db_query(api, "PRAGMA user_version", ""));
	off_t page = db_number(api, db_query(api, "PRAGMA page_size", ""));
	off_t pages = db_number(api, db_query(api, "PRAGMA page_count", ""));

	if (id != SCHEMA_APPLICATION_ID || version < 1)
		return db_error(error, "index_damaged",
		                "%s is not an index of the YADE API; run "
		                "yade-api-index to build one",
		                api->path);
	if (version > SCHEMA_VERSION)
		return db_error(error, "index_too_new",
		                "the index %s has format %d, which is newer "
		                "than this program's %d; upgrade yade-mcp, or "
		                "run yade-api-index to build it again",
		                api->path, version, SCHEMA_VERSION);
	/* SQLite takes the missing end of a last page for zeros. */
	if (size < page * pages && api->failure == NULL)
		api->failure = xstrdup("it is cut short");
	return 0;
}

static void
read_meta(struct yadeapi *api)
{
	sqlite3_stmt *row = db_query(api, "SELECT key, value FROM meta", "");

	strlist_add(&api->meta, "path");
	strlist_add(&api->meta, api->path);
	while (db_next(api, row)) {
		strlist_add(&api->meta, db_text(row, 0));
		strlist_add(&api->meta, db_text(row, 1));
	}
}

int
yadeapi_open(const char *path, struct yadeapi **api,
             struct yadeapi_error *error)
{
	struct yadeapi *handle = xcalloc(1, sizeof(*handle));
	char *usual = path ? NULL : locate_index();
	off_t size = 0;

	pthread_mutex_init(&handle->lock, NULL);
	handle->path = path_absolute(path ? path : usual);
	handle->stemmer = stemmer_new();
	handle->recent = recent_new();
	free(usual);

	db_begin(handle);
	int status = open_file(handle, &size, error);
	if (status == 0)
		status = check_format(handle, size, error);
	if (status == 0)
		status = bm25f_register(handle, error);
	if (status == 0)
		read_meta(handle);
	status = db_end(handle, status, error);
	if (status != 0)
		yadeapi_close(handle);
	*api = status == 0 ? handle : NULL;
	return status;
}

void
yadeapi_close(struct yadeapi *api)
{
	if (api == NULL)
		return;
	for (size_t i = 0; i < api->statement_count; i++)
		sqlite3_finalize(api->statements[i].prepared);
	free(api->statements);
	sqlite3_close(api->db);
	catalog_free(api->catalog);
	recent_free(api->recent);
	stemmer_free(api->stemmer);
	strlist_release(&api->meta);
	pthread_mutex_destroy(&api->lock);
	free(api->path);
	free(api);
}

const char *
yadeapi_meta(const struct yadeapi *api, const char *key)
{
	for (size_t i = 0; i + 1 < api->meta.count; i += 2)
		if (strcmp(api->meta.items[i], key) == 0)
			return api->meta.items[i + 1];
	return NULL;
}
