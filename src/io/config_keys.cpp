#include "io/config_keys.hpp"

#include <cmath>
#include <numeric>
#include <regex>

#include "common/text.hpp"
#include "io/cells.hpp"
#include "io/text_reader.hpp"

namespace epiweave {
namespace {

namespace fs = std::filesystem;

std::string text_in(const Setting& setting) {
  if (!setting.value.IsScalar()) throw setting.error("needs one value");
  const std::string& text = setting.value.Scalar();
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    throw setting.error("holds a control character");
  return std::string(trimmed(text));
}

/// Each of these reads one kind of value, and writes it.
struct Text {
  static std::string read(const Setting& setting) { return text_in(setting); }
  static YAML::Node write(const std::string& text) {
    return text.empty() ? YAML::Node() : YAML::Node(text);
  }
};

struct Path {
  static fs::path read(const Setting& setting) { return path_in(setting); }
  static YAML::Node write(const fs::path& path) {
    return Text::write(path.empty() || path == "-" ? path : fs::absolute(path).lexically_normal());
  }
};

struct Number {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  [[nodiscard]] double read(const Setting& setting) const {
    const Cell cell = parse_cell(text_in(setting));
    if (!cell.is_number())
      throw setting.error(fmt::format("is {}, which is not a number", excerpt(text_in(setting))));
    if (cell.value < least || cell.value > most)
      throw setting.error(fmt::format("must be from {} to {}", least, most));
    return cell.value;
  }
  static YAML::Node write(double number) { return YAML::Node(fmt::format("{}", number)); }
};

struct Count {
  double least = 0;
  double most = 1e9;

  [[nodiscard]] std::size_t read(const Setting& setting) const {
    // 20,000 and 20.000 are twenty thousand to some and twenty to others.
    const std::string text = text_in(setting);
    const bool has_thousands =
        text.size() > 4 && (text[text.size() - 4] == '.' || text[text.size() - 4] == ',');
    const double number = Number{least, most}.read(setting);
    if (has_thousands || number != std::floor(number))
      throw setting.error("must be a whole number, without separators");
    return static_cast<std::size_t>(number);
  }
  static YAML::Node write(std::size_t count) { return YAML::Node(count); }
};

struct Size {
  static std::size_t read(const Setting& setting) {
    static const std::regex form(R"((\d+([.,]\d+)?) *([kmgt])i?b?)");
    const std::string text = lower_case(text_in(setting)).substr(0, 20);
    std::smatch parts;
    if (!std::regex_match(text, parts, form))
      throw setting.error("must be a size such as 512MiB or 4GiB");
    const auto unit = static_cast<int>(std::string_view("kmgt").find(parts.str(3)));
    const double bytes = std::ldexp(parse_cell(parts.str(1)).value, 10 * (unit + 1));
    if (!(bytes >= 1024 && bytes < 1e18)) throw setting.error("is out of range");
    return static_cast<std::size_t>(bytes);
  }
  static YAML::Node write(std::size_t bytes) {
    return YAML::Node(fmt::format("{}KiB", bytes >> 10U));
  }
};

struct Flag {
  static bool read(const Setting& setting) {
    const std::string word = text_in(setting);
    if (!is_any_of(word, {"true", "yes", "on", "1", "false", "no", "off", "0"}))
      throw setting.error("must be true or false");
    return is_any_of(word, {"true", "yes", "on", "1"});
  }
  static YAML::Node write(bool flag) { return YAML::Node(flag); }
};

template <class Value>
struct Choice {
  std::span<const std::string_view> names;

