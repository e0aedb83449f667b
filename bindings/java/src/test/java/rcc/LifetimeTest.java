package rcc;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static rcc.Gaussian.STANDARD;
import static rcc.Support.normals;
import static rcc.Support.refused;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.Timeout;

public class LifetimeTest {
    private static final Options SLOW = Options.DEFAULT.withMethod(Method.ORC).withEffort(9);

    /** A wait that never ends is how several of these tests fail. */
    @Rule
    public final Timeout timeout = Timeout.seconds(120);

    private static <T> FutureTask<T> start(Callable<T> work) {
        var task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    /** Starts a step that would take many minutes, and returns once it is in native code. */
    private static FutureTask<double[]> startLongStep(Encoder encoder) throws InterruptedException {
        var task = new FutureTask<>(() -> encoder.gaussian(Gaussian.of(normals(1 << 20), 0.5), STANDARD));
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        while (Arrays.stream(thread.getStackTrace()).noneMatch(f -> f.getMethodName().equals("writeStep"))) {
            assertFalse(task.isDone());
            Thread.sleep(1);
        }
        return task;
    }

    private static void assertCancelled(FutureTask<?> task) {
        assertEquals(CancelledException.class, assertThrows(ExecutionException.class, task::get).getCause().getClass());
    }

    private static void collectUntil(BooleanSupplier done) throws InterruptedException {
        while (!done.getAsBoolean()) {
            System.gc();
            Thread.sleep(5);
        }
    }

    @Test
    public void aRunningStepRefusesOthersAndCanBeCancelled() throws InterruptedException {
        try (var encoder = new Encoder(1, SLOW)) {
            encoder.index(42);
            byte[] before = encoder.message();
            var step = startLongStep(encoder);
            refused(StateException.class, "in use", () -> encoder.index(1));
            refused(StateException.class, "in use", encoder::finish);
            assertTrue(encoder.progress() >= 1);
            encoder.cancel();
            assertCancelled(step);
            assertArrayEquals(before, encoder.finish());
        }
    }

    @Test
    public void aCancelledDecoderStops() {
        byte[] data = Rcc.encodeGaussian(STANDARD, STANDARD, 1).data();
        try (var decoder = new Decoder(data, 1)) {
            decoder.cancel();
            assertThrows(CancelledException.class, () -> decoder.gaussian(STANDARD));
        }
    }

    @Test
    public void closeEndsARunningStep() throws InterruptedException {
        var encoder = new Encoder(1, SLOW);
        var step = startLongStep(encoder);
        encoder.close();
        refused(StateException.class, "is closed", encoder::progress);
        assertCancelled(step);
    }

    @Test
    public void theCollectorRunsDuringAStep() throws InterruptedException {
        try (var encoder = new Encoder(1, SLOW)) {
            var step = startLongStep(encoder);
            for (int round = 0; round < 5; round++) {
                var garbage = new WeakReference<>(new Object());
                collectUntil(() -> garbage.get() == null);
            }
            assertFalse(step.isDone());
        }
    }

    @Test
    public void aPointerIsFreedOnceAndOnlyAfterItsCall() {
        var events = new ArrayList<String>();
        var handle = new Handle("test", 1, it -> events.add("cancel"), it -> events.add("free"));
        handle.run(pointer -> {
            handle.close();
            handle.close();
            events.add("return");
        });
        assertEquals(List.of("cancel", "return", "free"), events);
        handle.close();
        handle.cancel();
        assertEquals(3, events.size());
    }

    @Test
    public void anUnclosedHandleIsFreed() throws InterruptedException {
        var freed = new AtomicInteger();
        new Handle("test", 7, it -> {}, it -> freed.addAndGet((int) it));
        collectUntil(() -> freed.get() != 0);
        assertEquals(7, freed.get());
    }

    @Test
    public void aDecoderKeepsItsBytesUntilItIsCollected() throws InterruptedException {
        Encoded sent = Rcc.encodeGaussian(Gaussian.of(1, 0.1), STANDARD, 1);
        var bytes = ByteBuffer.allocateDirect(sent.data().length).put(sent.data());
        var watched = new WeakReference<>(bytes);
        var original = new Decoder(bytes, 0, 1, Options.DEFAULT);
        var decoder = original.copy();
        original.close();
        original = null;
        bytes = null;
        System.gc();
        assertFalse(watched.refersTo(null));
        assertArrayEquals(sent.sample(), decoder.gaussian(STANDARD), 0);
        decoder = null;
        // The Cleaner holds the bytes until it has freed the decoder.
        collectUntil(() -> watched.refersTo(null));
    }

    @Test
    public void racingStepsAreWholeOrRefused() throws Exception {
        var samples = ConcurrentHashMap.<Double>newKeySet();
        try (var encoder = new Encoder(2)) {
            Callable<Void> work = () -> {
                for (int sent = 0; sent < 200; ) {
                    try {
                        samples.add(encoder.gaussian(Gaussian.of(1, 0.1), STANDARD)[0]);
                        sent++;
                    } catch (StateException busy) {
                        Thread.yield();
                    }
                }
                return null;
            };
            for (var task : List.of(start(work), start(work), start(work))) {
                task.get();
            }
            try (var decoder = new Decoder(encoder.finish(), 2)) {
                for (int step = 0; step < 600; step++) {
                    assertTrue(samples.remove(decoder.gaussian(STANDARD)[0]));
                }
                decoder.finish();
            }
        }
    }

    @Test
    public void closeMayComeAtAnyMoment() throws Exception {
        for (int round = 0; round < 100; round++) {
            var encoder = new Encoder(round);
            var user = start(() -> assertThrows(StateException.class, () -> {
                while (true) {
                    encoder.gaussian(Gaussian.of(1, 0.1), STANDARD, 8);
                    encoder.message();
                }
            }));
            while (encoder.progress() < round && !user.isDone()) {
                Thread.yield();
            }
            encoder.close();
            assertFalse(user.get().getMessage().contains("in use"));
        }
    }

    @Test
    public void aSmallStackIsEnough() throws Exception {
        var task = new FutureTask<>(() -> {
            for (Method method : Method.values()) {
                var options = Options.DEFAULT.withMethod(method).withEffort(1);
                Encoded sent = Rcc.encodeGaussian(Gaussian.of(normals(3000), 0.1), STANDARD, 1, options);
                assertArrayEquals(sent.sample(), Rcc.decodeGaussian(sent.data(), STANDARD, 1, 3000), 0);
            }
            return null;
        });
        new Thread(null, task, "small", 256 << 10).start();
        task.get();
    }
}
