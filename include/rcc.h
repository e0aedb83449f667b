/*
 * rcc: reverse channel coding, and sampling given a sum.
 *
 * The encoder knows a target q. Both sides know a prior p and a seed. A message of about KL(q||p)
 * bits gives the decoder a sample of q, the same on every machine. Start at rcc_encode_gaussian.
 *
 * Errors    A call that can fail returns an rcc_status. Its last argument may be NULL; otherwise a
 *           failure stores an rcc_error there, which names the cause and which the caller frees.
 *           Outputs are written only on success, unless a function says otherwise.
 * Pointers  NULL and misaligned pointers are refused. An array of length 0 may be NULL. An output
 *           must not overlap another argument. No pointer is kept after a call returns, except by
 *           rcc_decoder_new_view and its copies, and by the setters of an rcc_step.
 * Buffers   The caller owns them. A function that gives bytes takes (buffer, capacity, length). If
 *           the capacity is too small it returns RCC_ERROR_BUFFER, and sets only *length, to the
 *           size needed. Pass NULL and 0 to ask.
 * Handles   Each comes from a _new or a _copy and goes to a _free, which accepts NULL. A handle
 *           serves one call at a time; a second call meanwhile returns RCC_ERROR_BUSY. The _cancel
 *           and _progress functions may be called at any time from any thread. Never free a handle
 *           that is in use.
 * Threads   There is no global state, and no thread starts unless asked for. No result depends on
 *           the number of threads. A child of fork() may go on using handles that were idle.
 * Floats    Rounding must be to nearest, as it is by default. A host that flushes subnormals to
 *           zero, as -ffast-math does, gets the same messages and samples as any other.
 * Stability Within a major version, no function goes, and no number changes its meaning.
 */

#ifndef RCC_H
#define RCC_H

/* cbindgen writes this file from crates/rcc-ffi. Make changes there. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The header's major version, which is also the number in the soname.
 */
#define RCC_VERSION_MAJOR 0

/**
 * The header's minor version.
 */
#define RCC_VERSION_MINOR 2

/**
 * The header's patch version.
 */
#define RCC_VERSION_PATCH 0

/**
 * The most elements of one Gaussian step.
 */
#define RCC_MAX_ELEMENTS (1 << 30)

/**
 * The most rows of one categorical step, and the most symbols of a row.
 */
#define RCC_MAX_ROWS (1 << 28)

/**
 * Kind of array: one number that stands for every element.
 */
#define RCC_ARRAY_SCALAR 1

/**
 * Kind of array: contiguous floats.
 */
#define RCC_ARRAY_FLOATS 2

/**
 * Kind of array: contiguous doubles.
 */
#define RCC_ARRAY_DOUBLES 3

/**
 * Gaussian method, the default: trellis or dither, whichever should be shorter. Faithful.
 */
#define RCC_METHOD_AUTO 0

/**
 * Gaussian method: steered trellis coding. Faithful, and near KL.
 */
#define RCC_METHOD_TRELLIS 1

/**
 * Gaussian method: layered dithered quantisation. Exact, at up to a few bits more an element.
 */
#define RCC_METHOD_DITHER 2

/**
 * Gaussian method: ordered random coding in blocks. Biased and slow.
 */
#define RCC_METHOD_ORC 3

/**
 * Gaussian method: steered stages with a proof, or dither if shorter. Exact and near KL, but slow.
 */
#define RCC_METHOD_EXACT 4

/**
 * Categorical method: the Poisson functional representation without a search. Exact and fastest.
 */
#define RCC_CATEGORICAL_AUTO 100

/**
 * Categorical method: rejection sampling. Exact.
 */
#define RCC_CATEGORICAL_RS 101

/**
 * Categorical method: greedy rejection sampling. Exact.
 */
#define RCC_CATEGORICAL_GREEDY 102

/**
 * Categorical method: minimal random coding. Approximate.
 */
#define RCC_CATEGORICAL_MRC 103

/**
 * Categorical method: the Poisson functional representation. Exact.
 */
#define RCC_CATEGORICAL_PFR 104

/**
 * Categorical method: ordered random coding. Approximate.
 */
#define RCC_CATEGORICAL_ORC 105

/**
 * Categorical method: each binary digit of the symbols as a Bernoulli step. Faithful, and shortest
 * for many rows of a few symbols that lie near their prior.
 */
#define RCC_CATEGORICAL_STEERED 106

/**
 * Selector: rejection sampling. It needs log_w_min, and is exact unless it hits the limit.
 */
#define RCC_SELECTOR_RS 200

/**
 * Selector: minimal random coding. It is approximate, and its index is uniform.
 */
#define RCC_SELECTOR_MRC 201

/**
 * Selector: the Poisson functional representation. It is exact if log_w_min stops it in time.
 */
#define RCC_SELECTOR_PFR 202

/**
 * Selector: ordered random coding. Its sample has the law of MRC, and its index is smaller.
 */
#define RCC_SELECTOR_ORC 203

/**
 * Way to draw given a sum: independent, unweighted draws from the conditional law.
 */
#define RCC_DYSC_AUTO 0

/**
 * Way to draw given a sum: dynamic scaled sampling, whose draws are weighted.
 */
#define RCC_DYSC_DYSC 1

/**
 * Way to draw given a sum: importance sampling from the priors as they are, as a baseline.
 */
#define RCC_DYSC_UNSCALED 2

/**
 * Family, with the parameters {mean, std}.
 */
#define RCC_FAMILY_NORMAL 0

/**
 * Family, with the parameter {rate}.
 */
#define RCC_FAMILY_EXPONENTIAL 1

/**
 * Family, with the parameters {shape, scale}.
 */
#define RCC_FAMILY_GAMMA 2

/**
 * Family, with the parameters {mu, sigma} of the logarithm.
 */
#define RCC_FAMILY_LOG_NORMAL 3

/**
 * Family, with the parameters {a, b}.
 */
#define RCC_FAMILY_BETA 4

/**
 * Family, continuous, with the parameters {low, high}.
 */
#define RCC_FAMILY_UNIFORM 5

/**
 * Family, with the parameter {mean}.
 */
#define RCC_FAMILY_POISSON 6

/**
 * Family, with the parameters {n, p}.
 */
#define RCC_FAMILY_BINOMIAL 7

/**
 * Family, with the parameters {r, p}: the failures before success number r.
 */
#define RCC_FAMILY_NEGATIVE_BINOMIAL 8

/**
 * Family, with the parameter {p}. Given a total, p is not the probability of 1: see rcc_dysc_calibrate.
 */
#define RCC_FAMILY_BERNOULLI 9

/**
 * Family, whose parameters are the probabilities of 0, 1, 2 and so on. They need not sum to 1.
 */
