/*
 * The libcurl client. Every request has a connection of its own: when a reused
 * one closes early, libcurl sends the POST again, and code would run twice.
 */
#include "mcp/yade/http.h"

#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/buf.h"
#include "common/text.h"

#define REPLY_LIMIT (64 << 20)

/* Put off until it is needed: a session that only searches never pays. */
static void
initialise(void)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
}

static size_t
receive(char *bytes, size_t size, size_t count, void *context)
{
	struct buf *reply = context;

	if (reply->length + size * count > REPLY_LIMIT)
		return 0;
	buf_add(reply, bytes, size * count);
	return size * count;
}

static struct curl_slist *
make_headers(const char *token)
{
	struct curl_slist *headers =
	    curl_slist_append(NULL, "Content-Type: application/json");

	/* A large body would otherwise wait a second for "100 Continue". */
	headers = curl_slist_append(headers, "Expect:");
	if (token != NULL) {
		char *line = xasprintf("Authorization: Bearer %s", token);

		headers = curl_slist_append(headers, line);
		free(line);
	}
	return xcheck(headers);
}

static void
configure(CURL *curl, const struct http_request *request)
{
	char *url =
	    xasprintf("%s%s%s", request->url,
	              text_ends(request->url, "/") ? "" : "/", request->route);
	char *body = request->body ? json_print(request->body) : NULL;

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_PROXY,
	                 ""); /* http_proxy captures loopback */
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS,
	                 (long)(request->seconds * 1000));
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
	if (body != NULL)
		curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
	free(body);
	free(url);
}

static CURLcode
perform(CURL *curl, int cancel_fd)
{
	CURLM *multi = xcheck(curl_multi_init());
	struct curl_waitfd cancel = { .fd = cancel_fd,
		                      .events = CURL_WAIT_POLLIN };
	int running = 1, left;

	curl_multi_add_handle(multi, curl);
	while (cancel.revents == 0 &&
	       curl_multi_perform(multi, &running) == CURLM_OK && running)
		curl_multi_poll(multi, &cancel, cancel_fd >= 0, 1000, NULL);
	CURLMsg *done = curl_multi_info_read(multi, &left);
	CURLcode code = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
	curl_multi_remove_handle(multi, curl);
	curl_multi_cleanup(multi);
	return code;
}

static void
explain(CURL *curl, CURLcode code, double seconds, struct error *error)
{
	long sent = 0;

	curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
	if (code == CURLE_ABORTED_BY_CALLBACK)
		error_format(error, "cancelled", "the call was cancelled");
	else if (sent == 0)
		error_format(error, "unreachable", "%s",
		             curl_easy_strerror(code));
	else if (code == CURLE_OPERATION_TIMEDOUT)
		error_format(error, "stalled", "no reply within %g s", seconds);
	else if (code == CURLE_WRITE_ERROR)
		error_format(error, "refused",
		             "the reply is over the limit of %d MiB",
		             REPLY_LIMIT >> 20);
	else if (code == CURLE_UNSUPPORTED_PROTOCOL ||
	         code == CURLE_WEIRD_SERVER_REPLY)
		error_format(error, "refused",
		             "what answers there is not a bridge");
	else
		error_format(error, "dropped",
		             "the connection closed before the reply");
}

static cJSON *
read_reply(CURL *curl, const struct buf *text, struct error *error)
{
	cJSON *reply = json_parse_python(buf_text(text), text->length, error);
	const char *message = json_string(json_get(reply, "error"), "message");
	long status = 0;

	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	if (status / 100 == 2 && cJSON_IsObject(reply))
		return reply;
	error_format(error, "refused", "HTTP status %ld: %s", status,
	             message ? message : "what answers there is not a bridge");
	cJSON_Delete(reply);
	return NULL;
}

cJSON *
http_send(const struct http_request *request, struct error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct buf text = { 0 };
	cJSON *reply = NULL;

	pthread_once(&once, initialise);
	CURL *curl = xcheck(curl_easy_init());
	struct curl_slist *headers = make_headers(request->token);
	configure(curl, request);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &text);

	CURLcode code = perform(curl, request->cancel_fd);
	if (code == CURLE_OK)
		reply = read_reply(curl, &text, error);
	else
		explain(curl, code, request->seconds, error);
	curl_easy_cleanup(curl);
	curl_slist_free_all(headers);
	buf_release(&text);
	return reply;
}

int
http_check_url(const char *url, long *local_port, struct error *error)
{
	CURLU *parsed = xcheck(curl_url());
	char *host = NULL, *port = NULL;
	bool good =
	    (text_starts(url, "http://") || text_starts(url, "https://")) &&
	    curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
	    curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
	    curl_url_get(parsed, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) ==
	        CURLUE_OK;

	*local_port = 0;
	if (good &&
	    (text_equal(host, "localhost") || text_equal(host, "127.0.0.1") ||
	     text_equal(host, "[::1]") || text_equal(host, "0.0.0.0")))
		text_to_long(port, 1, 65535, local_port);
	curl_free(host);
	curl_free(port);
	curl_url_cleanup(parsed);
	if (!good)
		return error_set(
		    error, "invalid_arguments",
		    "\"%s\" is not a URL such as http://localhost:9002", url);
	return 0;
}
