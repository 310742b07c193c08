/* Sizing and converting the pictures that Mathics3 draws. */
#include "mcp/wolfram/picture.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base64.h"
#include "common/file.h"
#include "common/path.h"
#include "common/process.h"

#define CONVERT_LIMIT 120 /* seconds */

bool
picture_png_size(const struct buf *picture, struct size *size)
{
	uint32_t sides[2];

	if (picture->length < 24 || memcmp(picture->data, "\x89PNG", 4) != 0)
		return false;
	memcpy(sides, picture->data + 16, sizeof(sides));
	*size = (struct size){ (int)ntohl(sides[0]), (int)ntohl(sides[1]) };
	return true;
}

static void
replace(struct buf *picture, struct buf *with)
{
	buf_release(picture);
	*picture = *with;
}

static void
wrap_png(struct buf *picture, struct size own)
{
	struct buf svg = { 0 };

	buf_printf(
	    &svg,
	    "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
	    "xmlns=\"http://www.w3.org/2000/svg\">"
	    "<image width=\"100%%\" height=\"100%%\" "
	    "image-rendering=\"optimizeSpeed\" href=\"data:image/png;base64,",
	    own.width, own.height, own.width, own.height);
	base64_encode(&svg, picture->data, picture->length);
	buf_puts(&svg, "\"/></svg>");
	replace(picture, &svg);
}

/* Sets the root's width and height; its viewBox then scales the drawing. */
static int
resize_svg(struct buf *picture, struct size size, struct error *error)
{
	const char *root = strstr(buf_text(picture), "<svg");
	const char *first = root != NULL ? strstr(root, " width=\"") : NULL;
	const char *second = first != NULL ? strstr(first, " height=\"") : NULL;
	const char *rest = second != NULL ? strchr(second + 9, '"') : NULL;
	double width = rest != NULL ? strtod(first + 8, NULL) : 0;
	double height = rest != NULL ? strtod(second + 9, NULL) : 0;
	struct buf svg = { 0 };

	if (!(width > 0 && height > 0))
		return error_set(error, "evaluation_failed",
		                 "The kernel drew no usable picture.");
	double scale = size.width > 0    ? size.width / width
	               : size.height > 0 ? size.height / height
	                                 : 1;

	buf_add(&svg, picture->data, (size_t)(first - picture->data));
	buf_printf(
	    &svg, " width=\"%.0f\" height=\"%.0f%s", fmax(width * scale, 1),
	    size.height > 0 ? size.height : fmax(height * scale, 1), rest);
	replace(picture, &svg);
	return 0;
}

int
picture_convert(struct buf *picture, const char *format, struct size size,
                const char *scratch, struct error *error)
{
	/* At 72 dpi a pixel is a point of the PDF. */
	const char *const argv[] = { "rsvg-convert", "-f",    format, "-b",
		                     "white",        "-d",    "72",   "-p",
		                     "72",           scratch, NULL };
	struct buf out = { 0 };
	struct size own;

	if (picture_png_size(picture, &own)) {
		if (size.width == 0 && size.height == 0)
			return 0;
		wrap_png(picture, own);
	}
	if (resize_svg(picture, size, error) != 0)
		return -1;
	if (strcmp(format, "svg") == 0)
		return 0;
	char *program = path_find_program(argv[0]);

	if (program == NULL)
		return error_set(error, "evaluation_failed",
		                 "With Mathics3, %s needs rsvg-convert. "
		                 "Install librsvg2-bin, or export svg.",
		                 format);
	free(program);
	if (file_write(scratch, picture->data, picture->length, 0600, error) !=
	    0)
		return error_set(error, "filesystem_error", "%s",
		                 error->message);
	int status = process_output(argv, CONVERT_LIMIT, &out, error);

	replace(picture, &out);
	return status == 0 ? 0
	                   : error_set(error, "evaluation_failed", "%s",
	                               error->message);
}
