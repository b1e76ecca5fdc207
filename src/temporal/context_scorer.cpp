#include "temporal/context_scorer.h"

#include <algorithm>
#include <utility>

namespace kinema {

ContextScorer::ContextScorer(const ContextModel& model, Options options, StepCallback on_step)
    : model_(model),
      options_(std::move(options)),
      on_step_(std::move(on_step)),
      components_(model.features().get_component_count()),
      pending_inputs_(36, model.features().get_input_count()) {}

void ContextScorer::add_rows(PackedRowsView rows) {
  constexpr std::size_t kBatchRowCount = 96;
  constexpr TimeStepIndex kPreliminaryInterval = 3;
  const TableLayout& layout = model_.features().layout();
  const std::size_t row_count = layout.count_rows(rows);
  for (std::size_t first = 0; first < row_count; first += kBatchRowCount) {
    const Matrix batch = model_.features().compute_components(
        layout.slice_rows(rows, first, std::min(kBatchRowCount, row_count - first)));
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const TimeStepIndex index = components_.count_rows();
      components_.push(batch.row(row));
      statuses_.push_back(layout.unpack_status(rows, first + row));
      if (std::ssize(statuses_) > 2 * kMaxContextRadius) statuses_.pop_front();
      if (index >= kMaxContextRadius) queue_step(next_index_++, /*is_preliminary=*/false);
      if (options_.on_preliminary_step && index % kPreliminaryInterval == kPreliminaryInterval - 1)
        queue_step(index, /*is_preliminary=*/true);
    }
  }
  score_pending_steps();
}

void ContextScorer::finish() {
  while (next_index_ < components_.count_rows())
    queue_step(next_index_++, /*is_preliminary=*/false);
  score_pending_steps();
}

void ContextScorer::queue_step(TimeStepIndex index, bool is_preliminary) {
  model_.features().write_inputs(components_, index, pending_inputs_.row(pending_steps_.size()));
  const StepGate gate =
      find_step_gate(statuses_, index - components_.count_rows() + std::ssize(statuses_));
  pending_steps_.push_back({index, gate, is_preliminary});
  if (pending_steps_.size() == pending_inputs_.rows()) score_pending_steps();
}

void ContextScorer::score_pending_steps() {
  const Matrix outputs =
      model_.compute_outputs(pending_inputs_.view().slice_rows(0, pending_steps_.size()));
  for (std::size_t row = 0;
       const auto& [index, gate, is_preliminary] : std::exchange(pending_steps_, {})) {
    (is_preliminary ? options_.on_preliminary_step : on_step_)(
        index, model_.interpret_outputs(outputs.row(row++), gate, options_.reject_unknown,
                                        options_.smoothing));
  }
}

}  // namespace kinema
