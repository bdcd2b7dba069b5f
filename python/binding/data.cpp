// Values, columns and batches. Times and chars cross as their cells, which Python dresses up.

#include "python/binding/binding.hpp"
#include "storage/cells.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace tickgraph::python {
namespace {

/// Deephaven's scripts write null as the lowest number of a type.
template <class T> bool is_null_constant(T number) {
  return number == std::numeric_limits<T>::lowest();
}

Value integer_of(std::int64_t number, Type type) {
  const std::int64_t lowest = std::numeric_limits<std::int64_t>::min() >> (64 - 8 * type.width());
  return number == lowest ? Value::null(type) : Value(number).to(type);
}

/// For times and chars.
Value cell_value(std::int64_t cell, Type type) {
  if (cell == std::numeric_limits<std::int64_t>::min()) {
    return Value::null(type);
  }
  const bool fits = type == Type::TimeOfDay
                        ? cell >= 0 && Duration(cell) < std::chrono::days(1)
                        : type != Type::Date || std::in_range<std::int32_t>(cell);
  if (!fits) {
    throw Error(ErrorKind::TypeMismatch, fmt::format("{} is no {}", cell, type.name()));
  }
  return Value::from_cell(type, cell);
}

Value typed_value(nb::handle object, Type type) {
  if (object.is_none()) {
    return Value::null(type);
  }
  if (type.is_vector()) {
    std::vector<Value> items;
    items.reserve(nb::len(object));
    for (const nb::handle item : object) {
      items.push_back(typed_value(item, type.element()));
    }
    return Value::vector(type.element(), std::move(items));
  }
  std::int64_t cell = 0;
  double number = 0;
  if (type.is_floating() && nb::try_cast(object, number)) {
    const bool is_null = type == Type::Float ? is_null_constant(static_cast<float>(number))
                                             : is_null_constant(number);
    return is_null ? Value::null(type) : Value(number).to(type);
  }
  if (!type.is_coded() && type != Type::Bool && PyIndex_Check(object.ptr()) != 0 &&
      nb::try_cast(object, cell)) {
    return type.is_integer() ? integer_of(cell, type) : cell_value(cell, type);
  }
  return value_of(object).to(type);
}

nb::object object_of(const Value& value) {
  const Type type = value.type();
  if (value.is_null()) {
    return nb::none();
  }
  if (type.is_vector()) {
    nb::list items;
    for (const Value& item : value.as_vector()) {
      items.append(object_of(item));
    }
    return items;
  }
  if (type == Type::Bytes) {
    return nb::bytes(value.as_string().data(), value.as_string().size());
  }
  return type == Type::String ? nb::cast(value.as_string())
         : type == Type::Bool ? nb::cast(value.as_bool())
         : type.is_floating() ? nb::cast(value.as_double())
                              : nb::cast(value.as_long());
}

Column column_of(const std::string& name, const std::string& type_name, const nb::list& objects) {
  const Type type = Type::parse(type_name);
  std::vector<Value> values;
  values.reserve(objects.size());
  try {
    for (const nb::handle object : objects) {
      values.push_back(typed_value(object, type));
    }
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("column '{}', row {}: {}", name, values.size(), error.what()));
  }
  const Unlocked released;
  return Column::of(name, type, values);
}

/// Strings that repeat share one object.
nb::list strings_of(const Column& column) {
  nb::list strings;
  const Dictionary* dictionary = nullptr;
  // By the low bits of the code, so that a large dictionary costs nothing.
  std::vector<std::pair<std::uint32_t, nb::object>> recent;
  const std::size_t slots = std::bit_ceil(std::min(column.size(), 4 * block_rows));
  for (const Chunk& chunk : column.chunks()) {
    if (std::exchange(dictionary, chunk.dictionary().get()) != chunk.dictionary().get()) {
      recent.assign(slots, {});
    }
    const auto codes = chunk.cells<std::uint32_t>();
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (chunk.is_null(row)) {
        strings.append(nb::none());
        continue;
      }
      auto& [code, string] = recent[codes[row] & (slots - 1)];
      if (!string.is_valid() || code != codes[row]) {
        code = codes[row];
        string = nb::str(chunk.text(row).data(), chunk.text(row).size());
      }
      strings.append(string);
    }
  }
  return strings;
}

nb::list objects_of(const Column& column) {
  if (column.type() == Type::String) {
    return strings_of(column);
  }
  nb::list objects;
  for (const Chunk& chunk : column.chunks()) {
    for (std::size_t row = 0; row < chunk.size(); ++row) {
      objects.append(object_of(chunk.value(row)));
    }
  }
  return objects;
}

/// As a table prints them, but None for null.
nb::list texts_of(const Column& column) {
  nb::list texts;
  for (const Value& value : column.values()) {
    texts.append(value.is_null() ? nb::none() : nb::cast(printable(value.to_string())));
  }
  return texts;
}

/// The memory of a contiguous Python buffer.
struct Memory {
  explicit Memory(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_SIMPLE) != 0) {
      throw nb::python_error();
    }
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { PyBuffer_Release(&view); }

  [[nodiscard]] const char* data() const { return static_cast<const char*>(view.buf); }

  Py_buffer view{};
};

