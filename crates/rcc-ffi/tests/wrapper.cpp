// Every member of the C++ header.

#include <array>
#include <rcc.hpp>

#include "check.h"

template <class Work> static bool fails(rcc_status status, Work work) {
    try {
        work();
    } catch (const rcc::Error &error) {
        return error.status() == status && *error.what();
    }
    return false;
}

static void messages() {
    const std::vector<float> means{1, -2, 3};
    const std::array<double, 3> q{0, 1, 0};
    rcc::Encoder first(7,
                       rcc::Options().method(RCC_METHOD_DITHER).effort(1).threads(1).check(true));
    double kl_bits = 0;
    const auto sent = first.gaussian({means, 1.0}, {}, 3, &kl_bits);
    CHECK(fabs(kl_bits - 7 / log(2)) < 1e-9);

    rcc::Encoder encoder = std::move(first);
    CHECK(fails(RCC_ERROR_ARGUMENT, [&] { first.message(); }));
    CHECK(fails(RCC_ERROR_ARGUMENT, [&] { encoder.gaussian({means, -1.0}, {}, 3); }));
    CHECK(fails(RCC_ERROR_LIMIT, [&] { encoder.gaussian({}, {}, SIZE_MAX); }));
    const auto symbols = encoder.categorical(q, 1.0, 3, 2);
    CHECK((symbols == std::vector<uint32_t>{1, 1}) && encoder.key().step == 2);
    encoder.index(99);
    encoder.uniform_index(2, 3);
    CHECK(encoder.progress() == 7);
    encoder.cancel();
    CHECK(fails(RCC_ERROR_CANCELLED, [&] { encoder.index(1); }));

    const rcc::Bytes message = encoder.message();
    CHECK(fails(RCC_ERROR_CORRUPT, [&] { rcc::Decoder(message, 8); }));
    rcc::Decoder decoders[] = {{message, 7}, rcc::Decoder::view(message.data(), message.size(), 7)};
    for (auto &decoder : decoders) {
        CHECK(decoder.gaussian({}, 3) == sent && decoder.categorical(1.0, 3, 2) == symbols);
        CHECK(decoder.key().step == 2 && decoder.index() == 99 && decoder.uniform_index(3) == 2);
        CHECK(decoder.finish() == message.size() && decoder.progress() == 7);
        decoder.cancel();
        CHECK(fails(RCC_ERROR_CANCELLED, [&] { decoder.index(); }));
    }
}

static void copies() {
    const uint64_t seed = rcc::derive_seed(7, 3, 1);
    CHECK(seed == rcc_derive_seed(rcc_derive_seed(7, 3), 1) && rcc::derive_seed(7) == 7);
    rcc::Encoder encoder(seed);
    encoder.categorical(std::array{0.0, 1.0}, 1.0, 2, 1);
    rcc::Encoder trial = encoder;
    trial.index(5);
    CHECK(encoder.key().step == 1 && fabs(trial.kl_bits() - 1) < 1e-9);
    encoder = trial;

    rcc::Decoder decoder(encoder.message(), seed);
    decoder.categorical(1.0, 2, 1);
    rcc::Decoder ahead = decoder;
    CHECK(ahead.index() == 5 && decoder.key().step == 1);
    ahead = decoder;
    CHECK(ahead.index() == 5 && decoder.index() == 5);
}

static void masks() {
    rcc::Encoder encoder(7);
    double kl_bits = 0;
    const auto sent = encoder.bernoulli(std::array{1.0, 0.0, 1.0}, 0.5, 3, &kl_bits);
    CHECK((sent == std::vector<uint8_t>{1, 0, 1}) && fabs(kl_bits - 3) < 1e-9);
    rcc::Decoder decoder(encoder.message(), 7);
    CHECK(decoder.bernoulli(0.5, 3) == sent);
    decoder.finish();
}

static void tokens() {
    rcc::Encoder encoder(7);
    const auto sent = encoder.categorical_with(-1.0, std::array{-1.0, -2.0}, 2, 100, {true, 1.0});
    rcc::Decoder decoder(encoder.message(), 7);
    CHECK(decoder.categorical_with(std::array{-1.4, -1.6}, 2, 100, true) == sent);
    decoder.finish();
}

