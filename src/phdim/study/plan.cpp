#include "phdim/study/plan.hpp"

#include <unistd.h>

#include <random>
#include <thread>

#include "phdim/core/error.hpp"
#include "phdim/core/random.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/process.hpp"
#include "phdim/run/data_facts.hpp"
#include "phdim/study/audit_options.hpp"
#include "phdim/study/find_inputs.hpp"
#include "phdim/study/slurm_options.hpp"

namespace phdim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PlannedRun, id, settings, memory_bytes, threads,
                                                same_training, fingerprint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, name, folder, command, own_trainer, program, data_dir,
                                   gpus, columns, audit, notes, runs)

namespace {

namespace fs = std::filesystem;

std::string hash_of(std::string_view text) {
  return fmt::format("{:016x}", Random(0).split(text).bits());
}

// Keys are sorted, so their order in the spec does not matter. The r keeps an id from reading as a
// number.
std::string run_id(const Json& settings, const std::string& context) {
  return "r" + hash_of(nlohmann::json(without_readout(settings)).dump() + context);
}

fs::path find_trainer(const fs::path& programs) {
  if (fs::path beside = programs / "phdim-train"; fs::exists(beside)) return beside;
  if (const auto found = find_program("phdim-train")) return fs::absolute(*found);
  refuse(
      "this phdim was built without LibTorch, so it has no phdim-train. Add LibTorch (apt install "
      "libtorch-dev, or conda install libtorch) and install phdim again, "
      "or name your own trainer as `command` in the spec");
}

DataFacts check_data(const Plan& plan, const Json& settings, const Execution& execution) {
  const std::string stem =
      fs::temp_directory_path() / fmt::format("phdim-check-{:08x}", std::random_device()());
  write_file(stem + ".settings", json_text(settings));
  Command command{
      {plan.command.front(), "--check", stem + ".settings", stem + ".result"}, {}, plan.folder};
  if (!plan.data_dir.empty())
    command.arguments.insert(command.arguments.end(), {"--data-dir", plan.data_dir});
  Process process(command, STDERR_FILENO);  // where a download shows its progress
  std::optional<Exit> exit = process.poll();
  while (!exit) {
    execution.report("reading the data", 1);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    exit = process.poll();
  }
  fs::remove(stem + ".settings");
  if (!exit->succeeded()) throw std::runtime_error("phdim-train " + exit->describe());
  DataFacts facts = nlohmann::json(read_json(stem + ".result"));
  fs::remove(stem + ".result");
  if (!facts.error.empty()) refuse("{}", facts.error);
  return facts;
}

void plan_own_trainer(const Spec& spec, const PlanOptions& options, Plan& plan) {
  const std::string& program = spec.command.front();
  if (program.find('/') == std::string::npos ? !find_program(program)
                                             : access((spec.folder / program).c_str(), X_OK) != 0) {
    refuse("{}: command: there is no program '{}' {}", spec.name, printable(program),
           program.find('/') == std::string::npos ? "on PATH"
                                                  : "that can be run, seen from the spec's folder");
  }
  plan.inputs = find_inputs(spec, options.outputs);
  // Exactly as version 0.1 hashed them, so that its runs can be judged.
  for (const std::string& argument : spec.command) {
    std::error_code not_a_file;
    if (fs::file_size(spec.folder / argument, not_a_file) < 1'000'000 && !not_a_file)
      plan.program = hash_of(plan.program + std::string(read_file(spec.folder / argument).view));
  }
  for (Json& settings : spec.expand()) {
    const Json threads = settings.value("threads", Json());
    plan.runs.push_back(
        {run_id(settings, Json(spec.command).dump()), std::move(settings), spec.memory,
         threads.is_number_integer() ? std::clamp(threads.get<int>(), 1, 1024) : 1});
  }
}

void plan_phdim_train(const Spec& spec, const PlanOptions& options, Plan& plan,
                      const Execution& execution) {
  plan.command = {find_trainer(options.programs)};
  std::map<std::string, DataFacts> checked;
  for (Json& settings : spec.expand()) {
    const RunSettings run = RunSettings::from_json(settings);
    if (const auto shape = official_shape(run))
      cost_of(spec, settings, *shape);  // before any download
    Json data{{"dataset", run.dataset},
              {"task", run.task},
              {"train_samples", run.train_samples},
              {"device", options.runs_here && spec.gpus != 0 ? run.device : "cpu"}};
    if (!run.target.empty()) data["target"] = run.target;
    const std::string key = data.dump();
    if (!checked.contains(key)) {
      checked[key] = check_data(plan, data, execution);
      for (const std::string& note : checked[key].notes)
        plan.notes.push_back(fmt::format("{}: {}.", run.dataset, note));
    }
    const DataFacts& facts = checked[key];
    plan.gpus = std::max(plan.gpus, facts.gpus);
    const double memory =
        cost_of(spec, settings, facts.shape).memory_bytes + (facts.gpus > 0 ? kCudaHostBytes : 0);
    Json identity = without_defaults(settings);
    const std::string id = run_id(identity, facts.fingerprint);
    for (const char* name : {"alpha", "draws", "scale"}) identity.erase(name);
    plan.runs.push_back({id, std::move(settings), memory, run.threads,
                         run_id(identity, facts.fingerprint), facts.fingerprint});
  }
}

}  // namespace

