#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/output_file.hpp"

namespace epiweave {

/// The folder of one command, which no other job may write meanwhile. New files gather out of
/// sight, and move in together.
class OutputFolder {
 public:
  explicit OutputFolder(std::filesystem::path path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  /// Where finished stages wait for `--resume`.
  static std::filesystem::path stages_in(const std::filesystem::path& folder) {
    return folder / ".stages";
  }

  /// False where the file system has no locks.
  [[nodiscard]] bool is_exclusive() const { return lock_->is_held(); }

  /// Where to write the file that will have this name in the folder.
  std::filesystem::path add(const std::string& name);

  /// Moves the files in, the first that was added last. None may replace one of `inputs`.
  void publish(std::span<const std::filesystem::path> inputs);

  /// As `publish`, for a run, whose files vary: it also deletes the earlier run's others.
  void replace_earlier_run(std::span<const std::filesystem::path> inputs);

 private:
  [[nodiscard]] bool is_among(const std::string& name,
                              std::span<const std::filesystem::path> inputs) const;
  void make_room(std::span<const std::filesystem::path> inputs) const;
  void move_in() const;

  std::filesystem::path path_;
  std::filesystem::path drafts_;
  std::unique_ptr<FileLock> lock_;
  std::vector<std::string> names_;
};

}  // namespace epiweave
