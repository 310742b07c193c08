/* Finding a YADE and reading its launcher. */
#include "common/launcher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wordexp.h>

#include "common/file.h"
#include "common/path.h"
#include "common/process.h"
#include "common/text.h"

/* Bytes; a real launcher has about 20,000. */
#define LAUNCHER_LIMIT (1 << 20)

#define ASK_SECONDS 60
#define ANSWER "yade-mcp answer: "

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

/* Leaves `python` null if the file is no launcher. */
static int
read_script(struct launcher *launcher, struct error *error)
{
	struct buf script = { 0 };
	struct strlist facts = { 0 };
	char *python = NULL;
	int status = 0;

	if (file_read(launcher->path, LAUNCHER_LIMIT, &script, error) == 0 &&
	    (python = interpreter_name(buf_text(&script))) != NULL)
		launcher->module_directory = module_directory(script.data);
	if (launcher->module_directory == NULL)
		goto out;
	/* The features, what splits them, and the version. */
	quoted_strings(script.data, "\nfeatures,", &facts);
	if (facts.count >= 3)
		launcher->version = xstrdup(facts.items[2]);
	buf_puts(&script, launcher->module_directory);
	launcher->build = xasprintf("%016llx", text_hash(script.data));
	launcher->python = path_find_program(python);
	status = launcher->python
	             ? check_package(launcher, error)
	             : error_set(error, "bad_launcher",
	                         "%s needs %s, which is missing; install it",
	                         launcher->path, python);
out:
	strlist_release(&facts);
	free(python);
	buf_release(&script);
	return status;
}

/* A wrapper counts as another build once a file that it names has changed. */
static char *
wrapper_build(const struct strlist *words)
{
	struct buf all = { 0 };
	struct stat file;

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		buf_printf(&all, "%s\n", word);
		if (word[0] == '/' && stat(word, &file) == 0 &&
		    S_ISREG(file.st_mode))
			buf_printf(&all, "%lld %lld\n", (long long)file.st_size,
			           (long long)file.st_mtime);
	}
	char *build = xasprintf("%016llx", text_hash(buf_text(&all)));
	buf_release(&all);
	return build;
}

/* Files, such as a container's image, are named from the root. */
static int
split_command(const char *text, struct launcher *launcher, struct error *error)
{
	wordexp_t split;
	int status = wordexp(text, &split, WRDE_NOCMD);
	struct buf whole = { 0 };

	/*
	 * `module` is a function that only a login shell has. That shell may
	 * reset PATH, so no module may pass for loaded.
	 */
	if (status == WRDE_BADCHAR || status == WRDE_CMDSUB) {
		strlist_split(&launcher->words,
		              "/usr/bin/env -u LOADEDMODULES -u _LMFILES_ "
		              "/bin/bash -lc",
		              " ");
		strlist_take(&launcher->words, xasprintf("%s \"$@\"", text));
		strlist_add(&launcher->words, "yade");
		launcher->path = xstrdup(text);
		return 0;
	}
	if (status != 0)
		return error_set(error, "bad_launcher",
		                 "a quote is not closed in %s; correct it",
		                 text);
	char *program =
	    split.we_wordc ? path_find_program(split.we_wordv[0]) : NULL;
	for (size_t i = 0; program != NULL && i < split.we_wordc; i++) {
		const char *word = i == 0 ? program : split.we_wordv[i];
		char *full = strpbrk(word, "./") && file_exists(word)
		                 ? path_absolute(word)
		                 : xstrdup(word);

		buf_puts(&whole, i > 0 ? " " : "");
		buf_shell_word(&whole, full);
		strlist_take(&launcher->words, full);
	}
	wordfree(&split);
	if (program == NULL)
		return error_set(error, "bad_launcher",
		                 "no executable file %s%s; name the program "
		                 "that starts YADE, such as /usr/bin/yade",
		                 text, strchr(text, '/') ? "" : " on PATH");
	free(program);
	launcher->path = launcher->words.count > 1
	                     ? buf_detach(&whole)
	                     : xstrdup(launcher->words.items[0]);
	buf_release(&whole);
	return 0;
}

