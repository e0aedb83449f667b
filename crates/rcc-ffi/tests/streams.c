/* Messages that are flushed and fed. */

#include "check.h"

int main(void) {
    rcc_options *options;
    rcc_encoder *encoder;
    rcc_decoder *decoder;
    uint8_t message[64];
    size_t sent = 0, length;
    uint64_t index, before, after;

    OK(rcc_options_new, &options);
    OK(rcc_options_set_partial, options, 1);
    OK(rcc_encoder_new, options, 7, &encoder);
    OK(rcc_decoder_new, options, 7, NULL, 0, &decoder);
    for (uint64_t value = 1000; value < 1003; value++) {
        OK(rcc_encoder_index, encoder, value);
        GIVES(RCC_ERROR_BUFFER, "are needed", rcc_encoder_flush, encoder, NULL, 0, &length);
        /* The refusal has flushed nothing, so this is of the same packet. */
        OK(rcc_encoder_uniform_index, encoder, 5, 256);
        OK(rcc_encoder_bits, encoder, &before);
        OK(rcc_encoder_flush, encoder, message, sizeof message, &length);
        OK(rcc_encoder_bits, encoder, &after);
        sent += length;
        CHECK(before == after && after == 8 * (sent + 5));

        GIVES(RCC_ERROR_ENDED, "ends here", rcc_decoder_index, decoder, &index);
        for (size_t i = 0; i < length; i++) {
            OK(rcc_decoder_feed, decoder, message + i, 1);
        }
        OK(rcc_decoder_index, decoder, &index);
        CHECK(index == value);
        OK(rcc_decoder_uniform_index, decoder, 256, &index);
        CHECK(index == 5);
        OK(rcc_decoder_flush, decoder);
    }
    REFUSES("bytes", rcc_decoder_feed, decoder, NULL, 1);
    GIVES(RCC_ERROR_ENDED, "ends here", rcc_decoder_finish, decoder, NULL);
    OK(rcc_encoder_message, encoder, message, sizeof message, &length);
    OK(rcc_decoder_feed, decoder, message + sent, length - sent);
    OK(rcc_decoder_finish, decoder, NULL);

    rcc_decoder_free(decoder);
    rcc_encoder_free(encoder);
    rcc_options_free(options);
    return 0;
}
