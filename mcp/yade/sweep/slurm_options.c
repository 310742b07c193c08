/* Checking what a sweep asks of Slurm, and making its job's script. */
#include "mcp/yade/sweep/slurm_options.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/path.h"
#include "common/text.h"

#define USUAL_CONTINUATIONS 5
#define FILE_LIMIT (64 << 10)
#define BOM "\xEF\xBB\xBF"
/* What would keep us from finding the job, or its rows from running. */
#define OURS                                                            \
	"-a --array -c --cpus-per-task -D --chdir -e --error -J "       \
	"--job-name -n --ntasks -o --output -Q --quiet --test-only -W " \
	"--wait --wrap"

static const struct {
	const char *key, *option;
} named[] = {
	{ "partition", "--partition" },
	{ "time_limit", "--time" },
	{ "memory", "--mem" },
	{ "account", "--account" },
	{ "qos", "--qos" },
};

/* The lines of a text, or of a list of texts. */
static int
read_lines(const cJSON *value, struct strlist *lines, struct error *error)
{
	bool valid = cJSON_IsString(value) || cJSON_IsArray(value);
	const cJSON *item;

	if (cJSON_IsString(value))
		strlist_split(lines, value->valuestring, "\r\n");
	cJSON_ArrayForEach(item, value)
		if ((valid &= cJSON_IsString(item)))
			strlist_split(lines, item->valuestring, "\r\n");
	return valid ? 0
	             : error_set(error, "invalid_arguments",
	                         "%s must be a text or a list of texts",
	                         value->string);
}

static int
add_directive(cJSON *job, const char *line, struct error *error)
{
	struct strlist words = { 0 };
	int status = 0;

	line += text_starts(line, "#SBATCH") ? strlen("#SBATCH") : 0;
	strlist_split(&words, line, TEXT_SPACE);
	for (size_t i = 0; status == 0 && i < words.count; i++) {
		const char *word = words.items[i];
		size_t length = word[0] == '-' && is_alpha(word[1])
		                    ? 2
		                    : strcspn(word, "=");
		const char *value = word + length + (word[length] == '=');

		if (word[0] == '#')
			break;
		if (text_among(word, length, OURS))
			status = error_set(
			    error, "invalid_arguments",
			    "sbatch_args cannot have %.*s, which yade-mcp "
			    "decides; leave it out (CPUs are given as cpus)",
			    (int)length, word);
		if (text_among(word, length, "-M --cluster --clusters"))
			json_set_string(job, "clusters",
			                value[0] || i + 1 == words.count
			                    ? value
			                    : words.items[i + 1]);
	}
	json_push(json_get(job, "directives"), cJSON_CreateString(line));
	strlist_release(&words);
	return status;
}

static int
add_lines(cJSON *job, const cJSON *value, struct error *error)
{
	struct strlist lines = { 0 };
	int status = read_lines(value, &lines, error);

	for (size_t i = 0; status == 0 && i < lines.count; i++)
		if (text_equal(value->string, "setup"))
			json_push(json_get(job, "setup"),
			          cJSON_CreateString(lines.items[i]));
		else
			status = add_directive(job, text_trim(lines.items[i]),
			                       error);
	strlist_release(&lines);
	return status;
}

/* Slurm reads a number as megabytes or minutes. An empty text asks nothing. */
static int
add_named(cJSON *list, const char *option, const cJSON *value,
          struct error *error)
{
	char *text = cJSON_IsString(value) ? xstrdup(value->valuestring)
	                                   : json_print(value);
	const char *word = text_trim(text);
	char *whole = xasprintf("%s=%s", option, word);
	int status = 0;

	if (!(cJSON_IsString(value) || cJSON_IsNumber(value)) ||
	    strpbrk(word, TEXT_SPACE "\"'#\\") != NULL)
		status = error_set(error, "invalid_arguments",
		                   "%s must be one word, as sbatch's %s takes "
		                   "it, and not \"%.80s\"",
		                   value->string, option, word);
	else if (word[0] != '\0')
		json_push(list, cJSON_CreateString(whole));
	free(whole);
	free(text);
	return status;
}

static int
add_wish(cJSON *job, const cJSON *value, const char *list, struct error *error)
{
	const char *key = value->string;
	double count = cJSON_GetNumberValue(value);

	for (size_t i = 0; i < COUNT(named); i++)
		if (text_equal(key, named[i].key))
			return add_named(json_get(job, list), named[i].option,
			                 value, error);
	if (text_equal(key, "sbatch_args") || text_equal(key, "setup"))
		return add_lines(job, value, error);
	if (!text_equal(key, "continuations"))
		return error_set(error, "invalid_arguments",
		                 "\"%.80s\" is no option for Slurm; there are "
		                 "partition, time_limit, memory, account, qos, "
		                 "sbatch_args, setup and continuations",
		                 key);
	if (!(count >= 0 && count <= SLURM_MOST_CONTINUATIONS) ||
	    count != (int)count)
		return error_set(error, "invalid_arguments",
		                 "continuations must be a whole number from 0 "
		                 "to %d",
		                 SLURM_MOST_CONTINUATIONS);
	json_set_number(job, key, count);
	return 0;
}

