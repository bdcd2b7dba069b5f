#pragma once

#include "base/trace.hpp"
#include "operators/operator.hpp"

#include <condition_variable>
#include <mutex>

namespace tickgraph {

/// Edits that land in one cycle.
struct Input {
  struct Part {
    TableId table;
    Edit edit;
  };

  std::vector<Part> parts;
  std::int64_t rows = 0;
};

/// A graph's one queue of input, bounded by rows. Any thread may push; the graph cuts.
class InputQueue {
public:
  enum class IfFull : std::uint8_t { Wait, Refuse, Exceed };
  enum class Result : std::uint8_t { Queued, Full, Closed };

  explicit InputQueue(std::int64_t most_rows);
  InputQueue(const InputQueue&) = delete;
  InputQueue& operator=(const InputQueue&) = delete;
  ~InputQueue();

  Result push(Input input, IfFull if_full);
  /// Takes all that was pushed before the call, and lets waiting writers go on.
  void cut(const std::function<void(Input&)>& take);
  /// Drops what waits, and refuses more.
  void close();

  [[nodiscard]] bool empty() const { return inputs_ == 0; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }

private:
  struct Items;

  bool reserve(std::int64_t rows);

  std::int64_t most_rows_;
  std::unique_ptr<Items> items_;
  std::atomic<std::int64_t> rows_ = 0;
  /// Counted before the push, so that a cut reaches every input whose push has returned.
  std::atomic<std::int64_t> inputs_ = 0;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::condition_variable drained_;
};

} // namespace tickgraph
