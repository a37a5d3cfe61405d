#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace phdim {

// Something that the audit chose, or left out. report/audit_notes.cpp puts it into words.
struct Note {
  // The weightiest come first.
  enum class Kind : uint8_t {
    // Of `count` rows that were left out.
    kUnfinished,
    kWithoutGap,
    kWithoutSetting,
    kCopies,
    kEarlierEpochs,
    kReruns,
    // Of how `columns` were read.
    kSettingsHeldFixed,
    kPercentages,
    kGapChangesSign,
    kDifferentCondition,
    kReplicateLabels,
    // Of the `word` at `place` in a column.
    kWordInMeasure,
    kWordInSetting,
    kLoneLevel,
    // Of `count` values in a column.
    kDoubtfulValues,
    kMissingValues,
    kMissingBaseline,
    // Of `columns` that are no measures, and those that are.
    kHeldOutColumns,
    kGapColumns,
    kBookkeepingColumns,
    kSettingColumns,
    kConstantColumns,
    kMeasuresChosen,
    // Of the grid, with `count` and `total`.
    kGridLacks,
    kUnequalCells,
    kSingleRuns,
  };

  Kind kind;
  std::vector<std::string> columns;
  size_t count = 0;
  size_t total = 0;
  std::string word;
  std::string place;
};
using Notes = std::vector<Note>;

}  // namespace phdim
