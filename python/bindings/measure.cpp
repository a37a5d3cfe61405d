#include <mutex>

#include "bindings.hpp"
#include "matrix.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/recording_file.hpp"
#include "phdim/measure/measures.hpp"
#include "phdim/measure/point_checks.hpp"
#include "phdim/measure/recorder.hpp"
#include "phdim/report/measure_output.hpp"
#include "phdim/run/result.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// A recorder, or a saved recording, that several Python threads may share.
class Trajectory {
 public:
  Trajectory(size_t iterates, const std::string& memory_budget, size_t train_samples, uint64_t seed,
             int threads)
      : recorder_({iterates, parse_bytes(memory_budget), train_samples, seed}, {threads}) {}
  explicit Trajectory(const fs::path& path) : opened_(open_recording(path)) {}

  // A tensor that is known to be frozen comes without its values.
  void add(const std::vector<std::pair<std::string, std::optional<Matrix>>>& parameters,
           const std::optional<Matrix>& losses) {
    std::vector<NamedTensor> tensors;
    tensors.reserve(parameters.size());
    for (const auto& [name, values] : parameters)
      tensors.push_back({name, values ? view_of(*values) : MatrixView()});
    const MatrixView loss_view = losses ? view_of(*losses) : MatrixView();
    const nb::gil_scoped_release released;
    const std::lock_guard lock(mutex_);
    recorder_.add_named(tensors, loss_view);
  }

  size_t size() {
    const nb::gil_scoped_release released;
    const std::lock_guard lock(mutex_);
    return opened_ ? opened_->weights.rows : recorder_.size();
  }

  // Calls use(the recording, an execution) without the GIL.
  template <class Use>
  auto with(int threads, const Use& use) {
    LongWork work(threads);
    const std::lock_guard lock(mutex_);
    return use(opened_ ? *opened_ : recorder_.recording(), work.execution());
  }

 private:
  std::mutex mutex_;
  Recorder recorder_;
  std::optional<Recording> opened_;
};

std::string measure(const Matrix& matrix, const Names& columns,
                    const std::optional<std::string>& metric, const Names& names,
                    const MeasureOptions& options, int threads) {
  const PreparedPoints prepared = prepare_points(view_of(matrix), columns);
  const MatrixView& points = prepared.points;
  LongWork work(threads);
  Readings readings =
      measure_points(points, metric_if_named(metric), names, options, work.execution());
  return measurement_json(
             {points.rows, points.columns, std::move(readings), std::nullopt, prepared.notes})
      .dump();
}

void bind_trajectory(nb::module_& module) {
  nb::class_<Trajectory>(module, "Trajectory")
      .def(nb::init<size_t, const std::string&, size_t, uint64_t, int>())
      .def(nb::init<const fs::path&>())
      .def("add", &Trajectory::add, nb::arg("parameters"), nb::arg("losses").none())
      .def("size", &Trajectory::size)
      .def("save",
           [](Trajectory& self, const fs::path& path) {
             self.with(1, [&](const Recording& recording, const Execution&) {
               save_recording(path, recording);
             });
           })
      .def("measures",
           [](Trajectory& self, const Names& names, const MeasureOptions& options, int threads) {
             return self.with(threads, [&](const Recording& recording, const Execution& execution) {
               return json_text(measure_columns(
                   measure_recording(recording, names, options, execution), recording));
             });
           })
      .def("measure_and_keep",
           [](Trajectory& self, const std::string& settings, const fs::path& result, int threads) {
             return self.with(threads, [&](const Recording& recording, const Execution& execution) {
               return json_text(measure_and_keep(recording, readout_settings(parse_json(settings)),
                                                 result, execution));
             });
           });
}

}  // namespace

void bind_measures(nb::module_& module) {
  nb::class_<MeasureOptions>(module, "MeasureOptions")
      .def(nb::init<double, int, std::optional<double>, uint64_t>(), nb::arg("alpha"),
           nb::arg("draws"), nb::arg("scale").none(), nb::arg("seed"));
  module.def("measure", measure, nb::arg("points"), nb::arg("columns"), nb::arg("metric").none(),
             nb::arg("names"), nb::arg("options"), nb::arg("threads"));
  module.def("measure_names", measure_names);
  bind_trajectory(module);
}

}  // namespace phdim
