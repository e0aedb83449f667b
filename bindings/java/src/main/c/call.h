/*
 * What every native method shares.
 *
 * Arrays are copied in and out, never pinned. So a long call cannot hold up the garbage collector,
 * and another Java thread cannot change a value after rcc has validated it.
 */

#ifndef RCC_JNI_CALL_H
#define RCC_JNI_CALL_H

#include "rcc.h"
#include "rcc_Native.h"

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL      \
    Java_rcc_Native_##name(JNIEnv *env UNUSED, jclass native UNUSED, __VA_ARGS__)
#define POINTER(handle) ((void *)(intptr_t)(handle))
#define HANDLE(pointer) ((jlong)(intptr_t)(pointer))

/* One native method's memory and outcome. Once it has failed, every later stage is skipped. */
typedef struct {
    JNIEnv *env;
    jclass native;
    rcc_status status;
    rcc_error *error;
    /* The most is that of a Gaussian step: four inputs and the sample. */
    void *blocks[5];
    size_t used;
} jni_call;

#define BEGIN jni_call call = {.env = env, .native = native}
#define OK (call.status == RCC_OK)
/* Calls a function of rcc.h, less its last argument. */
#define TRY(function, ...) (void)(OK && (call.status = function(__VA_ARGS__, &call.error)))

/* Memory that lasts until `end`. Without it, the call fails. */
void *allocate(jni_call *call, size_t count, size_t size);

/* A copy of an rcc.Values. */
rcc_array input(jni_call *call, jobject values);

/* Options with these settings, for the caller to free. */
rcc_options *new_options(jni_call *call, jint threads, jboolean check);

/* Makes an object of a class by the constructor with this signature, unless the call has failed. */
jobject construct(jni_call *call, const char *name, const char *signature, ...);

/* An rcc.Key, unless the call has failed. */
jobject new_key(jni_call *call, rcc_key key);

/* Frees the call's memory, and throws if it failed. No JNI function may follow. */
void end(jni_call *call);

#endif
