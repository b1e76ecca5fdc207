#pragma once

#include <filesystem>
#include <optional>

#include "video/ffmpeg.h"
#include "video/repaired_mp4.h"
#include "video/stream_follower.h"

namespace kinema {

/// Probes the format of `io_context` and reads its header. The demuxer cannot open other files or
/// URLs.
ffmpeg::UniqueHandle<AVFormatContext> open_format(AVIOContext& io_context,
                                                  const std::filesystem::path& path);

/// Demuxes the main video stream of one local file or live connection. No other resource is ever
/// opened.
class Container {
 public:
  explicit Container(std::filesystem::path path, const std::vector<ByteRange>& damaged_ranges = {});
  /// Takes ownership of `format`, whose header has been read. `name` identifies it in error
  /// messages.
  Container(std::filesystem::path name, ffmpeg::UniqueHandle<AVFormatContext> format);

  /// Returns the next packet, or null at end of stream.
  ffmpeg::UniqueHandle<AVPacket> read();

  /// Seeks to a key frame at or before `time`, in seconds on the stream's timestamps. Returns
  /// false, with the position unchanged, if the format does not support exact seeking.
  bool seek(double time);

  /// Whether the demuxer has skipped invalid bytes.
  bool has_corruption() const { return has_corruption_; }

  const std::filesystem::path& path() const { return path_; }
  /// The stream of the latest packet, which changes with the PID in MPEG-TS.
  const AVStream& stream() const { return *stream_; }
  std::optional<double> to_seconds(std::int64_t timestamp) const;
  /// False for a raw stream or concatenated images, whose packets have no timestamps.
  bool has_timestamps() const;
  /// Returns the timestamp, in seconds, at which a player's clock starts: that of the earliest
  /// audio or video stream.
  double get_origin() const { return origin_seconds_; }
  /// Returns the header's frame rate, in frames per second.
  double get_frame_rate() const;
  /// Returns the video's end time in seconds, from the header or FFmpeg's estimate; 0 if unknown.
  double get_expected_duration() const;
  /// Returns the duration of the longest stream in seconds; not positive if unknown.
  double get_container_duration() const {
    return static_cast<double>(format_->duration) / AV_TIME_BASE;
  }
  /// Whether `get_expected_duration` is declared in the header rather than estimated.
  bool has_declared_duration() const;
  /// Whether the demuxer's first short name equals `format_name`.
  bool has_format(std::string_view format_name) const;
  /// Whether files of this format, such as MPEG-TS, can be concatenated.
  bool can_be_concatenated() const { return (format_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

  enum class StreamSelection { kVideo, kAll };
  /// Demuxes all packets of a new container without decoding, and returns their end time in
  /// seconds.
  double measure_duration(StreamSelection streams) &&;

 private:
  void initialize_stream();
  double find_origin() const;
  ffmpeg::UniqueHandle<AVPacket> demux_packet();
  ffmpeg::UniqueHandle<AVPacket> demux_any_video_packet();
  void correct_avi_timestamps(AVPacket& packet);
  bool should_retry(int status);
  bool has_complete_header() const;

  std::filesystem::path path_;
  ffmpeg::UniqueHandle<AVIOContext> file_;
  std::optional<RepairedMp4> repaired_file_;
  ffmpeg::UniqueHandle<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  ffmpeg::UniqueHandle<AVPacket> first_packet_;
  std::optional<StreamFollower> follower_;
  double origin_seconds_ = 0;
  double first_packet_seconds_ = 0;
  std::int64_t avi_lost_chunk_count_ = 0;
  std::int64_t last_error_position_ = -1;
  bool has_corruption_ = false;
};

}  // namespace kinema
