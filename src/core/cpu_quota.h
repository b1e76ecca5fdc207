#pragma once

#include <filesystem>
#include <optional>

namespace kinema {

/// Returns the smallest CPU quota of this process's cgroup and its ancestors, rounded up to whole
/// cores, if there is one. Reads cgroup v1 and v2, from /proc and /sys under `root`.
std::optional<int> read_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace kinema
