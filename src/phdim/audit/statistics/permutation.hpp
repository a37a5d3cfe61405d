#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "phdim/audit/statistics/findings.hpp"
#include "phdim/core/execution.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// Permutes its own copy of the data, and returns the statistic.
using Shuffler = std::function<double(Random&)>;

// The null distribution of a statistic of ranks depends on the pattern of ties alone, so most
// measures of a table share theirs. This draws each one once.
class Permutations {
 public:
  explicit Permutations(size_t count = 9999, Random stream = Random(0),
                        const Execution& execution = {});

  [[nodiscard]] size_t count() const { return count_; }
  [[nodiscard]] Random stream() const { return stream_; }
  [[nodiscard]] Permutations at_most(size_t count) const;

  // Calls draw(stream, first, end) for pieces of the permutations, from several threads.
  void for_each_piece(Random stream, const std::function<void(Random, size_t, size_t)>& draw) const;
  [[nodiscard]] std::vector<double> null(const Shuffler& shuffler) const;
  // `pattern` must be split by everything that the shuffler's results depend on.
  [[nodiscard]] std::vector<double> shared_null(Random pattern, const Shuffler& shuffler) const;

 private:
  struct Drawn {
    std::mutex mutex;
    std::map<uint64_t, std::vector<double>> nulls;
  };

  size_t count_;
  Random stream_;
  Execution execution_;
  std::shared_ptr<Drawn> drawn_ = std::make_shared<Drawn>();
};

inline Random split_by(Random stream, std::span<const uint32_t> codes) {
  return stream.split({reinterpret_cast<const char*>(codes.data()), codes.size_bytes()});
}

enum class Tail : uint8_t { kBoth, kUpper };

// Gives a finding with a value its p-value, (1 + count) / (1 + B), and its null distribution.
// The count is of statistics at least as extreme as the value, up to `rounding`.
void compare_with_null(Finding& finding, Tail tail, const std::vector<double>& null,
                       double rounding = 1e-11);

}  // namespace phdim
