#pragma once

#include "phdim/audit/options.hpp"
#include "phdim/core/table.hpp"

namespace phdim {

// Whether `name` is NAME_std_error of a column NAME. That is no measure, unless the user says so.
bool is_error_of_another(const Table& table, std::string_view name);

// The columns that the options name, with the defaults filled in. Absent ones are null.
struct ColumnRoles {
  using Columns = std::vector<const Column*>;
  Columns gap;
  Columns hyper;
  Columns measures;
  Columns controls;
  const Column* within = nullptr;
  const Column* by = nullptr;
  const Column* sweep = nullptr;
  const Column* seed = nullptr;

  static ColumnRoles assign(const Table& table, const AuditOptions& options,
                            std::vector<std::string>& notes);
};

}  // namespace phdim
