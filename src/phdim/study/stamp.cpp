#include "phdim/study/stamp.hpp"

namespace phdim {
namespace {

FileVersions file_versions(const Json& versions, const char* key) {
  FileVersions files;
  if (!versions.contains(key) || !versions[key].is_object()) return files;
  for (const auto& item : versions[key].items()) files[item.key()] = plain_text(item.value());
  return files;
}

}  // namespace

Stamp Stamp::from_json(const Json& versions) {
  Stamp stamp{file_versions(versions, "files"), file_versions(versions, "kept_for")};
  if (stamp.made_with.empty() && versions.contains("program"))
    stamp.made_with[kCommandFiles] = plain_text(versions["program"]);
  return stamp;
}

Json Stamp::to_json() const {
  Json versions = Json::object();
  if (!made_with.empty()) versions["files"] = made_with;
  if (!kept_for.empty()) versions["kept_for"] = kept_for;
  return versions;
}

bool Stamp::agrees_with(const std::string& file, const std::string& version) const {
  if (!made_with.contains(file) || made_with.at(file) == version) return true;
  return kept_for.contains(file) && kept_for.at(file) == version;
}

}  // namespace phdim
