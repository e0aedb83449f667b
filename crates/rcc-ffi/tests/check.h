/* What the C tests share. A failed check ends the program. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rcc.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

/* These take a function and its arguments but the last, and check its status and its error. */
#define OK(function, ...) GIVES(RCC_OK, "", function, __VA_ARGS__)
#define REFUSES(words, function, ...) GIVES(RCC_ERROR_ARGUMENT, words, function, __VA_ARGS__)
#define GIVES(status, words, function, ...)                                                        \
    do {                                                                                           \
        rcc_error *error_ = NULL;                                                                  \
        rcc_status found_ = function(__VA_ARGS__, &error_);                                        \
        int right_ = found_ == (status) && (found_ == RCC_OK) == !error_ &&                        \
                     strstr(rcc_error_text(error_), words);                                        \
        check(right_, found_ ? rcc_error_text(error_) : "no error", __FILE__, __LINE__);           \
        rcc_error_free(error_);                                                                    \
    } while (0)

static inline void check(int holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        exit(1);
    }
}

/* A block of just this size, so that valgrind sees any access past its end. */
static inline void *block(size_t size) {
    void *memory = malloc(size);
    CHECK(memory != NULL);
    return memory;
}
