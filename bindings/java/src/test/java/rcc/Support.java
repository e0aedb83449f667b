package rcc;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.Arrays;
import java.util.Random;
import org.junit.function.ThrowingRunnable;

final class Support {
    private Support() {}

    static double[] normals(int count) {
        var random = new Random(count);
        double[] values = new double[count];
        Arrays.setAll(values, i -> random.nextGaussian());
        return values;
    }

    /** Expects this very class, and a message that holds the cause. */
    static <T extends Throwable> T refused(Class<T> type, String cause, ThrowingRunnable call) {
        T thrown = assertThrows(type, call);
        assertEquals(type, thrown.getClass());
        assertTrue(thrown.getMessage(), thrown.getMessage().contains(cause));
        return thrown;
    }
}
