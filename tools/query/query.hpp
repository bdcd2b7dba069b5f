#pragma once

#include "tools/query/params.hpp"
#include "tools/query/sources.hpp"
#include "tools/query/steps.hpp"

#include <tickgraph/pushdown.hpp>
#include <tickgraph/runtime.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace tickgraph {

struct QueryOptions {
  /// The file's settings, and then those below, change the ones in here.
  RuntimeOptions runtime{};
  Assignments settings{};
  Assignments params{};
  /// Whether endless timers with no other time to go by start at the present, and not the epoch.
  bool starts_now = false;
};

struct TablePlan;

/// The tables of a query file, on simulated graphs in a runtime of their own. Errors begin with the
/// file, the line, the table and the step.
class Query {
public:
  struct NamedTable {
    std::string name;
    StepResult result;
    /// Such as "replay" or "from trades", and then the names of its steps.
    std::vector<std::string> recipe;
    /// Empty if it is static.
    std::string graph;
    /// Whether another table reads it.
    bool is_read = false;
    /// Of all its steps.
    std::vector<FilterPlan> filters{};
  };

  /// Opens the files and computes the static tables, but runs no cycle.
  explicit Query(std::filesystem::path file, const QueryOptions& options = {});

  /// Throws if a run until then, or until the replays end, would not end, or not soon.
  void require_end(std::optional<Instant> until) const;
  /// Whether it has timers, and no input that ends.
  [[nodiscard]] bool is_endless() const { return is_endless_; }
  [[nodiscard]] std::vector<Feed>& feeds() { return feeds_; }
  /// Throws the cause if any table has failed.
  void check_health() const;

  [[nodiscard]] Runtime& runtime() { return *runtime_; }
  [[nodiscard]] const std::vector<UpdateGraph>& graphs() const { return graphs_; }
  /// Each comes after those that it reads.
  [[nodiscard]] const std::vector<NamedTable>& tables() const { return tables_; }
  /// Throws `ErrorKind::UnknownName`.
  [[nodiscard]] const StepResult& result(std::string_view name) const;
  /// The same, and throws for a partitioned table or a hierarchy.
  [[nodiscard]] const Table& table(std::string_view name) const {
    return plain_table(result(name), name);
  }
  /// The query file and those that it reads.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return files_; }

private:
  /// A source, or the result of a step.
  struct Stage {
    Table table;
    std::size_t line;
    std::string context;
  };

  /// Of the feedbacks that do not say whether they blink, those that are taken to. Their tables
  /// show it only once they have been built upon them.
  struct Guess {
    bool at_first;
    std::set<const Json*> blink_loops;
  };

  void load_guessing(const Json& root, const std::vector<TablePlan>& plans, QueryOptions options);
  /// Returns false if it must start again, having corrected the guess or the clock's start.
  bool load(const Json& root, const std::vector<TablePlan>& plans, QueryOptions& options,
            Guess& guess);
  bool close_loops(const SourceContext& sources, Guess& guess);
  NamedTable start_mirror(const TablePlan& plan);
  NamedTable start_merge(const TablePlan& plan);
  void add_graphs(const Json* graphs);
  [[nodiscard]] const UpdateGraph& graph_of(const Json& table) const;
  StepResult add_stage(const TablePlan& plan, const Json& json, std::size_t step,
                       const std::function<StepResult()>& make);
  /// Marks it as read, and gives its graph to a reader that has none.
  const StepResult& read_table(std::string_view name, std::string& graph);
  [[nodiscard]] std::size_t index_of_table(std::string_view name) const;
  /// The table before its steps.
  NamedTable start_table(const TablePlan& plan, SourceContext& sources);
  void add_table(const TablePlan& plan, NamedTable table, const Params& params);
  [[nodiscard]] Error placed(std::size_t line, const Error& error) const;

  std::vector<std::filesystem::path> files_;
  std::vector<UpdateGraph> graphs_;
  std::vector<NamedTable> tables_;
  std::map<std::string, std::size_t, std::less<>> table_indexes_;
  std::vector<Stage> stages_;
  std::vector<Feedback> loops_;
  std::vector<Feed> feeds_;
  bool is_endless_ = false;
  /// Whether a timer starts at the epoch for want of any other time.
  bool counts_from_epoch_ = false;
  /// Last, so that it stops first and the trace does not depend on how releases race with that.
  std::unique_ptr<Runtime> runtime_;
};

} // namespace tickgraph
