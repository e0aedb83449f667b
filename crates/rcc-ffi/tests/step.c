/* The general step, against the typed calls, in a batch, and with bad arguments. */

#include "check.h"

enum { ROWS = 40, SYMBOLS = 3 };

static int idle(void *context, size_t first, const double *x, double *out, size_t count) {
    (void)context, (void)first, (void)x, (void)out, (void)count;
    return 0;
}

static void as_typed(void) {
    const double q[SYMBOLS] = {0.2, 0.5, 0.3};
    uint32_t sent[ROWS], typed[ROWS], got[ROWS];
    uint8_t message[128], expected[128];
    char method[] = "steered";
    size_t length, size;
    double kl_bits, delivered_bits, estimate;
    rcc_encoder *encoder, *twin;
    rcc_decoder *decoder;
    rcc_step *step;

    OK(rcc_step_new, "categorical", &step);
    OK(rcc_step_set_array, step, "p", rcc_scalar(1));
    OK(rcc_step_set_array, step, "q", rcc_floats(NULL, 9));
    OK(rcc_step_set_array, step, "q", rcc_doubles(q, SYMBOLS));
    OK(rcc_step_set_integer, step, "symbols", SYMBOLS);
    OK(rcc_step_set_text, step, "method", method);
    method[0] = 0;
    OK(rcc_encoder_new, NULL, 7, &encoder);
    OK(rcc_encoder_copy, encoder, &twin);
    REFUSES("width is 8", rcc_encoder_step, encoder, step, sent, ROWS / 2, 8, NULL, NULL);
    OK(rcc_encoder_step, encoder, step, sent, ROWS, sizeof *sent, &kl_bits, &delivered_bits);
    CHECK(fabs(kl_bits - ROWS * 0.0994872) < 1e-4 && delivered_bits == kl_bits);
    OK(rcc_encoder_categorical, twin, rcc_doubles(q, SYMBOLS), rcc_scalar(1), SYMBOLS,
       RCC_CATEGORICAL_STEERED, 0, typed, ROWS);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    OK(rcc_encoder_message, twin, expected, sizeof expected, &size);
    CHECK(size == length && !memcmp(message, expected, size) && !memcmp(sent, typed, sizeof sent));
    OK(rcc_step_estimate, NULL, step, ROWS, &estimate);
    CHECK(fabs(estimate - 8.0 * length) < 40);

    OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
    OK(rcc_decoder_step, decoder, step, got, ROWS, sizeof *got);
    OK(rcc_decoder_finish, decoder, NULL);
    CHECK(!memcmp(sent, got, sizeof sent));
    rcc_encoder_free(encoder), rcc_encoder_free(twin), rcc_decoder_free(decoder);
    rcc_step_free(step);
}

static void in_a_batch(void) {
    const float q[6] = {1, 0, 1, 0, 0, 1};
    uint8_t *sent = block(6), got[6], messages[64];
    size_t lengths[2], length;
    double kl_bits[2];
    rcc_batch *batch;
    rcc_step *step;

    OK(rcc_step_new, "bernoulli", &step);
    OK(rcc_step_set_array, step, "q", rcc_floats(q, 6));
    OK(rcc_step_set_array, step, "p", rcc_scalar(0.5));
    OK(rcc_batch_new, NULL, 7, &batch);
    OK(rcc_batch_encode_step, batch, step, sent, 2, 3, 1, lengths, kl_bits, NULL);
    OK(rcc_batch_messages, batch, messages, sizeof messages, &length);
    OK(rcc_batch_decode_step, batch, messages, lengths, step, got, 2, 3, 1);
    for (int i = 0; i < 6; i++) CHECK(sent[i] == q[i] && got[i] == q[i]);
    CHECK(fabs(kl_bits[1] - 3) < 1e-3);
    REFUSES("step is NULL", rcc_batch_encode_step, batch, NULL, sent, 2, 3, 1, lengths, NULL, NULL);
    REFUSES("step is NULL", rcc_batch_decode_step, batch, messages, lengths, NULL, got, 2, 3, 1);
    rcc_batch_free(batch), rcc_step_free(step), free(sent);
}

