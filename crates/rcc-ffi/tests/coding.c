/* Messages, shared randomness, selectors, integers and sums, used as intended. */

#include "check.h"

enum { COUNT = 200 };

static void versions(void) {
    char expected[40];
    sprintf(expected, "%d.%d.%d", RCC_VERSION_MAJOR, RCC_VERSION_MINOR, RCC_VERSION_PATCH);
    CHECK(!strcmp(rcc_version(), expected) && rcc_format_version() == 3);
    CHECK(!strcmp(rcc_status_text(RCC_ERROR_BUFFER), "buffer too small"));
    CHECK(!strcmp(rcc_status_text(RCC_ERROR_INTERNAL), "internal error"));
    CHECK(!strcmp(rcc_status_text(-1), "unknown status"));
}

static void one_step(uint32_t method) {
    float *floats = block(COUNT * sizeof *floats);
    double *doubles = block(COUNT * sizeof *doubles), *sent = block(COUNT * sizeof *sent);
    double *got = block(COUNT * sizeof *got), kl_bits, nats = 0;
    for (int i = 0; i < COUNT; i++) {
        doubles[i] = floats[i] = sinf((float)i);
        nats += (doubles[i] * doubles[i] - 0.75) / 2 + log(2);
    }
    rcc_options *options;
    OK(rcc_options_new, &options);
    OK(rcc_options_set_method, options, method);
    OK(rcc_options_set_effort, options, 1);
    OK(rcc_options_set_threads, options, 2);

    rcc_array half = rcc_scalar(0.5), zero = rcc_scalar(0), one = rcc_scalar(1);
    size_t size, length;
    GIVES(RCC_ERROR_BUFFER, "are needed", rcc_encode_gaussian, options, 7,
          rcc_doubles(doubles, COUNT), half, zero, one, sent, COUNT, NULL, NULL, 0, &size);
    uint8_t *message = block(size);
    OK(rcc_encode_gaussian, options, 7, rcc_floats(floats, COUNT), half, zero, one, sent, COUNT,
       &kl_bits, message, size, &length);
    CHECK(length == size && fabs(kl_bits - nats / log(2)) < 1e-6);
    OK(rcc_decode_gaussian, NULL, 7, message, length, zero, one, got, COUNT);
    CHECK(!memcmp(sent, got, COUNT * sizeof *got));

    GIVES(RCC_ERROR_CORRUPT, "seed", rcc_decode_gaussian, NULL, 8, message, length, one, one, got,
          COUNT);
    GIVES(RCC_ERROR_STEPS, "", rcc_decode_gaussian, NULL, 7, message, length, one, one, got, 199);
    GIVES(RCC_ERROR_STEPS, "prior", rcc_decode_gaussian, NULL, 7, message, length, one, one, got,
          COUNT);
    for (size_t cut = 0; cut < length; cut++)
        CHECK(rcc_decode_gaussian(NULL, 7, message, cut, one, one, got, COUNT, NULL) != RCC_OK);
    message[0] = 0xff;
    GIVES(RCC_ERROR_VERSION, "", rcc_decode_gaussian, NULL, 7, message, length, one, one, got,
          COUNT);
    CHECK(!memcmp(sent, got, COUNT * sizeof *got));

    OK(rcc_options_set_check, options, 0);
    OK(rcc_encode_gaussian, options, 7, one, half, zero, one, sent, 1, NULL, message, size,
       &length);
    GIVES(RCC_ERROR_UNCHECKED, "", rcc_decode_gaussian, NULL, 7, message, length, zero, one, got,
          1);
    OK(rcc_decode_gaussian, options, 7, message, length, zero, one, got, 1);
    CHECK(got[0] == sent[0]);
    rcc_options_free(options);
    free(floats), free(doubles), free(sent), free(got), free(message);
}

/* From N(0, 1) to N(2, 1). The context is the key. */
static int shifted(void *key, uint64_t first, double *out, size_t count) {
    OK(rcc_random_normals, *(rcc_key *)key, RCC_PURPOSE_CANDIDATES, first, out, count);
    for (size_t i = 0; i < count; i++) out[i] = 2 * out[i] - 2;
    return 0;
}

