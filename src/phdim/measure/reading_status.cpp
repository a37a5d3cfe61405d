#include "phdim/measure/reading_status.hpp"

namespace phdim {

std::string_view status_name(ReadingStatus status) {
  switch (status) {
    case ReadingStatus::kOk:
      break;
    case ReadingStatus::kAtFloor:
      return "at_floor";
    case ReadingStatus::kOutlier:
      return "outlier";
    case ReadingStatus::kNearDuplicates:
      return "near_duplicates";
    case ReadingStatus::kEvenlySpaced:
      return "evenly_spaced";
    case ReadingStatus::kAboveCoordinates:
      return "above_coordinates";
    case ReadingStatus::kTooFewPoints:
      return "too_few_points";
    case ReadingStatus::kSlopeTooHigh:
      return "slope_too_high";
    case ReadingStatus::kTooCoarse:
      return "too_coarse";
    case ReadingStatus::kUnrelatedLosses:
      return "unrelated_losses";
  }
  return "ok";
}

}  // namespace phdim
