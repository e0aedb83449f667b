/* NULL, zero lengths, short buffers and bad numbers, on every entry point. */

#include "check.h"

#define AUTO RCC_CATEGORICAL_AUTO
#define IS_NULL(...) REFUSES("is NULL", __VA_ARGS__)
#define SHORT(...) GIVES(RCC_ERROR_BUFFER, "are needed", __VA_ARGS__)
#define LIMIT(...) GIVES(RCC_ERROR_LIMIT, "", __VA_ARGS__)
#define CORRUPT(...) GIVES(RCC_ERROR_CORRUPT, "", __VA_ARGS__)
#define CANCELLED(...) GIVES(RCC_ERROR_CANCELLED, "", __VA_ARGS__)

static const rcc_key key = {0, 0, 0, 0};
static const rcc_array one = {RCC_ARRAY_SCALAR, NULL, 0, 1};
static const rcc_array lost = {RCC_ARRAY_FLOATS, NULL, 2, 0}, none = {RCC_ARRAY_FLOATS, NULL, 0, 0};
static const rcc_array unset = {0, NULL, 0, 0};

/* Outputs that no refused call may change. */
static double out[2] = {-1, -1};
static uint32_t words[2] = {9, 9};
static uint64_t numbers[2] = {9, 9};

static uint8_t bytes[64];
static size_t length;

static void null_handles(void) {
    rcc_options_free(NULL), rcc_encoder_free(NULL), rcc_decoder_free(NULL), rcc_dysc_free(NULL);
    rcc_model_free(NULL), rcc_writer_free(NULL), rcc_reader_free(NULL), rcc_error_free(NULL);
    rcc_encoder_cancel(NULL), rcc_decoder_cancel(NULL), rcc_dysc_cancel(NULL);
    CHECK(!rcc_encoder_progress(NULL) && !rcc_decoder_progress(NULL));
    CHECK(!*rcc_error_text(NULL) && !*rcc_error_array(NULL) && !*rcc_error_reason(NULL));
    CHECK(rcc_error_index(NULL) == SIZE_MAX && rcc_error_symbol(NULL) == SIZE_MAX);
    CHECK(rcc_options_new(NULL, NULL) == RCC_ERROR_ARGUMENT);
}

static void options(void) {
    rcc_options *it;
    OK(rcc_options_new, &it);
    IS_NULL(rcc_options_set_method, NULL, 0);
    IS_NULL(rcc_options_set_effort, NULL, 1);
    IS_NULL(rcc_options_set_threads, NULL, 0);
    IS_NULL(rcc_options_set_check, NULL, 0);
    IS_NULL(rcc_options_set_any_prior, NULL, 0);
    IS_NULL(rcc_options_set_partial, NULL, 0);
    REFUSES("method is 5", rcc_options_set_method, it, 5);
    REFUSES("effort is 0", rcc_options_set_effort, it, 0);
    REFUSES("effort is 10", rcc_options_set_effort, it, 10);
    IS_NULL(rcc_constant, "METHOD", NULL, words);
    IS_NULL(rcc_constant, "METHOD", "auto", NULL);
    REFUSES("trellis", rcc_constant, "METHOD", "\xff", words);
    REFUSES("greedy", rcc_constant, "CATEGORICAL", "trellis", words);
    REFUSES("pfr", rcc_constant, "SELECTOR", "greedy", words);
    IS_NULL(rcc_constant, NULL, "auto", words);
    REFUSES("no family", rcc_constant, "auto", "METHOD", words);
    /* No refused setting was kept. */
    OK(rcc_encode_gaussian, it, 0, none, none, none, none, NULL, 0, NULL, bytes + 1, 63, &length);
    rcc_options_free(it);
}

static void one_step(void) {
    IS_NULL(rcc_encode_gaussian, NULL, 0, lost, one, one, one, out, 2, NULL, bytes, 64, &length);
    IS_NULL(rcc_encode_gaussian, NULL, 0, one, one, one, one, NULL, 2, NULL, bytes, 64, &length);
    IS_NULL(rcc_encode_gaussian, NULL, 0, one, one, one, one, out, 2, NULL, NULL, 64, &length);
    IS_NULL(rcc_encode_gaussian, NULL, 0, one, one, one, one, out, 2, NULL, bytes, 64, NULL);
    LIMIT(rcc_encode_gaussian, NULL, 0, one, one, one, one, out, SIZE_MAX, NULL, bytes, 64,
          &length);
    SHORT(rcc_encode_gaussian, NULL, 0, one, one, one, one, out, 2, out, bytes, 1, &length);
    CHECK(length > 1 && bytes[0] == 0);
    OK(rcc_encode_gaussian, NULL, 0, none, none, none, none, NULL, 0, NULL, bytes, 64, &length);
    OK(rcc_decode_gaussian, NULL, 0, bytes, length, none, none, NULL, 0);
    IS_NULL(rcc_decode_gaussian, NULL, 0, NULL, length, one, one, out, 2);
    IS_NULL(rcc_decode_gaussian, NULL, 0, bytes, length, one, lost, out, 2);
    IS_NULL(rcc_decode_gaussian, NULL, 0, bytes, length, one, one, NULL, 2);
    CORRUPT(rcc_decode_gaussian, NULL, 0, NULL, 0, one, one, out, 2);
    LIMIT(rcc_decode_gaussian, NULL, 0, bytes, SIZE_MAX, one, one, out, 2);
}

