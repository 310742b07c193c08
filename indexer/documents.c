/* Choosing, for each symbol, the sections and the lines of code to show. */
#include "indexer/documents.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "indexer/usage.h"

/* Of one kind for one symbol. A page shows fewer; ranking reads them all. */
#define MOST_LINKS 12
#define LONGEST_LINE 160
#define FAVOURED_PRIOR 1.0
#define USUAL_PRIOR 0.15

struct candidate {
	int symbol, document;
	double merit;
	int line;
	char *text;
};

struct candidates {
	struct candidate *items;
	size_t count;
};

static int
compare(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->symbol != b->symbol)
		return a->symbol - b->symbol;
	if (a->merit != b->merit)
		return a->merit > b->merit ? -1 : 1;
	return a->document - b->document;
}

static void
link_best(struct graph *graph, struct candidates *candidates, const char *kind)
{
	if (candidates->count > 0)
		qsort(candidates->items, candidates->count,
		      sizeof(struct candidate), compare);
	for (size_t i = 0, rank = 0; i < candidates->count; i++) {
		struct candidate *candidate = &candidates->items[i];

		rank = i > 0 && candidate[-1].symbol == candidate->symbol
		           ? rank + 1
		           : 0;
		if (rank >= MOST_LINKS) {
			free(candidate->text);
			continue;
		}
		struct link *link = graph_link(graph, candidate->symbol, kind,
		                               candidate->document);
		link->line = candidate->line;
		link->text = candidate->text;
	}
	free(candidates->items);
}

static double
count_mentions(const char *text, const char *name)
{
	double count = 0;

	for (const char *p = text; (p = strstr(p, name)) != NULL; p++)
		count += (p == text || !is_ident(p[-1])) &&
		         !is_ident(p[strlen(name)]);
	return count;
}

/* A section explains what it names often, among few other things. */
static void
weigh_section(const struct graph *graph, int n, struct candidates *candidates)
{
	const struct symbol *section = graph->nodes[n].symbol;
	size_t first = candidates->count;

	for (size_t i = 0; i < graph->link_count; i++)
		if (graph->links[i].source == n &&
		    text_equal(graph->links[i].kind, "see_also"))
			PUSH(candidates->items, candidates->count)->symbol =
			    graph->links[i].target;
	for (size_t i = first; i < candidates->count; i++) {
		struct candidate *candidate = &candidates->items[i];
		const char *name = graph->nodes[candidate->symbol].name;

		candidate->document = n;
		candidate->merit =
		    (1 + count_mentions(section->doc, name) +
		     5 * (strcasestr(section->title, name) != NULL)) /
		    sqrt(4 + (double)(candidates->count - first));
	}
}

static char *
line_of(const char *script, int number)
{
	for (const char *newline;
	     --number > 0 && (newline = strchr(script, '\n'));)
		script = newline + 1;
	char *line = xstrndup(script, strcspn(script, "\n"));
	char *shown = text_shorten(line, LONGEST_LINE);
	free(line);
	return shown;
}

/* A line teaches most if it is whole and sets something, in a short script. */
static double
line_merit(const char *line, const char *script)
{
	int depth = 0;

	for (const char *p = line; *p != '\0'; p++)
		depth += (*p == '(' || *p == '[') - (*p == ')' || *p == ']');
	return 3 * (depth == 0 && !text_ends(line, "...")) +
	       (strchr(line, '=') != NULL) + (strlen(line) > 30) -
	       3 * (strstr(line, "import ") != NULL) -
	       log(1000 + (double)strlen(script));
}

static void
weigh_example(struct graph *graph, int n, struct candidates *candidates)
{
	const char *script = graph->nodes[n].symbol->doc;
	struct uses uses = usage_find(graph, script);

	for (size_t i = 0; i < uses.count; i++) {
		const struct use *use = &uses.items[i];
		enum yadeapi_kind kind = graph->nodes[use->n].symbol->kind;

		graph->nodes[use->n].uses++;
		if (!use->certain)
			continue;
		if (kind == YADEAPI_CLASS || kind == YADEAPI_FUNCTION)
			graph_link(graph, n, "see_also", use->n);
		char *line = line_of(script, use->line);
		*PUSH(candidates->items, candidates->count) =
		    (struct candidate){ use->n, n, line_merit(line, script),
			                use->line, line };
	}
	free(uses.items);
}

void
documents_link(struct graph *graph)
{
	struct candidates sections = { 0 }, examples = { 0 };

	for (int n = 1; (size_t)n < graph->count; n++) {
		if (graph->nodes[n].symbol->kind == YADEAPI_SECTION)
			weigh_section(graph, n, &sections);
		if (graph->nodes[n].symbol->kind == YADEAPI_EXAMPLE)
			weigh_example(graph, n, &examples);
	}
	link_best(graph, &sections, "explained_in");
	link_best(graph, &examples, "used_in");
}

/* Of the documents whose ids begin with `start`. */
static void
set_priors(struct graph *graph, const char *start, double prior)
{
	for (size_t n = 1; n < graph->count; n++)
		if (graph->nodes[n].symbol->above &&
		    text_starts(graph->nodes[n].symbol->id, start))
			graph->nodes[n].prior = prior;
}

static void
set_listed_priors(struct graph *graph, const struct record *category,
                  const char *field, double prior)
{
	struct strlist starts = { 0 };

	record_list(category, field, ", ", &starts);
	for (size_t i = 0; i < starts.count; i++)
		set_priors(graph, starts.items[i], prior);
	strlist_release(&starts);
}

void
documents_weigh(struct graph *graph, const struct records *categories)
{
	for (size_t i = 0; i < categories->count; i++) {
		const struct record *category = &categories->items[i];

		set_priors(graph, category->heading, USUAL_PRIOR);
		set_listed_priors(graph, category, "favours", FAVOURED_PRIOR);
		set_listed_priors(graph, category, "shuns", 0);
	}
}