static void chains_back_to_back(void) {
    enum { MESSAGES = 6 };
    const double q[] = {0, 0, 1, 0, 1, 0}, p[] = {1, 2, 3};
    uint8_t bytes[1000];
    size_t used = 0, length;
    double sent[MESSAGES][2], got[2], total = 0;
    uint32_t symbols[2];
    rcc_array prior = rcc_doubles(p, 3), one = rcc_scalar(1);
    for (uint32_t seed = 0; seed < MESSAGES; seed++) {
        rcc_encoder *encoder;
        rcc_key key;
        rcc_choice choice;
        OK(rcc_encoder_new, NULL, seed, &encoder);
        OK(rcc_encoder_gaussian, encoder, rcc_scalar(3), one, one, one, sent[seed], 1, NULL);
        const uint32_t method = RCC_CATEGORICAL_AUTO + (uint32_t)seed;
        OK(rcc_encoder_categorical, encoder, rcc_doubles(q, 6), prior, 3, method, 0, symbols, 2);
        CHECK(symbols[0] == 2 && symbols[1] == 1);
        OK(rcc_encoder_key, encoder, &key);
        CHECK(key.seed == seed && key.step == 2 && key.tile == 0 && key.block == 0);
        OK(rcc_select, key, RCC_SELECTOR_ORC, 500, -INFINITY, shifted, &key, &choice);
        CHECK(choice.iterations == 500 && choice.hit_limit && !choice.exact);
        OK(rcc_random_normals, key, RCC_PURPOSE_CANDIDATES, choice.index, &sent[seed][1], 1);
        OK(rcc_encoder_index, encoder, choice.index);
        OK(rcc_encoder_uniform_index, encoder, seed, MESSAGES);
        CHECK(rcc_encoder_progress(encoder) == 5);
        OK(rcc_encoder_message, encoder, bytes + used, sizeof bytes - used, &length);
        used += length, total += sent[seed][1];
        rcc_encoder_free(encoder);
    }
    CHECK(fabs(total / MESSAGES - 2) < 1.3);

    size_t at = 0;
    for (uint32_t seed = 0; seed < MESSAGES; seed++, at += length) {
        rcc_decoder *decoder;
        rcc_key key;
        uint64_t index;
        OK(rcc_decoder_new_view, NULL, seed, bytes + at, used - at, &decoder);
        OK(rcc_decoder_gaussian, decoder, one, one, got, 1);
        symbols[0] = symbols[1] = 0;
        OK(rcc_decoder_categorical, decoder, prior, 3, symbols, 2);
        OK(rcc_decoder_key, decoder, &key);
        OK(rcc_decoder_index, decoder, &index);
        OK(rcc_random_normals, key, RCC_PURPOSE_CANDIDATES, index, &got[1], 1);
        OK(rcc_decoder_uniform_index, decoder, MESSAGES, &index);
        OK(rcc_decoder_finish, decoder, &length);
        CHECK(!memcmp(got, sent[seed], sizeof got) && symbols[0] == 2 && symbols[1] == 1);
        CHECK(index == seed && rcc_decoder_progress(decoder) == 5);
        rcc_decoder_free(decoder);
    }
    CHECK(at == used);
}

/* The prior rules out a symbol of the target, and drifts on its way to the decoder. */
static void masks(void) {
    enum { BITS = 4000 };
    uint8_t *sent = block(BITS), *got = block(BITS), message[100];
    rcc_array q = rcc_scalar(0.6), p = rcc_scalar(0.5);
    rcc_encoder *encoder;
    rcc_decoder *decoder;
    double kl_bits;
    size_t length, ones = 0;
    memset(got, 0xaa, BITS);
    OK(rcc_encoder_new, NULL, 7, &encoder);
    REFUSES("q[0] is 2.0", rcc_encoder_bernoulli, encoder, rcc_scalar(2), p, got, BITS, NULL);
    CHECK(got[0] == 0xaa);
    OK(rcc_encoder_bernoulli, encoder, q, p, sent, BITS, &kl_bits);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
    OK(rcc_decoder_bernoulli, decoder, p, got, BITS);
    OK(rcc_decoder_finish, decoder, NULL);
    for (int i = 0; i < BITS; i++) ones += got[i];
    CHECK(!memcmp(sent, got, BITS) && ones > 2270 && ones < 2530 && fabs(kl_bits - 116.2) < 0.1);
    rcc_encoder_free(encoder), rcc_decoder_free(decoder);
    free(sent), free(got);
}

