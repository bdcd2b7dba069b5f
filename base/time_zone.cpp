#include "base/time_zone.hpp"

#include "base/errors.hpp"
#include "base/time_fields.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <mutex>
#include <vector>

namespace tickgraph {
namespace {

constexpr std::int64_t earliest = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t latest = std::numeric_limits<std::int64_t>::max();

constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"ET", "America/New_York"},     {"EST", "America/New_York"},    {"EDT", "America/New_York"},
    {"NY", "America/New_York"},     {"CT", "America/Chicago"},      {"CST", "America/Chicago"},
    {"CDT", "America/Chicago"},     {"MN", "America/Chicago"},      {"MT", "America/Denver"},
    {"MST", "America/Denver"},      {"MDT", "America/Denver"},      {"PT", "America/Los_Angeles"},
    {"PST", "America/Los_Angeles"}, {"PDT", "America/Los_Angeles"}, {"AT", "America/Halifax"},
    {"NF", "America/St_Johns"},     {"AL", "America/Anchorage"},    {"HI", "Pacific/Honolulu"},
    {"BT", "America/Sao_Paulo"},    {"LON", "Europe/London"},       {"CE", "Europe/Berlin"},
    {"CH", "Europe/Zurich"},        {"NL", "Europe/Amsterdam"},     {"MOS", "Europe/Moscow"},
    {"IN", "Asia/Kolkata"},         {"SG", "Asia/Singapore"},       {"HK", "Asia/Hong_Kong"},
    {"SHG", "Asia/Shanghai"},       {"TW", "Asia/Taipei"},          {"KR", "Asia/Seoul"},
    {"JP", "Asia/Tokyo"},           {"SYD", "Australia/Sydney"}};

std::optional<std::int64_t> fixed_offset(std::string_view name) {
  TimeScanner scanner(name);
  if ((scanner.take("Z") || scanner.take("UTC") || scanner.take("GMT")) && scanner.is_done()) {
    return 0;
  }
  scanner.require(scanner.rest().starts_with('+') || scanner.rest().starts_with('-'));
  const int sign = scanner.sign();
  std::int64_t minutes = 60 * scanner.field(19, 1);
  if (scanner.take(":") || scanner.at_digit()) {
    minutes += scanner.field(60);
  }
  return scanner.is_done() ? std::optional(sign * minutes * 60) : std::nullopt;
}

/// cctz would open any path, so only what looks like an IANA name may reach it.
bool is_zone_name(std::string_view name) {
  return !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '/' || letter == '_' || letter == '-' ||
                  letter == '+';
         });
}

/// Every offset in the range of instants, so that a kernel can keep the span that it is in.
std::vector<TimeZone::Span> spans_of(const cctz::time_zone& zone) {
  constexpr cctz::seconds reach(latest / nanos_per_second + 1);
  cctz::time_point<cctz::seconds> at(-reach);
  std::vector<TimeZone::Span> spans{{earliest, latest, zone.lookup(at).offset}};
  cctz::time_zone::civil_transition change;
  while (at.time_since_epoch() < reach && zone.next_transition(at, &change)) {
    at = zone.lookup(change.to).trans;
    spans.back().end = at.time_since_epoch().count();
    spans.push_back({spans.back().end, latest, zone.lookup(at).offset});
  }
  return spans;
}

} // namespace

struct TimeZone::Rules {
  cctz::time_zone zone;
  std::vector<Span> spans;
};

std::optional<TimeZone> TimeZone::find(std::string_view name) {
  if (const auto offset = fixed_offset(name)) {
    return TimeZone(nullptr, *offset);
  }
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Rules>, std::less<>> loaded;
  const std::scoped_lock lock(mutex);
  auto found = loaded.find(name);
  if (found == loaded.end()) {
    const auto* alias = std::ranges::find(aliases, name, [](const auto& one) { return one.first; });
    const std::string id(alias != std::end(aliases) ? alias->second : name);
    cctz::time_zone zone;
    if (!is_zone_name(id) || !cctz::load_time_zone(id, &zone)) {
      return std::nullopt;
    }
    found = loaded.emplace(name, std::make_shared<Rules>(Rules{zone, spans_of(zone)})).first;
  }
  return TimeZone(found->second, 0);
}

TimeZone TimeZone::parse(std::string_view name) {
  if (auto zone = find(name)) {
    return *std::move(zone);
  }
  fail(ErrorKind::InvalidArgument,
       "unknown time zone '{}'; write a name such as America/New_York, an alias such as ET or UTC, "
       "or an offset such as +05:30",
       name);
}

TimeZone::Span TimeZone::span_at(std::int64_t utc_seconds) const {
  if (!rules_) {
    return {earliest, latest, offset_};
  }
  return *(std::ranges::upper_bound(rules_->spans, utc_seconds, {}, &Span::begin) - 1);
}

std::int64_t TimeZone::to_utc(std::int64_t local_seconds) const {
  if (!rules_) {
    return local_seconds - offset_;
  }
  return rules_->zone.lookup(cctz::civil_second() + local_seconds).pre.time_since_epoch().count();
}

} // namespace tickgraph
