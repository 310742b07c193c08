/* What a row's script gave: its result, its error, and doubts about them. */
#include "mcp/yade/sweep/outcome.h"

#include <stdlib.h>
#include <string.h>

#include "common/clip.h"
#include "common/file.h"
#include "common/jsonfile.h"
#include "common/text.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/store/logfile.h"
#include "mcp/yade/watch/judge.h"

#define RESULT_MARK "RESULT "
#define MOST_MARKED_LINES 1000
#define MESSAGE_ROOM 280

static void
add_note(cJSON *record, const char *text)
{
	const char *before = json_string(record, "note");
	char *note =
	    xasprintf("%s%s%s", before ? before : "", before ? " " : "", text);

	json_set_string(record, "note", note);
	free(note);
}

/* Only the last line with the mark counts; an earlier one is out of date. */
static char *
marked_line(const char *directory, const char *name)
{
	struct log_request request = { .filter = RESULT_MARK,
		                       .limit = MOST_MARKED_LINES,
		                       .whole_lines = true };
	char *log = xasprintf("%s/%s", directory, name), *line = NULL;
	struct log_page page;

	logfile_page(log, NULL, &request, &page);
	for (size_t i = 0; i < page.lines.count && line == NULL; i++)
		if (text_starts(page.lines.items[i], RESULT_MARK))
			line = xasprintf("%s\n", page.lines.items[i]);
	strlist_release(&page.lines);
	free(log);
	return line;
}

int
outcome_carry(const char *directory, struct error *error)
{
	char *line = marked_line(directory, TASK_LOG),
	     *path = xasprintf("%s/" OUTCOME_CARRIED, directory);
	int status =
	    line ? file_write(path, line, strlen(line), 0600, error) : 0;

	free(path);
	free(line);
	return status;
}

static void
set_printed_result(const char *directory, cJSON *record)
{
	char *line = marked_line(directory, TASK_LOG);
	struct error ignored;

	if (line == NULL)
		line = marked_line(directory, OUTCOME_CARRIED);
	const char *text = line ? line + strlen(RESULT_MARK) : NULL;

	if (text != NULL &&
	    json_set(record, "result",
	             json_parse_python(text, strlen(text), &ignored)))
		cJSON_DeleteItemFromObjectCaseSensitive(record, "result_file");
	else if (text != NULL)
		add_note(record,
		         json_get(record, "result")
		             ? "Its last RESULT line is not JSON, so this is "
		               "its variable result. Print json.dumps(value)."
		             : "Its last RESULT line is not JSON, so it has no "
		               "result. Print json.dumps(value), or set the "
		               "variable result.");
	free(line);
}

static void
set_error(const cJSON *report, cJSON *record)
{
	const cJSON *place = json_get(report, "place");
	const char *file = cJSON_GetStringValue(cJSON_GetArrayItem(place, 0)),
	           *error = json_string(report, "error");

	json_set_string(record, "error", error);
	if (error == NULL || file == NULL)
		return;
	char *message = clip_text(error, MESSAGE_ROOM);
	json_set_format(record, "error", "%s (%s, line %.0f)", message,
	                strrchr(file, '/') ? strrchr(file, '/') + 1 : file,
	                cJSON_GetNumberValue(cJSON_GetArrayItem(place, 1)));
	free(message);
}

static void
set_early_result(const cJSON *report, cJSON *record)
{
	double line = json_number(report, "unwaited_run", 0);

	if (line <= 0)
		return;
	cJSON *finding = json_push(json_set(record, "findings", json_array()),
	                           json_object());
	json_set_string(finding, "severity", "error");
	json_set_number(finding, "line", line);
	json_set_format(finding, "message",
	                "O.run() at line %.0f does not wait, so the result is "
	                "from before the end of the run.",
	                line);
	json_set_string(finding, "fix",
	                "Write O.run(steps, True), or call O.wait() before "
	                "the result is taken.");
	add_note(record, json_string(finding, "message"));
	add_note(record, json_string(finding, "fix"));
}

void
outcome_record(const cJSON *report, const char *directory, cJSON *record)
{
	json_copy(record, report, "result");
	json_copy(record, report, "result_file");
	json_copy(record, report, "parameters");
	json_copy(record, report, "unknown_parameters");
	json_copy(record, report, "note");
	json_copy(record, report, "yade_version");
	if (!json_true(report, "broken"))
		set_printed_result(directory, record);
	set_error(report, record);
	set_early_result(report, record);
}

void
outcome_health(const cJSON *report, const char *directory, cJSON *record)
{
	cJSON *last = report ? NULL : jsonfile_read(directory, TASK_PROGRESS);
	const cJSON *verdict = report ? report : last;

	json_copy(record, verdict, "health");
	json_copy(record, verdict, "sound_until");
	judge_add_findings(record, json_get(verdict, "findings"));
	cJSON_Delete(last);
}
