#include "video/container.h"

extern "C" {
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
}

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <thread>
#include <tuple>
#include <utility>

#include "core/throw_error.h"
#include "video/luma_frame.h"

namespace kinema {
namespace {

void check_is_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error)
    throw_error(ErrorCode::kInvalidVideo, "{}: cannot be opened ({})", path.string(),
                error.message());
  if (!is_regular_file(status))
    throw_error(ErrorCode::kInvalidVideo, "{}: is not a regular file", path.string());
  if (file_size(path, error) == 0)
    throw_error(ErrorCode::kInvalidVideo, "{}: the file is empty", path.string());
}

bool is_playlist_format(const AVInputFormat& format) {
  constexpr std::string_view kFormats[] = {"avisynth", "concat", "dash",       "hls",
                                           "imf",      "sdp",    "vapoursynth"};
  return std::ranges::count(kFormats, format.name) > 0;
}

std::span<AVStream*> get_streams(const AVFormatContext& format) {
  return {format.streams, format.nb_streams};
}

/// Returns the stream that a player would select, ignoring cover art and preview streams.
AVStream* select_video_stream(const AVFormatContext& format) {
  const auto compute_priority = [](const AVStream* stream) {
    return std::tuple(stream->nb_frames != 1, (stream->disposition & AV_DISPOSITION_DEFAULT) != 0,
                      std::int64_t{stream->codecpar->width} * stream->codecpar->height);
  };
  AVStream* best = nullptr;
  for (AVStream* stream : get_streams(format)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO) continue;
    if ((stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) continue;
    if (best == nullptr || compute_priority(stream) > compute_priority(best)) best = stream;
  }
  return best;
}

bool is_image_format(const AVFormatContext& format) {
  return std::string_view(format.iformat->name).ends_with("_pipe");
}

/// By default an image demuxer reads its entire input as one packet, which fails for a pipe and
/// loads a long MJPEG file into memory. A parser can split smaller reads into images instead.
void limit_image_read_size(AVFormatContext& format) {
  constexpr int kReadSize = 4096;
  if (!is_image_format(format) || format.nb_streams == 0) return;
  AVCodecParserContext* parser = av_parser_init(format.streams[0]->codecpar->codec_id);
  if (parser != nullptr) av_opt_set_int(format.priv_data, "frame_size", kReadSize, 0);
  av_parser_close(parser);
}

}  // namespace

ffmpeg::UniqueHandle<AVFormatContext> open_format(AVIOContext& io_context,
                                                  const std::filesystem::path& path) {
  // The file name is not passed to FFmpeg, so only the content determines the format.
  const AVInputFormat* demuxer = nullptr;
  ffmpeg::check_status(av_probe_input_buffer2(&io_context, &demuxer, "", nullptr, 0, 0), path,
                       "is not a video");
  if (is_playlist_format(*demuxer)) {
    throw_error(ErrorCode::kInvalidVideo,
                "{}: is a playlist or script ({}); its references are not followed", path.string(),
                demuxer->name);
  }
  auto format = ffmpeg::take_ownership(avformat_alloc_context());
  format->pb = &io_context;
  // An empty protocol whitelist prevents any demuxer from opening another file or URL.
  ffmpeg::check_status(av_opt_set(format.get(), "protocol_whitelist", "none", 0), path,
                       "cannot be read");
  AVFormatContext* opened = format.release();  // The next call frees it on failure.
  ffmpeg::pop_logged_error();
  if (const int status = avformat_open_input(&opened, "", demuxer, nullptr); status < 0) {
    constexpr std::string_view kErrorMessage = "its header or index is missing or invalid";
    const std::string reason = ffmpeg::pop_logged_error();
    if (!reason.empty())
      throw_error(ErrorCode::kInvalidVideo, "{}: {} ({})", path.string(), kErrorMessage, reason);
    ffmpeg::check_status(status, path, kErrorMessage);
  }
  limit_image_read_size(*opened);
  return ffmpeg::take_ownership(opened);
}

Container::Container(std::filesystem::path path, const std::vector<ByteRange>& damaged_ranges)
    : path_(std::move(path)), has_corruption_(!damaged_ranges.empty()) {
  check_is_file(path_);
  file_ = ffmpeg::open_file(path_);
  if (!damaged_ranges.empty()) repaired_file_.emplace(*file_, damaged_ranges);
  format_ = open_format(repaired_file_ ? repaired_file_->io_context() : *file_, path_);
  initialize_stream();
}

Container::Container(std::filesystem::path name, ffmpeg::UniqueHandle<AVFormatContext> format)
    : path_(std::move(name)), format_(std::move(format)) {
  initialize_stream();
}

