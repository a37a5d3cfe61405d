#include "phdim/audit/statistics/held_fixed.hpp"

#include <algorithm>
#include <cmath>

namespace phdim {
namespace {

Rows with_baselines(const Runs& runs, const Series& measure, Rows rows) {
  for (const Series& baseline : runs.baselines) {
    if (baseline.name != measure.name)
      std::erase_if(rows, [&](uint32_t row) { return std::isnan(baseline.values[row]); });
  }
  return rows;
}

}  // namespace

HeldFixed::HeldFixed(const Runs& runs, const Series& measure, const Rows& rows)
    : sample(runs, measure, with_baselines(runs, measure, rows)) {
  for (const Series& baseline : runs.baselines) {
    if (baseline.name != measure.name) baselines.push_back(&baseline);
  }
  for (const Factor& condition : runs.conditions) conditions.push_back(&condition);
  if (measure.status) conditions.push_back(&*measure.status);
  std::vector<const Rows*> codes{&runs.cells};
  for (const Factor* condition : conditions) codes.push_back(&condition->codes);
  peers = Partition::by(codes, sample.rows);
}

bool HeldFixed::is_like(const HeldFixed& other) const {
  return baselines == other.baselines && conditions == other.conditions &&
         sample.rows == other.sample.rows;
}

Link Link::undefined(const Sample& sample, Remark reason) {
  Link link;
  for (Finding* finding : {&link.rho, &link.tau}) {
    finding->n = sample.size();
    finding->remark = reason;
  }
  return link;
}

Findings Link::findings() const {
  Findings all{rho, tau};
  for (const auto* finding : {&rho_with_seeds, &between_seeds, &misfit}) {
    if (finding->has_value()) all.push_back(**finding);
  }
  return all;
}

}  // namespace phdim
