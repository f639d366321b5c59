#include "app/stage_cache.hpp"

#include <fstream>
#include <set>

#include "epiweave/errors.hpp"
#include "io/digest.hpp"

namespace epiweave {

std::string StageCache::key(std::string_view recipe) {
  return Digest().add(EPIWEAVE_VERSION "\n").add(recipe).hex();
}

bool StageCache::fill(const h5::Node& group, const std::string& key, const Writer& compute) const {
  if (folder_.empty()) {
    compute(group);
    return true;
  }
  const auto claimed = claim({&key, 1});
  const bool is_new = !find(key);
  if (is_new) save(key, compute);
  h5::Node::open_file(folder_ / (key + ".h5")).copy_children_to(group);
  return is_new;
}

std::vector<std::unique_ptr<FileLock>> StageCache::claim(std::span<const std::string> keys) const {
  std::vector<std::unique_ptr<FileLock>> locks;
  if (folder_.empty()) return locks;
  std::filesystem::create_directories(folder_);
  // Always in one order, so that two jobs cannot wait for each other.
  for (const std::string& key : std::set(keys.begin(), keys.end()))
    locks.push_back(std::make_unique<FileLock>(folder_ / (key + ".lock"), true));
  return locks;
}

std::optional<h5::Node> StageCache::find(const std::string& key) const {
  if (folder_.empty() || !std::filesystem::exists(folder_ / (key + ".h5"))) return {};
  try {
    return h5::Node::open_file(folder_ / (key + ".h5"));
  } catch (const std::runtime_error&) {
    return {};  // A node that lost power can leave a short file. The stage is then run again.
  }
}

void StageCache::save(const std::string& key, const Writer& write) const {
  if (folder_.empty()) return;
  OutputFile file(folder_ / (key + ".h5"));
  write_hdf5(file, write);
  file.commit();
}

void write_hdf5(const OutputFile& file, const StageCache::Writer& write) {
  if (file.draft().empty()) throw InputError("HDF5 cannot go to a pipe or a device; name a file");
  h5::Node root = h5::Node::create_file(file.draft());
  // HDF5 truncates the draft, and ext4 answers by holding up its next close until all is queued
  // for the disk. That costs nothing now.
  std::ifstream(file.draft()).close();
  write(root);
  root.close();
}

}  // namespace epiweave
