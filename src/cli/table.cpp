#include "cli/table.h"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "cli/text.h"

namespace kinema::cli {

constexpr std::size_t kColumnGap = 2;

void TextTable::add_row(std::vector<std::string> cells) {
  assert(cells.size() == widths_.size());
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = escape_text(cells[column]);
    widths_[column] = std::max(widths_[column], get_display_width(cells[column]));
  }
  rows_.push_back(std::move(cells));
}

std::size_t TextTable::compute_width() const {
  return std::accumulate(widths_.begin(), widths_.end(), kColumnGap * (widths_.size() - 1));
}

std::string TextTable::to_string() const {
  std::string output;
  for (const std::vector<std::string>& cells : rows_) {
    std::string line;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string padding(widths_[column] - get_display_width(cells[column]), ' ');
      line += alignments_[column] == 'r' ? padding + cells[column] : cells[column] + padding;
      line.append(kColumnGap, ' ');
    }
    output += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return output;
}

}  // namespace kinema::cli
