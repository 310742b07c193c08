/* Runs a fuzz target on the files that are named, without libFuzzer. */
#include "common/file.h"
#include "tests/fuzz/fuzz.h"

int
main(int argc, char **argv)
{
	REQUIRE(argc > 1);
	for (int i = 1; i < argc; i++) {
		struct buf input = { 0 };
		struct error error;

		REQUIRE(file_read(argv[i], 1 << 20, &input, &error) == 0);
		/* An exact copy, so that a sanitizer sees a read past it. */
		uint8_t *exact = xmalloc(input.length);
		memcpy(exact, buf_text(&input), input.length);
		LLVMFuzzerTestOneInput(exact, input.length);
		free(exact);
		buf_release(&input);
	}
	printf("%s: %d inputs\n", argv[0], argc - 1);
	return 0;
}
