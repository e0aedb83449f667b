// rcc for C++17: handles that free themselves, and exceptions for statuses. rcc.h documents the
// functions of the same names.

#ifndef RCC_HPP
#define RCC_HPP

#include <cmath>
#include <exception>
#include <functional>
#include <iterator>
#include <list>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "rcc.h"

namespace rcc {

using Bytes = std::vector<uint8_t>;

// Every refusal. what() names the cause.
class Error : public std::runtime_error {
  public:
    Error(rcc_status status, const char *text, size_t item = SIZE_MAX)
        : std::runtime_error(text), status_(status), item_(item) {}
    rcc_status status() const noexcept { return status_; }
    // The refused item of a batch. Otherwise SIZE_MAX.
    size_t item() const noexcept { return item_; }

  private:
    rcc_status status_;
    size_t item_;
};

namespace detail {

template <class T, void (*Free)(T *)> struct Deleter {
    void operator()(T *handle) const noexcept { Free(handle); }
};

template <class T, void (*Free)(T *)> using Owned = std::unique_ptr<T, Deleter<T, Free>>;

// What a callback threw during the call that this thread is in.
inline thread_local std::exception_ptr thrown;

// Runs the body of a callback, which must not throw into C.
template <class Body> int guard(Body body) noexcept {
    try {
        return body(), 0;
    } catch (...) {
        return thrown = std::current_exception(), 1;
    }
}

template <class Function, class... Arguments> void call(Function function, Arguments... arguments) {
    rcc_error *error = nullptr;
    const rcc_status status = function(arguments..., &error);
    const Owned<rcc_error, rcc_error_free> owned(error);
    if (status == RCC_OK) return;
    if (thrown) std::rethrow_exception(std::exchange(thrown, nullptr));
    throw Error(status, rcc_error_text(error), rcc_error_item(error));
}

// Calls a function whose last argument before the error is its output.
template <class T, class Function, class... Arguments>
T get(Function function, Arguments... arguments) {
    T result{};
    call(function, arguments..., &result);
    return result;
}

template <class T> std::vector<T> room(size_t count, size_t items = 1) {
    if (count > 0 && items > RCC_MAX_ELEMENTS / count)
        throw Error(RCC_ERROR_LIMIT, "the count is over the limit");
    return std::vector<T>(items * count);
}

template <class T, class Function, class... Arguments>
std::vector<T> fill(size_t count, Function function, Arguments... arguments) {
    std::vector<T> result = room<T>(count);
    call(function, arguments..., result.data(), count);
    return result;
}

template <class Function, class T> Bytes bytes(Function function, T *handle) {
    size_t length = 0;
    function(handle, nullptr, 0, &length, nullptr);
    Bytes result(length);
    call(function, handle, result.data(), length, &length);
    return result;
}

// Calls a selector, whose last arguments before its choice are a callback and its context.
template <class LogRatios, class Function, class... Arguments>
rcc_choice search(LogRatios &log_ratios, Function function, Arguments... arguments) {
    const rcc_log_ratios batch = [](void *own, uint64_t first, double *out, size_t count) {
        return guard([&] { (*static_cast<LogRatios *>(own))(first, out, count); });
    };
    return get<rcc_choice>(function, arguments..., batch, &log_ratios);
}

// The owner of a C object. A call on one that was moved from throws.
template <class T, void (*Free)(T *)> class Handle {
  public:
    T *get() const noexcept { return owned_.get(); }

  protected:
    template <class New, class... Arguments>
    explicit Handle(New make, Arguments... arguments)
        : owned_(detail::get<T *>(make, arguments...)) {}

  private:
    Owned<T, Free> owned_;
};

} // namespace detail

// A view of input: one number for every element, or a contiguous container of floats or doubles.
struct Array : rcc_array {
    Array(double value) : rcc_array(rcc_scalar(value)) {}
    Array(const float *first, size_t count) : rcc_array(rcc_floats(first, count)) {}
    Array(const double *first, size_t count) : rcc_array(rcc_doubles(first, count)) {}
    template <class Container, class = decltype(std::data(std::declval<const Container &>()))>
    Array(const Container &values) : Array(std::data(values), std::size(values)) {}
};

struct Gaussian {
    Array mean = 0.0;
    Array std = 1.0;
};

struct CategoricalOptions {
    bool logits = false;
    double tolerance = RCC_DEFAULT_TOLERANCE;
    uint32_t method = RCC_CATEGORICAL_AUTO;
    uint64_t candidates = 0;
};

// The seed of a tuple such as (seed, round, client). Every message needs its own.
template <class... Parts> uint64_t derive_seed(uint64_t seed, Parts... parts) {
    ((seed = rcc_derive_seed(seed, static_cast<uint64_t>(parts))), ...);
    return seed;
}

struct Options : detail::Handle<rcc_options, rcc_options_free> {
    Options() : Handle(rcc_options_new) {}
    Options &method(uint32_t value) { return set(rcc_options_set_method, value); }
    Options &effort(uint32_t value) { return set(rcc_options_set_effort, value); }
    Options &threads(size_t value) { return set(rcc_options_set_threads, value); }
    Options &check(bool value) { return set(rcc_options_set_check, value); }
    Options &any_prior(bool value) { return set(rcc_options_set_any_prior, value); }
    Options &partial(bool value) { return set(rcc_options_set_partial, value); }

