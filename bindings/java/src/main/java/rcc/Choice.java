package rcc;

/**
 * The result of {@link Rcc#select}.
 *
 * @param index the chosen candidate, from 1
 * @param iterations how many candidates the selector looked at
 * @param exact whether an exact selector stopped by its own rule, so that the sample follows the
 *     target
 * @param hitLimit whether the search ended because it ran out of candidates
 */
public record Choice(long index, long iterations, boolean exact, boolean hitLimit) {}
