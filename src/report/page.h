#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kinema/report.h"
#include "report/element.h"

namespace kinema::report {

struct Page {
  /// Such as "Evaluation".
  std::string kind;
  std::string title;
  Element content{};
  std::vector<SkippedClip> skipped{};
  /// Either `recipe_name` or both may be empty.
  std::string recipe_name{};
  std::string recipe_toml{};
};

/// Returns the last path component of `options.subject`, or `default_title` if there is none.
std::string make_page_title(const ReportOptions& options, std::string_view default_title);

/// Writes `page` to `file`, followed by the skipped clips and the provenance section.
void write_page(const std::filesystem::path& file, const Page& page, const ReportOptions& options);

}  // namespace kinema::report
