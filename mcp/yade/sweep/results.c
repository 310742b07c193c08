/* Writing a sweep's table as CSV. */
#include "mcp/yade/sweep/results.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/csv.h"
#include "common/file.h"
#include "common/jsonfile.h"
#include "common/path.h"
#include "common/text.h"
#include "mcp/yade/store/ending.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/sweep/seeds.h"

/* A result with more members than this has no columns of its own. */
#define MOST_RESULT_COLUMNS 500
#define SUSPECTS_NAMED 20

static void
add_text(struct buf *out, const char *prefix, const char *text)
{
	char *whole = xasprintf("%s%s", prefix, text);

	csv_add_text(out, whole, false);
	buf_putc(out, ',');
	free(whole);
}

static void
add_value(struct buf *out, const cJSON *value)
{
	char *text =
	    value == NULL || cJSON_IsString(value) ? NULL : json_print(value);

	if (cJSON_IsNumber(value))
		buf_printf(out, "%s,", text);
	else
		add_text(out, "",
		         text    ? text
		         : value ? value->valuestring
		                 : "");
	free(text);
}

static void
end_line(struct buf *out)
{
	buf_truncate(out, out->length - 1);
	buf_puts(out, "\r\n");
}

struct columns {
	struct strlist parameters, results;
	bool versions;     /* some row ran a changed script */
	bool whole_result; /* some result is not spread over columns */
	bool described, noted;
};

static bool
is_spread(const cJSON *result)
{
	return cJSON_IsObject(result) &&
	       cJSON_GetArraySize(result) <= MOST_RESULT_COLUMNS;
}

static void
note_columns(struct columns *columns, const cJSON *line)
{
	const cJSON *result = json_get(line, "result"), *member;

	cJSON_ArrayForEach(member, json_get(line, "parameters"))
		strlist_add_once(&columns->parameters, member->string);
	bool spread = result != NULL && is_spread(result) &&
	              columns->results.count < MOST_RESULT_COLUMNS;
	columns->versions |= json_number(line, "script_version", 1) > 1;
	columns->described |= json_get(line, "description") != NULL;
	columns->noted |= json_get(line, "note") != NULL;
	columns->whole_result |= result != NULL && !spread;
	for (member = spread ? result->child : NULL; member != NULL;
	     member = member->next)
		strlist_add_once(&columns->results, member->string);
}

/* A member of each line: one column, or one for each of its `members`. */
struct part {
	const char *key; /* null to leave the part out */
	const struct strlist *members;
	const char *prefix;
};

/* With a null `line`, the heading. */
static void
add_line(struct buf *out, const struct part *parts, size_t count,
         const cJSON *line)
{
	for (size_t i = 0; i < count; i++) {
		const struct strlist *members = parts[i].members;

		for (size_t j = 0;
		     parts[i].key != NULL && j < (members ? members->count : 1);
		     j++) {
			const cJSON *value = json_get(line, parts[i].key);

			if (line == NULL)
				add_text(out, members ? parts[i].prefix : "",
				         members ? members->items[j]
				                 : parts[i].key);
			else
				add_value(out, members
				                   ? json_get(value,
				                              members->items[j])
				                   : value);
		}
	}
	end_line(out);
}

static int
write_table(const char *directory, const char *name, const struct part *parts,
            size_t count, const cJSON *lines, struct error *error)
{
	char *path = xasprintf("%s/%s", directory, name);
	struct buf text = { 0 };
	const cJSON *line;

	add_line(&text, parts, count, NULL);
	cJSON_ArrayForEach(line, lines)
		add_line(&text, parts, count, line);
	int status = file_write(path, text.data, text.length, 0600, error);
	buf_release(&text);
	free(path);
	return status;
}

static int
write_summary(const char *directory, const cJSON *lines, struct error *error)
{
	cJSON *groups = seeds_summarise(lines);
	struct columns columns = { 0 };
	const cJSON *group, *member;

	cJSON_ArrayForEach(group, groups) {
		note_columns(&columns, group);
		cJSON_ArrayForEach(member, json_get(group, "mean"))
			strlist_add_once(&columns.results, member->string);
	}
	const struct part parts[] = {
		{ .key = "rows" },
		{ .key = columns.described ? "description" : NULL },
		{ "parameters", &columns.parameters, "" },
		{ .key = "runs" },
		{ "mean", &columns.results, "mean." },
		{ "std", &columns.results, "std." },
		{ .key = columns.noted ? "note" : NULL },
	};
	int status = write_table(directory, SUMMARY_NAME, parts, COUNT(parts),
	                         groups, error);

	if (status == 0)
		status =
		    jsonfile_write(directory, SUMMARY_RECORD, groups, error);
	strlist_release(&columns.results);
	strlist_release(&columns.parameters);
	cJSON_Delete(groups);
	return status;
}