#define RCC_FAMILY_CATEGORICAL 10

/**
 * Family, on the whole numbers, with the parameters {low, high}. Both are included.
 */
#define RCC_FAMILY_INTEGER_UNIFORM 11

/**
 * Family of k correlated variables, for rcc_dysc_add_arrays, with the parameters {mean, covariance}.
 * The covariance has the shape {k, k} or {P, k, k}. It takes no bounds.
 */
#define RCC_FAMILY_MULTIVARIATE_NORMAL 12

/**
 * The most variables of one sum.
 */
#define RCC_DYSC_MAX_VARIABLES (1 << 24)

/**
 * The most sums of one problem.
 */
#define RCC_DYSC_MAX_SUMS (1 << 14)

/**
 * The most values, problems times draws times variables, of one call. It also limits each array.
 */
#define RCC_DYSC_MAX_VALUES (1 << 30)

/**
 * Purpose of a stream: candidates drawn from the prior.
 */
#define RCC_PURPOSE_CANDIDATES 0

/**
 * Purpose of a stream: the arrival times that order candidates. rcc_select draws from it.
 */
#define RCC_PURPOSE_ARRIVALS 1

/**
 * Purpose of a stream: the draws that accept or reject candidates. rcc_select draws from it.
 */
#define RCC_PURPOSE_ACCEPTANCE 2

/**
 * Purpose of a stream: draws that only the encoder needs. Anyone with the seed can repeat them.
 */
#define RCC_PURPOSE_ENCODER 3

/**
 * The tolerance of rcc_encoder_categorical. It covers a network that computes in floats. STEERED pays
 * for a tolerance in every row, so there it is 4e-6.
 */
#define RCC_DEFAULT_TOLERANCE 0.001

/**
 * How a call ended. The numbers never change.
 */
enum rcc_status
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  /**
   * Success.
   */
  RCC_OK = 0,
  /**
   * A pointer, length, option or value is not valid.
   */
  RCC_ERROR_ARGUMENT = 1,
  /**
   * The message is cut or damaged, or the seed is wrong.
   */
  RCC_ERROR_CORRUPT = 2,
  /**
   * The bytes are no rcc message, or one of a newer format.
   */
  RCC_ERROR_VERSION = 3,
  /**
   * The request passes a limit on size, time or memory.
   */
  RCC_ERROR_LIMIT = 4,
  /**
   * The caller's buffer is too small.
   */
  RCC_ERROR_BUFFER = 5,
  /**
   * The message is intact, but the steps, their sizes or their priors are not the encoder's.
   */
  RCC_ERROR_STEPS = 6,
  /**
   * The message has no check, and the decoder's options require one.
   */
  RCC_ERROR_UNCHECKED = 7,
  /**
   * The handle was cancelled, or a callback asked to stop.
   */
  RCC_ERROR_CANCELLED = 8,
  /**
   * Another call is using the handle.
   */
  RCC_ERROR_BUSY = 9,
  /**
   * The variables cannot add up to the total.
   */
  RCC_ERROR_IMPOSSIBLE = 10,
  /**
   * A bug in rcc. The handle can only be freed.
   */
  RCC_ERROR_INTERNAL = 11,
  /**
   * A message that may be cut has no more to give; see rcc_options_set_partial.
   */
  RCC_ERROR_ENDED = 12,
};
#ifndef __cplusplus
typedef int32_t rcc_status;
#endif // __cplusplus

/**
 * Codes many items in parallel, each as a message of its own. That of item i is byte for byte
 * what an rcc_encoder with the seed rcc_derive_seed(seed, i) writes for its step alone.
 *
 * A sample holds `items` items of `count` elements, one after another: at most RCC_MAX_ELEMENTS in
 * all. So does each array, unless it holds one item's values for all, or is a scalar.
 * rcc_error_item names the first item that was refused.
 */
typedef struct rcc_batch rcc_batch;

/**
 * Reads an encoder's steps, in their order and with their sizes. Call rcc_decoder_finish before
 * trusting the samples. A step refused for its arguments, or with RCC_ERROR_ENDED, can be tried
 * again; once the message fails to parse, every later step fails too.
 */
typedef struct rcc_decoder rcc_decoder;

/**
 * Draws independent variables given their sum. Add the variables, set a total or add sums, then
 * draw. With arrays of parameters or totals it holds many problems, which are drawn independently.
 */
typedef struct rcc_dysc rcc_dysc;

/**
 * Writes a sequence of steps into one message. Every step gets fresh randomness, and its prior may
 * depend on the samples before it. A refused step leaves the encoder as it was.
 */
typedef struct rcc_encoder rcc_encoder;

/**
 * The details of a failure. Its strings live until it is freed.
 */
typedef struct rcc_error rcc_error;

/**
 * A law of integers, for an rcc_writer or an rcc_reader.
 */
typedef struct rcc_model rcc_model;

/**
 * Settings. Wherever options are taken, NULL means the defaults. They are copied, so they may
 * be freed at once, and threads may share them while none sets them.
 */
typedef struct rcc_options rcc_options;

/**
 * Reads the integers of an rcc_writer, given the same models in the same order.
 */
typedef struct rcc_reader rcc_reader;

/**
 * A step of any kind: the kind's name, and its arguments by theirs. docs/languages/c.md lists them. A decoder
 * reads only the prior's. A step may be used again and again, and threads may share it while none
 * sets it.
 *
 * A call takes the sample as (sample, count, width), where `width` is the size of an element in
 * bytes, and must be that of the kind's type.
 */
typedef struct rcc_step rcc_step;

/**
 * A range coder that turns integers into bytes, with no header and no check.
 */
typedef struct rcc_writer rcc_writer;

/**
 * A view of input values. Make one with rcc_scalar, rcc_floats or rcc_doubles.
 */
typedef struct rcc_array {
  /**
   * An RCC_ARRAY_ value.
   */
  uint32_t kind;
  /**
   * The first float or double.
   */
  const void *data;
  /**
   * How many floats or doubles there are.
   */
  size_t length;
  /**
   * The number of RCC_ARRAY_SCALAR.
   */
  double scalar;
} rcc_array;

/**
 * A place in a message. Each place has streams of its own, independent of all others. Outside a
 * message, start from {seed, 0, 0, 0}.
 */
typedef struct rcc_key {
  /**
   * The seed of the message.
   */
  uint64_t seed;
  /**
   * The step, from 0.
   */
  uint64_t step;
  /**
   * A part of the step. The caller may number these freely in an index step.
   */
  uint64_t tile;
  /**
   * A part of the tile, likewise.
   */
  uint64_t block;
} rcc_key;

/**
 * Doubles in row-major order, which the call copies. Arrays broadcast against each other as in NumPy.
 */
