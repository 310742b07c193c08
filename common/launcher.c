/* Finding a YADE and reading its launcher. */
#include "common/launcher.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/path.h"
#include "common/text.h"

/* Bytes; a real launcher has about 20,000. */
#define LAUNCHER_LIMIT (1 << 20)

/* The interpreter's name in "#!/usr/bin/env -S python3 -u", or null. */
static char *
interpreter_name(const char *script)
{
	struct strlist words = { 0 };
	char *name = NULL;
	char *line;

	if (!text_starts(script, "#!"))
		return NULL;
	line = xstrndup(script + 2, strcspn(script + 2, "\n"));
	strlist_split(&words, line, TEXT_SPACE);
	for (size_t i = 0; i < words.count && name == NULL; i++) {
		const char *slash = strrchr(words.items[i], '/');

		if (text_starts(slash ? slash + 1 : words.items[i], "python"))
			name = xstrdup(words.items[i]);
	}
	strlist_release(&words);
	free(line);
	return name;
}

/* Adds the quoted strings, even empty ones, of the line that begins so. */
static void
quoted_strings(const char *script, const char *start, struct strlist *strings)
{
	const char *at = strstr(script, start);

	if (at == NULL)
		return;
	at += strlen(start);
	for (;;) {
		size_t length;

		at += strcspn(at, "'\"#\n");
		if (*at != '\'' && *at != '"')
			return;
		length = strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
		if (at[length + 1] != *at)
			return;
		strlist_take(strings, xstrndup(at + 1, length));
		at += length + 2;
	}
}

/*
 * CMake writes the prefix, the library directory and the suffix of the build
 * into the launcher, and also their sum as an entry for sys.path.
 */
static char *
module_directory(const char *script)
{
	const char *moved = getenv("YADE_PREFIX");
	struct strlist build = { 0 };
	struct strlist library = { 0 };
	struct strlist entry = { 0 };
	char *directory = NULL;

	quoted_strings(script, "\nprefix,", &build);
	quoted_strings(script, "\nlibPATH", &library);
	quoted_strings(script, "\nsys.path.insert(", &entry);
	if (build.count >= 2 && (moved != NULL || entry.count == 0)) {
		bool known = library.count > 0 && library.items[0][0] != '$';
		char *path =
		    xasprintf("%s/%s/yade%s/py", moved ? moved : build.items[0],
		              known ? library.items[0] : "lib",
		              build.items[build.count - 1]);

		directory = path_absolute(path);
		free(path);
	} else if (entry.count > 0) {
		directory = path_absolute(entry.items[0]);
	}
	strlist_release(&build);
	strlist_release(&library);
	strlist_release(&entry);
	return directory;
}

static int
check_package(const struct launcher *launcher, struct error *error)
{
	char *package =
	    xasprintf("%s/yade/__init__.py", launcher->module_directory);
	bool present = file_exists(package);

	free(package);
	if (present)
		return 0;
	return error_set(
	    error, "bad_launcher", "%s finds no YADE in %s; %s", launcher->path,
	    launcher->module_directory,
	    getenv("YADE_PREFIX")
	        ? "correct or unset YADE_PREFIX"
	        : "install that build again, or set YADE_PREFIX if it moved");
}

static int
read_launcher(const char *name, struct launcher *launcher, struct error *error)
{
	struct buf script = { 0 };
	char *python = NULL;
	struct launcher found = { .path = path_find_program(name) };
	int status = -1;

	if (found.path == NULL)
		return error_set(error, "bad_launcher",
		                 "no executable file %s%s; name the program "
		                 "that starts YADE, such as /usr/bin/yade",
		                 name, strchr(name, '/') ? "" : " on PATH");
	if (!text_ends(name, "-batch") &&
	    file_read(found.path, LAUNCHER_LIMIT, &script, error) == 0) {
		python = interpreter_name(buf_text(&script));
		found.module_directory = module_directory(buf_text(&script));
	}
	if (python == NULL || found.module_directory == NULL)
		error_format(error, "bad_launcher",
		             "%s is not a YADE launcher; name the Python "
		             "script that starts YADE, such as /usr/bin/yade",
		             found.path);
	else if ((found.python = path_find_program(python)) == NULL)
		error_format(error, "bad_launcher",
		             "%s needs %s, which is missing; install it",
		             found.path, python);
	else
		status = check_package(&found, error);
	if (status == 0)
		*launcher = found;
	else
		launcher_release(&found);
	free(python);
	buf_release(&script);
	return status;
}

static bool
is_build_name(const char *name)
{
	return (text_starts(name, "yade-") ||
	        text_starts(name, "yadedaily-")) &&
	       !text_ends(name, "-batch") && !text_starts(name, "yade-mcp") &&
	       !text_starts(name, "yade-api-");
}

static void
list_candidates(struct strlist *names)
{
	const char *search = getenv("PATH");
	struct strlist directories = { 0 };

	strlist_add(names, "yade");
	strlist_add(names, "yadedaily");
	strlist_split(&directories, search ? search : "", ":");
	for (size_t i = 0; i < directories.count; i++) {
		struct strlist files = { 0 };

		file_list(directories.items[i], &files);
		for (size_t j = 0; j < files.count; j++)
			if (is_build_name(files.items[j]))
				strlist_add_once(names, files.items[j]);
		strlist_release(&files);
	}
	strlist_release(&directories);
}

int
launcher_find(const char *name, struct launcher *launcher, struct error *error)
{
	struct strlist names = { 0 };
	bool explained = false;
	int status = -1;

	*launcher = (struct launcher){ 0 };
	if (name != NULL)
		return read_launcher(name, launcher, error);
	error_format(error, "yade_not_found",
	             "no YADE on PATH; install it (on Debian, the package "
	             "yade) or name its launcher");
	list_candidates(&names);
	for (size_t i = 0; i < names.count && status != 0; i++) {
		char *path = path_find_program(names.items[i]);
		struct error why;

		if (path == NULL)
			continue;
		status = read_launcher(path, launcher, &why);
		if (status != 0 && !explained)
			error_format(error, "yade_not_found",
			             "no working YADE on PATH: %s",
			             why.message);
		explained = true;
		free(path);
	}
	strlist_release(&names);
	return status;
}

void
launcher_release(struct launcher *launcher)
{
	free(launcher->path);
	free(launcher->python);
	free(launcher->module_directory);
	*launcher = (struct launcher){ 0 };
}
