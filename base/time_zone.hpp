#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tickgraph {

/// A zone's offsets from UTC. Times are seconds since the epoch, on UTC's clock or on the zone's.
/// Copies share the rules, and any thread may use them.
class TimeZone {
public:
  /// The offset that holds from `begin` until before `end`.
  struct Span {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::int64_t offset = 0;
  };

  /// An IANA name, an alias such as `ET`, `Z`, or an offset such as `+05:30` or `UTC-4`.
  static std::optional<TimeZone> find(std::string_view name);
  /// As `find`, but throws `ErrorKind::InvalidArgument`.
  static TimeZone parse(std::string_view name);

  [[nodiscard]] Span span_at(std::int64_t utc_seconds) const;
  /// A local time that was skipped or repeated is read with the offset before the change.
  [[nodiscard]] std::int64_t to_utc(std::int64_t local_seconds) const;

private:
  struct Rules;
  TimeZone(std::shared_ptr<const Rules> rules, std::int64_t offset)
      : rules_(std::move(rules)), offset_(offset) {}

  std::shared_ptr<const Rules> rules_; ///< None for a fixed offset.
  std::int64_t offset_;
};

} // namespace tickgraph
