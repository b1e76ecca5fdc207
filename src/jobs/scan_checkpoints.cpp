#include "jobs/scan_checkpoints.h"

#include <fmt/format.h>

#include "jobs/job_messages.h"

namespace kinema {
namespace {

std::string to_msgpack_string(const nlohmann::json& message) {
  std::string bytes;
  nlohmann::json::to_msgpack(message, bytes);
  return bytes;
}

}  // namespace

ScanCheckpoints::ScanCheckpoints(const CacheOptions& location, const Model& model,
                                 const RunOptions& options)
    : cache_(location, *options.observer),
      model_hash_(hash_text(model.to_bytes())),
      video_options_(options.video) {}

std::optional<Digest> ScanCheckpoints::make_key(const ScanJob& job) const {
  std::error_code ignored_error;
  const std::filesystem::file_status file_status = status(job.video.path, ignored_error);
  if (job.video.frames || !(is_regular_file(file_status) || is_directory(file_status)))
    return std::nullopt;
  return hash_text(fmt::format("scan {} {} {} {} {}\n{}", KINEMA_VERSION, kFeatureVersion,
                               model_hash_.to_hex(), hash_file_status(job.video).to_hex(),
                               make_decoding_key(job.video, video_options_),
                               to_msgpack_string(job)));
}

std::optional<ScanJobResult> ScanCheckpoints::load(const Digest& key) {
  std::optional<Cache::Reader> reader = cache_.open_reader(key);
  if (!reader) return std::nullopt;
  const Bytes record = reader->read_record().value_or(Bytes());
  const std::string_view bytes(reinterpret_cast<const char*>(record.data()), record.size());
  try {
    return nlohmann::json::from_msgpack(bytes).get<ScanJobResult>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void ScanCheckpoints::store(const Digest& key, const ScanJobResult& result) {
  Cache::Writer writer = cache_.open_writer(key);
  writer.append(as_byte_span(to_msgpack_string(result)));
  writer.commit();
}

}  // namespace kinema