void Container::initialize_stream() {
  const auto select_stream = [&] {
    stream_ = select_video_stream(*format_);
    if (stream_) check_frame_size(path_, stream_->codecpar->width, stream_->codecpar->height);
  };
  select_stream();
  if (!has_complete_header()) {
    // This decodes frames to probe the stream, a significant fraction of the read time of a short
    // clip.
    ffmpeg::check_status(avformat_find_stream_info(format_.get(), nullptr), path_,
                         "cannot be read");
    select_stream();
  }
  if (stream_ == nullptr)
    throw_error(ErrorCode::kInvalidVideo, "{}: has no video stream", path_.string());
  if (has_format("mpegts") || has_format("mpeg")) follower_.emplace(stream_->index);
  // The other streams are demuxed up to the first video packet, to find their start times.
  first_packet_ = demux_packet();
  if (first_packet_ && (first_packet_->flags & AV_PKT_FLAG_DISCARD) == 0)
    first_packet_seconds_ =
        to_seconds(first_packet_->pts).value_or(to_seconds(first_packet_->dts).value_or(0));
  origin_seconds_ = find_origin();
  for (AVStream* other : get_streams(*format_)) {
    const bool may_follow = follower_ && other->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    if (other != stream_ && !may_follow) other->discard = AVDISCARD_ALL;
  }
}

