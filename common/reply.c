/* The envelope of a reply. */
#include "common/reply.h"

cJSON *
reply_ok(cJSON *data)
{
	cJSON *reply = json_object();

	json_set_bool(reply, "ok", true);
	json_set(reply, "data", data);
	return reply;
}

cJSON *
reply_error(const char *code, const char *message)
{
	cJSON *reply = json_object();

	json_set_bool(reply, "ok", false);
	cJSON *error = json_set(reply, "error", json_object());
	json_set_string(error, "code", code);
	json_set_string(error, "message", message);
	return reply;
}

cJSON *
reply_from_error(const struct error *error)
{
	return reply_error(error->code, error->message);
}

cJSON *
reply_details(cJSON *reply)
{
	cJSON *error = json_get(reply, "error");
	cJSON *details = json_get(error, "details");

	return details ? details : json_set(error, "details", json_object());
}
