#include "kinema/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/testing.h"
#include "store/file.h"
#include "store/testing.h"

namespace kinema {
namespace {

namespace fs = std::filesystem;

void write_new_content(const fs::path& path) {
  write_output(path, [](std::ostream& out) { out << "ne" << 'w'; });
}

TEST(Output, ReplacesAFileAndKeepsItsPermissions) {
  const TemporaryDirectory directory;
  const fs::path path = write_earlier_output(directory / "out");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  write_new_content(path);
  EXPECT_EQ(read_file_content(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Output, FailurePreservesExistingFileAndLeavesNoTemporary) {
  const TemporaryDirectory directory;
  const fs::path path = write_earlier_output(directory / "out");
  const auto write_then_throw = [](std::ostream& out) {
    out << "half";
    throw Error(ErrorCode::kInvalidArgument, "aborted");
  };
  EXPECT_THAT([&] { write_output(path, write_then_throw); }, throws_error_with("aborted"));
  for (const std::size_t size : {100, 100'000}) {
    const FileSizeLimit limit(50);
    const auto write_over_limit = [&](std::ostream& out) { out << std::string(size, 'x'); };
    EXPECT_THAT([&] { write_output(path, write_over_limit); },
                throws_error_with("cannot write", path.string()));
  }
  EXPECT_EQ(read_file_content(path), "old");
  EXPECT_THAT(list_file_names(directory.path()), testing::ElementsAre("out"));
}

TEST(Output, IsAnonymousUntilCommitted) {
  const TemporaryDirectory directory;
  write_output(directory / "out", [&](std::ostream& out) {
    out << "half";
    EXPECT_THAT(list_file_names(directory.path()), testing::IsEmpty());
  });
  EXPECT_THAT(list_file_names(directory.path()), testing::ElementsAre("out"));
}

TEST(Output, FollowsDanglingSymlink) {
  const TemporaryDirectory directory;
  fs::create_symlink("target", directory / "link");
  write_new_content(directory / "link");
  EXPECT_TRUE(fs::is_symlink(directory / "link"));
  EXPECT_EQ(read_file_content(directory / "target"), "new");
}

TEST(Output, WritesIntoAPipe) {
  const TemporaryDirectory directory;
  ASSERT_EQ(mkfifo((directory / "pipe").c_str(), 0600), 0);
  File pipe = File::open(directory / "pipe", O_RDONLY | O_NONBLOCK);
  write_new_content(directory / "pipe");
  std::string received(3, '\0');
  pipe.read(std::as_writable_bytes(std::span(received)));
  EXPECT_EQ(received, "new");
  EXPECT_TRUE(fs::is_fifo(directory / "pipe"));
}

TEST(CheckOutput, RejectsAnyAliasOfAnInput) {
  const TemporaryDirectory directory;
  const std::vector<fs::path> inputs{directory.write_file("clip", "video"),
                                     directory.write_file("images/1.png", "").parent_path()};
  fs::create_symlink("clip", directory / "soft");
  fs::create_hard_link(directory / "clip", directory / "hard");
  for (const char* name : {"clip", "images/../clip", "soft", "hard", "images/1.png"}) {
    EXPECT_THAT([&] { check_output(directory / name, inputs); },
                throws_error_with("would overwrite"));
  }
  check_output(directory / "other", inputs);
  EXPECT_THAT(list_file_names(directory.path()),
              testing::ElementsAre("clip", "hard", "images", "soft"));
}

TEST(CheckOutput, RejectsUnwritablePaths) {
  const TemporaryDirectory directory;
  fs::create_symlink("loop", directory / "loop");
  EXPECT_THAT([&] { check_output(directory / "no/out", {}); },
              throws_error_with("no/out", "No such"));
  EXPECT_THAT([&] { check_output(directory.path(), {}); }, throws_error_with("is a directory"));
  EXPECT_THAT([&] { check_output(directory / "loop", {}); }, throws_error_with("loop"));
  EXPECT_THAT([&] { check_output(directory / std::string(300, 'x'), {}); },
              throws_error_with("too long"));
  EXPECT_THAT([&] { check_output("", {}); }, throws_error_with("empty"));
}

}  // namespace
}  // namespace kinema
