#include "operators/join/joins.hpp"

#include "base/errors.hpp"
#include "base/limits.hpp"

namespace tickgraph {
namespace {

using Kind = Parameter::Kind;

constexpr int usual_reserve_bits = 10;

OperatorPtr make_pairs(const JoinInputs& inputs, bool is_outer, std::int64_t reserve_bits) {
  if (reserve_bits < 0 || reserve_bits > pair_key_bits) {
    fail(ErrorKind::InvalidArgument, "reserve_bits must be from 0 to {}, not {}", pair_key_bits,
         reserve_bits);
  }
  return can_append_pairs(inputs)
             ? make_appending_join(inputs, is_outer)
             : make_cross_join(inputs, {is_outer, static_cast<int>(reserve_bits)});
}

} // namespace

JoinInputs::JoinInputs(const Request& request, std::string_view right_argument)
    : environment(request.environment), left(request.parent), right(request.table(right_argument)),
      keys(left->schema, right->schema, request.arguments.texts("on")),
      columns(left, right, keys, request.arguments.texts("joins")) {}

void check_pairs_fit(const JoinInputs& inputs, double pairs) {
  // A pair takes two row keys, and the inputs and the host need memory too.
  static const double most_pairs = static_cast<double>(usable_memory()) / (2 * sizeof(RowKey)) / 2;
  if (pairs <= most_pairs) {
    return;
  }
  std::string names;
  for (const Field& field : inputs.keys.fields) {
    names += (names.empty() ? "" : ", ") + field.name;
  }
  fail(ErrorKind::OutOfMemory,
       "joining {} left rows to {} right rows on {} gives {:.0f} rows, but this machine's memory "
       "has room for {:.0f}; match on more columns, or filter a side first",
       inputs.left->rows().size(), inputs.right->rows().size(), names.empty() ? "no key" : names,
       pairs, most_pairs);
}

void declare_joins(OperationKinds& kinds) {
  const Parameter table{"table", Kind::Table};
  const Parameter r_table{.name = "r_table", .kind = Kind::Table, .alias = "table"};
  const Parameter on{"on", Kind::Texts};
  const Parameter optional_on{"on", Kind::Texts, true};
  const Parameter joins{"joins", Kind::Texts, true};
  const Parameter reserve_bits{"reserve_bits", Kind::Integer, true, usual_reserve_bits};

  kinds.push_back({"natural_join",
                   {table, on, joins, {"type", Kind::Text, true, "error_on_duplicate"}},
                   [](const Request& request) {
                     const std::size_t type =
                         request.arguments.choice("type", {"error_on_duplicate", "first_match",
                                                           "last_match", "exactly_one_match"});
                     return make_natural_join({request, "table"}, static_cast<Match>(type));
                   }});
  kinds.push_back({"exact_join", {table, on, joins}, [](const Request& request) {
                     return make_natural_join({request, "table"}, Match::ExactlyOne);
                   }});
  kinds.push_back({"join", {table, optional_on, joins, reserve_bits}, [](const Request& request) {
                     return make_pairs({request, "table"}, false,
                                       request.arguments.integer("reserve_bits"));
                   }});
  kinds.push_back(
      {"left_outer_join", {r_table, optional_on, joins, reserve_bits}, [](const Request& request) {
         return make_pairs({request, "r_table"}, true, request.arguments.integer("reserve_bits"));
       }});
  kinds.push_back({"full_outer_join", {r_table, optional_on, joins}, [](const Request& request) {
                     const JoinInputs inputs(request, "r_table");
                     return make_full_outer_join(inputs,
                                                 make_pairs(inputs, true, usual_reserve_bits));
                   }});
}

} // namespace tickgraph