typedef struct rcc_dysc_array {
  /**
   * As many as the product of the shape.
   */
  const double *values;
  /**
   * From 0, for one number, to 3.
   */
  size_t axes;
  /**
   * The size of each axis.
   */
  size_t shape[3];
} rcc_dysc_array;

/**
 * What is known of one problem's draws.
 */
typedef struct rcc_dysc_summary {
  /**
   * The effective sample size.
   */
  double ess;
  /**
   * The log of the sum's density at the total, or of its probability if all are integers.
   */
  double log_evidence;
  /**
   * The estimated standard error of log_evidence: 0 where it is computed, not sampled.
   */
  double log_evidence_error;
  /**
   * Whether the rows are independent draws from the conditional law itself, up to rounding.
   */
  bool exact;
  /**
   * Whether every variable is an integer.
   */
  bool integer;
} rcc_dysc_summary;

/**
 * Fills `out` with ln q(z)/p(z) for candidates `first` to `first + count - 1`, counted from 1, and
 * returns 0. Any other result stops the search with RCC_ERROR_CANCELLED. It runs on the caller's
 * thread, with batches in order and of at most 4096. It must not throw or longjmp.
 */
typedef int (*rcc_log_ratios)(void *context, uint64_t first, double *out, size_t count);

/**
 * What a search found.
 */
typedef struct rcc_choice {
  /**
   * The chosen candidate, from 1.
   */
  uint64_t index;
  /**
   * How many candidates the selector looked at.
   */
  uint64_t iterations;
  /**
   * Whether an exact selector stopped by its own rule, so that the sample follows the target.
   */
  bool exact;
  /**
   * Whether the search ended because it ran out of candidates.
   */
  bool hit_limit;
} rcc_choice;

/**
 * Fills `out[i]` with the function of element `first + i` at `x[i]`, for each i below `count`, and
 * returns 0. Any other result stops the step with RCC_ERROR_CANCELLED. It runs on the caller's
 * thread, and must not throw or longjmp.
 */
typedef int (*rcc_function)(void *context, size_t first, const double *x, double *out, size_t count);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The version of the loaded library, as "MAJOR.MINOR.PATCH". The string is static.
 */
const char *rcc_version(void);

/**
 * The version of the message format that the loaded library writes.
 */
uint32_t rcc_format_version(void);

/**
 * One number that stands for every element.
 */
struct rcc_array rcc_scalar(double value);

/**
 * A view of `length` floats. They code exactly as doubles of the same values do.
 */
struct rcc_array rcc_floats(const float *data, size_t length);

/**
 * A view of `length` doubles.
 */
struct rcc_array rcc_doubles(const double *data, size_t length);

/**
 * Starts a batch. Every batch needs a seed of its own.
 */
rcc_status rcc_batch_new(const struct rcc_options *options,
                         uint64_t seed,
                         struct rcc_batch **batch,
                         struct rcc_error **error);

/**
 * Encodes the items, for rcc_batch_messages to give. `lengths` gets the bytes of each message, and
 * `kl_bits`, unless NULL, each item's KL. A call that is cancelled or runs out of memory may have
 * written part of `sample`.
 */
rcc_status rcc_batch_encode(struct rcc_batch *batch,
                            struct rcc_array q_mean,
                            struct rcc_array q_std,
                            struct rcc_array p_mean,
                            struct rcc_array p_std,
                            double *sample,
                            size_t items,
                            size_t count,
                            size_t *lengths,
                            double *kl_bits,
                            struct rcc_error **error);

/**
 * rcc_batch_encode with a budget of `bits` for each item's step, whose sample is then NOT A DRAW
 * from the target; see rcc_encoder_gaussian_within. `delivered_bits`, unless NULL, gets how much of
 * each item's KL its sample shows.
 */
rcc_status rcc_batch_encode_within(struct rcc_batch *batch,
                                   struct rcc_array q_mean,
                                   struct rcc_array q_std,
                                   struct rcc_array p_mean,
                                   struct rcc_array p_std,
                                   uint64_t bits,
                                   double *sample,
                                   size_t items,
                                   size_t count,
                                   size_t *lengths,
                                   double *kl_bits,
                                   double *delivered_bits,
                                   struct rcc_error **error);

/**
 * rcc_batch_encode for a step of any kind. `kl_bits` and `delivered_bits` may be NULL.
 */
rcc_status rcc_batch_encode_step(struct rcc_batch *batch,
                                 const struct rcc_step *step,
                                 void *sample,
                                 size_t items,
                                 size_t count,
                                 size_t width,
                                 size_t *lengths,
                                 double *kl_bits,
                                 double *delivered_bits,
                                 struct rcc_error **error);

/**
 * Gives the messages of the last encoding that succeeded, back to back.
 */
rcc_status rcc_batch_messages(const struct rcc_batch *batch,
                              uint8_t *buffer,
                              size_t capacity,
                              size_t *length,
                              struct rcc_error **error);

/**
 * Reads and checks `items` messages that lie back to back, with the sizes in `lengths`. A call that
 * fails may have written to `sample`.
 */
rcc_status rcc_batch_decode(struct rcc_batch *batch,
                            const uint8_t *messages,
                            const size_t *lengths,
                            struct rcc_array p_mean,
                            struct rcc_array p_std,
                            double *sample,
                            size_t items,
                            size_t count,
                            struct rcc_error **error);

/**
 * rcc_batch_decode for a step of any kind.
 */
rcc_status rcc_batch_decode_step(struct rcc_batch *batch,
                                 const uint8_t *messages,
                                 const size_t *lengths,
                                 const struct rcc_step *step,
                                 void *sample,
                                 size_t items,
                                 size_t count,
                                 size_t width,
                                 struct rcc_error **error);

/**
 * The elements finished so far, over all items and calls. For NULL it is 0.
 */
uint64_t rcc_batch_progress(const struct rcc_batch *batch);

/**
 * Makes the running call stop soon with RCC_ERROR_CANCELLED, and all later ones that code an item. It
 * is safe in a signal handler, and ignores NULL.
 */
void rcc_batch_cancel(struct rcc_batch *batch);

/**
 * Frees a batch.
 */
void rcc_batch_free(struct rcc_batch *batch);

/**
 * Gives the constant that a `name` such as "trellis" has in a `family`, which is "METHOD",
 * "CATEGORICAL", "SELECTOR" or "DYSC".
 */
rcc_status rcc_constant(const char *family,
                        const char *name,
                        uint32_t *value,
                        struct rcc_error **error);

/**
 * Reads a message of one Gaussian step of `count` elements into `sample`. The sample is held twice
 * until the check has passed, which an rcc_decoder avoids.
 */
