#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

class PieceCache;

/// A static table of the batches that `next` gives until it gives none.
OperatorPtr make_static_source(const EnvironmentPtr& environment, const Schema& schema,
                               std::function<std::optional<Batch>()> next);
/// A static table that decodes its rows when they are read.
OperatorPtr make_lazy_source(const EnvironmentPtr& environment,
                             const std::shared_ptr<PieceCache>& cache);
OperatorPtr make_empty_table(const EnvironmentPtr& environment, std::int64_t size);

/// Takes `edit::Add`. `growth` is append-only or blink.
OperatorPtr make_stream_source(const EnvironmentPtr& environment, const Schema& schema,
                               Growth growth);
/// Takes `edit::Add` and `edit::Remove`.
OperatorPtr make_keyed_source(const EnvironmentPtr& environment, const Schema& schema,
                              const std::vector<std::string>& key_columns);

struct Timer {
  Duration period;
  std::optional<Instant> start;
  bool blink;
  /// If set, it stands still at this time.
  std::shared_ptr<const std::atomic<Instant>> halt;
  std::optional<std::int64_t> rows{};
  /// If set, the gaps are random, and `period` is their mean.
  std::optional<std::uint64_t> poisson_seed{};
};

OperatorPtr make_time_table(const EnvironmentPtr& environment, Timer timer);

/// Shows each row when the clock reaches its time. `source` comes from `in_time_order`.
OperatorPtr make_replay(const EnvironmentPtr& environment, std::unique_ptr<BatchSource> source,
                        std::size_t time_column, bool blink);
/// The rows of one or more sources, interleaved by the instants in the column `time`, in batches
/// that are not empty. Ties go to the earlier source. Reading throws for a time that runs
/// backwards.
std::unique_ptr<BatchSource> in_time_order(std::vector<std::unique_ptr<BatchSource>> sources,
                                           const std::string& time);
/// The same rows with instants in `time_column`, from instants, ISO 8601 text, or epoch numbers in
/// `unit`. Reading throws for a row that has no time.
std::unique_ptr<BatchSource> with_instants(std::unique_ptr<BatchSource> source,
                                           std::size_t time_column, const std::string& unit);

/// The batch's columns in the order of `schema`. Throws unless it has those, with their types, and
/// unless `others_allowed`, no more.
Batch conform(const Batch& batch, const Schema& schema, bool others_allowed = false);

} // namespace tickgraph
