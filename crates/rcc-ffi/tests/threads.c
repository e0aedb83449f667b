/* A second thread finds a running encoder busy, and can cancel it. */

#include <pthread.h>
#include <sched.h>

#include "check.h"

static void *search_for_ever(void *encoder) {
    const double q[2] = {0.9, 0.1};
    uint32_t symbol;
    rcc_status status;
    do
        status = rcc_encoder_categorical(encoder, rcc_doubles(q, 2), rcc_scalar(1), 2,
                                         RCC_CATEGORICAL_MRC, UINT64_MAX, &symbol, 1, NULL);
    while (status == RCC_ERROR_BUSY);
    CHECK(status == RCC_ERROR_CANCELLED);
    return NULL;
}

int main(void) {
    rcc_encoder *encoder;
    rcc_key key;
    pthread_t thread;
    OK(rcc_encoder_new, NULL, 0, &encoder);
    CHECK(!pthread_create(&thread, NULL, search_for_ever, encoder));
    while (rcc_encoder_key(encoder, &key, NULL) == RCC_OK) sched_yield();
    GIVES(RCC_ERROR_BUSY, "in use", rcc_encoder_index, encoder, 1);
    rcc_encoder_cancel(encoder);
    CHECK(!pthread_join(thread, NULL));
    OK(rcc_encoder_key, encoder, &key);
    CHECK(key.step == 0);
    rcc_encoder_free(encoder);
    return 0;
}
