#include "operators/formula/rowwise.hpp"

#include "storage/cells.hpp"

namespace tickgraph::formula {

RowWriter::RowWriter(const KernelInput& input, std::uint64_t takes_null)
    : input_(input),
      dictionary_(input.call.type.is_coded() ? std::make_shared<Dictionary>() : nullptr),
      result_(input.call.type, input.count, dictionary_) {
  for (std::size_t index = 0; index < input.operands.size(); ++index) {
    if ((takes_null >> std::min<std::size_t>(index, 63) & 1) == 0) {
      inherit_nulls(result_, input[index]);
    }
  }
  wanted_ = input.wanted(result_);
  std::size_t computed = 0;
  for (std::size_t word = 0; word < words_for(input.count); ++word) {
    computed += count_bits(wanted_[word]);
  }
  if (computed < input.count) {
    visit_width(result_.type(),
                [&]<class T>(T zero) { std::ranges::fill(result_.mutable_cells<T>(), zero); });
  }
}

void RowWriter::fail_row(std::size_t row, const Error& error) const {
  if (error.kind() == ErrorKind::OutOfMemory) {
    throw error;
  }
  input_.fail(row, error.what());
}

} // namespace tickgraph::formula
