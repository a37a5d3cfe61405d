#include "phdim/measure/recording_notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "phdim/core/text.hpp"

namespace phdim {

std::string recording_note(const Recording& recording) {
  constexpr size_t kMostNames = 6;
  std::vector<std::string> sentences;
  if (!recording.left_out.empty()) {
    std::vector<std::string> names;
    for (size_t at = 0; at < std::min(kMostNames, recording.left_out.size()); ++at)
      names.push_back(printable(recording.left_out[at]));
    if (const size_t more = recording.left_out.size() - names.size(); more > 0)
      names.push_back(fmt::format("and {} more", more));
    sentences.push_back(fmt::format("Counted: {} in {}. Left out, as not trained: {}.",
                                    count_of(recording.counted_parameters, "parameter"),
                                    count_of(recording.counted_tensors, "tensor"),
                                    fmt::join(names, ", ")));
  }
  if (recording.unchanged_iterates > 0) {
    sentences.push_back(fmt::format("Left out, as no step: {} with unchanged weights.",
                                    count_of(recording.unchanged_iterates, "iterate")));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

}  // namespace phdim
