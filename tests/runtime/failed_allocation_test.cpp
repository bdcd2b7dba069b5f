#include "operators/operations.hpp"
#include "recycler/charge_hook.hpp"
#include "runtime/engine.hpp"
#include "tests/harness/generator.hpp"
#include "tests/runtime/fixture.hpp"

#include <tickgraph/data_index.hpp>
#include <tickgraph/rows_source.hpp>

#include <set>

namespace tickgraph::harness {
namespace {

/// While it lives, it counts the charges to all accounts but two, and refuses one of them.
class Refusal {
public:
  static constexpr std::int64_t none = -1;

  Refusal(std::int64_t number, const Table& first_spared, const Table& second_spared) {
    seen = 0;
    refused = number;
    spared = {first_spared.handle()->node->account.get(),
              second_spared.handle()->node->account.get()};
    heap::set_charge_hook([] {
      if (std::ranges::count(spared, MemoryAccount::current()) == 0 && seen++ == refused) {
        throw Error(ErrorKind::OutOfMemory, "refused");
      }
    });
  }
  Refusal(const Refusal&) = delete;
  Refusal& operator=(const Refusal&) = delete;
  ~Refusal() { heap::set_charge_hook(nullptr); }

  static inline std::atomic<std::int64_t> seen;

private:
  static inline std::int64_t refused;
  static inline std::array<const MemoryAccount*, 2> spared;
};

/// The text of a table of any kind, which it keeps alive.
struct Result {
  Result(const Table& table) : text([table] { return text_of(table); }) {}
  Result(const HierarchicalTable& table) : text([table] { return to_string(table.snapshot()); }) {}

