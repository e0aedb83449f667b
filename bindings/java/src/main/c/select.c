#include "call.h"

NATIVE(void, random, jlong seed, jlong step, jlong tile, jlong block, jboolean normal, jlong first,
       jdoubleArray out) {
    BEGIN;
    rcc_key key = {seed, step, tile, block};
    jsize count = (*env)->GetArrayLength(env, out);
    double *draws = allocate(&call, count, sizeof *draws);
    TRY((normal ? rcc_random_normals : rcc_random_uniforms), key, RCC_PURPOSE_CANDIDATES, first,
        draws, count);
    if (OK) (*env)->SetDoubleArrayRegion(env, out, 0, count, draws);
    end(&call);
}

typedef struct {
    JNIEnv *env;
    jclass native;
    jmethodID batch;
    jobject log_ratios;
} search;

/* Native.batch checks the length. An exception stays pending while the search returns. */
static int fill_batch(void *context, uint64_t first, double *out, size_t count) {
    const search *it = context;
    JNIEnv *env = it->env;
    jdoubleArray batch = (*env)->CallStaticObjectMethod(env, it->native, it->batch, it->log_ratios,
                                                        (jlong)first, (jint)count);
    if ((*env)->ExceptionCheck(env)) return 1;
    (*env)->GetDoubleArrayRegion(env, batch, 0, (jsize)count, out);
    (*env)->DeleteLocalRef(env, batch);
    return 0;
}

NATIVE(jobject, select, jlong seed, jlong step, jlong tile, jlong block, jint selector,
       jlong candidates, jdouble log_w_min, jobject log_ratios) {
    jmethodID batch = (*env)->GetStaticMethodID(env, native, "batch", "(Lrcc/LogRatios;JI)[D");
    if (!batch) return NULL;
    BEGIN;
    rcc_key key = {seed, step, tile, block};
    search context = {env, native, batch, log_ratios};
    rcc_choice choice = {0};
    TRY(rcc_select, key, RCC_SELECTOR_RS + selector, candidates, log_w_min, fill_batch, &context,
        &choice);
    jobject result = construct(&call, "rcc/Choice", "(JJZZ)V", (jlong)choice.index,
                               (jlong)choice.iterations, choice.exact, choice.hit_limit);
    end(&call);
    return result;
}
