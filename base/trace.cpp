#include "base/trace.hpp"

#include "base/errors.hpp"
#include "base/json_text.hpp"
#include "base/lock_free.hpp"

#include <boost/lockfree/queue.hpp>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <condition_variable>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>

namespace tickgraph {
namespace {

constexpr std::int64_t most_waiting = 8192;
constexpr auto writing_interval = std::chrono::milliseconds(200);

class Formatter {
public:
  void start(const Settings& settings) {
    std::string fields;
    for (const Settings::Entry& entry : settings.list()) {
      if (entry.value != "default") {
        fields += (fields.empty() ? "" : ",") + json_string(entry.name) + ":" +
                  (entry.value == "unlimited" ? json_string(entry.value) : entry.value);
      }
    }
    line(R"({{"event":"start","version":{},"settings":{{{}}}}})", trace::format_version, fields);
  }

  void operator()(const trace::Table& table) {
    line(R"({{"event":"table","table":{},"name":{},"graph":{},"op":{{{}:{}}},"parents":[{}]}})",
         table.id, json_string(table.name), table.graph.empty() ? "null" : json_string(table.graph),
         json_string(table.operation), table.arguments_json, join(table.parents));
  }

  void operator()(const trace::Cycle& cycle) {
    const std::string graph = json_string(cycle.graph);
    line(FMT_COMPILE(
             R"({{"event":"cycle","graph":{},"step":{},"time":"{}","start_ns":{},"late_ns":{},)"
             R"("duration_ns":{},"target_ns":{},"queued_rows":{}}})"),
         graph, cycle.step, to_string(cycle.time), nanos(cycle.start - origin_), cycle.late.count(),
         nanos(cycle.end - cycle.start), cycle.target.count(), cycle.queued_rows);
    for (const trace::Run& run : cycle.runs) {
      line(
          FMT_COMPILE(
              R"({{"event":"{}","graph":{},"step":{},"table":{},"thread":{},"start_ns":{},"wait_ns":{},)"
              R"("run_ns":{},"added":{},"removed":{},"modified":{},"bytes":{}}})"),
          run.is_listener ? "listener" : "node", graph, cycle.step, run.table, run.thread,
          nanos(run.start - origin_), nanos(run.start - run.ready), nanos(run.end - run.start),
          run.added, run.removed, run.modified, run.bytes);
    }
  }

  void operator()(const trace::Between& between) {
    line(R"({{"event":"between","graph":{},"what":{},"table":{},"start_ns":{},"run_ns":{}}})",
         json_string(between.graph), json_string(between.what),
         between.table != 0 ? std::to_string(between.table) : "null",
         nanos(between.start - origin_), nanos(between.end - between.start));
  }

  void operator()(const trace::Dropped& dropped) {
    line(R"({{"event":"dropped","graph":{},"first_step":{},"last_step":{},"records":{}}})",
         json_string(dropped.graph), dropped.first_step, dropped.last_step, dropped.records);
  }

  void operator()(const trace::Window& window) {
    std::string pools;
    for (const auto& [name, pool] : window.pools) {
      pools +=
          fmt::format(R"({}{}:{{"capacity":{},"held":{},"borrows":{},"misses":{},"discards":{}}})",
                      pools.empty() ? "" : ",", json_string(name), pool.capacity, pool.held,
                      pool.borrows, pool.misses, pool.discards);
    }
    line(R"({{"event":"window","length_ms":{},"pools":{{{}}}}})",
         std::chrono::duration<double, std::milli>(window.length).count(), pools);
  }

  void operator()(const trace::Pushdown& pushdown) {
    line(R"({{"event":"pushdown","table":{},"technique":{},"rows_in":{},"rows_out":{},)"
         R"("rows_to_test":{},"row_groups_read":{},"row_groups_skipped":{}}})",
         pushdown.table, json_string(pushdown.technique), pushdown.rows_in, pushdown.rows_out,
         pushdown.rows_to_test, pushdown.row_groups_read, pushdown.row_groups_skipped);
  }