  std::function<std::string()> text;
};

using Make = std::function<Result(const Table&, ManualGraph&)>;

const Schema schema = schema_of({"Sym", "Bucket", "Name", "Qty", "Price", "Random"});

std::vector<std::pair<std::string, Make>> all_cases() {
  using namespace updateby;
  std::vector<std::pair<std::string, Make>> cases;
// A macro, so that a failure can quote its case.
#define CASE(...)                                                                                  \
  cases.emplace_back(#__VA_ARGS__,                                                                 \
                     []([[maybe_unused]] const Table& t,                                           \
                        [[maybe_unused]] ManualGraph& in) -> Result { return __VA_ARGS__; })
  CASE(t.where({"Qty > 0", "Name != `a`"}).where_one_of({"Bucket > 0", "Qty_[ii - 1] > 0"}));
  CASE(t.where_in(t.head(9), "Name"));
  CASE(t.where_not_in(t.tail(9), {"Sym", "Bucket"}));
  CASE(t.update({"Twice = 2 * Qty", "Text = Name + Qty"}));
  CASE(t.view({"Name", "Text = Sym + Qty"}).update_view("Upper = Text.toUpperCase()").select());
  CASE(t.lazy_update("Text = Sym + Bucket").sort("Text"));
  CASE(t.drop_columns("Sym")
           .rename_columns("N = Name")
           .move_columns(1, "Qty")
           .move_columns_up("N")
           .move_columns_down("N")
           .select());
  CASE(t.sort({"Name", "Price"}));
  CASE(t.sort_descending("Random").update("Text = Name + 1"));
  CASE(t.slice(3, -3).head_pct(0.9).tail_pct(0.9).slice_pct(0.1, 0.9));
  CASE(t.reverse().flatten());
  CASE(t.count_by("N", "Name"));
  CASE(t.view({"Name", "Qty", "Price"}).sum_by("Name").abs_sum_by("Name"));
  CASE(t.view({"Name", "Qty", "Price"}).avg_by("Name"));
  CASE(t.view({"Sym", "Qty", "Price"}).var_by("Sym"));
  CASE(t.view({"Sym", "Qty", "Price"}).std_by("Sym"));
  CASE(t.view({"Sym", "Qty", "Price"}).median_by("Sym"));
  CASE(t.view({"Sym", "Qty", "Price"}).weighted_sum_by("Qty", "Sym"));
  CASE(t.view({"Sym", "Qty", "Price"}).weighted_avg_by("Qty", "Sym"));
  CASE(t.min_by("Sym").max_by("Bucket"));
  CASE(t.first_by({"Sym", "Bucket"}));
  CASE(t.last_by("Name"));
  CASE(t.group_by("Sym").ungroup());
  CASE(t.agg_all_by(agg::count_distinct(), "Sym"));
  CASE(t.agg_by({agg::distinct("D = Name"), agg::unique("U = Qty"), agg::pct(0.3, "P = Name")},
                "Sym"));
  CASE(t.agg_by({agg::sorted_last("Price", "Name"), agg::formula("F = sum(Qty)"),
                 agg::count_where("N", "Qty > 0")},
                "Sym", {.preserve_empty = true}));
  CASE(t.select_distinct({"Name", "Odd = Qty % 2"}));
  CASE(t.head_by(3, "Sym"));
  CASE(t.tail_by(3, "Name"));
  CASE(
      t.update_by({cum_sum("C = Qty"), forward_fill("F = Name"), ema_tick(3, "E = Price")}, "Sym"));
  CASE(t.update_by({rolling_sum_tick("S = Price", 5, 2), rolling_max_tick("M = Qty", 4),
                    rolling_group_tick("G = Name", 3)}));
  CASE(t.sort("Random").update_by({rolling_avg_time("Random", "A = Qty", 1s)}, "Bucket"));
  CASE(t.natural_join(t, "Name", "R = Sym", NaturalJoinType::LastMatch));
  CASE(t.exact_join(t.count_by("N", "Sym"), "Sym"));
  CASE(t.join(t, "Name", "R = Qty"));
  CASE(t.left_outer_join(t.tail(9), {"Sym", "Bucket"}, "R = Name"));
  CASE(t.head(20).full_outer_join(t.tail(20), "Name", "R = Qty"));
  CASE(t.aj(t, {"Sym", "Random"}, "R = Name"));
  CASE(t.raj(t, "Name", "R = Qty"));
  CASE(merge({t, t.where("Qty > 0")}).select());
  CASE(merge_sorted({t.sort("Name"), t.where("Qty > 0").sort("Name")}, "Name"));
  CASE(t.snapshot_when(t.count_by("N")));
  CASE(t.snapshot_when(t.count_by("N"), {.incremental = true}));
  CASE(t.snapshot_when(in.graph.time_table(10ns), {.history = true}));
  CASE(t.blink_to_append_only());
  CASE(t.add_only_to_blink().remove_blink());
  CASE(t.ring_table(20));
  CASE(t.update_view("At = epochNanosToInstant(Qty)").keep_last("At", 20ns));
  CASE(data_index(t, {"Sym", "Bucket"}).table());
  CASE(t.partition_by("Sym").merge());
  CASE(t.partition_by("Bucket")
           .transform([](const Table& part) {
             return part.sort("Name").update("Text = Name + Qty").last_by("Sym");
           })
           .merge());
  CASE(t.rollup({agg::sum("Qty"), agg::max("Name")}, {"Sym", "Bucket"}, true));
  CASE(t.last_by("Qty")
           .where("Qty > 0")
           .update("Up = Qty > 1 ? Qty - 1 : null")
           .tree("Qty", "Up", true));
  CASE(in.runtime.empty_table(5000).update("Text = `a` + ii % 9").tail(3));
  CASE(in.runtime.new_table(t.snapshot().batch()));
  CASE(in.graph.time_table(3ns));
  CASE(in.graph.generator({.rate = 3e8, .columns = "Text = `a` + ii"}));
  CASE(in.graph.replay(std::make_unique<RowsSource>(
                           "rows", in.runtime.empty_table(99)
                                       .update({"At = epochNanosToInstant(ii)", "Text = `a` + ii"})
                                       .snapshot()),
                       {.time = "At", .sort = true}));
  CASE(in.graph.mirror(t));
#undef CASE
  cases.emplace_back("feedback", [](const Table& t, ManualGraph& in) {
    const Feedback feedback = in.graph.feedback(schema, t.is_blink());
    feedback.bind(t);
    Result result = feedback.table();
    result.text = [feedback, text = result.text] { return text(); };
    return result;
  });
  cases.emplace_back("publisher", [](const Table& t, ManualGraph& in) {
    const Publisher publisher = in.graph.publisher(schema);
    publisher.add(t.snapshot().batch());
    return publisher.table().last_by("Name");
  });
  for (const bool is_keyed : {false, true}) {
    cases.emplace_back("input_table", [is_keyed](const Table& t, ManualGraph& in) {
      const InputTable input = in.graph.input_table(schema, is_keyed ? "Name" : Strings());
      input.add(t.snapshot().batch());
      return input.table();
    });
  }
  return cases;
}

/// The changes of a case's input.
struct History {
  static constexpr std::size_t later_cycles = 4;

  explicit History(std::uint64_t number)
      : seed(number), kind(static_cast<ScriptedKind>(seed / 2 % 5 % 4)),
        is_static(seed / 2 % 5 == 4) {
    Generator generator(schema, kind, static_cast<KeyLayout>(seed % 2), 80, seed);
    // The case begins before the last cycles, at a time when the table has rows.
    for (std::size_t later = 0; later < later_cycles;) {
      const bool has_begun = later > 0 || generator.frame().rows.size() > 20;
      if (std::optional<ScriptedChange> change = generator.next()) {
        changes.push_back(std::move(*change));
        later += has_begun ? 1 : 0;
      }
    }
  }

