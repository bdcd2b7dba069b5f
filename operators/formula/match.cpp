#include "operators/formula/conditions.hpp"
#include "operators/formula/literals.hpp"
#include "operators/formula/rowwise.hpp"
#include "operators/formula/text.hpp"
#include "storage/cells.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <cmath>

namespace tickgraph::formula {
namespace {

/// Up to this many vector comparisons are quicker than a look-up for each row.
constexpr std::size_t most_compared = 6;

bool is_nan(const Value& value) {
  return value.type().is_floating() && !value.is_null() && std::isnan(value.as_double());
}

/// The item as a value of `type`, or none if no such value equals it.
std::optional<Value> exactly_as(Type type, const Value& written) {
  const Value item = adapt_to(type, written);
  if (item.is_null() || item.type() == type) {
    return item.to(type);
  }
  if (!item.type().is_number() || !type.is_number()) {
    fail(ErrorKind::TypeMismatch, "the column is {}, so it cannot match the {} '{}'", type.name(),
         item.type().name(), item.to_string());
  }
  const bool truncates = item.type().is_floating() && std::fabs(item.as_double()) < 0x1p63;
  return visit_cell(type, [&]<class T>(T) {
    Value nearest;
    if constexpr (std::is_floating_point_v<T>) {
      nearest = static_cast<T>(item.as_double());
    } else if (truncates || item.type().is_integer()) {
      nearest =
          static_cast<T>(truncates ? static_cast<std::int64_t>(item.as_double()) : item.as_long());
    }
    return nearest == item ? std::optional(nearest) : std::nullopt;
  });
}

/// The same bits for numbers that match: the two zeros, and all NaNs.
template <class T> std::int64_t key_of(T cell) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(cell) ? -1 : std::bit_cast<std::int64_t>(cell + 0.0);
  } else {
    return cell;
  }
}

class ItemSet {
public:
  ItemSet(Chunk items, bool ignore_case) : items_(std::move(items)), ignore_case_(ignore_case) {
    for (std::size_t row = 0; row < items_.size(); ++row) {
      if (items_.is_null(row)) {
        has_null_ = true;
      } else if (items_.type().is_coded()) {
        texts_.insert(items_.text(row));
      } else {
        visit_cell(items_.type(),
                   [&]<class T>(T) { keys_.insert(key_of(items_.cells<T>()[row])); });
      }
    }
  }

  Chunk operator()(const KernelInput& input) const {
    if (items_.type().is_coded()) {
      return each_row(input, [&](std::optional<std::string_view> text, std::string& buffer) {
        if (!text) {
          return has_null_;
        }
        return texts_.contains(ignore_case_ ? change_case(*text, LetterCase::Folded, buffer)
                                            : *text);
      });
    }
    return visit_cell(items_.type(), [&]<class T>(T) {
      return each_row(input, [&](std::optional<T> cell) {
        return cell ? keys_.contains(key_of(*cell)) : has_null_;
      });
    });
  }

private:
  Chunk items_;
  boost::unordered_flat_set<std::int64_t> keys_;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> texts_;
  bool has_null_ = false;
  bool ignore_case_;
};

void add_item(std::vector<Value>& values, Type type, const Value& item, bool ignore_case) {
  if (item.type().is_vector() && item.type() != type && !item.is_null()) {
    for (const Value& element : item.as_vector()) {
      add_item(values, type, element, ignore_case);
    }
  } else if (auto value = exactly_as(type, item)) {
    std::string buffer;
    values.push_back(ignore_case && !value->is_null()
                         ? change_case(value->as_string(), LetterCase::Folded, buffer)
                         : *std::move(value));
  }
}

} // namespace

NodePtr match(Builder& builder, NodePtr column, const Nodes& items, bool ignore_case, Place place) {
  const Source& source = builder.source();
  const Type type = column->type;
  if (ignore_case && type != Type::String) {
    source.fail(ErrorKind::TypeMismatch, column->place, "'icase' needs a string, but this is {}",
                type.name());
  }
  std::vector<Value> values;
  for (const NodePtr& item : items) {
    if (item->constant() == nullptr) {
      source.fail(ErrorKind::InvalidArgument, item->place,
                  "the items after 'in' are literals and parameters; compare columns with ==");
    }
    source.blame(item->place, [&] { add_item(values, type, *item->constant(), ignore_case); });
  }
  if (ignore_case || values.size() > most_compared || std::ranges::any_of(values, is_nan)) {
    NodePtr node = make_kernel_node(Type::Bool, place, {std::move(column)},
                                    ItemSet(Chunk::of(type, values), ignore_case), Cost::High);
    node->form = ignore_case ? Form::Other : Form::Edges;
    node->listed_values = std::move(values);
    return builder.finish(std::move(node));
  }
  Nodes tests;
  for (const Value& value : values) {
    tests.push_back(compare(builder, "==", column, builder.constant(value, place), place));
  }
  return connect(builder, Connective::Or, std::move(tests), place);
}

} // namespace tickgraph::formula
