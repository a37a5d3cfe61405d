#include "phdim/report/audit_notes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

std::string note_text(const Note& note) {
  using enum Note::Kind;
  const std::string names = fmt::to_string(fmt::join(note.columns, ", "));
  const std::string runs = count_of(note.count, "run");
  const std::string rows = count_of(note.count, "row");
  const std::string word = printable(note.word);
  switch (note.kind) {
    case kUnfinished:
      return fmt::format("Left out: {} with {} '{}'.", runs, names, word);
    case kWithoutGap:
      return fmt::format("Left out: {} without a gap.", runs);
    case kWithoutSetting:
      return fmt::format("Left out: {} without a value of {}.", runs, names);
    case kCopies:
      return fmt::format("Left out: {} listed twice.", runs);
    case kEarlierEpochs:
      return fmt::format("Left out: {} before each run's last {}.", rows, names);
    case kReruns:
      return fmt::format("Left out: {} whose configuration and {} a later row repeats.", rows,
                         names);
    case kSettingsHeldFixed:
      return fmt::format("Also taken as hyperparameters, since the runs differ in them: {}.",
                         names);
    case kPercentages:
      return fmt::format("{} holds percentages, and was divided by 100.", names);
    case kGapChangesSign:
      return fmt::format(
          "The difference of {} has the other sign in {}. The gap is its size; for a signed gap, "
          "name one column.",
          fmt::join(note.columns, " and "), rows);
    case kDifferentCondition:
      return fmt::format("Runs that differ in {} are not taken as replicates of each other.",
                         names);
    case kDoubtfulValues:
      return fmt::format("{} has the status {} in {}.", names, word, runs);
    case kMissingValues:
      return fmt::format("{} has no value in {}, left out for this measure only.", names, runs);
    case kMissingBaseline:
      return fmt::format(
          "The baseline {} has no value in {}, left out of the test of what measures add.", names,
          runs);
    case kWordInMeasure:
      return fmt::format("{} is not taken as a measure: {} has '{}'.", names, note.place, word);
    case kWordInSetting:
      return fmt::format(
          "{} mixes numbers and text ({} has '{}'), so its levels are taken to have no order.",
          names, note.place, word);
    case kLoneLevel:
      return fmt::format("{} is '{}' in {} alone, which is taken as a level of its own.", names,
                         word, note.place);
    case kReplicateLabels:
      return fmt::format("{} labels replicates, so it is not taken as a hyperparameter.", names);
    case kHeldOutColumns:
      return fmt::format("Held-out scores are no measures unless named: {}.", names);
    case kGapColumns:
      return fmt::format("Gaps and their parts are no measures unless named: {}.", names);
    case kBookkeepingColumns:
      return fmt::format("Identifiers, counters and times are no measures unless named: {}.",
                         names);
    case kConstantColumns:
      return fmt::format("Constant columns are no measures unless named: {}.", names);
    case kSettingColumns:
      return fmt::format("Settings are no measures unless named: {}.", names);
    case kGridLacks:
      return fmt::format("The grid lacks {} of its {} configurations.", note.count, note.total);
    case kUnequalCells:
      return fmt::format("Configurations have {} to {} runs.", note.count, note.total);
    case kSingleRuns:
      return fmt::format("The tests within configurations leave out {} with a single run.",
                         note.count);
    case kMeasuresChosen:
      break;
  }
  return fmt::format("Taken as measures: {}.", names);
}

}  // namespace

std::vector<std::string> notes_text(Notes notes) {
  std::ranges::stable_sort(notes, {}, &Note::kind);
  std::vector<std::string> lines;
  std::ranges::transform(notes, std::back_inserter(lines), note_text);
  return lines;
}

}  // namespace phdim
