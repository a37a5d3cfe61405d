// Input past these limits is refused. docs/limits.md lists them.
#pragma once

#include <cstddef>

namespace phdim::limits {

inline constexpr size_t kPoints = 200'000;
inline constexpr size_t kDraws = 1'000;
inline constexpr size_t kTableRows = 100'000;
inline constexpr size_t kTableCells = 20'000'000;
inline constexpr size_t kTableBytes = size_t{512} << 20;
inline constexpr size_t kHyperparameters = 32;
inline constexpr size_t kGroups = 100;
inline constexpr size_t kPermutations = 1'000'000;
inline constexpr size_t kRuns = 100'000;
inline constexpr size_t kParameters = 1'000'000'000;
inline constexpr size_t kSpecBytes = size_t{1} << 20;
inline constexpr size_t kSpecEntries = 1'000;
inline constexpr size_t kSpecPoints = 10'000;
inline constexpr size_t kUnpackedBytes = size_t{1} << 30;
inline constexpr int kJsonDepth = 32;

}  // namespace phdim::limits
