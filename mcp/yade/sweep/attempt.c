/* Giving a row its files, and keeping them. */
#include "mcp/yade/sweep/attempt.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/jsonfile.h"
#include "common/text.h"
#include "mcp/yade/store/layout.h"
#include "mcp/yade/sweep/outcome.h"

#define MOST_NAMED 5 /* of the files outside the working directory */

static int
move_into(const char *from, const char *name, const char *to,
          struct error *error)
{
	char *source = xasprintf("%s/%s", from, name),
	     *target = xasprintf("%s/%s", to, name);
	int status = file_make_directory(to, 0700, error);

	if (status == 0 && rename(source, target) != 0)
		status = error_set(error, "file_error", "cannot move %s: %s",
		                   source, strerror(errno));
	free(target);
	free(source);
	return status;
}

int
attempt_keep(const char *row_directory, bool goes_on, struct error *error)
{
	const char *staying =
	    goes_on
	        ? "lock attempts overlay files opened run.json " OUTCOME_CARRIED
	        : "lock attempts";
	struct strlist names = { 0 };
	char *kept = NULL;
	int status = goes_on ? outcome_carry(row_directory, error) : 0;

	for (int n = 1; kept == NULL || file_exists(kept); n++) {
		free(kept);
		kept = xasprintf("%s/attempts/%d", row_directory, n);
	}
	file_list(row_directory, &names);
	for (size_t i = 0; status == 0 && i < names.count; i++)
		if (!text_among(names.items[i], strlen(names.items[i]),
		                staying))
			status = move_into(row_directory, names.items[i], kept,
			                   error);
	cJSON *record = jsonfile_read(kept, "row.json");
	struct error ignored;
	if (json_get(record, "directory") != NULL && !goes_on) {
		json_set_format(record, "directory", "%s/files", kept);
		jsonfile_write(kept, "row.json", record, &ignored);
	}
	cJSON_Delete(record);
	strlist_release(&names);
	free(kept);
	return status;
}

/* Links are relative, so that the row's directory can be moved. */
static int
link_to(const char *target, const char *path)
{
	char *above = xstrndup(path, (size_t)(strrchr(path, '/') - path)),
	     *relative = overlay_argument(target, above);
	int status = symlink(relative, path);

	free(relative);
	free(above);
	return status;
}

/* For a row that goes on: undoes the end of its last attempt. */
static void
take_up(const struct attempt *attempt, const char *place)
{
	static const char *const renewed[] = { "frozen", "claims", "session" };
	struct stat status;

	if (lstat(attempt->files, &status) != 0)
		return;
	if (S_ISDIR(status.st_mode) && unlink(place) == 0)
		rename(attempt->files, place);
	unlink(attempt->files);
	for (size_t i = 0; i < COUNT(renewed); i++) {
		char *link = xasprintf("%s/%s", attempt->home, renewed[i]);

		unlink(link);
		free(link);
	}
	char *events = xasprintf("%s/events", attempt->home);

	file_remove_tree(events);
	free(events);
}

/* A lone run has the real files, and one log for all its attempts. */
static int
begin_lone(struct attempt *attempt, const char *sweep, const char *directory,
           struct error *error)
{
	char *log = xasprintf("%s/" LONE_ROW "/" TASK_LOG, sweep);
	int status = 0;

	attempt->overlay.directory = directory;
	if (symlink("../../" TASK_LOG, log) != 0)
		status = error_set(error, "file_error",
		                   "cannot make the link %s: %s", log,
		                   strerror(errno));
	free(log);
	return status;
}

int
attempt_begin(struct attempt *attempt, const struct ledger *ledger,
              size_t number, struct error *error)
{
	const cJSON *settings = ledger->settings;
	const char *directory = json_string(settings, "working_directory");
	char *sweep = realpath(ledger->directory, NULL);

	*attempt = (struct attempt){ 0 };
	if (sweep == NULL || directory == NULL ||
	    json_string(settings, "script") == NULL ||
	    json_string(settings, "inputs") == NULL) {
		free(sweep);
		return error_set(error, "history_unreadable",
		                 "the sweep's settings are damaged or of an "
		                 "earlier release; resume it");
	}
	attempt->script =
	    overlay_argument(json_string(settings, "script"), directory);
	if (json_true(settings, "lone")) {
		free(sweep);
		return begin_lone(attempt, ledger->directory, directory, error);
	}
	attempt->home = xasprintf("%s/rows/%zu/overlay", sweep, number);
	attempt->files = xasprintf("%s/rows/%zu/files", sweep, number);
	attempt->claims = xasprintf("%s/claims", sweep);
	attempt->frozen =
	    xasprintf("%s/%s", sweep, json_string(settings, "inputs"));
	attempt->overlay = (struct overlay){
		.home = attempt->home,
		.directory = directory,
		.session = json_string(settings, "session_directory"),
		.frozen = attempt->frozen,
		.claims = attempt->claims,
	};
	char *place = overlay_own(&attempt->overlay, directory);

	take_up(attempt, place);
	int status = overlay_make(&attempt->overlay, error);

	if (status == 0)
		link_to(place, attempt->files);
	free(place);
	free(sweep);
	return status;
}

