#include "jobs/remote_jobs.h"

#include <mutex>
#include <utility>

#include "core/threads.h"
#include "core/throw_error.h"
#include "jobs/job_messages.h"
#include "kinema/encoder.h"
#include "kinema/workers.h"

namespace kinema {
namespace {

using Message = nlohmann::json;

std::string get_release_string() {
  return fmt::format("{}, features {}", KINEMA_VERSION, kFeatureVersion);
}

std::string serialise_message(const Message& message) {
  std::string bytes;
  Message::to_msgpack(message, bytes);
  return bytes;
}

std::string_view get_binary_view(const Message& binary) {
  return {reinterpret_cast<const char*>(binary.get_binary().data()), binary.get_binary().size()};
}

Message make_context_message(const JobContext& context) {
  const RunOptions& options = context.options;
  Message shared_context = {{"release", get_release_string()},
                            {"recipe", context.recipe.to_toml()},
                            {"seed", options.seed},
                            {"default_fps", options.video.default_fps},
                            {"roi_frame_width", options.video.roi_frame_width},
                            {"roi_frame_height", options.video.roi_frame_height},
                            {"allow_partial", options.video.allow_partial}};
  if (options.video.fps) shared_context["fps"] = *options.video.fps;
  if (options.video.roi) shared_context["roi"] = *options.video.roi;
  if (options.cache && !options.cache->directory.empty()) {
    shared_context["cache"] = absolute(options.cache->directory).native();
    shared_context["cache_limit"] = options.cache->size_limit;
  }
  if (context.encoding != nullptr) {
    // Compaction runs in the caller, since its projection matrix is large.
    const Encoding worker_encoding{context.recipe, context.encoding->encoder};
    shared_context["encoder"] =
        to_binary<char>(VideoEncoder(std::make_shared<Encoding>(worker_encoding)).to_bytes());
  }
  if (context.table_encoder != nullptr)
    shared_context["table_encoder"] = to_binary<char>(context.table_encoder->to_bytes());
  if (context.model != nullptr)
    shared_context["model"] = to_binary<char>(context.model->to_bytes());
  return shared_context;
}

/// Buffers a worker's progress and warnings until they are sent with a result.
class BufferingObserver final : public Observer {
 public:
  void advance(double /*steps*/, std::size_t added_frames) override {
    frame_count_ += added_frames;
  }
  void warn(std::string_view message) override {
    const std::lock_guard lock(mutex_);
    warnings_.emplace_back(message);
  }
  Message drain() {
    const std::lock_guard lock(mutex_);
    return {{"frames", frame_count_.exchange(0)}, {"notes", std::exchange(warnings_, {})}};
  }

 private:
  std::atomic<std::size_t> frame_count_ = 0;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
};

RunOptions parse_run_options(const Message& shared_context, Observer& observer) {
  RunOptions options;
  options.seed = shared_context.at("seed");
  options.threads = 1;
  options.video = {.allow_partial = shared_context.at("allow_partial"),
                   .default_fps = shared_context.at("default_fps"),
                   .roi_frame_width = shared_context.at("roi_frame_width"),
                   .roi_frame_height = shared_context.at("roi_frame_height")};
  if (shared_context.contains("fps")) options.video.fps = shared_context["fps"].get<double>();
  if (shared_context.contains("roi")) options.video.roi = shared_context["roi"].get<Roi>();
  if (shared_context.contains("cache")) {
    options.cache = {shared_context["cache"].get<std::string>(), shared_context.at("cache_limit")};
  }
  options.observer = &observer;
  return options;
}

/// Workers use absolute paths, which must not be stored in a model.
std::string restore_original_path(std::string message, const std::filesystem::path& video) {
  if (video.empty()) return message;
  const std::string absolute_path = absolute(video);
  const std::size_t position = message.find(absolute_path);
  return position == std::string::npos ? message
                                       : message.replace(position, absolute_path.size(), video);
}

}  // namespace

void run_jobs_remotely(const JobContext& context, std::size_t job_count,
                       const std::function<Job(std::size_t)>& make_job,
                       const std::function<void(std::size_t, JobResult)>& on_result) {
  Observer& observer = *context.options.observer;
  std::vector<std::filesystem::path> paths(job_count);
  const auto serialise_job = [&](std::size_t index) {
    const Job job = make_job(index);
    paths[index] = std::visit([](const auto& typed_job) { return typed_job.video.path; }, job);
    return serialise_message(variant_to_json(job));
  };
  const auto receive_result = [&](std::size_t index, std::string_view bytes) {
    const Message reply = Message::from_msgpack(bytes);
    for (const Message& warning : reply.at("notes"))
      observer.warn(restore_original_path(warning, paths[index]));
    observer.advance(1, reply.at("frames"));
    auto result = variant_from_json<JobResult>(reply.at("result"));
    if (auto* failure = std::get_if<JobFailure>(&result)) {
      failure->reason = restore_original_path(failure->reason, paths[index]);
    }
    on_result(index, std::move(result));
  };
  context.options.workers->run(serialise_message(make_context_message(context)), job_count,
                               serialise_job, receive_result);
}

struct JobRunner::State {
  explicit State(const Message& shared_context)
      : recipe(Recipe::parse(shared_context.at("recipe").get<std::string>(), "recipe")),
        options(parse_run_options(shared_context, buffered_observer)),
        // A video's next job may run on another worker, so only the disk cache is used.
        store(recipe.stages(), options,
              {std::make_shared<DescriptorCache>(options, /*memory_capacity=*/0), {}}) {
    if (shared_context.contains("encoder"))
      encoder = VideoEncoder::from_bytes(get_binary_view(shared_context["encoder"]));
    if (shared_context.contains("table_encoder"))
      table_encoder =
          TableEncoder::from_bytes(recipe, get_binary_view(shared_context["table_encoder"]));
    if (shared_context.contains("model"))
      model = Model::from_bytes(get_binary_view(shared_context["model"]));
  }

  BufferingObserver buffered_observer;
  Recipe recipe;
  RunOptions options;
  DescriptorStore store;
  std::optional<VideoEncoder> encoder;
  std::optional<Model> model;
  std::optional<TableEncoder> table_encoder;
};

JobRunner::JobRunner(std::string_view shared_context) {
  const Message message = Message::from_msgpack(shared_context);
  if (const std::string caller_release = message.at("release");
      caller_release != get_release_string()) {
    throw_error(ErrorCode::kInvalidArgument,
                "a worker has Kinema {}, and its caller {}; install the same on both",
                get_release_string(), caller_release);
  }
  state_ = std::make_unique<State>(message);
}

JobRunner::~JobRunner() = default;

std::string JobRunner::run(std::string_view job) const {
  State& state = *state_;
  const JobContext context{state.recipe,
                           state.options,
                           state.store,
                           state.encoder ? &state.encoder->encoding() : nullptr,
                           state.model ? &*state.model : nullptr,
                           state.table_encoder ? &*state.table_encoder : nullptr};
  const JobResult result = run_in_thread_arena(state.options, [&] {
    return run_job(variant_from_json<Job>(Message::from_msgpack(job)), context);
  });
  Message reply = state.buffered_observer.drain();
  reply["result"] = variant_to_json(result);
  return serialise_message(reply);
}

}  // namespace kinema
