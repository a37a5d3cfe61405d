#include "phdim/measure/loss_choice.hpp"

#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "phdim/measure/recorder.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

// A few samples move far more than the rest.
std::vector<float> uneven_changes(size_t count, Random& stream) {
  std::vector<float> changes(count);
  for (float& change : changes) change = static_cast<float>(std::pow(stream.uniform(), 12));
  return changes;
}

std::vector<double> scores_of(const std::vector<float>& changes) {
  LossScores scores(changes.size());
  scores.add_pilot(std::vector<float>(changes.size()), changes);
  return scores.scores();
}

double mean_of(const std::vector<float>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST(LossChoice, DrawsDistinctSamplesWhoseWeightsAreUnbiased) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random stream(seed);
    const size_t total = 20 + stream.below(100);
    const size_t count = 10 + stream.below(total - 9);
    const std::vector<double> scores = scores_of(uneven_changes(total, stream));
    std::vector<float> values(total);  // which have nothing to do with the scores
    for (float& value : values) value = static_cast<float>(1 + stream.uniform());
    std::vector<float> estimates(200);
    for (float& estimate : estimates) {
      const LossChoice choice = LossChoice::draw(scores, count, Random(stream.bits()));
      RC_ASSERT(std::set(choice.samples.begin(), choice.samples.end()).size() == count);
      std::vector<float> row(count);
      choice.apply(values, row.data());
      estimate = static_cast<float>(mean_of(row));
    }
    RC_ASSERT(std::abs(mean_of(estimates) / mean_of(values) - 1) < 0.15);
  }));
}

// Every loss is in proportion to the step, so a row shows the step that it belongs to.
TEST(LossChoice, ARecorderGivesOneChoiceForTheWholeWindowAtAnyStep) {
  constexpr size_t kSamples = 2100;
  for (const size_t window : {1, 2, 5, 24}) {
    Recorder recorder({.iterates = window, .memory_budget = 1});
    Random stream(window);
    const std::vector<float> sizes = uneven_changes(kSamples, stream);
    for (size_t step = 1; step < 4 * window + 3; ++step) {
      const auto time = static_cast<float>(step);
      std::vector<float> losses = sizes;
      for (float& loss : losses) loss = (loss + 1e-3F) * time;
      recorder.add(std::vector{MatrixView::of(&time, 1, 1)},
                   MatrixView::of(losses.data(), 1, kSamples));
      const Recording recording = recorder.recording();
      for (size_t row = 0; row < recording.losses.rows; ++row) {
        for (size_t column = 0; column < recording.losses.columns; column += 97) {
          const double unit = recording.losses.at(0, column) / recording.weights.at(0, 0);
          ASSERT_GT(unit, 0);
          ASSERT_NEAR(recording.losses.at(row, column) / recording.weights.at(row, 0), unit,
                      1e-5 * unit);
        }
      }
    }
  }
}

}  // namespace
}  // namespace phdim
