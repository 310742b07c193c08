/* Sending responses, singly or gathered into a batch. */
#include "mcp/core/exchange.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/text.h"

struct mcp_exchange {
	struct mcp_sink *sink;
	atomic_size_t holders;
	pthread_mutex_t lock; /* guards the items of `batch` */
	cJSON *batch;         /* the responses so far; null if not a batch */
};

static void
send_now(struct mcp_sink *sink, cJSON *message)
{
	char *text = json_print(message);

	sink->send(sink, text);
	free(text);
	cJSON_Delete(message);
}

struct mcp_exchange *
mcp_exchange_new(struct mcp_sink *sink, bool batch)
{
	struct mcp_exchange *exchange = xcalloc(1, sizeof(*exchange));

	exchange->sink = sink;
	atomic_init(&exchange->holders, 1);
	pthread_mutex_init(&exchange->lock, NULL);
	exchange->batch = batch ? json_array() : NULL;
	return exchange;
}

void
mcp_exchange_hold(struct mcp_exchange *exchange)
{
	atomic_fetch_add(&exchange->holders, 1);
}

void
mcp_exchange_drop(struct mcp_exchange *exchange)
{
	if (atomic_fetch_sub(&exchange->holders, 1) > 1)
		return;
	if (exchange->batch != NULL && exchange->batch->child != NULL)
		send_now(exchange->sink, exchange->batch);
	else
		cJSON_Delete(exchange->batch);
	pthread_mutex_destroy(&exchange->lock);
	if (exchange->sink->finish != NULL)
		exchange->sink->finish(exchange->sink);
	free(exchange);
}

void
mcp_exchange_respond(struct mcp_exchange *exchange, cJSON *response)
{
	if (exchange->batch == NULL) {
		send_now(exchange->sink, response);
		return;
	}
	pthread_mutex_lock(&exchange->lock);
	json_push(exchange->batch, response);
	pthread_mutex_unlock(&exchange->lock);
}

void
mcp_exchange_notify(struct mcp_exchange *exchange, cJSON *notification)
{
	send_now(exchange->sink, notification);
}

/* We write "jsonrpc" first, and then either the id or the method. */
bool
mcp_is_notification(const char *line)
{
	return text_starts(line, "{\"jsonrpc\":\"2.0\",\"method\"");
}
