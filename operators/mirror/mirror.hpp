#pragma once

#include "operators/mirror/channel.hpp"
#include "operators/operator.hpp"

namespace tickgraph {

/// What an outbox must know of the graphs.
struct OutboxTiming {
  /// What the receiver's clock shows now.
  std::function<Instant()> receivers_time;
  /// Why the outbox is ending, unless the receiver need not hear of it.
  std::function<std::optional<Error>()> reason_to_end;
  /// Whether the table's present rows are the receiver's first, or arrive as a change.
  bool starts_receiver;
};

/// A leaf that sends the changes of its parent, `table`, into the channel.
OperatorPtr make_outbox(const EnvironmentPtr& environment, TablePtr table,
                        std::shared_ptr<Channel> channel, OutboxTiming timing);
/// A source that repeats them. `growth` is blink if the sender's is, and promises no more than it.
OperatorPtr make_inbox(const EnvironmentPtr& environment, const Schema& schema, Growth growth,
                       bool has_dense_keys, std::shared_ptr<Channel> channel);

} // namespace tickgraph