rcc_status rcc_decode_gaussian(const struct rcc_options *options,
                               uint64_t seed,
                               const uint8_t *message,
                               size_t length,
                               struct rcc_array p_mean,
                               struct rcc_array p_std,
                               double *sample,
                               size_t count,
                               struct rcc_error **error);

/**
 * Opens a copy of a message of exactly `length` bytes. A wrong seed or damage is refused here but
 * for 1 time in 2^16, and by rcc_decoder_finish but for 1 in 2^32.
 */
rcc_status rcc_decoder_new(const struct rcc_options *options,
                           uint64_t seed,
                           const uint8_t *message,
                           size_t length,
                           struct rcc_decoder **decoder,
                           struct rcc_error **error);

/**
 * Opens the message at the start of `bytes`, which anything may follow. rcc_decoder_finish then
 * does the whole check, and tells where the message ends.
 *
 * The bytes are not copied: they must stay valid and unchanged until the decoder is freed.
 */
rcc_status rcc_decoder_new_view(const struct rcc_options *options,
                                uint64_t seed,
                                const uint8_t *bytes,
                                size_t length,
                                struct rcc_decoder **decoder,
                                struct rcc_error **error);

/**
 * Makes an independent decoder at the same place in the message. The copy of a view is a view of
 * the same bytes.
 */
rcc_status rcc_decoder_copy(const struct rcc_decoder *decoder,
                            struct rcc_decoder **copy,
                            struct rcc_error **error);

/**
 * Gives what rcc_encoder_key gave before the step that comes next.
 */
rcc_status rcc_decoder_key(const struct rcc_decoder *decoder,
                           struct rcc_key *key,
                           struct rcc_error **error);

/**
 * Reads a checkpoint. It fails unless every step before it gave what the encoder had.
 */
rcc_status rcc_decoder_checkpoint(struct rcc_decoder *decoder, struct rcc_error **error);

/**
 * Adds a copy of the next `length` bytes of the message, however many. A call that gave
 * RCC_ERROR_ENDED can then be made again. It needs rcc_options_set_partial.
 */
rcc_status rcc_decoder_feed(struct rcc_decoder *decoder,
                            const uint8_t *bytes,
                            size_t length,
                            struct rcc_error **error);

/**
 * Moves on to the next packet, where the encoder called rcc_encoder_flush.
 */
rcc_status rcc_decoder_flush(struct rcc_decoder *decoder, struct rcc_error **error);

/**
 * Checks that the message ends here, and gave what the encoder had. `length`, unless NULL, gets
 * the size of the message in bytes.
 */
rcc_status rcc_decoder_finish(const struct rcc_decoder *decoder,
                              size_t *length,
                              struct rcc_error **error);

/**
 * The elements, rows and indices finished so far, over all steps. For NULL it is 0.
 */
uint64_t rcc_decoder_progress(const struct rcc_decoder *decoder);

/**
 * Makes the running step stop soon with RCC_ERROR_CANCELLED, and all later ones. It is safe in a
 * signal handler, and ignores NULL.
 */
void rcc_decoder_cancel(struct rcc_decoder *decoder);

/**
 * Frees a decoder.
 */
void rcc_decoder_free(struct rcc_decoder *decoder);

/**
 * Starts with no variables, no total, and RCC_DYSC_AUTO.
 */
rcc_status rcc_dysc_new(struct rcc_dysc **dysc, struct rcc_error **error);

/**
 * Adds `copies` variables with one prior: an RCC_FAMILY_ value and its `count` parameters,
 * renormalised between the inclusive bounds `low` and `high` (-INFINITY and INFINITY for none).
 *
 * Each enters the sum multiplied by `weight`, which is 1 for a plain sum, and a whole number for
 * an integer variable. The values are validated when the problem is set up.
 */
rcc_status rcc_dysc_add(struct rcc_dysc *dysc,
                        uint32_t family,
                        const double *parameters,
                        size_t count,
                        double low,
                        double high,
                        double weight,
                        size_t copies,
                        struct rcc_error **error);

/**
 * As rcc_dysc_add, with an array for each of the `count` parameters, and for each bound that is
 * not NULL. The shape {k} stands for k variables, and {P, k} for k variables in each of P problems.
 * RCC_FAMILY_CATEGORICAL has one parameter here, with a further, last axis of probabilities.
 */
rcc_status rcc_dysc_add_arrays(struct rcc_dysc *dysc,
                               uint32_t family,
                               const struct rcc_dysc_array *parameters,
                               size_t count,
                               const struct rcc_dysc_array *low,
                               const struct rcc_dysc_array *high,
                               size_t copies,
                               struct rcc_error **error);

/**
 * Multiplies each variable by a further factor in every sum. The shape is {k} or {P, k}, for all k
 * variables.
 */
rcc_status rcc_dysc_set_weights(struct rcc_dysc *dysc,
                                const struct rcc_dysc_array *weights,
                                struct rcc_error **error);

/**
 * Sets what the variables add up to: one number, or with the shape {P} one for each problem.
 */
rcc_status rcc_dysc_set_total(struct rcc_dysc *dysc,
                              const struct rcc_dysc_array *total,
                              struct rcc_error **error);

/**
 * Makes the total uncertain: the variables' joint density is multiplied by that of this prior at
 * their sum. The arguments are those of rcc_dysc_add_arrays, but the shape {P} stands for P problems.
 */
rcc_status rcc_dysc_set_total_prior(struct rcc_dysc *dysc,
                                    uint32_t family,
                                    const struct rcc_dysc_array *parameters,
                                    size_t count,
                                    const struct rcc_dysc_array *low,
                                    const struct rcc_dysc_array *high,
                                    struct rcc_error **error);

/**
 * Adds m sums of all k variables that must hold too. `weights` has the shape {m, k} or {P, m, k},
 * and `total` has {m} or {P, m}. One sum may have {k}, and a total as for rcc_dysc_set_total.
 * With any such sums, that call is optional, and its sum is the last.
 */
rcc_status rcc_dysc_add_sums(struct rcc_dysc *dysc,
                             const struct rcc_dysc_array *weights,
                             const struct rcc_dysc_array *total,
                             struct rcc_error **error);

/**
 * As rcc_dysc_add_sums, where each total is uncertain as in rcc_dysc_set_total_prior.
 */
rcc_status rcc_dysc_add_sums_prior(struct rcc_dysc *dysc,
                                   const struct rcc_dysc_array *weights,
                                   uint32_t family,
                                   const struct rcc_dysc_array *parameters,
                                   size_t count,
                                   const struct rcc_dysc_array *low,
                                   const struct rcc_dysc_array *high,
                                   struct rcc_error **error);

