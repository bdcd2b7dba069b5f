#include "base/tracer.hpp"

#include "base/errors.hpp"
#include "base/trace_writer.hpp"

#include <utility>

namespace tickgraph {

void Tracer::switch_to(const TraceOptions& options) {
  if (options.rotate_bytes > 0 && options.file.empty()) {
    fail(ErrorKind::InvalidArgument, "a trace can rotate only if it has a file");
  }
  const std::scoped_lock switching(switching_);
  if (const auto old = take_writer()) {
    old->close();
    old->flush();
  }
  if (options.file.empty() && !options.sink) {
    return;
  }
  auto writer = std::make_shared<TraceWriter>(options, settings_, origin_);
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, table] : live_tables_) {
    writer->add(table, IfBehind::Wait);
  }
  writer_ = std::move(writer);
  is_on_ = true;
}

void Tracer::close() noexcept {
  if (const auto writer = take_writer()) {
    writer->close();
  }
}

std::shared_ptr<TraceWriter> Tracer::take_writer() {
  const std::scoped_lock lock(mutex_);
  is_on_ = false;
  return std::exchange(writer_, nullptr);
}

void Tracer::record(trace::Record record, IfBehind if_behind) {
  std::unique_lock lock(mutex_);
  follow_live_tables(record, live_tables_);
  const std::shared_ptr<TraceWriter> writer = writer_;
  lock.unlock();
  if (writer) {
    writer->add(std::move(record), if_behind);
  }
}

void Tracer::flush() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<TraceWriter> writer = writer_;
  lock.unlock();
  if (writer) {
    writer->flush();
  }
}

} // namespace tickgraph