/* So that a status can tell of all rows without reading them. */
static int
write_health(const char *directory, const cJSON *lines, struct error *error)
{
	static const char *const healths[] = { "ok", "suspect", "broken" };
	cJSON *record = json_object(), *counts = json_object(),
	      *suspects = json_array();
	const cJSON *line;

	for (size_t i = 0; i < COUNT(healths); i++) {
		double count = 0;

		cJSON_ArrayForEach(line, lines) {
			if (!text_equal(json_string(line, "health"),
			                healths[i]))
				continue;
			if (++count <= SUSPECTS_NAMED &&
			    text_equal(healths[i], "suspect"))
				json_push(suspects,
				          cJSON_Duplicate(json_get(line, "row"),
				                          true));
		}
		json_set_number(counts, healths[i], count);
		json_set_string(record, "health",
		                count > 0 ? healths[i] : NULL);
	}
	json_set(record, "health_counts", counts);
	if (suspects->child != NULL)
		json_set(record, "suspect_rows", suspects);
	else
		cJSON_Delete(suspects);
	int status = jsonfile_write(directory, HEALTH_RECORD, record, error);
	cJSON_Delete(record);
	return status;
}

int
results_write(const struct ledger *ledger, struct error *error)
{
	cJSON *lines = json_array();
	struct columns columns = { 0 };

	for (size_t n = 1; n <= ledger->count; n++)
		note_columns(&columns,
		             json_push(lines, ledger_describe(ledger, n)));
	const struct part parts[] = {
		{ .key = "row" },
		{ .key = columns.described ? "description" : NULL },
		{ "parameters", &columns.parameters, "" },
		{ .key = "status" },
		{ "result", &columns.results, "result." },
		{ .key = columns.whole_result ? "result" : NULL },
		{ .key = columns.versions ? "script_version" : NULL },
		{ .key = "seconds" },
		{ .key = "error" },
		{ .key = "log" },
		{ .key = "health" },
		{ .key = columns.noted ? "note" : NULL },
	};
	int status = write_table(ledger->directory, RESULTS_NAME, parts,
	                         COUNT(parts), lines, error);

	if (status == 0)
		status = write_health(ledger->directory, lines, error);
	if (status == 0 && json_get(ledger->settings, "seeds") != NULL)
		status = write_summary(ledger->directory, lines, error);
	strlist_release(&columns.results);
	strlist_release(&columns.parameters);
	cJSON_Delete(lines);
	return status;
}

static bool
runner_lives(const char *directory)
{
	char *tasks = path_directory(directory),
	     *history = path_directory(tasks);
	bool lives = !ending_is_over(history, directory + strlen(tasks) + 1);

	free(history);
	free(tasks);
	return lives;
}

/* With no runner left to say so. A calibration would have gone on. */
static void
declare_completed(const struct ledger *ledger)
{
	cJSON *task = jsonfile_read(ledger->directory, TASK_RECORD),
	      *progress = json_object();
	struct error ignored;

	json_set_number(progress, "rows_done", (double)ledger->count);
	json_set_number(progress, "rows", (double)ledger->count);
	if (text_equal(json_string(task, "task_type"), "sweep") &&
	    ledger_write_states(ledger, &ignored) == 0) {
		cJSON_DeleteItemFromObjectCaseSensitive(task, "note");
		json_set_string(task, "status", status_name(STATUS_COMPLETED));
		json_set_number(task, "end_time", clock_wall());
		jsonfile_write(ledger->directory, TASK_PROGRESS, progress,
		               &ignored);
		jsonfile_write(ledger->directory, TASK_RECORD, task, &ignored);
	}
	cJSON_Delete(progress);
	cJSON_Delete(task);
}

/* Rows take turns, so that the last to write has seen all the others. */
void
results_refresh(const char *directory)
{
	struct ledger ledger;
	struct error ignored;

	if (runner_lives(directory))
		return;
	char *lock = xasprintf("%s/results.lock", directory);
	int fd = file_lock(lock, true, &ignored);
	if (ledger_open(&ledger, directory, &ignored) == 0) {
		ledger_settle(
		    &ledger, text_equal(json_string(ledger.settings, "backend"),
		                        "slurm"));
		results_write(&ledger, &ignored);
		if (ledger_count(&ledger, STATUS_COMPLETED) == ledger.count)
			declare_completed(&ledger);
	}
	ledger_close(&ledger);
	if (fd >= 0)
		close(fd);
	free(lock);
}
