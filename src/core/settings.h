#pragma once

#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kinema {

template <class Number>
struct Bounds {
  Number min;
  Number max;
};

/// One table of a recipe. Each stage reads its own keys with their defaults and bounds, so its
/// options are defined in one function. A default that is read is written back, so the document
/// becomes complete and is independent of later changes to the defaults.
///
/// Copies share one document. Errors name the full key, its value and the violated rule.
class Settings {
 public:
  /// `source` identifies the document in error messages.
  static Settings parse(std::string_view toml, std::string source = "recipe");

  /// Applies `key.path=value`. A value that is not valid TOML is stored as a string, so it needs no
  /// quotes.
  void apply_assignment(std::string_view assignment);
  /// Copies each key of `defaults` that this table lacks.
  void inherit_defaults(const Settings& defaults);

  bool has_key(std::string_view key) const;
  std::vector<std::string> list_keys() const;
  /// Returns the table under `key`, creating an empty one if it is absent.
  Settings get_table(std::string_view key);

  bool get_bool(std::string_view key, bool default_value);
  int get_int(std::string_view key, int default_value, Bounds<int> bounds);
  double get_double(std::string_view key, double default_value, Bounds<double> bounds);
  std::string get_string(std::string_view key, std::string_view default_value);
  /// Returns equal-length rows of numbers, with at most `max_extent` rows and columns. Empty if the
  /// value is not an array.
  std::vector<std::vector<float>> get_matrix(std::string_view key, std::size_t max_extent);
  /// Returns the index in `names` of the value of `key`.
  std::size_t get_choice_index(std::string_view key, std::string_view default_value,
                               const std::vector<std::string_view>& names);
  /// Returns the entry of `registry` whose `name` equals the value of `key`.
  template <class Registry>
  const auto& get_registry_entry(std::string_view key, std::string_view default_value,
                                 const Registry& registry) {
    std::vector<std::string_view> names;
    names.reserve(std::size(registry));
    for (const auto& entry : registry) names.emplace_back(entry.name);
    return registry[get_choice_index(key, default_value, names)];
  }

  /// Throws because the value of `key` violates a stage-specific `rule`, such as "must be even".
  [[noreturn]] void reject_value(std::string_view key, std::string_view rule) const;
  /// Throws for the first key, at any depth, that no stage has read.
  void reject_unread_keys() const;

  std::string to_toml() const;

 private:
  struct Document;
  struct Table;
  explicit Settings(std::shared_ptr<Table> table) : table_(std::move(table)) {}

  std::shared_ptr<Table> table_;
};

}  // namespace kinema