/* A pair whose difference is all but fixed by the target. */
static void correlated(void) {
    const double root[4] = {1, 0, 0, 1}, scales[2] = {1, 1e-3}, half = 0.7071067811865476;
    const double basis[4] = {half, half, half, -half};
    double sent[ROWS], got[ROWS];
    uint8_t message[256];
    size_t length;
    rcc_encoder *encoder;
    rcc_decoder *decoder;
    rcc_step *step;

    OK(rcc_step_new, "correlated", &step);
    OK(rcc_step_set_integer, step, "size", 2);
    OK(rcc_step_set_array, step, "p_mean", rcc_scalar(0));
    OK(rcc_step_set_array, step, "p_root", rcc_doubles(root, 4));
    OK(rcc_step_set_array, step, "q_mean", rcc_scalar(1));
    OK(rcc_step_set_array, step, "q_basis", rcc_doubles(basis, 4));
    OK(rcc_step_set_array, step, "q_scale", rcc_doubles(scales, 2));
    OK(rcc_encoder_new, NULL, 7, &encoder);
    OK(rcc_encoder_step, encoder, step, sent, ROWS, sizeof *sent, NULL, NULL);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
    OK(rcc_decoder_step, decoder, step, got, ROWS, sizeof *got);
    OK(rcc_decoder_finish, decoder, NULL);
    CHECK(!memcmp(sent, got, sizeof sent));
    for (int i = 0; i < ROWS; i += 2) CHECK(fabs(sent[i] - sent[i + 1]) < 0.01);
    rcc_encoder_free(encoder), rcc_decoder_free(decoder), rcc_step_free(step);
}

/* Element i is uniform from i to i + 1. It fails once the calls in its context have run out. */
static int cdf(void *calls, size_t first, const double *z, double *out, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = fmin(fmax(z[i] - (double)(first + i), 0), 1);
    return --*(int *)calls < 0;
}

/* Uniform from 0 to 8. */
static int quantile(void *context, size_t first, const double *u, double *out, size_t count) {
    (void)context, (void)first;
    for (size_t i = 0; i < count; i++) out[i] = 8 * u[i];
    return 0;
}

static void with_functions(void) {
    double sent[4], got[4], kl_bits;
    uint8_t message[64];
    size_t length;
    int calls = 5;
    rcc_encoder *encoder;
    rcc_decoder *decoder;
    rcc_step *step;

    OK(rcc_step_new, "continuous", &step);
    OK(rcc_step_set_function, step, "q_cdf", cdf, &calls);
    OK(rcc_step_set_function, step, "p_quantile", quantile, NULL);
    OK(rcc_encoder_new, NULL, 7, &encoder);
    CHECK(rcc_encoder_step(encoder, step, sent, 4, sizeof *sent, NULL, NULL, NULL) != RCC_OK);
    calls = 100;
    OK(rcc_encoder_step, encoder, step, sent, 4, sizeof *sent, &kl_bits, NULL);
    CHECK(fabs(kl_bits - 12) < 1e-9);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
    OK(rcc_decoder_step, decoder, step, got, 4, sizeof *got);
    OK(rcc_decoder_finish, decoder, NULL);
    for (int i = 0; i < 4; i++) CHECK(got[i] == sent[i] && (int)sent[i] == i);
    rcc_encoder_free(encoder), rcc_decoder_free(decoder), rcc_step_free(step);
}

static void refusals(void) {
    double out[2];
    rcc_encoder *encoder;
    rcc_step *step;

    REFUSES("is NULL", rcc_step_new, NULL, &step);
    REFUSES("is NULL", rcc_step_new, "gaussian", NULL);
    REFUSES("choose from gaussian", rcc_step_new, "\xff", &step);
    OK(rcc_step_new, "gaussian", &step);
    OK(rcc_encoder_new, NULL, 7, &encoder);
    REFUSES("is NULL", rcc_step_set_integer, NULL, "bits", 1);
    REFUSES("is NULL", rcc_step_set_integer, step, NULL, 1);
    REFUSES("is NULL", rcc_step_set_text, step, "method", NULL);
    REFUSES("is NULL", rcc_step_set_function, step, "p_mean", NULL, NULL);
    REFUSES("has no \"p\"", rcc_step_set_array, step, "p", rcc_scalar(1));
    REFUSES("needs p_mean", rcc_encoder_step, encoder, step, out, 2, sizeof *out, NULL, NULL);
    OK(rcc_step_set_function, step, "p_mean", idle, NULL);
    REFUSES("must be an array", rcc_encoder_step, encoder, step, out, 2, sizeof *out, NULL, NULL);
    OK(rcc_step_set_array, step, "p_mean", rcc_doubles(out, 2));
    REFUSES("overlaps", rcc_encoder_step, encoder, step, out, 2, sizeof *out, NULL, NULL);
    REFUSES("is NULL", rcc_encoder_step, encoder, step, NULL, 2, sizeof *out, NULL, NULL);
    REFUSES("is NULL", rcc_decoder_step, NULL, step, out, 2, sizeof *out);
    REFUSES("is NULL", rcc_step_estimate, NULL, NULL, 2, out);
    rcc_encoder_free(encoder), rcc_step_free(step), rcc_step_free(NULL);
}

int main(void) {
    as_typed(), in_a_batch(), correlated(), with_functions(), refusals();
    return 0;
}
