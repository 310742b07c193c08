/* Finding and reading the example scripts. */
#include "indexer/examples.h"

#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "common/utf8.h"

/* A larger file is generated data, not something to learn from. */
#define SCRIPT_LIMIT (256 << 10)
/* Also ends a loop of symbolic links. */
#define DEEPEST 6

char *
examples_find_documents(const struct model *model, const char *name)
{
	const char *suffixes[] = { model->yade_suffix, "" };

	for (size_t i = 0; model->yade_prefix && i < COUNT(suffixes); i++) {
		char *path =
		    xasprintf("%s/share/doc/yade%s/%s", model->yade_prefix,
		              suffixes[i] ? suffixes[i] : "", name);

		if (file_is_directory(path))
			return path;
		free(path);
	}
	return NULL;
}

static void
read_script(const char *path, const char *name, struct examples *examples)
{
	struct buf raw = { 0 }, text = { 0 };
	struct error ignored;

	if (utf8_valid(name) &&
	    file_read(path, SCRIPT_LIMIT, &raw, &ignored) == 0) {
		utf8_repair(&text, buf_text(&raw), raw.length);
		*PUSH(examples->items, examples->count) =
		    (struct example){ xstrdup(name), buf_detach(&text) };
	}
	buf_release(&raw);
}

static void
read_directory(const char *directory, const char *prefix, int depth,
               struct examples *examples)
{
	struct strlist names = { 0 };

	file_list(directory, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = xasprintf("%s/%s", directory, names.items[i]);
		char *name = xasprintf("%s%s%s", prefix, depth ? "/" : "",
		                       names.items[i]);

		if (file_is_directory(path) && depth < DEEPEST)
			read_directory(path, name, depth + 1, examples);
		else if (text_ends(name, ".py"))
			read_script(path, name, examples);
		free(name);
		free(path);
	}
	strlist_release(&names);
}

void
examples_read(const char *directory, struct examples *examples)
{
	read_directory(directory, "", 0, examples);
}

void
examples_release(struct examples *examples)
{
	for (size_t i = 0; i < examples->count; i++) {
		free(examples->items[i].name);
		free(examples->items[i].text);
	}
	free(examples->items);
	*examples = (struct examples){ 0 };
}