  [[nodiscard]] Value read(const Setting& setting) const {
    std::string word = lower_case(text_in(setting));
    std::ranges::replace_if(word, [](char c) { return c == '_' || c == ' '; }, '-');
    const auto found = std::ranges::find(names, word);
    if (found != names.end()) return static_cast<Value>(found - names.begin());
    throw setting.error(fmt::format("is {}, which is not one of {}{}", excerpt(text_in(setting)),
                                    fmt::join(names, ", "), suggest(word, names)));
  }
  [[nodiscard]] YAML::Node write(Value value) const {
    return YAML::Node(std::string(names[static_cast<std::size_t>(value)]));
  }
};

struct MeasureName {
  static Measure read(const Setting& setting) {
    std::vector<std::string_view> names;
    for (const Measure& measure : all_measures) names.push_back(measure.name);
    return all_measures.at(Choice<std::size_t>{names}.read(setting));
  }
  static YAML::Node write(Measure measure) { return YAML::Node(std::string(measure.name)); }
};

struct DeviceName : Text {
  static std::string read(const Setting& setting) {
    std::string name = lower_case(text_in(setting));
    const bool is_numbered = name.starts_with("cuda:") && name.size() > 5 && name.size() < 9 &&
                             name.find_first_not_of("0123456789", 5) == std::string::npos;
    if (!is_numbered && !is_any_of(name, {"auto", "cpu", "cpu:avx2", "cpu:baseline", "cuda"}))
      throw setting.error("must be auto, cpu, cuda, cuda:N, cpu:avx2 or cpu:baseline");
    return name;
  }
};

template <class Kind, class T>
void assign(const Kind& kind, const Setting& setting, T& field) {
  field = static_cast<T>(kind.read(setting));
}

template <class Kind, class T>
void assign(const Kind& kind, const Setting& setting, std::optional<T>& field) {
  assign(kind, setting, field.emplace());
}

template <class Kind, class T>
void assign(const Kind& kind, const Setting& setting, std::vector<T>& field) {
  std::vector<YAML::Node> items;
  if (setting.value.IsSequence()) {
    for (const YAML::Node& item : setting.value) items.push_back(item);
  } else if (std::is_same_v<Kind, Path> || setting.key == "slurm.options") {
    items.push_back(setting.value);
  } else {
    const std::string text = text_in(setting);
    for (const std::string_view word : split_words(text, ','))
      items.emplace_back(std::string(word));
  }
  if (items.empty() && !std::is_same_v<T, std::string> && !std::is_same_v<Kind, Path>)
    throw setting.error("needs at least one value");
  field.clear();
  for (const YAML::Node& item : items) {
    T value = kind.read({setting.key, item, setting.place, setting.folder});
    if (std::ranges::find(field, value) == field.end()) field.push_back(std::move(value));
  }
}

template <class Kind, class T>
YAML::Node node_of(const Kind& kind, const T& field) {
  return kind.write(field);
}

template <class Kind, class T>
YAML::Node node_of(const Kind& kind, const std::optional<T>& field) {
  return field ? kind.write(*field) : YAML::Node();
}

template <class Kind, class T>
YAML::Node node_of(const Kind& kind, const std::vector<T>& field) {
  // An empty list of anything but words stands for the default.
  YAML::Node list(field.empty() && !std::is_same_v<T, std::string> ? YAML::NodeType::Null
                                                                   : YAML::NodeType::Sequence);
  for (const T& item : field) list.push_back(kind.write(item));
  list.SetStyle(YAML::EmitterStyle::Flow);
  return list;
}

template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

template <class Kind, class T>
Key key(std::string_view name, Kind kind, T* (*field)(Experiment&)) {
  return {name, is_vector<T>, std::is_same_v<Kind, Path>,
          [=](const Setting& setting, Experiment& experiment) {
            assign(kind, setting, *field(experiment));
          },
          [=](Experiment& experiment) { return node_of(kind, *field(experiment)); }};
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a.substr(0, 100)) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

constexpr std::array<std::string_view, 2> component_names{"largest", "all"};

}  // namespace

#define EPIWEAVE_FIELD(member) (+[](Experiment& experiment) { return &experiment.member; })

std::span<const Key> config_keys() {
  static const std::vector<Key> keys{
      key("input.path", Path{}, EPIWEAVE_FIELD(input)),
      key("input.format", Choice<Format>{format_names}, EPIWEAVE_FIELD(read.format)),
      key("input.separator", Choice<Separator>{separator_names}, EPIWEAVE_FIELD(read.separator)),
      key("input.skip_lines", Count{}, EPIWEAVE_FIELD(read.skip_lines)),
      key("input.sheet", Text{}, EPIWEAVE_FIELD(read.sheet)),
      key("input.transpose", Flag{}, EPIWEAVE_FIELD(read.transpose)),
      key("input.absent", Choice<Absent>{absent_names}, EPIWEAVE_FIELD(read.absent)),
      key("input.duplicates", Choice<Duplicates>{duplicates_names},
          EPIWEAVE_FIELD(read.duplicates)),
      key("input.filters.max_p", Number{0, 1}, EPIWEAVE_FIELD(read.max_p)),
      key("input.filters.min_measured", Count{}, EPIWEAVE_FIELD(min_measured)),
      key("input.filters.min_measured_share", Number{0, 1}, EPIWEAVE_FIELD(min_measured_share)),
      key("impute.method", Choice<Method>{method_names}, EPIWEAVE_FIELD(impute.method)),
      key("impute.k", Count{1, 1000}, EPIWEAVE_FIELD(impute.k)),
      key("impute.min_overlap", Count{2}, EPIWEAVE_FIELD(impute.min_overlap)),
      key("impute.fill_diagonal", Flag{}, EPIWEAVE_FIELD(impute.fill_diagonal)),
      key("impute.folds", Count{0, 1000}, EPIWEAVE_FIELD(folds)),
      key("impute.strong.above", Number{}, EPIWEAVE_FIELD(strong.above)),
      key("impute.strong.below", Number{}, EPIWEAVE_FIELD(strong.below)),
      key("transforms", Choice<Transform>{transform_names}, EPIWEAVE_FIELD(transforms)),
      key("measures", MeasureName{}, EPIWEAVE_FIELD(measures)),
      key("binarize.above", Number{}, EPIWEAVE_FIELD(above)),
      key("binarize.below", Number{}, EPIWEAVE_FIELD(below)),
      key("similarity.min_overlap", Count{1}, EPIWEAVE_FIELD(min_overlap)),
      key("similarity.store", Flag{}, EPIWEAVE_FIELD(stores_matrices)),
      key("network.edges", Count{1}, EPIWEAVE_FIELD(network.edges)),
      key("network.threshold", Number{}, EPIWEAVE_FIELD(network.threshold)),
      key("modules.min_size", Count{2}, EPIWEAVE_FIELD(min_size)),
      key("modules.max_size", Count{2}, EPIWEAVE_FIELD(max_size)),
      key("modules.weighted", Flag{}, EPIWEAVE_FIELD(weighted)),
      key("modules.components", Choice<bool>{component_names}, EPIWEAVE_FIELD(all_components)),
      key("annotations.gaf", Path{}, EPIWEAVE_FIELD(annotations.gaf)),
      key("annotations.obo", Path{}, EPIWEAVE_FIELD(annotations.obo)),
      key("annotations.genes", Path{}, EPIWEAVE_FIELD(annotations.genes)),
      key("annotations.complexes", Path{}, EPIWEAVE_FIELD(annotations.complexes)),
      key("annotations.categories", Path{}, EPIWEAVE_FIELD(annotations.categories)),
      key("annotations.gene_sets", Path{}, EPIWEAVE_FIELD(annotations.gene_sets)),
      key("annotations.drop_evidence", Text{}, EPIWEAVE_FIELD(annotations.drop_evidence)),
      key("clusterings", Path{}, EPIWEAVE_FIELD(clusterings)),
      key("seed", Count{0, 1e15}, EPIWEAVE_FIELD(seed)),
      key("output", Path{}, EPIWEAVE_FIELD(output)),
      key("device", DeviceName{}, EPIWEAVE_FIELD(resources.device)),
      key("threads", Count{1, 1e4}, EPIWEAVE_FIELD(resources.threads)),
      key("memory", Size{}, EPIWEAVE_FIELD(resources.memory)),
      key("slurm.partition", Text{}, EPIWEAVE_FIELD(slurm.partition)),
      key("slurm.account", Text{}, EPIWEAVE_FIELD(slurm.account)),
      key("slurm.time", Text{}, EPIWEAVE_FIELD(slurm.time)),
      key("slurm.gpus", Count{0, 64}, EPIWEAVE_FIELD(slurm.gpus)),
      key("slurm.options", Text{}, EPIWEAVE_FIELD(slurm.options)),
  };
  return keys;
}

InputError Setting::error(std::string_view cause) const {
  return InputError(place.starts_with('-') && !place.starts_with("--set")
                        ? fmt::format("{} {}", place, cause)
                        : fmt::format("{}: {} {}", place, key, cause));
}

fs::path path_in(const Setting& setting) {
  const std::string text = text_in(setting);
  if (text.empty()) throw setting.error("names no file");
  const char* const home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe)
  if (text.starts_with("~/") && home != nullptr) return fs::path(home) / text.substr(2);
  return text == "-" ? fs::path(text) : setting.folder / text;
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  return fmt::format(
      "; did you mean {}?", std::ranges::min(known, {}, [word](std::string_view name) {
        // A right word in the wrong section is as near as a word can be.
        const auto last_part = [](std::string_view key) { return key.substr(key.rfind('.') + 1); };
        return last_part(word) == last_part(name) ? 1 : 2 * edit_distance(word, name);
      }));
}

}  // namespace epiweave
