#include "store/digest.h"

#include "core/testing.h"

namespace kinema {
namespace {

TEST(Digest, IsXxHashOfTheBytes) {
  EXPECT_EQ(hash_text("").to_hex(), "99aa06d3014798d86001c324468d497f");
  const TemporaryDirectory directory;
  const std::string bytes = std::string(200'000, 'x') + "end";
  EXPECT_EQ(hash_content(directory.write_file("file", bytes)), hash_text(bytes));
  EXPECT_THAT([&] { hash_content(directory / "absent"); },
              throws_error_with("absent", "No such file"));
}

TEST(Digest, DirectoryHashDependsOnImageContentAndOrder) {
  const TemporaryDirectory directory;
  const auto hash_images = [&](const std::string& name, const char* first, const char* second) {
    directory.write_file(name + "/1.png", first);
    directory.write_file(name + "/2.png", second);
    return hash_content(directory / name);
  };
  directory.write_file("copy/.DS_Store", "metadata");
  EXPECT_EQ(hash_images("clip", "a", "b"), hash_images("copy", "a", "b"));
  EXPECT_NE(hash_images("clip", "a", "b"), hash_images("reversed", "b", "a"));
  EXPECT_NE(hash_images("clip", "a", "b"), hash_images("regrouped", "ab", ""));
}

}  // namespace
}  // namespace kinema
