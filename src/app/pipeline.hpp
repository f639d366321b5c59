#pragma once

#include "app/input_check.hpp"
#include "app/stage_cache.hpp"
#include "epiweave/study.hpp"

namespace epiweave {

/// What the points of a sweep have in common.
struct Common {
  StageCache cache;
  std::vector<EdgeRule> networks;  ///< One pass over a matrix serves all of these.
  std::string screen_key;          ///< Of the screen that was read last.
  LoadedScreen screen;
};

/// The stages of an experiment, in order. Each command runs those that it needs. A stage that takes
/// a `root` writes its part of the result file.
class Pipeline {
 public:
  Pipeline(Experiment experiment, Console& console, Common& common);

  /// Stands for the inputs' content and every setting that bears on the results.
  [[nodiscard]] const std::string& fingerprint();

  void read_screen();
  void read_edges(const h5::Node& root);
  void read_annotations();

  /// Refuses a study that cannot fit, and tells the session how large it is.
  void plan(bool finds_modules);
  void plan_imputation(Method method);

  /// Later stages read the completed matrix.
  Imputation impute();
  void impute(const h5::Node& root);
  void compare_profiles(const h5::Node& root);
  void find_modules(const h5::Node& root);
  void judge(const h5::Node& root);

  /// The config, checksums, device and stage times.
  void record(const h5::Node& root);

  [[nodiscard]] const Experiment& experiment() const { return experiment_; }
  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] const Annotations& annotations() const { return annotations_; }
  [[nodiscard]] const std::shared_ptr<const Screen>& screen() const { return screen_; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] ImputeOptions impute_options() const;

 private:
  /// Describes the named settings, and the content of the files among them.
  std::string recipe(std::initializer_list<std::string_view> prefixes);
  const std::vector<std::pair<std::string, std::string>>& checksums();

  /// Every rule that a pass over a matrix must serve.
  [[nodiscard]] std::vector<EdgeRule> edge_rules() const;

  /// The screen as read, its completed copy, and the profiles.
  [[nodiscard]] std::size_t held_bytes(Transform transform) const;

  void write_similarity(const h5::Node& group, const Profiles& profiles, Transform transform,
                        Measure measure, const OnesCensus& census);
  std::optional<Recovery> recover_complexes(const std::shared_ptr<const Screen>& screen);

  Experiment experiment_;
  Session session_;
  Common& common_;
  InputFile input_;
  std::vector<std::pair<std::string, std::string>> checksums_;  ///< By config key.
  std::string fingerprint_;
  std::shared_ptr<const Screen> screen_;
  BinaryRule rule_;
  Annotations annotations_;
  Study study_;
};

}  // namespace epiweave
