#include "tests/runtime/fixture.hpp"

namespace tickgraph::harness {
namespace {

/// One column "T", a row to a batch.
class Times final : public BatchSource {
public:
  explicit Times(std::vector<Value> times)
      : times_(std::move(times)), schema_{{"T", times_.front().type()}} {}

  [[nodiscard]] std::string name() const override { return "times"; }
  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override {
    return next_ < times_.size() ? std::optional(Batch(schema_, {{times_[next_++]}}))
                                 : std::nullopt;
  }

private:
  std::vector<Value> times_;
  Schema schema_;
  std::size_t next_ = 0;
};

struct Simulated {
  explicit Simulated(const RuntimeOptions& options = {}) : runtime(options) {}

  Runtime runtime;
  UpdateGraph graph = runtime.graph("main", {.cycle = 10ms, .clock = Clock::Simulated});
  /// "milliseconds:rows added" for each update.
  std::string log;
  std::vector<Listener> listeners;

  Table replay(std::vector<Value> times, const ReplayOptions& options = {"T", "ms"}) {
    return logged(graph.replay(std::make_unique<Times>(std::move(times)), options));
  }

  Table logged(const Table& table) {
    listeners.push_back(table.listen([this](const Update& update) {
      log += fmt::format("{}:{} ", update.time().time_since_epoch() / 1ms, update.added().size());
    }));
    return table;
  }
};

} // namespace

TEST_CASE_FIXTURE(Simulated,
                  "the cycle at T takes the rows stamped up to T, and empty cycles are skipped") {
  replay({1003L, 1010, 1011, 31'536'000'000});
  runtime.run();
  CHECK(log == "1010:2 1020:1 31536000000:1 ");
  CHECK(graph.stats().cycles == 3);
}

TEST_CASE_FIXTURE(Simulated,
                  "a blink replay drops its rows in the next cycle, and times before 1970 work") {
  replay({-25, 40}, {.time = "T", .unit = "ms", .blink = true});
  runtime.run();
  CHECK(log == "-20:1 -10:0 40:1 ");
}

TEST_CASE("the simulated clock starts where it is told, and stops where it is told") {
  Simulated fixture({.simulation_start = Instant(25ms)});
  const Table table = fixture.replay({1, 12, 35, 55});
  fixture.runtime.run_until(Instant(45ms));
  CHECK(fixture.log == "30:2 40:1 ");
  fixture.graph.step();
  CHECK(fixture.graph.now() == Instant(50ms));
  CHECK(table.size() == 3);
}

TEST_CASE_FIXTURE(Simulated,
                  "timers stop when the last finite input ends, and graphs share the clock") {
  replay({100, 160});
  logged(runtime.graph("slow", {.cycle = 40ms, .clock = Clock::Simulated}).time_table(15ms));
  runtime.run();
  CHECK(log == "100:1 120:1 160:1 160:2 ");
}

TEST_CASE_FIXTURE(Simulated, "a replay takes ISO text and fractional epoch numbers") {
  const Table text = replay({"2023-11-14T22:13:20.1Z"}, {"T"});
  const Table seconds = replay({1700000000.1}, {"T", "s"});
  runtime.run();
  CHECK(text_of(text) == "2023-11-14T22:13:20.100Z");
  CHECK(text_of(seconds) == text_of(text));
}

TEST_CASE_FIXTURE(Simulated, "a time that runs backwards names its row and the mend") {
  const Table unsorted = replay({10, 30, 20});
  const Table sorted = replay({10, 30, 20}, {.time = "T", .unit = "ms", .sort = true});
  runtime.run();
  check_error(ErrorKind::BadInput, "times: row 3: the time in column 'T' runs backwards",
              [&] { (void)unsorted.size(); });
  check_error(ErrorKind::BadInput, "\"sort\"", [&] { (void)unsorted.size(); });
  CHECK(text_of(sorted.view("M = epochMillis(T)")) == "10, 20, 30");
}

TEST_CASE_FIXTURE(Simulated, "a replay refuses times that it cannot read") {
  check_error(ErrorKind::InvalidArgument, "\"unit\"", [&] { replay({5}, {"T"}); });
  check_error(ErrorKind::UnknownName, "unknown unit 'days'", [&] { replay({5}, {"T", "days"}); });
  check_error(ErrorKind::BadInput, "is the unit right?",
              [&] { replay({1'700'000'000'000}, {"T", "s"}); });
  check_error(ErrorKind::BadInput, "row 1, column 'T': the time is missing",
              [&] { replay({Value::null(Type::Long)}); });
  check_error(ErrorKind::TypeMismatch, "is bool", [&] { replay({true}, {"T"}); });
}

TEST_CASE_FIXTURE(
    ManualGraph,
    "a time table back-fills from a past start, and otherwise starts at its first cycle") {
  const UpdateGraph manual =
      runtime.graph("manual", {.cycle = 1s, .clock = Clock::Manual, .start = Instant(10s)});
  const auto millis = [](const Table& table) {
    return text_of(table.view("M = epochMillis(Timestamp)"));
  };
  const Table past = manual.time_table(700ms, Instant(9s));
  const Table fresh = manual.time_table(400ms);
  const Table blink = manual.time_table(500ms, Instant(11s), true);
  CHECK(millis(past) == "9000, 9700");
  CHECK(fresh.size() == 0);
  manual.step();
  manual.step();
  CHECK(millis(past) == "9000, 9700, 10400, 11100, 11800");
  CHECK(millis(fresh) == "10800, 11200, 11600, 12000");
  CHECK(millis(blink) == "11500, 12000");
}

TEST_CASE("a wall clock ticks by itself, from the time that it is given") {
  Runtime runtime;
  const Table ticks = runtime.graph("main", {.cycle = 1ms, .start = Instant(1h)}).time_table(1ms);
  REQUIRE(eventually([&] { return ticks.size() > 5; }));
  const Instant first = ticks.snapshot().value(0, "Timestamp").as_instant();
  CHECK((first >= Instant(1h) && first < Instant(2h)));
}

} // namespace tickgraph::harness
