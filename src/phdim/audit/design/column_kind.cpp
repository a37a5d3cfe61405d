#include "phdim/audit/design/column_kind.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/audit/design/completion.hpp"

namespace phdim {
namespace {

constexpr std::string_view kScores =
    "loss acc accuracy err error score f1 auc top1 top5 mse rmse mae nll ce perplexity ppl bleu "
    "precision recall risk";

constexpr std::string_view kSettings =
    "lr learningrate batchsize bs batch weightdecay wd dropout dropoutp dropoutrate momentum "
    "optimizer optimiser width depth layers nlayers numlayers hidden hiddensize hiddendim epochs "
    "numepochs nepochs maxepochs numtrainepochs maxsteps warmup warmupsteps labelsmoothing "
    "labelnoise arch architecture task dataset ntrain ntest trainsamples trainsize";

constexpr std::string_view kBookkeeping =
    "user owner author notes note comment comments description tags sweep group jobtype project "
    "entity commit github sourcetype sourcename hostname host node nodeip device gpu gputype "
    "gpucount localrank port masterport numworkers experimenttag shouldcheckpoint reason version "
    "totalflos lossesused losschoiceerror";

bool ends_another_name(const Table& table, std::string_view name, std::string_view ending) {
  return name.ends_with(ending) &&
         table.find(name.substr(0, name.size() - ending.size())) != nullptr;
}

// Labels are text or whole numbers. That keeps seed_variance and stability_index as measures.
bool holds_labels(const Column& column) {
  return std::ranges::all_of(column.numbers, [](double number) {
    return std::isnan(number) || number == std::floor(number);
  });
}

bool has_many_values(const Column& column) {
  return 2 * std::set(column.text.begin(), column.text.end()).size() > column.text.size();
}

bool is_optunas(const Table& table) {
  return (table.find("number") != nullptr || table.find("datetime_start") != nullptr) &&
         std::ranges::any_of(table.columns, [](const Column& column) {
           return column.name.starts_with("params_");
         });
}

bool is_bookkeeping(const Column& column, const ColumnName& name, const Table& table) {
  const bool remarks_on_another =
      is_error_of_another(table, column.name) || ends_another_name(table, column.name, "_status");
  const bool is_a_tools_own = column.name.starts_with("tags.") ||
                              column.name.starts_with("system_attrs_") || name.has("wandb");
  return remarks_on_another || is_a_tools_own || name.is(kBookkeeping) ||
         (name.ends_with("reason note uri url path dir logdir file") &&
          (column.first_word() || holds_labels(column)));
}

bool labels_replicates(const Column& column, const ColumnName& name) {
  const bool counts_them = name.has("n num k");  // as in n_fold
  return holds_labels(column) && !counts_them &&
         (name.has("seed fold replicate replica repeat repetition") ||
          name.is("rep randomstate randomseed rngseed"));
}

bool identifies(const Column& column, const ColumnName& name) {
  return names_an_index(column.name) ||
         (holds_labels(column) &&
          (name.ends_with("id uuid pid idx index") ||
           name.is("name runname number run trial runnumber trialnumber checkpointdirname")));
}

bool is_time(const ColumnName& name) {
  // A mixing time is a measure, and so is the Hessian's second eigenvalue.
  constexpr std::string_view kOfClocks =
      "time times second seconds sec secs s ms minutes hours total train training eval test val "
      "fit run wall clock cpu gpu epoch step steps iter samples start end this since restore per "
      "avg mean";
  return name.has("timestamp datetime runtime walltime duration elapsed date") ||
         (name.has("time second seconds sec secs minutes hours") && name.has_only(kOfClocks)) ||
         name.is("created updated createdat updatedat heartbeatat");
}

// A setting's usual name may also end that of a measure, such as prediction/depth. Each run then
// has a value of its own.
bool is_setting(const Column& column, const ColumnName& name, const Table& table) {
  const bool in_a_group = column.name.find_first_of("./") != std::string::npos;
  const bool may_be_result = names_a_result(column.name) && has_many_values(column);
  if (has_settings_prefix(column, table)) return !may_be_result;
  const bool in_a_config =
      name.starts_with("model optimizer optim opt trainer training data args cfg hyper");
  return name.is(kSettings) && (!in_a_group || in_a_config || !has_many_values(column));
}

// A scheduler's last rate, as Hugging Face's Trainer and Lightning log it.
bool is_logged_rate(const ColumnName& name) {
  return (name.starts_with("train") && name.is("learningrate lr")) ||
         (name.starts_with("lr") && name.has("sgd adam adamw rmsprop pg1"));
}

bool is_gap(const ColumnName& name) {
  // A spectral gap is a measure, and so is a generalization bound.
  return name.has("gap gen generalization generalisation") &&
         name.has_only(
             "gap gen generalization generalisation abs final train test val loss acc "
             "accuracy err error");
}

bool is_held_out(const ColumnName& name, const Table& table) {
  // Elsewhere in a name these may be short for value, eigenvalue and deviation.
  constexpr std::string_view kSplits = "val valid eval dev";
  if (name.has("test validation holdout heldout") || name.starts_with("val valid eval"))
    return true;
  if (name.has(kSplits) && name.has(kScores)) return true;
  // An accuracy that names no split is reported on held-out data, and so is a search's objective.
  const bool plain_accuracy = name.has("acc accuracy top1 top5 f1 auc") &&
                              name.has_only("acc accuracy top1 top5 f1 auc final best last mean");
  return plain_accuracy || (name.starts_with("value values") && is_optunas(table));
}

}  // namespace

bool is_error_of_another(const Table& table, std::string_view name) {
  return ends_another_name(table, name, "_std_error");
}

bool has_settings_prefix(const Column& column, const Table& table) {
  for (const std::string_view prefix : {"params.", "config.", "config/", "hparams."}) {
    if (column.name.starts_with(prefix)) return true;
  }
  return column.name.starts_with("params_") && is_optunas(table);
}

bool names_a_result(std::string_view name) {
  const ColumnName words(name);
  return words.has(kScores) ||
         words.has("steps iterations best norm rank dimension margin sharpness");
}

ColumnKind kind_of(const Column& column, const Table& table) {
  using enum ColumnKind;
  const ColumnName name(column.name);
  if (is_bookkeeping(column, name, table)) return kBookkeeping;
  if (tells_states(column)) return kState;
  if (name.is("recordediterates sketched losssubset randomlabelsfitted converged done "
              "earlystopped stoppedearly"))
    return kCondition;
  if (labels_replicates(column, name)) return kReplicate;
  if (identifies(column, name)) return kIdentifier;
  if (is_logged_rate(name)) return kBookkeeping;
  if (is_setting(column, name, table)) return kSetting;
  if (is_time(name)) return kTime;
  if (name.is("epoch step globalstep iter iteration trainingiteration iterationssincerestore "
              "timestepstotal timestepssincerestore"))
    return kCounter;
  if (is_gap(name)) return kGap;
  return is_held_out(name, table) ? kHeldOut : kOther;
}

}  // namespace phdim
