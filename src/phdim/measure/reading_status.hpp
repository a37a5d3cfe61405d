#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace phdim {

// Whether an estimate can be trusted. docs/methods.md gives the rule for each.
enum class ReadingStatus : uint8_t {
  kOk,
  // With a value, which is doubtful:
  kAtFloor,
  kOutlier,
  kNearDuplicates,
  kEvenlySpaced,
  kAboveCoordinates,
  // With no value:
  kTooFewPoints,
  kSlopeTooHigh,
  kTooCoarse,
  kUnrelatedLosses,
};

// As results spell it: "ok", "at_floor" and so on.
std::string_view status_name(ReadingStatus status);

// A status other than kOk, with its cause and what to do.
struct Doubt {
  ReadingStatus status;
  std::string reason;
};

}  // namespace phdim
