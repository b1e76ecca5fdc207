#include "classify/vote.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "classify/parts.h"
#include "core/throw_error.h"

namespace kinema {
namespace {

using PartitionKey = std::array<int, 2>;

/// Partitions a signature: parts with the same key go to the same voters.
struct PartitionScheme {
  std::string_view name;
  PartitionKey (*get_key)(const SignaturePart&);
};

constexpr std::array kPartitionSchemes = {
    PartitionScheme{"voters", [](const SignaturePart&) { return PartitionKey{}; }},
    PartitionScheme{"scales", [](const SignaturePart& part) { return part.scale; }},
    PartitionScheme{"dictionaries",
                    [](const SignaturePart& part) { return PartitionKey{part.dictionary_index}; }},
    PartitionScheme{"channels",
                    [](const SignaturePart& part) { return PartitionKey{part.channel_index}; }},
};

/// One partition of the signature, with one classifier per method.
struct EnsembleMember {
  ClassificationTask task;
  std::vector<std::unique_ptr<Classifier>> voters;
  /// Indices of the members whose classifiers may also score this partition.
  std::vector<std::size_t> neighbour_indices;
};

/// Whether `a` and `b` have the same histogram layout and are one scale apart in space or in time.
bool is_adjacent_scale(const ClassificationTask& a, const ClassificationTask& b) {
  return std::ranges::equal(a.parts, b.parts, [](const SignaturePart& p, const SignaturePart& q) {
    return p.channel_index == q.channel_index && p.dictionary_index == q.dictionary_index &&
           p.column_count == q.column_count &&
           std::abs(p.scale[0] - q.scale[0]) + std::abs(p.scale[1] - q.scale[1]) == 1;
  });
}

std::string make_voter_prefix(std::size_t member_index, std::string_view method_name) {
  return fmt::format("{}-{}", method_name, member_index);
}

struct VotingClassifier final : Classifier {
  /// A class's score is (vote count + mean probability) / (voter count + 1). The majority therefore
  /// wins, and the mean probability only breaks ties.
  std::vector<float> predict_probabilities(std::span<const float> signature) const override {
    const auto has_zero_input = [&](const EnsembleMember& member) {
      return is_zero_signature(member.task, signature);
    };
    // If the whole signature is zero, no member abstains: a class may have been trained on static
    // clips.
    const bool all_inputs_zero = std::ranges::all_of(members, has_zero_input);
    std::vector<std::vector<float>> predictions;
    for (const EnsembleMember& member : members) {
      if (has_zero_input(member) && !all_inputs_zero) continue;
      for (std::size_t method_index = 0; method_index < method_names.size(); ++method_index) {
        predictions.push_back(predict_member(member, method_index, signature));
      }
    }
    const ClassificationTask& task = members.front().task;
    const float voter_count = predictions.size();
    std::vector<float> scores(task.class_count);
    for (const std::vector<float>& prediction : predictions) {
      const std::size_t best_label = std::ranges::max_element(prediction) - prediction.begin();
      for (std::size_t label = 0; label < scores.size(); ++label) {
        const bool is_predicted =
            task.is_multilabel ? prediction[label] > 0.5F : label == best_label;
        scores[label] +=
            ((is_predicted ? 1 : 0) + prediction[label] / voter_count) / (voter_count + 1);
      }
    }
    for (float& score : scores) score = std::min(score, 1.0F);
    return scores;
  }

  /// Returns the prediction of the member's classifier, or of a neighbour's if that is more
  /// confident (thesis eq. 7.5).
  std::vector<float> predict_member(const EnsembleMember& member, std::size_t method_index,
                                    std::span<const float> signature) const {
    std::vector<float> most_confident =
        member.voters[method_index]->predict_probabilities(signature);
    for (const std::size_t index : member.neighbour_indices) {
      std::vector<float> remapped_signature(signature.size());
      for (std::size_t part_index = 0; part_index < member.task.parts.size(); ++part_index) {
        const SignaturePart& source_part = member.task.parts[part_index];
        std::copy_n(&signature[source_part.first_column], source_part.column_count,
                    &remapped_signature[members[index].task.parts[part_index].first_column]);
      }
      std::vector<float> candidate =
          members[index].voters[method_index]->predict_probabilities(remapped_signature);
      if (std::ranges::max(candidate) > std::ranges::max(most_confident))
        most_confident = std::move(candidate);
    }
    return most_confident;
  }

  NamedArrays save() const override {
    NamedArrays arrays;
    for (std::size_t member_index = 0; member_index < members.size(); ++member_index) {
      for (std::size_t method_index = 0; method_index < method_names.size(); ++method_index) {
        arrays.insert_with_prefix(make_voter_prefix(member_index, method_names[method_index]),
                                  members[member_index].voters[method_index]->save());
      }
    }
    return arrays;
  }