static void encoder(void) {
    rcc_encoder *it;
    rcc_key place;
    rcc_error *error;
    const double bad[4] = {1, 1, 1, -2};
    rcc_array askew = rcc_doubles(bad, 2);
    askew.data = (const char *)bad + 1;
    IS_NULL(rcc_encoder_new, NULL, 0, NULL);
    OK(rcc_encoder_new, NULL, 0, &it);
    IS_NULL(rcc_encoder_gaussian, NULL, one, one, one, one, out, 2, NULL);
    IS_NULL(rcc_encoder_gaussian, it, one, one, one, one, NULL, 2, NULL);
    REFUSES("q_std is NULL", rcc_encoder_gaussian, it, one, lost, one, one, out, 2, NULL);
    REFUSES("p_mean has the unknown", rcc_encoder_gaussian, it, one, one, unset, one, out, 2, NULL);
    REFUSES("p_std has 0 elements", rcc_encoder_gaussian, it, one, one, one, none, out, 2, NULL);
    REFUSES("misaligned", rcc_encoder_gaussian, it, askew, one, one, one, out, 2, NULL);
    REFUSES("overlaps", rcc_encoder_gaussian, it, one, one, rcc_doubles(out, 2), one, out, 2, NULL);
    IS_NULL(rcc_encoder_categorical, NULL, one, one, 2, AUTO, 0, words, 2);
    IS_NULL(rcc_encoder_categorical, it, lost, one, 2, AUTO, 0, words, 2);
    IS_NULL(rcc_encoder_categorical, it, one, one, 2, AUTO, 0, NULL, 2);
    REFUSES("one symbol", rcc_encoder_categorical, it, one, one, 0, AUTO, 0, words, 2);
    REFUSES("method is 107", rcc_encoder_categorical, it, one, one, 2, 107, 0, words, 2);
    REFUSES("100 to 106", rcc_encoder_categorical, it, one, one, 2, RCC_METHOD_ORC, 0, words, 2);
    REFUSES("100 to 106", rcc_encoder_categorical, it, one, one, 2, RCC_SELECTOR_ORC, 0, words, 2);
    REFUSES("tolerance is -1", rcc_encoder_categorical_with, it, one, one, 2, AUTO, 0, 0, -1,
            words, 2);
    REFUSES("logit inf", rcc_encoder_categorical_with, it, one, rcc_scalar(INFINITY), 2, AUTO, 0,
            1, 0, words, 2);
    LIMIT(rcc_encoder_categorical, it, one, one, SIZE_MAX, AUTO, 0, words, 2);
    LIMIT(rcc_encoder_categorical, it, one, one, 2, AUTO, 0, words, RCC_MAX_ROWS + 1);
    IS_NULL(rcc_encoder_copy, NULL, &it);
    IS_NULL(rcc_encoder_copy, it, NULL);
    IS_NULL(rcc_encoder_kl_bits, NULL, out);
    IS_NULL(rcc_encoder_kl_bits, it, NULL);
    IS_NULL(rcc_encoder_bits, NULL, numbers);
    IS_NULL(rcc_encoder_bits, it, NULL);
    IS_NULL(rcc_encoder_checkpoint, NULL);
    IS_NULL(rcc_encoder_key, NULL, &place);
    IS_NULL(rcc_encoder_key, it, NULL);
    IS_NULL(rcc_encoder_index, NULL, 0);
    IS_NULL(rcc_encoder_uniform_index, NULL, 0, 1);
    REFUSES("at least 1", rcc_encoder_uniform_index, it, 0, 0);
    REFUSES("not below", rcc_encoder_uniform_index, it, 2, 2);
    IS_NULL(rcc_encoder_message, NULL, bytes, 64, &length);
    IS_NULL(rcc_encoder_message, it, NULL, 64, &length);
    IS_NULL(rcc_encoder_message, it, bytes, 64, NULL);

    CHECK(rcc_encoder_categorical(it, one, rcc_doubles(bad, 4), 2, AUTO, 0, words, 2, &error));
    CHECK(!strcmp(rcc_error_array(error), "p") && strstr(rcc_error_reason(error), "is -2.0"));
    CHECK(rcc_error_index(error) == 1 && rcc_error_symbol(error) == 1);
    rcc_error_free(error);

    /* The message holds these two empty steps, and no refused or cancelled one. */
    OK(rcc_encoder_gaussian, it, none, none, none, none, NULL, 0, NULL);
    OK(rcc_encoder_categorical, it, none, none, 2, AUTO, 0, NULL, 0);
    rcc_encoder_cancel(it);
    CANCELLED(rcc_encoder_categorical, it, one, one, 2, AUTO, 0, words, 2);
    SHORT(rcc_encoder_message, it, NULL, 0, &length);
    SHORT(rcc_encoder_message, it, bytes, length - 1, &length);
    OK(rcc_encoder_message, it, bytes, length, &length);
    rcc_encoder_free(it);
}

