#pragma once

#include "phdim/core/table.hpp"
#include "train/data/samples.hpp"

namespace phdim {

// Of a text column, and of whole numbers that pass for classes.
inline constexpr size_t kMostLevels = 1000;

// Fills `data` from a table with one sample a row. Returns whether the targets were text.
bool read_samples_of_table(Table table, const std::string& target, RawData& data);

}  // namespace phdim
