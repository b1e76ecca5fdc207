#pragma once

#include <string>

#include "kinema/findings.h"
#include "report/element.h"

namespace kinema::report {

std::string format_result_value(double value, ResultTable::Unit unit);
Element make_result_table(const ResultTable& result);
/// Returns the table under its title and caption.
Element make_result_table_section(const ResultTable& result);

}  // namespace kinema::report
