#include "call.h"

NATIVE(jlong, decoderNew, jbyteArray message, jlong seed, jint threads, jboolean check) {
    BEGIN;
    jsize length = (*env)->GetArrayLength(env, message);
    uint8_t *bytes = allocate(&call, length, 1);
    if (OK) (*env)->GetByteArrayRegion(env, message, 0, length, (jbyte *)bytes);
    rcc_decoder *decoder = NULL;
    rcc_options *options = new_options(&call, threads, check);
    TRY(rcc_decoder_new, options, seed, bytes, length, &decoder);
    rcc_options_free(options);
    end(&call);
    return HANDLE(decoder);
}

NATIVE(jlong, decoderNewView, jobject buffer, jint offset, jint length, jlong seed, jint threads,
       jboolean check) {
    BEGIN;
    const uint8_t *bytes = (*env)->GetDirectBufferAddress(env, buffer);
    rcc_decoder *decoder = NULL;
    rcc_options *options = new_options(&call, threads, check);
    TRY(rcc_decoder_new_view, options, seed, bytes ? bytes + offset : NULL, length, &decoder);
    rcc_options_free(options);
    end(&call);
    return HANDLE(decoder);
}

NATIVE(void, decoderGaussian, jlong decoder, jobject p_mean, jobject p_std, jdoubleArray out) {
    BEGIN;
    rcc_array mean = input(&call, p_mean), std = input(&call, p_std);
    jsize count = (*env)->GetArrayLength(env, out);
    double *sample = allocate(&call, count, sizeof *sample);
    TRY(rcc_decoder_gaussian, POINTER(decoder), mean, std, sample, count);
    if (OK) (*env)->SetDoubleArrayRegion(env, out, 0, count, sample);
    end(&call);
}

NATIVE(void, decoderCategorical, jlong decoder, jobject p, jint symbols, jintArray out) {
    BEGIN;
    rcc_array prior = input(&call, p);
    jsize rows = (*env)->GetArrayLength(env, out);
    uint32_t *samples = allocate(&call, rows, sizeof *samples);
    TRY(rcc_decoder_categorical, POINTER(decoder), prior, symbols, samples, rows);
    if (OK) (*env)->SetIntArrayRegion(env, out, 0, rows, (const jint *)samples);
    end(&call);
}

NATIVE(jobject, decoderKey, jlong decoder) {
    BEGIN;
    rcc_key key = {0};
    TRY(rcc_decoder_key, POINTER(decoder), &key);
    jobject result = new_key(&call, key);
    end(&call);
    return result;
}

NATIVE(jlong, decoderIndex, jlong decoder) {
    BEGIN;
    uint64_t index = 0;
    TRY(rcc_decoder_index, POINTER(decoder), &index);
    end(&call);
    return index;
}

NATIVE(jlong, decoderUniformIndex, jlong decoder, jlong count) {
    BEGIN;
    uint64_t index = 0;
    TRY(rcc_decoder_uniform_index, POINTER(decoder), count, &index);
    end(&call);
    return index;
}

NATIVE(jint, decoderFinish, jlong decoder) {
    BEGIN;
    size_t length = 0;
    TRY(rcc_decoder_finish, POINTER(decoder), &length);
    end(&call);
    return (jint)length;
}

NATIVE(jlong, decoderProgress, jlong decoder) { return rcc_decoder_progress(POINTER(decoder)); }

NATIVE(void, decoderCancel, jlong decoder) { rcc_decoder_cancel(POINTER(decoder)); }

NATIVE(void, decoderFree, jlong decoder) { rcc_decoder_free(POINTER(decoder)); }
