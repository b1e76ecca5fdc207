#include "store/archive.h"

#include "core/testing.h"
#include "store/npy.h"
#include "store/npz_writer.h"
#include "store/testing.h"
#include "store/zip_file.h"

namespace kinema {
namespace {

NamedArrays make_test_arrays() {
  NamedArrays arrays;
  arrays.insert("encoder/centres", make_random_matrix(5, 3, 1));
  arrays.insert("none", Matrix(0, 7));
  return arrays;
}

void write_zip(const std::filesystem::path& path,
               const std::map<std::string, std::string>& members) {
  OutputFile output(path);
  ZipWriter zip(output.get_file());
  for (const auto& [name, content] : members) zip.add_member(name, {as_byte_span(content)});
  zip.finish();
  output.commit();
}

TEST(Archive, RoundTripsManifestAndArrays) {
  const TemporaryDirectory directory;
  save_archive(directory / "model", "{}", make_test_arrays());
  const Archive loaded = load_archive(directory / "model");
  EXPECT_EQ(loaded.manifest, "{}");
  EXPECT_EQ(loaded.arrays.entries(), make_test_arrays().entries());
  EXPECT_THAT(list_file_names(directory.path()), testing::ElementsAre("model"));
}

TEST(Archive, IsStoredUncompressedWithFixedTimestamp) {
  const TemporaryDirectory directory;
  save_archive(directory / "model", "{}", make_test_arrays());
  // Bytes 8-13 of the first local file header: compression method, time and date.
  EXPECT_EQ(read_file_content(directory / "model").substr(8, 6), std::string("\0\0\0\0\x21\0", 6));
}

TEST(Archive, CorruptionOrTruncationNeverLoadsWrongValues) {
  const TemporaryDirectory directory;
  save_archive(directory / "model", "{}", make_test_arrays());
  const std::string original_bytes = read_file_content(directory / "model");
  const NamedArrays expected = make_test_arrays();
  std::size_t rejected_count = 0;
  for (std::size_t offset = 0; offset < original_bytes.size(); ++offset) {
    EXPECT_THROW(load_archive(directory.write_file("cut", original_bytes.substr(0, offset))), Error)
        << offset;
    std::string corrupted_bytes = original_bytes;
    corrupted_bytes[offset] ^= 0x55;
    try {
      const Archive loaded = load_archive(directory.write_file("changed", corrupted_bytes));
      EXPECT_EQ(loaded.manifest, "{}");
      EXPECT_EQ(loaded.arrays.entries(), expected.entries()) << offset;
    } catch (const Error&) {
      ++rejected_count;
    }
  }
  EXPECT_GT(rejected_count, original_bytes.size() / 2);
}

TEST(Archive, ReportsCauseForNonModelFile) {
  const TemporaryDirectory directory;
  EXPECT_THAT([&] { load_archive(directory / "absent"); },
              throws_error_with("absent", "No such file"));
  EXPECT_THAT([&] { load_archive(directory.path()); }, throws_error_with("not a regular file"));
  EXPECT_THAT([&] { load_archive(directory.write_file("a", "")); }, throws_error_with("empty"));
  EXPECT_THAT([&] { load_archive(directory.write_file("b", "hello")); },
              throws_error_with("not a zip"));
  write_zip(directory / "c", {{"notes.txt", "hello"}});
  EXPECT_THAT([&] { load_archive(directory / "c"); },
              throws_error_with("manifest.json", "missing"));
}

TEST(Archive, ValidatesShapeBeforeAllocating) {
  const TemporaryDirectory directory;
  for (const std::uint64_t row_count : {1ULL << 40, 1ULL << 62}) {
    write_zip(directory / "model",
              {{"manifest.json", "{}"}, {"big.npy", format_npy_header(row_count, 4)}});
    EXPECT_THAT([&] { load_archive(directory / "model"); },
                throws_error_with("big.npy", "does not match"));
  }
}

TEST(Archive, ValidatesManifestBeforeReadingArrays) {
  const TemporaryDirectory directory;
  write_zip(directory / "model", {{"manifest.json", "newer"}, {"a.npy", "another format"}});
  const auto reject_manifest = [](const std::string& manifest) {
    throw Error(ErrorCode::kInvalidArgument, manifest);
  };
  EXPECT_THAT([&] { load_archive(directory / "model", reject_manifest); },
              throws_error_with("newer"));
}

TEST(Archive, PreservesExistingFileWhenDiskIsFull) {
  const TemporaryDirectory directory;
  write_earlier_output(directory / "model", OutputKind::kModel);
  NamedArrays arrays;
  arrays.insert("large", Matrix(100, 100));
  {
    const FileSizeLimit limit(1000);
    EXPECT_THAT([&] { save_archive(directory / "model", "{}", arrays); },
                throws_error_with("cannot write"));
  }
  EXPECT_EQ(read_file_content(directory / "model"), "old");
  EXPECT_THAT(list_file_names(directory.path()), testing::ElementsAre("model"));
}

TEST(NpzWriter, ChunkedAppendsMatchSaveArchiveBytes) {
  const TemporaryDirectory directory;
  const Matrix wide = make_random_matrix(900, 40, 2);
  const MatrixView narrow = wide.view().slice_cols(3, 5);
  NpzWriter writer(directory / "streamed");
  writer.add_text("manifest.json", "{}");
  writer.append("empty", Matrix(0, 2));
  for (std::size_t row = 0; row < wide.rows(); row += 300) {
    writer.append("wide", wide.view().slice_rows(row, 300));
    writer.append("narrow", narrow.slice_rows(row, 300));
  }
  writer.commit();

  NamedArrays arrays;
  arrays.insert("empty", Matrix(0, 2));
  arrays.insert("narrow", Matrix(narrow));
  arrays.insert("wide", wide);
  save_archive(directory / "whole", "{}", arrays);
  EXPECT_TRUE(read_file_content(directory / "streamed") == read_file_content(directory / "whole"));
  EXPECT_THAT(list_file_names(directory.path()), testing::ElementsAre("streamed", "whole"));
}

}  // namespace
}  // namespace kinema