static void tokens(void) {
    enum { ROWS = 200 };
    const float q[] = {-900, -900, -900, -INFINITY}, p[] = {1, 0, -INFINITY, 2};
    const double drifted[] = {10.6, 10.4, -INFINITY, 12};
    uint32_t sent[ROWS], received[ROWS], counts[4] = {0};
    for (int tolerance = 0; tolerance < 2; tolerance++) {
        rcc_encoder *encoder;
        rcc_decoder *decoder;
        uint8_t message[256];
        size_t length;
        OK(rcc_encoder_new, NULL, 7, &encoder);
        OK(rcc_encoder_categorical_with, encoder, rcc_floats(q, 4), rcc_floats(p, 4), 4,
           RCC_CATEGORICAL_AUTO, 0, 1, tolerance, sent, ROWS);
        OK(rcc_encoder_message, encoder, message, sizeof message, &length);
        OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
        OK(rcc_decoder_categorical_with, decoder, rcc_doubles(drifted, 4), 4, 1, received, ROWS);
        CHECK((memcmp(sent, received, sizeof sent) == 0) == tolerance);
        GIVES(tolerance ? RCC_OK : RCC_ERROR_STEPS, "", rcc_decoder_finish, decoder, NULL);
        rcc_encoder_free(encoder), rcc_decoder_free(decoder);
    }
    for (int row = 0; row < ROWS; row++) counts[received[row]]++;
    CHECK(counts[2] > 40 && counts[2] < 95 && counts[3] == 0);
}

static void copies(void) {
    rcc_encoder *encoder, *trial;
    rcc_decoder *decoder, *ahead;
    const double q[] = {0, 0, 1, 0};
    uint8_t message[64];
    size_t length;
    uint32_t symbol;
    uint64_t index;
    double kl_bits;
    OK(rcc_encoder_new, NULL, 7, &encoder);
    OK(rcc_encoder_categorical, encoder, rcc_doubles(q, 4), rcc_scalar(1), 4, RCC_CATEGORICAL_AUTO,
       0, &symbol, 1);
    OK(rcc_encoder_copy, encoder, &trial);
    OK(rcc_encoder_index, encoder, 1);
    rcc_encoder_cancel(encoder), rcc_encoder_free(encoder);
    OK(rcc_encoder_index, trial, 2);
    OK(rcc_encoder_kl_bits, trial, &kl_bits);
    OK(rcc_encoder_message, trial, message, sizeof message, &length);

    OK(rcc_decoder_new, NULL, 7, message, length, &decoder);
    OK(rcc_decoder_categorical, decoder, rcc_scalar(1), 4, &symbol, 1);
    OK(rcc_decoder_copy, decoder, &ahead);
    OK(rcc_decoder_index, decoder, &index);
    rcc_decoder_cancel(decoder), rcc_decoder_free(decoder);
    OK(rcc_decoder_index, ahead, &index);
    OK(rcc_decoder_finish, ahead, NULL);
    CHECK(index == 2 && fabs(kl_bits - 2) < 1e-9);
    rcc_encoder_free(trial), rcc_decoder_free(ahead);
}

static void another_prior(void) {
    const rcc_array one = rcc_scalar(1);
    rcc_options *options;
    uint8_t message[64];
    size_t length;
    double sent, got;
    OK(rcc_options_new, &options);
    OK(rcc_options_set_any_prior, options, 1);
    OK(rcc_encode_gaussian, NULL, 7, one, one, rcc_scalar(0), one, &sent, 1, NULL, message,
       sizeof message, &length);
    OK(rcc_decode_gaussian, options, 7, message, length, rcc_scalar(9), one, &got, 1);
    CHECK(got == sent + 9);
    rcc_options_free(options);
}

