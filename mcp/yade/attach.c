/* Choosing the bridge to talk to. */
#include "mcp/yade/attach.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/buf.h"
#include "common/path.h"
#include "common/sockets.h"
#include "common/text.h"
#include "mcp/yade/discovery.h"
#include "mcp/yade/history.h"
#include "mcp/yade/http.h"

bool
attach_is_local(const cJSON *bridge)
{
	return json_string(bridge, "history") != NULL;
}

static cJSON *
bridge_at(const char *url, const char *token)
{
	cJSON *bridge = json_object();

	json_set_string(bridge, "url", url);
	json_set_string(bridge, "token", token);
	return bridge;
}

static cJSON *
named_bridge(const struct settings *settings, cJSON *live)
{
	struct error ignored;
	cJSON *bridge;
	long port;

	cJSON_ArrayForEach(bridge, live) {
		http_check_url(json_string(bridge, "url"), &port, &ignored);
		if (port != 0 && port == settings->bridge_port)
			return cJSON_DetachItemViaPointer(live, bridge);
	}
	return bridge_at(settings->bridge_url, settings->token);
}

/*
 * A bridge on the usual port that left no file. YADE's own Python prompt may
 * be there instead, or another user's bridge, and neither must get our code.
 * One that is `known` is not asked again, as it may be too busy to answer.
 */
static cJSON *
unlisted_bridge(const struct settings *settings, bool known)
{
	if (settings->probe_port == 0 ||
	    !sockets_trusted_listener((unsigned)settings->probe_port))
		return NULL;
	char *url = xasprintf("http://localhost:%ld", settings->probe_port);
	struct http_request probe = {
		.url = url,
		.route = "health",
		.token = settings->token,
		.seconds = 1,
		.cancel_fd = -1,
	};
	struct error ignored;
	cJSON *health = known ? NULL : http_send(&probe, &ignored);

	/* One of ours on this machine without a file here has another HOME. */
	known |=
	    json_string(health, "runtime_mode") != NULL &&
	    (json_string(health, "history") == NULL || settings->token != NULL);
	cJSON *bridge = known ? bridge_at(url, settings->token) : NULL;
	cJSON_Delete(health);
	free(url);
	return bridge;
}

/* The only bridge whose `key` has that value, or with no key the only one. */
static cJSON *
only(cJSON *live, const char *key, const char *value)
{
	cJSON *bridge, *found = NULL;
	int count = 0;

	cJSON_ArrayForEach(bridge, live) {
		if (key == NULL ||
		    (value && text_equal(json_string(bridge, key), value))) {
			found = bridge;
			count++;
		}
	}
	return count == 1 ? cJSON_DetachItemViaPointer(live, found) : NULL;
}

static void
explain_choice(const cJSON *live, struct error *error)
{
	struct buf list = { 0 };
	const cJSON *bridge;

	cJSON_ArrayForEach(bridge, live)
		buf_printf(&list, "%s%s in %s", list.length ? "; " : "",
		           json_string(bridge, "url"),
		           json_string(bridge, "directory"));
	if (list.length == 0)
		error_format(error, "no_bridge",
		             "no YADE with a bridge is running");
	else
		error_format(error, "several_bridges",
		             "several YADEs are running: %s", list.data);
	buf_release(&list);
}

static cJSON *
choose(struct app *app, cJSON *live, struct error *error)
{
	char *here = getcwd(NULL, 0);
	cJSON *bridge =
	    only(live, "session", json_string(app->bridge, "session"));

	if (bridge == NULL)
		bridge = only(live, "directory", here);
	if (bridge == NULL)
		bridge = only(live, NULL, NULL);
	bool known = app->bridge != NULL && !attach_is_local(app->bridge);
	if (bridge == NULL && (known || live->child == NULL))
		bridge = unlisted_bridge(&app->settings, known);
	if (bridge == NULL)
		explain_choice(live, error);
	free(here);
	return bridge;
}

cJSON *
attach_bridge(struct app *app, struct error *error)
{
	cJSON *live = discovery_live();

	pthread_mutex_lock(&app->lock);
	cJSON *bridge = app->settings.bridge_url
	                    ? named_bridge(&app->settings, live)
	                    : choose(app, live, error);
	/* When a named bridge dies, its history is still the one that is meant.
	 */
	if (bridge != NULL &&
	    (attach_is_local(bridge) || !app->settings.bridge_url)) {
		cJSON_Delete(app->bridge);
		app->bridge = xcheck(cJSON_Duplicate(bridge, true));
	}
	pthread_mutex_unlock(&app->lock);
	cJSON_Delete(live);
	return bridge;
}

void
attach_histories(struct app *app, struct strlist *histories)
{
	struct strlist all = { 0 };

	pthread_mutex_lock(&app->lock);
	if (attach_is_local(app->bridge))
		strlist_add(&all, json_string(app->bridge, "history"));
	pthread_mutex_unlock(&app->lock);
	strlist_take(&all, path_absolute(HISTORY_NAME));
	discovery_histories(&all);
	for (size_t i = 0; i < all.count; i++)
		if (history_has_tasks(all.items[i]))
			strlist_add_once(histories, all.items[i]);
	strlist_release(&all);
}