struct survey {
	size_t tree_length;
	const char *place;
	struct strlist outside;
	size_t count; /* of which `outside` has the first few */
};

/* The overlay makes each real directory that is looked at; those go again. */
static void
survey_tree(struct survey *survey, const char *directory, bool inside)
{
	struct strlist names = { 0 };

	file_list_all(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = xasprintf("%s/%s", directory, names.items[i]);
		bool is_place = text_equal(path, survey->place);
		struct stat status;

		if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
			survey_tree(survey, path, inside || is_place);
			if (!is_place &&
			    file_is_directory(path + survey->tree_length))
				rmdir(path);
		} else if (!inside && survey->count++ < MOST_NAMED) {
			strlist_add(&survey->outside, path);
		}
		free(path);
	}
	strlist_release(&names);
}

static void
add_sentence(cJSON *record, const char *key, const char *sentence)
{
	const char *earlier = json_string(record, key);

	json_set_format(record, key, "%s%s%s%s", earlier ? earlier : "",
	                earlier ? text_full_stop(earlier) : "",
	                earlier ? " " : "", sentence);
}

static void
tell_outside(const struct survey *survey, const struct overlay *overlay,
             cJSON *record)
{
	if (survey->count == 0)
		return;
	char *name = overlay_argument(
	    survey->outside.items[0] + survey->tree_length, overlay->directory);
	char *text = xasprintf(
	    "It wrote %s%s outside its directory. A row's relative paths are "
	    "private, so that lies in %s.",
	    name, survey->count > 1 ? " and more" : "",
	    survey->outside.items[0]);

	add_sentence(record, "note", text);
	json_set_strings(record, "outside_files", survey->outside.items,
	                 survey->outside.count);
	free(text);
	free(name);
}

/* The script may have passed over the refusal, as YADE's recorders do. */
static void
tell_refusal(const char *home, const char *kind, const char *before,
             const char *after, cJSON *record)
{
	struct strlist paths = { 0 };

	overlay_marks(home, "events", kind, &paths);
	if (paths.count > 0 && !text_equal(json_string(record, "status"),
	                                   status_name(STATUS_INTERRUPTED))) {
		json_set_string(record, "status", status_name(STATUS_FAILED));
		json_set_format(record, "error", "%s%s%s", before,
		                paths.items[0], after);
		cJSON_DeleteItemFromObjectCaseSensitive(record, "result");
	}
	strlist_release(&paths);
}

void
attempt_end(const struct attempt *attempt, const struct ledger *ledger,
            cJSON *record)
{
	const struct overlay *overlay = &attempt->overlay;

	if (attempt->home == NULL)
		return;
	char *tree = overlay_own(overlay, "/"),
	     *place = overlay_own(overlay, overlay->directory),
	     *missing = overlay_missing(overlay);
	struct survey survey = { .tree_length = strlen(tree), .place = place };

	tell_refusal(attempt->home, "claimed", "It would have overwritten ",
	             ", which another row wrote. Use a relative path, which is "
	             "private to each row, or a name of its own, or append.",
	             record);
	tell_refusal(attempt->home, "changed", "The input ",
	             " has changed since the sweep was submitted. Resume the "
	             "sweep to run with the file as it is now.",
	             record);
	if (missing != NULL) {
		add_sentence(record, "note", missing);
		add_sentence(record, "note", OVERLAY_MISSING_FIX);
	}
	survey_tree(&survey, tree, text_equal(tree, place));
	tell_outside(&survey, overlay, record);
	unlink(attempt->files);
	if (rename(place, attempt->files) == 0)
		link_to(attempt->files, place);
	else
		link_to(place, attempt->files);
	json_set_string(record, "directory", attempt->files);
	json_copy(record, ledger->settings, "script_version");
	json_set_format(record, "script", "%s/tree%s", attempt->frozen,
	                json_string(ledger->settings, "script"));
	strlist_release(&survey.outside);
	free(missing);
	free(place);
	free(tree);
}

void
attempt_release(struct attempt *attempt)
{
	free(attempt->script);
	free(attempt->home);
	free(attempt->frozen);
	free(attempt->claims);
	free(attempt->files);
	*attempt = (struct attempt){ 0 };
}