static int
add_wishes(cJSON *job, const cJSON *wishes, const char *list,
           struct error *error)
{
	const cJSON *value;

	cJSON_ArrayForEach(value, wishes)
		if (!cJSON_IsNull(value) &&
		    add_wish(job, value, list, error) != 0)
			return -1;
	return 0;
}

static int
add_file(cJSON *job, const char *path, struct error *error)
{
	struct buf text = { 0 };
	cJSON *wishes = NULL;

	if (!file_exists(path))
		return 0;
	int status = file_read(path, FILE_LIMIT, &text, error);

	if (text_starts(buf_text(&text), BOM))
		buf_drop(&text, strlen(BOM));
	if (status == 0 &&
	    (wishes = json_parse(buf_text(&text), text.length, error)) == NULL)
		status = -1;
	else if (status == 0 && !cJSON_IsObject(wishes))
		status = error_set(error, "", "it must hold a JSON object");
	else if (status == 0)
		status = add_wishes(job, wishes, "directives", error);
	if (status != 0)
		error_format(error, "invalid_arguments",
		             "correct Slurm's defaults in %s: %s", path,
		             error->message);
	cJSON_Delete(wishes);
	buf_release(&text);
	return status;
}

static int
add_defaults(cJSON *job, struct error *error)
{
	const char *config = getenv("XDG_CONFIG_HOME");
	struct strlist paths = { 0 };
	int status = 0;

	strlist_add(&paths, "/etc/yade-mcp/slurm.json");
	strlist_take(&paths, path_shared("slurm.json"));
	strlist_take(&paths, config && config[0] == '/'
	                         ? xasprintf("%s/yade-mcp/slurm.json", config)
	                         : path_home(".config/yade-mcp/slurm.json"));
	for (size_t i = 0; status == 0 && i < paths.count; i++)
		status = add_file(job, paths.items[i], error);
	strlist_release(&paths);
	return status;
}

/* A resume changes only the wishes that it names. */
static cJSON *
gather_wishes(cJSON *settings, const cJSON *args)
{
	cJSON *wishes = json_get(settings, "slurm");
	const cJSON *value;

	if (!cJSON_IsObject(wishes)) {
		wishes = json_set(settings, "slurm", json_object());
		/* Where release 1.0.0 has them. */
		json_copy(wishes, settings, "partition");
		json_copy(wishes, settings, "time_limit");
	}
	cJSON_ArrayForEach(value, json_get(args, "slurm"))
		json_set(wishes, value->string, cJSON_Duplicate(value, true));
	json_copy(wishes, args, "partition");
	json_copy(wishes, args, "time_limit");
	return wishes;
}

int
slurm_options_choose(cJSON *settings, const cJSON *args, struct error *error)
{
	cJSON *job = json_set(settings, "job", json_object());

	json_set(job, "directives", json_array());
	json_set(job, "options", json_array());
	json_set(job, "setup", json_array());
	json_set_number(job, "continuations", USUAL_CONTINUATIONS);
	if (add_defaults(job, error) != 0 ||
	    add_wishes(job, gather_wishes(settings, args), "options", error) !=
	        0)
		return -1;
	/* To sbatch, these beat a line in the script. */
	json_set_string(job, "clusters", getenv("SBATCH_CLUSTERS"));
	json_set_string(job, "clusters", getenv("SLURM_CLUSTERS"));
	return 0;
}

/* The command comes as arguments, so no path passes through the shell. */
char *
slurm_options_script(const cJSON *job)
{
	bool sets_up = cJSON_GetArraySize(json_get(job, "setup")) > 0;
	struct buf script = { 0 };
	const cJSON *line;

	/* `module` is a function, which a login shell defines. */
	buf_puts(&script, sets_up ? "#!/bin/bash -l\n" : "#!/bin/bash\n");
	buf_puts(&script, "#SBATCH --requeue\n");
	cJSON_ArrayForEach(line, json_get(job, "directives"))
		buf_printf(&script, "#SBATCH %s\n", cJSON_GetStringValue(line));
	buf_puts(&script, "yade_mcp_command=(\"$@\")\nset --\n"
	                  "unset " SLURM_SET_UP_YADE
	                  "\nyade_mcp_before=$(type -P yade)\n"
	                  "trap 'echo \"This setup line failed: "
	                  "$BASH_COMMAND\" >&2; exit 1' ERR\n");
	cJSON_ArrayForEach(line, json_get(job, "setup"))
		buf_printf(&script, "%s\n", cJSON_GetStringValue(line));
	/* A user who names no YADE means the one that the set-up brings. */
	if (sets_up && json_true(job, "follows_path"))
		buf_puts(&script,
		         "\nif export -f yade 2>/dev/null; then\n"
		         "\texport " SLURM_SET_UP_YADE "='true && yade'\n"
		         "elif [ \"$(type -P yade || :)\" != "
		         "\"$yade_mcp_before\" ]; then\n"
		         "\texport " SLURM_SET_UP_YADE "=yade\n"
		         "fi\n");
	buf_puts(&script, "\nexec \"${yade_mcp_command[@]}\"\n");
	return buf_detach(&script);
}
