#include "phdim/measure/counted_tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/measure/rounding.hpp"

namespace phdim {
namespace {

size_t size_of(const NamedTensor& tensor) { return tensor.values.rows * tensor.values.columns; }

bool holds_floats(const NamedTensor& tensor) {
  return size_of(tensor) > 0 && tensor.values.type <= ElementType::kFloat64;
}

// A mask of −∞ would be taken for divergence, and one of nearly that would swamp a sketch.
bool is_infinite_mask(const NamedTensor& tensor) {
  constexpr float kBeyondAnyWeight = -1e8;
  return tensor.name.find("mask") != std::string::npos &&
         std::ranges::any_of(tensor.values.to_floats(),
                             [](float value) { return value < kBeyondAnyWeight; });
}

}  // namespace

CountedTensors::CountedTensors(std::span<const NamedTensor> tensors, size_t block_size)
    : has_floats_(std::ranges::any_of(tensors, holds_floats)) {
  size_t filled = 0;
  for (size_t place = 0; place < tensors.size(); ++place) {
    const NamedTensor& tensor = tensors[place];
    if (is_infinite_mask(tensor)) masks_.push_back(tensor.name);
    std::string name = tensor.name.empty() ? fmt::format("tensor {}", place + 1) : tensor.name;
    if (!is_stored(tensor)) {
      not_stored_.push_back(std::move(name));
      continue;
    }
    for (size_t left = size_of(tensor); left > 0; left -= pieces_.back().size) {
      if (filled == 0) first_pieces_.push_back(pieces_.size());
      pieces_.push_back({static_cast<uint32_t>(names_.size()),
                         static_cast<uint32_t>(std::min(left, block_size - filled))});
      filled = (filled + pieces_.back().size) % block_size;
    }
    names_.push_back(std::move(name));
  }
  first_pieces_.push_back(pieces_.size());
  observed_.resize(pieces_.size());
}

bool CountedTensors::is_stored(const NamedTensor& tensor) const {
  const bool is_count = has_floats_ && !holds_floats(tensor);
  return size_of(tensor) > 0 && !is_count && !is_running_statistic(tensor.name) &&
         std::ranges::count(masks_, tensor.name) == 0;
}

std::vector<MatrixView> CountedTensors::stored(std::span<const NamedTensor> tensors) const {
  std::vector<MatrixView> views;
  views.reserve(tensors.size());
  for (const NamedTensor& tensor : tensors) {
    if (is_stored(tensor)) views.push_back(tensor.values);
  }
  return views;
}

void CountedTensors::observe(size_t block, std::span<const float> values,
                             const WeightSummary* summary) {
  const size_t first = first_pieces_[block];
  const size_t end = first_pieces_[block + 1];
  if (summary != nullptr && end == first + 1) {
    observed_[first] = {summary->sum_of_squares, summary->bits, values.front()};
    return;
  }
  for (size_t piece = first; piece < end; ++piece) {
    WeightSummary own;
    absorb_weights(values.first(pieces_[piece].size), own);
    observed_[piece] = {own.sum_of_squares, own.bits, values.front()};
    values = values.subspan(pieces_[piece].size);
  }
}

void CountedTensors::keep(double sum_of_squares) {
  if (kept_.empty()) kept_ = observed_;
  for (size_t piece = 0; piece < pieces_.size(); ++piece) {
    pieces_[piece].bits |= observed_[piece].bits;
    pieces_[piece].moved = pieces_[piece].moved || observed_[piece] != kept_[piece];
  }
  std::swap(kept_, observed_);
  sum_of_squares_ = sum_of_squares;
}

void CountedTensors::describe(Recording& recording) const {
  // Until something moves, nothing can be told from anything else.
  const bool any_moved = std::ranges::any_of(pieces_, &Piece::moved);
  const auto moves = [&](const Piece& piece) { return piece.moved || !any_moved; };
  std::vector<bool> counts(names_.size());
  for (const Piece& piece : pieces_) counts[piece.tensor] = counts[piece.tensor] || moves(piece);

  double squares = 0;
  double coarse_squares = 0;
  recording.counted_parameters = 0;
  recording.significant_bits = kFloat32Bits;
  for (size_t at = 0; at < pieces_.size(); ++at) {
    const Piece& piece = pieces_[at];
    if (!counts[piece.tensor]) continue;
    recording.counted_parameters += piece.size;
    squares += kept_[at].sum_of_squares;
    const int bits = significant_bits(piece.bits);
    if (bits == kFloat32Bits || !moves(piece) || kept_[at].sum_of_squares == 0) continue;
    coarse_squares += std::pow(rounding_of(std::sqrt(kept_[at].sum_of_squares), bits), 2);
    recording.significant_bits = std::min(recording.significant_bits, bits);
  }
  recording.counted_tensors = std::ranges::count(counts, true);
  // The sum over all values does not depend on where the tensors begin.
  if (recording.counted_tensors == names_.size()) squares = sum_of_squares_;
  recording.weight_norm = std::sqrt(squares);
  recording.rounding =
      std::hypot(rounding_of(recording.weight_norm, kFloat32Bits), std::sqrt(coarse_squares));

  recording.left_out = not_stored_;
  for (size_t tensor = 0; tensor < names_.size(); ++tensor) {
    if (!counts[tensor]) recording.left_out.push_back(names_[tensor]);
  }
  std::ranges::sort(recording.left_out);
}

}  // namespace phdim
