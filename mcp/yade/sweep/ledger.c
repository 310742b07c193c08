/* The files of a sweep. */
#include "mcp/yade/sweep/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/jsonfile.h"
#include "common/text.h"
#include "mcp/yade/store/layout.h"

enum status
row_state_of(const cJSON *record)
{
	enum status status = STATUS_PENDING;

	status_parse(json_string(record, "status"), &status);
	return status;
}

static int
write_file(const char *directory, const char *name, const struct buf *bytes,
           struct error *error)
{
	char *path = xasprintf("%s/%s", directory, name);
	int status =
	    file_write(path, buf_text(bytes), bytes->length, 0600, error);

	free(path);
	return status;
}

static int
read_file(const char *directory, const char *name, struct buf *bytes,
          struct error *error)
{
	char *path = xasprintf("%s/%s", directory, name);
	int status = file_read(path, JSONFILE_LIMIT, bytes, error);

	free(path);
	return status;
}

int
ledger_add(const char *directory, const cJSON *rows, struct error *error)
{
	char *path = xasprintf("%s/rows.jsonl", directory);
	struct buf lines = { 0 };
	const cJSON *row;
	int status = file_exists(path)
	                 ? file_read(path, JSONFILE_LIMIT, &lines, error)
	                 : 0;

	cJSON_ArrayForEach(row, rows) {
		char *line = json_print(row);

		buf_printf(&lines, "%s\n", line);
		free(line);
	}
	if (status == 0 && lines.length > JSONFILE_LIMIT)
		status = error_set(error, "invalid_table",
		                   "the rows come to more than %d MiB; put "
		                   "large values in files",
		                   JSONFILE_LIMIT >> 20);
	if (status == 0)
		status = write_file(directory, "rows.jsonl", &lines, error);
	buf_release(&lines);
	free(path);
	return status;
}

int
ledger_open(struct ledger *ledger, const char *directory, struct error *error)
{
	struct error ignored;

	*ledger = (struct ledger){ .directory = xstrdup(directory),
		                   .settings =
		                       jsonfile_read(directory, "sweep.json") };
	if (ledger->settings == NULL ||
	    read_file(directory, "rows.jsonl", &ledger->rows, &ignored) != 0) {
		ledger_close(ledger);
		return error_set(
		    error, "history_unreadable",
		    "the sweep's files in %s are missing or damaged",
		    directory);
	}
	for (const char *line = buf_text(&ledger->rows), *end;
	     (end = strchr(line, '\n')) != NULL; line = end + 1)
		*PUSH(ledger->starts, ledger->count) =
		    (size_t)(line - ledger->rows.data);
	read_file(directory, "states", &ledger->states, &ignored);
	buf_truncate(&ledger->states, ledger->count);
	while (ledger->states.length < ledger->count)
		buf_putc(&ledger->states, STATUS_PENDING);
	return 0;
}

void
ledger_close(struct ledger *ledger)
{
	free(ledger->directory);
	cJSON_Delete(ledger->settings);
	buf_release(&ledger->rows);
	buf_release(&ledger->states);
	free(ledger->starts);
	*ledger = (struct ledger){ 0 };
}

cJSON *
ledger_row(const struct ledger *ledger, size_t number)
{
	const char *line = ledger->rows.data + ledger->starts[number - 1];
	struct error ignored;

	return json_parse(line, strcspn(line, "\n"), &ignored);
}

char *
ledger_row_directory(const struct ledger *ledger, size_t number)
{
	return xasprintf("%s/rows/%zu", ledger->directory, number);
}

cJSON *
ledger_record(const struct ledger *ledger, size_t number)
{
	char *directory = ledger_row_directory(ledger, number);
	cJSON *record = jsonfile_read(directory, "row.json");

	free(directory);
	return record;
}

int
ledger_write_record(const struct ledger *ledger, size_t number,
                    const cJSON *record, struct error *error)
{
	char *directory = ledger_row_directory(ledger, number);
	int status = file_make_directory(directory, 0700, error) == 0
	                 ? jsonfile_write(directory, "row.json", record, error)
	                 : -1;

	free(directory);
	return status;
}

