#include "classify/classifier.h"

#include <array>

#include "classify/kernel_svm.h"
#include "classify/linear_svm.h"
#include "classify/nearest_neighbour.h"
#include "classify/stored_rows.h"
#include "classify/vote.h"

namespace kinema {
namespace {

struct ClassifierType {
  std::string_view name;
  std::unique_ptr<ClassifierMethod> (*read)(Settings&);
};

std::unique_ptr<ClassifierMethod> read_classifier_by_type(Settings settings);

constexpr std::array kClassifierTypes = {
    ClassifierType{"linear-svm", read_linear_svm},
    ClassifierType{"kernel-svm", read_kernel_svm},
    ClassifierType{"nearest-neighbour", read_nearest_neighbour},
    ClassifierType{"vote",
                   [](Settings& settings) { return read_vote(settings, read_classifier_by_type); }},
};

std::unique_ptr<ClassifierMethod> read_classifier_by_type(Settings settings) {
  return settings.get_registry_entry("type", "linear-svm", kClassifierTypes).read(settings);
}

}  // namespace

std::size_t ClassificationTask::count_features() const {
  std::size_t total = 0;
  for (const SignaturePart& part : parts) total += part.column_count;
  return total;
}

std::unique_ptr<ClassifierMethod> read_classifier(Settings settings) {
  auto method = read_classifier_by_type(std::move(settings));
  return method->needs_stored_rows() ? wrap_with_row_storage(std::move(method)) : std::move(method);
}

}  // namespace kinema
