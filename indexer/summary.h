/* The summary of a text. */
#ifndef INDEXER_SUMMARY_H
#define INDEXER_SUMMARY_H

#define SUMMARY_LIMIT 240

/* Its first sentence, or two if that is short. The caller owns the result. */
char *summary_of(const char *text);

#endif
