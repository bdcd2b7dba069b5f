#pragma once

#include "base/lock_free.hpp"
#include "base/tracer.hpp"

#include <tickgraph/error.hpp>

#include <boost/lockfree/queue.hpp>

#include <condition_variable>
#include <fstream>
#include <thread>

namespace tickgraph {

/// Keeps the records of the ticking tables that have not been released.
void follow_live_tables(const trace::Record& record, std::map<TableId, trace::Table>& tables);

/// Formats and writes the records of one trace, on a thread of its own. Threads: any.
class TraceWriter {
public:
  /// Throws if the file cannot be written.
  TraceWriter(TraceOptions options, const Settings& settings, SteadyTime origin);
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;
  ~TraceWriter();

  void add(trace::Record record, IfBehind if_behind);
  /// Waits until all that was added is written. Throws the first failure, if there was one.
  void flush();
  /// Writes what waits and ends the thread. Later records are ignored.
  void close();

private:
  /// Returns false if nothing is left of the record.
  bool make_room(trace::Record& record, IfBehind if_behind);
  void note_dropped(const std::string& graph, std::int64_t step, std::int64_t records);
  void wait_until_written(std::int64_t lines);

  void run();
  void write_waiting();
  void write(const trace::Record& record);
  void begin_part();
  void write_text();

  const TraceOptions options_;
  const Settings& settings_;
  const SteadyTime origin_;

  LockFree<boost::lockfree::queue<trace::Record*>> queue_;
  std::atomic<std::int64_t> added_lines_ = 0;
  std::atomic<std::int64_t> written_lines_ = 0;
  std::atomic<bool> is_closing_ = false;

  /// Never held while writing, so that a slow sink cannot stall a graph that drops.
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::condition_variable progressed_;
  bool is_wanted_ = false;
  bool has_ended_ = false;
  std::map<std::string, trace::Dropped> dropped_;
  std::optional<Error> failure_;

  // Only the writing thread uses these.
  std::string text_;
  std::filesystem::path path_;
  std::ofstream file_;
  std::int64_t parts_ = 0;
  std::size_t bytes_in_part_ = 0;
  std::map<TableId, trace::Table> live_tables_;

  std::thread thread_;
};

} // namespace tickgraph