static void decoder(void) {
    rcc_decoder *it = NULL;
    rcc_key place;
    IS_NULL(rcc_decoder_new, NULL, 0, NULL, length, &it);
    IS_NULL(rcc_decoder_new, NULL, 0, bytes, length, NULL);
    CORRUPT(rcc_decoder_new, NULL, 0, NULL, 0, &it);
    IS_NULL(rcc_decoder_new_view, NULL, 0, NULL, length, &it);
    IS_NULL(rcc_decoder_new_view, NULL, 0, bytes, length, NULL);
    CORRUPT(rcc_decoder_new_view, NULL, 0, NULL, 0, &it);
    CHECK(it == NULL);

    uint8_t *copy = memcpy(block(length), bytes, length);
    OK(rcc_decoder_new, NULL, 0, copy, length, &it);
    free(copy);
    IS_NULL(rcc_decoder_gaussian, NULL, one, one, out, 2);
    IS_NULL(rcc_decoder_gaussian, it, lost, one, out, 2);
    IS_NULL(rcc_decoder_gaussian, it, one, one, NULL, 2);
    REFUSES("overlaps", rcc_decoder_gaussian, it, rcc_doubles(out, 2), one, out, 2);
    IS_NULL(rcc_decoder_categorical, NULL, one, 2, words, 2);
    IS_NULL(rcc_decoder_categorical, it, lost, 2, words, 2);
    IS_NULL(rcc_decoder_categorical, it, one, 2, NULL, 2);
    REFUSES("one symbol", rcc_decoder_categorical, it, one, 0, words, 2);
    IS_NULL(rcc_decoder_copy, NULL, &it);
    IS_NULL(rcc_decoder_copy, it, NULL);
    IS_NULL(rcc_decoder_key, NULL, &place);
    IS_NULL(rcc_decoder_key, it, NULL);
    IS_NULL(rcc_decoder_index, NULL, numbers);
    IS_NULL(rcc_decoder_index, it, NULL);
    IS_NULL(rcc_decoder_uniform_index, NULL, 1, numbers);
    IS_NULL(rcc_decoder_uniform_index, it, 1, NULL);
    REFUSES("at least 1", rcc_decoder_uniform_index, it, 0, numbers);
    IS_NULL(rcc_decoder_checkpoint, NULL);
    IS_NULL(rcc_decoder_finish, NULL, &length);
    OK(rcc_decoder_gaussian, it, none, none, NULL, 0);
    OK(rcc_decoder_categorical, it, none, 2, NULL, 0);
    OK(rcc_decoder_finish, it, NULL);
    rcc_decoder_cancel(it);
    CANCELLED(rcc_decoder_index, it, numbers);
    rcc_decoder_free(it);
}

/* Fills nothing, and stops the search if it has a context. */
static int idle(void *context, uint64_t first, double *values, size_t count) {
    (void)first, (void)values, (void)count;
    return context != NULL;
}