static int
read_launcher(const char *name, struct launcher *launcher, struct error *error)
{
	int status = 0;

	if ((launcher->path = path_find_program(name)) != NULL)
		strlist_add(&launcher->words, launcher->path);
	else
		status = split_command(name, launcher, error);
	if (status == 0 && text_ends(name, "-batch"))
		status = error_set(error, "bad_launcher",
		                   "%s is not a YADE launcher; name the "
		                   "program that starts one YADE, such as "
		                   "/usr/bin/yade",
		                   launcher->path);
	if (status == 0 && launcher->words.count == 1)
		status = read_script(launcher, error);
	if (status != 0)
		launcher_release(launcher);
	else if (launcher->python == NULL)
		launcher->build = wrapper_build(&launcher->words);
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
list_builds(struct strlist *names)
{
	const char *search = getenv("PATH");
	struct strlist directories = { 0 };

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

/* `why` is set by the first that is there and does not work. */
static bool
try_on_path(const char *name, struct launcher *launcher, struct error *why)
{
	char *path = path_find_program(name);
	struct error error;
	bool works = path && read_launcher(path, launcher, &error) == 0;

	if (path != NULL && !works && why->code == NULL)
		*why = error;
	free(path);
	return works;
}

int
launcher_find(const char *name, struct launcher *launcher, struct error *error)
{
	struct strlist names = { 0 };
	struct error why = { 0 };

	*launcher = (struct launcher){ 0 };
	if (name != NULL)
		return read_launcher(name, launcher, error);
	if (try_on_path("yade", launcher, &why) ||
	    try_on_path("yadedaily", launcher, &why))
		return 0;
	list_builds(&names);
	/* Under such a name, any other program may do anything. */
	for (size_t i = 0; i < names.count && launcher->path == NULL; i++)
		if (try_on_path(names.items[i], launcher, &why) &&
		    launcher->python == NULL)
			launcher_release(launcher);
	strlist_release(&names);
	if (launcher->path != NULL)
		return 0;
	if (why.code != NULL)
		return error_set(error, "yade_not_found",
		                 "no working YADE on PATH: %s", why.message);
	return error_set(error, "yade_not_found",
	                 "no YADE on PATH; install it (on Debian, the package "
	                 "yade) or name its launcher");
}

void
launcher_python(const struct launcher *launcher, struct strlist *command)
{
	if (launcher->python != NULL) {
		strlist_add(command, launcher->python);
		return;
	}
	strlist_take(command, path_self());
	strlist_add(command, LAUNCHER_STAND_IN);
	strlist_add(command, launcher->path);
}

void
launcher_code(const struct launcher *launcher, const char *code,
              struct strlist *command)
{
	const char *modules = launcher->module_directory;

	launcher_python(launcher, command);
	strlist_split(command, "-B -Xutf8 -c", " ");
	strlist_take(command,
	             xasprintf("import sys; sys.path[0] = sys.argv.pop(1)\n"
	                       "sys.path[0] = sys.path[0] or __import__('os')"
	                       ".environ['YADE_MCP_INNER_MODULES']\n%s",
	                       code));
	strlist_add(command, modules ? modules : "");
}

char *
launcher_ask(const struct launcher *launcher, const char *expression,
             struct error *error)
{
	char *code =
	    xasprintf("print(); print('" ANSWER "', %s, sep='')", expression);
	struct strlist command = { 0 };
	struct buf out = { 0 };
	char *answer = NULL;

	launcher_code(launcher, code, &command);
	strlist_take(&command, NULL);
	if (process_output((const char *const *)command.items, ASK_SECONDS,
	                   &out, error) == 0) {
		const char *line = strstr(buf_text(&out), ANSWER);

		if (line != NULL) {
			line += strlen(ANSWER);
			answer = xstrndup(line, strcspn(line, "\r\n"));
		} else {
			error_format(error, "process_failed",
			             "%s does not pass on what YADE prints",
			             launcher->path);
		}
	}
	buf_release(&out);
	strlist_release(&command);
	free(code);
	return answer;
}

void
launcher_release(struct launcher *launcher)
{
	free(launcher->path);
	strlist_release(&launcher->words);
	free(launcher->build);
	free(launcher->python);
	free(launcher->module_directory);
	free(launcher->version);
	*launcher = (struct launcher){ 0 };
}
