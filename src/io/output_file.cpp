#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <random>
#include <utility>

#include "common/text.hpp"
#include "epiweave/errors.hpp"

namespace epiweave {
namespace {

namespace fs = std::filesystem;

std::array<std::atomic<const char*>, 16> drafts;

void replace_draft(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : drafts) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) return;
  }
}

extern "C" void delete_drafts(int signal) {
  for (const std::atomic<const char*>& slot : drafts) {
    if (const char* const path = slot.load()) unlink(path);
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

OutputFile::OutputFile(const fs::path& destination) : name_(destination.string()) {
  std::error_code ignored;
  if (destination == "-" || destination == "/dev/stdout") {
    descriptor_ = dup(STDOUT_FILENO);
  } else if (fs::exists(destination, ignored) && !fs::is_regular_file(destination, ignored)) {
    descriptor_ =
        open(destination.c_str(), O_WRONLY | O_CLOEXEC);  // A pipe or a device cannot be replaced.
  } else {
    destination_ = fs::weakly_canonical(fs::absolute(destination), ignored);
    fs::create_directories(destination_.parent_path(), ignored);
    draft_ =
        destination_.parent_path() /
        fmt::format(".{}.{:08x}.partial", destination_.filename().string(), std::random_device()());
    replace_draft(nullptr, draft_.c_str());
    descriptor_ = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    // Replacing a private file must not make it public.
    if (fs::exists(destination_, ignored))
      fs::permissions(draft_, fs::status(destination_).permissions() | fs::perms::owner_write,
                      ignored);
  }
  if (descriptor_ >= 0) return;
  replace_draft(draft_.c_str(), nullptr);
  throw InputError(
      fmt::format("{}: cannot be written: {}", name_, std::generic_category().message(errno)));
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), name_ + ": cannot be written");
}

void OutputFile::append(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written < 0) fail();
    text.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (!draft_.empty() && rename(draft_.c_str(), destination_.c_str()) != 0) fail();
}

void OutputFile::clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, delete_drafts) == SIG_IGN)
      static_cast<void>(std::signal(signal, SIG_IGN));  // As under nohup.
  }
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A quota is then an error like a full disk.
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.append(text);
  file.commit();
}

std::string spreadsheet_text(std::string_view label) {
  if (label.starts_with('"')) {
    std::string doubled;
    for (const char c : label) doubled.append(c == '"' ? 2 : 1, c);
    return '"' + doubled + '"';
  }
  return (is_formula(label) ? "'" : "") + std::string(label);
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

FileLock::FileLock(const fs::path& path, bool wait) : path_(path) {
  // The holder deletes the file as it lets go, so a lock counts only if the name still leads to it.
  for (;;) {
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
      throw InputError(fmt::format("{}: cannot be written: {}", path.parent_path().string(),
                                   std::generic_category().message(errno)));
    if (flock(descriptor_, LOCK_EX | (wait ? 0 : LOCK_NB)) != 0) {
      is_refused_ = errno == EWOULDBLOCK;
      return;
    }
    struct stat held{};
    struct stat named{};
    is_held_ = fstat(descriptor_, &held) == 0 && stat(path.c_str(), &named) == 0 &&
               held.st_ino == named.st_ino;
    if (is_held_) return;
    close(descriptor_);
  }
}

FileLock::~FileLock() {
  if (!is_refused_) unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace epiweave