/// `nulls` has a byte for each row.
Column column_of_cells(const std::string& name, const std::string& type_name, nb::handle cells,
                       nb::handle nulls) {
  const Type type = Type::parse(type_name);
  const Memory source(cells);
  const Memory is_null(nulls);
  const auto size = static_cast<std::size_t>(is_null.view.len);
  if (type.is_coded() || static_cast<std::size_t>(source.view.len) != size * type.width()) {
    throw Error(ErrorKind::TypeMismatch,
                fmt::format("column '{}': these are not {} cells of {}", name, size, type_name));
  }
  const Unlocked released;
  std::vector<Chunk> chunks;
  for (std::size_t first = 0; first < size; first += block_rows) {
    const std::size_t count = std::min(block_rows, size - first);
    const Buffer block(count * type.width());
    std::memcpy(block.data(), source.data() + first * type.width(), count * type.width());
    Chunk& chunk = chunks.emplace_back(type, count, block, 0, Buffer(), nullptr);
    const std::string_view flags(is_null.data() + first, count);
    for (auto row = flags.find('\1'); row != std::string_view::npos;
         row = flags.find('\1', row + 1)) {
      chunk.set_null(row);
    }
  }
  return {name, type, std::move(chunks)};
}

const void* first_cell(const Chunk& chunk) {
  return visit_width(chunk.type(),
                     [&]<class T>(T) -> const void* { return chunk.cells<T>().data(); });
}

/// The reverse of `column_of_cells`.
nb::tuple cells_of(const Column& column) {
  const std::size_t width = column.type().width();
  nb::bytearray cells(nullptr, column.size() * width);
  nb::bytearray nulls(nullptr, column.size());
  auto* cell = static_cast<char*>(cells.data());
  auto* is_null = static_cast<char*>(nulls.data());
  {
    const Unlocked released;
    for (const Chunk& chunk : column.chunks()) {
      std::memcpy(cell, first_cell(chunk), chunk.size() * width);
      cell += chunk.size() * width;
      std::memset(is_null, 0, chunk.size());
      for (std::size_t row = 0; chunk.validity() != nullptr && row < chunk.size(); ++row) {
        is_null[row] = static_cast<char>(chunk.is_null(row));
      }
      is_null += chunk.size();
    }
  }
  return nb::make_tuple(cells, nulls);
}

} // namespace

Fields fields_of(const Schema& schema) {
  Fields fields;
  fields.reserve(schema.size());
  for (const Field& field : schema) {
    fields.emplace_back(field.name, field.type.name());
  }
  return fields;
}

Schema schema_of(const Fields& fields) {
  std::vector<Field> typed;
  typed.reserve(fields.size());
  for (const auto& [name, type] : fields) {
    typed.push_back({name, Type::parse(type)});
  }
  return typed;
}

Value value_of(nb::handle object) {
  std::int64_t integer = 0;
  std::string text;
  if (object.is_none()) {
    return {};
  }
  if (nb::isinstance<nb::bool_>(object)) {
    return nb::cast<bool>(object);
  }
  if (nb::try_cast(object, text)) {
    return text;
  }
  if (PyFloat_Check(object.ptr()) != 0) {
    return nb::cast<double>(object);
  }
  if (PyIndex_Check(object.ptr()) != 0 && nb::try_cast(object, integer)) {
    return integer;
  }
  if (nb::isinstance<nb::bytes>(object)) {
    const auto bytes = nb::borrow<nb::bytes>(object);
    return Value::bytes({bytes.c_str(), bytes.size()});
  }
  if (nb::isinstance<Value>(object)) {
    return nb::cast<Value>(object);
  }
  // Known by name, so that neither NumPy nor pandas need be loaded.
  const std::string_view kind = Py_TYPE(object.ptr())->tp_name;
  if (kind.ends_with("NAType") || kind.ends_with("NaTType")) {
    return {};
  }
  if (kind.starts_with("numpy.bool")) {
    return PyObject_IsTrue(object.ptr()) == 1;
  }
  if (kind.starts_with("numpy.float")) {
    return nb::cast<double>(object);
  }
  const bool is_integer = PyLong_Check(object.ptr()) || kind == "numpy.uint64";
  throw Error(ErrorKind::TypeMismatch,
              is_integer ? fmt::format("{} does not fit in a long", nb::str(object).c_str())
              : PyUnicode_Check(object.ptr())
                  ? fmt::format("{} has no form in UTF-8", nb::repr(object).c_str())
                  : fmt::format("a {} cannot be used here", kind));
}

Params params_of(const nb::dict& values) {
  Params params;
  for (const auto [name, value] : values) {
    params.emplace(nb::cast<std::string>(name), value_of(value));
  }
  return params;
}

void bind_data(nb::module_& module) {
  const nb::class_<Value> value(module, "Value");
  module.def(
      "value",
      [](const std::string& type, nb::handle object) {
        return typed_value(object, Type::parse(type));
      },
      nb::arg(), nb::arg().none());
  module.def("parse", [](const std::string& type, const std::string& text) {
    return (type == "instant"    ? Value(parse_instant(text))
            : type == "duration" ? Value(parse_duration(text))
            : type == "date"     ? Value(parse_date(text))
                                 : Value(parse_time_of_day(text)))
        .as_long();
  });

  nb::class_<Column>(module, "Column")
      .def_static("of", column_of)
      .def_static("of_cells", column_of_cells)
      .def_prop_ro("name", &Column::name)
      .def_prop_ro("type", [](const Column& self) { return self.type().name(); })
      .def("values", objects_of)
      .def("texts", texts_of)
      .def("cells", cells_of);

  nb::class_<Batch> batch(module, "Batch");
  batch.def(nb::init<std::vector<Column>>()).def("columns", [](const Batch& self) {
    return self.columns();
  });
  bind_arrow(module, batch);

  nb::class_<Rows>(module, "Rows")
      .def("size", &Rows::size)
      .def("slice", &Rows::slice, unlocked)
      .def("batch", &Rows::batch, unlocked)
      .def(
          "column", [](const Rows& self, const std::string& name) { return self.column(name); },
          unlocked)
      .def(
          "to_string", [](const Rows& self, std::size_t rows) { return to_string(self, {rows}); },
          unlocked);
}

} // namespace tickgraph::python
