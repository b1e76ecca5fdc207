#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "video/testing.h"

namespace kinema {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

/// Listens on an ephemeral loopback port, and sends one of `replies` to each client in order.
class LoopbackServer {
 public:
  explicit LoopbackServer(std::vector<std::string> replies, bool closes_connection = true)
      : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    sockaddr_in bind_address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof bind_address;
    auto* generic_address = reinterpret_cast<sockaddr*>(&bind_address);
    EXPECT_TRUE(bind(socket_, generic_address, size) == 0 && listen(socket_, 1) == 0 &&
                getsockname(socket_, generic_address, &size) == 0);
    host = fmt::format("127.0.0.1:{}", ntohs(bind_address.sin_port));
    thread_ = std::thread([this, replies = std::move(replies), closes_connection] {
      for (const std::string& reply : replies) serve_reply(reply, closes_connection);
      shutdown(socket_, SHUT_RDWR);
    });
  }
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;
  ~LoopbackServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  std::string host;

 private:
  void serve_reply(const std::string& reply, bool closes_connection) const {
    const int client_socket = accept(socket_, nullptr, nullptr);
    if (client_socket < 0) return;
    send(client_socket, reply.data(), reply.size(), MSG_NOSIGNAL);
    if (closes_connection) shutdown(client_socket, SHUT_WR);
    for (char byte = 0; read(client_socket, &byte, 1) > 0;) continue;
    close(client_socket);
  }

  int socket_;
  std::thread thread_;
};

class Live : public VideoTest {
 protected:
  std::vector<Frame> read_live_frames(const std::string& address, double reconnect_timeout = 0) {
    VideoReader reader({address, &stop, reconnect_timeout}, {.observer = &observer});
    std::vector<Frame> frames;
    while (auto frame = reader.read_frame()) frames.push_back(*frame);
    return frames;
  }

  std::string make_stream_bytes() {
    return read_file_bytes(run_ffmpeg("stream.ts", kPatternInput + kH264Arguments));
  }
  static std::string make_http_response(const std::string& body, std::size_t content_length) {
    return fmt::format("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n{}", content_length, body);
  }

  std::atomic<bool> stop = false;
};

TEST_F(Live, PipeYieldsSameFramesAsFile) {
  const auto pipe = directory / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  for (const char* name : {"a.ts", "a.mkv", "a.h264", "a.y4m", "a.mjpeg", "png", "ppm"}) {
    const std::string extension = std::filesystem::path(name).extension();
    const auto file = run_ffmpeg(
        name, kPatternInput + (extension.empty() ? fmt::format("-f image2pipe -c:v {}", name)
                               : extension == ".y4m" || extension == ".mjpeg" ? ""
                                                                              : kH264Arguments));
    const std::jthread writer(
        [&] { std::ofstream(pipe, std::ios::binary) << read_file_bytes(file); });
    const std::vector<Frame> live_frames = read_live_frames(pipe);
    const std::vector<Frame> file_frames = read_all_frames(file);
    ASSERT_EQ(live_frames.size(), 50) << name;
    ASSERT_EQ(file_frames.size(), 50) << name;
    for (std::size_t index = 0; index < live_frames.size(); ++index) {
      EXPECT_EQ(live_frames[index].time, file_frames[index].time) << name;
      EXPECT_EQ(compute_max_abs_difference(render_thumbnail(live_frames[index]),
                                           render_thumbnail(file_frames[index])),
                0)
          << name;
    }
  }
  EXPECT_THAT(observer.warnings, IsEmpty());
}

