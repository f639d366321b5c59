#include "io/cells.hpp"

#include <fast_float/fast_float.h>

#include <cmath>

#include "common/text.hpp"
#include "epiweave/matrix.hpp"
#include "io/limits.hpp"

namespace epiweave {
namespace {

/// Most cells have nothing to trim, and this is the readers' innermost loop.
inline std::string_view trimmed_quickly(std::string_view cell) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell : trimmed(cell);
}

inline std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  double value = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = fast_float::from_chars_advanced(
      std::to_address(text.begin()), last, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  if (end != last || error == std::errc::invalid_argument) return {};
  return value;
}

Cell classify(double value, CellKind kind) {
  if (std::abs(value) <= limits::score) return {kind, value + 0.0};  // Adding turns -0 into 0.
  return {std::isnan(value) ? CellKind::blank : CellKind::out_of_range, missing};
}

}  // namespace

const std::vector<std::string_view>& CellSplitter::split(std::string_view line) {
  if (separator_ != ' ' && split_plain(line)) return cells_;
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  const bool has_quotes = line.find('"') != std::string_view::npos;
  const char separator = separator_;
  if (separator == ' ') line = trimmed(line);
  for (bool more = true; more;) {
    if (separator == ' ') line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (has_quotes && take_quoted(line, more)) continue;
    const std::size_t end = separator == ' ' ? line.find_first_of(" \t") : line.find(separator);
    more = end != std::string_view::npos;
    cells_.push_back(trimmed_quickly(line.substr(0, end)));
    line.remove_prefix(more ? end + 1 : line.size());
  }
  return cells_;
}

// The lengths of cells cannot be predicted, so none of these loops branches on them.
bool CellSplitter::split_plain(std::string_view line) {
  const char separator = separator_;
  std::uint32_t separators = 0;
  std::uint8_t needs_care = 0;
  for (const char c : line) {
    separators += c == separator ? 1 : 0;
    needs_care |= static_cast<signed char>(c) <= '"' && c != separator ? 1 : 0;
  }
  if (needs_care != 0) return false;
  ends_.resize(separators + 1);
  std::uint32_t* end = ends_.data();
  for (std::uint32_t i = 0; i < line.size(); ++i) {
    *end = i;
    end += line[i] == separator ? 1 : 0;
  }
  *end = static_cast<std::uint32_t>(line.size());
  cells_.resize(ends_.size());
  for (std::uint32_t cell = 0, first = 0; cell < ends_.size(); first = ends_[cell++] + 1) {
    cells_[cell] = {line.data() + first, ends_[cell] - first};
  }
  return true;
}

bool CellSplitter::take_quoted(std::string_view& line, bool& more) {
  const std::size_t open = line.find_first_not_of(' ');
  if (open == std::string_view::npos || line[open] != '"') return false;
  std::size_t close = line.find('"', open + 1);
  while (close != std::string_view::npos && line.substr(close).starts_with("\"\"")) {
    close = line.find('"', close + 2);
  }
  if (close == std::string_view::npos) return false;
  std::string_view cell = line.substr(open + 1, close - open - 1);
  // Tab-separated files such as SGD's have stray quotes, and never a tab inside a cell.
  if (separator_ == '\t' && cell.find('\t') != std::string_view::npos) return false;
  const std::size_t end = separator_ == ' ' ? close + 1 : line.find_first_not_of(' ', close + 1);
  if (end < line.size() && line[end] != separator_) return false;

  if (cell.find('"') != std::string_view::npos) {
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain += cell[i];
    cell = plain;
  }
  cells_.push_back(trimmed(cell));
  more = end < line.size();
  line.remove_prefix(more ? end + 1 : line.size());
  return true;
}

Cell parse_cell(std::string_view text) {
  if (text.empty()) return {CellKind::blank, missing};
  if (const auto value = parse_number(text, '.')) [[likely]] {
    return classify(*value, CellKind::number);
  }
  constexpr std::string_view typeset_minus = "\u2212";
  const bool is_negative = text.starts_with(typeset_minus);
  if (is_negative || text.starts_with('+')) {
    text.remove_prefix(is_negative ? typeset_minus.size() : 1);
    if (text.empty() || text.starts_with('-')) return {};
  }
  const double sign = is_negative ? -1 : 1;
  if (const auto value = parse_number(text, '.')) return classify(sign * *value, CellKind::number);
  if (const auto value = parse_number(text, ','))
    return classify(sign * *value, CellKind::number_with_comma);
  if (is_any_of(text, {"na", "n/a", "#n/a", "#nv", "<na>", "null"}))
    return {CellKind::blank, missing};
  return {};
}

bool is_word(std::string_view text) {
  return parse_cell(text).kind == CellKind::text &&
         std::string_view("0123456789+-.,#(").find(text.front()) == std::string_view::npos;
}

}  // namespace epiweave
