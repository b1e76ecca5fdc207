#include "store/zip_file.h"

#include <zip.h>

#include <exception>
#include <tuple>

#include "core/throw_error.h"

namespace kinema {
namespace {

/// 1 January 1980, the earliest date that the zip format can represent.
constexpr zip_uint16_t kZipEpoch = (1 << 5) | 1;
/// Kinema does not compress, but an archive that was extracted and recompressed should load. Floats
/// compress poorly, so a higher declared ratio indicates corruption.
constexpr std::uint64_t kMaxCompressionRatio = 16;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t() { zip_error_init(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
  ~ZipError() { zip_error_fini(this); }
};

/// Returns null and sets `error` on failure.
ZipHandle<zip_source> create_zip_source(File file, zip_error_t* error) {
  const auto size = static_cast<zip_int64_t>(file.get_size());
  file.seek(0);
  std::FILE* stream = file.release();
  ZipHandle<zip_source> source(zip_source_filep_create(stream, 0, size, error));
  if (!source) std::fclose(stream);
  return source;
}

/// Returns null and sets `error` on failure.
ZipHandle<zip> open_zip(ZipHandle<zip_source> source, int flags, zip_error_t* error) {
  ZipHandle<zip> archive(source ? zip_open_from_source(source.get(), flags, error) : nullptr);
  if (archive) std::ignore = source.release();
  return archive;
}

}  // namespace

void ZipDeleter::operator()(zip* archive) const { zip_discard(archive); }
void ZipDeleter::operator()(zip_file* member) const { zip_fclose(member); }
void ZipDeleter::operator()(zip_source* source) const { zip_source_free(source); }

/// A libzip source that reports an empty archive and forwards writes to a File.
struct ZipWriter::Sink {
  explicit Sink(File& destination) : file(destination) {}

  zip_int64_t handle_command(void* data, zip_uint64_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        zip_stat_init(static_cast<zip_stat_t*>(data));
        static_cast<zip_stat_t*>(data)->size = 0;
        static_cast<zip_stat_t*>(data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        file.write({static_cast<const std::byte*>(data), length});
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE:
        file.seek(zip_source_seek_compute_offset(file.get_position(), file.get_size(), data, length,
                                                 &error));
        return 0;
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(file.get_position());
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error, data, length);
      default:
        return 0;
    }
  }

  static zip_int64_t dispatch_command(void* self, void* data, zip_uint64_t length,
                                      zip_source_cmd_t command) {
    Sink& sink = *static_cast<Sink*>(self);
    try {
      return sink.handle_command(data, length, command);
    } catch (...) {  // Exceptions must not propagate through C code.
      sink.failure = std::current_exception();
      zip_error_set(&sink.error, ZIP_ER_WRITE, 0);
      return -1;
    }
  }

  File& file;
  ZipError error;
  std::exception_ptr failure;
};

ZipWriter::ZipWriter(File& destination) : sink_(std::make_unique<Sink>(destination)) {
  ZipError error;
  ZipHandle<zip_source> source(
      zip_source_function_create(Sink::dispatch_command, sink_.get(), &error));
  archive_ = open_zip(std::move(source), ZIP_CREATE | ZIP_TRUNCATE, &error);
  if (!archive_)
    throw_error(ErrorCode::kIo, "cannot write {}: {}", destination.name(),
                zip_error_strerror(&error));
}

ZipWriter::~ZipWriter() = default;

void ZipWriter::check_success(bool succeeded) const {
  if (sink_->failure) std::rethrow_exception(sink_->failure);
  if (!succeeded)
    throw_error(ErrorCode::kIo, "cannot write {}: {}", sink_->file.name(),
                zip_strerror(archive_.get()));
}

void ZipWriter::add_member(const std::string& name, std::initializer_list<Bytes> parts) {
  std::vector<zip_buffer_fragment_t> fragments;
  for (const Bytes part : parts) {
    auto* start = reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(part.data()));
    if (!part.empty()) fragments.push_back({start, part.size()});
  }
  add_source(name, ZipHandle<zip_source>(zip_source_buffer_fragment(
                       archive_.get(), fragments.data(), fragments.size(), 0)));
}

void ZipWriter::add_member(const std::string& name, File content) {
  add_source(name, create_zip_source(std::move(content), zip_get_error(archive_.get())));
}

void ZipWriter::add_source(const std::string& name, ZipHandle<zip_source> source) {
  check_success(source != nullptr);
  zip* archive = archive_.get();
  const zip_int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
  check_success(index >= 0);
  std::ignore = source.release();
  check_success(zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0);
  check_success(zip_file_set_dostime(archive, index, 0, kZipEpoch, 0) == 0);
  check_success(
      zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, 0100644U << 16) == 0);
}

void ZipWriter::finish() {
  const bool closed = zip_close(archive_.get()) == 0;
  if (closed) std::ignore = archive_.release();
  check_success(closed);
}

ZipReader::ZipReader(File file) {
  std::uint64_t remaining_bytes = file.get_size() * kMaxCompressionRatio;
  if (remaining_bytes == 0) throw_error(ErrorCode::kInvalidModel, "the file is empty");
  ZipError error;
  archive_ =
      open_zip(create_zip_source(std::move(file), &error), ZIP_RDONLY | ZIP_CHECKCONS, &error);
  if (!archive_) {
    if (zip_error_code_zip(&error) == ZIP_ER_NOZIP)
      throw_error(ErrorCode::kInvalidModel, "the file is not a zip archive, or is truncated");
    throw_error(ErrorCode::kInvalidModel, "{}", zip_error_strerror(&error));
  }
  const zip_int64_t member_count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < member_count; ++index) {
    zip_stat_t status;
    if (zip_stat_index(archive_.get(), index, 0, &status) != 0) {
      throw_error(ErrorCode::kInvalidModel, "{}", zip_strerror(archive_.get()));
    }
    if (status.size > remaining_bytes) {
      throw_error(ErrorCode::kInvalidModel, "{} declares {} bytes, more than the file size allows",
                  status.name, status.size);
    }
    remaining_bytes -= status.size;
    members_.push_back({status.name, status.size, status.index});
  }
}

ZipReader::Stream ZipReader::open_member(const Member& member) {
  ZipHandle<zip_file> opened(zip_fopen_index(archive_.get(), member.index, 0));
  if (!opened) throw_error(ErrorCode::kInvalidModel, "{}", zip_strerror(archive_.get()));
  return Stream(std::move(opened));
}

std::size_t ZipReader::Stream::read_some(std::span<std::byte> bytes) {
  const zip_int64_t bytes_read = zip_fread(member_.get(), bytes.data(), bytes.size());
  if (bytes_read < 0) throw_error(ErrorCode::kInvalidModel, "{}", zip_file_strerror(member_.get()));
  return bytes_read;
}

void ZipReader::Stream::read(std::span<std::byte> bytes) {
  if (read_some(bytes) != bytes.size())
    throw_error(ErrorCode::kInvalidModel, "the archive member is truncated");
}

void ZipReader::Stream::verify() {
  // libzip checks the CRC on reaching the end.
  std::byte trailing_byte[1];
  if (read_some(trailing_byte) != 0)
    throw_error(ErrorCode::kInvalidModel, "the archive member is longer than its declared size");
}

}  // namespace kinema
