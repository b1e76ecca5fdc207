#include <cmath>
#include <functional>
#include <utility>

#include "bindings.h"
#include "kinema/scan.h"
#include "kinema/scan_files.h"
#include "kinema/video_list.h"
#include "run.h"

namespace kinema::python {
namespace {

/// Acquires the GIL for each call. The Event is passed by value, so that Python may retain it.
using PythonEventCallback = std::function<void(Event)>;

struct CallbackScanListener final : ScanListener {
  explicit CallbackScanListener(PythonEventCallback callback) : on_event(std::move(callback)) {}
  void event(const Event& event) override { on_event(event); }
  void gap(const Gap& gap) override { on_event(make_gap_event(gap)); }

  PythonEventCallback on_event;
};

/// A Scanner whose calls return the events that they found.
class FrameScanner final : private ScanListener {
 public:
  using Frame = nb::ndarray<const std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

  FrameScanner(const Model& model, const ScanOptions& scan_options, const Run& run)
      : scanner_(Scanner(model, *this, scan_options, run.options().video)) {}

  std::vector<Event> push(const Frame& frame, double time) {
    const int width = get_axis_length(frame, 1);
    get_active_scanner().push({frame.data(), width, get_axis_length(frame, 0), width}, time);
    return std::exchange(pending_events_, {});
  }

  std::vector<Event> finish() {
    Scanner active_scanner = std::move(get_active_scanner());
    scanner_.reset();
    std::move(active_scanner).finish();
    return std::exchange(pending_events_, {});
  }

 private:
  void event(const Event& event) override { pending_events_.push_back(event); }
  void gap(const Gap& gap) override { event(make_gap_event(gap)); }

  Scanner& get_active_scanner() {
    if (!scanner_) throw nb::value_error("the scan is finished");
    return *scanner_;
  }

  std::vector<Event> pending_events_;
  std::optional<Scanner> scanner_;
};

void scan_recording(const Model& model, const VideoInput& video, const ScanOptions& scan_options,
                    const Run& run, const PythonEventCallback& on_event) {
  CallbackScanListener listener(on_event);
  call_without_gil([&] { scan_video_input(model, video, listener, scan_options, run.options()); });
}

void scan_live(const Model& model, const std::filesystem::path& address,
               double reconnect_timeout_seconds, const ScanOptions& scan_options, const Run& run,
               const PythonEventCallback& on_event) {
  CallbackScanListener listener(on_event);
  const LiveSource source{address.string(), &run.cancelled(), reconnect_timeout_seconds};
  call_without_gil([&] { scan(model, source, listener, scan_options, run.options()); });
}

void scan_batch(const Model& model, const std::vector<VideoInput>& videos,
                const ScanOptions& scan_options, bool keep_time_steps, const Run& run,
                const std::function<void(ScannedVideo)>& on_video) {
  scan_videos(model, videos, scan_options, run.options(), std::cref(on_video),
              {keep_time_steps, run.options().cache});
}

/// Returns the events and the gaps of `video`.
std::vector<Event> list_events(const ScannedVideo& video) {
  std::vector<Event> events;
  CallbackScanListener listener([&](Event event) { events.push_back(std::move(event)); });
  video.replay(listener);
  return events;
}

/// Returns a row per time step or gap: the start, the end, and `class_count` scores.
nb::ndarray<nb::numpy, double> to_score_array(const ScannedVideo& video, std::size_t class_count) {
  struct RowCollector final : ScanListener {
    void moment(const Moment& moment) override {
      values.insert(values.end(), {moment.start, moment.end});
      values.insert(values.end(), moment.scores.begin(), moment.scores.end());
    }
    void gap(const Gap& gap) override {
      moment({gap.start, gap.end, std::vector<float>(score_count, NAN)});
    }
    std::size_t score_count = 0;
    std::vector<double> values;
  };
  auto* rows = new RowCollector;
  const nb::capsule owner(
      rows, [](void* pointer) noexcept { delete static_cast<RowCollector*>(pointer); });
  rows->score_count = class_count;
  video.replay(*rows);
  return {rows->values.data(), {rows->values.size() / (class_count + 2), class_count + 2}, owner};
}

std::vector<std::pair<std::filesystem::path, std::string>> list_paths_and_subjects(
    const std::filesystem::path& path, const Run& run) {
  std::vector<std::pair<std::filesystem::path, std::string>> videos;
  for (const ListedVideo& video : list_videos({&path, 1}, *run.options().observer))
    videos.emplace_back(video.path, video.subject);
  return videos;
}

}  // namespace

void bind_scans(nb::module_& module) {
  nb::enum_<Event::Status>(module, "Status")
      .value("PROVISIONAL", Event::Status::kProvisional)
      .value("FINAL", Event::Status::kFinal)
      .value("WITHDRAWN", Event::Status::kWithdrawn);

  nb::class_<Event>(module, "Event")
      .def_ro("start", &Event::start)
      .def_ro("end", &Event::end)
      .def_ro("label", &Event::label)
      .def_ro("score", &Event::score)
      .def_ro("status", &Event::status);

  nb::class_<ScannedVideo>(module, "ScannedVideo")
      .def_ro("path", &ScannedVideo::path)
      .def_ro("duration", &ScannedVideo::duration)
      .def_prop_ro("events", list_events)
      .def("to_score_array", to_score_array, "class_count"_a)
      .def_prop_ro(
          "error", [](const ScannedVideo& video) { return to_python_error(video.error); },
          nb::sig(kErrorPropertySignature));

  nb::class_<ScanOptions>(module, "ScanOptions")
      .def(
          "__init__",
          [](ScanOptions* options, bool reject_unknown, double smoothing, bool cache_descriptors) {
            new (options) ScanOptions{.reject_unknown = reject_unknown,
                                      .smoothing = smoothing,
                                      .cache_descriptors = cache_descriptors};
          },
          "reject_unknown"_a, "smoothing"_a, "cache_descriptors"_a = true);

  nb::class_<FrameScanner>(module, "FrameScanner")
      .def(nb::init<const Model&, const ScanOptions&, const Run&>(), "model"_a, "scan_options"_a,
           "run"_a)
      .def("push", &FrameScanner::push, "frame"_a, "time"_a, GilReleaseGuard())
      .def("finish", &FrameScanner::finish, GilReleaseGuard());

  module.def(
      "is_live", [](const std::filesystem::path& address) { return is_live(address.string()); },
      "address"_a);
  module.def("is_video_list", is_video_list, "path"_a);
  module.def("list_videos", list_paths_and_subjects, "path"_a, "run"_a, GilReleaseGuard());
  module.def("scan_recording", scan_recording, "model"_a, "video"_a, "scan_options"_a, "run"_a,
             "on_event"_a);
  module.def("scan_live", scan_live, "model"_a, "address"_a, "reconnect_for"_a, "scan_options"_a,
             "run"_a, "on_event"_a);
  module.def("scan_batch", scan_batch, "model"_a, "videos"_a, "scan_options"_a, "keep_time_steps"_a,
             "run"_a, "on_video"_a, GilReleaseGuard());
}

}  // namespace kinema::python