  private:
    template <class Function, class T> Options &set(Function function, T value) {
        detail::call(function, get(), value);
        return *this;
    }
};

// A step of any kind, whose sample holds elements of type T. Its arrays are not copied.
template <class T> struct Step : detail::Handle<rcc_step, rcc_step_free> {
    // function(first, x, out, count). An exception in it ends the step, and is rethrown.
    using Function = std::function<void(size_t, const double *, double *, size_t)>;

    explicit Step(const char *kind) : Handle(rcc_step_new, kind) {}
    Step &array(const char *name, Array value) { return set(rcc_step_set_array, name, value); }
    Step &integer(const char *name, uint64_t value) { return set(rcc_step_set_integer, name, value); }
    Step &text(const char *name, const char *value) { return set(rcc_step_set_text, name, value); }
    Step &function(const char *name, Function value) {
        const rcc_function apply = [](void *own, size_t first, const double *x, double *out,
                                      size_t count) {
            return detail::guard([&] { (*static_cast<Function *>(own))(first, x, out, count); });
        };
        return set(rcc_step_set_function, name, apply, &functions_.emplace_back(std::move(value)));
    }
    double estimate_bits(size_t count, const Options &options = {}) const {
        return detail::get<double>(rcc_step_estimate, options.get(), get(), count);
    }

  private:
    template <class Setter, class... Arguments> Step &set(Setter setter, Arguments... arguments) {
        detail::call(setter, get(), arguments...);
        return *this;
    }
    std::list<Function> functions_;
};

namespace detail {

inline Step<double> gaussian(Gaussian p, Gaussian q = {}) {
    Step<double> step("gaussian");
    step.array("q_mean", q.mean).array("q_std", q.std).array("p_mean", p.mean).array("p_std", p.std);
    return step;
}

} // namespace detail

struct Encoder : detail::Handle<rcc_encoder, rcc_encoder_free> {
    explicit Encoder(uint64_t seed, const Options &options = {})
        : Handle(rcc_encoder_new, options.get(), seed) {}
    Encoder(const Encoder &other) : Handle(rcc_encoder_copy, other.get()) {}
    Encoder(Encoder &&) = default;
    Encoder &operator=(const Encoder &other) { return *this = Encoder(other); }
    Encoder &operator=(Encoder &&) = default;

