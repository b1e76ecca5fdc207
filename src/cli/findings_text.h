#pragma once

#include <cstddef>
#include <string>

#include "cli/arguments.h"
#include "kinema/findings.h"

namespace kinema::cli {

/// Formats the title, the rows, and the caption wrapped at `width` columns.
std::string format_result_section(const ResultTable& table, std::size_t width);

/// Formats a study's method and tables. Sentences are wrapped to `width` columns.
std::string format_findings(const Findings& findings, std::size_t width);

/// Prints `findings` as text or JSON, and writes the report if `arguments` request one.
void print_findings(const Findings& findings, const CommonArguments& arguments, Console& console);

}  // namespace kinema::cli
