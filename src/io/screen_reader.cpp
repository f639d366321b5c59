#include <regex>
#include <unordered_map>

#include "common/text.hpp"
#include "io/limits.hpp"
#include "io/score_parser.hpp"
#include "io/stored_screen.hpp"

namespace epiweave {
namespace {

Screen read_table(const InputFile& file, const ReadOptions& options, Reading& reading) {
  Table table(file, options, limits::text_bytes);
  const Layout layout = detect_layout(table, options.format, reading.notes);
  reading.format = fmt::format("{}, {}", layout.description, table.dialect());
  if (options.max_p && !layout.p_value) {
    throw InputError(fmt::format("{}: `max_p` needs the p-values of an SGA file, and this is a {}",
                                 table.name(), layout.description));
  }
  if (layout.format != Format::matrix) return read_pairs(table, layout, options, reading);
  Screen screen = read_matrix(table, layout, options, reading);
  if (options.absent == Absent::as_zero) {
    screen.absent_is_zero = true;
    std::ranges::replace_if(
        screen.scores.cells(), [](double score) { return std::isnan(score); }, unlisted);
  }
  return screen;
}

void note_dates(const Screen& screen, Reading& reading) {
  std::vector<std::string> dates;
  for (const auto* labels : {&screen.rows, &screen.columns}) {
    for (const std::string& label : *labels) {
      const auto gene = gene_behind_date(label);
      if (!gene) continue;
      std::string date = gene->empty() ? label : fmt::format("{} (was it {}?)", label, *gene);
      if (dates.size() < 100 && std::ranges::find(dates, date) == dates.end())
        dates.push_back(std::move(date));
    }
  }
  if (!dates.empty())
    reading.notes.push_back("labels that look like dates made by a spreadsheet: " + some_of(dates));
}

void note_case(const Screen& screen, Reading& reading) {
  std::unordered_map<std::string, std::string_view> rows;
  for (const std::string& label : screen.rows) rows.emplace(lower_case(label), label);
  std::vector<std::string> near_misses;
  for (const std::string& label : screen.columns) {
    const auto row = rows.find(lower_case(label));
    if (row != rows.end() && row->second != label)
      near_misses.push_back(fmt::format("{} and {}", row->second, label));
  }
  if (!near_misses.empty())
    reading.notes.push_back("labels that differ only in case, and count as different genes: " +
                            some_of(near_misses, 3));
}

}  // namespace

void check_memory(const Table& table, std::size_t bytes, const ReadOptions& options) {
  if (bytes <= options.memory) return;
  throw InputError(
      fmt::format("{}: reading the scores needs at least {}, and the memory limit is {}",
                  table.name(), size_text(bytes), size_text(options.memory)));
}

Screen read_screen(const InputFile& file, const ReadOptions& options, Reading& reading) {
  const bool is_hdf5 = options.format == Format::hdf5 || starts_with(file, h5::signature);
  if (is_hdf5) reading.format = "epiweave HDF5";
  Screen screen =
      is_hdf5 ? read_stored_screen(file, options.memory) : read_table(file, options, reading);
  if (options.transpose) screen = transposed(screen);
  if (const std::vector<std::string> repeated = repeated_labels(screen); !repeated.empty()) {
    if (options.duplicates == Duplicates::error) {
      throw InputError(fmt::format("{}: repeated labels: {}", file.name(), some_of(repeated)));
    }
    reading.notes.push_back("repeated labels, kept apart as A, A#2: " + some_of(repeated));
  }
  note_dates(screen, reading);
  note_case(screen, reading);
  return screen;
}

std::optional<std::string> gene_behind_date(std::string_view label) {
  // Building the patterns takes longer than reading a small file, and most labels cannot match.
  const bool could_be = label.size() >= 5 && label.size() <= 19 &&
                        (is_digit(label[0]) || (label[3] == '-' && is_digit(label[4])));
  if (!could_be) return {};
  static const std::string month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
  static const std::regex day_first("0?(\\d\\d?)[-./ ]+" + month + "([-./ ]\\d+)?",
                                    std::regex::icase);
  static const std::regex month_first(month + "-0?(\\d\\d?)", std::regex::icase);
  static const std::regex numeric(R"((\d\d?[./]\d\d?[./]\d\d(\d\d)?|\d{4}-\d\d-\d\d)( [\d:]+)?)");
  const auto gene = [](std::string name, const std::string& number) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
    return name + number;
  };
  const std::string text(label);
  std::smatch parts;
  if (std::regex_match(text, parts, day_first)) return gene(parts[2], parts[1]);
  if (std::regex_match(text, parts, month_first)) return gene(parts[1], parts[2]);
  if (std::regex_match(text, numeric)) return "";
  return {};
}

}  // namespace epiweave