/**
 * Sets the epsilon of the type that the bounds, weights and totals came in, such as FLT_EPSILON. A
 * total that they miss by such rounding alone is not refused. At first it is 0, which suits doubles.
 */
rcc_status rcc_dysc_set_rounding(struct rcc_dysc *dysc,
                                 double rounding,
                                 struct rcc_error **error);

/**
 * Replaces `count` inclusion probabilities by the parameters of the Bernoulli priors whose units,
 * given their total, are drawn that often. That total is the probabilities' sum, which must be a
 * whole number up to their `rounding`, as in rcc_dysc_set_rounding.
 */
rcc_status rcc_dysc_calibrate(double *probabilities,
                              size_t count,
                              double rounding,
                              struct rcc_error **error);

/**
 * Sets how to draw: RCC_DYSC_AUTO, RCC_DYSC_DYSC or RCC_DYSC_UNSCALED.
 */
rcc_status rcc_dysc_set_method(struct rcc_dysc *dysc, uint32_t method, struct rcc_error **error);

/**
 * Sets whether summaries must have the evidence, as they do at first. It can take longer than a few
 * draws. Where it is left out, it and its error are NaN. It changes no draw.
 */
rcc_status rcc_dysc_set_evidence(struct rcc_dysc *dysc, bool evidence, struct rcc_error **error);

/**
 * Gives the numbers of problems and of variables, and whether any array has an axis of problems.
 * Without one there is 1 problem. Each output may be NULL.
 */
rcc_status rcc_dysc_size(const struct rcc_dysc *dysc,
                         size_t *problems,
                         size_t *variables,
                         bool *is_batch,
                         struct rcc_error **error);

/**
 * Does all the work that depends on the priors and the totals alone, and keeps it until one of them
 * or the method changes. Without this, each rcc_dysc_draw does that work and keeps none of it.
 */
rcc_status rcc_dysc_set_up(struct rcc_dysc *dysc, size_t threads, struct rcc_error **error);

/**
 * Sets one `total` and the `method`, and sets up on the caller's thread.
 */
rcc_status rcc_dysc_prepare(struct rcc_dysc *dysc,
                            double total,
                            uint32_t method,
                            struct rcc_error **error);

/**
 * Makes `draws` draws for each problem, on `threads` threads (1 starts none, and 0 is one for each
 * core). The result depends on the seed, and not on the threads.
 *
 * `values` has room for `capacity` doubles and gets one row of all variables for each draw, problem
 * by problem; with less room the result is RCC_ERROR_BUFFER. `log_weights` gets a value for each
 * row, all 0 under RCC_DYSC_AUTO, and may be NULL for that method alone. `summaries` gets one for
 * each problem, and may be NULL.
 */
rcc_status rcc_dysc_draw(struct rcc_dysc *dysc,
                         size_t draws,
                         uint64_t seed,
                         size_t threads,
                         double *values,
                         size_t capacity,
                         double *log_weights,
                         struct rcc_dysc_summary *summaries,
                         struct rcc_error **error);

/**
 * Makes the running set-up or draw stop soon with RCC_ERROR_CANCELLED, and all
 * later ones. It is safe in a signal handler, and ignores NULL.
 */
void rcc_dysc_cancel(struct rcc_dysc *dysc);

/**
 * Frees a sampler.
 */
void rcc_dysc_free(struct rcc_dysc *dysc);

/**
 * Writes a message of one Gaussian step; see rcc_encoder_gaussian.
 *
 * RCC_ERROR_BUFFER comes after the work is done, and a second call repeats the work for the same
 * bytes. With an rcc_encoder, asking for the size costs nothing, and the sample is not held twice.
 */
rcc_status rcc_encode_gaussian(const struct rcc_options *options,
                               uint64_t seed,
                               struct rcc_array q_mean,
                               struct rcc_array q_std,
                               struct rcc_array p_mean,
                               struct rcc_array p_std,
                               double *sample,
                               size_t count,
                               double *kl_bits,
                               uint8_t *buffer,
                               size_t capacity,
                               size_t *length,
                               struct rcc_error **error);

/**
 * rcc_encode_gaussian with a step of at most `bits` bits, whose sample is NOT A DRAW from the
 * target; see rcc_encoder_gaussian_within. A buffer of `bits / 8 + 8` bytes is always enough.
 */
rcc_status rcc_encode_gaussian_within(const struct rcc_options *options,
                                      uint64_t seed,
                                      struct rcc_array q_mean,
                                      struct rcc_array q_std,
                                      struct rcc_array p_mean,
                                      struct rcc_array p_std,
                                      uint64_t bits,
                                      double *sample,
                                      size_t count,
                                      double *delivered_bits,
                                      uint8_t *buffer,
                                      size_t capacity,
                                      size_t *length,
                                      struct rcc_error **error);

/**
 * Gives KL(target||prior) of each of `count` elements, in bits, without encoding.
 */
rcc_status rcc_kl_bits(struct rcc_array q_mean,
                       struct rcc_array q_std,
                       struct rcc_array p_mean,
                       struct rcc_array p_std,
                       double *bits,
                       size_t count,
                       struct rcc_error **error);

/**
 * Gives about how many bits rcc_encode_gaussian would give its whole message, without any search.
 * RCC_METHOD_ORC has no estimate.
 */
rcc_status rcc_estimate_bits(const struct rcc_options *options,
                             struct rcc_array q_mean,
                             struct rcc_array q_std,
                             struct rcc_array p_mean,
                             struct rcc_array p_std,
                             size_t count,
                             double *bits,
                             struct rcc_error **error);

/**
 * Starts a message. Every message needs a seed of its own; see rcc_derive_seed.
 */
rcc_status rcc_encoder_new(const struct rcc_options *options,
                           uint64_t seed,
                           struct rcc_encoder **encoder,
                           struct rcc_error **error);

/**
 * Makes an independent encoder with the same steps so far.
 */
rcc_status rcc_encoder_copy(const struct rcc_encoder *encoder,
                            struct rcc_encoder **copy,
                            struct rcc_error **error);

/**
 * Gives the sum of KL(target||prior) over the steps so far. Index steps add nothing.
 */
rcc_status rcc_encoder_kl_bits(const struct rcc_encoder *encoder,
                               double *kl_bits,
                               struct rcc_error **error);

/**
 * Gives how much of rcc_encoder_kl_bits the samples show. Only a step with a budget gives less than
 * its KL.
 */
rcc_status rcc_encoder_delivered_bits(const struct rcc_encoder *encoder,
                                      double *delivered_bits,
                                      struct rcc_error **error);

/**
 * Gives the length in bits of the whole message for the steps so far, at no cost.
 */
rcc_status rcc_encoder_bits(const struct rcc_encoder *encoder,
                            uint64_t *bits,
                            struct rcc_error **error);

