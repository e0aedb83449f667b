package rcc;

import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;

/**
 * A step of any kind: the kind's name, the size of its sample, and its arguments by their names. The
 * typed calls of {@link Encoder} are the short way to the common kinds. A decoder reads only the
 * prior's arguments. A step never changes, and is refused only when it is used.
 *
 * @param <T> the type of the sample, which is an array
 */
public final class Step<T> {
    /** A function of each element of a step. It runs on the caller's thread. */
    @FunctionalInterface
    public interface Function {
        /**
         * {@return the function of one element}
         *
         * @param element the element's place in the step, or in the whole batch
         * @param x the function's argument
         */
        double apply(int element, double x);
    }

    // The native library reads these by name.
    private final String kind;
    final int count;
    /** Names, each followed by its value. */
    private final Object[] arguments;
    final Class<T> type;

    private Step(String kind, Class<T> type, int count, Object... arguments) {
        this.kind = Objects.requireNonNull(kind, "kind");
        this.type = Objects.requireNonNull(type, "type");
        this.count = count;
        this.arguments = arguments;
    }

    /**
     * {@return a step with no arguments yet}
     *
     * @param <T> the type of the sample
     * @param kind a name such as "gaussian"
     * @param type that of the kind's sample, such as {@code double[].class}
     * @param count the number of the sample's elements
     */
    public static <T> Step<T> of(String kind, Class<T> type, int count) {
        return new Step<>(kind, type, count);
    }

    /**
     * {@return a copy with an array, or a real number}
     *
     * @param name the argument's name
     * @param value its value
     */
    public Step<T> with(String name, Values value) {
        return put(name, value);
    }

    /**
     * {@return a copy with an integer, or a flag as 0 or 1}
     *
     * @param name the argument's name
     * @param value its value, from 0
     */
    public Step<T> with(String name, long value) {
        if (value < 0) {
            throw new ArgumentException(name + " is " + value + ", but must be from 0");
        }
        return put(name, value);
    }

    /**
     * {@return a copy with a choice}
     *
     * @param name the argument's name
     * @param value the choice's name, such as "steered"
     */
    public Step<T> with(String name, String value) {
        return put(name, value);
    }

    /**
     * {@return a copy with a function}
     *
     * @param name the argument's name
     * @param value the function; what it throws ends the step, and is thrown on
     */
    public Step<T> with(String name, Function value) {
        return put(name, value);
    }

    Step<T> put(String name, Object value) {
        Object[] longer = Arrays.copyOf(arguments, arguments.length + 2);
        longer[arguments.length] = Objects.requireNonNull(name, "name");
        longer[arguments.length + 1] = Objects.requireNonNull(value, name);
        return new Step<>(kind, type, count, longer);
    }

    /** The native library calls this, to have a function replace each of many values. */
    private static void apply(Function function, int first, double[] x) {
        Arrays.setAll(x, i -> function.apply(first + i, x[i]));
    }

    static Step<double[]> gaussian(Gaussian prior, int count) {
        var step = of("gaussian", double[].class, count);
        return step.with("p_mean", prior.mean()).with("p_std", prior.std());
    }

    static Step<double[]> gaussian(Gaussian target, Gaussian prior, int count) {
        return gaussian(prior, count).with("q_mean", target.mean()).with("q_std", target.std());
    }

    static Step<boolean[]> bernoulli(Values p, int count) {
        return of("bernoulli", boolean[].class, count).with("p", p);
    }

    static Step<int[]> categorical(Values p, int symbols, int rows, boolean logits) {
        var step = of("categorical", int[].class, rows).with("p", p);
        return step.with("symbols", symbols).with("logits", logits ? 1 : 0);
    }

    /** It leaves out the tolerance, which is then the method's own. */
    static Step<int[]> categorical(
            Values q, Values p, int symbols, int rows, CategoricalOptions options) {
        var step = categorical(p, symbols, rows, options.logits()).with("q", q)
                .with("method", options.method().name().toLowerCase(Locale.ROOT));
        return options.candidates() == 0 ? step : step.with("candidates", options.candidates());
    }

    static Step<long[]> index() {
        return of("index", long[].class, 1);
    }
}
