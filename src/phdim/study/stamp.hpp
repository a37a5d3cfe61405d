#pragma once

#include <map>
#include <string>

#include "phdim/io/json.hpp"

namespace phdim {

// A hash of each file's contents, by its path from the spec's folder.
using FileVersions = std::map<std::string, std::string>;

// In place of a hash: the file was written while the run went on.
inline const std::string kWrittenMeanwhile = "written during the run";
// In place of a path: version 0.1 kept one hash, of all the files that the command names.
inline const std::string kCommandFiles = "the command's files";

// Which code and data made a run of the user's own trainer.
struct Stamp {
  FileVersions made_with;
  FileVersions kept_for;  // other versions, for which the user has said that the run stands

  // From and to the `versions` of a record.
  static Stamp from_json(const Json& versions);
  [[nodiscard]] Json to_json() const;

  // A file that the stamp does not know agrees with any version.
  [[nodiscard]] bool agrees_with(const std::string& file, const std::string& version) const;
  bool operator==(const Stamp&) const = default;
};

}  // namespace phdim
