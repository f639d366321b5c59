#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace epiweave {

/// Splits lines into trimmed, unquoted cells. A space as separator stands for any run of blanks.
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  /// The cells last until the next call, and as long as the line.
  const std::vector<std::string_view>& split(std::string_view line);

 private:
  /// Returns false, having done nothing, if the line may hold a quote or something to trim.
  bool split_plain(std::string_view line);
  /// Takes a quoted cell and its separator off `line`, if it starts with one that is well closed.
  bool take_quoted(std::string_view& line, bool& more);

  char separator_;
  std::vector<std::string_view> cells_;
  std::vector<std::uint32_t> ends_;
  std::deque<std::string> unescaped_;
};

enum class CellKind : std::uint8_t { blank, number, number_with_comma, out_of_range, text };

struct Cell {
  CellKind kind = CellKind::text;
  double value = 0;

  [[nodiscard]] bool is_number() const {
    return kind == CellKind::number || kind == CellKind::number_with_comma;
  }
};

Cell parse_cell(std::string_view text);

/// Whether a cell is a word, and not a number that went wrong, such as `0.5x`, `1-Oct` or `inf`.
bool is_word(std::string_view text);

}  // namespace epiweave
