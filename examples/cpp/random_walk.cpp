// Records a random walk as if it were training, and measures it.
#include <iostream>
#include <random>
#include <vector>

#include "phdim/measure/measures.hpp"
#include "phdim/measure/recorder.hpp"

int main() {
  std::mt19937 engine(1);
  std::normal_distribution<float> step;
  std::vector<float> weights(500);

  phdim::Recorder recorder({.iterates = 2000});
  for (int iterate = 0; iterate < 2000; ++iterate) {
    for (float& weight : weights) weight += step(engine);
    recorder.add(std::vector{phdim::MatrixView::of(weights.data(), 1, weights.size())});
  }
  for (const phdim::Reading& reading : phdim::measure_recording(recorder.recording())) {
    if (reading.value) std::cout << reading.name << ' ' << *reading.value << '\n';
  }
}
