#include "app/output_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <set>

#include "epiweave/errors.hpp"

namespace epiweave {

namespace fs = std::filesystem;

OutputFolder::OutputFolder(fs::path path)
    : path_(std::move(path)),
      drafts_(path_ / fmt::format(".drafts-{:08x}", std::random_device()())) {
  std::error_code error;
  if (fs::create_directories(path_, error); error)
    throw InputError(
        fmt::format("{}: cannot be made a folder: {}", path_.string(), error.message()));
  lock_ = std::make_unique<FileLock>(path_ / ".lock", false);
  if (lock_->is_refused())
    throw InputError(path_.string() +
                     ": another job is writing here; wait for it, or choose another output");
  // Without a lock, these could be another job's, and not those of a killed one.
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (is_exclusive() && entry.path().filename().string().starts_with(".drafts-"))
      fs::remove_all(entry.path());
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(drafts_, ignored);
  lock_.reset();
  for (const fs::path& folder : {stages_in(path_), path_}) {
    if (!fs::is_symlink(folder, ignored)) fs::remove(folder, ignored);  // Only if it is empty.
  }
}

fs::path OutputFolder::add(const std::string& name) {
  names_.push_back(name);
  return drafts_ / name;
}

bool OutputFolder::is_among(const std::string& name, std::span<const fs::path> inputs) const {
  return std::ranges::any_of(inputs, [&](const fs::path& input) {
    std::error_code absent;
    return fs::equivalent(input, path_ / name, absent);
  });
}

void OutputFolder::make_room(std::span<const fs::path> inputs) const {
  for (const std::string& name : names_) {
    if (is_among(name, inputs))
      throw InputError(
          fmt::format("{}: this input would be replaced by a result; choose another output",
                      (path_ / name).string()));
    if (fs::is_directory(path_ / name))
      throw InputError(
          fmt::format("{}: a folder is in the way of a result", (path_ / name).string()));
    fs::create_directories((path_ / name).parent_path());
  }
}

void OutputFolder::move_in() const {
  for (auto name = names_.rbegin(); name != names_.rend(); ++name) {
    if (fs::exists(path_ / *name))
      fs::permissions(drafts_ / *name, fs::status(path_ / *name).permissions());
    fs::rename(drafts_ / *name, path_ / *name);
  }
}

void OutputFolder::publish(std::span<const fs::path> inputs) {
  make_room(inputs);
  move_in();
}

void OutputFolder::replace_earlier_run(std::span<const fs::path> inputs) {
  make_room(inputs);
  const fs::path listing = path_ / ".files";
  std::set<std::string> ours(names_.begin(), names_.end());
  std::vector<std::string> stale;
  std::ifstream earlier(listing);
  for (std::string name; std::getline(earlier, name);) {
    const bool is_inside =
        !name.empty() && fs::path(name).is_relative() && name.find("..") == std::string::npos;
    if (is_inside && !is_among(name, inputs) && ours.insert(name).second) stale.push_back(name);
  }
  // The list covers both runs until the last file has moved, in case this job is killed before.
  write_file(listing, fmt::format("{}\n", fmt::join(ours, "\n")));
  for (const std::string& name : stale) fs::remove(path_ / name);
  move_in();
  write_file(listing, fmt::format("{}\n", fmt::join(names_, "\n")));
}

}  // namespace epiweave