TEST_F(Live, OutageLeavesGapAndPermanentLossThrowsAfterLastFrame) {
  const std::string stream =
      read_file_bytes(run_ffmpeg("stream.ts", "-f lavfi -i testsrc2=s=96x64:d=4" + kH264Arguments));
  const LoopbackServer server({stream, "not a video", stream});
  VideoReader reader({"tcp://" + server.host, &stop, 1.5}, {.observer = &observer});
  std::vector<double> times;
  const auto read_times = [&] {
    while (const auto frame = reader.read_frame()) times.push_back(frame->time);
  };
  EXPECT_THAT(read_times, testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::kIo)));
  ASSERT_EQ(times.size(), 200);
  EXPECT_GT(times[100] - times[99], 0.75);  // The first two backoff intervals.
  EXPECT_THAT(observer.warnings,
              testing::ElementsAre(HasSubstr("lost at 4.0 s"), HasSubstr("reconnected"),
                                   HasSubstr("lost at")));
}

TEST_F(Live, DropsLateRealTimeFramesAndWarns) {
  const auto pipe = directory / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::jthread camera([&] {
    std::ofstream out(pipe, std::ios::binary);
    out << "YUV4MPEG2 W64 H64 F25:1 Cmono\n";
    const auto start_time = std::chrono::steady_clock::now();
    for (int frame_index = 0; frame_index < 125; ++frame_index) {
      std::this_thread::sleep_until(start_time + frame_index * std::chrono::milliseconds(40));
      out << "FRAME\n"
          << std::string(std::size_t{64} * 64, static_cast<char>(frame_index)) << std::flush;
    }
  });
  VideoReader reader(LiveSource{pipe}, {.observer = &observer});
  std::this_thread::sleep_for(std::chrono::seconds(3));
  int frame_count = 0;
  for (; const auto frame = reader.read_frame(); ++frame_count) {
    EXPECT_NEAR(frame->time, frame->luma_frame.luma().row(0)[0] / 25.0, 1e-6);
  }
  EXPECT_THAT(observer.warnings,
              Contains(HasSubstr(fmt::format("has dropped {} of", 125 - frame_count))));
}

TEST_F(Live, ReadsHttpFileOnceAndRejectsTruncation) {
  const std::string video = make_stream_bytes();
  const LoopbackServer server(
      {make_http_response(video, video.size()), make_http_response(video, 2 * video.size())});
  EXPECT_EQ(read_live_frames("http://" + server.host, INFINITY).size(), 50);
  EXPECT_THAT([&] { read_live_frames("http://" + server.host, INFINITY); },
              throws_error_with("cannot be read"));
}

TEST_F(Live, StopFlagInterruptsBlockedRead) {
  for (const std::string& reply : {std::string(), make_stream_bytes()}) {
    const LoopbackServer server({reply}, /*closes_connection=*/false);
    stop = false;
    const std::jthread stop_thread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      stop = true;
    });
    EXPECT_LE(read_live_frames("tcp://" + server.host, INFINITY).size(), 50);
  }
  EXPECT_THAT(observer.warnings, testing::Not(Contains(HasSubstr("lost"))));
}

TEST_F(Live, ErrorMessagesOmitPassword) {
  const std::string playlist = "ffconcat version 1.0\nfile more.ts\n";
  const std::string forbidden_response = "HTTP/1.0 403 Forbidden\r\n\r\n";
  const std::array<std::string, 3> cases[] = {
      {"http", forbidden_response, "403"},
      {"http", make_http_response(playlist, playlist.size()), "playlist"},
      {"ftp", "", "must be RTSP"}};
  for (const auto& [scheme, reply, cause] : cases) {
    const LoopbackServer server({reply, reply});  // Newer FFmpeg versions may send two requests.
    const std::string address = fmt::format("{}://ann:secret@{}/?key=secret", scheme, server.host);
    EXPECT_THAT([&] { read_live_frames(address); },
                testing::ThrowsMessage<Error>(testing::AllOf(
                    HasSubstr(server.host), HasSubstr(cause), testing::Not(HasSubstr("secret")))));
  }
  EXPECT_THAT([&] { read_live_frames("/dev/null"); },
              throws_error_with("/dev/null", "as a camera"));
}

}  // namespace
}  // namespace kinema
