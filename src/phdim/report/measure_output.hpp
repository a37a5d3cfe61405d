// What `phdim measure` found, for programs, for the terminal and as a page.
#pragma once

#include "phdim/core/recording.hpp"
#include "phdim/io/json.hpp"
#include "phdim/measure/model_measures.hpp"
#include "phdim/measure/reading.hpp"
#include "phdim/report/page.hpp"

namespace phdim {

struct Measurement {
  size_t points = 0;
  size_t coordinates = 0;
  Readings readings;
  std::optional<Recording> recording;  // if the points are a trajectory
  std::vector<std::string> notes;      // on how the input was understood
};

// An estimate is an object with its status and fit; an exact measure is a number.
Json reading_json(const Reading& reading);
std::string reading_text(const Reading& reading);

Json measurement_json(const Measurement& measurement);
std::string measurement_text(const Measurement& measurement);
Page measurement_report(const Measurement& measurement, const std::string& subject);

// Every measure's name, what it is taken of, and its meaning.
Json measure_list_json();
std::string measure_list_text();

std::string model_text(const Weights& weights, const ModelReadings& found);

}  // namespace phdim