static void cut_messages(void) {
    enum { LAYERS = 3 };
    const rcc_array one = rcc_scalar(1);
    rcc_options *options;
    rcc_encoder *encoder;
    uint8_t message[200];
    size_t length;
    uint64_t bits;
    double sent[LAYERS][4], got[4];
    OK(rcc_encoder_new, NULL, 7, &encoder);
    for (int layer = 0; layer < LAYERS; layer++) {
        OK(rcc_encoder_gaussian, encoder, rcc_scalar(2), one, one, one, sent[layer], 4, NULL);
        OK(rcc_encoder_checkpoint, encoder);
    }
    OK(rcc_encoder_bits, encoder, &bits);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    CHECK(bits == 8 * length);

    OK(rcc_options_new, &options);
    OK(rcc_options_set_partial, options, 1);
    int reached = 0;
    for (size_t cut = 0; cut <= length; cut++) {
        rcc_decoder *decoder;
        int layers = 0;
        OK(rcc_decoder_new, options, 7, message, cut, &decoder);
        while (layers < LAYERS && !rcc_decoder_gaussian(decoder, one, one, got, 4, NULL) &&
               !rcc_decoder_checkpoint(decoder, NULL))
            CHECK(!memcmp(got, sent[layers++], sizeof got));
        GIVES(cut < length ? RCC_ERROR_ENDED : RCC_OK, "", rcc_decoder_finish, decoder, NULL);
        CHECK(layers == reached || layers == ++reached);
        rcc_decoder_free(decoder);
    }
    CHECK(reached == LAYERS && strstr(rcc_status_text(RCC_ERROR_ENDED), "end of"));
    rcc_options_free(options), rcc_encoder_free(encoder);
}

#define NAMED(family, name, constant)                                                              \
    OK(rcc_constant, family, name, &value);                                                        \
    CHECK(value == constant)

static void names(void) {
    uint32_t value;
    NAMED("METHOD", "auto", RCC_METHOD_AUTO);
    NAMED("METHOD", "trellis", RCC_METHOD_TRELLIS);
    NAMED("METHOD", "dither", RCC_METHOD_DITHER);
    NAMED("METHOD", "orc", RCC_METHOD_ORC);
    NAMED("METHOD", "exact", RCC_METHOD_EXACT);
    NAMED("CATEGORICAL", "auto", RCC_CATEGORICAL_AUTO);
    NAMED("CATEGORICAL", "rs", RCC_CATEGORICAL_RS);
    NAMED("CATEGORICAL", "greedy", RCC_CATEGORICAL_GREEDY);
    NAMED("CATEGORICAL", "mrc", RCC_CATEGORICAL_MRC);
    NAMED("CATEGORICAL", "pfr", RCC_CATEGORICAL_PFR);
    NAMED("CATEGORICAL", "orc", RCC_CATEGORICAL_ORC);
    NAMED("CATEGORICAL", "steered", RCC_CATEGORICAL_STEERED);
    NAMED("SELECTOR", "rs", RCC_SELECTOR_RS);
    NAMED("SELECTOR", "mrc", RCC_SELECTOR_MRC);
    NAMED("SELECTOR", "pfr", RCC_SELECTOR_PFR);
    NAMED("SELECTOR", "orc", RCC_SELECTOR_ORC);
    NAMED("DYSC", "unscaled", RCC_DYSC_UNSCALED);
}

static void randomness(void) {
    CHECK(rcc_derive_seed(7, 3) == 15690993917890518178u);
    rcc_key key = {1, 2, 3, 4};
    uint32_t words[8], other;
    double uniform, normal, exponential;
    OK(rcc_random_words, key, RCC_PURPOSE_ENCODER, 0, words, 8);
    OK(rcc_random_words, key, RCC_PURPOSE_ARRIVALS, 0, &other, 1);
    OK(rcc_random_uniforms, key, RCC_PURPOSE_ENCODER, 3, &uniform, 1);
    OK(rcc_random_normals, key, RCC_PURPOSE_ENCODER, 3, &normal, 1);
    OK(rcc_random_exponentials, key, RCC_PURPOSE_ENCODER, 3, &exponential, 1);
    CHECK(other != words[0] && floor(ldexp(uniform, 32)) == words[7]);
    CHECK(fabs(erfc(-normal / sqrt(2)) / 2 - uniform) < 1e-9);
    CHECK(fabs(exp(-exponential) - uniform) < 1e-12);
}

