#include "train/data/sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/run/data_shape.hpp"
#include "train/data/download.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

struct Download {
  std::string file;
  std::string url;
  std::string_view sha256;
};

struct Source {
  std::vector<std::string> required;
  std::vector<std::string> optional;
  std::string inner_folder;  // that its archive unpacks to
  std::vector<Download> downloads;
};

Source idx_source(const std::string& address, std::array<std::string_view, 4> checksums) {
  Source source{{"train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte",
                 "t10k-labels-idx1-ubyte"},
                {},
                "raw",
                {}};
  for (size_t index = 0; index < checksums.size(); ++index) {
    const std::string file = source.required[index] + ".gz";
    source.downloads.push_back({file, address + file, checksums[index]});
  }
  return source;
}

Source source_of(const std::string& dataset) {
  const auto from_toronto = [](const std::string& file, std::string_view sha256) {
    return std::vector<Download>{{file, "https://www.cs.toronto.edu/~kriz/" + file, sha256}};
  };
  if (dataset == "california") {
    return {{"cal_housing.data"},
            {},
            "CaliforniaHousing",
            {{"cal_housing.tgz", "https://ndownloader.figshare.com/files/5976036",
              "aaa5c9a6afe2225cc2aed2723682ae403280c4a3695a2ddda4ffb5d8215ea681"}}};
  }
  if (dataset == "cifar10") {
    return {{"data_batch_1.bin", "test_batch.bin"},
            {"data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin", "data_batch_5.bin"},
            "cifar-10-batches-bin",
            from_toronto("cifar-10-binary.tar.gz",
                         "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd")};
  }
  if (dataset == "cifar100") {
    return {{"train.bin", "test.bin"},
            {},
            "cifar-100-binary",
            from_toronto("cifar-100-binary.tar.gz",
                         "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec")};
  }
  if (dataset == "mnist") {
    return idx_source("https://storage.googleapis.com/cvdf-datasets/mnist/",
                      {"440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
                       "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
                       "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
                       "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"});
  }
  return idx_source("http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
                    {"3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
                     "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
                     "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
                     "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"});
}

// Copies of MNIST spell their files train-images-idx3-ubyte or train-images.idx3-ubyte.
std::string fold_file_name(std::string name) {
  std::erase(name, '.');
  return fold_name(name);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> entries(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(entries);
  return entries;
}

// Adds the files that lie in `folder`: plain, compressed, or in the data set's archive.
void collect(const fs::path& folder, const std::string& dataset, const Source& source,
             Files& files) {
  const auto missing_name = [&](const std::string& name) -> std::string {
    for (const auto* names : {&source.required, &source.optional}) {
      const auto found = std::ranges::find(*names, fold_file_name(name), fold_file_name);
      if (found != names->end() && !files.contains(*found)) return *found;
    }
    return "";
  };
  const auto is_missing = [&](const std::string& name) { return !missing_name(name).empty(); };
  for (const fs::path& path : entries_of(folder)) {
    if (!fs::is_regular_file(path)) continue;
    const std::string name = path.filename();
    const std::string stem = fold_name(name.substr(0, name.find('.')));
    const std::string& official = source.downloads.front().file;
    const std::array<fs::path, 6> packed_endings{".gz", ".tgz", ".tar", ".zip", ".bz2", ".xz"};
    const bool is_archive =
        stem == fold_name(dataset) ||
        (source.downloads.size() == 1 && stem == fold_name(official.substr(0, official.find('.'))));
    if (is_missing(name)) {
      files[missing_name(name)] = read_file(path);
    } else if (std::ranges::count(packed_endings, path.extension()) > 0 &&
               (is_archive || is_missing(path.stem()))) {
      const Bytes packed = read_file(path);
      for (const auto& [member, bytes] :
           at_place(path.string(), [&] { return unpack(packed, path.stem(), is_missing); })) {
        files.try_emplace(missing_name(member), bytes);
      }
    }
  }
}

// Looks in ROOT/<name>, then in ROOT itself if `also_itself`.
std::optional<Files> search(const fs::path& root, bool also_itself, const std::string& dataset,
                            const Source& source) {
  std::vector<fs::path> folders = entries_of(root);
  std::erase_if(folders, [&](const fs::path& path) {
    return fold_name(path.filename().string()) != fold_name(dataset);
  });
  if (also_itself) folders.push_back(root);
  for (const fs::path& folder : folders) {
    Files files;
    for (const fs::path& place : {folder / source.inner_folder, folder}) {
      collect(place, dataset, source, files);
      if (std::ranges::all_of(source.required,
                              [&](const std::string& name) { return files.contains(name); }))
        return files;
    }
  }
  return std::nullopt;
}

// MNIST and Fashion-MNIST name their files alike, so one's folder must not pass for the other's.
bool named_for_another(fs::path folder, const std::string& dataset) {
  folder = fs::canonical(folder);
  if (folder.filename() == "raw") folder = folder.parent_path();
  const std::vector<std::string> known = known_datasets();
  const auto named = find_name(folder.filename().string(), known);
  return named && known[*named] != dataset;
}

fs::path cache_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/')
    return fs::path(cache) / "phdim";
  const char* home = std::getenv("HOME");
  if (home == nullptr)
    refuse("HOME is not set, so there is no cache for data sets; give --data-dir");
  return fs::path(home) / ".cache" / "phdim";
}

}  // namespace

Files official_files(const std::string& dataset, const fs::path& data_dir,
                     const Execution& execution) {
  const Source source = source_of(dataset);
  if (!data_dir.empty()) {
    if (!fs::is_directory(data_dir))
      refuse("{}: there is no such folder of data", data_dir.string());
    if (auto files = search(data_dir, !named_for_another(data_dir, dataset), dataset, source))
      return *files;
  }
  if (auto files = search("/usr/share/datasets", false, dataset, source)) return *files;
  if (auto files = search(cache_folder(), false, dataset, source)) return *files;

  const fs::path folder = cache_folder() / dataset;
  const char* mirror = std::getenv("PHDIM_DATA_MIRROR");
  try {
    for (const auto& [file, url, sha256] : source.downloads) {
      if (!fs::exists(folder / file))
        download(mirror != nullptr ? fmt::format("{}/{}/{}", mirror, dataset, file) : url, sha256,
                 folder / file, execution);
    }
  } catch (const InputError& error) {
    std::string list;
    for (const Download& each : source.downloads)
      list += fmt::format("\n  {}  from {}", each.file, each.url);
    refuse(
        "{} is not on this machine, and {}.\nPut this in {}, or in a folder given as --data-dir:{}",
        dataset, error.what(), folder.string(), list);
  }
  auto files = search(cache_folder(), false, dataset, source);
  if (!files)
    refuse("{}: its files lack {}; remove the folder to download them again", folder.string(),
           fmt::join(source.required, " or "));
  return *files;
}

}  // namespace phdim
