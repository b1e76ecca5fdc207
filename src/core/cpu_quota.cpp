#include "core/cpu_quota.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace kinema {
namespace {

/// No quota is "max" in cgroup v2 and -1 in v1.
std::optional<int> read_directory_quota(const std::filesystem::path& directory) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(directory / "cpu.max") >> quota >> period)) {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min(std::ceil(quota / period), 1e6));
}

}  // namespace

std::optional<int> read_cpu_quota(const std::filesystem::path& root) {
  std::optional<int> min_quota;
  std::ifstream lines(root / "proc/self/cgroup");
  // A line is ID:CONTROLLERS:PATH. It has no controllers in cgroup v2.
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    // A container may have its own cgroup mounted as the root, which this also visits.
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const auto quota =
          read_directory_quota(root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu") / group);
      if (quota) min_quota = std::min(*quota, min_quota.value_or(*quota));
      if (group.empty()) break;
    }
  }
  return min_quota;
}

}  // namespace kinema