static void checkpoints() {
    rcc::Encoder encoder(7);
    const auto sent = encoder.gaussian({1.0, 1.0}, {}, 1);
    encoder.checkpoint();
    rcc::Bytes message = encoder.message();
    CHECK(encoder.bits() == 8 * message.size());
    message.pop_back();
    rcc::Decoder decoder(message, 7, rcc::Options().partial(true).any_prior(true));
    CHECK(decoder.gaussian({9.0, 1.0}, 1)[0] == sent[0] + 9);
    decoder.checkpoint();
    CHECK(fails(RCC_ERROR_ENDED, [&] { decoder.finish(); }));
}

static void batches() {
    const std::vector<float> means{1, -2, 3, 0};
    rcc::Batch batch(7, rcc::Options().threads(2));
    auto sent = batch.encode({means, 1.0}, {}, 2, 2);
    rcc::Encoder second(rcc::derive_seed(7, 1));
    second.gaussian({{&means[2], 2}, 1.0}, {}, 2);
    CHECK(sent.messages.size() == 2 && sent.messages[1] == second.message());
    CHECK(fabs(sent.kl_bits[1] - rcc::kl_bits({means, 1.0}, {}, 4)[2]) < 1e-12);
    CHECK(batch.decode(sent.messages, {}, 2) == sent.sample && batch.progress() == 8);
    sent.messages[1].pop_back();
    size_t item = 0;
    try {
        batch.decode(sent.messages, {}, 2);
    } catch (const rcc::Error &error) {
        item = error.item();
    }
    CHECK(item == 1 && fails(RCC_ERROR_LIMIT, [&] { batch.encode({}, {}, 2, SIZE_MAX); }));
    batch.cancel();
    CHECK(fails(RCC_ERROR_CANCELLED, [&] { batch.encode({}, {}, 1, 1); }));
}

static void budgets() {
    const rcc::Gaussian q{2.0, 1.0};
    rcc::Encoder encoder(rcc::derive_seed(7, 1));
    double delivered = 0;
    const auto sent = encoder.gaussian_within(q, {}, 24, 50, &delivered);
    CHECK(rcc::Decoder(encoder.message(), rcc::derive_seed(7, 1)).gaussian({}, 50) == sent);
    CHECK(delivered > 5 && delivered < 40 && delivered == encoder.delivered_bits());
    const auto batch = rcc::Batch(7).encode_within(q, {}, 24, 2, 50);
    CHECK(batch.messages[1] == encoder.message() && batch.delivered_bits[1] == delivered);
    CHECK(encoder.bits() <= 24 + 64 && rcc::estimate_bits(q, {}, 50) > encoder.kl_bits());
}

static void searches() {
    const rcc_key key{7, 0, 0, 0};
    const auto upper_tenth = [&](uint64_t first, double *out, size_t count) {
        for (double u : rcc::uniforms(key, first, count)) *out++ = u > 0.9 ? log(10) : -INFINITY;
    };
    const rcc_choice choice = rcc::select(key, RCC_SELECTOR_PFR, 1000, upper_tenth, -log(10));
    CHECK(choice.exact && rcc::normals(key, choice.index, 1)[0] > 1.28);
    CHECK(fails(RCC_ERROR_ARGUMENT, [&] { rcc::select(key, RCC_SELECTOR_RS, 9, upper_tenth); }));
    const rcc_choice secret = rcc::select_ppr(2, UINT64_MAX, upper_tenth, -log(10));
    CHECK(secret.exact && rcc::uniforms(key, secret.index, 1)[0] > 0.9);
    CHECK(fails(RCC_ERROR_LIMIT, [&] { rcc::select_ppr(2, 9, upper_tenth, -100); }));
    int caught = 0;
    try {
        rcc::select(key, RCC_SELECTOR_MRC, 9, [](uint64_t, double *, size_t) { throw 42; });
    } catch (int thrown) {
        caught = thrown;
    }
    CHECK(caught == 42);
}

static void integers() {
    using rcc::Model;
    const auto models = [] {
        return std::array{Model::zipf(1.5), Model::uniform(9), Model::elias_gamma(),
                          Model::elias_delta(), Model::adaptive()};
    };
    rcc::Writer writer;
    for (auto &model : models()) writer.write(model, 5);
    rcc::Reader reader(writer.bytes());
    for (auto &model : models()) CHECK(reader.read(model) == 5);
    CHECK(reader.finish() == writer.bytes().size());
}

