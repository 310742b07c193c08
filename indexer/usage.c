/*
 * Which symbols a script uses. Python's types are not followed through
 * variables. A member counts for certain when it follows something of a known
 * class (O.bodies.append), and otherwise for whichever classes with such a
 * member the script has to do with.
 */
#include "indexer/usage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/text.h"
#include "indexer/mentions.h"

/* How much of a member's prior is that of its class or module. */
#define OWNER_SHARE 0.3

struct finder {
	const struct graph *graph;
	struct mentions mentions;
	int *meant;    /* the node of each mention, where that is certain */
	bool *in_play; /* by node: classes and modules that the script has */
	struct uses uses;
};

static void
bring_into_play(struct finder *finder, int n)
{
	for (; n != 0 && !finder->in_play[n];
	     n = finder->graph->nodes[n].parent)
		finder->in_play[n] = true;
}

static void
add_use(struct finder *finder, int n, const struct mention *mention,
        bool certain)
{
	struct use use = { n, mention->line, certain };

	for (size_t i = 0; i < finder->uses.count; i++) {
		struct use *known = &finder->uses.items[i];

		if (known->n == n && certain && !known->certain)
			*known = use;
		if (known->n == n)
			return;
	}
	*PUSH(finder->uses.items, finder->uses.count) = use;
}

static int
resolve_joined(const struct graph *graph, const char *head, const char *mark,
               const char *tail)
{
	char *reference = xasprintf("%s%s%s", head, mark, tail);
	int n = graph_resolve(graph, reference);

	free(reference);
	return n;
}

/* The member `name` of node `n`, of its type, or of what that contains. */
static int
member_of(const struct graph *graph, int n, const char *name)
{
	const struct symbol *symbol = graph->nodes[n].symbol;
	const char *type = symbol->type ? symbol->type : symbol->id;
	int member = resolve_joined(graph, type, ".", name);

	return member ? member : resolve_joined(graph, type, "[].", name);
}

static int
meaning_of(const struct finder *finder, const struct mention *mention)
{
	const struct graph *graph = finder->graph;
	int before = mention->dotted ? mention->receiver : mention->callee;

	if (before >= 0 &&
	    text_equal(finder->mentions.items[before].name, "yade"))
		return graph_resolve(graph, mention->name);
	if (before >= 0 && finder->meant[before] != 0)
		return member_of(graph, finder->meant[before], mention->name);
	if (mention->dotted || mention->callee >= 0)
		return 0;
	return graph_resolve(graph, mention->name);
}

/* Ip2_FrictMat_FrictMat_FrictPhys brings FrictPhys with it. */
static void
bring_related(struct finder *finder, const struct node *node)
{
	struct strlist parts = { 0 };

	strlist_split(&parts, node->symbol->id, "_");
	for (size_t i = 0; i < parts.count; i++)
		bring_into_play(finder,
		                graph_find(finder->graph, parts.items[i]));
	strlist_release(&parts);
	if (node->symbol->type != NULL)
		bring_into_play(
		    finder, graph_resolve(finder->graph, node->symbol->type));
}

static void
find_certain(struct finder *finder)
{
	for (size_t i = 0; i < finder->mentions.count; i++) {
		const struct mention *mention = &finder->mentions.items[i];
		int n = finder->meant[i] = meaning_of(finder, mention);
		const struct node *node = &finder->graph->nodes[n];

		if (n == 0)
			continue;
		/* A variable may be called box or wall, as functions are. */
		if (node->symbol->kind == YADEAPI_FUNCTION &&
		    !mention->called) {
			finder->meant[i] = 0;
			continue;
		}
		bring_into_play(finder, n);
		bring_related(finder, node);
		/* So may it be called b, which stands for a Body. */
		if (strcmp(node->name, mention->name) == 0 ||
		    strcmp(mention->name, "O") == 0)
			add_use(finder, n, mention, true);
	}
}

static void
find_likely(struct finder *finder)
{
	const struct graph *graph = finder->graph;

	for (size_t i = 0; i < finder->mentions.count; i++) {
		const struct mention *mention = &finder->mentions.items[i];
		const int *named;
		size_t count = graph_named(graph, mention->name, &named);

		for (size_t j = 0; finder->meant[i] == 0 && j < count; j++) {
			const struct node *node = &graph->nodes[named[j]];
			bool bare_call =
			    node->symbol->kind == YADEAPI_FUNCTION &&
			    mention->called && !mention->dotted;
			bool member = mention->dotted && node->owner != 0 &&
			              graph->nodes[node->owner].symbol->kind ==
			                  YADEAPI_CLASS;

			if ((bare_call || member) &&
			    finder->in_play[node->owner])
				add_use(finder, named[j], mention, count == 1);
		}
	}
}

struct uses
usage_find(const struct graph *graph, const char *script)
{
	/* Every simulation has these, whether or not it names them. */
	static const char *const always[] = { "Body", "State", "Sphere",
		                              "Interaction", "FrictMat" };
	struct finder finder = {
		.graph = graph,
		.in_play = xcalloc(graph->count, sizeof(bool)),
	};

	mentions_read(script, &finder.mentions);
	finder.meant = xcalloc(finder.mentions.count, sizeof(int));
	for (size_t i = 0; i < COUNT(always); i++)
		bring_into_play(&finder, graph_find(graph, always[i]));
	find_certain(&finder);
	find_likely(&finder);
	mentions_release(&finder.mentions);
	free(finder.meant);
	free(finder.in_play);
	return finder.uses;
}

/* A class is used, too, wherever its most used member is. */
static void
credit_owners(struct graph *graph, int *counts)
{
	for (size_t n = 1; n < graph->count; n++) {
		const struct node *node = &graph->nodes[n];

		if (node->uses > counts[n])
			counts[n] = node->uses;
		if (node->owner != 0 && node->uses / 2 > counts[node->owner])
			counts[node->owner] = node->uses / 2;
	}
}

void
usage_weigh(struct graph *graph, size_t example_count)
{
	int *counts = xcalloc(graph->count, sizeof(*counts));
	double scale = log(2 + (double)example_count);

	credit_owners(graph, counts);
	for (size_t n = 1; n < graph->count; n++) {
		struct node *node = &graph->nodes[n];
		double own = log(1 + counts[n]) / scale;
		double owner =
		    node->owner ? log(1 + counts[node->owner]) / scale : own;

		node->prior = (1 - OWNER_SHARE) * own + OWNER_SHARE * owner;
		if (node->symbol->flags & YADEAPI_DEPRECATED)
			node->prior = 0;
	}
	free(counts);
}
