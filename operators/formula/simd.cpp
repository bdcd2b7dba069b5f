#include "operators/formula/simd.hpp"

#include "base/bits.hpp"
#include "storage/cells.hpp"

#include <cmath>
#include <limits>
#include <type_traits>

// Highway compiles the rest of this file once for each target. Loops that produce cells are left to
// the compiler to vectorize; those that read or write bitmaps use Highway's masks.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "operators/formula/simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tickgraph::formula::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// No vector is longer than a word of a bitmap.
template <class T> using Tag = hn::CappedTag<T, 64>;

template <class T> struct Many {
  const T* cells;
  T operator[](std::size_t row) const { return cells[row]; }
  [[nodiscard]] auto load(std::size_t row) const { return hn::LoadU(Tag<T>(), cells + row); }
};

template <class T> struct One {
  T cell;
  T operator[](std::size_t /*row*/) const { return cell; }
  [[nodiscard]] auto load(std::size_t /*row*/) const { return hn::Set(Tag<T>(), cell); }
};

template <class T, class Visit>
auto visit_shapes(const Chunk& left, const Chunk& right, const Visit& visit) {
  const Many<T> a{left.cells<T>().data()};
  const Many<T> b{right.cells<T>().data()};
  if (left.size() == right.size()) {
    return visit(a, b);
  }
  return left.size() == 1 ? visit(One<T>{a[0]}, b) : visit(a, One<T>{b[0]});
}

/// As `visit_cell`, without the types that are widened before use.
template <class Visit> auto visit_wide_cell(Type type, const Visit& visit) {
  if (type.is_floating()) {
    return type == Type::Double ? visit(double{}) : visit(float{});
  }
  return type.width() == 8 ? visit(std::int64_t{}) : visit(std::int32_t{});
}

template <class T, class Compute> void fill(std::span<T> result, Compute compute) {
  T* HWY_RESTRICT cells = result.data();
  for (std::size_t row = 0; row < result.size(); ++row) {
    cells[row] = compute(row);
  }
}

template <class T, class A, class B>
void apply_floating(Binary operation, A a, B b, std::span<T> result) {
  switch (operation) {
  case Binary::Add:
    return fill(result, [=](std::size_t row) { return a[row] + b[row]; });
  case Binary::Subtract:
    return fill(result, [=](std::size_t row) { return a[row] - b[row]; });
  case Binary::Multiply:
    return fill(result, [=](std::size_t row) { return a[row] * b[row]; });
  default:
    return fill(result, [=](std::size_t row) { return a[row] / b[row]; });
  }
}

/// Computes with wrapping, and gathers the evidence of overflow with no branch.
template <class T, class A, class B>
bool apply_integer(Binary operation, A a, B b, std::span<T> result) {
  using Bits = std::make_unsigned_t<T>;
  constexpr int sign_bit = std::numeric_limits<T>::digits;
  T signs = 0;
  Bits left_sizes = 0;
  Bits right_sizes = 0;
  switch (operation) {
  case Binary::Add:
    fill(result, [=, &signs](std::size_t row) {
      const auto sum = static_cast<T>(static_cast<Bits>(a[row]) + static_cast<Bits>(b[row]));
      signs |= (a[row] ^ sum) & (b[row] ^ sum);
      return sum;
    });
    return signs < 0;
  case Binary::Subtract:
    fill(result, [=, &signs](std::size_t row) {
      const auto rest = static_cast<T>(static_cast<Bits>(a[row]) - static_cast<Bits>(b[row]));
      signs |= (a[row] ^ b[row]) & (a[row] ^ rest);
      return rest;
    });
    return signs < 0;
  case Binary::Multiply:
    fill(result, [=, &left_sizes, &right_sizes](std::size_t row) {
      left_sizes |= static_cast<Bits>(a[row] ^ (a[row] >> sign_bit));
      right_sizes |= static_cast<Bits>(b[row] ^ (b[row] >> sign_bit));
      return static_cast<T>(static_cast<Bits>(a[row]) * static_cast<Bits>(b[row]));
    });
    return std::bit_width(left_sizes) + std::bit_width(right_sizes) >= sign_bit;
  case Binary::And:
    fill(result, [=](std::size_t row) { return a[row] & b[row]; });
    return false;
  case Binary::Or:
    fill(result, [=](std::size_t row) { return a[row] | b[row]; });
    return false;
  default:
    fill(result, [=](std::size_t row) { return a[row] ^ b[row]; });
    return false;
  }
}

