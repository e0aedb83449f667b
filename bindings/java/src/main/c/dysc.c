#include "call.h"

JNIEXPORT jlong JNICALL Java_rcc_Native_dyscNew(JNIEnv *env, jclass native) {
    BEGIN;
    rcc_dysc *dysc = NULL;
    TRY(rcc_dysc_new, &dysc);
    end(&call);
    return HANDLE(dysc);
}

NATIVE(void, dyscAdd, jlong dysc, jint family, jdoubleArray parameters, jdouble low, jdouble high,
       jdouble weight, jint copies) {
    BEGIN;
    jsize count = (*env)->GetArrayLength(env, parameters);
    double *copy = allocate(&call, count, sizeof *copy);
    if (OK) (*env)->GetDoubleArrayRegion(env, parameters, 0, count, copy);
    TRY(rcc_dysc_add, POINTER(dysc), family, copy, count, low, high, weight, copies);
    end(&call);
}

NATIVE(void, dyscPrepare, jlong dysc, jdouble total, jint method) {
    BEGIN;
    TRY(rcc_dysc_prepare, POINTER(dysc), total, method);
    end(&call);
}

NATIVE(jobject, dyscDraw, jlong dysc, jlong seed, jint threads, jint variables, jobjectArray rows,
       jdoubleArray weights) {
    BEGIN;
    jsize draws = (*env)->GetArrayLength(env, rows);
    size_t count = (size_t)draws * variables;
    double *values = allocate(&call, count, sizeof *values);
    double *log_weights = allocate(&call, draws, sizeof *log_weights);
    rcc_dysc_summary summary = {0};
    TRY(rcc_dysc_draw, POINTER(dysc), draws, seed, threads, values, count, log_weights, &summary);
    for (jsize draw = 0; OK && draw < draws; draw++) {
        jdoubleArray row = (*env)->GetObjectArrayElement(env, rows, draw);
        (*env)->SetDoubleArrayRegion(env, row, 0, variables, values + (size_t)draw * variables);
        (*env)->DeleteLocalRef(env, row);
    }
    if (OK) (*env)->SetDoubleArrayRegion(env, weights, 0, draws, log_weights);
    jobject result = construct(&call, "rcc/Draws", "([[D[DDDDZ)V", rows, weights, summary.ess,
                               summary.log_evidence, summary.log_evidence_error, summary.exact);
    end(&call);
    return result;
}

NATIVE(void, dyscCancel, jlong dysc) { rcc_dysc_cancel(POINTER(dysc)); }

NATIVE(void, dyscFree, jlong dysc) { rcc_dysc_free(POINTER(dysc)); }
