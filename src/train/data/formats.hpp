// The file formats of the official data sets. Each takes its number of records from the file.
#pragma once

#include <span>

#include "phdim/io/array.hpp"
#include "train/data/samples.hpp"

namespace phdim {

// MNIST's IDX format, for unsigned bytes.
Array parse_idx(const Bytes& bytes);

// CIFAR's binary records: `label_bytes` labels, of which the last counts, and 3 × 32 × 32 pixels.
Samples parse_cifar(const Bytes& bytes, size_t label_bytes);

// The StatLib table as scikit-learn's eight features, with the value in units of 100,000.
Samples parse_california(std::string_view text);

}  // namespace phdim
