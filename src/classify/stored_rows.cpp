#include "classify/stored_rows.h"

namespace kinema {
namespace {

struct RowStoringClassifier final : Classifier {
  std::vector<float> predict_probabilities(std::span<const float> signature) const override {
    return inner->predict_probabilities(signature);
  }
  NamedArrays save() const override {
    NamedArrays arrays = inner->save();
    arrays.insert("rows", rows);
    return arrays;
  }

  Matrix rows;
  std::unique_ptr<Classifier> inner;
};

class RowStoringMethod final : public ClassifierMethod {
 public:
  explicit RowStoringMethod(std::unique_ptr<ClassifierMethod> inner) : inner_(std::move(inner)) {}

  FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                       Observer& observer) const override {
    auto wrapper = std::make_unique<RowStoringClassifier>();
    wrapper->rows = Matrix(training_set.signatures);
    TrainingSet set_with_rows = training_set;
    set_with_rows.task.stored_rows = wrapper->rows;
    FittedClassifier fitted = inner_->fit(set_with_rows, seed, observer);
    wrapper->inner = std::move(fitted.classifier);
    fitted.classifier = std::move(wrapper);
    return fitted;
  }

  std::unique_ptr<Classifier> load(NamedArrays arrays,
                                   const ClassificationTask& task) const override {
    auto wrapper = std::make_unique<RowStoringClassifier>();
    wrapper->rows = arrays.extract("rows", NamedArrays::kAny, task.count_features());
    ClassificationTask task_with_rows = task;
    task_with_rows.stored_rows = wrapper->rows;
    wrapper->inner = inner_->load(std::move(arrays), task_with_rows);
    return wrapper;
  }

  void check_row_count(std::size_t row_count) const override { inner_->check_row_count(row_count); }

 private:
  std::unique_ptr<ClassifierMethod> inner_;
};

}  // namespace

std::unique_ptr<ClassifierMethod> wrap_with_row_storage(std::unique_ptr<ClassifierMethod> method) {
  return std::make_unique<RowStoringMethod>(std::move(method));
}

}  // namespace kinema
