#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kinema {

struct BuiltInRecipe {
  std::string_view name;
  std::string_view summary;
  std::string_view toml;
};

const std::vector<BuiltInRecipe>& list_built_in_recipes();

/// The configuration of feature extraction and training. Always validated and complete.
class Recipe {
 public:
  /// A built-in recipe or a TOML file, changed by each `KEY=VALUE` of `assignments`.
  static Recipe load(const std::string& name_or_file,
                     const std::vector<std::string>& assignments = {});
  static Recipe parse(std::string_view toml, const std::string& name,
                      const std::vector<std::string>& assignments = {});

  const std::string& name() const;
  /// Every key, defaults included.
  const std::string& to_toml() const;

  struct Stages;
  const Stages& stages() const { return *stages_; }

 private:
  explicit Recipe(std::shared_ptr<const Stages> stages) : stages_(std::move(stages)) {}

  std::shared_ptr<const Stages> stages_;
};

}  // namespace kinema
