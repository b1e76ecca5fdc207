#include "core/cpu_quota.h"

#include <fstream>

#include "core/testing.h"

namespace kinema {
namespace {

class CpuQuotaTest : public testing::Test {
 protected:
  ~CpuQuotaTest() override { remove_all(root); }

  void write_file(const std::string& name, const std::string& text) const {
    create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }

  std::filesystem::path root = testing::TempDir() + "cgroup-" + std::to_string(getpid());
};

TEST_F(CpuQuotaTest, UsesSmallestQuotaOfAncestorsInVersion2) {
  EXPECT_EQ(read_cpu_quota(root), std::nullopt);
  write_file("proc/self/cgroup", "0::/pod/job");
  write_file("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
  EXPECT_EQ(read_cpu_quota(root), std::nullopt);
  write_file("sys/fs/cgroup/cpu.max", "800000 100000");
  write_file("sys/fs/cgroup/pod/cpu.max", "250000 100000");
  EXPECT_EQ(read_cpu_quota(root), 3);
}

TEST_F(CpuQuotaTest, ReadsContainerRootInVersion1) {
  write_file("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc");
  write_file("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(read_cpu_quota(root), std::nullopt);
  write_file("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  EXPECT_EQ(read_cpu_quota(root), 1);
}

}  // namespace
}  // namespace kinema
