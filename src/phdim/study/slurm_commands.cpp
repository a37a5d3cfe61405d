#include "phdim/study/slurm_commands.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <regex>
#include <sstream>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/process.hpp"

namespace phdim::slurm {
namespace {

namespace fs = std::filesystem;

std::string call(const Words& arguments) {
  if (!find_program(arguments.front()))
    refuse("--slurm needs {}, which is not on PATH; run this on a cluster's login node",
           arguments.front());
  const Captured result = run_and_capture({arguments});
  if (result.exit.succeeded()) return result.output;
  const std::string message = fmt::format("{} {}: {}", arguments.front(), result.exit.describe(),
                                          printable(trim(result.output), 600));
  // Slurm has one error for all limits of an account or a QOS, and may name the limit above it.
  if (std::regex_search(message, std::regex("job submit limit|MaxSubmitJob|GrpSubmitJobs")))
    throw OverSubmitLimit(message);
  throw std::runtime_error(message);
}

std::optional<std::string> try_call(const Words& arguments) {
  if (!find_program(arguments.front())) return std::nullopt;
  const Captured result = run_and_capture({arguments});
  return result.exit.succeeded() ? std::optional(result.output) : std::nullopt;
}

}  // namespace

// Indices run below MaxArraySize, and the scheduler's max_array_tasks may allow fewer.
size_t largest_array() {
  const std::string config = call({"scontrol", "show", "config"});
  const std::regex limit(R"((?:MaxArraySize\s*=\s*|max_array_tasks=)(\d+))");
  std::optional<size_t> largest;
  for (std::sregex_iterator match(config.begin(), config.end(), limit);
       match != std::sregex_iterator(); ++match)
    largest = std::min<size_t>(largest.value_or(SIZE_MAX), std::stoul((*match)[1]));
  if (largest == 0) refuse("this cluster allows no job arrays");
  constexpr size_t kSlurmsDefault = 1001;
  return largest.value_or(kSlurmsDefault);
}

// The script only runs its arguments, so no path or setting is ever read by a shell.
std::string submit(const fs::path& folder, Words options, const Words& command) {
  const fs::path script = folder / "slurm" / "job.sh";
  write_file(script, "#!/bin/sh\nexec \"$@\"\n");
  options.insert(options.begin(),
                 {"sbatch", "--parsable", "--requeue", "--open-mode=append", "--export=ALL",
                  "--job-name=phdim", "--chdir=" + fs::canonical(folder).string()});
  options.push_back(script);
  options.insert(options.end(), command.begin(), command.end());
  const std::string output = "\n" + call(options);
  std::smatch id;
  if (!std::regex_search(output, id, std::regex(R"(\n(\d+)[;\n])")))
    throw std::runtime_error("sbatch gave no job id: " + printable(output, 300));
  return id[1];
}

std::vector<QueuedJob> queued_in(const fs::path& folder) {
  // A line for each task: its array's id, its index or N/A, its state and its folder.
  std::istringstream lines(
      call({"squeue", "--noheader", "--all", "--array", fmt::format("--user={}", getuid()),
            "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED", "--format=%F %K %T %Z"}));
  const std::regex pattern(R"((\d+) (\d+)?\S* (\S+) (.*))");
  std::vector<QueuedJob> jobs;
  for (std::string line; std::getline(lines, line);) {
    std::smatch fields;
    std::error_code elsewhere;
    if (!std::regex_match(line, fields, pattern) ||
        !fs::equivalent(fields[4].str(), folder, elsewhere))
      continue;
    QueuedJob& job = jobs.emplace_back(QueuedJob{.id = fields[1], .waits = fields[3] == "PENDING"});
    if (fields[2].matched) job.task = std::stoul(fields[2]);
  }
  return jobs;
}

std::optional<std::chrono::seconds> time_left(const std::string& job) {
  const std::string answer(
      trim(try_call({"squeue", "--noheader", "--jobs=" + job, "--format=%L"}).value_or("")));
  std::smatch parts;  // [[days-]hours:]minutes:seconds
  if (!std::regex_match(answer, parts, std::regex(R"((?:(?:(\d+)-)?(\d+):)?(\d+):(\d+))")))
    return std::nullopt;
  const auto part = [&](size_t index) {
    return parts[index].matched ? std::stol(parts[index]) : 0;
  };
  using namespace std::chrono;
  return days(part(1)) + hours(part(2)) + minutes(part(3)) + seconds(part(4));
}

bool make_wait_for(const std::string& job, const Words& others) {
  const std::string dependency = fmt::format("Dependency=afterany:{}", fmt::join(others, ":"));
  return try_call({"scontrol", "update", "JobId=" + job, dependency}).has_value();
}

bool requeue(const std::string& job) { return try_call({"scontrol", "requeue", job}).has_value(); }

bool cancel(const std::string& job) { return try_call({"scancel", job}).has_value(); }

}  // namespace phdim::slurm
