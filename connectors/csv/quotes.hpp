#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tickgraph::csv {

/// How a row is split into cells.
struct Syntax {
  char delimiter = ',';
  bool quoting = true;
};

/// Looks over the quotes in some whole lines, for what Arrow's parser would misread. That sees no
/// quote after a space, and joins to a cell whatever follows its closing quote, so it would take a
/// stray quote for one that encloses all the rows up to the next.
class Quotes {
public:
  Quotes(std::string_view lines, const Syntax& syntax);

  /// The lines without the spaces around quotes.
  [[nodiscard]] std::string_view unpadded() const { return paddings_.empty() ? lines_ : unpadded_; }
  /// The bytes of the lines that the first `bytes` of those stand for.
  [[nodiscard]] std::size_t with_padding(std::size_t bytes) const;

  /// Whether a cell goes on after its closing quote.
  [[nodiscard]] bool has_stray() const { return stray_.has_value(); }
  /// Throws if so. The lines begin on `line`.
  void refuse_stray(std::int64_t line) const;

private:
  struct Span {
    std::size_t begin;
    std::size_t end;
  };

  void drop(Span padding);

  std::string_view lines_;
  std::string unpadded_;
  std::vector<Span> paddings_;
  /// From the opening quote to the closing one.
  std::optional<Span> stray_;
};

[[noreturn]] void refuse_open_quote(std::int64_t line);

} // namespace tickgraph::csv
