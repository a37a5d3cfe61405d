#include "phdim/model/of_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/model/noise.hpp"
#include "phdim/model/prediction.hpp"

namespace phdim {
namespace {

constexpr size_t kBatch = 64;

struct Decisions {
  std::vector<int64_t> classes;
  std::vector<int64_t> rivals;
  std::vector<double> margins;
};

Decisions decide_subset(Examination& examination) {
  Model& model = examination.classifier();
  model.inputs({0, 1});  // throws if they cannot be moved, before any work is spent
  Decisions decisions;
  model.visit_outputs(examination.subset(), {}, [&](const Outputs& outputs) {
    for (size_t row = 0; row < outputs.classes.size(); ++row) {
      const Prediction prediction(outputs.logits, row, outputs.classes[row]);
      decisions.classes.push_back(outputs.classes[row]);
      decisions.rivals.push_back(prediction.rival);
      decisions.margins.push_back(prediction.margin);
    }
  });
  return decisions;
}

struct Midpoint {
  size_t first;
  size_t second;
  double weight;  // those of a class add up to one
};

// Each example is paired with the next few of its class. The subset's order is random, and so are
// the pairs.
std::vector<Midpoint> midpoints_within_classes(const std::vector<int64_t>& classes,
                                               size_t partners) {
  std::map<int64_t, std::vector<size_t>> members;
  for (size_t example = 0; example < classes.size(); ++example)
    members[classes[example]].push_back(example);
  std::vector<Midpoint> midpoints;
  for (const auto& [label, own] : members) {
    const size_t before = midpoints.size();
    for (size_t ahead = 1; ahead <= partners; ++ahead) {
      for (size_t next = ahead; next < own.size(); ++next)
        midpoints.push_back({own[next - ahead], own[next], 0});
    }
    const std::span<Midpoint> added = std::span(midpoints).subspan(before);
    for (Midpoint& midpoint : added) midpoint.weight = 1 / static_cast<double>(added.size());
  }
  if (midpoints.size() < 2) throw NotApplicable("too few examples of the subset share a class");
  return midpoints;
}

Model::Vector inputs_at(Model& model, std::span<const Midpoint> midpoints) {
  Model::Vector inputs;
  for (const Midpoint& midpoint : midpoints) {
    const Model::Vector first = model.inputs({midpoint.first, midpoint.first + 1}).to_floats();
    const Model::Vector second = model.inputs({midpoint.second, midpoint.second + 1}).to_floats();
    const Eigen::ArrayXf between = (as_array(first) + as_array(second)) / 2;
    inputs.insert(inputs.end(), between.begin(), between.end());
  }
  return inputs;
}

// The sum of every coordinate's variance, by Welford's method.
double total_variance(Examination& examination) {
  Model& model = examination.model();
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(model.inputs({0, 1}).columns);
  Eigen::ArrayXd input(mean.size());
  double squares = 0;
  double count = 0;
  for (const Batch batch : examination.batches(kBatch)) {
    const MatrixView inputs = model.inputs(batch);
    for (size_t row = 0; row < inputs.rows; ++row) {
      inputs.read(row, 0, std::span(input.data(), inputs.columns));
      ++count;
      squares += (input - mean).square().sum() * (count - 1) / count;
      mean += (input - mean) / count;
    }
  }
  return squares / count;
}

}  // namespace

Estimate mixup_error(Examination& examination) {
  const std::vector<int64_t>& classes = examination.once(decide_subset).classes;
  const std::vector<Midpoint> midpoints =
      midpoints_within_classes(classes, cheap_rounds(examination.weights));
  Model& model = examination.model();
  Eigen::ArrayXd wrong(midpoints.size());
  Eigen::ArrayXd weights(midpoints.size());
  parallel_for(divide_up(midpoints.size(), kBatch), examination.in_turn, "mixup", [&](size_t part) {
    const size_t start = part * kBatch;
    const auto own =
        std::span(midpoints).subspan(start, std::min(kBatch, midpoints.size() - start));
    const MatrixView logits = model.logits_at(inputs_at(model, own));
    for (size_t row = 0; row < own.size(); ++row) {
      wrong[start + row] = Prediction(logits, row, classes[own[row].first]).is_right() ? 0 : 1;
      weights[start + row] = own[row].weight;
    }
  });
  return mean_of_draws(wrong, weights);
}

Estimate input_margin(Examination& examination) {
  const Decisions& decisions = examination.once(decide_subset);
  const std::vector<Batch> batches = examination.batches(kBatch);
  std::vector<double> distances = decisions.margins;
  parallel_for(batches.size(), examination.in_turn, "input margins", [&](size_t index) {
    const Batch batch = batches[index];
    const auto rivals = std::span(decisions.rivals).subspan(batch.first, batch.samples);
    const std::vector<double> slopes =
        examination.model().input_slopes(batch, {rivals.begin(), rivals.end()});
    for (size_t row = 0; row < slopes.size(); ++row) {
      double& distance = distances[batch.first + row];
      if (distance != 0) distance /= slopes[row];  // a tie lies on the boundary, even if it is flat
    }
  });
  std::ranges::sort(distances);
  const size_t count = distances.size();
  const double median = (distances[(count - 1) / 2] + distances[count / 2]) / 2;
  return {median / std::sqrt(total_variance(examination))};
}

}  // namespace phdim
