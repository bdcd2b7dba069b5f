#include "base/trace_writer.hpp"

#include "base/errors.hpp"

#include <charconv>
#include <utility>

namespace tickgraph {
namespace {

/// From here on a graph waits, or drops its `node` records; at twice as many, its cycles too.
constexpr std::int64_t most_waiting_lines = 1 << 16;
constexpr std::int64_t lines_worth_a_wake = most_waiting_lines / 4;
constexpr auto writing_interval = std::chrono::milliseconds(200);
constexpr std::size_t bytes_per_write = 1 << 16;

std::int64_t lines_of(const trace::Record& record) {
  const auto* cycle = std::get_if<trace::Cycle>(&record);
  return 1 + (cycle != nullptr ? std::ssize(cycle->runs) : 0);
}

std::filesystem::path name_of_part(const std::filesystem::path& first, std::int64_t part) {
  return part == 0 ? first
                   : std::filesystem::path(first).replace_extension(
                         fmt::format(".{}{}", part, first.extension().string()));
}

bool is_part_of(const std::filesystem::path& first, const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  const std::size_t number_at = std::min(first.stem().string().size() + 1, name.size());
  std::int64_t part = 0;
  std::from_chars(name.data() + number_at, name.data() + name.size(), part);
  return file.filename() == name_of_part(first, std::max<std::int64_t>(part, 0)).filename();
}

/// An earlier trace may have had more parts, which would pass for this one's.
void remove_old_parts(const std::filesystem::path& first) {
  std::vector<std::filesystem::path> parts;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(absolute(first).parent_path(), ignored)) {
    if (!is_part_of(first, entry.path()) || !entry.is_regular_file(ignored)) {
      continue;
    }
    std::string head;
    std::getline(std::ifstream(entry.path()), head, ',');
    if (entry.file_size(ignored) > 0 && head != R"({"event":"start")") {
      fail(ErrorKind::Output, "cannot write the trace: it would replace {}, which is no trace",
           entry.path().string());
    }
    parts.push_back(entry.path());
  }
  for (const std::filesystem::path& part : parts) {
    if (part.filename() != first.filename()) {
      std::filesystem::remove(part, ignored);
    }
  }
}

} // namespace

void follow_live_tables(const trace::Record& record, std::map<TableId, trace::Table>& tables) {
  if (const auto* table = std::get_if<trace::Table>(&record);
      table != nullptr && !table->graph.empty()) {
    tables[table->id] = *table;
  } else if (const auto* release = std::get_if<trace::Release>(&record)) {
    tables.erase(release->table);
  }
}

TraceWriter::TraceWriter(TraceOptions options, const Settings& settings, SteadyTime origin)
    : options_(std::move(options)), settings_(settings), origin_(origin) {
  if (options_.rotate_bytes > 0) {
    remove_old_parts(options_.file);
  }
  thread_ = std::thread([this] { run(); });
  try {
    // The first record is the writer's own, and shows whether the file takes any.
    wait_until_written(++added_lines_);
    flush();
  } catch (...) {
    close();
    throw;
  }
}

TraceWriter::~TraceWriter() {
  close();
  while (const trace::Record* late = queue_.pop()) {
    delete late;
  }
}

void TraceWriter::add(trace::Record record, IfBehind if_behind) {
  if (is_closing_ || !make_room(record, if_behind)) {
    return;
  }
  const std::int64_t lines = lines_of(record);
  auto* const queued = new trace::Record(std::move(record));
  // Counted before the push, so that no record can pass for one that a flush waits for.
  const std::int64_t waiting = (added_lines_ += lines) - written_lines_;
  queue_.push(queued);
  if (waiting >= lines_worth_a_wake && waiting - lines < lines_worth_a_wake) {
    wait_until_written(0);
  }
}