    template <class T>
    std::vector<T> step(const Step<T> &what, size_t count, double *kl_bits = nullptr,
                        double *delivered_bits = nullptr) {
        std::vector<T> sample = detail::room<T>(count);
        detail::call(rcc_encoder_step, get(), what.get(), sample.data(), count, sizeof(T), kl_bits,
                     delivered_bits);
        return sample;
    }
    std::vector<double> gaussian(Gaussian q, Gaussian p, size_t count, double *kl_bits = nullptr) {
        return step(detail::gaussian(p, q), count, kl_bits);
    }
    // The sample is not a draw from q.
    std::vector<double> gaussian_within(Gaussian q, Gaussian p, uint64_t bits, size_t count,
                                        double *delivered_bits = nullptr) {
        return step(detail::gaussian(p, q).integer("bits", bits), count, nullptr, delivered_bits);
    }
    std::vector<uint8_t> bernoulli(Array q, Array p, size_t count, double *kl_bits = nullptr) {
        return step(Step<uint8_t>("bernoulli").array("q", q).array("p", p), count, kl_bits);
    }
    std::vector<uint32_t> categorical(Array q, Array p, size_t symbols, size_t rows,
                                      uint32_t method = RCC_CATEGORICAL_AUTO,
                                      uint64_t candidates = 0) {
        return detail::fill<uint32_t>(rows, rcc_encoder_categorical, get(), q, p, symbols, method,
                                      candidates);
    }
    std::vector<uint32_t> categorical_with(Array q, Array p, size_t symbols, size_t rows,
                                           const CategoricalOptions &options) {
        return detail::fill<uint32_t>(rows, rcc_encoder_categorical_with, get(), q, p,
                                      symbols, options.method, options.candidates, options.logits,
                                      options.tolerance);
    }
    rcc_key key() const { return detail::get<rcc_key>(rcc_encoder_key, get()); }
    void index(uint64_t value) { detail::call(rcc_encoder_index, get(), value); }
    void uniform_index(uint64_t value, uint64_t count) {
        detail::call(rcc_encoder_uniform_index, get(), value, count);
    }
    double kl_bits() const { return detail::get<double>(rcc_encoder_kl_bits, get()); }
    double delivered_bits() const { return detail::get<double>(rcc_encoder_delivered_bits, get()); }
    uint64_t bits() const { return detail::get<uint64_t>(rcc_encoder_bits, get()); }
    void checkpoint() { detail::call(rcc_encoder_checkpoint, get()); }
    Bytes flush() { return detail::bytes(rcc_encoder_flush, get()); }
    Bytes message() const { return detail::bytes(rcc_encoder_message, get()); }
    uint64_t progress() const noexcept { return rcc_encoder_progress(get()); }
    void cancel() noexcept { rcc_encoder_cancel(get()); }
};

struct Decoder : detail::Handle<rcc_decoder, rcc_decoder_free> {
    Decoder(const Bytes &message, uint64_t seed, const Options &options = {})
        : Handle(rcc_decoder_new, options.get(), seed, message.data(), message.size()) {}
    Decoder(const Decoder &other) : Handle(rcc_decoder_copy, other.get()) {}
    Decoder(Decoder &&) = default;
    Decoder &operator=(const Decoder &other) { return *this = Decoder(other); }
    Decoder &operator=(Decoder &&) = default;

    // Opens the message at the start of `bytes`, which must outlive the decoder and its copies.
    static Decoder view(const uint8_t *bytes, size_t length, uint64_t seed,
                        const Options &options = {}) {
        return Decoder(options, seed, bytes, length);
    }

    template <class T> std::vector<T> step(const Step<T> &what, size_t count) {
        std::vector<T> sample = detail::room<T>(count);
        detail::call(rcc_decoder_step, get(), what.get(), sample.data(), count, sizeof(T));
        return sample;
    }
    std::vector<double> gaussian(Gaussian p, size_t count) { return step(detail::gaussian(p), count); }
    std::vector<uint8_t> bernoulli(Array p, size_t count) {
        return step(Step<uint8_t>("bernoulli").array("p", p), count);
    }
    std::vector<uint32_t> categorical(Array p, size_t symbols, size_t rows) {
        return categorical_with(p, symbols, rows, false);
    }
    std::vector<uint32_t> categorical_with(Array p, size_t symbols, size_t rows, bool logits) {
        return detail::fill<uint32_t>(rows, rcc_decoder_categorical_with, get(), p,
                                      symbols, logits);
    }
    rcc_key key() const { return detail::get<rcc_key>(rcc_decoder_key, get()); }
    uint64_t index() { return detail::get<uint64_t>(rcc_decoder_index, get()); }
    uint64_t uniform_index(uint64_t count) {
        return detail::get<uint64_t>(rcc_decoder_uniform_index, get(), count);
    }
    void checkpoint() { detail::call(rcc_decoder_checkpoint, get()); }
    void feed(const uint8_t *bytes, size_t length) { detail::call(rcc_decoder_feed, get(), bytes, length); }
    void feed(const Bytes &bytes) { feed(bytes.data(), bytes.size()); }
    void flush() { detail::call(rcc_decoder_flush, get()); }
    size_t finish() const { return detail::get<size_t>(rcc_decoder_finish, get()); }
    uint64_t progress() const noexcept { return rcc_decoder_progress(get()); }
    void cancel() noexcept { rcc_decoder_cancel(get()); }

  private:
    Decoder(const Options &options, uint64_t seed, const uint8_t *bytes, size_t length)
        : Handle(rcc_decoder_new_view, options.get(), seed, bytes, length) {}
};

inline std::vector<double> kl_bits(Gaussian q, Gaussian p, size_t count) {
    return detail::fill<double>(count, rcc_kl_bits, q.mean, q.std, p.mean, p.std);
}

inline double estimate_bits(Gaussian q, Gaussian p, size_t count, const Options &options = {}) {
    return detail::gaussian(p, q).estimate_bits(count, options);
}

struct Batch : detail::Handle<rcc_batch, rcc_batch_free> {
    template <class T> struct Items {
        std::vector<Bytes> messages;
        std::vector<T> sample; // item after item
        std::vector<double> kl_bits;
        std::vector<double> delivered_bits;
    };
    using Encoded = Items<double>;

