#include "io/table.hpp"

#include <fstream>

#include "common/text.hpp"
#include "io/limits.hpp"
#include "io/xlsx.hpp"

namespace epiweave {
namespace {

constexpr std::string_view separators = "\t;, ";  // In the order of Separator, after `automatic`.

struct Line {
  std::string_view text;
  std::size_t number;
};

/// Whether every comma stands between two digits, as in "A B 0,5" or "ARG5,6 B 0.5".
bool has_only_inner_commas(std::string_view line) {
  for (std::size_t at = line.find(','); at != std::string_view::npos; at = line.find(',', at + 1)) {
    if (at == 0 || at + 1 == line.size() || !is_digit(line[at - 1]) || !is_digit(line[at + 1]))
      return false;
  }
  return true;
}

/// The first separator that splits most lines. Titles and comments are at the top, and do not vote.
char choose_separator(std::span<const Line> lines) {
  const std::span<const Line> voters = lines.subspan(lines.size() / 3);
  const auto splits_most = [&](char separator) {
    CellSplitter splitter(separator);
    return 2 * std::ranges::count_if(
                   voters, [&](const Line& line) { return splitter.split(line.text).size() > 1; }) >
           std::ssize(voters);
  };
  if (splits_most('\t')) return '\t';
  // A list of classes in one cell has semicolons too, but then not as many on every line.
  const auto semicolons = [](const Line& line) { return std::ranges::count(line.text, ';'); };
  const bool is_even =
      std::ranges::all_of(voters, [&](const Line& line) { return semicolons(line) > 0; });
  if (splits_most(';') && (is_even || !splits_most(','))) return ';';
  const bool may_be_decimal = std::ranges::all_of(voters, has_only_inner_commas, &Line::text);
  if (splits_most(',') && !(may_be_decimal && splits_most(' '))) return ',';
  return ' ';
}

}  // namespace

Table::Table(const InputFile& file, const ReadOptions& options, std::size_t most_bytes)
    : is_workbook_(starts_with(file, "PK\x03\x04")),
      file_(is_workbook_ ? sheet_as_text(file, options.sheet) : file),
      reader_(file_, most_bytes) {
  if (starts_with(file, "\xD0\xCF\x11\xE0")) {
    throw InputError(name() + ": this is an old Excel workbook (xls); save it as xlsx or as text");
  }
  if (!is_workbook_ && !options.sheet.empty()) {
    throw InputError(name() + ": a sheet is named, but this is not an xlsx workbook");
  }
  constexpr std::size_t enough_lines = 200;
  constexpr std::size_t enough_bytes = std::size_t{1} << 18U;
  constexpr std::size_t fewest_lines = 12;
  std::vector<Line> lines;
  std::size_t bytes = 0;
  const auto has_enough = [&] {
    return lines.size() >= (bytes < enough_bytes ? enough_lines : fewest_lines);
  };
  while (!has_enough() && read_ahead_.size() < enough_lines) {
    auto block = reader_.next();
    if (!block) break;
    read_ahead_.emplace_back(std::move(*block))
        .for_each_line([&](std::string_view text, std::size_t number) {
          const bool is_blank = text.find_first_not_of(" \t,;\"") == std::string_view::npos;
          const bool is_remark = text.starts_with('!') || lower_case(text.substr(0, 4)) == "sep=";
          if (number <= options.skip_lines || is_blank || is_remark || has_enough()) return;
          lines.push_back({text, number});
          bytes += text.size();
        });
    if (lines.empty()) read_ahead_.clear();
  }
  if (!is_workbook_) {
    separator_ = options.separator == Separator::automatic
                     ? choose_separator(lines)
                     : separators[static_cast<std::size_t>(options.separator) - 1];
  }
  CellSplitter splitter(separator_);
  for (const Line& line : lines) {
    const Cells cells = splitter.split(line.text);
    if (has_content(cells)) head_.push_back({line.number, {cells.begin(), cells.end()}});
  }
  if (head_.empty()) throw InputError(name() + ": the file is empty");
}

std::span<const Row> Table::records() const {
  std::span<const Row> rows = head_;
  const auto is_title = [](const Row& row) {
    return row.at(0).starts_with('#') ||
           std::ranges::count(row.cells, "") + 1 >= std::ssize(row.cells);
  };
  while (rows.size() > 1 && is_title(rows.front())) rows = rows.subspan(1);
  return rows;
}

std::string Table::dialect() const {
  if (is_workbook_) return "xlsx";
  return fmt::format("{}-separated", separator_names.at(separators.find(separator_) + 1));
}

std::optional<TextBlock> Table::next_block() {
  if (read_ahead_.empty()) return reader_.next();
  TextBlock block = std::move(read_ahead_.front());
  read_ahead_.pop_front();
  return block;
}

bool starts_with(const InputFile& file, std::string_view signature) {
  std::string start(signature.size(), 0);
  std::ifstream(file.path(), std::ios::binary).read(start.data(), std::ssize(start));
  return start == signature;
}

std::string checked_label(std::string_view label, std::string_view file, std::size_t line) {
  if (label.empty()) throw error_at(file, line, "a gene has no label");
  const auto refuse = [&](std::string_view cause) {
    return error_at(file, line, fmt::format("the label {} {}", excerpt(label), cause));
  };
  if (label.size() > limits::label_bytes) {
    throw refuse(fmt::format("is longer than {} bytes", limits::label_bytes));
  }
  if (!is_utf8(label)) throw refuse("is not UTF-8; save the file as UTF-8");
  if (std::ranges::any_of(label, [](unsigned char c) { return c < ' '; })) {
    throw refuse("holds a control character");
  }
  // Undoes `spreadsheet_text`, so that our own tables read back as they were.
  const bool is_guarded = label.starts_with('\'') && is_formula(label.substr(1));
  return std::string(label.substr(is_guarded ? 1 : 0));
}

}  // namespace epiweave
