#pragma once

#include "operators/operator.hpp"

namespace tickgraph {

/// A source whose rows come in batches, after all earlier ones: static, append-only or blink.
///
/// A blink table never reuses a key. So it overwrites nothing and saves no previous values, and its
/// blocks are freed as the keys move past them.
class Appender : public Operator {
public:
  [[nodiscard]] Wake wake() const override { return wake_to_blink(); }

protected:
  Appender(const EnvironmentPtr& environment, const Schema& schema, Growth growth);

  /// Calls `append` with the rows of this step.
  virtual void produce(const Step& step) = 0;
  /// `batch` has the table's columns, in order.
  void append(const Batch& batch);

private:
  Delta step(const Step& step) final;

  RowKey first_new_key_ = 0;
  RowKey next_key_ = 0;
};

/// Writes a column's chunks under the keys of `rows`, which has as many.
void write_rows(ArrayColumn& to, const RowSet& rows, const Column& from, Cells cells);

/// Throws what a host published with `Writer::fail`, if the edit is that.
void throw_if_failure(const Edit& edit);

} // namespace tickgraph