  std::uint64_t seed;
  ScriptedKind kind;
  bool is_static;
  std::vector<ScriptedChange> changes;
};

struct Outcome {
  /// The rows of the case's table, and of a sibling of it.
  std::string text;
  std::string sibling_text;
  std::int64_t charges = 0;
  std::set<std::string> operations;
};

/// Gives no text for a table that ran out of memory, and throws any other error.
Outcome outcome_of(const Make& make, const History& history, std::int64_t refused) {
  ManualGraph in(runtime_options(history.seed));
  in.graph = in.runtime.graph("timed", {.cycle = 10ns, .clock = Clock::Manual, .start = Instant()});
  const std::size_t actors = in.runtime.memory().actors;
  Outcome outcome;
  {
    const ScriptedSource source(in.graph, schema, history.kind);
    const auto tick = [&](const ScriptedChange& change) {
      source.apply(change);
      in.graph.step();
    };
    const auto changes = std::span(history.changes);
    std::ranges::for_each(changes.first(changes.size() - History::later_cycles), tick);
    const Table input = history.is_static ? in.runtime.new_table(source.table().snapshot().batch())
                                          : source.table();
    const Table sibling =
        input.named("spared input").count_by("Rows", "Name").named("spared sibling");
    const auto unless_refused = [](const auto& call, const char* culprit = "") {
      try {
        call();
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::OutOfMemory ||
            std::string_view(error.what()).find(culprit) == std::string_view::npos) {
          throw;
        }
      }
    };
    std::optional<Result> result;
    {
      const Refusal refusal(refused, input, sibling);
      unless_refused([&] { result = make(input, in); });
      // The spared tables can fail too, since the recyclers lend to all from one account.
      unless_refused([&] { std::ranges::for_each(changes.last(History::later_cycles), tick); },
                     "table 'spared");
      outcome.charges = Refusal::seen;
    }
    unless_refused([&] { outcome.text = result ? "rows: " + result->text() : ""; });
    unless_refused([&] { outcome.sibling_text = "rows: " + text_of(sibling); }, "table 'spared");
    for (const TableStats& table : in.runtime.live_tables()) {
      outcome.operations.insert(table.operation);
    }
  }
  REQUIRE(eventually([&] {
    in.graph.step();
    in.runtime.trim();
    return in.runtime.memory().actors == actors && in.runtime.memory().bytes == 0;
  }));
  return outcome;
}

/// With no refusal. Nothing if the case does not take this kind of input.
std::optional<Outcome> outcome_if_allowed(const Make& make, const History& history) {
  try {
    return outcome_of(make, history, Refusal::none);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::InvalidArgument) {
      throw;
    }
    return std::nullopt;
  }
}

} // namespace

TEST_CASE("a failed allocation in any operation fails its table, spares others and leaks nothing") {
  constexpr std::int64_t refusals_a_case = 4;
  const auto cases = all_cases();
  for_each_seed(10, [&](std::uint64_t seed) {
    const History history(seed);
    Random random(seed);
    for (const auto& named : cases) {
      INFO(named.first);
      const std::optional<Outcome> right = outcome_if_allowed(named.second, history);
      for (std::int64_t part = 0; right && part < refusals_a_case; ++part) {
        const std::int64_t refused =
            (part * right->charges + random.between(0, right->charges)) / refusals_a_case;
        INFO("refusing charge ", refused, " of ", right->charges);
        const Outcome outcome = outcome_of(named.second, history, refused);
        CHECK((outcome.text.empty() || outcome.text == right->text));
        CHECK((outcome.sibling_text.empty() || outcome.sibling_text == right->sibling_text));
      }
    }
  });
}

TEST_CASE("the cases of failed allocations cover every operation") {
  std::set<std::string> missing;
  for (const OperationKind& kind : operation_kinds()) {
    missing.insert(kind.name);
  }
  const std::array histories = {History(0), History(4), History(6)};
  for (const auto& named : all_cases()) {
    INFO(named.first);
    std::optional<Outcome> outcome;
    for (const History& history : histories) {
      outcome = outcome ? outcome : outcome_if_allowed(named.second, history);
    }
    CHECK(outcome.value_or(Outcome()).charges > 0);
    std::erase_if(missing, [&](const std::string& name) {
      return outcome && outcome->operations.contains(name);
    });
  }
  CHECK(joined({missing.begin(), missing.end()}) == "");
}

} // namespace tickgraph::harness
