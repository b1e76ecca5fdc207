#include "core/settings.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <sstream>

#include "core/throw_error.h"

namespace kinema {

struct Settings::Document {
  toml::table root;
  std::string source;
  std::map<const toml::table*, std::set<std::string, std::less<>>> read_keys;
};

struct Settings::Table {
  std::shared_ptr<Document> document;
  toml::table& values;
  std::string path;  // Empty, or ends in a dot.

  template <class Value>
  toml::node& read_or_insert(std::string_view key, Value&& default_value) {
    document->read_keys[&values].emplace(key);
    return values.insert(key, std::forward<Value>(default_value)).first->second;
  }
};

namespace {

constexpr int kMaxNestingDepth = 32;
// toml++ recurses once for each part of a dotted key, with no limit of its own.
constexpr std::size_t kMaxDotCount = 2000;

/// Counts the dots in `text`, except decimal points of array elements, of which a basis has many.
/// Only the last dot of a dotted key can be mistaken for one of those.
std::size_t count_dots(std::string_view text) {
  std::size_t dot_count = 0;
  for (std::size_t position = text.find('.'); position != text.npos;
       position = text.find('.', position + 1)) {
    const std::size_t next = text.find_first_not_of("0123456789eE+- \r\n", position + 1);
    dot_count += next == text.npos || (text[next] != ',' && text[next] != ']') ? 1 : 0;
  }
  return dot_count;
}

int compute_nesting_depth(const toml::node& node) {
  int max_child_depth = 0;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table)
      max_child_depth = std::max(max_child_depth, compute_nesting_depth(value));
  } else if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list)
      max_child_depth = std::max(max_child_depth, compute_nesting_depth(item));
  }
  return node.is_value() ? 0 : max_child_depth + 1;
}

toml::table parse_toml(std::string_view text, const std::string& source) {
  if (count_dots(text) > kMaxDotCount) {
    throw_error(ErrorCode::kInvalidRecipe, "{}: the recipe exceeds the limit of {} dots", source,
                kMaxDotCount);
  }
  toml::table root = toml::parse(text);
  if (compute_nesting_depth(root) - 1 > kMaxNestingDepth) {
    throw_error(ErrorCode::kInvalidRecipe, "{}: tables and arrays are nested more than {} deep",
                source, kMaxNestingDepth);
  }
  return root;
}

std::string format_toml_value(const toml::node& value) {
  if (value.is_table()) return "a table";
  std::ostringstream text;
  text << toml::toml_formatter(value, toml::format_flags::relaxed_float_precision);
  return text.str();
}

}  // namespace

Settings Settings::parse(std::string_view toml, std::string source) {
  auto document = std::make_shared<Document>();
  try {
    document->root = parse_toml(toml, source);
  } catch (const toml::parse_error& error) {
    throw_error(ErrorCode::kInvalidRecipe, "{}, line {}: {}", source, error.source().begin.line,
                error.description());
  }
  document->source = std::move(source);
  return Settings(std::make_shared<Table>(Table{document, document->root, ""}));
}

void Settings::apply_assignment(std::string_view assignment) {
  const std::size_t equals_position = assignment.find('=');
  if (equals_position == 0 || equals_position == std::string_view::npos) {
    throw_error(ErrorCode::kInvalidRecipe,
                "\"{}\" must have the form KEY=VALUE, as in encoder.words=64", assignment);
  }
  const std::string_view key = assignment.substr(0, equals_position);
  const std::string_view value = assignment.substr(equals_position + 1);
  if (const std::size_t dot_position = key.find('.'); dot_position != std::string_view::npos) {
    // Nested tables have user-defined names, so a misspelt name would silently create a table.
    if (!table_->path.empty() && !has_key(key.substr(0, dot_position))) {
      throw_error(ErrorCode::kInvalidRecipe,
                  "{}: there is no table {}{}; there are: {}. To create it, assign the entire "
                  "table: {}{}={{...}}",
                  table_->document->source, table_->path, key.substr(0, dot_position),
                  fmt::join(list_keys(), ", "), table_->path, key.substr(0, dot_position));
    }
    return get_table(key.substr(0, dot_position))
        .apply_assignment(assignment.substr(dot_position + 1));
  }
  try {
    const toml::table parsed = parse_toml(fmt::format("value = {}", value), std::string(key));
    table_->values.insert_or_assign(key, parsed.at("value"));
  } catch (const toml::parse_error&) {
    table_->values.insert_or_assign(key, value);
  }
}