/// NaN wins.
template <class T, class A, class B> void apply_extreme(bool least, A a, B b, std::span<T> result) {
  fill(result, [=](std::size_t row) {
    const T left = a[row];
    const T right = b[row];
    // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN that integers allow too
    return (least ? right < left : left < right) || right != right ? right : left;
  });
}

bool apply_binary(Binary operation, const Chunk& left, const Chunk& right, Chunk& result) {
  return visit_wide_cell(result.type(), [&]<class T>(T) {
    return visit_shapes<T>(left, right, [&](auto a, auto b) {
      if (operation == Binary::Min || operation == Binary::Max) {
        apply_extreme(operation == Binary::Min, a, b, result.mutable_cells<T>());
      } else if constexpr (std::is_floating_point_v<T>) {
        apply_floating(operation, a, b, result.mutable_cells<T>());
      } else {
        return apply_integer(operation, a, b, result.mutable_cells<T>());
      }
      return false;
    });
  });
}

void apply_unary(Unary operation, const Chunk& values, Chunk& result) {
  const double* from = values.cells<double>().data();
  const auto to = result.mutable_cells<double>();
  switch (operation) {
  case Unary::Abs:
    return fill(to, [=](std::size_t row) { return std::fabs(from[row]); });
  case Unary::Sqrt:
    return fill(to, [=](std::size_t row) { return std::sqrt(from[row]); });
  case Unary::Floor:
    return fill(to, [=](std::size_t row) { return std::floor(from[row]); });
  case Unary::Ceil:
    return fill(to, [=](std::size_t row) { return std::ceil(from[row]); });
  case Unary::Rint:
    return fill(to, [=](std::size_t row) { return std::nearbyint(from[row]); });
  }
}

template <class From, class To> bool convert_cells(const From* from, std::span<To> to) {
  using Flag = hwy::MakeSigned<From>;
  Flag misfits = 0;
  fill(to, [&](std::size_t row) {
    const From cell = from[row];
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      // A number just below the least one truncates to it, so that is what a misfit becomes.
      constexpr auto least = static_cast<From>(std::numeric_limits<To>::min());
      const bool fits = (cell >= least) & (cell < -least);
      misfits |= static_cast<Flag>(!fits);
      return static_cast<To>(fits ? cell : least);
    } else {
      if constexpr (std::is_integral_v<To>) {
        misfits |= static_cast<Flag>(static_cast<To>(cell) != cell);
      }
      return static_cast<To>(cell);
    }
  });
  return misfits != 0;
}

bool convert(const Chunk& values, Chunk& result) {
  return visit_cell(values.type(), [&]<class From>(From) {
    return visit_cell(result.type(), [&]<class To>(To) {
      return convert_cells(values.cells<From>().data(), result.mutable_cells<To>());
    });
  });
}

template <Relation relation, class T, class V> auto lanes_where(V a, V b) {
  if constexpr (relation == Relation::Equal) {
    return hn::Eq(a, b);
  } else if constexpr (relation == Relation::Less) {
    return hn::Lt(a, b);
  } else if constexpr (std::is_floating_point_v<T>) {
    return hn::Le(a, b);
  } else {
    return hn::Not(hn::Lt(b, a));
  }
}

