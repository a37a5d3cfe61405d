#include <algorithm>
#include <cmath>

#include "phdim/audit/cell_ranks.hpp"
#include "phdim/audit/cmi.hpp"

namespace phdim {

Finding binned_cmi(const Sample& sample, const Permutations& permutations) {
  if (const std::string obstacle = sample.obstacle(); !obstacle.empty())
    return sample.undefined({"cmi"}, obstacle).front();
  const CellRanks ranks(sample);
  const size_t count = ranks.runs.size();

  // Each cell has its own table of bins. Cells of two or three runs, whose tables would say
  // nothing alone, share one for each size.
  std::vector<uint32_t> row_starts(count);  // where a run's row of its table begins
  std::vector<uint32_t> gap_bins(count);
  std::vector<uint32_t> table_starts(count);
  uint32_t entries = 4 + 9;
  for (size_t cell = 0; cell < ranks.cells(); ++cell) {
    const auto size = static_cast<double>(ranks.size_of(cell));
    const auto bins = static_cast<uint32_t>(
        size < 4 ? size : std::clamp(std::ceil(std::sqrt(size - 1)), 3.0, 6.0));
    const uint32_t start =
        size < 4 ? 4 * (bins - 2) : std::exchange(entries, entries + bins * bins);
    const auto bin_of = [&](double centred_rank) {
      return static_cast<uint32_t>((centred_rank / size + 0.5) * bins);
    };
    for (uint32_t run = ranks.starts[cell]; run < ranks.starts[cell + 1]; ++run) {
      table_starts[run] = start;
      row_starts[run] = start + bins * bin_of(ranks.measure[run]);
      gap_bins[run] = bin_of(ranks.gap[run]);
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
  const double margins = sum_n_log_n(table_starts, none) - sum_n_log_n(row_starts, none) -
                         sum_n_log_n(table_starts, gap_bins);
  Finding finding{"cmi", std::max(0.0, sum_n_log_n(row_starts, gap_bins) + margins), count};
  test_by_permutation(finding, Tail::kUpper, permutations,
                      [&, sum_n_log_n, gap_bins](Random& stream) mutable {
                        ranks.shuffle_within_cells(gap_bins.data(), stream);
                        return std::max(0.0, sum_n_log_n(row_starts, gap_bins) + margins);
                      });
  return finding;
}

}  // namespace phdim