static void new_models(rcc_model *models[5]) {
    OK(rcc_model_new_zipf, 1.2, UINT64_MAX, &models[0]);
    OK(rcc_model_new_uniform, 40001, &models[1]);
    OK(rcc_model_new_elias_gamma, &models[2]);
    OK(rcc_model_new_elias_delta, &models[3]);
    OK(rcc_model_new_adaptive, &models[4]);
}

static void integers(void) {
    const uint64_t values[3] = {1, 40000, 7};
    uint64_t got[3];
    uint8_t bytes[100] = {0};
    size_t length, end;
    rcc_model *models[5];
    rcc_writer *writer;
    rcc_reader *reader;
    OK(rcc_writer_new, &writer);
    new_models(models);
    for (int i = 0; i < 5; i++) {
        OK(rcc_writer_write, writer, models[i], values, 3);
        rcc_model_free(models[i]);
    }
    OK(rcc_writer_bytes, writer, bytes, sizeof bytes, &length);
    OK(rcc_reader_new, bytes, sizeof bytes, &reader);
    new_models(models);
    for (int i = 0; i < 5; i++) {
        memset(got, 0, sizeof got);
        OK(rcc_reader_read, reader, models[i], got, 3);
        CHECK(!memcmp(got, values, sizeof got));
        rcc_model_free(models[i]);
    }
    OK(rcc_reader_finish, reader, &end);
    CHECK(end == length && length < 30);
    rcc_writer_free(writer), rcc_reader_free(reader);
}

static void sums(void) {
    enum { DRAWS = 300 };
    double five = 5, *values = block(DRAWS * 4 * sizeof *values);
    double *log_weights = block(DRAWS * sizeof *log_weights);
    rcc_dysc *dysc;
    rcc_dysc_summary summary;
    OK(rcc_dysc_new, &dysc);
    OK(rcc_dysc_add, dysc, RCC_FAMILY_POISSON, &five, 1, -INFINITY, INFINITY, 1, 3);
    OK(rcc_dysc_add, dysc, RCC_FAMILY_POISSON, &five, 1, 2, 3, 1, 1);
    GIVES(RCC_ERROR_IMPOSSIBLE, "", rcc_dysc_prepare, dysc, 1, RCC_DYSC_AUTO);
    for (uint32_t method = RCC_DYSC_AUTO; method <= RCC_DYSC_UNSCALED; method++) {
        OK(rcc_dysc_prepare, dysc, 20, method);
        OK(rcc_dysc_draw, dysc, DRAWS, 7, 2, values, DRAWS * 4, log_weights, &summary);
        CHECK(summary.integer && summary.exact == (method == RCC_DYSC_AUTO) && summary.ess > 50);
        /* The other three add up to a Poisson(15), at 18 or 17, with odds of 3 to 5. */
        double evidence = exp(17 * log(15) - 15 - lgamma(18)) * (3 * 15.0 / 18 + 5) / 8;
        CHECK(fabs(summary.log_evidence - log(evidence)) < 1e-6 + 5 * summary.log_evidence_error);
        for (double *row = values; row < values + DRAWS * 4; row += 4)
            CHECK(row[0] + row[1] + row[2] + row[3] == 20 && row[3] >= 2 && row[3] <= 3);
    }
    rcc_dysc_free(dysc);
    free(values), free(log_weights);
}

