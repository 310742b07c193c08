/* Finding the near-identical members of different classes. */
#include "indexer/family.h"

#include <stdlib.h>

#include "common/alloc.h"
#include "searchd/words.h"

/* The share of their words that two texts must have in common. */
#define LIKENESS 0.75

static bool
texts_alike(const struct strlist *a, const struct strlist *b)
{
	size_t shared = 0;

	for (size_t i = 0; i < a->count; i++)
		shared += strlist_has(b, a->items[i]);
	return (double)shared >=
	       LIKENESS * (double)(a->count > b->count ? a->count : b->count);
}

static bool
is_member(const struct graph *graph, const struct node *node)
{
	return node->owner != 0 &&
	       graph->nodes[node->owner].symbol->kind == YADEAPI_CLASS;
}

static void
group_namesakes(struct graph *graph, const int *numbers, size_t count)
{
	struct strlist *words = xcalloc(count, sizeof(*words));

	for (size_t i = 0; i < count; i++) {
		struct node *node = &graph->nodes[numbers[i]];

		if (!is_member(graph, node))
			continue;
		words_split(node->summary, &words[i]);
		node->family = numbers[i];
		for (size_t j = 0; j < i && node->family == numbers[i]; j++)
			if (graph->nodes[numbers[j]].family == numbers[j] &&
			    texts_alike(&words[i], &words[j]))
				node->family = numbers[j];
	}
	for (size_t i = 0; i < count; i++)
		strlist_release(&words[i]);
	free(words);
}

void
family_assign(struct graph *graph)
{
	for (size_t i = 0, count; i + 1 < graph->count; i += count) {
		const int *numbers;

		count = graph_named(graph, graph->nodes[graph->by_name[i]].name,
		                    &numbers);
		if (count > 1)
			group_namesakes(graph, numbers, count);
	}
}
