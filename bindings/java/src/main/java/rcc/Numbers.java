package rcc;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A copy of the caller's numbers in row-major order, for {@link Dysc}. */
record Numbers(double[] values, int... shape) {
    static Numbers of(double value) {
        return new Numbers(new double[] {value});
    }

    static Numbers of(double[] values) {
        return new Numbers(values.clone(), values.length);
    }

    static Numbers of(double[][] rows) {
        int length = rows.length == 0 ? 0 : rows[0].length;
        if (Arrays.stream(rows).anyMatch(row -> row.length != length)) {
            throw new ArgumentException("the rows of a matrix differ in length");
        }
        double[] values = Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
        return new Numbers(values, rows.length, length);
    }

    /** The same, with the first axis cut into so many rows. */
    Numbers inRows(int rows) {
        if (rows < 1 || shape[0] % rows != 0) {
            throw new ArgumentException(shape[0] + " values do not make " + rows + " problems");
        }
        IntStream first = IntStream.of(rows, shape[0] / rows), rest = Arrays.stream(shape).skip(1);
        return new Numbers(values, IntStream.concat(first, rest).toArray());
    }
}