/* Two problems of two Poissons, the second of which counts double. */
static void batches(void) {
    const double means[] = {1, 2, 3, 4}, factors[] = {1, 2}, totals[] = {2, 3}, ends[] = {0, 1};
    const rcc_dysc_array mean = {means, 2, {2, 2}}, weights = {factors, 1, {2}};
    const rcc_dysc_array total = {totals, 1, {2}}, range[] = {{ends, 0, {0}}, {ends + 1, 0, {0}}};
    double *values = block(2 * 3 * 2 * sizeof *values), again[12];
    rcc_dysc_summary *summaries = block(2 * sizeof *summaries);
    size_t problems, variables;
    bool is_batch;
    rcc_dysc *dysc;
    OK(rcc_dysc_new, &dysc);
    OK(rcc_dysc_add_arrays, dysc, RCC_FAMILY_POISSON, &mean, 1, NULL, NULL, 1);
    OK(rcc_dysc_set_weights, dysc, &weights);
    OK(rcc_dysc_set_total, dysc, &total);
    OK(rcc_dysc_set_method, dysc, RCC_DYSC_AUTO);
    OK(rcc_dysc_size, dysc, &problems, &variables, &is_batch);
    CHECK(problems == 2 && variables == 2 && is_batch);
    OK(rcc_dysc_draw, dysc, 3, 7, 2, values, 12, NULL, summaries);
    for (int row = 0; row < 6; row++)
        CHECK(values[2 * row] + 2 * values[2 * row + 1] == totals[row / 3]);
    CHECK(fabs(summaries[0].log_evidence - (log(0.5 + 2) - 3)) < 1e-9);
    CHECK(fabs(summaries[1].log_evidence - (log(4.5 + 12) - 7)) < 1e-9);

    OK(rcc_dysc_set_up, dysc, 2);
    OK(rcc_dysc_set_evidence, dysc, false);
    OK(rcc_dysc_draw, dysc, 3, 7, 1, again, 12, NULL, summaries);
    CHECK(!memcmp(values, again, sizeof again) && isnan(summaries[1].log_evidence));

    OK(rcc_dysc_set_evidence, dysc, true);
    OK(rcc_dysc_set_total_prior, dysc, RCC_FAMILY_INTEGER_UNIFORM, range, 2, NULL, NULL);
    OK(rcc_dysc_draw, dysc, 3, 7, 1, values, 12, NULL, summaries);
    CHECK(fabs(summaries[1].log_evidence - (log((1 + 3) / 2.0) - 7)) < 1e-9);
    rcc_dysc_free(dysc);
    free(values), free(summaries);
}

/* Two correlated normals with the total 6, and three Poissons under two sums that nest. */
static void several_sums(void) {
    const double zero = 0, covariance[] = {1, 2, 2, 4}, totals[] = {6, 9}, ends[] = {4, 4};
    const double rows[] = {1, 1, 0, 0, 0, 0, 0, 1, 1, 1}, inner[] = {0, 0, 1, 1, 0};
    const rcc_dysc_array normals[] = {{&zero, 0, {0}}, {covariance, 2, {2, 2}}};
    const rcc_dysc_array known = {rows, 2, {2, 5}}, total = {totals, 1, {2}}, one = {inner, 1, {5}};
    const rcc_dysc_array range[] = {{ends, 0, {0}}, {ends + 1, 0, {0}}};
    double row[5], units[] = {0.2f, 0.8f};
    rcc_dysc *dysc;
    OK(rcc_dysc_new, &dysc);
    OK(rcc_dysc_add_arrays, dysc, RCC_FAMILY_MULTIVARIATE_NORMAL, normals, 2, NULL, NULL, 1);
    OK(rcc_dysc_add, dysc, RCC_FAMILY_POISSON, ends, 1, 0, INFINITY, 1, 3);
    OK(rcc_dysc_add_sums, dysc, &known, &total);
    OK(rcc_dysc_add_sums_prior, dysc, &one, RCC_FAMILY_INTEGER_UNIFORM, range, 2, NULL, NULL);
    OK(rcc_dysc_set_rounding, dysc, 0x1p-23);
    OK(rcc_dysc_draw, dysc, 1, 7, 1, row, 5, NULL, NULL);
    CHECK(fabs(row[0] - 2) < 1e-9 && fabs(row[1] - 4) < 1e-9 && row[2] + row[3] == 4 && row[4] == 5);
    rcc_dysc_free(dysc);

    REFUSES("whole number", rcc_dysc_calibrate, units, 2, 0);
    OK(rcc_dysc_calibrate, units, 2, 0x1p-23);
    CHECK(fabs(units[0] * (1 - units[1]) / (units[1] * (1 - units[0])) - 0.25) < 1e-6);
}

int main(void) {
    versions();
    for (uint32_t method = RCC_METHOD_AUTO; method <= RCC_METHOD_EXACT; method++) one_step(method);
    chains_back_to_back();
    copies();
    tokens();
    masks();
    another_prior();
    cut_messages();
    names();
    randomness();
    integers();
    sums(), batches(), several_sums();
    return 0;
}
