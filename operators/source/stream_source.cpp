#include "operators/source/appender.hpp"
#include "operators/source/sources.hpp"

namespace tickgraph {
namespace {

class StreamSource final : public Appender {
public:
  StreamSource(const EnvironmentPtr& environment, const Schema& schema, Growth growth)
      : Appender(environment, schema, growth) {}

private:
  void produce(const Step& step) override {
    for (const Edit& edit : step.edits) {
      throw_if_failure(edit);
      append(std::get<edit::Add>(edit).rows);
    }
  }
};

} // namespace

OperatorPtr make_stream_source(const EnvironmentPtr& environment, const Schema& schema,
                               Growth growth) {
  return std::make_unique<StreamSource>(environment, schema, growth);
}

} // namespace tickgraph