/**
 * Adds at most three bytes that vouch for the steps so far, even if the message is cut later on. It
 * changes no sample. The decoder must call rcc_decoder_checkpoint at the same place.
 */
rcc_status rcc_encoder_checkpoint(struct rcc_encoder *encoder, struct rcc_error **error);

/**
 * Gives a packet: the bytes since the last flush, with which a decoder can read every step so far.
 * The packets, joined, are the start of the message. A flush rounds the message up to a whole byte,
 * and changes no sample. The decoder must call rcc_decoder_flush at the same place.
 *
 * After RCC_ERROR_BUFFER nothing has been flushed.
 */
rcc_status rcc_encoder_flush(struct rcc_encoder *encoder,
                             uint8_t *buffer,
                             size_t capacity,
                             size_t *length,
                             struct rcc_error **error);

/**
 * Gives the shared randomness of the step that comes next, for a search of the caller's own: draw
 * candidates with the rcc_random_ functions, choose with rcc_select, send with rcc_encoder_index.
 */
rcc_status rcc_encoder_key(const struct rcc_encoder *encoder,
                           struct rcc_key *key,
                           struct rcc_error **error);

/**
 * Gives the whole message for the steps so far. More steps may follow.
 */
rcc_status rcc_encoder_message(const struct rcc_encoder *encoder,
                               uint8_t *buffer,
                               size_t capacity,
                               size_t *length,
                               struct rcc_error **error);

/**
 * The elements, rows and indices finished so far, over all steps. For NULL it is 0.
 */
uint64_t rcc_encoder_progress(const struct rcc_encoder *encoder);

/**
 * Makes the running step stop soon with RCC_ERROR_CANCELLED, and all later ones. The message of the
 * finished steps stays available. It is safe in a signal handler, and ignores NULL.
 */
void rcc_encoder_cancel(struct rcc_encoder *encoder);

/**
 * Frees an encoder.
 */
void rcc_encoder_free(struct rcc_encoder *encoder);

/**
 * A few words for a status, as a static string. Any number is accepted.
 */
const char *rcc_status_text(int32_t status);

/**
 * One line of UTF-8 that names the cause, such as `q_std[3] is -1.0, but must be positive and
 * finite`. For NULL it is "".
 */
const char *rcc_error_text(const struct rcc_error *error);

/**
 * If one element or row was refused, the name of its array: "q_mean", "q_std", "p_mean", "p_std",
 * "q" or "p". Otherwise "". With the next three functions, a host can word the error in its own
 * coordinates.
 */
const char *rcc_error_array(const struct rcc_error *error);

/**
 * The refused element of a Gaussian step, or row of a categorical one. Otherwise SIZE_MAX.
 */
size_t rcc_error_index(const struct rcc_error *error);

/**
 * The refused symbol within that row. Otherwise SIZE_MAX.
 */
size_t rcc_error_symbol(const struct rcc_error *error);

/**
 * What is wrong with that element or row, such as "is NaN, but must be finite". Otherwise "".
 */
const char *rcc_error_reason(const struct rcc_error *error);

/**
 * The refused item of a batch, in which rcc_error_index counts from the first item's start.
 * Otherwise SIZE_MAX.
 */
size_t rcc_error_item(const struct rcc_error *error);

/**
 * Frees an error.
 */
void rcc_error_free(struct rcc_error *error);

/**
 * Makes the law of 1 to `limit` with P(n) in proportion to n^-exponent. The exponent is from 0 to
 * 65535, and is rounded to a multiple of 2^-16. For the index of PFR or ORC, take
 * 1 + 1 / (KL + 1.53) with KL in bits.
 */
rcc_status rcc_model_new_zipf(double exponent,
                              uint64_t limit,
                              struct rcc_model **model,
                              struct rcc_error **error);

/**
 * Makes the uniform law of 0 to `count - 1`.
 */
rcc_status rcc_model_new_uniform(uint64_t count,
                                 struct rcc_model **model,
                                 struct rcc_error **error);

/**
 * Makes the Elias gamma code: integers from 1, in 2 floor(log2 n) + 1 bits.
 */
rcc_status rcc_model_new_elias_gamma(struct rcc_model **model, struct rcc_error **error);

/**
 * Makes the Elias delta code: integers from 1, in about log2 n + 2 log2 log2 n bits.
 */
rcc_status rcc_model_new_elias_delta(struct rcc_model **model, struct rcc_error **error);

/**
 * Makes a law of all integers from 0 that learns from those it codes. The reader needs a new one
 * wherever the writer had a new one.
 */
rcc_status rcc_model_new_adaptive(struct rcc_model **model, struct rcc_error **error);

/**
 * Frees a model.
 */
void rcc_model_free(struct rcc_model *model);

/**
 * Starts with no integers.
 */
rcc_status rcc_writer_new(struct rcc_writer **writer, struct rcc_error **error);

/**
 * Appends `count` values. If one is outside the model's range, or memory runs out, none is appended.
 */
rcc_status rcc_writer_write(struct rcc_writer *writer,
                            struct rcc_model *model,
                            const uint64_t *values,
                            size_t count,
                            struct rcc_error **error);

/**
 * Gives the bytes of the values so far, less than 9 bits above their information. They read the
 * same whatever follows them. More values may be written afterwards.
 */
rcc_status rcc_writer_bytes(const struct rcc_writer *writer,
                            uint8_t *buffer,
                            size_t capacity,
                            size_t *length,
                            struct rcc_error **error);

/**
 * Frees a writer.
 */
void rcc_writer_free(struct rcc_writer *writer);

/**
 * Starts reading a copy of `bytes`, which may go on past the writer's last byte.
 */
rcc_status rcc_reader_new(const uint8_t *bytes,
                          size_t length,
                          struct rcc_reader **reader,
                          struct rcc_error **error);

/**
 * Reads `count` values. After RCC_ERROR_CORRUPT, every later call gives it too.
 */
rcc_status rcc_reader_read(struct rcc_reader *reader,
                           struct rcc_model *model,
                           uint64_t *values,
                           size_t count,
                           struct rcc_error **error);

/**
 * Checks that a writer would have ended here. `length`, unless NULL, gets the number of its bytes.
 */
rcc_status rcc_reader_finish(const struct rcc_reader *reader,
                             size_t *length,
                             struct rcc_error **error);

/**
 * Frees a reader.
 */
void rcc_reader_free(struct rcc_reader *reader);

/**
 * Makes options with the defaults.
 */
rcc_status rcc_options_new(struct rcc_options **options, struct rcc_error **error);

/**
 * Sets how Gaussian steps are sent: an RCC_METHOD_ value. Decoders read it from the message.
 */
