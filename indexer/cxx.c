/* C++ types, as Python users know them. */
#include "indexer/cxx.h"

#include <string.h>

#include "common/buf.h"
#include "common/text.h"

static const struct {
	const char *names;
	const char *python;
} types[] = {
	{ "Real double float", "float" },
	{ "int long short signed unsigned uint size_t id_t mask_t int32_t "
	  "int64_t uint32_t uint64_t",
	  "int" },
	{ "string char", "str" },
	{ "Complex", "complex" },
	{ "void", "None" },
	{ "Quaternionr", "Quaternion" },
	{ "Se3r", "tuple[Vector3, Quaternion]" },
	{ "vector list deque OpenMPArrayAccumulator Triangles", "list" },
	{ "map unordered_map NodeMap NodePairsMap", "dict" },
	{ "pair", "tuple" },
};

/* Templates that Python sees through. */
#define WRAPPERS "shared_ptr weak_ptr OpenMPAccumulator"

static void
add_name(struct buf *out, const char *name, size_t length)
{
	for (size_t i = 0; i < COUNT(types); i++) {
		if (text_among(name, length, types[i].names)) {
			buf_puts(out, types[i].python);
			return;
		}
	}
	/* Eigen's types end in r for Real. */
	if (text_among(name, length,
	               "Vector2r Vector3r Vector4r Vector6r VectorXr Matrix3r "
	               "Matrix6r MatrixXr AlignedBox2r AlignedBox3r"))
		length--;
	buf_add(out, name, length);
}

/* Of "const std::string" or "unsigned long", the last word names the type. */
static const char *
read_name(const char *at, const char **name, size_t *length)
{
	*length = 0;
	for (;;) {
		at += strspn(at, " \t:*&");
		size_t size = text_ident_length(at);

		if (size == 0)
			return at;
		if (!text_among(at, size, "const")) {
			*name = at;
			*length = size;
		}
		at += size;
	}
}

static const char *
read_type(const char *at, struct buf *out)
{
	const char *name = NULL;
	size_t length;

	at = read_name(at, &name, &length);
	if (length == 0)
		return NULL;
	bool wrapper = *at == '<' && text_among(name, length, WRAPPERS);
	if (!wrapper)
		add_name(out, name, length);
	if (*at != '<')
		return at;
	buf_puts(out, wrapper ? "" : "[");
	while ((at = read_type(at + 1, out)) && *at == ',')
		buf_puts(out, ", ");
	if (!at || *at != '>')
		return NULL;
	buf_puts(out, wrapper ? "" : "]");
	return at + 1 + strspn(at + 1, " \t*&");
}

char *
cxx_type(const char *cxx)
{
	struct buf out = { 0 };

	if (!cxx || strlen(cxx) > CXX_MAX_LENGTH)
		return NULL;
	const char *end = read_type(cxx, &out);
	if (end && !*end)
		return buf_detach(&out);
	buf_release(&out);
	return NULL;
}
