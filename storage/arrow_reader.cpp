#include "storage/arrow_reader.hpp"

#include "base/bits.hpp"
#include "base/errors.hpp"
#include "base/time_fields.hpp"
#include "base/utf8.hpp"
#include "storage/cells.hpp"
#include "storage/interner.hpp"
#include "storage/packed_vector.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace tickgraph {
namespace {

/// Interning stops past this many entries, if most rows have brought a new one.
constexpr std::size_t most_interned_entries = std::size_t{1} << 21;

template <class T> const T* buffer_of(const ArrowArray& array, std::size_t index) {
  return static_cast<const T*>(array.buffers[index]);
}

template <class T> T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

bool bit_at(const std::uint8_t* bits, std::size_t index) {
  return (bits[index / 8] >> (index % 8) & 1) != 0;
}

/// Arrow's bitmaps need not end on a word, so their bytes are copied first.
void copy_nulls(const ArrowArray& array, std::size_t first, Chunk& chunk) {
  const auto* valid = array.null_count != 0 ? buffer_of<std::uint8_t>(array, 0) : nullptr;
  if (valid == nullptr || chunk.size() == 0) {
    return;
  }
  static_assert(std::endian::native == std::endian::little);
  const std::size_t bits = first % 8 + chunk.size();
  std::vector<std::uint64_t> words(words_for(bits) + 1, all_bits);
  std::memcpy(words.data(), valid + first / 8, divide_up(bits, 8));
  words[0] |= low_bits(first % 8);
  words[bits / 64] |= ~low_bits(bits % 64);
  if (std::ranges::any_of(words, [](std::uint64_t word) { return word != all_bits; })) {
    copy_bits(words.data(), first % 8, chunk.mutable_validity(), 0, chunk.size());
  }
}

/// `convert(array, index)` gives the cell of each value that is not null.
template <class Convert> ArrowReader converting(Type type, Convert convert) {
  return {type, [=](const ArrowArray& array) -> ArrowReader::Read {
            return [=, &array](std::size_t first, std::size_t count) {
              using Cell = decltype(convert(array, first));
              Chunk chunk(type, count);
              copy_nulls(array, first, chunk);
              const auto cells = chunk.mutable_cells<Cell>();
              const std::uint64_t* const valid = chunk.validity();
              for (std::size_t row = 0; row < count; ++row) {
                cells[row] =
                    valid == nullptr || test_bit(valid, row) ? convert(array, first + row) : Cell{};
              }
              return chunk;
            };
          }};
}

ArrowReader copying(Type type) {
  return {type,
          [=](const ArrowArray& array) -> ArrowReader::Read {
            return [=, &array](std::size_t first, std::size_t count) {
              Buffer cells(count * type.width());
              std::copy_n(buffer_of<char>(array, 1) + first * type.width(), count * type.width(),
                          cells.data<char>());
              Chunk chunk(type, count, std::move(cells), 0, {}, nullptr);
              copy_nulls(array, first, chunk);
              return chunk;
            };
          },
          true};
}

[[noreturn]] void refuse_size(std::size_t index, Int128 value, Type type) {
  throw BadArrowValue{index,
                      type == Type::Instant
                          ? "the time is outside the years 1678 to 2261, which an instant spans"
                          : fmt::format("{} is too large for a {}", value, type.name())};
}

/// Multiplies integers by `factor`.
template <class From, class To> ArrowReader scaling(Type type, std::int64_t factor = 1) {
  return converting(type, [=](const ArrowArray& array, std::size_t index) {
    const From value = buffer_of<From>(array, 1)[index];
    To cell{};
    if (__builtin_mul_overflow(value, factor, &cell)) {
      refuse_size(index, value, type);
    }
    return cell;
  });
}

float half_to_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024),
                          std::max(exponent, 1) - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
  }
  return bits >> 15 != 0 ? -size : size;
}

/// The unscaled integer of a decimal of `width` bytes.
Int128 decimal_at(const ArrowArray& array, std::size_t index, std::size_t width) {
  const char* bytes = buffer_of<char>(array, 1) + index * width;
  if (width <= 8) {
    return width == 4 ? load<std::int32_t>(bytes) : load<std::int64_t>(bytes);
  }
  const auto value = load<Int128>(bytes);
  if (width == 32 && load<Int128>(bytes + 16) != value >> 127) {
    throw BadArrowValue{index, "the decimal has more digits than a long or a double holds"};
  }
  return value;
}

