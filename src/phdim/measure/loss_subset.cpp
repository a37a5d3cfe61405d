#include "phdim/measure/loss_subset.hpp"

#include <algorithm>

namespace phdim {
namespace {

// The first pilots take the memory that the second slot does not use yet.
size_t iterates_kept_whole(size_t samples, size_t columns, size_t window) {
  constexpr size_t kFewest = 4;
  return std::min(window, std::max(kFewest, std::min(window * columns / samples, window / 4)));
}

}  // namespace

LossSubset::LossSubset(size_t samples, size_t columns, size_t window, Random stream)
    : samples_(samples),
      columns_(columns),
      window_(window),
      stream_(stream),
      first_choice_(iterates_kept_whole(samples, columns, window)),
      next_choice_(first_choice_),
      scores_(samples) {
  whole_rows_.reserve(first_choice_ * samples);
}

void LossSubset::add(std::span<const float> losses, const Place& place) {
  watch(losses);
  const bool keeps_whole = added_ < first_choice_;
  if (keeps_whole) whole_rows_.insert(whole_rows_.end(), losses.begin(), losses.end());
  for (size_t slot = 0; slot < kSlots; ++slot) choices_[slot].apply(losses, place(slot, added_));
  ++added_;
  if (added_ < next_choice_) return;

  if (keeps_whole) {
    choose(older_);
    for (size_t iterate = 0; iterate < added_; ++iterate) {
      choices_[older_].apply(std::span(whole_rows_).subspan(iterate * samples_, samples_),
                             place(older_, iterate));
    }
    whole_rows_ = std::vector<float>();
    // At the start of training all samples move alike, so this choice is replaced sooner.
    next_choice_ = std::max(added_ + 1, window_ / 2);
    return;
  }
  const bool younger_covers_window = !choices_[1 - older_].samples.empty();
  if (younger_covers_window) older_ = 1 - older_;
  choose(1 - older_);
  next_choice_ = added_ + window_;
}

MatrixView LossSubset::whole_rows() const { return MatrixView::owning(whole_rows_, samples_); }

void LossSubset::watch(std::span<const float> losses) {
  if (!pilot_.empty()) scores_.add_pilot(pilot_, losses);
  pilot_.clear();
  const size_t stride = std::max<size_t>(1, (next_choice_ - last_choice_) / LossScores::kPilots);
  if ((added_ - last_choice_) % stride == 0) pilot_.assign(losses.begin(), losses.end());
}

void LossSubset::choose(size_t slot) {
  choices_[slot] = LossChoice::draw(scores_.scores(), columns_, stream_.split(added_));
  scores_ = LossScores(samples_);
  last_choice_ = added_;
}

}  // namespace phdim