    explicit Batch(uint64_t seed, const Options &options = {})
        : Handle(rcc_batch_new, options.get(), seed) {}

    template <class T> Items<T> encode_step(const Step<T> &step, size_t items, size_t count) {
        using detail::room;
        Items<T> result{{}, room<T>(count, items), room<double>(items), room<double>(items)};
        std::vector<size_t> lengths(items);
        detail::call(rcc_batch_encode_step, get(), step.get(), result.sample.data(), items, count,
                     sizeof(T), lengths.data(), result.kl_bits.data(), result.delivered_bits.data());
        const Bytes all = detail::bytes(rcc_batch_messages, get());
        const uint8_t *next = all.data();
        for (const size_t length : lengths) {
            result.messages.emplace_back(next, next + length);
            next += length;
        }
        return result;
    }
    template <class T>
    std::vector<T> decode_step(const std::vector<Bytes> &messages, const Step<T> &step, size_t count) {
        std::vector<T> sample = detail::room<T>(count, messages.size());
        std::vector<size_t> lengths;
        Bytes all;
        for (const Bytes &message : messages) {
            lengths.push_back(message.size());
            all.insert(all.end(), message.begin(), message.end());
        }
        detail::call(rcc_batch_decode_step, get(), all.data(), lengths.data(), step.get(),
                     sample.data(), lengths.size(), count, sizeof(T));
        return sample;
    }
    Encoded encode(Gaussian q, Gaussian p, size_t items, size_t count) {
        return encode_step(detail::gaussian(p, q), items, count);
    }
    // The samples are not draws from q.
    Encoded encode_within(Gaussian q, Gaussian p, uint64_t bits, size_t items, size_t count) {
        return encode_step(detail::gaussian(p, q).integer("bits", bits), items, count);
    }
    std::vector<double> decode(const std::vector<Bytes> &messages, Gaussian p, size_t count) {
        return decode_step(messages, detail::gaussian(p), count);
    }
    uint64_t progress() const noexcept { return rcc_batch_progress(get()); }
    void cancel() noexcept { rcc_batch_cancel(get()); }
};

// Draws from the candidates' stream of a key.
inline std::vector<double> uniforms(rcc_key key, uint64_t first, size_t count) {
    const uint32_t purpose = RCC_PURPOSE_CANDIDATES;
    return detail::fill<double>(count, rcc_random_uniforms, key, purpose, first);
}

inline std::vector<double> normals(rcc_key key, uint64_t first, size_t count) {
    const uint32_t purpose = RCC_PURPOSE_CANDIDATES;
    return detail::fill<double>(count, rcc_random_normals, key, purpose, first);
}

// log_ratios(first, out, count) fills a batch. An exception in it ends the search, and is rethrown.
template <class LogRatios>
rcc_choice select(rcc_key key, uint32_t selector, uint64_t candidates, LogRatios log_ratios,
                  double log_w_min = -HUGE_VAL) {
    return detail::search(log_ratios, rcc_select, key, selector, candidates, log_w_min);
}

template <class LogRatios>
rcc_choice select_ppr(double alpha, uint64_t candidates, LogRatios log_ratios, double log_w_min) {
    return detail::search(log_ratios, rcc_select_ppr, alpha, candidates, log_w_min);
}

struct Model : detail::Handle<rcc_model, rcc_model_free> {
    static Model zipf(double exponent, uint64_t limit = UINT64_MAX) {
        return Model(rcc_model_new_zipf, exponent, limit);
    }
    static Model uniform(uint64_t count) { return Model(rcc_model_new_uniform, count); }
    static Model elias_gamma() { return Model(rcc_model_new_elias_gamma); }
    static Model elias_delta() { return Model(rcc_model_new_elias_delta); }
    static Model adaptive() { return Model(rcc_model_new_adaptive); }

