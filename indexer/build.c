/* The steps from a YADE to a saved index. */
#include "indexer/build.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/path.h"
#include "indexer/family.h"
#include "indexer/introspect.h"
#include "indexer/store.h"
#include "indexer/tree.h"
#include "indexer/usage.h"

/* Everything that goes into the index. */
struct sources {
	struct records categories, names;
	struct model model;
	struct examples examples;
};

/* Fails now, rather than after all the work. */
static int
check_output(const char *path, struct error *error)
{
	char *directory = path_directory(path);
	struct stat existing;
	int status = file_make_directory(directory, 0755, error);

	if (status == 0 && access(directory, W_OK) != 0)
		status =
		    error_set(error, "file_error", "cannot write in %s: %s",
		              directory, strerror(errno));
	if (status == 0 && stat(path, &existing) == 0 &&
	    !S_ISREG(existing.st_mode))
		status = error_set(error, "file_error",
		                   "%s is not a regular file", path);
	if (status != 0)
		error_format(error, error->code,
		             "%s; name another file with --output",
		             error->message);
	free(directory);
	return status;
}

static int
read_corpus(const char *directory, struct sources *sources, struct error *error)
{
	static const char *const name_fields[] = { "names", NULL };

	if (corpus_read(directory, "categories.txt", tree_fields,
	                &sources->categories, error) != 0)
		return -1;
	return corpus_read(directory, "names.txt", name_fields, &sources->names,
	                   error);
}

static void
add_names(struct model *model, const struct records *records)
{
	for (size_t i = 0; i < records->count; i++) {
		struct strlist names = { 0 };

		strlist_split(&names, record_field(&records->items[i], "names"),
		              ", ");
		for (size_t j = 0; j < names.count; j++)
			model_add_alias(model, names.items[j],
			                records->items[i].heading, false);
		strlist_release(&names);
	}
}

static void
read_examples(const struct build *build, struct sources *sources)
{
	char *directory =
	    build->examples
	        ? xstrdup(build->examples)
	        : examples_find_documents(&sources->model, "examples");

	if (directory != NULL)
		examples_read(directory, &sources->examples);
	if (sources->examples.count == 0)
		build->notice(
		    "found no example scripts, so a search cannot favour "
		    "what is most used; name their directory with --examples");
	free(directory);
}

static int
write_index(const struct build *build, struct sources *sources,
            struct error *error)
{
	struct writer *writer = writer_new();
	struct graph graph;

	build->progress("ranking", 0, 0);
	tree_add_categories(&sources->model, &sources->categories);
	add_names(&sources->model, &sources->names);
	graph_init(&graph, &sources->model);
	tree_build(&graph, &sources->categories);
	family_assign(&graph);
	usage_weigh(&graph, &sources->examples);

	build->progress("writing", 0, 0);
	store_meta(writer, "launcher", build->launcher.path);
	store_entries(writer, &graph);
	store_search(writer, &graph);
	int status = writer_save(writer, build->output, error);
	writer_free(writer);
	graph_release(&graph);
	return status;
}

static size_t
count_kind(const struct model *model, enum yadeapi_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < model->symbol_count; i++)
		count += model->symbols[i].kind == kind;
	return count;
}

static char *
describe(const struct build *build, const struct model *model)
{
	return xasprintf(
	    "Indexed YADE %s into %s: %zu classes, %zu attributes, "
	    "%zu methods, %zu functions.",
	    model->yade_version, build->output,
	    count_kind(model, YADEAPI_CLASS),
	    count_kind(model, YADEAPI_ATTRIBUTE),
	    count_kind(model, YADEAPI_METHOD),
	    count_kind(model, YADEAPI_FUNCTION));
}

int
build_index(const struct build *build, char **report, struct error *error)
{
	struct sources sources = { 0 };
	int status = -1;

	if (check_output(build->output, error) != 0 ||
	    read_corpus(build->corpus, &sources, error) != 0 ||
	    introspect(&build->launcher, &sources.model, build->progress,
	               error) != 0)
		goto out;
	for (size_t i = 0; i < sources.model.skipped.count; i++) {
		char *message =
		    xasprintf("left out %s", sources.model.skipped.items[i]);

		build->notice(message);
		free(message);
	}
	read_examples(build, &sources);
	status = write_index(build, &sources, error);
	if (status == 0)
		*report = describe(build, &sources.model);
out:
	examples_release(&sources.examples);
	model_release(&sources.model);
	records_release(&sources.names);
	records_release(&sources.categories);
	return status;
}
