package rcc;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.util.Arrays;
import org.junit.Test;

/** Messages that are flushed and fed. */
public class StreamTest {
    @Test
    public void eachMaskArrivesWithItsPacketUnderAPriorWithinItsTolerance() {
        var mask = Step.of("bernoulli", boolean[].class, 1000)
                .with("q", Values.of(0.5)).with("p", Values.of(0.5)).with("tolerance", Values.of(0.01));
        try (var encoder = new Encoder(1);
                var decoder = new Decoder(new byte[0], 1, Options.DEFAULT.withPartial(true))) {
            int length = 0;
            for (int i = 0; i < 3; i++) {
                boolean[] sent = encoder.step(mask);
                assertThrows(EndedException.class, () -> decoder.bernoulli(Values.of(0.51), 1000));
                byte[] packet = encoder.flush();
                length += packet.length;
                decoder.feed(packet);
                assertArrayEquals(sent, decoder.bernoulli(Values.of(0.51), 1000));
                decoder.flush();
            }
            assertThrows(NullPointerException.class, () -> decoder.feed(null));
            assertThrows(EndedException.class, decoder::finish);
            byte[] message = encoder.finish();
            decoder.feed(Arrays.copyOfRange(message, length, message.length));
            assertEquals(message.length, decoder.finish());
        }
    }
}