  private:
    using Handle::Handle;
};

struct Writer : detail::Handle<rcc_writer, rcc_writer_free> {
    Writer() : Handle(rcc_writer_new) {}
    void write(Model &model, uint64_t value) {
        detail::call(rcc_writer_write, get(), model.get(), &value, size_t{1});
    }
    Bytes bytes() const { return detail::bytes(rcc_writer_bytes, get()); }
};

struct Reader : detail::Handle<rcc_reader, rcc_reader_free> {
    explicit Reader(const Bytes &bytes) : Handle(rcc_reader_new, bytes.data(), bytes.size()) {}
    uint64_t read(Model &model) {
        uint64_t value = 0;
        detail::call(rcc_reader_read, get(), model.get(), &value, size_t{1});
        return value;
    }
    size_t finish() const { return detail::get<size_t>(rcc_reader_finish, get()); }
};

struct Draws : rcc_dysc_summary { // the summary of the first problem
    std::vector<double> values;   // one row of all variables for each draw, problem by problem
    std::vector<double> log_weights;
    std::vector<rcc_dysc_summary> summaries; // one for each problem
};

// The parameters of the Bernoulli priors whose units, given their total, are drawn this often.
inline std::vector<double> calibrate(std::vector<double> probabilities, double rounding = 0) {
    detail::call(rcc_dysc_calibrate, probabilities.data(), probabilities.size(), rounding);
    return probabilities;
}

struct Dysc : detail::Handle<rcc_dysc, rcc_dysc_free> {
    using Arrays = std::vector<rcc_dysc_array>;

    Dysc() : Handle(rcc_dysc_new) {}

    Dysc &add(uint32_t family, const std::vector<double> &parameters, size_t copies = 1,
              double low = -HUGE_VAL, double high = HUGE_VAL, double weight = 1.0) {
        return with(rcc_dysc_add, family, parameters.data(), parameters.size(), low, high, weight,
                    copies);
    }
    Dysc &add_arrays(uint32_t family, const Arrays &parameters, size_t copies = 1,
                     const rcc_dysc_array *low = nullptr, const rcc_dysc_array *high = nullptr) {
        return with(rcc_dysc_add_arrays, family, parameters.data(), parameters.size(), low, high,
                    copies);
    }
    Dysc &weights(const rcc_dysc_array &values) { return with(rcc_dysc_set_weights, &values); }
    Dysc &total(const rcc_dysc_array &values) { return with(rcc_dysc_set_total, &values); }
    Dysc &total_prior(uint32_t family, const Arrays &parameters,
                      const rcc_dysc_array *low = nullptr, const rcc_dysc_array *high = nullptr) {
        return with(rcc_dysc_set_total_prior, family, parameters.data(), parameters.size(), low,
                    high);
    }
    Dysc &add_sums(const rcc_dysc_array &rows, const rcc_dysc_array &totals) {
        return with(rcc_dysc_add_sums, &rows, &totals);
    }
    Dysc &add_sums_prior(const rcc_dysc_array &rows, uint32_t family, const Arrays &parameters,
                         const rcc_dysc_array *low = nullptr, const rcc_dysc_array *high = nullptr) {
        return with(rcc_dysc_add_sums_prior, &rows, family, parameters.data(), parameters.size(),
                    low, high);
    }
    Dysc &rounding(double epsilon) { return with(rcc_dysc_set_rounding, epsilon); }
    Dysc &method(uint32_t value) { return with(rcc_dysc_set_method, value); }
    Dysc &evidence(bool wanted) { return with(rcc_dysc_set_evidence, wanted); }
    Dysc &set_up(size_t threads = 1) { return with(rcc_dysc_set_up, threads); }
    Dysc &prepare(double sum, uint32_t how = RCC_DYSC_AUTO) {
        return with(rcc_dysc_prepare, sum, how);
    }
    Draws draw(size_t draws, uint64_t seed, size_t threads = 1) {
        size_t problems = 0, variables = 0;
        with(rcc_dysc_size, &problems, &variables, nullptr);
        Draws result{};
        // The library refuses any other request before it looks at the room.
        if (draws > 0 && problems <= RCC_DYSC_MAX_VALUES / variables / draws) {
            result.values.resize(problems * draws * variables);
            result.log_weights.resize(problems * draws);
            result.summaries.resize(problems);
        }
        with(rcc_dysc_draw, draws, seed, threads, result.values.data(), result.values.size(),
             result.log_weights.data(), result.summaries.data());
        if (problems > 0) static_cast<rcc_dysc_summary &>(result) = result.summaries[0];
        return result;
    }
    void cancel() noexcept { rcc_dysc_cancel(get()); }

  private:
    template <class Function, class... Arguments>
    Dysc &with(Function function, Arguments... arguments) {
        detail::call(function, get(), arguments...);
        return *this;
    }
};

} // namespace rcc

#endif
