#pragma once

#include <array>
#include <functional>

#include "phdim/measure/loss_choice.hpp"

namespace phdim {

// Keeps chosen losses for a window that slides along a training of any length.
//
// The samples that move change as training goes on, but all rows of a window need the same ones.
// So a row has two slots, each for one choice. While the older serves the window, the younger is
// recorded beside it. Once the younger covers a whole window it takes over, and the slot that this
// frees gets a new choice. No choice is thus more than a window older than the oldest iterate.
class LossSubset {
 public:
  static constexpr size_t kSlots = 2;
  // Where a slot's values are stored for an iterate, counted from the first of the training.
  using Place = std::function<float*(size_t slot, size_t iterate)>;

  LossSubset(size_t samples, size_t columns, size_t window, Random stream);

  void add(std::span<const float> losses, const Place& place);

  // The first iterates are kept whole, as the pilots of the first choice. Until there are enough,
  // these are all that were added. Then there are none.
  [[nodiscard]] MatrixView whole_rows() const;
  // The slot whose choice covers the latest window, and how many of its samples are certain.
  [[nodiscard]] size_t slot() const { return older_; }
  [[nodiscard]] size_t certain() const { return choices_[older_].certain; }

 private:
  void watch(std::span<const float> losses);
  void choose(size_t slot);

  size_t samples_;
  size_t columns_;
  size_t window_;
  Random stream_;
  size_t added_ = 0;
  size_t first_choice_;  // after this many iterates
  std::vector<float> whole_rows_;
  std::array<LossChoice, kSlots> choices_;
  size_t older_ = 0;
  size_t last_choice_ = 0;
  size_t next_choice_;
  LossScores scores_;
  std::vector<float> pilot_;  // until its successor comes
};

}  // namespace phdim
