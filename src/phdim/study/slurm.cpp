#include "phdim/study/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <regex>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/process.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string call(const Words& arguments) {
  if (!find_program(arguments.front()))
    refuse("--slurm needs {}, which is not on PATH; run this on a cluster's login node",
           arguments.front());
  const Captured result = run_and_capture({arguments, {}, {}});
  if (!result.exit.succeeded())
    throw std::runtime_error(fmt::format("{} {}: {}", arguments.front(), result.exit.describe(),
                                         printable(trim(result.output), 600)));
  return result.output;
}

// Indices run below MaxArraySize, and the scheduler's max_array_tasks may allow fewer.
size_t largest_array() {
  const std::string config = call({"scontrol", "show", "config"});
  const std::regex limit(R"((?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+))");
  size_t largest = 1001;
  for (std::sregex_iterator match(config.begin(), config.end(), limit);
       match != std::sregex_iterator(); ++match)
    largest = std::min<size_t>(largest, std::stoul((*match)[1]));
  if (largest == 0) refuse("this cluster allows no job arrays");
  return largest;
}

Words sbatch_options(const Json& options, bool with_gpus) {
  Words words;
  for (const auto& item : options.items()) {
    std::string name = item.key();
    std::ranges::replace(name, '_', '-');
    if (name == "options") {
      words.insert(words.end(), item.value().begin(), item.value().end());
    } else if (name != "max-parallel" && item.value() != false &&
               (with_gpus || (name != "gres" && name.find("gpu") == std::string::npos))) {
      words.push_back("--" + name + (item.value() == true ? "" : "=" + plain_text(item.value())));
    }
  }
  return words;
}

// The script only runs its arguments, so no path or setting is ever read by a shell.
std::string submit(const Folder& folder, Words options, const Words& command) {
  options.insert(options.begin(),
                 {"sbatch", "--parsable", "--requeue", "--open-mode=append", "--export=ALL",
                  "--job-name=phdim", "--chdir=" + folder.root().string()});
  options.push_back(folder.root() / "slurm" / "job.sh");
  options.insert(options.end(), command.begin(), command.end());
  const std::string output = "\n" + call(options);
  std::smatch id;
  if (!std::regex_search(output, id, std::regex(R"(\n(\d+)[;\n])")))
    throw std::runtime_error("sbatch gave no job id: " + printable(output, 300));
  return id[1];
}

}  // namespace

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

Words submit_to_slurm(const Plan& plan, const Folder& folder, const Json& options,
                      const fs::path& phdim, const Say& say) {
  std::vector<PlannedRun> missing;
  std::ranges::copy_if(plan.runs, std::back_inserter(missing), [&](const PlannedRun& run) {
    return !satisfies(folder.record(run), run.settings);
  });
  const size_t largest = largest_array();
  write_file(folder.root() / "slurm" / "job.sh", "#!/bin/sh\nexec \"$@\"\n");
  Words jobs;
  Plan batch = plan;
  for (size_t first = 0; first < missing.size(); first += largest) {
    // Each array has its own copy of the plan, which a later `phdim study` leaves alone.
    const std::span<PlannedRun> runs =
        std::span(missing).subspan(first, std::min(largest, missing.size() - first));
    batch.runs.assign(runs.begin(), runs.end());
    const fs::path path =
        folder.root() / "slurm" / fmt::format("array-{:08x}.json", std::random_device()());
    batch.write(path);
    Words words{
        fmt::format("--array=0-{}{}", runs.size() - 1,
                    options.contains("max_parallel") ? "%" + options["max_parallel"].dump() : ""),
        "--output=slurm/%A_%a.log",
        fmt::format("--cpus-per-task={}",
                    std::ranges::max(runs, {}, &PlannedRun::threads).threads)};
    if (options.contains("max_parallel") && !jobs.empty())
      words.push_back("--dependency=afterany:" + jobs.back());
    std::ranges::copy(sbatch_options(options, true), std::back_inserter(words));
    jobs.push_back(submit(folder, words, {phdim, "slurm-task", folder.root(), path}));
    say(fmt::format("submitted job {}: {}", jobs.back(), count_of(runs.size(), "run")));
  }
  plan.write(folder.plan());  // only now, so that a refused array leaves the folder's plan alone
  Words words = sbatch_options(options, false);
  words.emplace_back("--output=slurm/report-%j.log");
  if (!jobs.empty()) words.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
  jobs.push_back(submit(folder, words, {phdim, "report", folder.root()}));
  say(fmt::format("submitted job {}: the table and the report", jobs.back()));
  return jobs;
}

Tally do_slurm_task(const Folder& folder, const fs::path& batch, const Execution& execution,
                    const Say& say) {
  const char* index = std::getenv("SLURM_ARRAY_TASK_ID");
  if (index == nullptr)
    refuse("SLURM_ARRAY_TASK_ID is not set; `phdim study --slurm` starts this command");
  Plan plan = Plan::read(batch);
  plan.runs = {plan.runs.at(std::stoul(index))};
  return do_missing_runs(plan, folder, 1, execution, say);
}

}  // namespace phdim