/// Two decimals of up to 15 digits never share a double, and each prints as it was written.
double decimal_to_double(Int128 digits, int scale, std::size_t index) {
  constexpr std::int64_t limit = 1'000'000'000'000'000;
  while ((digits >= limit || digits <= -limit) && digits % 10 == 0) {
    digits /= 10;
    --scale;
  }
  const std::string text = fmt::format("{}e{}", static_cast<std::int64_t>(digits), -scale);
  double value = 0;
  if (digits >= limit || digits <= -limit ||
      std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    throw BadArrowValue{index, "the decimal has more than the 15 digits that a double holds"};
  }
  return value;
}

/// The numbers in a format such as "d:12,2".
std::vector<int> parameters_of(std::string_view format) {
  std::vector<int> numbers;
  const char* end = format.data() + format.size();
  for (const char* at = format.data() + format.find(':'); at != end;) {
    at = std::from_chars(at + 1, end, numbers.emplace_back()).ptr;
  }
  return numbers;
}

ArrowReader decimal_reader(const std::vector<int>& parameters) {
  const int scale = parameters.at(1);
  const std::size_t width = parameters.size() > 2 ? parameters[2] / 8 : 16;
  if (scale != 0) {
    return converting(Type::Double, [=](const ArrowArray& array, std::size_t index) {
      return decimal_to_double(decimal_at(array, index, width), scale, index);
    });
  }
  return converting(Type::Long, [=](const ArrowArray& array, std::size_t index) {
    const Int128 value = decimal_at(array, index, width);
    if (value != static_cast<std::int64_t>(value)) {
      throw BadArrowValue{index, "the decimal is too large for a long"};
    }
    return static_cast<std::int64_t>(value);
  });
}

/// Gives a column's entries their codes, in one dictionary for as long as that pays.
class Coder {
public:
  /// Has no nulls. `first` is the index of the first entry, for errors.
  Chunk code(Type type, std::span<const std::string_view> entries, std::size_t first) {
    if (interner_ && interner_->size() > most_interned_entries) {
      // A stream must not keep all the strings that it has ever had.
      const bool repeats = interner_->size() < std::exchange(rows_, 0) / 10 * 9;
      interner_ = repeats ? std::optional<Interner>(std::in_place) : std::nullopt;
      checked_ = 0;
    }
    rows_ += entries.size();
    const auto plain = interner_ ? nullptr : std::make_shared<Dictionary>();
    Chunk chunk(type, entries.size(), plain ? plain : interner_->dictionary());
    const auto codes = chunk.mutable_cells<std::uint32_t>();
    if (plain) {
      std::ranges::transform(entries, codes.begin(),
                             [&](auto text) { return plain->append(text); });
      checked_ = 0;
    } else {
      interner_->intern(entries, codes.data());
    }
    for (std::size_t row = 0; type == Type::String && row < codes.size(); ++row) {
      if (codes[row] >= checked_ && !is_utf8(entries[row])) {
        if (interner_) {
          interner_.emplace(); // Or the next batch would count the bad entry as checked.
        }
        checked_ = 0;
        throw BadArrowValue{first + row, "the text is not UTF-8"};
      }
    }
    checked_ = chunk.dictionary()->size();
    return chunk;
  }

private:
  std::optional<Interner> interner_{std::in_place};
  std::size_t rows_ = 0;
  /// The entries below this code are known to be UTF-8.
  std::uint32_t checked_ = 0;
};

/// `entry(array, index)` gives the bytes of each value that is not null.
template <class Entry> ArrowReader coding(Type type, Entry entry) {
  return {type, [=, coder = std::make_shared<Coder>()](const ArrowArray& array) {
            return ArrowReader::Read([=, &array](std::size_t first, std::size_t count) {
              Chunk nulls(Type::Bool, count);
              copy_nulls(array, first, nulls);
              std::vector<std::string_view> entries(count);
              for (std::size_t row = 0; row < count; ++row) {
                entries[row] = nulls.is_null(row) ? std::string_view() : entry(array, first + row);
              }
              Chunk chunk = coder->code(type, entries, first);
              chunk.add_nulls_of(nulls);
              return chunk;
            });
          }};
}

template <class Offset> std::string_view text_at(const ArrowArray& array, std::size_t index) {
  const Offset* offsets = buffer_of<Offset>(array, 1) + index;
  return {buffer_of<char>(array, 2) + offsets[0],
          static_cast<std::size_t>(offsets[1] - offsets[0])};
}

