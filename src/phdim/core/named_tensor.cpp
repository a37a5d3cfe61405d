#include "phdim/core/named_tensor.hpp"

#include <algorithm>
#include <array>

namespace phdim {

bool is_running_statistic(std::string_view name) {
  constexpr std::array<std::string_view, 5> kEndings{
      "running_mean", "running_var", "num_batches_tracked", "moving_mean", "moving_variance"};
  return std::ranges::any_of(kEndings,
                             [&](std::string_view ending) { return name.ends_with(ending); });
}

}  // namespace phdim