bool TraceWriter::make_room(trace::Record& record, IfBehind if_behind) {
  auto* cycle = std::get_if<trace::Cycle>(&record);
  const auto* between = std::get_if<trace::Between>(&record);
  if (cycle == nullptr && between == nullptr) {
    const bool recurs = std::holds_alternative<trace::Pushdown>(record) ||
                        std::holds_alternative<trace::Window>(record);
    if (!recurs || added_lines_ - written_lines_ < 2 * most_waiting_lines) {
      return true;
    }
    // These name no graph. Only one on the wall clock can run this far ahead, and it is dropping.
    const std::scoped_lock lock(mutex_);
    if (!dropped_.empty()) {
      ++dropped_.begin()->second.records;
    }
    return dropped_.empty();
  }
  const Duration took =
      cycle != nullptr ? cycle->late + (cycle->end - cycle->start) : between->end - between->start;
  if (took < options_.slower_than) {
    return false;
  }
  const std::int64_t waiting = added_lines_ - written_lines_;
  if (waiting < most_waiting_lines) {
    return true;
  }
  if (if_behind == IfBehind::Wait) {
    wait_until_written(added_lines_ - most_waiting_lines / 2);
    return true;
  }
  const bool is_kept = waiting < 2 * most_waiting_lines;
  if (const std::int64_t lost = lines_of(record) - (is_kept ? 1 : 0); lost > 0) {
    cycle != nullptr ? note_dropped(cycle->graph, cycle->step, lost)
                     : note_dropped(between->graph, between->step, lost);
  }
  if (cycle != nullptr) {
    cycle->runs = std::vector<trace::Run>();
  }
  return is_kept;
}

void TraceWriter::note_dropped(const std::string& graph, std::int64_t step, std::int64_t records) {
  const std::scoped_lock lock(mutex_);
  trace::Dropped& dropped =
      dropped_.try_emplace(graph, trace::Dropped{graph, step, step, 0}).first->second;
  dropped.last_step = step;
  dropped.records += records;
}

void TraceWriter::wait_until_written(std::int64_t lines) {
  std::unique_lock lock(mutex_);
  is_wanted_ = true;
  wanted_.notify_one();
  progressed_.wait(lock, [&] { return written_lines_ >= lines || has_ended_; });
}

void TraceWriter::flush() {
  wait_until_written(added_lines_);
  const std::scoped_lock lock(mutex_);
  if (failure_) {
    throw Error(*failure_);
  }
}

void TraceWriter::close() {
  if (!is_closing_.exchange(true)) {
    wait_until_written(0);
    thread_.join();
  }
}

void TraceWriter::run() {
  std::unique_lock lock(mutex_);
  while (!has_ended_) {
    wanted_.wait_for(lock, writing_interval, [this] {
      return is_wanted_ || added_lines_ - written_lines_ >= lines_worth_a_wake;
    });
    is_wanted_ = false;
    const bool is_last = is_closing_;
    lock.unlock();
    write_waiting();
    lock.lock();
    has_ended_ = is_last;
    progressed_.notify_all();
  }
}

void TraceWriter::write_waiting() {
  const std::int64_t wanted = added_lines_;
  std::int64_t taken = written_lines_;
  if (taken == 0 && wanted > 0) {
    begin_part();
    ++taken;
  }
  std::unique_lock lock(mutex_);
  const std::map<std::string, trace::Dropped> dropped = std::exchange(dropped_, {});
  lock.unlock();
  while (taken < wanted) {
    const std::unique_ptr<trace::Record> record(queue_.pop());
    if (!record) {
      break;
    }
    write(*record);
    taken += lines_of(*record);
  }
  for (const auto& [graph, range] : dropped) {
    write(range);
  }
  write_text();
  written_lines_ = taken;
}

void TraceWriter::write(const trace::Record& record) {
  // A part holds at least one record after its tables, however small the limit.
  if (options_.rotate_bytes > 0 && bytes_in_part_ + text_.size() >= options_.rotate_bytes &&
      !std::holds_alternative<trace::Table>(record) &&
      !std::holds_alternative<trace::Release>(record)) {
    write_text();
    begin_part();
  }
  follow_live_tables(record, live_tables_);
  trace::format(record, origin_, text_);
  if (text_.size() >= bytes_per_write) {
    write_text();
  }
}

void TraceWriter::begin_part() {
  if (!options_.file.empty()) {
    path_ = name_of_part(options_.file, parts_);
    file_ = std::ofstream(path_, std::ios::binary);
  }
  bytes_in_part_ = 0;
  trace::format(trace::Start{&settings_, parts_++, options_.slower_than}, origin_, text_);
  for (const auto& [id, table] : live_tables_) {
    trace::format(table, origin_, text_);
  }
}

void TraceWriter::write_text() {
  try {
    if (!path_.empty() && !file_.write(text_.data(), std::ssize(text_)).flush()) {
      fail(ErrorKind::Output, "{}: {}", path_.string(), std::generic_category().message(errno));
    }
    if (options_.sink && !text_.empty()) {
      options_.sink(text_);
    }
  } catch (...) {
    const Error error(ErrorKind::Output, current_error().what());
    const std::scoped_lock lock(mutex_);
    failure_ = failure_.value_or(with_context("cannot write the trace", error));
  }
  bytes_in_part_ += text_.size();
  text_.clear();
}

} // namespace tickgraph