template <Relation relation, class T, class A, class B>
void compare_cells(A a, B b, std::size_t count, std::uint64_t* holds) {
  const std::size_t lanes = hn::Lanes(Tag<T>());
  const std::size_t whole = count / 64 * 64;
  for (std::size_t first = 0; first < whole; first += 64) {
    std::uint64_t word = 0;
    for (std::size_t lane = 0; lane < 64; lane += lanes) {
      std::uint64_t bits = 0;
      hn::StoreMaskBits(Tag<T>(),
                        lanes_where<relation, T>(a.load(first + lane), b.load(first + lane)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      word |= bits << lane;
    }
    holds[first / 64] = word;
  }
  if (whole < count) {
    std::uint64_t word = 0;
    for (std::size_t row = count; row-- > whole;) {
      const bool less = relation != Relation::Equal && a[row] < b[row];
      const bool equal = relation != Relation::Less && a[row] == b[row];
      word = word << 1 | static_cast<std::uint64_t>(less | equal);
    }
    holds[whole / 64] = word;
  }
}

void compare(Relation relation, const Chunk& left, const Chunk& right, std::uint64_t* holds) {
  const std::size_t count = std::max(left.size(), right.size());
  visit_wide_cell(left.type(), [&]<class T>(T) {
    visit_shapes<T>(left, right, [&](auto a, auto b) {
      switch (relation) {
      case Relation::Equal:
        return compare_cells<Relation::Equal, T>(a, b, count, holds);
      case Relation::Less:
        return compare_cells<Relation::Less, T>(a, b, count, holds);
      case Relation::LessOrEqual:
        return compare_cells<Relation::LessOrEqual, T>(a, b, count, holds);
      }
    });
  });
}

template <class T, class A, class B>
void select_cells(const std::uint64_t* chosen, A a, B b, std::span<T> result) {
  const std::size_t lanes = hn::Lanes(Tag<T>());
  std::size_t row = 0;
  for (; row + lanes <= result.size(); row += lanes) {
    const std::uint64_t bits = chosen[row / 64] >> (row % 64);
    const auto mask = hn::LoadMaskBits(Tag<T>(), reinterpret_cast<const std::uint8_t*>(&bits));
    hn::StoreU(hn::IfThenElse(mask, a.load(row), b.load(row)), Tag<T>(), result.data() + row);
  }
  for (; row < result.size(); ++row) {
    result[row] = test_bit(chosen, row) ? a[row] : b[row];
  }
}

void select(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear,
            Chunk& result) {
  visit_width(result.type(), [&]<class T>(T) {
    const auto run = [&](auto a, auto b) { select_cells(chosen, a, b, result.mutable_cells<T>()); };
    if (if_set.size() == 1 && if_clear.size() == 1) {
      run(One<T>{if_set.cells<T>()[0]}, One<T>{if_clear.cells<T>()[0]});
    } else {
      visit_shapes<T>(if_set, if_clear, run);
    }
  });
}

void find_bytes(std::span<const std::uint8_t> bytes, std::uint8_t wanted, std::uint64_t* found) {
  compare_cells<Relation::Equal, std::uint8_t>(Many<std::uint8_t>{bytes.data()},
                                               One<std::uint8_t>{wanted}, bytes.size(), found);
}

void bits_to_bytes(const std::uint64_t* bits, std::span<std::uint8_t> bytes) {
  select_cells(bits, One<std::uint8_t>{1}, One<std::uint8_t>{0}, bytes);
}

} // namespace tickgraph::formula::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickgraph::formula::simd {

HWY_EXPORT(apply_binary);
HWY_EXPORT(apply_unary);
HWY_EXPORT(convert);
HWY_EXPORT(compare);
HWY_EXPORT(select);
HWY_EXPORT(find_bytes);
HWY_EXPORT(bits_to_bytes);

bool apply(Binary operation, const Chunk& left, const Chunk& right, Chunk& result) {
  return HWY_DYNAMIC_DISPATCH(apply_binary)(operation, left, right, result);
}

void apply(Unary operation, const Chunk& values, Chunk& result) {
  HWY_DYNAMIC_DISPATCH(apply_unary)(operation, values, result);
}

bool convert(const Chunk& values, Chunk& result) {
  return HWY_DYNAMIC_DISPATCH(convert)(values, result);
}

void compare(Relation relation, const Chunk& left, const Chunk& right, std::uint64_t* holds) {
  HWY_DYNAMIC_DISPATCH(compare)(relation, left, right, holds);
}

void select(const std::uint64_t* chosen, const Chunk& if_set, const Chunk& if_clear,
            Chunk& result) {
  HWY_DYNAMIC_DISPATCH(select)(chosen, if_set, if_clear, result);
}

void find_bytes(std::span<const std::uint8_t> bytes, std::uint8_t wanted, std::uint64_t* found) {
  HWY_DYNAMIC_DISPATCH(find_bytes)(bytes, wanted, found);
}

void bits_to_bytes(const std::uint64_t* bits, std::span<std::uint8_t> bytes) {
  HWY_DYNAMIC_DISPATCH(bits_to_bytes)(bits, bytes);
}

} // namespace tickgraph::formula::simd
#endif
