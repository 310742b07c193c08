/* Rules about the attributes of YADE's objects. */
#include "mcp/yade/check/source_attributes.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "mcp/yade/check/source_advice.h"
#include "searchd/lookup.h"

static const char mutators[] =
    "append extend insert remove pop clear sort reverse normalize update";

/* Where a body keeps what people look for on the body itself. */
static const struct {
	const char *attribute, *class;
} body_parts[] = { { "state", "State" },
	           { "shape", "Shape" },
	           { "shape", "Sphere" },
	           { "material", "FrictMat" } };

/* What people write, where no near name would lead them to the right thing. */
static const struct {
	const char *class, *typed, *fix;
} elsewhere[] = {
	{ "Body", "fixed",
	  "Write dynamic = False to fix a body, and dynamic = True to free "
	  "it." },
	{ "Omega", "gravity", "Set the gravity of the NewtonIntegrator." },
	{ "Omega", "damping", "Set the damping of the NewtonIntegrator." },
	{ "IGeom", "overlap", "Write penetrationDepth." },
	{ "Body State", "force forces",
	  "Write O.forces.f(b.id) to read the force on a body b, and "
	  "O.forces.setPermF(b.id, f) to apply one." },
	{ "Body State", "torque moment",
	  "Write O.forces.t(b.id) to read the torque on a body b, and "
	  "O.forces.setPermT(b.id, t) to apply one." },
	{ "Body State Shape", "index id number",
	  "Write b.id for the number of a body b." },
	{ "IGeom", "normalForce shearForce kn ks",
	  "Read it from the contact's phys, not from its geom." },
	{ "IPhys", "penetrationDepth normal contactPoint",
	  "Read it from the contact's geom, not from its phys." },
	{ "TriaxialStressController", "strainRate1 strainRate2 strainRate3",
	  "Give the rate as goal1, goal2 or goal3, and take that axis out of "
	  "stressMask." },
	{ "State", "radius", "Write b.shape.radius for a sphere b." },
	{ "State", "dynamic fixed",
	  "Write b.dynamic = False to fix a body b." },
};

/* The index lacks what the constructor of a class in Python assigns. */
static bool
is_compiled(const struct yadeapi_entry *class)
{
	return class->owner == NULL ||
	       text_equal(class->owner, "minieigenHP") ||
	       text_equal(class->id, "pack.SpherePack");
}

static bool
lacks_attribute(const struct source *source, const struct node *node)
{
	const struct meaning *of = &node->of->meaning;

	return node->op == OP_ATTR && node->missing && !source->other_build &&
	       of->entry != NULL && of->entry->kind == YADEAPI_CLASS &&
	       (is_compiled(of->entry) || node->called);
}

/* Whether the script reads, or writes, that attribute of its own anywhere. */
static bool
has_own(const struct source *source, const char *name, enum role role)
{
	for (size_t i = 0; i < source->count; i++) {
		const struct node *node = &source->nodes[i];

		if (node->op == OP_ATTR && node->role == role &&
		    node->member == NULL && text_equal(node->name, name))
			return true;
		if (node->op == OP_CALL &&
		    source_among("getattr setattr hasattr", node->of->name)) {
			const struct node *key = source_node(
			    source, cJSON_GetArrayItem(
			                json_get(node->facts, "values"), 1));

			if (key->op == OP_STRING
			        ? text_equal(key->name, name)
			        : role == ROLE_WRITE && *node->of->name == 's')
				return true;
		}
	}
	return role == ROLE_READ &&
	       check_lists(json_get(source->facts, "member_words"), name);
}

static void
find_in_parts(struct source *source, const char *typed, struct strlist *names)
{
	const char *name = text_equal(typed, "velocity")   ? "vel"
	                   : text_equal(typed, "position") ? "pos"
	                                                   : typed;

	if (text_equal(name, "fixed"))
		strlist_add(names, "dynamic");
	for (size_t i = 0; names->count == 0 && i < COUNT(body_parts); i++)
		if (!text_equal(name, "label") &&
		    source_member(source, body_parts[i].class, name, false) !=
		        NULL)
			strlist_take(
			    names,
			    xasprintf("%s.%s", body_parts[i].attribute, name));
}

