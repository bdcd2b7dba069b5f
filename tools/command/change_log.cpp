#include "tools/command/change_log.hpp"

#include "base/errors.hpp"
#include "tools/command/interrupt.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tickgraph {

ChangeLog::ChangeLog(const std::filesystem::path& path) : file_(path) {
  static_cast<void>(format_of(path));
}

void ChangeLog::follow(const Table& table, const WriteOptions& options) {
  std::vector<Field> fields = {{"CycleTime", Type::Instant}, {"ChangeKind", Type::String}};
  const Schema& own = table.schema();
  for (const Field& field : fields) {
    if (own.find(field.name)) {
      fail(ErrorKind::InvalidArgument, "a log adds the column '{}', so rename the table's",
           field.name);
    }
  }
  fields.insert(fields.end(), own.begin(), own.end());
  schema_ = fields;
  remove_if_killed(file_.create());
  sink_ = open_sink(file_, schema_, options);
  listener_ = table.listen(
      [this, is_blink = table.is_blink()](const Update& update) {
        if (!is_blink) {
          add(update, "removed", update.removed());
        }
        add(update, "modified_from", update.modified_previous());
        add(update, "modified_to", update.modified());
        add(update, "added", update.added());
      },
      {.on_error = [this](const Error& error) { failure_ = failure_.value_or(error); }});
}

void ChangeLog::use_sink(const std::function<void(BatchSink&)>& use) {
  if (!sink_) {
    throw Error(failure_.value());
  }
  try {
    use(*sink_);
  } catch (const Error& error) {
    failure_ = error;
    sink_.reset();
    throw;
  }
}

void ChangeLog::add(const Update& update, std::string_view kind, const Rows& rows) {
  constexpr std::size_t few_rows = 256;
  const Row stamp = {update.is_first() ? Value::null(Type::Instant) : Value(update.time()), kind};
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    const Batch part = rows.slice(first, block_rows).batch();
    std::vector<Column> columns;
    columns.reserve(schema_.size());
    for (const Value& value : stamp) {
      columns.emplace_back(schema_[columns.size()].name, value.type(),
                           std::vector{Chunk::repeat(value, part.size())});
    }
    columns.insert(columns.end(), part.columns().begin(), part.columns().end());
    const Batch stamped(std::move(columns));
    if (part.size() > few_rows) {
      write_gathered();
      use_sink([&](BatchSink& sink) { sink.write(stamped); });
    } else {
      std::ranges::move(stamped.rows(), std::back_inserter(gathered_));
    }
  }
  if (gathered_.size() >= block_rows) {
    write_gathered();
  }
}

void ChangeLog::write_gathered() {
  if (!gathered_.empty()) {
    use_sink([&](BatchSink& sink) { sink.write(Batch(schema_, std::exchange(gathered_, {}))); });
  }
}

void ChangeLog::publish() {
  if (format_of(path()) != FileFormat::Parquet) {
    commit();
  }
}

void ChangeLog::flush() {
  if (failure_) {
    throw Error(*failure_);
  }
  write_gathered();
}

void ChangeLog::close() {
  if (!is_whole_) {
    write_gathered();
    use_sink(&BatchSink::close);
    is_whole_ = true;
  }
}

void ChangeLog::commit() {
  if (!std::exchange(is_committed_, true)) {
    file_.commit();
  }
}

} // namespace tickgraph
