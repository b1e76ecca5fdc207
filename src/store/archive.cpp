#include "store/archive.h"

#include <fcntl.h>

#include <algorithm>
#include <deque>

#include "core/throw_error.h"
#include "store/npy.h"
#include "store/output_file.h"
#include "store/zip_file.h"

namespace kinema {
namespace {

constexpr char kManifestName[] = "manifest.json";
constexpr std::string_view kArrayExtension = ".npy";

constexpr std::uint64_t kMaxManifestMegabytes = 512;
constexpr std::uint64_t kMaxArchiveGigabytes = 16;

/// Also called when writing, so that every written archive can be loaded.
void check_archive_size(const std::string& name, std::uint64_t manifest_size,
                        std::uint64_t total_size) {
  if (manifest_size > kMaxManifestMegabytes << 20) {
    throw_error(ErrorCode::kLimitExceeded,
                "{}: the size of {} exceeds {} MB, the limit for a model", name, kManifestName,
                kMaxManifestMegabytes);
  }
  if (total_size > kMaxArchiveGigabytes << 30) {
    throw_error(ErrorCode::kLimitExceeded,
                "{}: the total size exceeds {} GB, the limit for a model", name,
                kMaxArchiveGigabytes);
  }
}

/// Runs `operation` and prefixes the message of any Error it throws with `context`.
template <class Operation>
auto run_with_error_context(const std::string& context, Operation operation) {
  try {
    return operation();
  } catch (const Error& error) {
    throw_error(ErrorCode::kInvalidModel, "{}: {}", context, error.what());
  }
}

std::string read_manifest(ZipReader& zip) {
  const auto member = std::ranges::find(zip.members(), kManifestName, &ZipReader::Member::name);
  if (member == zip.members().end())
    throw_error(ErrorCode::kInvalidModel, "the archive member is missing");
  std::string text(member->size, '\0');
  ZipReader::Stream stream = zip.open_member(*member);
  stream.read(std::as_writable_bytes(std::span(text)));
  stream.verify();
  return text;
}

Matrix read_array(ZipReader& zip, const ZipReader::Member& member) {
  ZipReader::Stream stream = zip.open_member(member);
  Matrix array = read_npy(member.size, [&](std::span<std::byte> bytes) { stream.read(bytes); });
  stream.verify();
  return array;
}

void write_archive(File& file, std::string_view manifest, const NamedArrays& arrays) {
  std::deque<std::string> headers;
  ZipWriter zip(file);
  zip.add_member(kManifestName, {as_byte_span(manifest)});
  std::uint64_t total_size = manifest.size();
  for (const auto& [name, array] : arrays.entries()) {
    headers.push_back(format_npy_header(array.rows(), array.cols()));
    zip.add_member(name + std::string(kArrayExtension),
                   {as_byte_span(headers.back()), std::as_bytes(array.values())});
    total_size += headers.back().size() + array.values().size_bytes();
  }
  check_archive_size(file.name(), manifest.size(), total_size);
  zip.finish();
}

Archive read_archive(File file, const ManifestValidator& check_manifest) {
  const std::string name = file.name();
  const std::string error_context = name + " is damaged or is not a Kinema model";
  ZipReader zip = run_with_error_context(error_context, [&] { return ZipReader(std::move(file)); });
  std::uint64_t total_size = 0;
  for (const ZipReader::Member& member : zip.members()) {
    total_size += member.size;
    check_archive_size(name, member.name == kManifestName ? member.size : 0, total_size);
  }

  Archive archive;
  archive.manifest = run_with_error_context(error_context + ": " + kManifestName,
                                            [&] { return read_manifest(zip); });
  if (check_manifest) check_manifest(archive.manifest);
  for (const ZipReader::Member& member : zip.members()) {
    if (!member.name.ends_with(kArrayExtension)) continue;
    archive.arrays.insert(member.name.substr(0, member.name.size() - kArrayExtension.size()),
                          run_with_error_context(error_context + ": " + member.name,
                                                 [&] { return read_array(zip, member); }));
  }
  return archive;
}

}  // namespace

void save_archive(const std::filesystem::path& path, std::string_view manifest,
                  const NamedArrays& arrays) {
  OutputFile output(path, OutputKind::kModel);
  write_archive(output.get_file(), manifest, arrays);
  output.commit();
}

std::string serialize_archive(std::string_view manifest, const NamedArrays& arrays) {
  File file = File::create_in_memory("a model in memory");
  write_archive(file, manifest, arrays);
  file.seek(0);
  std::string bytes(file.get_size(), '\0');
  file.read(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

Archive load_archive(const std::filesystem::path& path, const ManifestValidator& check_manifest) {
  File file =
      File::open(path, O_RDONLY | O_NONBLOCK);  // O_NONBLOCK: a FIFO is rejected without blocking.
  if (!std::filesystem::is_regular_file(path)) {
    throw_error(ErrorCode::kInvalidModel, "{} is not a Kinema model: it is not a regular file",
                path.string());
  }
  return read_archive(std::move(file), check_manifest);
}

Archive parse_archive(std::string_view bytes, const std::string& name,
                      const ManifestValidator& check_manifest) {
  File file = File::create_in_memory(name);
  file.write(as_byte_span(bytes));
  file.seek(0);
  return read_archive(std::move(file), check_manifest);
}

}  // namespace kinema
