#include "operators/source/appender.hpp"

#include "storage/all_keys.hpp"

#include <tickgraph/error.hpp>

namespace tickgraph {
namespace {

void write_column(ArrayColumn& to, RowKey first, const Column& from) {
  for (const Chunk& chunk : from.chunks()) {
    to.write(Keys::range(first, chunk.size()), chunk, Cells::Unused);
    first += static_cast<RowKey>(chunk.size());
  }
}

} // namespace

Appender::Appender(const EnvironmentPtr& environment, const Schema& schema, Growth growth)
    : Operator(environment) {
  const bool dense = growth != Growth::Blink;
  define({schema, add_columns(schema, dense), nullptr, growth, dense});
}

Delta Appender::step(const Step& step) {
  first_new_key_ = next_key_;
  produce(step);
  Delta out{
      .removed = table()->growth == Growth::Blink ? std::exchange(rows(), {}) : RowSet(),
      .added = RowSet::range(first_new_key_, static_cast<std::size_t>(next_key_ - first_new_key_))};
  rows().insert(out.added);
  return out;
}

void Appender::append(const Batch& batch) {
  if (table()->growth == Growth::Blink && next_key_ == first_new_key_ &&
      batch.size() >= block_rows) {
    // Starting on a block lets the columns adopt whole chunks.
    first_new_key_ = next_key_ = static_cast<RowKey>(
        divide_up(static_cast<std::size_t>(next_key_), block_rows) * block_rows);
  }
  executor().run_if(batch.size() >= parallel_rows, stored().size(), [&](std::size_t column) {
    write_column(*stored()[column], next_key_, batch.columns()[column]);
  });
  next_key_ += static_cast<RowKey>(batch.size());
}

void write_rows(ArrayColumn& to, const RowSet& rows, const Column& from, Cells cells) {
  const AllKeys all(rows);
  std::size_t done = 0;
  for (const Chunk& chunk : from.chunks()) {
    to.write(all.keys().slice(done, chunk.size()), chunk, cells);
    done += chunk.size();
  }
}

void throw_if_failure(const Edit& edit) {
  if (const auto* failure = std::get_if<edit::Fail>(&edit)) {
    throw Error(ErrorKind::Host, failure->message);
  }
}

} // namespace tickgraph