static void sums() {
    rcc::Dysc dysc;
    const rcc::Draws draws = dysc.add(RCC_FAMILY_POISSON, {5}, 2).prepare(9).draw(3, 7);
    CHECK(draws.exact && draws.log_weights.size() == 3 && draws.values[4] + draws.values[5] == 9);
    CHECK(fails(RCC_ERROR_LIMIT, [&] { dysc.draw(SIZE_MAX, 7); }));
    const double means[] = {1, 3}, factors[] = {1, 1, 0, 0}, totals[] = {4, 6};
    dysc.add_arrays(RCC_FAMILY_POISSON, {{means, 1, {2}}}).weights({factors, 1, {4}});
    const rcc::Draws both = dysc.total({totals, 1, {2}}).evidence(false).set_up().draw(1, 7);
    CHECK(both.values[0] + both.values[1] == 4 && both.values[4] + both.values[5] == 6);
    CHECK(both.summaries.size() == 2 && both.exact && std::isnan(both.log_evidence));
    dysc.total_prior(RCC_FAMILY_POISSON, {{means, 0, {}}}).method(RCC_DYSC_DYSC);
    CHECK(!dysc.draw(9, 7).exact);
    dysc.cancel();
    CHECK(fails(RCC_ERROR_CANCELLED, [&] { dysc.draw(1, 7); }));

    const std::vector<double> units = rcc::calibrate({0.2, 0.8, 0.5, 0.5});
    const double last[] = {0, 0, 1, 1};
    rcc::Dysc strata;
    strata.add_arrays(RCC_FAMILY_BERNOULLI, {{units.data(), 1, {4}}}).rounding(1e-7);
    strata.add_sums({factors, 1, {4}}, {means, 0, {}});
    strata.add_sums_prior({last, 1, {4}}, RCC_FAMILY_BERNOULLI, {{means, 0, {}}});
    const std::vector<double> row = strata.draw(1, 7).values;
    CHECK(units[0] > 0.2 && row[0] + row[1] == 1 && row[2] + row[3] == 1);
}

static void steps() {
    rcc::Step<uint64_t> step("index");
    step.integer("index", 5).integer("count", 256);
    CHECK(step.estimate_bits(1) == rcc::Encoder(7).bits() + 8);
    rcc::Batch batch(7);
    const auto sent = batch.encode_step(step, 2, 1);
    CHECK((batch.decode_step(sent.messages, step, 1) == std::vector<uint64_t>{5, 5}));
    step.function("count", [](size_t, const double *, double *, size_t) {});
    CHECK(fails(RCC_ERROR_ARGUMENT, [&] { rcc::Encoder(7).step(step, 1); }));
    CHECK(fails(RCC_ERROR_ARGUMENT, [&] { step.text("method", "auto"); }));
}

static void functions() {
    rcc::Step<double> step("continuous");
    step.array("q_mean", 3.5).array("q_std", 0.01);
    step.function("p_quantile", [](size_t, const double *u, double *out, size_t count) {
        if (count > 1) throw rcc::Error(RCC_ERROR_LIMIT, "thrown", 0);
        *out = 8 * *u;
    });
    rcc::Encoder encoder(7);
    CHECK(fails(RCC_ERROR_LIMIT, [&] { encoder.step(step, 2); }));
    const auto sent = encoder.step(step, 1);
    CHECK(fabs(sent[0] - 3.5) < 0.1 && rcc::Decoder(encoder.message(), 7).step(step, 1) == sent);
}

static void streams() {
    const auto bits = [](double p) { return std::move(rcc::Step<uint8_t>("bernoulli").array("p", p)); };
    rcc::Encoder encoder(7);
    rcc::Decoder decoder({}, 7, rcc::Options().partial(true));
    const auto sent = encoder.step(bits(0.5).array("q", 0.5).array("tolerance", 0.01), 1000);
    CHECK(fails(RCC_ERROR_ENDED, [&] { decoder.bernoulli(0.51, 1000); }));
    decoder.feed(encoder.flush());
    CHECK(decoder.bernoulli(0.51, 1000) == sent && encoder.flush().empty());
    decoder.flush();
    const rcc::Bytes message = encoder.message();
    decoder.feed(&message[message.size() - 5], 5);
    CHECK(decoder.finish() == message.size());
}

int main() { functions(), streams(), steps(), messages(), copies(), tokens(), masks(), checkpoints(), batches(), budgets(), searches(), integers(), sums(); }