/// A view is a length and then up to 12 bytes, or else a prefix, a buffer's number and an offset.
std::string_view view_at(const ArrowArray& array, std::size_t index) {
  const char* view = buffer_of<char>(array, 1) + 16 * index;
  const auto length = load<std::uint32_t>(view);
  return {length <= 12 ? view + 4
                       : buffer_of<char>(array, 2 + load<std::uint32_t>(view + 8)) +
                             load<std::uint32_t>(view + 12),
          length};
}

std::int32_t char_at(const ArrowArray& array, std::size_t index) {
  const auto code_point = only_code_point(text_at<std::int32_t>(array, index));
  if (!code_point) {
    throw BadArrowValue{index, "the text is not one character"};
  }
  return static_cast<std::int32_t>(*code_point);
}

/// Metadata is a count of pairs, and then each key and value after its length.
bool is_marked_as_char(const char* metadata) {
  const std::int32_t pairs = metadata != nullptr ? load<std::int32_t>(metadata) : 0;
  for (std::size_t part = 0, at = 4; part < 2 * static_cast<std::size_t>(pairs); ++part) {
    const std::string_view text(metadata + at + 4, load<std::uint32_t>(metadata + at));
    if (part % 2 == 0 && text == arrow_char_key) {
      return true;
    }
    at += 4 + text.size();
  }
  return false;
}

/// Where the elements of a list begin, which is also where those of the one before end.
using ListStart = std::function<std::size_t(const ArrowArray&, std::size_t index)>;

template <class Offset> std::size_t offset_at(const ArrowArray& array, std::size_t index) {
  return static_cast<std::size_t>(buffer_of<Offset>(array, 1)[index]);
}

ArrowReader list_reader(const ArrowSchema& field, const ListStart& start_of) {
  const ArrowReader element = ArrowReader::of(*field.children[0]);
  const Type type = Type::vector_of(element.type);
  return {type, [=, coder = std::make_shared<Coder>()](const ArrowArray& array) {
            const ArrowArray& child = *array.children[0];
            return ArrowReader::Read([=, &array, &child, read = element.open(child)](
                                         std::size_t first, std::size_t count) {
              Chunk nulls(Type::Bool, count);
              copy_nulls(array, first, nulls);
              std::vector<std::string> packed(count);
              for (std::size_t row = 0; row < count; ++row) {
                const std::size_t start = start_of(array, first + row);
                const std::size_t size = start_of(array, first + row + 1) - start;
                try {
                  if (size > 0 && !nulls.is_null(row)) {
                    packed[row] = pack_vector(read(child.offset + start, size));
                  }
                } catch (const BadArrowValue& bad) {
                  throw BadArrowValue{first + row, bad.what()};
                }
              }
              const std::vector<std::string_view> entries(packed.begin(), packed.end());
              Chunk chunk = coder->code(type, entries, first);
              chunk.add_nulls_of(nulls);
              return chunk;
            });
          }};
}

ArrowReader plain_reader(const ArrowSchema& field);

ArrowReader dictionary_reader(const ArrowSchema& field) {
  const ArrowReader indices = plain_reader(field);
  ArrowSchema entry_field = *field.dictionary;
  entry_field.metadata = field.metadata;
  const ArrowReader entries = ArrowReader::of(entry_field);
  return {entries.type, [=](const ArrowArray& array) -> ArrowReader::Read {
            const ArrowArray& dictionary = *array.dictionary;
            Chunk values;
            try {
              values = entries.open(dictionary)(dictionary.offset, dictionary.length);
            } catch (const BadArrowValue& bad) {
              fail(ErrorKind::BadInput, "in its dictionary, {}", bad.what());
            }
            return [values, read = indices.open(array)](std::size_t first, std::size_t count) {
              const Chunk codes = read(first, count);
              std::vector<std::uint32_t> rows(count);
              visit_width(codes.type(), [&]<class T>(T) {
                for (std::size_t row = 0; row < count; ++row) {
                  const T code = codes.is_null(row) ? 0 : codes.cells<T>()[row];
                  if (code >= values.size() && !codes.is_null(row)) {
                    throw BadArrowValue{first + row, "the code is not in its dictionary"};
                  }
                  rows[row] = static_cast<std::uint32_t>(code);
                }
              });
              Chunk chunk = values.size() > 0 ? values.take(rows)
                                              : Chunk::repeat(Value::null(values.type()), count);
              chunk.add_nulls_of(codes);
              return chunk;
            };
          }};
}

