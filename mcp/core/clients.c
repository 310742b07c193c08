/* The peers of the HTTP transport. */
#include "mcp/core/clients.h"

#include <stdlib.h>

#include "common/text.h"

struct mcp_client *
mcp_client_hold(struct mcp_clients *clients, const char *session)
{
	pthread_mutex_lock(&clients->lock);
	struct mcp_client *client = session ? clients->first : NULL;

	while (client != NULL && !text_equal(client->session, session))
		client = client->next;
	if (client == NULL) {
		client = xmalloc(sizeof(*client));
		*client = (struct mcp_client){
			.peer = MCP_PEER_INIT,
			.session = session ? xstrdup(session) : NULL,
			.all = clients,
			.next = clients->first,
		};
		pthread_mutex_init(&client->turn, NULL);
		clients->first = client;
	}
	client->holders++;
	pthread_mutex_unlock(&clients->lock);
	return client;
}

void
mcp_client_release(void *held)
{
	struct mcp_client *client = held;
	struct mcp_clients *clients = client->all;

	pthread_mutex_lock(&clients->lock);
	if (--client->holders == 0) {
		struct mcp_client **link = &clients->first;

		while (*link != client)
			link = &(*link)->next;
		*link = client->next;
		pthread_mutex_destroy(&client->turn);
		free(client->session);
		free(client);
	}
	pthread_mutex_unlock(&clients->lock);
}