static void searches(void) {
    rcc_choice choice;
    IS_NULL(rcc_random_words, key, 0, 0, NULL, 1);
    IS_NULL(rcc_random_uniforms, key, 0, 0, NULL, 1);
    IS_NULL(rcc_random_normals, key, 0, 0, NULL, 1);
    IS_NULL(rcc_random_exponentials, key, 0, 0, NULL, 1);
    OK(rcc_random_words, key, 0, UINT64_MAX, NULL, 0);
    OK(rcc_random_uniforms, key, 0, UINT64_MAX, NULL, 0);
    OK(rcc_random_normals, key, 0, UINT64_MAX, NULL, 0);
    OK(rcc_random_exponentials, key, 0, UINT64_MAX, NULL, 0);
    REFUSES("purpose is 4", rcc_random_words, key, 4, 0, words, 2);
    LIMIT(rcc_random_normals, key, 0, 0, out, SIZE_MAX);
    IS_NULL(rcc_select, key, RCC_SELECTOR_MRC, 9, -INFINITY, NULL, NULL, &choice);
    IS_NULL(rcc_select, key, RCC_SELECTOR_MRC, 9, -INFINITY, idle, NULL, NULL);
    REFUSES("number of candidates", rcc_select, key, RCC_SELECTOR_ORC, 0, -1, idle, NULL, &choice);
    REFUSES("log_w_min", rcc_select, key, RCC_SELECTOR_PFR, 0, -INFINITY, idle, NULL, &choice);
    CANCELLED(rcc_select, key, RCC_SELECTOR_PFR, 0, -1, idle, &choice, &choice);
    REFUSES("selector is 204", rcc_select, key, 204, 9, -INFINITY, idle, NULL, &choice);
    REFUSES("log_w_min", rcc_select, key, RCC_SELECTOR_RS, 9, -INFINITY, idle, NULL, &choice);
    REFUSES("NaN", rcc_select, key, RCC_SELECTOR_PFR, 9, -INFINITY, idle, NULL, &choice);
    CANCELLED(rcc_select, key, RCC_SELECTOR_PFR, 9, -INFINITY, idle, &choice, &choice);
    IS_NULL(rcc_select_ppr, 2, 9, 0, NULL, NULL, &choice);
    IS_NULL(rcc_select_ppr, 2, 9, 0, idle, NULL, NULL);
    REFUSES("alpha is 1", rcc_select_ppr, 1, 9, 0, idle, NULL, &choice);
    REFUSES("NaN", rcc_select_ppr, 2, 9, 0, idle, NULL, &choice);
    CANCELLED(rcc_select_ppr, 2, 9, 0, idle, &choice, &choice);
}

static void integers(void) {
    rcc_model *model;
    rcc_writer *writer;
    rcc_reader *reader;
    const uint64_t values[2] = {255, 256};
    IS_NULL(rcc_model_new_zipf, 1, 1, NULL);
    REFUSES("exponent", rcc_model_new_zipf, NAN, 1, &model);
    REFUSES("limit", rcc_model_new_zipf, 1, 0, &model);
    IS_NULL(rcc_model_new_uniform, 1, NULL);
    REFUSES("count", rcc_model_new_uniform, 0, &model);
    IS_NULL(rcc_model_new_elias_gamma, NULL);
    IS_NULL(rcc_model_new_elias_delta, NULL);
    IS_NULL(rcc_model_new_adaptive, NULL);
    IS_NULL(rcc_writer_new, NULL);
    OK(rcc_model_new_uniform, 256, &model);
    OK(rcc_writer_new, &writer);
    IS_NULL(rcc_writer_write, NULL, model, values, 1);
    IS_NULL(rcc_writer_write, writer, NULL, values, 1);
    IS_NULL(rcc_writer_write, writer, model, NULL, 1);
    REFUSES("values[1] is 256", rcc_writer_write, writer, model, values, 2);
    OK(rcc_writer_write, writer, model, NULL, 0);
    OK(rcc_writer_write, writer, model, values, 1);
    IS_NULL(rcc_writer_bytes, NULL, bytes, 64, &length);
    IS_NULL(rcc_writer_bytes, writer, NULL, 64, &length);
    IS_NULL(rcc_writer_bytes, writer, bytes, 64, NULL);
    SHORT(rcc_writer_bytes, writer, NULL, 0, &length);
    OK(rcc_writer_bytes, writer, bytes, length, &length);

    IS_NULL(rcc_reader_new, NULL, 1, &reader);
    IS_NULL(rcc_reader_new, bytes, 1, NULL);
    OK(rcc_reader_new, NULL, 0, &reader);
    rcc_reader_free(reader);
    OK(rcc_reader_new, bytes, 1, &reader);
    IS_NULL(rcc_reader_read, NULL, model, numbers, 1);
    IS_NULL(rcc_reader_read, reader, NULL, numbers, 1);
    IS_NULL(rcc_reader_read, reader, model, NULL, 1);
    OK(rcc_reader_read, reader, model, NULL, 0);
    CORRUPT(rcc_reader_read, reader, model, numbers, 2);
    CORRUPT(rcc_reader_finish, reader, NULL);
    IS_NULL(rcc_reader_finish, NULL, &length);
    rcc_model_free(model), rcc_writer_free(writer), rcc_reader_free(reader);
}

