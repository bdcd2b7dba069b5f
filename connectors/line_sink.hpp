#pragma once

#include "connectors/arrow_bridge.hpp"

#include <tickgraph/connectors.hpp>

#include <arrow/io/interfaces.h>

#include <functional>

namespace tickgraph {

/// Writes each row as a line of text.
class LineSink final : public BatchSink {
public:
  using AppendLine = std::function<void(const Row&, std::string&)>;

  LineSink(const std::filesystem::path& file, const std::filesystem::path& name, AppendLine append)
      : stream_(open_output(file, name)), append_(std::move(append)) {}

  void write_rows(const std::vector<Row>& rows) {
    std::string text;
    for (const Row& row : rows) {
      append_(row, text);
    }
    check(stream_->Write(text), ErrorKind::Output);
  }

  void write(const Batch& batch) override {
    for (std::size_t first = 0; first < batch.size(); first += block_rows) {
      write_rows(batch.slice(first, block_rows).rows());
    }
  }

  void close() override { check(stream_->Close(), ErrorKind::Output); }

private:
  std::shared_ptr<arrow::io::OutputStream> stream_;
  AppendLine append_;
};

} // namespace tickgraph
