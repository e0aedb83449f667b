#include "call.h"

#include <stdarg.h>
#include <stdlib.h>

#define SAME(name) _Static_assert(rcc_Native_##name == RCC_##name, "Java has another " #name)
SAME(MAX_ELEMENTS);
SAME(MAX_ROWS);
SAME(DYSC_MAX_VARIABLES);
SAME(DYSC_MAX_VALUES);
SAME(ERROR_ARGUMENT);
SAME(ERROR_CORRUPT);
SAME(ERROR_VERSION);
SAME(ERROR_LIMIT);
SAME(ERROR_STEPS);
SAME(ERROR_UNCHECKED);
SAME(ERROR_CANCELLED);
SAME(ERROR_IMPOSSIBLE);

static jfieldID floats_field, doubles_field, scalar_field;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    (void)reserved;
    JNIEnv *env;
    jclass values;
    bool found = (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) == JNI_OK &&
                 (values = (*env)->FindClass(env, "rcc/Values")) &&
                 (floats_field = (*env)->GetFieldID(env, values, "floats", "[F")) &&
                 (doubles_field = (*env)->GetFieldID(env, values, "doubles", "[D")) &&
                 (scalar_field = (*env)->GetFieldID(env, values, "scalar", "D"));
    return found ? JNI_VERSION_1_8 : JNI_ERR;
}

void *allocate(jni_call *call, size_t count, size_t size) {
    if (call->status != RCC_OK) return NULL;
    /* calloc checks the product, and may give NULL for a count of 0. */
    void *block = calloc(count ? count : 1, size);
    if (!block) call->status = RCC_ERROR_LIMIT;
    return call->blocks[call->used++] = block;
}

rcc_array input(jni_call *call, jobject values) {
    JNIEnv *env = call->env;
    jfloatArray floats = (*env)->GetObjectField(env, values, floats_field);
    if (floats) {
        jsize length = (*env)->GetArrayLength(env, floats);
        float *copy = allocate(call, length, sizeof *copy);
        if (copy) (*env)->GetFloatArrayRegion(env, floats, 0, length, copy);
        return rcc_floats(copy, length);
    }
    jdoubleArray doubles = (*env)->GetObjectField(env, values, doubles_field);
    if (doubles) {
        jsize length = (*env)->GetArrayLength(env, doubles);
        double *copy = allocate(call, length, sizeof *copy);
        if (copy) (*env)->GetDoubleArrayRegion(env, doubles, 0, length, copy);
        return rcc_doubles(copy, length);
    }
    return rcc_scalar((*env)->GetDoubleField(env, values, scalar_field));
}

rcc_options *new_options(jni_call *call, jint threads, jboolean check) {
    rcc_options *options = NULL;
    if (!call->status) call->status = rcc_options_new(&options, &call->error);
    if (!call->status) call->status = rcc_options_set_threads(options, threads, &call->error);
    if (!call->status) call->status = rcc_options_set_check(options, check, &call->error);
    return options;
}

jobject construct(jni_call *call, const char *name, const char *signature, ...) {
    JNIEnv *env = call->env;
    jclass type = call->status == RCC_OK ? (*env)->FindClass(env, name) : NULL;
    jmethodID constructor = type ? (*env)->GetMethodID(env, type, "<init>", signature) : NULL;
    if (!constructor) return NULL;
    va_list arguments;
    va_start(arguments, signature);
    jobject object = (*env)->NewObjectV(env, type, constructor, arguments);
    va_end(arguments);
    return object;
}

jobject new_key(jni_call *call, rcc_key key) {
    return construct(call, "rcc/Key", "(JJJJ)V", (jlong)key.seed, (jlong)key.step, (jlong)key.tile,
                     (jlong)key.block);
}

static jint place(size_t index) { return index > INT32_MAX ? -1 : (jint)index; }

/* A JNI function that gives NULL here has thrown already. */
static void throw_error(const jni_call *call) {
    JNIEnv *env = call->env;
    const rcc_error *error = call->error;
    const char *cause = error ? rcc_error_text(error) : "there is no memory for a copy of an array";
    const char *signature = "(ILjava/lang/String;Ljava/lang/String;II)V";
    jmethodID fail = (*env)->GetStaticMethodID(env, call->native, "fail", signature);
    jstring text = fail ? (*env)->NewStringUTF(env, cause) : NULL;
    jstring array = text ? (*env)->NewStringUTF(env, rcc_error_array(error)) : NULL;
    if (array) {
        (*env)->CallStaticVoidMethod(env, call->native, fail, (jint)call->status, text, array,
                                     place(rcc_error_index(error)), place(rcc_error_symbol(error)));
    }
}

void end(jni_call *call) {
    while (call->used) free(call->blocks[--call->used]);
    /* An exception from a callback is the cause of the failure, so it stands. */
    if (call->status != RCC_OK && !(*call->env)->ExceptionCheck(call->env)) throw_error(call);
    rcc_error_free(call->error);
}
