// Tables without replicates. Each hyperparameter runs from 0 to 1.
#include <cmath>
#include <numeric>

#include "audit/simulation.hpp"

namespace phdim {
namespace {

using Point = std::vector<double>;

struct Confounding {
  std::string name;
  std::function<double(const Point&)> effect;  // on both, beside noise of deviation 1
  std::function<double(const Point&)> noise = [](const Point&) { return 1; };
  double stalled = 0;  // the share of runs that are far too low in both
};

double slope(const Point& x) { return 8 * std::reduce(x.begin(), x.end()) / std::sqrt(x.size()); }

std::vector<Confounding> confoundings() {
  return {{"smooth", slope},
          {"curved",
           [](const Point& x) {
             return 3 * std::sin(6 * x.front()) + 16 * std::pow(x.back() - 0.5, 2) + slope(x) / 2;
           }},
          {"interacting",
           [](const Point& x) { return 24 * (x.front() - 0.5) * (x.back() - 0.5) + slope(x) / 2; }},
          {"a step", [](const Point& x) { return (x.front() > 0.55 ? 5 : 0) + slope(x) / 2; }},
          {"unequal noise", slope, [](const Point& x) { return std::exp(2 * x.front() - 1); }},
          {"a diagonal cliff",
           [](const Point& x) { return (x.front() + x.back() > 1.1 ? 5 : 0) + slope(x) / 2; }},
          {.name = "stalled runs", .effect = slope, .stalled = 0.1}};
}

Scenarios scenarios_over(size_t hyperparameters,
                         const std::function<std::vector<Point>(Random&)>& design, bool baselines,
                         double link) {
  AuditOptions options{.gap = {"gap"}, .measures = {"measure"}};
  for (size_t index = 0; index < hyperparameters; ++index)
    options.hyper.push_back("h" + std::to_string(index));
  Scenarios scenarios;
  for (const Confounding& kind : confoundings()) {
    const auto draw = [=](Random stream) {
      Table table;
      for (const Point& x : design(stream)) {
        for (size_t index = 0; index < x.size(); ++index)
          put(table, options.hyper[index], x[index]);
        double shared = kind.effect(x) - (stream.uniform() < kind.stalled ? 10 : 0);
        if (baselines) {
          const double loss = normal(stream);
          put(table, "train_loss", std::exp(loss / 2 - 2 * x.front()));
          shared -= loss;
        }
        const double own = normal(stream);
        put(table, "gap", shared + kind.noise(x) * own);
        put(table, "measure",
            shared + kind.noise(x) * (link * own + std::sqrt(1 - link * link) * normal(stream)));
      }
      return table;
    };
    scenarios.push_back({kind.name, draw, options});
  }
  return scenarios;
}

}  // namespace

Scenarios confounded_searches(size_t runs, size_t hyperparameters, bool baselines, double link) {
  const auto design = [=](Random& stream) {
    std::vector<Point> points(runs, Point(hyperparameters));
    for (Point& x : points) {
      for (double& value : x) value = stream.uniform();
    }
    return points;
  };
  return scenarios_over(hyperparameters, design, baselines, link);
}

Scenarios confounded_single_grids(const std::vector<size_t>& levels, bool baselines) {
  std::vector<Point> points(1);
  for (const size_t count : levels) {
    for (const Point& start : std::exchange(points, {})) {
      for (size_t level = 0; level < count; ++level)
        points.emplace_back(start).push_back(static_cast<double>(level) /
                                             static_cast<double>(count - 1));
    }
  }
  return scenarios_over(
      levels.size(), [points](Random&) { return points; }, baselines, 0);
}

}  // namespace phdim