static void sums(void) {
    rcc_dysc *it;
    const double rate = 1;
    const uint32_t family = RCC_FAMILY_EXPONENTIAL;
    IS_NULL(rcc_dysc_new, NULL);
    OK(rcc_dysc_new, &it);
    IS_NULL(rcc_dysc_add, NULL, family, &rate, 1, 0, 9, 1, 2);
    IS_NULL(rcc_dysc_add, it, family, NULL, 1, 0, 9, 1, 2);
    REFUSES("with 0 parameters", rcc_dysc_add, it, family, NULL, 0, 0, 9, 1, 2);
    REFUSES("no family 13", rcc_dysc_add, it, 13, &rate, 1, 0, 9, 1, 2);
    LIMIT(rcc_dysc_add, it, family, &rate, 1, 0, 9, 1, SIZE_MAX);
    OK(rcc_dysc_add, it, family, &rate, 1, 0, 9, 1, 0);
    REFUSES("no priors", rcc_dysc_set_up, it, 1);
    OK(rcc_dysc_add, it, family, &rate, 1, 0, 9, 1, 2);
    REFUSES("no total", rcc_dysc_draw, it, 1, 0, 1, out, 2, NULL, NULL);
    IS_NULL(rcc_dysc_prepare, NULL, 1, RCC_DYSC_AUTO);
    REFUSES("method is 3", rcc_dysc_prepare, it, 1, 3);
    OK(rcc_dysc_prepare, it, 1, RCC_DYSC_DYSC);
    REFUSES("log_weights is NULL", rcc_dysc_draw, it, 1, 0, 1, out, 2, NULL, NULL);
    OK(rcc_dysc_prepare, it, 1, RCC_DYSC_AUTO);
    IS_NULL(rcc_dysc_draw, NULL, 1, 0, 1, out, 2, NULL, NULL);
    IS_NULL(rcc_dysc_draw, it, 1, 0, 1, NULL, 2, NULL, NULL);
    REFUSES("at least 1", rcc_dysc_draw, it, 0, 0, 1, NULL, 0, NULL, NULL);
    SHORT(rcc_dysc_draw, it, 2, 0, 1, out, 2, NULL, NULL);
    LIMIT(rcc_dysc_draw, it, SIZE_MAX, 0, 1, out, SIZE_MAX, NULL, NULL);

    const double totals[] = {1, -1};
    const rcc_dysc_array two = {totals, 1, {2}}, deep = {totals, 4, {1, 1, 1}};
    const rcc_dysc_array huge = {totals, 2, {SIZE_MAX, 2}}, hollow = {NULL, 0, {0}};
    REFUSES("has 4 axes", rcc_dysc_add_arrays, it, family, &deep, 1, NULL, NULL, 1);
    IS_NULL(rcc_dysc_add_arrays, it, family, &two, 1, &hollow, NULL, 1);
    IS_NULL(rcc_dysc_set_total_prior, it, family, NULL, 1, NULL, NULL);
    LIMIT(rcc_dysc_set_weights, it, &huge);
    IS_NULL(rcc_dysc_set_total, it, NULL);
    IS_NULL(rcc_dysc_add_sums, it, NULL, &two);
    IS_NULL(rcc_dysc_add_sums_prior, it, &two, family, NULL, 1, NULL, NULL);
    REFUSES("rounding is 1.0", rcc_dysc_set_rounding, it, 1);
    IS_NULL(rcc_dysc_calibrate, NULL, 2, 0);
    LIMIT(rcc_dysc_calibrate, out, SIZE_MAX, 0);
    REFUSES("method is 3", rcc_dysc_set_method, it, 3);
    OK(rcc_dysc_set_total, it, &two);
    SHORT(rcc_dysc_draw, it, 1, 0, 1, out, 2, NULL, NULL);
    GIVES(RCC_ERROR_IMPOSSIBLE, "problem 1: ", rcc_dysc_set_up, it, 1);
    OK(rcc_dysc_prepare, it, 1, RCC_DYSC_AUTO);
    rcc_dysc_cancel(it);
    CANCELLED(rcc_dysc_draw, it, 1, 0, 1, out, 2, NULL, NULL);
    rcc_dysc_free(it);
}

int main(void) {
    null_handles(), options(), one_step(), encoder(), decoder(), searches(), integers(), sums();
    for (int i = 0; i < 2; i++) CHECK(out[i] == -1 && words[i] == 9 && numbers[i] == 9);
    return 0;
}