void Settings::inherit_defaults(const Settings& defaults) {
  for (const auto& [key, value] : defaults.table_->values) table_->values.insert(key, value);
}

bool Settings::has_key(std::string_view key) const { return table_->values.contains(key); }

std::vector<std::string> Settings::list_keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : table_->values) names.emplace_back(key.str());
  return names;
}

Settings Settings::get_table(std::string_view key) {
  toml::table* child_table = table_->read_or_insert(key, toml::table()).as_table();
  if (child_table == nullptr) reject_value(key, "must be a table");
  return Settings(std::make_shared<Table>(
      Table{table_->document, *child_table, fmt::format("{}{}.", table_->path, key)}));
}

bool Settings::get_bool(std::string_view key, bool default_value) {
  const auto value = table_->read_or_insert(key, default_value).value_exact<bool>();
  if (!value) reject_value(key, "must be true or false");
  return *value;
}

int Settings::get_int(std::string_view key, int default_value, Bounds<int> bounds) {
  const auto value = table_->read_or_insert(key, default_value).value_exact<std::int64_t>();
  if (!value || *value < bounds.min || *value > bounds.max) {
    reject_value(key, fmt::format("must be an integer from {} to {}", bounds.min, bounds.max));
  }
  return static_cast<int>(*value);
}

double Settings::get_double(std::string_view key, double default_value, Bounds<double> bounds) {
  const auto value = table_->read_or_insert(key, default_value).value<double>();
  if (!value || !(*value >= bounds.min && *value <= bounds.max)) {
    reject_value(key, fmt::format("must be a number from {} to {}", bounds.min, bounds.max));
  }
  table_->values.insert_or_assign(key, *value);  // So that 25 and 25.0 give one cache key.
  return *value;
}

std::string Settings::get_string(std::string_view key, std::string_view default_value) {
  const auto value = table_->read_or_insert(key, default_value).value_exact<std::string>();
  if (!value) reject_value(key, "must be a string");
  return *value;
}

std::vector<std::vector<float>> Settings::get_matrix(std::string_view key, std::size_t max_extent) {
  table_->document->read_keys[&table_->values].emplace(key);
  if (!table_->values[key].is_array()) return {};
  const auto reject_matrix = [&] {
    reject_value(
        key, fmt::format("must be 1 to {0} rows of equal length, each of 1 to {0} numbers, as in "
                         "[[1, 1], [-1, 1]]",
                         max_extent));
  };
  const auto require_array = [&](const toml::node& node) -> const toml::array& {
    const toml::array* list = node.as_array();
    if (list == nullptr || list->empty() || list->size() > max_extent) reject_matrix();
    return *list;
  };
  std::vector<std::vector<float>> rows;
  for (const toml::node& row : require_array(table_->values.at(key))) {
    rows.emplace_back();
    for (const toml::node& item : require_array(row)) {
      const std::optional<double> value = item.value<double>();
      if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) reject_matrix();
      rows.back().push_back(static_cast<float>(*value));
    }
    if (rows.back().size() != rows.front().size()) reject_matrix();
  }
  return rows;
}

std::size_t Settings::get_choice_index(std::string_view key, std::string_view default_value,
                                       const std::vector<std::string_view>& names) {
  const auto value = table_->read_or_insert(key, default_value).value_exact<std::string>();
  const auto found = value ? std::ranges::find(names, *value) : names.end();
  if (found == names.end())
    reject_value(key, fmt::format("must be one of: {}", fmt::join(names, ", ")));
  return found - names.begin();
}

void Settings::reject_value(std::string_view key, std::string_view rule) const {
  const toml::node* value = table_->values.get(key);
  throw_error(ErrorCode::kInvalidRecipe, "{}: {}{} is {}, but {}", table_->document->source,
              table_->path, key, value != nullptr ? format_toml_value(*value) : "missing", rule);
}

void Settings::reject_unread_keys() const {
  const auto& read_keys = table_->document->read_keys[&table_->values];
  for (const auto& [key, value] : table_->values) {
    if (!read_keys.contains(key.str())) {
      throw_error(ErrorCode::kInvalidRecipe, "{}: unknown key {}{}; the valid keys are: {}",
                  table_->document->source, table_->path, key.str(), fmt::join(read_keys, ", "));
    }
    if (value.is_table()) Settings(*this).get_table(key.str()).reject_unread_keys();
  }
}

std::string Settings::to_toml() const {
  std::ostringstream text;
  text << toml::toml_formatter(table_->values, toml::format_flags::none);
  return text.str();
}

}  // namespace kinema
