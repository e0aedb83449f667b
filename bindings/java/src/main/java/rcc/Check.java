package rcc;

/** Checks that C cannot make: it has no negative sizes, and it runs after Java has allocated. */
final class Check {
    private Check() {}

    static void atLeast(long value, long low, String name) {
        if (value < low) {
            throw new ArgumentException(name + " is " + value + ", but must be at least " + low);
        }
    }

    static int size(long value, int limit, String name) {
        atLeast(value, 0, name);
        if (value > limit) {
            throw new LimitException(name + " is " + value + ", over the limit of " + limit);
        }
        return (int) value;
    }
}
