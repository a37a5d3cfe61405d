#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "matrix.hpp"
#include "phdim/measure/model_measures.hpp"
#include "phdim/model/subset.hpp"
#include "phdim/run/result.hpp"

namespace phdim {
namespace {

template <class T>
using Array = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> vector_of(nb::handle object) {
  const auto array = nb::cast<Array<T>>(object);
  return {array.data(), array.data() + array.size()};
}

MatrixView matrix_of(nb::handle object) {
  const auto matrix = std::make_shared<const Matrix>(nb::cast<Matrix>(object));
  MatrixView view = view_of(*matrix);
  view.owner = matrix;
  return view;
}

// A copy, since a traceback may keep it after the values are gone.
nb::object to_python(Model::View values) {
  if (values.empty()) return nb::none();
  return nb::ndarray<nb::numpy, float>(const_cast<float*>(values.data()), {values.size()})
      .cast(nb::rv_policy::copy);
}
nb::object to_python(Batch batch) { return nb::slice(batch.first, batch.last); }
nb::object to_python(const std::vector<int64_t>& values) { return nb::cast(values); }

// Forwards to phdim._model.adapter.Adapter, whose NotImplementedError gives a measure's reason.
class PythonModel final : public Model {
 public:
  explicit PythonModel(nb::handle adapter) : adapter_(adapter) {}

  bool classifies() override { return call("classifies", as<bool>); }
  std::vector<size_t> samples_of_each_example() override {
    return call("samples_of_each_example", as<std::vector<size_t>>);
  }
  Vector trainable() override { return call("trainable", vector_of<float>); }
  Vector initial_trainable() override { return call("initial_trainable", vector_of<float>); }
  void visit_all_outputs(const Visit& visit) override { call("all_outputs", Each{visit}); }
  void visit_outputs(Batch batch, View shift, const Visit& visit) override {
    call("outputs", Each{visit}, batch, shift);
  }
  std::pair<double, Vector> loss_and_gradient(Batch batch, View shift) override {
    const auto both = [](nb::handle pair) {
      return std::pair(nb::cast<double>(pair[0]), vector_of<float>(pair[1]));
    };
    return call("loss_and_gradient", both, batch, shift);
  }
  Vector hessian_product(Batch batch, View direction) override {
    return call("hessian_product", vector_of<float>, batch, direction);
  }
  std::vector<double> loss_slopes(Batch batch, View direction) override {
    return call("loss_slopes", vector_of<double>, batch, direction);
  }
  MatrixView inputs(Batch batch) override { return call("inputs", matrix_of, batch); }
  MatrixView logits_at(View inputs) override { return call("logits_at", matrix_of, inputs); }
  std::vector<double> input_slopes(Batch batch, const std::vector<int64_t>& rivals) override {
    return call("input_slopes", vector_of<double>, batch, rivals);
  }
  double sum_over_paths() override { return call("sum_over_paths", as<double>); }

 private:
  struct Each {
    const Visit& visit;

    void operator()(nb::handle pieces) const {
      for (const nb::handle piece : pieces)
        visit({matrix_of(piece[0]), vector_of<int64_t>(piece[1]), vector_of<double>(piece[2]),
               nb::cast<double>(piece[3])});
    }
  };

  template <class T>
  static T as(nb::handle object) {
    return nb::cast<T>(object);
  }

  template <class Convert, class... Arguments>
  std::invoke_result_t<Convert, nb::handle> call(const char* method, const Convert& convert,
                                                 const Arguments&... arguments) {
    const nb::gil_scoped_acquire acquired;
    try {
      return convert(adapter_.attr(method)(to_python(arguments)...));
    } catch (const nb::python_error& error) {
      if (error.matches(PyExc_NotImplementedError))
        throw NotApplicable(printable(nb::str(error.value()).c_str(), 300));
      throw;
    }
  }

  nb::handle adapter_;
};

using NamedLayer = std::tuple<std::string, std::vector<size_t>, Matrix, std::optional<Matrix>>;

std::string model_json(const std::vector<NamedLayer>& layers, size_t parameter_count,
                       const Names& notes, nb::handle adapter, const Names& names, uint64_t seed,
                       bool by_layer, int threads) {
  Weights weights{.parameter_count = parameter_count, .notes = notes};
  for (const auto& [name, shape, values, initial] : layers)
    weights.layers.push_back(
        {name, shape, view_of(values), initial ? view_of(*initial) : MatrixView()});
  PythonModel model(adapter);
  Model* const with_data = adapter.is_none() ? nullptr : &model;
  LongWork work(threads);
  return json_text(
      model_columns(measure_model(weights, with_data, {names, seed, by_layer}, work.execution())));
}

}  // namespace

void bind_models(nb::module_& module) {
  module.def("measure_model", model_json, nb::arg("layers"), nb::arg("parameter_count"),
             nb::arg("notes"), nb::arg("adapter").none(), nb::arg("names"), nb::arg("seed"),
             nb::arg("by_layer"), nb::arg("threads"));
  module.def("model_measures_of", [](const std::string& settings) {
    return readout_settings(parse_json(settings)).model_measures();
  });
  module.def("example_lots", example_lots, nb::arg("seed"), nb::arg("first"), nb::arg("count"));
}

}  // namespace phdim
