#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/cell_layout.hpp"
#include "phdim/audit/statistics/cmi.hpp"

namespace phdim {

Finding binned_cmi(const Sample& sample, const Permutations& permutations) {
  if (const auto obstacle = sample.obstacle()) return sample.undefined({"cmi"}, *obstacle).front();
  const CellLayout layout(sample.cells.parts);
  const Eigen::ArrayXd measure = layout.ranked_within_cells(layout.arrange(sample.measure));
  const Eigen::ArrayXd gap = layout.ranked_within_cells(layout.arrange(sample.gap));
  const size_t count = layout.runs.size();

  // Each cell has its own table of bins. Cells of two or three runs, whose tables would say
  // nothing alone, share one for each size.
  std::vector<uint32_t> row_starts(count);  // where a run's row of its table begins
  std::vector<uint32_t> gap_bins(count);
  std::vector<uint32_t> table_starts(count);
  uint32_t entries = 4 + 9;
  for (size_t cell = 0; cell < layout.cells(); ++cell) {
    const auto size = static_cast<double>(layout.size_of(cell));
    const auto bins = static_cast<uint32_t>(
        size < 4 ? size : std::clamp(std::ceil(std::sqrt(size - 1)), 3.0, 6.0));
    const uint32_t start =
        size < 4 ? 4 * (bins - 2) : std::exchange(entries, entries + bins * bins);
    const auto bin_of = [&](double centred_rank) {
      return static_cast<uint32_t>((centred_rank / size + 0.5) * bins);
    };
    for (uint32_t run = layout.starts[cell]; run < layout.starts[cell + 1]; ++run) {
      table_starts[run] = start;
      row_starts[run] = start + bins * bin_of(measure[run]);
      gap_bins[run] = bin_of(gap[run]);
    }
  }

  // n · I = Σ n_xyz log n_xyz + Σ n_z log n_z − Σ n_xz log n_xz − Σ n_yz log n_yz, and permutations
  // within cells change only the first sum.
  std::vector<double> increments(count);
  for (size_t seen = 1; seen < count; ++seen) {
    const auto n = static_cast<double>(seen);
    increments[seen] = std::log(n + 1) + n * std::log1p(1 / n);
  }
  auto sum_n_log_n = [&, counts = std::vector<uint32_t>(entries)](
                         const std::vector<uint32_t>& starts,
                         const std::vector<uint32_t>& offsets) mutable {
    std::ranges::fill(counts, 0);
    double sum = 0;
    for (size_t run = 0; run < count; ++run)
      sum += increments[counts[starts[run] + offsets[run]]++];
    return sum / static_cast<double>(count);
  };
  const std::vector<uint32_t> none(count);
  const auto margins = [&] {
    return sum_n_log_n(table_starts, none) - sum_n_log_n(row_starts, none) -
           sum_n_log_n(table_starts, gap_bins);
  };
  Finding finding{"cmi", std::max(0.0, sum_n_log_n(row_starts, gap_bins) + margins()), count};
  // In sorted order, the bins show only their pattern of ties.
  for (size_t cell = 0; cell < layout.cells(); ++cell) {
    for (Rows* bins : {&row_starts, &gap_bins})
      std::sort(bins->begin() + layout.starts[cell], bins->begin() + layout.starts[cell + 1]);
  }
  const Random pattern =
      split_by(split_by(split_by(Random(0), layout.starts), row_starts), gap_bins);
  const double fixed = margins();
  const Shuffler shuffler = [&, sum_n_log_n, gap_bins](Random& stream) mutable {
    layout.shuffle_within_cells(gap_bins.data(), stream);
    return std::max(0.0, sum_n_log_n(row_starts, gap_bins) + fixed);
  };
  compare_with_null(finding, Tail::kUpper, permutations.shared_null(pattern, shuffler));
  return finding;
}

}  // namespace phdim