  std::vector<std::string> method_names;
  std::vector<EnsembleMember> members;
};

/// Forwards each distinct warning once; hundreds of voters emit the same ones for one training set.
class DeduplicatingObserver final : public Observer {
 public:
  explicit DeduplicatingObserver(Observer& inner) : inner_(inner) {}

  void warn(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    if (seen_messages_.emplace(message).second) inner_.warn(message);
  }

 private:
  Observer& inner_;
  std::mutex mutex_;
  std::set<std::string> seen_messages_;
};

class VoteMethod final : public ClassifierMethod {
 public:
  VoteMethod(Settings& settings, VoterReader read_voter)
      : partition_scheme_(settings.get_registry_entry("over", "voters", kPartitionSchemes)),
        use_neighbours_(settings.get_bool("neighbours", false)) {
    if (use_neighbours_ && partition_scheme_.name != "scales") {
      settings.reject_value("neighbours", "requires a vote over scales");
    }
    Settings voters = settings.get_table("voters");
    method_names_ = voters.list_keys();
    if (method_names_.empty())
      settings.reject_value("voters", "must contain one table per voter type");
    for (const std::string& name : method_names_)
      methods_.push_back(read_voter(voters.get_table(name)));
  }

  FittedClassifier fit(const TrainingSet& training_set, std::uint64_t seed,
                       Observer& observer) const override {
    auto ensemble = make_unfitted_classifier(training_set.task);
    DeduplicatingObserver deduplicating_observer(observer);
    std::atomic<bool> used_mirrors = false;
    tbb::parallel_for(std::size_t{0}, ensemble->members.size() * methods_.size(),
                      [&](std::size_t index) {
                        EnsembleMember& member = ensemble->members[index / methods_.size()];
                        const std::size_t method_index = index % methods_.size();
                        TrainingSet member_set = training_set;
                        member_set.task = member.task;
                        FittedClassifier fitted =
                            methods_[method_index]->fit(member_set, seed, deduplicating_observer);
                        member.voters[method_index] = std::move(fitted.classifier);
                        if (fitted.used_mirrors) used_mirrors = true;
                      });
    return {std::move(ensemble), std::nullopt, used_mirrors};
  }

  std::unique_ptr<Classifier> load(NamedArrays arrays,
                                   const ClassificationTask& task) const override {
    auto ensemble = make_unfitted_classifier(task);
    for (std::size_t index = 0; index < ensemble->members.size(); ++index) {
      EnsembleMember& member = ensemble->members[index];
      for (std::size_t method_index = 0; method_index < methods_.size(); ++method_index) {
        member.voters[method_index] = methods_[method_index]->load(
            arrays.extract_by_prefix(make_voter_prefix(index, method_names_[method_index])),
            member.task);
      }
    }
    return ensemble;
  }

  bool needs_stored_rows() const override {
    return std::ranges::any_of(methods_,
                               [](const auto& method) { return method->needs_stored_rows(); });
  }

  void check_row_count(std::size_t row_count) const override {
    for (const auto& method : methods_) method->check_row_count(row_count);
  }

 private:
  std::unique_ptr<VotingClassifier> make_unfitted_classifier(const ClassificationTask& task) const {
    std::map<PartitionKey, std::vector<SignaturePart>> parts_by_key;
    for (const SignaturePart& part : task.parts)
      parts_by_key[partition_scheme_.get_key(part)].push_back(part);
    auto ensemble = std::make_unique<VotingClassifier>();
    ensemble->method_names = method_names_;
    for (auto& [key, parts] : parts_by_key) {
      EnsembleMember& member = ensemble->members.emplace_back();
      member.task = {std::move(parts), task.class_count, task.is_multilabel, task.stored_rows};
      member.voters.resize(methods_.size());
    }
    if (use_neighbours_) link_neighbours(task, ensemble->members);
    return ensemble;
  }

  static void link_neighbours(const ClassificationTask& task,
                              std::vector<EnsembleMember>& members) {
    if (!std::ranges::all_of(task.parts, &SignaturePart::has_shared_codebook)) {
      throw_error(ErrorCode::kInvalidRecipe,
                  "a vote with neighbours = true requires the same codebook at all scales: "
                  "set encoder.scales to \"shared-words\"");
    }
    for (EnsembleMember& member : members) {
      for (std::size_t other_index = 0; other_index < members.size(); ++other_index) {
        if (is_adjacent_scale(member.task, members[other_index].task))
          member.neighbour_indices.push_back(other_index);
      }
    }
  }

  PartitionScheme partition_scheme_;
  bool use_neighbours_;
  std::vector<std::string> method_names_;
  std::vector<std::unique_ptr<ClassifierMethod>> methods_;
};

}  // namespace

std::unique_ptr<ClassifierMethod> read_vote(Settings& settings, VoterReader read_voter) {
  return std::make_unique<VoteMethod>(settings, read_voter);
}

}  // namespace kinema