/// For the formats of times, timestamps and durations, whose third letter is the unit.
ArrowReader time_reader(Type type, char unit) {
  if (unit == 'n') {
    return copying(type);
  }
  const std::int64_t nanos = unit == 's' ? nanos_per_second : unit == 'm' ? 1'000'000 : 1'000;
  return type == Type::TimeOfDay && unit != 'u' ? scaling<std::int32_t, std::int64_t>(type, nanos)
                                                : scaling<std::int64_t, std::int64_t>(type, nanos);
}

std::int32_t day_at(const ArrowArray& array, std::size_t index) {
  const std::int64_t day =
      floor_divide(buffer_of<std::int64_t>(array, 1)[index], 1000 * seconds_per_day);
  if (day != static_cast<std::int32_t>(day)) {
    throw BadArrowValue{index, "the date is out of range"};
  }
  return static_cast<std::int32_t>(day);
}

std::optional<ArrowReader> one_letter_reader(char format) {
  switch (format) {
  case 'n':
    return ArrowReader{Type::String, [](const ArrowArray&) -> ArrowReader::Read {
                         return [](std::size_t, std::size_t count) {
                           return Chunk::repeat(Value::null(Type::String), count);
                         };
                       }};
  case 'b':
    return converting(Type::Bool, [](const ArrowArray& array, std::size_t index) {
      return static_cast<std::int8_t>(bit_at(buffer_of<std::uint8_t>(array, 1), index));
    });
  case 'C':
    return scaling<std::uint8_t, std::int16_t>(Type::Short);
  case 'S':
    return scaling<std::uint16_t, std::int32_t>(Type::Int);
  case 'I':
    return scaling<std::uint32_t, std::int64_t>(Type::Long);
  case 'L':
    return scaling<std::uint64_t, std::int64_t>(Type::Long);
  case 'e':
    return converting(Type::Float, [](const ArrowArray& array, std::size_t index) {
      return half_to_float(buffer_of<std::uint16_t>(array, 1)[index]);
    });
  case 'u':
  case 'z':
    return coding(format == 'u' ? Type::String : Type::Bytes, text_at<std::int32_t>);
  case 'U':
  case 'Z':
    return coding(format == 'U' ? Type::String : Type::Bytes, text_at<std::int64_t>);
  default:
    const std::size_t number = std::string_view("csilfg").find(format);
    if (number == std::string_view::npos) {
      return std::nullopt;
    }
    return copying(static_cast<Type::Scalar>(Type::Byte + number));
  }
}

ArrowReader plain_reader(const ArrowSchema& field) {
  const std::string_view format = field.format;
  if (format == "u" && is_marked_as_char(field.metadata)) {
    return converting(Type::Char, char_at);
  }
  if (auto reader = format.size() == 1 ? one_letter_reader(format[0]) : std::nullopt) {
    return *reader;
  }
  if (format == "vu" || format == "vz") {
    return coding(format == "vu" ? Type::String : Type::Bytes, view_at);
  }
  if (format.starts_with("w:")) {
    const std::size_t width = parameters_of(format).at(0);
    return coding(Type::Bytes, [=](const ArrowArray& array, std::size_t index) {
      return std::string_view(buffer_of<char>(array, 1) + index * width, width);
    });
  }
  if (format.starts_with("d:")) {
    return decimal_reader(parameters_of(format));
  }
  if (format == "tdD" || format == "tdm") {
    return format == "tdD" ? copying(Type::Date) : converting(Type::Date, day_at);
  }
  for (const auto& [prefix, type] :
       {std::pair{"ts", Type::Instant}, {"tt", Type::TimeOfDay}, {"tD", Type::Duration}}) {
    if (format.starts_with(prefix)) {
      return time_reader(type, format.at(2));
    }
  }
  if (format == "+l" || format == "+L") {
    return list_reader(field, format == "+l" ? offset_at<std::int32_t> : offset_at<std::int64_t>);
  }
  if (format.starts_with("+w:")) {
    const std::size_t size = parameters_of(format).at(0);
    return list_reader(field, [=](const ArrowArray&, std::size_t index) { return index * size; });
  }
  fail(ErrorKind::TypeMismatch, "no column type holds {}",
       format == "+s"   ? "a struct"
       : format == "+m" ? "a map"
                        : fmt::format("the Arrow format '{}'", format));
}

} // namespace

ArrowReader ArrowReader::of(const ArrowSchema& field) {
  return field.dictionary != nullptr ? dictionary_reader(field) : plain_reader(field);
}

} // namespace tickgraph
