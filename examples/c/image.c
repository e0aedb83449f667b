/* A lossy codec for greyscale images, whose only distortion is white Gaussian noise.
 *
 *     image encode SIGMA < in.pgm > image.rcc
 *     image decode < image.rcc > out.pgm
 *
 * Each row is a step. Its target is the row plus noise of deviation SIGMA, and its prior is centred
 * on the sample of the row above, which the decoder has by then.
 */

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rcc.h>

enum { SEED = 1, MAX_SIDE = 1 << 16 };

static rcc_error *error;

static void require(int holds, const char *otherwise) {
    if (holds) return;
    fprintf(stderr, "image: %s\n", otherwise);
    exit(1);
}

static void must(rcc_status status) { require(status == RCC_OK, rcc_error_text(error)); }

static void *resize(void *memory, size_t size) {
    memory = realloc(memory, size);
    require(memory != NULL, "out of memory");
    return memory;
}

/* Reads a number of a PGM header, and the one blank after it. */
static size_t header_number(void) {
    int c;
    size_t number = 0;
    while (isspace(c = getchar()) || c == '#')
        if (c == '#')
            while ((c = getchar()) != '\n' && c != EOF) {
            }
    for (; isdigit(c) && number <= MAX_SIDE; c = getchar())
        number = 10 * number + (size_t)(c - '0');
    require(isspace(c) && number >= 1 && number <= MAX_SIDE, "a PGM's sides must be 1 to 65536");
    return number;
}

/* Room for the samples of two rows, which take turns. The row above the image is mid-grey. */
static double *two_rows(size_t width) {
    double *rows = resize(NULL, 2 * width * sizeof *rows);
    for (size_t x = 0; x < width; x++) rows[x] = 128;
    return rows;
}

static void encode(double sigma) {
    require(sigma >= 0.01 && sigma <= 1000, "SIGMA must be from 0.01 to 1000");
    require(getchar() == 'P' && getchar() == '5', "the input is not a binary PGM image");
    size_t width = header_number(), height = header_number(), length;
    require(header_number() == 255, "the image's white must be 255");

    rcc_encoder *encoder;
    must(rcc_encoder_new(NULL, SEED, &encoder, &error));
    must(rcc_encoder_uniform_index(encoder, width - 1, MAX_SIDE, &error));
    must(rcc_encoder_uniform_index(encoder, height - 1, MAX_SIDE, &error));
    float *pixels = resize(NULL, width * sizeof *pixels);
    double *rows = two_rows(width);
    for (size_t y = 0; y < height; y++) {
        double *above = rows + y % 2 * width, *sample = rows + (y + 1) % 2 * width, energy = 0;
        for (size_t x = 0; x < width; x++) {
            int pixel = getchar();
            require(pixel != EOF, "the image is cut short");
            pixels[x] = (float)pixel;
            energy += (pixel - above[x]) * (pixel - above[x]);
        }
        /* The prior's deviation goes ahead as a whole number, which both sides read alike. */
        uint64_t spread = (uint64_t)ceil(sqrt(energy / (double)width + sigma * sigma));
        must(rcc_encoder_index(encoder, spread, &error));
        must(rcc_encoder_gaussian(encoder, rcc_floats(pixels, width), rcc_scalar(sigma),
                                  rcc_doubles(above, width), rcc_scalar((double)spread), sample,
                                  width, NULL, &error));
    }

    rcc_encoder_message(encoder, NULL, 0, &length, NULL);
    uint8_t *message = resize(NULL, length);
    must(rcc_encoder_message(encoder, message, length, &length, &error));
    fwrite(message, 1, length, stdout);
    fprintf(stderr, "%.2f bits a pixel\n", 8.0 * (double)length / (double)(width * height));
    rcc_encoder_free(encoder);
    free(message), free(rows), free(pixels);
}

static void decode(void) {
    uint8_t *message = NULL, *image = NULL;
    size_t length = 0;
    for (size_t room = 4096; !feof(stdin); room *= 2) {
        message = resize(message, room);
        length += fread(message + length, 1, room - length, stdin);
        require(!ferror(stdin), "cannot read the input");
    }

    rcc_decoder *decoder;
    uint64_t last_x, last_y, spread;
    must(rcc_decoder_new(NULL, SEED, message, length, &decoder, &error));
    must(rcc_decoder_uniform_index(decoder, MAX_SIDE, &last_x, &error));
    must(rcc_decoder_uniform_index(decoder, MAX_SIDE, &last_y, &error));
    size_t width = (size_t)last_x + 1, height = (size_t)last_y + 1;
    double *rows = two_rows(width);
    image = resize(NULL, width * height);
    for (size_t y = 0; y < height; y++) {
        double *above = rows + y % 2 * width, *sample = rows + (y + 1) % 2 * width;
        must(rcc_decoder_index(decoder, &spread, &error));
        must(rcc_decoder_gaussian(decoder, rcc_doubles(above, width), rcc_scalar((double)spread),
                                  sample, width, &error));
        for (size_t x = 0; x < width; x++)
            image[y * width + x] = (uint8_t)fmin(fmax(round(sample[x]), 0), 255);
    }
    must(rcc_decoder_finish(decoder, NULL, &error));

    printf("P5\n%zu %zu\n255\n", width, height);
    fwrite(image, width, height, stdout);
    rcc_decoder_free(decoder);
    free(image), free(rows), free(message);
}

int main(int argc, char **argv) {
    if (argc == 3 && !strcmp(argv[1], "encode")) encode(atof(argv[2]));
    else if (argc == 2 && !strcmp(argv[1], "decode")) decode();
    else require(0, "usage: image encode SIGMA | image decode (standard input to standard output)");
    require(!fflush(stdout) && !ferror(stdout), "cannot write the output");
    return 0;
}
