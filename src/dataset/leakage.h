#pragma once

#include <optional>
#include <span>
#include <string>

#include "dataset/motion_sketch.h"
#include "kinema/dataset.h"

namespace kinema {

/// Identifies a clip for leakage checks. Models store those of their training clips, so it contains
/// no path.
struct ClipFingerprint {
  /// The hash of the whole video.
  std::string content_hash;
  std::optional<ClipInterval> interval;
  /// Empty if the group is the recording itself, which `content_hash` identifies.
  std::string group_hash;
  /// Of the whole video. Only its first clip has it.
  MotionSketch sketch{};
};

/// Returns an empty string for an empty name.
std::string hash_group_name(std::string_view name);

/// A training or test clip. `clip` is null if only the fingerprint is known.
struct SplitMember {
  ClipFingerprint fingerprint;
  const Clip* clip = nullptr;
  /// Equal for copies and near-duplicates of one video.
  std::string content_key = fingerprint.content_hash;
};

/// Throws, naming the clips, if a test clip shares its content or group with a training clip.
/// Disjoint intervals of one video may be in both sets if their groups differ.
void check_no_split_leakage(std::span<const SplitMember> train, std::span<const SplitMember> test);

/// The same for the clips that a model was trained on.
void check_no_model_leakage(std::span<const ClipFingerprint> train,
                            std::span<const SplitMember> test);

/// Warns about clips with the same video and interval but different labels.
void warn_conflicting_duplicates(std::span<const SplitMember> clips, Observer& observer);

}  // namespace kinema