/* It is no use to advise assigning to what is read-only. */
static void
find_near(struct source *source, const struct node *node, struct strlist *names)
{
	const struct meaning *of = &node->of->meaning;
	struct strlist near = { 0 };

	source_near(source, of, node->name, &near);
	for (size_t i = 0; i < near.count; i++) {
		const struct yadeapi_entry *member = source_member(
		    source, of->entry->id, near.items[i], of->open);

		if (node->role != ROLE_WRITE || member == NULL ||
		    !(member->flags & YADEAPI_READ_ONLY))
			strlist_add(names, near.items[i]);
	}
	strlist_release(&near);
}

/* People give bodies attributes of their own, so only a close name counts. */
static void
find_meant(struct source *source, const struct node *node,
           struct strlist *names)
{
	struct strlist near = { 0 };

	if (!source_is(&node->of->meaning, SORT_OBJECT, "Body")) {
		find_near(source, node, names);
		return;
	}
	find_in_parts(source, node->name, names);
	source_near(source, &node->of->meaning, node->name, &near);
	if (names->count == 0)
		source_slips(node->name, &near, names);
	strlist_release(&near);
}

static const char *
known_fix(const struct node *node)
{
	for (size_t i = 0; i < COUNT(elsewhere); i++)
		if (source_among(elsewhere[i].class,
		                 node->of->meaning.entry->id) &&
		    source_among(elsewhere[i].typed, node->name))
			return elsewhere[i].fix;
	return NULL;
}

static void
report(struct source *source, const struct node *node, enum severity severity,
       const struct strlist *names, const char *effect)
{
	const struct meaning *of = &node->of->meaning;
	char *otherwise =
	    xasprintf("Browse %s for its attributes.", of->entry->id);
	char *advice =
	    source_advice(source, of->entry->id, node->name, names, otherwise);
	const struct yadeapi_entry *function =
	    node->called ? source_lookup(source, NULL, node->name, NULL) : NULL;

	if (function != NULL && function->kind == YADEAPI_FUNCTION) {
		free(advice);
		advice = xasprintf(
		    "Write %s(), which is a function of its own.", node->name);
	}
	const char *fix = known_fix(node);

	check_report(source->check, severity, node->line, fix ? fix : advice,
	             "%s has no %s %s%s", of->entry->id,
	             node->called ? "method" : "attribute", node->name, effect);
	free(advice);
	free(otherwise);
}

void
source_unknown_attribute(struct source *source, struct node *node)
{
	struct strlist names = { 0 };

	if (!lacks_attribute(source, node) || node->role == ROLE_WRITE ||
	    has_own(source, node->name, ROLE_WRITE) ||
	    !source_may_guess(source))
		return;
	find_meant(source, node, &names);
	bool body = source_is(&node->of->meaning, SORT_OBJECT, "Body");

	if (names.count > 0 || (!body && known_fix(node) != NULL))
		report(source, node, source_severity(source, node), &names, "");
	else if (node->called || !body)
		report(source, node, SEVERITY_WARNING, &names, "");
	strlist_release(&names);
}

