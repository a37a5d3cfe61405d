#include "phdim/study/slurm_options.hpp"

#include <algorithm>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

using Words = std::vector<std::string>;

Json checked_slurm_option(std::string_view name, const Json& value) {
  const Words known{"partition",   "account",       "qos",       "time",      "mem",
                    "mem_per_cpu", "cpus_per_task", "gres",      "gpus",      "gpus_per_node",
                    "constraint",  "reservation",   "nodelist",  "exclude",   "exclusive",
                    "nice",        "job_name",      "mail_user", "mail_type", "max_parallel",
                    "options"};
  const std::map<std::string, std::string> aliases{{"memory", "mem"}, {"cpus", "cpus_per_task"}};
  const std::string& key = aliases.contains(fold_name(name))
                               ? aliases.at(fold_name(name))
                               : known[require_name(name, known, "Slurm option")];
  const auto is_flag = [](const Json& word) {
    return word.is_string() && word.get<std::string>().starts_with("--");
  };
  if (key == "options" && !(value.is_array() && std::all_of(value.begin(), value.end(), is_flag)))
    refuse(R"(options: expected a list like ["--licenses=x"])");
  if (key == "max_parallel" && !(value.is_number_integer() && value > 0))
    refuse("max_parallel: found {}, expected a whole number above 0", printable(value.dump()));
  if (key != "options" && value.is_structured())
    refuse("{}: found {}, expected one value", key, printable(value.dump()));
  return {{key, value}};
}

Words sbatch_options(const Json& options) {
  Words words;
  for (const auto& item : options.items()) {
    std::string name = item.key();
    std::ranges::replace(name, '_', '-');
    if (name == "options") {
      words.insert(words.end(), item.value().begin(), item.value().end());
    } else if (name != "max-parallel" && item.value() != false) {
      words.push_back("--" + name + (item.value() == true ? "" : "=" + plain_text(item.value())));
    }
  }
  return words;
}

bool asks_for_gpus(const Json& options) {
  return std::ranges::any_of(sbatch_options(options), [](const std::string& word) {
    return word.starts_with("--gpus") ||
           (word.starts_with("--gres=") && word.find("gpu") != std::string::npos);
  });
}

}  // namespace phdim
