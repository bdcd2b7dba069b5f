#include "base/errors.hpp"
#include "operators/source/sources.hpp"
#include "runtime/engine.hpp"

namespace tickgraph {
namespace {

template <class Make> Batch checked(const Table& table, Make make) {
  try {
    return make();
  } catch (const Error& error) {
    throw with_context(table.handle()->node->label(), error);
  }
}

void check_has_keys(const Table& table, const Schema& keys) {
  if (keys.size() == 0) {
    fail(ErrorKind::InvalidArgument, "{} has no key columns, so it cannot remove rows",
         table.handle()->node->label());
  }
}

} // namespace

Transaction& Transaction::add(const Writer& writer, const Batch& batch) {
  const Table& table = writer.table();
  writes_.push_back(
      {table.handle(), checked(table, [&] { return conform(batch, table.schema()); }), false});
  return *this;
}

Transaction& Transaction::add(const Writer& writer, const std::vector<Row>& rows) {
  const Table& table = writer.table();
  writes_.push_back(
      {table.handle(), checked(table, [&] { return Batch(table.schema(), rows); }), false});
  return *this;
}

Transaction& Transaction::remove(const InputTable& table, const Batch& keys) {
  check_has_keys(table.table(), table.keys_);
  writes_.push_back({table.table().handle(),
                     checked(table.table(), [&] { return conform(keys, table.keys_, true); }),
                     true});
  return *this;
}

void Transaction::commit() { push(true); }

bool Transaction::try_commit() { return push(false); }

bool Transaction::push(bool waits) {
  Input input;
  input.parts.reserve(writes_.size());
  for (const Write& write : writes_) {
    const Node& node = *write.table->node;
    node.check_usable();
    if (node.graph != writes_[0].table->node->graph) {
      (void)graph_of(std::array{writes_[0].table, write.table}); // Throws, naming both graphs.
    }
    if (write.rows.size() > 0) {
      input.rows += static_cast<std::int64_t>(write.rows.size());
      Input::Part& part = input.parts.emplace_back();
      part.table = node.id;
      if (write.removes) {
        part.edit.emplace<edit::Remove>().keys = write.rows;
      } else {
        part.edit.emplace<edit::Add>().rows = write.rows;
      }
    }
  }
  const auto if_full = waits ? InputQueue::IfFull::Wait : InputQueue::IfFull::Refuse;
  if (input.rows > 0 && !writes_[0].table->node->graph->push(std::move(input), if_full)) {
    return false;
  }
  writes_.clear();
  return true;
}

void Writer::add(const Batch& batch) const { Transaction().add(*this, batch).commit(); }

void Writer::add(const std::vector<Row>& rows) const { Transaction().add(*this, rows).commit(); }

bool Writer::try_add(const Batch& batch) const {
  return Transaction().add(*this, batch).try_commit();
}

void Writer::fail(const std::string& message) const {
  const Node& node = *table_.handle()->node;
  node.check_usable();
  Input input;
  input.parts.resize(1);
  input.parts[0].table = node.id;
  input.parts[0].edit.emplace<edit::Fail>().message = message;
  node.graph->push(std::move(input), InputQueue::IfFull::Exceed);
}

void InputTable::remove(const Batch& keys) const { Transaction().remove(*this, keys).commit(); }

void InputTable::remove(const std::vector<Row>& keys) const {
  check_has_keys(table(), keys_);
  remove(checked(table(), [&] { return Batch(keys_, keys); }));
}

} // namespace tickgraph
