#include "cli/evaluation_text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "cli/text.h"

namespace kinema::cli {
namespace {

using testing::HasSubstr;

/// Each class has 9 correct clips, and the last class has 3 more that are predicted as the first.
Evaluation make_test_evaluation(std::size_t class_count, const std::string& name_prefix) {
  Evaluation evaluation;
  for (std::size_t index = 0; index < class_count; ++index) {
    evaluation.classes.push_back(name_prefix + std::to_string(index));
    evaluation.metrics.confusion.emplace_back(class_count)[index] = 9;
  }
  evaluation.metrics.confusion.back().front() = 3;
  evaluation.metrics.per_class.resize(class_count);
  return evaluation;
}

TEST(EvaluationText, NamesTheColumnsWhenTheyFit) {
  Evaluation evaluation = make_test_evaluation(2, "run");
  evaluation.metrics.per_class[0].unlabelled_count = 1;
  EXPECT_THAT(format_results(evaluation, 80), HasSubstr("      run0  run1  (none)\n"
                                                        "run0     9     .       1\n"
                                                        "run1     3     9       .\n"));
}

TEST(EvaluationText, NumbersTheColumnsOfLongNames) {
  EXPECT_THAT(format_results(make_test_evaluation(2, std::string(90, 'x')), 80),
              HasSubstr("2 xxxxxxxxxxxxxx…xxxxxxxxxxxx1  3  9\n"));
}

TEST(EvaluationText, ListsTopConfusionsForManyClasses) {
  EXPECT_THAT(format_results(make_test_evaluation(100, "c"), 80),
              HasSubstr("    3  100 c99     1 c0\n"));
}

TEST(EvaluationText, FitsEightyColumns) {
  for (const std::size_t class_count : {2, 10, 15, 100}) {
    std::istringstream text(
        format_results(make_test_evaluation(class_count, std::string(90, 'x')), 80));
    for (std::string line; std::getline(text, line);)
      EXPECT_LE(get_display_width(line), 80) << line;
  }
}

}  // namespace
}  // namespace kinema::cli
