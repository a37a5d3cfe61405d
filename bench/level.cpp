// Prints the table of docs/methods.md: how often each test rejects, in 2,000 simulated grids.
#include <fmt/format.h>

#include "audit/simulation.hpp"

int main() {
  using phdim::Scenario;
  const auto print = [](const Scenario& scenario) {
    const auto rates = phdim::rejection_rates(scenario, 2000, 999);
    fmt::print(" {:.1f} / {:.1f} / {:.1f} |", 100 * rates[0], 100 * rates[1], 100 * rates[2]);
  };
  fmt::print("| effect | 3 seeds | 5 seeds | 10 seeds |\n|---|---|---|---|\n");
  for (const std::string_view effect : phdim::kEffects) {
    fmt::print("| {} |", effect);
    for (const size_t seeds : {3, 5, 10}) print({effect, seeds});
    fmt::print("\n");
  }
  fmt::print("| a true correlation of 0.5, 6 rates |");
  for (const size_t seeds : {3, 5, 10}) print({"linear", seeds, 6, 1, 0.5});
  fmt::print("\n");
}
