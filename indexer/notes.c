/* Attaching our own words to the symbols. */
#include "indexer/notes.h"

#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/text.h"

int
notes_read(const char *corpus, struct records *notes, struct error *error)
{
	static const char *const fields[] = { "summary", "note", "words",
		                              "pitfall", NULL };
	char *directory = xasprintf("%s/notes", corpus);
	struct strlist names = { 0 };
	int status = corpus_read(corpus, "pitfalls.txt", fields, notes, error);

	if (status == 0)
		status =
		    corpus_read(corpus, "symptoms.txt", fields, notes, error);

	file_list(directory, &names);
	for (size_t i = 0; status == 0 && i < names.count; i++)
		if (text_ends(names.items[i], ".txt"))
			status = corpus_read(directory, names.items[i], fields,
			                     notes, error);
	strlist_release(&names);
	free(directory);
	return status;
}

static void
apply_field(struct node *node, const char *name, const char *text)
{
	if (strcmp(name, "summary") == 0) {
		free(node->summary);
		node->summary = xstrdup(text);
	} else if (strcmp(name, "note") == 0) {
		buf_join(&node->note, " ", text);
	} else if (strcmp(name, "words") == 0) {
		buf_join(&node->keywords, "; ", text);
	} else {
		buf_join(&node->pitfalls, "\n", text);
	}
}

void
notes_apply(struct graph *graph, const struct records *notes)
{
	for (size_t i = 0; i < notes->count; i++) {
		const struct strlist *fields = &notes->items[i].fields;
		int n = graph_find(graph, notes->items[i].heading);

		for (size_t j = 0; n != 0 && j < fields->count; j += 2)
			apply_field(&graph->nodes[n], fields->items[j],
			            fields->items[j + 1]);
	}
}