double Container::find_origin() const {
  if (has_format("avi")) return 0;
  const auto find_program = [&](const AVStream* stream) {
    return av_find_program_from_stream(format_.get(), nullptr, stream->index);
  };
  double origin = to_seconds(stream_->start_time).value_or(first_packet_seconds_);
  for (const AVStream* other : get_streams(*format_)) {
    const AVMediaType type = other->codecpar->codec_type;
    // Each program has its own clock, and a stream that follows a PID change may have one too.
    if ((type == AVMEDIA_TYPE_AUDIO || (type == AVMEDIA_TYPE_VIDEO && !follower_)) &&
        (other->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 &&
        other->start_time != AV_NOPTS_VALUE && find_program(other) == find_program(stream_))
      origin = std::min(origin, static_cast<double>(other->start_time) * av_q2d(other->time_base));
  }
  return origin;
}

bool Container::has_timestamps() const {
  return (format_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0 && !is_image_format(*format_);
}

bool Container::has_format(std::string_view format_name) const {
  const std::string_view names = format_->iformat->name;
  return names.substr(0, names.find(',')) == format_name;
}

bool Container::has_complete_header() const {
  if (stream_ == nullptr || stream_->codecpar->codec_id == AV_CODEC_ID_NONE) return false;
  if (is_image_format(*format_)) return true;
  if (has_format("video4linux2") || has_format("mpjpeg")) return true;  // A camera.
  return (has_format("mov") || has_format("matroska") || has_format("avi")) &&
         stream_->codecpar->width > 0 && stream_->avg_frame_rate.num > 0;
}

ffmpeg::UniqueHandle<AVPacket> Container::read() {
  ffmpeg::pop_logged_error();
  auto packet = first_packet_ ? std::move(first_packet_) : demux_packet();
  has_corruption_ |= !ffmpeg::pop_logged_error().empty();
  return packet;
}

bool Container::seek(double time) {
  if (!has_format("mov") && !has_format("matroska") && !has_format("avi")) return false;
  constexpr double kMaxTimestamp = 0x1p62;
  const auto timestamp = std::llround(std::min(time / av_q2d(stream_->time_base), kMaxTimestamp));
  return av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

ffmpeg::UniqueHandle<AVPacket> Container::demux_packet() {
  auto packet = follower_ ? follower_->pop() : demux_any_video_packet();
  for (bool has_ended = false; follower_ && !packet && !has_ended; packet = follower_->pop()) {
    packet = demux_any_video_packet();
    has_ended = !packet;
    follower_->push(std::move(packet));
  }
  if (!packet) {
    if (format_->pb != nullptr)
      ffmpeg::check_status(format_->pb->error, path_, "cannot be read", ErrorCode::kIo);
    return nullptr;
  }
  stream_ = format_->streams[packet->stream_index];
  if (has_format("avi")) correct_avi_timestamps(*packet);
  if (!has_timestamps()) packet->pts = packet->dts = AV_NOPTS_VALUE;
  return packet;
}

/// Without `follower_`, returns only the packets of `stream_`.
ffmpeg::UniqueHandle<AVPacket> Container::demux_any_video_packet() {
  auto packet = ffmpeg::take_ownership(av_packet_alloc());
  for (int status = 0; status >= 0 || should_retry(status); av_packet_unref(packet.get())) {
    status = av_read_frame(format_.get(), packet.get());
    // An empty packet would signal end of stream to the decoder.
    if (status < 0 || packet->size == 0) continue;
    const AVStream* stream = format_->streams[packet->stream_index];
    if (follower_ ? stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO : stream == stream_)
      return packet;
  }
  return nullptr;
}

/// FFmpeg derives an AVI packet's dts by counting chunks, so it omits those that damage has made
/// unrecognizable. The index still has the correct count for each byte position.
void Container::correct_avi_timestamps(AVPacket& packet) {
  constexpr int kChunkHeaderSize = 8;
  // AVI stores only the decoding order, and the pts that FFmpeg infers can be wrong.
  packet.pts = AV_NOPTS_VALUE;
  if (packet.dts == AV_NOPTS_VALUE) return;
  const std::int64_t position = packet.pos - kChunkHeaderSize;
  int first = 0;
  for (int last = avformat_index_get_entries_count(stream_); first < last;) {
    const int middle = std::midpoint(first, last);
    if (avformat_index_get_entry(stream_, middle)->pos < position) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  const AVIndexEntry* entry = avformat_index_get_entry(stream_, first);
  if (entry != nullptr && entry->pos == position && entry->timestamp >= packet.dts)
    avi_lost_chunk_count_ = entry->timestamp - packet.dts;
  has_corruption_ |= avi_lost_chunk_count_ > 0;
  packet.dts += avi_lost_chunk_count_;
}

bool Container::should_retry(int status) {
  if (status != AVERROR(EAGAIN) && status != AVERROR_INVALIDDATA) return false;
  if (AVIOContext* input = format_->pb) {
    // A demuxer searches only a limited number of invalid bytes in each call.
    has_corruption_ = true;
    const std::int64_t position = avio_tell(input);
    return avio_feof(input) == 0 && std::exchange(last_error_position_, position) < position;
  }
  // A camera is polled in non-blocking mode, because a blocking read cannot be interrupted.
  const AVIOInterruptCB& interrupt = format_->interrupt_callback;
  if (status != AVERROR(EAGAIN) || interrupt.callback == nullptr) return false;
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  return interrupt.callback(interrupt.opaque) == 0;
}

std::optional<double> Container::to_seconds(std::int64_t timestamp) const {
  if (timestamp == AV_NOPTS_VALUE) return std::nullopt;
  return static_cast<double>(timestamp) * av_q2d(stream_->time_base);
}

double Container::get_frame_rate() const {
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0) return av_q2d(rate);
  }
  return 25;  // The default of FFmpeg and players.
}

double Container::get_expected_duration() const {
  // For a truncated AVI, FFmpeg reduces `duration` but leaves `nb_frames` unchanged.
  const std::int64_t length = has_format("avi") ? stream_->nb_frames : stream_->duration;
  constexpr std::int64_t kAviUnknownFrameCount = 1 << 30;  // Placeholder for non-seekable output.
  if (has_format("avi") && length >= kAviUnknownFrameCount) return 0;
  // These formats usually count the duration from timestamp 0, and others from the first frame.
  const bool counts_from_zero = has_format("matroska") || has_format("asf") || has_format("avi") ||
                                (has_format("mov") && stream_->nb_frames == 0);
  const auto subtract_origin = [&](double duration) {
    return counts_from_zero && duration > origin_seconds_ ? duration - origin_seconds_ : duration;
  };
  if (length > 0) {
    const double delay = counts_from_zero ? 0 : first_packet_seconds_ - origin_seconds_;
    return subtract_origin(to_seconds(length).value_or(0)) + std::max(delay, 0.0);
  }

  std::int64_t microseconds = format_->duration;
  if (const auto* tag = av_dict_get(stream_->metadata, "DURATION", nullptr, 0)) {
    std::int64_t tag_microseconds = 0;
    if (av_parse_time(&tag_microseconds, tag->value, 1) >= 0)
      microseconds = std::min(microseconds, tag_microseconds);
  }
  return subtract_origin(std::max(static_cast<double>(microseconds) / AV_TIME_BASE, 0.0));
}

bool Container::has_declared_duration() const {
  return has_complete_header() || format_->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
}

double Container::measure_duration(StreamSelection streams) && {
  AVFormatContext& format = *format_;
  if (streams == StreamSelection::kAll) {
    for (AVStream* stream : get_streams(format)) stream->discard = AVDISCARD_DEFAULT;
  }
  double end_seconds = origin_seconds_;
  const auto packet = ffmpeg::take_ownership(av_packet_alloc());
  for (; av_read_frame(&format, packet.get()) >= 0; av_packet_unref(packet.get())) {
    const AVStream& stream = *format.streams[packet->stream_index];
    if (stream.discard == AVDISCARD_ALL) continue;
    const auto packet_timestamp = static_cast<double>(std::max(packet->pts, packet->dts));
    end_seconds = std::max(end_seconds, (packet_timestamp + static_cast<double>(packet->duration)) *
                                            av_q2d(stream.time_base));
  }
  return end_seconds - origin_seconds_;
}

}  // namespace kinema
