#include "call.h"

JNIEXPORT jstring JNICALL Java_rcc_Native_version(JNIEnv *env, jclass native UNUSED) {
    return (*env)->NewStringUTF(env, rcc_version());
}

JNIEXPORT jint JNICALL Java_rcc_Native_formatVersion(JNIEnv *env UNUSED, jclass native UNUSED) {
    return rcc_format_version();
}