/* An attribute that the script reads back does something, if not in YADE. */
void
source_misspelt_assignment(struct source *source, struct node *node)
{
	struct strlist names = { 0 };

	if (!lacks_attribute(source, node) || node->role != ROLE_WRITE ||
	    !source_may_guess(source))
		return;
	find_meant(source, node, &names);
	const char *best = names.count > 0 ? names.items[0] : NULL;
	bool body = source_is(&node->of->meaning, SORT_OBJECT, "Body");
	bool slip = best != NULL && strchr(best, '.') == NULL &&
	            near_is_slip(node->name, best);
	bool spelt_out =
	    best != NULL &&
	    source_among("velocity position orientation angularVelocity",
	                 node->name);
	const char *effect = ", so YADE ignores this assignment";

	if (has_own(source, node->name, ROLE_READ)) {
		if (body ? slip && strcasecmp(node->name, best) == 0
		         : slip || spelt_out)
			report(source, node, SEVERITY_WARNING, &names, effect);
	} else if (best != NULL || !body) {
		report(source, node,
		       !body && (slip || spelt_out) ? SEVERITY_ERROR
		                                    : SEVERITY_WARNING,
		       &names, effect);
	}
	strlist_release(&names);
}

void
source_read_only(struct source *source, struct node *node)
{
	const struct yadeapi_entry *member = node->member;
	static const struct {
		const char *id, *fix;
	} fixes[] = {
		{ "Omega.iter",
		  "Call O.resetTime(), or set O.stopAtIter to end a run." },
		{ "Omega.time",
		  "Call O.resetTime(), or set O.stopAtTime to end a run." },
		{ "Omega.bodies",
		  "Call O.bodies.append() or O.bodies.clear()." },
		{ "Omega.materials", "Call O.materials.append()." },
		{ "Omega.running", "Call O.run() or O.pause()." },
		{ "Omega.numThreads",
		  "Start YADE with -j and the number of threads." },
		{ "Omega.cell", "Set O.periodic = True, then O.cell.hSize." },
	};
	const char *fix = "Remove the assignment: YADE sets this itself.";

	if (member == NULL || member->kind != YADEAPI_ATTRIBUTE ||
	    !(member->flags & YADEAPI_READ_ONLY) ||
	    (node->role != ROLE_WRITE && node->role != ROLE_UPDATE))
		return;
	for (size_t i = 0; i < COUNT(fixes); i++)
		if (text_equal(fixes[i].id, member->id))
			fix = fixes[i].fix;
	check_report(
	    source->check, source_severity(source, node), node->line, fix,
	    "%s is read-only, so assigning to it raises AttributeError",
	    member->id);
}

/* The expression that a statement changes in place; null if it is none. */
static const struct node *
changed_by(const struct node *node)
{
	const struct node *changed = node->of;

	if (node->op == OP_CALL && node->discarded && changed->op == OP_ATTR &&
	    source_among(mutators, changed->name))
		changed = changed->of;
	else if ((node->op != OP_ITEM && node->op != OP_SLICE) ||
	         node->role == ROLE_READ)
		return NULL;
	/* The engines in a copied list are the real ones; vectors are not. */
	while (changed->op == OP_ITEM &&
	       (changed->meaning.entry == NULL ||
	        changed->meaning.entry->owner != NULL))
		changed = changed->of;
	/* A copy in a variable is of use if anything else mentions it. */
	if (changed->op == OP_NAME && changed->of->op == OP_ATTR &&
	    changed->of->uses == 1)
		changed = changed->of;
	return changed;
}

void
source_changed_copy(struct source *source, struct node *node)
{
	const struct node *changed = changed_by(node);
	const struct yadeapi_entry *member = changed ? changed->member : NULL;

	if (member == NULL || !(member->flags & YADEAPI_BY_VALUE))
		return;
	char *text = source_spelling(changed), *fix;

	if (member->flags & YADEAPI_READ_ONLY)
		fix = xstrdup(
		    "Remove the statement: the attribute is read-only.");
	else if (node->op == OP_CALL && text_equal(node->of->name, "append"))
		fix = xasprintf("Write %s = %s + [item].", text, text);
	else
		fix = xasprintf(
		    "Assign the whole value: v = %s; change v; %s = v", text,
		    text);
	check_report(source->check, SEVERITY_ERROR, node->line, fix,
	             "%s gives a copy, so changing it in place has no effect",
	             text);
	free(fix);
	free(text);
}