  void operator()(const trace::Release& release) {
    line(R"({{"event":"release","table":{}}})", release.table);
  }

  void operator()(const trace::Failure& failure) {
    line(R"({{"event":"failure","table":{},"message":{}}})", failure.table,
         json_string(failure.message));
  }

  fmt::memory_buffer text;

private:
  static std::int64_t nanos(Duration duration) { return duration.count(); }

  static std::string join(const std::vector<TableId>& ids) {
    std::string joined;
    for (const TableId id : ids) {
      joined += (joined.empty() ? "" : ",") + std::to_string(id);
    }
    return joined;
  }

  template <class Format, class... Args> void line(const Format& format, const Args&... args) {
    if constexpr (std::is_array_v<Format>) {
      fmt::format_to(fmt::appender(text), fmt::runtime(format), args...);
    } else {
      fmt::format_to(fmt::appender(text), format, args...);
    }
    text.push_back('\n');
  }

  SteadyTime origin_ = steady_now();
};

} // namespace

class Tracer::Writer {
public:
  Writer(const std::filesystem::path& path, const Settings& settings) : path_(path), file_(path) {
    formatter_.start(settings);
    write_text();
    throw_if_failed();
    thread_ = std::thread([this] { run(); });
  }

  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  ~Writer() { close(); }

  void close() {
    if (thread_.joinable()) {
      {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
      }
      wanted_.notify_one();
      thread_.join();
    }
    catch_up();
  }

  void record(trace::Record record) {
    if (stopping_) {
      return;
    }
    const std::int64_t waiting = ++recorded_ - written_;
    queue_.push(new trace::Record(std::move(record)));
    if (waiting >= most_waiting) {
      catch_up();
    } else if (waiting == most_waiting / 4) {
      wanted_.notify_one();
    }
  }

  void flush() {
    catch_up();
    throw_if_failed();
  }

private:
  void run() {
    for (std::unique_lock lock(mutex_); !stopping_;
         wanted_.wait_for(lock, writing_interval, [this] {
           return stopping_ || recorded_ - written_ >= most_waiting / 4;
         })) {
      write_waiting();
    }
  }

  /// The caller writes what the writer has not, which also holds back a graph that outruns it.
  void catch_up() {
    const std::scoped_lock lock(mutex_);
    write_waiting();
  }

  void write_waiting() {
    for (std::int64_t left = recorded_ - written_; left > 0; --left, ++written_) {
      const std::unique_ptr<trace::Record> record(queue_.pop());
      if (!record) {
        break;
      }
      std::visit(formatter_, *record);
      if (formatter_.text.size() >= 1 << 16) {
        write_text();
      }
    }
    write_text();
  }

  void write_text() {
    file_.write(formatter_.text.data(), static_cast<std::streamsize>(formatter_.text.size()))
        .flush();
    formatter_.text.clear();
    if (!file_ && error_number_ == 0) {
      error_number_ = errno != 0 ? errno : EIO;
    }
  }

  void throw_if_failed() const {
    if (error_number_ != 0) {
      fail(ErrorKind::Output, "cannot write the trace to '{}': {}", path_.string(),
           std::generic_category().message(error_number_));
    }
  }

  std::filesystem::path path_;
  std::ofstream file_;
  Formatter formatter_;
  LockFree<boost::lockfree::queue<trace::Record*>> queue_;
  std::atomic<std::int64_t> recorded_ = 0;
  std::atomic<std::int64_t> written_ = 0;
  std::atomic<int> error_number_ = 0;
  std::mutex mutex_;
  std::condition_variable wanted_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

Tracer::Tracer(const std::filesystem::path& file, const Settings& settings)
    : writer_(std::make_unique<Writer>(file, settings)) {}

Tracer::~Tracer() = default;

void Tracer::record(trace::Record record) { writer_->record(std::move(record)); }

void Tracer::close() { writer_->close(); }

void Tracer::flush() { writer_->flush(); }

} // namespace tickgraph
