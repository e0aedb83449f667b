#include "call.h"

NATIVE(jlong, encoderNew, jlong seed, jint method, jint effort, jint threads, jboolean check) {
    BEGIN;
    rcc_encoder *encoder = NULL;
    rcc_options *options = new_options(&call, threads, check);
    TRY(rcc_options_set_method, options, method);
    TRY(rcc_options_set_effort, options, effort);
    TRY(rcc_encoder_new, options, seed, &encoder);
    rcc_options_free(options);
    end(&call);
    return HANDLE(encoder);
}

NATIVE(jdouble, encoderGaussian, jlong encoder, jobject q_mean, jobject q_std, jobject p_mean,
       jobject p_std, jdoubleArray out) {
    BEGIN;
    rcc_array target_mean = input(&call, q_mean), target_std = input(&call, q_std);
    rcc_array prior_mean = input(&call, p_mean), prior_std = input(&call, p_std);
    jsize count = (*env)->GetArrayLength(env, out);
    double *sample = allocate(&call, count, sizeof *sample), kl_bits = 0;
    TRY(rcc_encoder_gaussian, POINTER(encoder), target_mean, target_std, prior_mean, prior_std,
        sample, count, &kl_bits);
    if (OK) (*env)->SetDoubleArrayRegion(env, out, 0, count, sample);
    end(&call);
    return kl_bits;
}

NATIVE(void, encoderCategorical, jlong encoder, jobject q, jobject p, jint symbols, jint method,
       jlong candidates, jintArray out) {
    BEGIN;
    rcc_array target = input(&call, q), prior = input(&call, p);
    jsize rows = (*env)->GetArrayLength(env, out);
    uint32_t *samples = allocate(&call, rows, sizeof *samples);
    TRY(rcc_encoder_categorical, POINTER(encoder), target, prior, symbols,
        RCC_CATEGORICAL_AUTO + method, candidates, samples, rows);
    if (OK) (*env)->SetIntArrayRegion(env, out, 0, rows, (const jint *)samples);
    end(&call);
}

NATIVE(jobject, encoderKey, jlong encoder) {
    BEGIN;
    rcc_key key = {0};
    TRY(rcc_encoder_key, POINTER(encoder), &key);
    jobject result = new_key(&call, key);
    end(&call);
    return result;
}

NATIVE(void, encoderIndex, jlong encoder, jlong index) {
    BEGIN;
    TRY(rcc_encoder_index, POINTER(encoder), index);
    end(&call);
}

NATIVE(void, encoderUniformIndex, jlong encoder, jlong index, jlong count) {
    BEGIN;
    TRY(rcc_encoder_uniform_index, POINTER(encoder), index, count);
    end(&call);
}

NATIVE(jbyteArray, encoderMessage, jlong encoder) {
    BEGIN;
    /* This asks for the size. Any other failure comes again below. */
    size_t length = 0;
    rcc_encoder_message(POINTER(encoder), NULL, 0, &length, NULL);
    /* Java has no longer array, and says so with an OutOfMemoryError at this length. */
    jsize size = length < INT32_MAX ? (jsize)length : INT32_MAX;
    jbyteArray message = (*env)->NewByteArray(env, size);
    if (!message) return NULL;
    uint8_t *bytes = allocate(&call, size, 1);
    TRY(rcc_encoder_message, POINTER(encoder), bytes, size, &length);
    if (OK) (*env)->SetByteArrayRegion(env, message, 0, size, (const jbyte *)bytes);
    end(&call);
    return message;
}

NATIVE(jlong, encoderProgress, jlong encoder) { return rcc_encoder_progress(POINTER(encoder)); }

NATIVE(void, encoderCancel, jlong encoder) { rcc_encoder_cancel(POINTER(encoder)); }

NATIVE(void, encoderFree, jlong encoder) { rcc_encoder_free(POINTER(encoder)); }
