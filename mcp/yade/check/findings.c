/* Collecting, silencing and ordering findings. */
#include "mcp/yade/check/findings.h"

#include <stdlib.h>
#include <string.h>

#include "common/clip.h"
#include "common/strlist.h"
#include "common/text.h"

#define MOST_FINDINGS 1000
#define TEXT_ROOM 1500
#define SILENCER "yade-check:"

void
check_report(struct check *check, enum severity severity, int line,
             const char *fix, const char *format, ...)
{
	cJSON *finding = json_object();
	const cJSON *earlier;
	int count = 0;
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	json_set_string(finding, "severity",
	                severity == SEVERITY_ERROR ? "error" : "warning");
	json_set_string(finding, "rule", check->rule);
	if (line > 0)
		json_set_number(finding, "line", line);
	json_set_format(finding, "message", "%s%s", message,
	                text_full_stop(message));
	json_set_string(finding, "fix", fix);
	clip_member(finding, "message", TEXT_ROOM);
	clip_member(finding, "fix", TEXT_ROOM);
	free(message);
	cJSON_ArrayForEach(earlier, check->findings) {
		if (++count == MOST_FINDINGS ||
		    cJSON_Compare(earlier, finding, true)) {
			cJSON_Delete(finding);
			return;
		}
	}
	json_push(check->findings, finding);
}

bool
check_lists(const cJSON *strings, const char *text)
{
	const cJSON *string;

	cJSON_ArrayForEach(string, strings)
		if (text_equal(cJSON_GetStringValue(string), text))
			return true;
	return false;
}

/* Python ends a line at a lone carriage return too. */
static const char *
next_line(const char *line)
{
	line += strcspn(line, "\r\n");
	return line + (text_starts(line, "\r\n") ? 2 : *line != '\0');
}

int
check_line(const struct check *check, const char *code)
{
	size_t length = strlen(code);
	int number = 1;

	for (const char *line = check->script; *line != '\0';
	     line = next_line(line), number++) {
		const char *end = line + strcspn(line, "#\r\n");

		for (const char *p = line;
		     (p = memmem(p, (size_t)(end - p), code, length)) != NULL;
		     p++)
			if ((p == line || !is_ident(p[-1])) &&
			    !(is_ident(p[length]) &&
			      is_ident(code[length - 1])))
				return number;
	}
	return 0;
}

static bool
assigns(const char *line, const char *name)
{
	if (!text_starts(line, name))
		return false;
	line += strlen(name);
	line += strspn(line, " \t*/+-");
	return line[0] == '=' && line[1] != '=';
}

int
check_assignment_line(const struct check *check, const char *name)
{
	int number = 1, last = 0;

	for (const char *line = check->script;
	     *line != '\0' && !text_starts(line, "O.run") &&
	     !text_starts(line, "O.step");
	     line = next_line(line), number++)
		last = assigns(line, name) ? number : last;
	return last ? last : check_line(check, name);
}

/*
 * "# yade-check: ignore" for every rule, or "# yade-check: ignore RULE, RULE".
 */
static bool
silences(const char *line, const char *rule)
{
	char *text = xstrndup(line, strcspn(line, "\r\n"));
	const char *comment = strchr(text, '#');
	const char *order = comment ? strstr(comment, SILENCER) : NULL;
	struct strlist words = { 0 };

	strlist_split(&words, order ? order + strlen(SILENCER) : "", " \t,=[]");
	bool silent = words.count > 0 && text_equal(words.items[0], "ignore") &&
	              (words.count == 1 || strlist_has(&words, rule));
	strlist_release(&words);
	free(text);
	return silent;
}

/*
 * A finding with no line is silenced by a comment anywhere that names its rule.
 */
static bool
is_silenced(const char *script, const cJSON *finding)
{
	const char *rule = json_string(finding, "rule");
	int wanted = (int)json_number(finding, "line", 0), number = 1;

	for (const char *line = script; *line != '\0';
	     line = next_line(line), number++)
		if ((number == wanted || wanted == 0) && silences(line, rule) &&
		    (wanted > 0 || !silences(line, "-")))
			return true;
	return false;
}

void
findings_finish(struct check *check)
{
	cJSON *sorted = json_array();

	while (check->findings->child != NULL) {
		cJSON *finding = cJSON_DetachItemFromArray(check->findings, 0);
		const cJSON *other;
		int place = 0;

		cJSON_ArrayForEach(other, sorted)
			place += json_number(other, "line", 1e9) <=
			         json_number(finding, "line", 1e9);
		if (is_silenced(check->script, finding))
			cJSON_Delete(finding);
		else
			cJSON_InsertItemInArray(sorted, place, finding);
	}
	cJSON_Delete(check->findings);
	check->findings = sorted;
}

int
findings_count(const cJSON *findings, const char *severity)
{
	const cJSON *finding;
	int count = 0;

	cJSON_ArrayForEach(finding, findings)
		count += text_equal(json_string(finding, "severity"), severity);
	return count;
}

int
findings_fit(cJSON *findings, size_t room)
{
	static const char *const severities[] = { "error", "warning" };
	size_t used = 0;
	int dropped = 0;

	for (size_t i = 0; i < COUNT(severities); i++) {
		for (cJSON *finding = findings->child, *next; finding != NULL;
		     finding = next) {
			bool first = used == 0;

			next = finding->next;
			if (!text_equal(json_string(finding, "severity"),
			                severities[i]) ||
			    (used += json_size(finding) + 1) <= room || first)
				continue;
			cJSON_Delete(
			    cJSON_DetachItemViaPointer(findings, finding));
			dropped++;
		}
	}
	return dropped;
}