int
ledger_write_states(const struct ledger *ledger, struct error *error)
{
	return write_file(ledger->directory, "states", &ledger->states, error);
}

size_t
ledger_count(const struct ledger *ledger, char state)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->count; i++)
		count += ledger->states.data[i] == state;
	return count;
}

static void
set_attempts(cJSON *line, const struct ledger *ledger, size_t number)
{
	struct strlist paths = { 0 };

	for (;;) {
		char *path =
		    xasprintf("%s/rows/%zu/attempts/%zu", ledger->directory,
		              number, paths.count + 1);

		if (!file_exists(path)) {
			free(path);
			break;
		}
		strlist_take(&paths, path);
	}
	if (paths.count > 0)
		json_set_strings(line, "earlier_attempts", paths.items,
		                 paths.count);
	strlist_release(&paths);
}

cJSON *
ledger_describe(const struct ledger *ledger, size_t number)
{
	static const char *const kept[] = {
		"seconds",        "result",        "error",
		"note",           "directory",     "unknown_parameters",
		"script_version", "outside_files", "result_file",
		"resumed_from",   "findings",      "health",
		"sound_until",    "progress",      "yade_version"
	};
	char state = ledger->states.data[number - 1];
	bool began = state != STATUS_PENDING && state != STATUS_CANCELED;
	cJSON *row = ledger_row(ledger, number), *line = json_object();
	char *directory = ledger_row_directory(ledger, number);
	bool ended = began && state != STATUS_RUNNING;
	cJSON *record = ended   ? ledger_record(ledger, number)
	                : began ? jsonfile_read(directory, TASK_PROGRESS)
	                        : NULL;
	char *curves =
	    xasprintf("%s/rows/%zu/" TASK_CURVES, ledger->directory, number);
	const cJSON *read;

	json_set_number(line, "row", (double)number);
	json_set_string(line, "description", json_string(row, "label"));
	json_copy(line, row, "group");
	json_copy(line, row, "parameters");
	cJSON_ArrayForEach(read, json_get(record, "parameters"))
		json_set(json_get(line, "parameters"), read->string,
		         cJSON_Duplicate(read, true));
	json_set_string(line, "status", status_name(state));
	for (size_t i = 0; i < COUNT(kept); i++)
		json_copy(line, record, kept[i]);
	cJSON_DeleteItemFromObjectCaseSensitive(json_get(line, "progress"),
	                                        "sound_until");
	set_attempts(line, ledger, number);
	if (began)
		json_set_format(line, "log", "%s/rows/%zu/log",
		                ledger->directory, number);
	if (ended && file_exists(curves))
		json_set_string(line, "plot_file", curves);
	free(curves);
	free(directory);
	cJSON_Delete(record);
	cJSON_Delete(row);
	return line;
}

void
ledger_settle(struct ledger *ledger, bool rows_go_on)
{
	for (size_t n = 1; n <= ledger->count; n++) {
		char *state = &ledger->states.data[n - 1];

		if (*state != STATUS_PENDING && *state != STATUS_RUNNING)
			continue;
		cJSON *record = ledger_record(ledger, n);
		if (record != NULL)
			*state = (char)row_state_of(record);
		else if (!rows_go_on)
			*state = *state == STATUS_RUNNING ? STATUS_INTERRUPTED
			                                  : STATUS_CANCELED;
		cJSON_Delete(record);
	}
}

bool
ledger_is_sound(const cJSON *line)
{
	const cJSON *finding;

	cJSON_ArrayForEach(finding, json_get(line, "findings"))
		if (text_equal(json_string(finding, "severity"), "error"))
			return false;
	return row_state_of(line) == STATUS_COMPLETED;
}

const cJSON *
ledger_result(const cJSON *line, const char *key)
{
	const cJSON *result = json_get(line, "result");

	if (!cJSON_IsObject(result))
		return text_equal(key, "result") ? result : NULL;
	if (json_get(result, key) == NULL && text_starts(key, "result."))
		key += strlen("result.");
	return json_get(result, key);
}
