#include "phdim/measure/recorder.hpp"

#include <Eigen/Core>
#include <cmath>

#include "support/support.hpp"

namespace phdim {
namespace {

MatrixView row(std::vector<float> values) {
  const size_t count = values.size();
  return MatrixView::owning(std::move(values), count);
}

TEST(Recorder, KeepsTheLatestIteratesInOrder) {
  for (const size_t steps : {2, 3, 4, 5, 9}) {
    Recorder recorder({.iterates = 3});
    std::vector<float> all;
    for (size_t step = 0; step < steps; ++step) {
      recorder.add(std::vector{row({all.emplace_back(step)})});
      if (step == 4) recorder.recording();  // looking must not disturb the ring
    }
    EXPECT_THAT(recorder.recording().weights.to_floats(),
                testing::ElementsAreArray(all.end() - std::min<int>(3, steps), all.end()));
  }
}

TEST(Recorder, WidensHalvesAndRefusesTheirInfinityOnEveryInstructionSet) {
  on_every_instruction_set([] {
    const auto check = []<class Half>(Half, ElementType type) {
      std::vector<Half> halves;
      std::vector<float> floats(1061);
      for (float& value : floats)
        value = static_cast<float>(halves.emplace_back(std::sin(halves.size())));
      const std::vector tensors{MatrixView::row_major(halves.data(), type, 1, halves.size())};
      Recorder recorder;
      recorder.add(tensors);
      halves[40] = Half(INFINITY);
      EXPECT_THAT([&] { recorder.add(tensors); }, is_refused_with("step 2: parameter 41"));
      EXPECT_EQ(recorder.recording().weights.to_floats(), floats);
    };
    check(Eigen::half(), ElementType::kFloat16);
    check(Eigen::bfloat16(), ElementType::kBfloat16);
  });
}

TEST(Recorder, SketchKeepsAStepsLengthOnEveryInstructionSet) {
  on_every_instruction_set([] {
    constexpr size_t kCount = 100'003;
    Recorder recorder({.iterates = 2, .memory_budget = 1e5});
    for (const float value : {1000.0F, 1000.5F})
      recorder.add(std::vector{row(std::vector(kCount, value))});
    const Recording recording = recorder.recording();
    ASSERT_TRUE(recording.sketched());
    std::vector<float> sketches = recording.weights.to_floats();
    const double step = Eigen::VectorXf::Map(sketches.data(), std::ssize(sketches)).norm();
    EXPECT_NEAR(step / (0.5 * std::sqrt(kCount)), 1, 0.04);
    EXPECT_NEAR(recording.weight_norm, 1000.5 * std::sqrt(kCount), 1e-6);
  });
}

}  // namespace
}  // namespace phdim
