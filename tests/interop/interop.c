/* The C side of the test that `run` describes. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rcc.h"

#define SEED UINT64_C(0xfedcba9876543210)
enum { ELEMENTS = 500, ROWS = 20, SYMBOLS = 5, CAPACITY = 1 << 16 };
static const double PRIOR[SYMBOLS] = {5, 4, 3, 2, 1};

static rcc_error *error;
static double coarse[ELEMENTS], fine[ELEMENTS];
static uint32_t symbols[ROWS];
static uint8_t mask[ELEMENTS];

static void check(rcc_status status) {
    if (status != RCC_OK) {
        fprintf(stderr, "%s\n", rcc_error_text(error));
        exit(1);
    }
}

static void show(uint64_t value) { printf("%" PRIx64 "\n", value); }

static void show_sample(const double *sample) {
    for (int i = 0; i < ELEMENTS; i++) {
        uint64_t bits;
        memcpy(&bits, &sample[i], sizeof bits);
        show(bits);
    }
}

static size_t write_message(uint32_t method, uint8_t *message) {
    float mean[ELEMENTS], q[ROWS * SYMBOLS];
    double std[ELEMENTS], ones[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++) {
        mean[i] = (i * 37 % 101) / 32.0f - 1.5f;
        std[i] = (1 + i % 7) / 10.0;
        ones[i] = std[i] + 0.125;
    }
    for (int i = 0; i < ROWS * SYMBOLS; i++) q[i] = i * 7 % 11;

    rcc_options *options;
    rcc_encoder *encoder;
    check(rcc_options_new(&options, &error));
    check(rcc_options_set_method(options, method, &error));
    check(rcc_options_set_effort(options, 2, &error));
    check(rcc_encoder_new(options, SEED, &encoder, &error));
    check(rcc_encoder_gaussian(encoder, rcc_floats(mean, ELEMENTS), rcc_doubles(std, ELEMENTS),
                               rcc_scalar(0), rcc_scalar(1), coarse, ELEMENTS, NULL, &error));
    check(rcc_encoder_gaussian(encoder, rcc_floats(mean, ELEMENTS), rcc_scalar(0.01),
                               rcc_doubles(coarse, ELEMENTS), rcc_scalar(0.5), fine, ELEMENTS, NULL,
                               &error));
    show_sample(coarse);
    show_sample(fine);
    for (uint32_t each = RCC_CATEGORICAL_AUTO; each <= RCC_CATEGORICAL_STEERED; each++) {
        check(rcc_encoder_categorical(encoder, rcc_floats(q, ROWS * SYMBOLS),
                                      rcc_doubles(PRIOR, SYMBOLS), SYMBOLS, each, 0, symbols, ROWS,
                                      &error));
        for (int row = 0; row < ROWS; row++) show(symbols[row]);
    }
    check(rcc_encoder_bernoulli(encoder, rcc_doubles(ones, ELEMENTS), rcc_scalar(0.5), mask,
                                ELEMENTS, NULL, &error));
    for (int i = 0; i < ELEMENTS; i++) show(mask[i]);
    check(rcc_encoder_index(encoder, SEED, &error));
    check(rcc_encoder_uniform_index(encoder, 617, 1000, &error));
    show(SEED);
    show(617);

    size_t length;
    check(rcc_encoder_message(encoder, message, CAPACITY, &length, &error));
    rcc_encoder_free(encoder);
    rcc_options_free(options);
    return length;
}

static void read_message(const uint8_t *message, size_t length) {
    rcc_decoder *decoder;
    check(rcc_decoder_new(NULL, SEED, message, length, &decoder, &error));
    check(rcc_decoder_gaussian(decoder, rcc_scalar(0), rcc_scalar(1), coarse, ELEMENTS, &error));
    check(rcc_decoder_gaussian(decoder, rcc_doubles(coarse, ELEMENTS), rcc_scalar(0.5), fine,
                               ELEMENTS, &error));
    show_sample(coarse);
    show_sample(fine);
    for (uint32_t each = RCC_CATEGORICAL_AUTO; each <= RCC_CATEGORICAL_STEERED; each++) {
        check(rcc_decoder_categorical(decoder, rcc_doubles(PRIOR, SYMBOLS), SYMBOLS, symbols, ROWS,
                                      &error));
        for (int row = 0; row < ROWS; row++) show(symbols[row]);
    }
    check(rcc_decoder_bernoulli(decoder, rcc_scalar(0.5), mask, ELEMENTS, &error));
    for (int i = 0; i < ELEMENTS; i++) show(mask[i]);
    uint64_t index;
    check(rcc_decoder_index(decoder, &index, &error));
    show(index);
    check(rcc_decoder_uniform_index(decoder, 1000, &index, &error));
    show(index);
    check(rcc_decoder_finish(decoder, NULL, &error));
    rcc_decoder_free(decoder);
}

int main(int argc, char **argv) {
    static const char *const files[] = {
        [RCC_METHOD_AUTO] = "auto.rcc",
        [RCC_METHOD_TRELLIS] = "trellis.rcc",
        [RCC_METHOD_DITHER] = "dither.rcc",
        [RCC_METHOD_ORC] = "orc.rcc",
        [RCC_METHOD_EXACT] = "exact.rcc",
    };
    static uint8_t message[CAPACITY];
    bool writing = argc > 1 && strcmp(argv[1], "write") == 0;
    for (uint32_t method = 0; method < sizeof files / sizeof *files; method++) {
        FILE *file = fopen(files[method], writing ? "wb" : "rb");
        if (!file) {
            perror(files[method]);
            return 1;
        }
        if (writing) {
            fwrite(message, 1, write_message(method, message), file);
        } else {
            read_message(message, fread(message, 1, CAPACITY, file));
        }
        fclose(file);
    }
    return 0;
}
