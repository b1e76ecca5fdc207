#include "classify/gram.h"
#include "classify/testing.h"

namespace kinema {
namespace {

std::string make_kernel_svm_recipe(std::string_view kernel) {
  return "type = 'kernel-svm'\nkernel = '" + std::string(kernel) + "'";
}

TEST(KernelSvm, EveryKernelFitsAtAnyDataScaleAndReloads) {
  for (const char* kernel : {"linear", "rbf", "sigmoid", "intersection", "chi-squared"}) {
    for (const float scale : {1e-3F, 1e3F}) {
      ClusterDataset data(3, 8, 40, 0.5);
      ClusterDataset test_data(3, 20, 40, 0.5, 2);
      for (ClusterDataset* clusters : {&data, &test_data}) {
        for (float& value : clusters->rows.values()) value = scale * std::abs(value);
      }
      const auto method = read_classifier(Settings::parse(make_kernel_svm_recipe(kernel)));
      const NamedArrays saved =
          method->fit(data.make_training_set(), 1, Observer::get_null_observer())
              .classifier->save();
      EXPECT_GT(test_data.compute_accuracy(*method->load(saved, data.task)), 0.95) << kernel;
    }
  }
}

TEST(KernelSvm, RbfKernelSeparatesRingsAndLinearKernelDoesNot) {
  ClusterDataset rings(2, 0, 2, 0);
  for (int row = 0; row < 60; ++row) {
    const float radius = 1 + row % 2;
    rings.add_row(std::vector{radius * std::cos(row * 1.0F), radius * std::sin(row * 1.0F)},
                  {{row % 2}, row});
  }
  EXPECT_EQ(fit_test_classifier(make_kernel_svm_recipe("rbf"), rings.make_training_set())
                .validation_accuracy,
            1);
  EXPECT_LT(fit_test_classifier(make_kernel_svm_recipe("linear"), rings.make_training_set())
                .validation_accuracy,
            0.8);
}

TEST(KernelSvm, RejectsRowCountAboveGramLimit) {
  const ClusterDataset data(2, kMaxGramRows / 2 + 1, 2, 1);
  EXPECT_THAT([&] { fit_test_classifier(make_kernel_svm_recipe("rbf"), data.make_training_set()); },
              throws_error_with("4096", "4098"));
}

}  // namespace
}  // namespace kinema
