// The Arrow PyCapsule interface, both ways.

#include "connectors/arrow_owned.hpp"
#include "python/binding/binding.hpp"

#include <cerrno>

// As the Arrow C stream interface defines it.
extern "C" struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema* out);
  int (*get_next)(ArrowArrayStream*, ArrowArray* out);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

namespace tickgraph::python {
namespace {

constexpr const char* stream_name = "arrow_array_stream";
/// A record batch of one block shares its memory. Slicing costs by the blocks before the slice, so
/// blocks are cut from parts of this size.
constexpr std::size_t part_rows = 128 * block_rows;

struct Export {
  Batch batch;
  std::size_t position = 0;
  Batch part{};
  std::string error{};

  static Export& of(ArrowArrayStream* stream) {
    return *static_cast<Export*>(stream->private_data);
  }

  template <class Fill> int attempt(Fill fill) {
    try {
      fill();
      return 0;
    } catch (const std::exception& cause) {
      error = cause.what();
      return EINVAL;
    }
  }
};

int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
  Export& state = Export::of(stream);
  return state.attempt([&] { export_schema(state.batch.schema(), out); });
}

int get_next(ArrowArrayStream* stream, ArrowArray* out) {
  Export& state = Export::of(stream);
  return state.attempt([&] {
    const std::size_t count = std::min(block_rows, state.batch.size() - state.position);
    out->release = nullptr;
    if (count > 0) {
      if (state.position % part_rows == 0) {
        state.part = state.batch.slice(state.position, part_rows);
      }
      export_batch(state.part.slice(state.position % part_rows, count), out);
      state.position += count;
    }
  });
}

nb::capsule export_stream(const Batch& batch) {
  using Stream = Owned<ArrowArrayStream>;
  auto stream = std::make_unique<Stream>();
  static_cast<ArrowArrayStream&>(*stream) = {
      get_schema, get_next, [](ArrowArrayStream* self) { return Export::of(self).error.c_str(); },
      [](ArrowArrayStream* self) {
        delete &Export::of(self);
        self->release = nullptr;
      },
      new Export{batch}};
  return {stream.release(), stream_name,
          [](void* owned) noexcept { delete static_cast<Stream*>(owned); }};
}

Batch import_stream(const nb::capsule& capsule) {
  auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), stream_name));
  if (stream == nullptr) {
    throw nb::python_error();
  }
  if (stream->release == nullptr) {
    throw Error(ErrorKind::BadInput, "the Arrow stream has been read already");
  }
  const Unlocked released;
  const auto check = [&](int status) {
    if (status != 0) {
      const char* cause = stream->get_last_error(stream);
      throw Error(ErrorKind::BadInput,
                  fmt::format("the Arrow stream failed: {}", cause != nullptr ? cause : ""));
    }
  };
  Owned<ArrowSchema> schema;
  check(stream->get_schema(stream, &schema));
  ArrowImporter importer(schema);
  while (true) {
    Owned<ArrowArray> rows;
    check(stream->get_next(stream, &rows));
    if (rows.release == nullptr) {
      return importer.take_all();
    }
    importer.add(rows);
  }
}

} // namespace

void bind_arrow(nb::module_& module, nb::class_<Batch>& batch) {
  // The interface lets a producer ignore the schema that is asked for.
  batch.def(
      "__arrow_c_stream__", [](const Batch& self, nb::handle) { return export_stream(self); },
      nb::arg("requested_schema") = nb::none());
  module.def("import_stream", import_stream);
}

} // namespace tickgraph::python
