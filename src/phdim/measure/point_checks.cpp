#include "phdim/measure/point_checks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "phdim/core/error.hpp"
#include "phdim/measure/distance_matrix.hpp"

namespace phdim {
namespace {

// With fewer rows, whole numbers can form a run by chance.
constexpr size_t kFewestCountedRows = 10;

// Distinct whole numbers in any order, at least half of which follow another by the same step.
bool counts_rows(const MatrixView& points, size_t column) {
  const auto is_whole = [](double value) { return std::fmod(value, 1) == 0; };
  const double first = points.at(0, column);
  if (points.rows < kFewestCountedRows || first == points.at(1, column) || !is_whole(first))
    return false;
  std::unordered_set<double> seen;
  for (size_t row = 0; row < points.rows; ++row) {
    const double value = points.at(row, column);
    if (!is_whole(value) || !seen.insert(value).second) return false;
  }
  std::vector<double> gaps(seen.begin(), seen.end());
  std::ranges::sort(gaps);
  std::adjacent_difference(gaps.begin(), gaps.end(), gaps.begin());
  gaps.erase(gaps.begin());
  std::ranges::sort(gaps);
  // A short run must be perfect, since a few small whole numbers lie close in any case.
  constexpr size_t kLongRun = 25;
  const auto usual = static_cast<size_t>(std::ranges::count(gaps, gaps[gaps.size() / 2]));
  return usual == gaps.size() || (points.rows >= kLongRun && 2 * usual >= gaps.size());
}

bool never_falls(const MatrixView& points, size_t column) {
  for (size_t row = 1; row < points.rows; ++row) {
    if (points.at(row, column) < points.at(row - 1, column)) return false;
  }
  return true;
}

bool is_named_counter(const MatrixView& points, size_t column, std::string_view name) {
  constexpr std::array kNames{"step", "steps",     "globalstep", "epoch",   "epochs",
                              "iter", "iteration", "index",      "idx",     "id",
                              "row",  "timestamp", "walltime",   "runtime", "batch"};
  return std::ranges::count(kNames, fold_name(name)) > 0 &&
         (never_falls(points, column) || counts_rows(points, column));
}

void refuse_counters(const MatrixView& points) {
  constexpr size_t kEndColumns = 64;  // counters are put before or after the coordinates
  std::optional<size_t> counter;
  // Counters alone are a straight line, and are measured as one.
  bool others_vary = false;
  for (size_t column = 0; column < points.columns; ++column) {
    const bool is_inner = column >= kEndColumns && column + kEndColumns < points.columns;
    if (is_inner && others_vary) column = points.columns - kEndColumns;
    if (counts_rows(points, column)) {
      counter = counter.value_or(column);
    } else if (!others_vary) {
      for (size_t row = 1; row < points.rows && !others_vary; ++row)
        others_vary = points.at(row, column) != points.at(0, column);
    }
  }
  if (!counter || !others_vary) return;
  refuse(
      "column {} counts the rows ({:g}, {:g}, {:g}, ...), as an index or a step does, and would "
      "stretch the points into a line; leave it out. If it is a true coordinate, add 0.5 to it, "
      "which changes no distance",
      *counter + 1, points.at(0, *counter), points.at(1, *counter), points.at(2, *counter));
}

// Square, with zeros on the diagonal, and symmetric or with one triangle empty. The corner shows
// it.
bool looks_like_distances(const MatrixView& square) {
  constexpr size_t kCorner = 100;
  constexpr double kSlack =
      1e-2;  // distances from float32 products are far less exact than float32
  if (square.rows != square.columns || square.rows < 3) return false;
  const size_t size = std::min(kCorner, square.rows);
  double largest = 0;
  double diagonal = 0;
  double asymmetry = 0;
  double upper = 0;
  double lower = 0;
  for (size_t row = 0; row < size; ++row) {
    diagonal = std::max(diagonal, std::abs(square.at(row, row)));
    for (size_t column = 0; column < row; ++column) {
      const double below = square.at(row, column);
      const double above = square.at(column, row);
      largest = std::max({largest, below, above});
      asymmetry = std::max(asymmetry, std::abs(below - above));
      lower = std::max(lower, std::abs(below));
      upper = std::max(upper, std::abs(above));
    }
  }
  return largest > 0 && std::max(diagonal, std::min({asymmetry, lower, upper})) <= kSlack * largest;
}

MatrixView only_columns(const MatrixView& points, std::span<const size_t> columns) {
  std::vector<double> values;
  values.reserve(points.rows * columns.size());
  for (size_t row = 0; row < points.rows; ++row) {
    for (const size_t column : columns) values.push_back(points.at(row, column));
  }
  return MatrixView::owning(std::move(values), columns.size());
}

}  // namespace

Metric checked_metric(const MatrixView& points, std::optional<Metric> named) {
  DistanceMatrix::require_room(points.rows);
  if (!named && looks_like_distances(points)) {
    refuse(
        "this looks like a distance matrix, with {} rows and columns and a zero diagonal; name the "
        "metric: precomputed if it is one, or euclidean if its rows are points",
        points.rows);
  }
  if (named != Metric::kPrecomputed && points.rows > 1) refuse_counters(points);
  return named.value_or(Metric::kEuclidean);
}

PreparedPoints prepare_points(const MatrixView& points, std::span<const std::string> names) {
  PreparedPoints prepared{points};
  if (names.size() == points.columns && points.columns > 1 && points.rows > 1) {
    std::vector<size_t> kept;
    for (size_t column = 0; column < points.columns; ++column) {
      if (!is_named_counter(points, column, names[column])) {
        kept.push_back(column);
        continue;
      }
      prepared.notes.push_back(
          fmt::format("The column '{}' is a counter, and is left out.", printable(names[column])));
    }
    if (kept.size() < points.columns) prepared.points = only_columns(points, kept);
  }
  if (prepared.points.columns == 1 && points.rows > 1) {
    prepared.notes.emplace_back(
        "One column is a line, with a point for each value. If it lists the distances between "
        "pairs, give their square matrix, with the metric precomputed.");
  }
  return prepared;
}

}  // namespace phdim
