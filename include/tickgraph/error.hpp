#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tickgraph {

enum class ErrorKind : std::uint8_t {
  InvalidArgument, ///< A call, a formula or a query that makes no sense as written.
  UnknownName,     ///< No such column, function, operation, argument or setting.
  TypeMismatch,    ///< A value or a column of a type that does not fit its use.
  Evaluation,      ///< A formula or an aggregation failed on the data, by overflow for example.
  BadInput,        ///< An input file or stream is missing, damaged or out of order.
  Output,          ///< A file could not be written.
  Liveness,        ///< A released table or scope was used.
  GraphConflict,   ///< Ticking tables of two graphs were used together.
  WouldDeadlock,   ///< The call would wait for something that the caller itself holds up.
  Stopped,         ///< The graph or the runtime has shut down.
  OutOfMemory,     ///< The runtime's memory limit, or the machine's, was reached.
  Host,            ///< The host's own code threw, or published a failure.
};

/// What every call throws. The message names the cause and quotes the caller's own text.
class Error : public std::runtime_error {
public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

private:
  ErrorKind kind_;
};

} // namespace tickgraph