void require_known_format(const Json& document, const fs::path& path) {
  if (document.is_object() && document.value("format", Json()).is_number() &&
      document["format"] > kFolderFormat) {
    throw std::runtime_error(
        fmt::format("{} has format {}, and this phdim reads format {}; upgrade phdim",
                    path.string(), document["format"].dump(), kFolderFormat));
  }
}

Plan Plan::read(const fs::path& path) {
  if (!fs::exists(path))
    refuse("{} is not a study's folder: it has no {}", path.parent_path().string(),
           path.filename().string());
  const Json document = read_json(path);
  require_known_format(document, path);
  try {
    Plan plan = nlohmann::json(document);
    // Version 0.1 wrote none of these.
    if (document.contains("inputs")) plan.inputs = nlohmann::json(document["inputs"]);
    if (document.value("gpus_per_run", Json()).is_number())
      plan.gpus_per_run = document["gpus_per_run"].get<double>();
    plan.tasks = document.value("tasks", size_t{0});
    return plan;
  } catch (const Json::exception& error) {
    refuse("{} is damaged ({}); `phdim study` writes it anew, and keeps the runs", path.string(),
           error.what());
  }
}

void Plan::write(const fs::path& path) const {
  Json document{{"format", kFolderFormat}};
  document.update(Json(nlohmann::json(*this)));
  document["inputs"] = nlohmann::json(inputs);
  document["gpus_per_run"] = or_null(gpus_per_run);
  document["tasks"] = tasks;
  write_file(path, json_text(document));
}

std::string Plan::describe(const PlannedRun& run) const {
  std::string text;
  for (const std::string& column : columns)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", column,
                        plain_text(run.settings.at(column)));
  return text.empty() ? run.id : printable(text, 200);
}

RunCost cost_of(const Spec& spec, const Json& settings, const DataShape& data) {
  try {
    return RunCost::estimate(RunSettings::from_json(settings), data);
  } catch (const UnsuitableSetting& error) {
    const auto place = spec.places.find(error.name());
    refuse("{}: {}", place != spec.places.end() ? place->second : spec.name, error.what());
  } catch (const InputError& error) {
    refuse("{}: {}", spec.name, error.what());
  }
}

bool asks_for_gpu(const Spec& spec, const RunSettings& run) {
  if (run.device == "cpu" || spec.gpus == 0) return false;
  return run.device == "cuda" || spec.gpus > 0 || asks_for_gpus(spec.slurm);
}

Plan make_plan(const Spec& spec, const PlanOptions& options, const Execution& execution) {
  Plan plan{.name = spec.name,
            .folder = spec.folder,
            .command = spec.command,
            .own_trainer = !spec.command.empty(),
            .gpus_per_run = spec.gpus,
            .columns = spec.columns(),
            .audit = spec.audit};
  if (!options.data_dir.empty()) plan.data_dir = fs::absolute(options.data_dir);
  if (plan.own_trainer) {
    plan_own_trainer(spec, options, plan);
  } else {
    plan_phdim_train(spec, options, plan, execution);
  }
  return plan;
}

}  // namespace phdim
