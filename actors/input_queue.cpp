#include "actors/input_queue.hpp"

#include "base/lock_free.hpp"

#include <boost/lockfree/queue.hpp>

namespace tickgraph {

struct InputQueue::Items : LockFree<boost::lockfree::queue<Input*>> {};

InputQueue::InputQueue(std::int64_t most_rows)
    : most_rows_(most_rows), items_(std::make_unique<Items>()) {}

InputQueue::~InputQueue() { close(); }

bool InputQueue::reserve(std::int64_t rows) {
  for (std::int64_t waiting = rows_; waiting < most_rows_;) {
    if (rows_.compare_exchange_weak(waiting, waiting + rows)) {
      return true;
    }
  }
  return false;
}

InputQueue::Result InputQueue::push(Input input, IfFull if_full) {
  auto item = std::make_unique<Input>(std::move(input));
  if (if_full == IfFull::Exceed) {
    rows_ += item->rows;
  } else if (!reserve(item->rows)) {
    if (if_full == IfFull::Refuse) {
      return closed_ ? Result::Closed : Result::Full;
    }
    std::unique_lock lock(mutex_);
    drained_.wait(lock, [&] { return closed_ || reserve(item->rows); });
  }
  if (closed_) {
    return Result::Closed;
  }
  ++inputs_;
  items_->push(item.release());
  return Result::Queued;
}

void InputQueue::cut(const std::function<void(Input&)>& take) {
  std::int64_t rows = 0;
  for (std::int64_t left = inputs_; left > 0; --left, --inputs_) {
    const std::unique_ptr<Input> input(items_->pop());
    if (!input) {
      break;
    }
    rows += input->rows;
    take(*input);
  }
  if (rows_.fetch_sub(rows) >= most_rows_) {
    const std::scoped_lock lock(mutex_);
    drained_.notify_all();
  }
}

void InputQueue::close() {
  {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    drained_.notify_all();
  }
  cut([](Input&) {});
}

} // namespace tickgraph
