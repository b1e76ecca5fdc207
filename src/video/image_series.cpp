#include "video/image_series.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "core/throw_error.h"
#include "video/numeric_key.h"

namespace kinema {
namespace {

/// More distinct values than this in a field of the names do not identify cameras or channels.
constexpr std::size_t kMaxSeriesCount = 8;
constexpr std::size_t kUnixTimeDigitCount = 10;

/// A number in a file name.
struct Field {
  /// Has the precision of a 64-bit integer, for times in nanoseconds.
  long double value = 0;
  std::size_t offset = 0;
  std::size_t integer_digit_count = 0;
  std::size_t end_offset = 0;

  bool has_fraction() const { return end_offset > offset + integer_digit_count; }
};

struct ImageName {
  std::string text;
  std::vector<Field> fields{};
};
using Names = std::span<const ImageName>;

long double parse_digits(std::string_view digits) {
  return std::accumulate(digits.begin(), digits.end(), 0.0L,
                         [](long double value, char digit) { return 10 * value + (digit - '0'); });
}

/// With `parses_decimals`, two numbers joined by a dot are one field, unless they are part of a
/// longer chain such as a date.
std::vector<Field> parse_fields(std::string_view name, bool parses_decimals) {
  const std::string_view stem = name.substr(0, name.rfind('.'));
  const auto skip_digits = [&](std::size_t offset) {
    return std::min(stem.find_first_not_of(kDigits, offset), stem.size());
  };
  const auto starts_fraction = [&](std::size_t offset) {
    return offset < stem.size() && stem[offset] == '.' && skip_digits(offset + 1) > offset + 1;
  };
  std::vector<Field> fields;
  for (std::size_t offset = 0;
       (offset = stem.find_first_of(kDigits, offset)) != std::string_view::npos;) {
    const std::size_t end = skip_digits(offset);
    Field field{parse_digits(stem.substr(offset, end - offset)), offset, end - offset, end};
    if (parses_decimals && starts_fraction(end) && !starts_fraction(skip_digits(end + 1)) &&
        (fields.empty() || !starts_fraction(fields.back().end_offset))) {
      field.end_offset = skip_digits(end + 1);
      const std::string_view fraction = stem.substr(end + 1, field.end_offset - end - 1);
      field.value += parse_digits(fraction) / std::pow(10.0L, fraction.size());
    }
    offset = fields.emplace_back(field).end_offset;
  }
  return fields;
}

/// In "shot1.9" and "shot1.10" the dot separates a constant from a counter. A decimal fraction of
/// variable length has no such trailing zero.
bool has_decimal_numbers(const std::vector<std::string>& names) {
  std::set<long double> integer_parts;
  std::set<std::size_t> fraction_lengths;
  bool has_trailing_zero = false;
  for (const std::string& name : names) {
    const std::vector<Field> fields = parse_fields(name, true);
    const auto decimal = std::ranges::find_if(fields, &Field::has_fraction);
    if (decimal == fields.end()) continue;
    integer_parts.insert(std::floor(decimal->value));
    if (integer_parts.size() > 1 || decimal->integer_digit_count >= kUnixTimeDigitCount)
      return true;
    const std::size_t length =
        decimal->end_offset - decimal->offset - decimal->integer_digit_count - 1;
    fraction_lengths.insert(length);
    has_trailing_zero |= length > 1 && name[decimal->end_offset - 1] == '0';
  }
  return fraction_lengths.size() > 1 && !has_trailing_zero;
}

bool has_smaller_numbers(const ImageName& a, const ImageName& b) {
  return std::ranges::lexicographical_compare(a.fields, b.fields, {}, &Field::value, &Field::value);
}

[[noreturn]] void throw_several_series(const std::string& directory, const std::string& a,
                                       const std::string& b) {
  throw_error(ErrorCode::kInvalidVideo,
              "{}: contains several image sequences, such as those of {} and {}; each needs a "
              "directory of its own",
              directory, a, b);
}

/// Moves the names that do not have the most common prefix from `names` to the result.
std::vector<std::string> remove_single_images(const std::string& directory,
                                              std::vector<std::string>& names) {
  std::map<std::string, std::vector<std::string>> groups;
  for (std::string& name : std::exchange(names, {}))
    groups[name.substr(0, name.find_first_of(kDigits))].push_back(name);
  const auto largest =
      std::ranges::max_element(groups, {}, [](const auto& group) { return group.second.size(); });
  names = std::move(largest->second);
  groups.erase(largest);
  std::vector<std::string> single_names;
  for (const auto& [prefix, group] : groups) {
    if (group.size() > 1 || groups.size() >= names.size())
      throw_several_series(directory, names[0], group[0]);
    single_names.push_back(group[0]);
  }
  return single_names;
}

/// Returns the indices of the fields that all names have, and whose value varies.
std::vector<std::size_t> find_varying_fields(Names names) {
  std::size_t field_count = SIZE_MAX;
  for (const ImageName& name : names) field_count = std::min(field_count, name.fields.size());
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < field_count; ++index) {
    const auto differs = [&](const ImageName& name) {
      return name.fields[index].value != names[0].fields[index].value;
    };
    if (std::ranges::any_of(names, differs)) indices.push_back(index);
  }
  return indices;
}

/// Whether the `varying` fields are parts of one date and time, as in "2024-05-01_12-30-59_960",
/// and none of them identifies a series, as in "cam2_0001".
bool is_split_timestamp(Names names, const std::vector<std::size_t>& varying) {
  const auto& [text, fields] = names[0];
  if (fields.size() < 3 && fields[0].integer_digit_count < 6) return false;
  for (const std::size_t index : varying) {
    const std::size_t digit_count = fields[index].integer_digit_count;
    const std::string_view prefix = std::string_view(text).substr(0, fields[index].offset);
    const std::string_view label = prefix.substr(prefix.find_last_of(kDigits) + 1);
    const bool is_labelled =
        std::ranges::count_if(label, [](unsigned char c) { return std::isalpha(c) != 0; }) > 1;
    if ((is_labelled && digit_count < 4) || (digit_count == 1 && index != varying.back()))
      return false;
  }
  return std::ranges::any_of(names, [&](const ImageName& name) {
    return name.fields[varying.back()].value > kMaxSeriesCount;
  });
}

/// Throws if the text around `field_index` shows several series whose numbers do not coincide.
void check_constant_text(const std::string& directory, Names names, std::size_t field_index) {
  const auto get_prefix = [&](const ImageName& name) {
    return name.text.substr(0, name.fields[field_index].offset);
  };
  const auto get_suffix = [&](const ImageName& name) {
    return name.text.substr(name.fields[field_index].end_offset);
  };
  std::set<std::string> suffixes;
  std::vector<std::size_t> change_indices;
  for (std::size_t index = 1; index < names.size(); ++index) {
    if (get_prefix(names[index]) != get_prefix(names[0]))
      throw_several_series(directory, names[0].text, names[index].text);
    suffixes.insert(get_suffix(names[index]));
    if (get_suffix(names[index]) != get_suffix(names[index - 1])) change_indices.push_back(index);
  }
  if (suffixes.size() <= kMaxSeriesCount &&
      change_indices.size() > std::max(names.size() / 2, 2 * suffixes.size()))
    throw_several_series(directory, names[change_indices[0] - 1].text,
                         names[change_indices[0]].text);
}

/// Returns the seconds per unit of a field that is a timestamp, or 0.
double detect_time_unit(Names names, std::size_t field_index) {
  const Field& first = names[0].fields[field_index];
  const bool is_unix_time =
      first.integer_digit_count >= kUnixTimeDigitCount && names[0].text[first.offset] == '1';
  if (first.has_fraction() || names[1].fields[field_index].has_fraction()) {
    const long double interval = names[1].fields[field_index].value - first.value;
    if (first.integer_digit_count <= kUnixTimeDigitCount)
      return is_unix_time || interval < 0.5 ? 1 : 0;
  }
  const std::size_t exponent = first.integer_digit_count - kUnixTimeDigitCount;
  return is_unix_time && (exponent == 3 || exponent == 6 || exponent == 9) ? std::pow(0.1, exponent)
                                                                           : 0;
}

/// Returns the positions that a frame counter implies, or none if the field is not a counter.
std::vector<double> compute_counter_positions(Names names, std::size_t field_index) {
  std::vector<std::int64_t> values;
  for (const ImageName& name : names) {
    const Field& field = name.fields[field_index];
    if (field.has_fraction() || field.value >= 1e9) return {};
    values.push_back(static_cast<std::int64_t>(field.value));
  }
  std::int64_t step = 0;
  for (const std::int64_t value : values) step = std::gcd(step, value - values[0]);
  std::vector<double> positions{0};
  std::size_t consecutive_count = 0;
  for (std::size_t index = 1; index < values.size(); ++index) {
    const std::int64_t excess = values[index] - values[index - 1] - step;
    // A time of day, as HHMMSS or HHMMSSmmm, jumps from second 59 to 100.
    if (names[index].fields[field_index].integer_digit_count >= 6 &&
        (excess == 40 || excess == 40000) && values[index] % (excess / 40 * 100) < step)
      return {};
    consecutive_count += excess == 0 ? 1 : 0;
    positions.push_back(static_cast<double>(values[index] - values[0]) / static_cast<double>(step));
  }
  return 4 * consecutive_count >= values.size() ? positions : std::vector<double>();
}

void read_timing(const std::string& directory, Names names, ImageSeries& series) {
  const auto duplicate = std::ranges::adjacent_find(names, std::not_fn(has_smaller_numbers));
  if (duplicate != names.end())
    throw_several_series(directory, duplicate[0].text, duplicate[1].text);
  const std::vector<std::size_t> varying = find_varying_fields(names);
  if (varying.empty()) return;
  const auto find_repetition = [&](std::size_t index) {
    return std::ranges::adjacent_find(names, std::greater_equal(), [&](const ImageName& name) {
      return name.fields[index].value;
    });
  };
  const auto clock = std::ranges::find(varying, names.end(), find_repetition);
  if (clock == varying.end()) {
    if (is_split_timestamp(names, varying)) return;
    throw_several_series(directory, names.front().text, names.back().text);
  }
  if (clock == varying.begin()) check_constant_text(directory, names, *clock);
  const double time_unit = detect_time_unit(names, *clock);
  if (time_unit == 0) {
    series.positions = compute_counter_positions(names, *clock);
    return;
  }
  for (const ImageName& name : names)
    series.timestamps.push_back(
        static_cast<double>(name.fields[*clock].value - names[0].fields[*clock].value) * time_unit);
}

}  // namespace

ImageSeries sort_image_series(const std::string& directory, std::vector<std::string> names) {
  std::ranges::sort(names);
  ImageSeries series{.ignored_names = remove_single_images(directory, names)};
  const bool parses_decimals = has_decimal_numbers(names);
  std::vector<ImageName> parsed_names;
  parsed_names.reserve(names.size());
  for (const std::string& name : names)
    parsed_names.push_back({name, parse_fields(name, parses_decimals)});
  std::ranges::stable_sort(parsed_names, has_smaller_numbers);
  read_timing(directory, parsed_names, series);
  for (ImageName& name : parsed_names) series.names.push_back(std::move(name.text));
  return series;
}

}  // namespace kinema
