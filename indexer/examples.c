/* Reading the example scripts. Their ids are examples/DIRECTORY/NAME.py. */
#include "indexer/examples.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/text.h"
#include "common/utf8.h"

/* A larger file is generated data, not something to learn from. */
#define SCRIPT_LIMIT (256 << 10)
/* Directories below this many levels are left out. */
#define DEEPEST 6
#define OPENING_LINES 40

static bool
is_boilerplate(const char *line)
{
	static const char *const marks[] = {
		"coding", "/usr/bin",      "copyright", "licen",
		"©",      "(c)",           "@",         "_at_",
		"author", "free software", "see file",
	};
	size_t letters = 0;

	for (size_t i = 0; i < COUNT(marks); i++)
		if (strcasestr(line, marks[i]) != NULL)
			return true;
	for (const char *p = line; *p != '\0'; p++)
		letters += is_alpha(*p);
	return letters < 4 || strchr(line, '=') != NULL ||
	       strchr(line, ' ') == NULL;
}

/* The line without the marks and rules that frame a comment. */
static void
unframe(char *line)
{
	static const char frame[] = "#*\"'=-_ \t\r";
	size_t start = strspn(line, frame), end = strlen(line);

	while (end > start && strchr(frame, line[end - 1]) != NULL)
		end--;
	memmove(line, line + start, end - start);
	line[end - start] = '\0';
}

char *
examples_describe(const char *script)
{
	char *copy = xstrdup(script), *rest = copy, *line;
	struct buf text = { 0 };
	bool quoted = false;

	for (int i = 0; i < OPENING_LINES && (line = strsep(&rest, "\n"));
	     i++) {
		/* An empty line counts too: strchr() finds the terminator. */
		bool prose =
		    quoted || strchr("#\"'", text_trim(line)[0]) != NULL;

		if (!prose && !text_starts(line, "from ") &&
		    !text_starts(line, "import "))
			break;
		for (const char *p = line; (p = strpbrk(p, "\"'")) != NULL; p++)
			if (p[1] == p[0] && p[2] == p[0] && line[0] != '#')
				quoted = !quoted;
		unframe(line);
		if (prose && !is_boilerplate(line))
			buf_join(&text, " ", line);
		else if (text.length > 0)
			break;
	}
	free(copy);
	return buf_detach(&text);
}

static struct symbol *
add(struct model *model, enum yadeapi_kind kind, const char *above,
    const char *name)
{
	char *id = xasprintf("%s/%s", above, name);
	struct symbol *symbol = model_add(model, kind, NULL, id);

	symbol->title = xstrdup(name);
	symbol->above = xstrdup(above);
	free(id);
	return symbol;
}

static size_t
read_script(const char *path, const char *above, const char *name,
            struct model *model)
{
	struct buf raw = { 0 }, text = { 0 };
	struct error ignored;
	bool read = file_read(path, SCRIPT_LIMIT, &raw, &ignored) == 0;

	if (read) {
		utf8_repair(&text, buf_text(&raw), raw.length);
		add(model, YADEAPI_EXAMPLE, above, name)->doc =
		    buf_detach(&text);
	}
	buf_release(&raw);
	return read;
}

/* Symbolic links can lead to one directory many times, or in a loop. */
static bool
is_first_visit(const char *directory, struct strlist *visited)
{
	char *real = realpath(directory, NULL);
	bool first = real != NULL && !strlist_has(visited, real);

	if (first)
		strlist_add(visited, real);
	free(real);
	return first;
}

static size_t
read_directory(const char *directory, const char *id, int depth,
               struct strlist *visited, struct model *model)
{
	struct strlist names = { 0 };
	size_t count = 0;

	if (!is_first_visit(directory, visited))
		return 0;
	file_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		char *path = xasprintf("%s/%s", directory, name);

		if (utf8_valid(name) && file_is_directory(path) &&
		    depth < DEEPEST) {
			const char *below =
			    add(model, YADEAPI_CATEGORY, id, name)->id;
			size_t found = read_directory(path, below, depth + 1,
			                              visited, model);

			if (found == 0)
				model_drop_last(model);
			count += found;
		} else if (utf8_valid(name) && text_ends(name, ".py")) {
			count += read_script(path, id, name, model);
		}
		free(path);
	}
	strlist_release(&names);
	return count;
}

size_t
examples_read(const char *directory, struct model *model)
{
	struct strlist visited = { 0 };
	size_t count =
	    read_directory(directory, "examples", 0, &visited, model);

	strlist_release(&visited);
	return count;
}
