#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kinema {

/// How clips are divided into those that train and those that test.
enum class Protocol {
  kSplit,
  kLeaveOneGroupOut,
  kGroupFolds,
  kStratifiedFolds,
  kRepeatedSplits,
  // From here on, each is the published protocol of one data set.
  kWeizmann,
  kKth,
  kUcfSports,
  kHollywood2,
  kUcf101,
  kHmdb51,
};

/// In the order of `Protocol`.
inline constexpr std::array<std::string_view, 11> kProtocolNames = {"split",
                                                                    "leave-one-group-out",
                                                                    "group-folds",
                                                                    "stratified-folds",
                                                                    "repeated-splits",
                                                                    "weizmann",
                                                                    "kth",
                                                                    "ucf-sports",
                                                                    "hollywood2",
                                                                    "ucf101",
                                                                    "hmdb51"};

constexpr std::string_view get_protocol_name(Protocol protocol) {
  return kProtocolNames[static_cast<std::size_t>(protocol)];
}

/// Throws for a name that is not in `kProtocolNames`.
Protocol parse_protocol(std::string_view name);

struct EvaluateOptions {
  /// Defaults to the strictest protocol that the dataset supports.
  std::optional<Protocol> protocol;
  /// The number of folds. Without `protocol`, setting it also selects a fold protocol.
  std::optional<int> fold_count;
  /// The number of random splits, and the fraction of each class that they test. Without
  /// `protocol`, setting either also selects repeated splits.
  std::optional<int> repeat_count{};
  std::optional<double> test_fraction{};
};

}  // namespace kinema