rcc_status rcc_options_set_method(struct rcc_options *options,
                                  uint32_t method,
                                  struct rcc_error **error);

/**
 * Sets the effort, from 1 to 9 and 5 by default. Each level doubles the search, for a shorter
 * message. Decoders need not be told it.
 */
rcc_status rcc_options_set_effort(struct rcc_options *options,
                                  uint32_t effort,
                                  struct rcc_error **error);

/**
 * Sets the number of threads: 1 by default, which starts none, or 0 for one on each core.
 */
rcc_status rcc_options_set_threads(struct rcc_options *options,
                                   size_t threads,
                                   struct rcc_error **error);

/**
 * Sets whether an encoder adds a check of five bytes, and whether a decoder requires one. It is on
 * by default. Without it, a wrong seed, a wrong prior or damage may give a wrong sample silently.
 */
rcc_status rcc_options_set_check(struct rcc_options *options, int check, struct rcc_error **error);

/**
 * Sets whether a decoder takes whatever sample its priors give, though it is not the encoder's. It
 * is off by default. A wrong seed and damage are still refused.
 */
rcc_status rcc_options_set_any_prior(struct rcc_options *options,
                                     int any_prior,
                                     struct rcc_error **error);

/**
 * Sets whether a decoder takes a message that may be cut. It is off by default. Trust only the steps
 * that rcc_decoder_checkpoint or rcc_decoder_finish has passed. Reading past the cut gives
 * RCC_ERROR_ENDED.
 */
rcc_status rcc_options_set_partial(struct rcc_options *options,
                                   int partial,
                                   struct rcc_error **error);

/**
 * Frees options.
 */
void rcc_options_free(struct rcc_options *options);

/**
 * The seed of one `part` of a job, such as a round or a client. Messages that share a seed have
 * correlated samples, so give each its own: the seed of the tuple (seed, round, client) is
 * rcc_derive_seed(rcc_derive_seed(seed, round), client), in every language.
 */
uint64_t rcc_derive_seed(uint64_t seed, uint64_t part);

/**
 * Gives words `first` to `first + count - 1`, counted from 0, of the PCG32 stream of a key and an
 * RCC_PURPOSE_ value. Reaching `first` takes O(log first). It is no cryptographic generator.
 */
rcc_status rcc_random_words(struct rcc_key key,
                            uint32_t purpose,
                            uint64_t first,
                            uint32_t *out,
                            size_t count,
                            struct rcc_error **error);

/**
 * Gives uniform draws strictly between 0 and 1, the same on every machine. Draw n is made of words
 * 2n and 2n + 1 of the stream, and `first` counts draws.
 */
rcc_status rcc_random_uniforms(struct rcc_key key,
                               uint32_t purpose,
                               uint64_t first,
                               double *out,
                               size_t count,
                               struct rcc_error **error);

/**
 * Gives standard normal draws: the quantiles of those of rcc_random_uniforms.
 */
rcc_status rcc_random_normals(struct rcc_key key,
                              uint32_t purpose,
                              uint64_t first,
                              double *out,
                              size_t count,
                              struct rcc_error **error);

/**
 * Gives Exp(1) draws: minus the logarithms of those of rcc_random_uniforms.
 */
rcc_status rcc_random_exponentials(struct rcc_key key,
                                   uint32_t purpose,
                                   uint64_t first,
                                   double *out,
                                   size_t count,
                                   struct rcc_error **error);

/**
 * Chooses, among at most `candidates` draws from the prior, one that follows the target.
 *
 * `selector` is an RCC_SELECTOR_ value. `log_w_min` is a lower bound on ln p/q, which lets a search
 * stop early, or -INFINITY if none is known. Every search needs a key of its own.
 *
 * If `candidates` is 0, RS and PFR run until `log_w_min` stops them, and MRC and ORC are refused.
 */
rcc_status rcc_select(struct rcc_key key,
                      uint32_t selector,
                      uint64_t candidates,
                      double log_w_min,
                      rcc_log_ratios log_ratios,
                      void *context,
                      struct rcc_choice *choice,
                      struct rcc_error **error);

/**
 * Chooses by the Poisson private representation: exactly, and by secret draws that the operating
 * system keys, so no two calls need agree.
 *
 * If the target is an epsilon-differentially private mechanism, and neither the prior nor the seed
 * depends on the data, the index is (2 alpha epsilon)-differentially private. `alpha` must exceed 1,
 * and 2 is usual. `log_w_min` must be finite. Batches may leave gaps, and far candidates cost no more
 * than near ones, so pass 0 for `candidates` if you can draw any. A search that needs an index past
 * `candidates` or 2^53 gives RCC_ERROR_LIMIT, and at once if it is likely to.
 */
rcc_status rcc_select_ppr(double alpha,
                          uint64_t candidates,
                          double log_w_min,
                          rcc_log_ratios log_ratios,
                          void *context,
                          struct rcc_choice *choice,
                          struct rcc_error **error);

/**
 * Makes a step of a `kind` such as "gaussian", with no arguments yet.
 */
rcc_status rcc_step_new(const char *kind, struct rcc_step **step, struct rcc_error **error);

/**
 * Sets an array, or a real number such as a tolerance. The values are not copied: they are read by
 * each call that is given the step.
 */
rcc_status rcc_step_set_array(struct rcc_step *step,
                              const char *name,
                              struct rcc_array value,
                              struct rcc_error **error);

/**
 * Sets an integer, or a flag as 0 or 1.
 */
rcc_status rcc_step_set_integer(struct rcc_step *step,
                                const char *name,
                                uint64_t value,
                                struct rcc_error **error);

/**
 * Sets a choice by its name, such as the method "steered". The text is copied.
 */
rcc_status rcc_step_set_text(struct rcc_step *step,
                             const char *name,
                             const char *value,
                             struct rcc_error **error);

/**
 * Sets a function, which gets `context` back.
 */
rcc_status rcc_step_set_function(struct rcc_step *step,
                                 const char *name,
                                 rcc_function function,
                                 void *context,
                                 struct rcc_error **error);

/**
 * Gives about how many bits a message of this step alone would take, with a sample of `count`
 * elements. A Gaussian step is not searched for that; any other is encoded once.
 */
rcc_status rcc_step_estimate(const struct rcc_options *options,
                             const struct rcc_step *step,
                             size_t count,
                             double *bits,
                             struct rcc_error **error);

/**
 * Frees a step.
 */
void rcc_step_free(struct rcc_step *step);

/**
 * Adds a step of any kind. `sample` gets what the decoder will get; a cancelled step may have
 * written some. `kl_bits` gets KL(target||prior), and `delivered_bits` how much of that the sample
 * shows. Either may be NULL.
 */
rcc_status rcc_encoder_step(struct rcc_encoder *encoder,
                            const struct rcc_step *step,
                            void *sample,
                            size_t count,
                            size_t width,
                            double *kl_bits,
                            double *delivered_bits,
                            struct rcc_error **error);

/**
 * Reads a step of any kind. A cancelled step may have written part of `sample`.
 */
rcc_status rcc_decoder_step(struct rcc_decoder *decoder,
                            const struct rcc_step *step,
                            void *sample,
                            size_t count,
                            size_t width,
                            struct rcc_error **error);

/**
 * Adds a step that sends a sample of the target N(q_mean, q_std^2), given the prior
 * N(p_mean, p_std^2). Each array is a scalar or has `count` elements.
 *
 * `sample` gets the `count` values that the decoder will get; a cancelled step may have written
 * some. `kl_bits`, unless NULL, gets KL(target||prior).
 */
rcc_status rcc_encoder_gaussian(struct rcc_encoder *encoder,
                                struct rcc_array q_mean,
                                struct rcc_array q_std,
                                struct rcc_array p_mean,
                                struct rcc_array p_std,
                                double *sample,
                                size_t count,
                                double *kl_bits,
                                struct rcc_error **error);

/**
 * rcc_encoder_gaussian in at most `bits` bits, which count this step alone and not the message's
 * header, check or checkpoints. The sample is as near to the target as they allow, and is NOT A
 * DRAW FROM IT. If fewer bits reach the target, the step takes fewer. rcc_decoder_gaussian reads it.
 *
 * `delivered_bits`, unless NULL, gets how much of KL(target||prior) the sample shows. A budget too
 * small for any step is refused, with the least that would do, and `sample` may then have changed.
 */
rcc_status rcc_encoder_gaussian_within(struct rcc_encoder *encoder,
                                       struct rcc_array q_mean,
                                       struct rcc_array q_std,
                                       struct rcc_array p_mean,
                                       struct rcc_array p_std,
                                       uint64_t bits,
                                       double *sample,
                                       size_t count,
                                       double *delivered_bits,
                                       struct rcc_error **error);

/**
 * Reads a step of rcc_encoder_gaussian. A cancelled step may have written part of `sample`.
 */
rcc_status rcc_decoder_gaussian(struct rcc_decoder *decoder,
                                struct rcc_array p_mean,
                                struct rcc_array p_std,
                                double *sample,
                                size_t count,
                                struct rcc_error **error);

/**
 * Adds a step that sends `count` independent bits. The target `q` and the prior `p` hold each
 * bit's probability of a one, from 0 to 1, or are scalars.
 *
 * `sample` gets the bits that the decoder will get, each as a byte 0 or 1. `kl_bits`, unless NULL,
 * gets KL(target||prior), which is infinite if the prior rules out what the target may draw.
 */
rcc_status rcc_encoder_bernoulli(struct rcc_encoder *encoder,
                                 struct rcc_array q,
                                 struct rcc_array p,
                                 uint8_t *sample,
                                 size_t count,
                                 double *kl_bits,
                                 struct rcc_error **error);

/**
 * Reads a step of rcc_encoder_bernoulli.
 */
rcc_status rcc_decoder_bernoulli(struct rcc_decoder *decoder,
                                 struct rcc_array p,
                                 uint8_t *sample,
                                 size_t count,
                                 struct rcc_error **error);

/**
 * Adds a step that sends one symbol for each of `rows` rows. `samples` gets the symbols, from 0.
 *
 * The target `q` and the prior `p` each hold `rows * symbols` probabilities row by row, or one row
 * for all, or a scalar for uniform rows. Rows need not sum to 1.
 *
 * `method` is an RCC_CATEGORICAL_ value. For RS, GREEDY and PFR, `candidates` limits a row's
 * search, and reaching it is RCC_ERROR_LIMIT; 0 means 2^26. For MRC and ORC it is the number to
 * choose among; 0 takes enough to keep the total variation under 2^-8. The others ignore it.
 */
rcc_status rcc_encoder_categorical(struct rcc_encoder *encoder,
                                   struct rcc_array q,
                                   struct rcc_array p,
                                   size_t symbols,
                                   uint32_t method,
                                   uint64_t candidates,
                                   uint32_t *samples,
                                   size_t rows,
                                   struct rcc_error **error);

/**
 * rcc_encoder_categorical with two more options.
 *
 * Unless `logits` is 0, `q` and `p` hold logits, where -INFINITY rules a symbol out.
 *
 * Under AUTO and STEERED, a decoder gets the same symbol if its log probabilities differ from the
 * encoder's by amounts that span at most `tolerance` nats. That changes the size of the message, and
 * never the sample. The other methods have none, and refuse more than RCC_DEFAULT_TOLERANCE.
 */
rcc_status rcc_encoder_categorical_with(struct rcc_encoder *encoder,
                                        struct rcc_array q,
                                        struct rcc_array p,
                                        size_t symbols,
                                        uint32_t method,
                                        uint64_t candidates,
                                        int logits,
                                        double tolerance,
                                        uint32_t *samples,
                                        size_t rows,
                                        struct rcc_error **error);

/**
 * Reads a step of rcc_encoder_categorical.
 */
rcc_status rcc_decoder_categorical(struct rcc_decoder *decoder,
                                   struct rcc_array p,
                                   size_t symbols,
                                   uint32_t *samples,
                                   size_t rows,
                                   struct rcc_error **error);

/**
 * rcc_decoder_categorical, where `p` holds logits unless `logits` is 0.
 */
rcc_status rcc_decoder_categorical_with(struct rcc_decoder *decoder,
                                        struct rcc_array p,
                                        size_t symbols,
                                        int logits,
                                        uint32_t *samples,
                                        size_t rows,
                                        struct rcc_error **error);

/**
 * Adds a step that carries any `index`. Small ones cost least at first, and the code adapts to
 * those of earlier index steps.
 */
rcc_status rcc_encoder_index(struct rcc_encoder *encoder, uint64_t index, struct rcc_error **error);

/**
 * Reads a step of rcc_encoder_index.
 */
rcc_status rcc_decoder_index(struct rcc_decoder *decoder,
                             uint64_t *index,
                             struct rcc_error **error);

/**
 * Adds a step that carries an `index` below `count`, in log2(count) bits.
 */
rcc_status rcc_encoder_uniform_index(struct rcc_encoder *encoder,
                                     uint64_t index,
                                     uint64_t count,
                                     struct rcc_error **error);

/**
 * Reads a step of rcc_encoder_uniform_index, which must have had the same `count`.
 */
rcc_status rcc_decoder_uniform_index(struct rcc_decoder *decoder,
                                     uint64_t count,
                                     uint64_t *index,
                                     struct rcc_error **error);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* RCC_H */
