// A model as a zip of manifest.json and arrays. docs/reference/formats.md describes it.

#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/throw_error.h"
#include "kinema/encoder.h"
#include "model/model_parts.h"
#include "store/archive.h"
#include "video/luma_frame.h"

namespace kinema {
namespace {

using Json = nlohmann::ordered_json;
/// For parsing. `ordered_json` takes quadratic time in the key count, and recurses over nesting.
using StoredJson = nlohmann::json;

/// The kinds of file. The manifest's "format" is "kinema-model" or "kinema-encoder".
constexpr std::string_view kModelKind = "model";
constexpr std::string_view kEncoderKind = "encoder";

constexpr int kLatestFormatVersion = 3;

template <class Value>
Json optional_to_json(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Value>
std::optional<Value> parse_optional(const StoredJson& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<Value>());
}

/// nlohmann::json would cast any number, even one that is out of range.
std::uint64_t parse_json_count(const StoredJson& json) {
  if (!json.is_number_unsigned())
    throw_error(ErrorCode::kInvalidModel,
                "the manifest has a count that is not a non-negative integer");
  return json;
}

Json to_json(const TrainingSummary& summary) {
  return {{"seed", summary.seed},
          {"clips", summary.clip_count},
          {"clips_per_class", summary.clips_per_class},
          {"validation_accuracy", optional_to_json(summary.validation_accuracy)},
          {"mirrored", summary.mirrored},
          {"still_class", optional_to_json(summary.static_class)},
          // The skipped clips are paths. Older releases require the key.
          {"skipped", Json::array()}};
}

TrainingSummary parse_training_summary(const StoredJson& json) {
  TrainingSummary summary{parse_json_count(json.at("seed")),
                          parse_json_count(json.at("clips")),
                          {},
                          {},
                          parse_optional<double>(json.at("validation_accuracy")),
                          json.at("mirrored"),
                          parse_optional<std::string>(json.at("still_class"))};
  for (const StoredJson& count : json.at("clips_per_class")) {
    summary.clips_per_class.push_back(parse_json_count(count));
  }
  for (const StoredJson& clip : json.at("skipped")) {
    summary.skipped.push_back({clip.at("path"), clip.at("reason")});
  }
  return summary;
}

Json to_json(const ClipFingerprint& fingerprint) {
  Json json = {
      {"content", fingerprint.content_hash},
  };
  json[fingerprint.group_hash.empty() ? "group" : "group_hash"] = fingerprint.group_hash;
  // As one string, since an indented array would take a line per value.
  if (const auto& [values, duration, tolerance] = fingerprint.sketch; !values.empty())
    json["sketch"] = fmt::format("{:.3f} {:.3f} {}", duration, tolerance, fmt::join(values, " "));
  if (fingerprint.interval) {
    json["start"] = fingerprint.interval->start;
    json["end"] = fingerprint.interval->end;  // An open end is infinite, and is written as null.
  }
  return json;
}

ClipFingerprint parse_fingerprint(const StoredJson& json) {
  ClipFingerprint fingerprint{json.at("content"), std::nullopt,
                              json.contains("group_hash")
                                  ? json["group_hash"].get<std::string>()
                                  : hash_group_name(json.at("group").get<std::string>())};
  if (json.contains("sketch")) {
    std::istringstream values(json["sketch"].get<std::string>());
    values >> fingerprint.sketch.duration >> fingerprint.sketch.tolerance;
    for (int value = 0; values >> value;)
      fingerprint.sketch.values.push_back(static_cast<std::int8_t>(value));
    if (fingerprint.sketch.values.size() != kMotionSketchSize)
      throw_error(ErrorCode::kInvalidModel, "a sketch has {} values, expected {}",
                  fingerprint.sketch.values.size(), kMotionSketchSize);
  }
  if (json.contains("start")) {
    fingerprint.interval = {json.at("start"),
                            parse_optional<double>(json.at("end")).value_or(INFINITY)};
  }
  return fingerprint;
}

/// Has only the options that differ from their defaults.
Json to_json(const VideoOptions& options) {
  Json json = Json::object();
  if (options.roi) {
    json["roi"] = {options.roi->left, options.roi->top, options.roi->width, options.roi->height};
    json["frame_size"] = {options.roi_frame_width, options.roi_frame_height};
  }
  if (options.fps || options.default_fps != VideoOptions().default_fps) {
    json["fps"] = options.default_fps;
    json["fps_overrode_timestamps"] = options.fps.has_value();
  }
  return json;
}

VideoOptions parse_video_options(const StoredJson& json) {
  const auto parse_pixels = [&](const char* key, std::size_t index) {
    const std::uint64_t pixels = parse_json_count(json.at(key).at(index));
    if (pixels > kMaxFrameDimension)
      throw_error(ErrorCode::kInvalidModel, "video.{} has a value above {}", key,
                  kMaxFrameDimension);
    return static_cast<int>(pixels);
  };
  VideoOptions options;
  if (json.contains("roi")) {
    options.roi = {parse_pixels("roi", 0), parse_pixels("roi", 1), parse_pixels("roi", 2),
                   parse_pixels("roi", 3)};
    options.roi_frame_width = parse_pixels("frame_size", 0);
    options.roi_frame_height = parse_pixels("frame_size", 1);
  }
  options.default_fps = json.value("fps", options.default_fps);
  if (!(options.default_fps > 0))
    throw_error(ErrorCode::kInvalidModel, "video.fps is {}, but must be positive",
                options.default_fps);
  if (json.value("fps_overrode_timestamps", false)) options.fps = options.default_fps;
  return options;
}

void check_versions(const StoredJson& manifest, std::string_view kind, const std::string& file) {
  if (manifest.at("format") != fmt::format("kinema-{}", kind))
    throw_error(ErrorCode::kInvalidModel, "{}: not a Kinema {}", file, kind);
  for (const auto& [key, supported_version] : {std::pair("format_version", kLatestFormatVersion),
                                               std::pair("feature_version", kFeatureVersion)}) {
    const double version = manifest.at(key);
    if (version > supported_version) {
      throw_error(ErrorCode::kInvalidModel,
                  "{}: made by a newer Kinema: its {} is {}, and this release supports up to {}; "
                  "upgrade Kinema",
                  file, key, version, supported_version);
    }
    if (version < 1)
      throw_error(ErrorCode::kInvalidModel, "{}: the model is damaged: its {} is {}", file, key,
                  version);
  }
}

Recipe load_recipe(const StoredJson& manifest) {
  return Recipe::parse(manifest.at("recipe").get<std::string>(), manifest.at("recipe_name"));
}

void load_clip_stages(NamedArrays& arrays, bool overlapping_events, Model::Parts& parts) {
  const Matrix static_scores = arrays.extract("still_scores", 1, parts.classes.size());
  parts.clip_gate.static_scores.assign(static_scores.values().begin(),
                                       static_scores.values().end());
  if (std::ranges::any_of(parts.clip_gate.static_scores,
                          [](float p) { return p < 0 || p > 1.001F; })) {
    throw_error(ErrorCode::kInvalidModel, "still_scores has a value outside the range 0 to 1");
  }
  parts.classifier = parts.recipe.stages().classifier->load(arrays.extract_by_prefix("classifier"),
                                                            parts.make_task());
  parts.detector = Detector::load(arrays.extract_by_prefix("detector"), parts.event_classes.size(),
                                  parts.encoder.size(), overlapping_events);
}

void load_table_stages(NamedArrays& arrays, bool overlapping_events, Model::Parts& parts) {
  parts.table_encoder = std::make_shared<TableEncoder>(
      TableEncoder::load(parts.recipe, arrays.extract_by_prefix("sources")));
  parts.context_model =
      ContextModel::load({parts.event_classes.size(), overlapping_events},
                         parts.table_encoder->layout(), arrays.extract_by_prefix("context"));
}

Model load_model(const StoredJson& manifest, NamedArrays& arrays) {
  const Recipe recipe = load_recipe(manifest);
  const bool has_context_model = arrays.contains("context/weights");
  auto parts = std::make_shared<Model::Parts>(
      has_context_model ? Encoding{recipe, SignatureEncoder(recipe.stages())}
                        : Encoding::load(recipe, arrays),
      manifest.at("classes").get<std::vector<std::string>>());
  const std::vector<std::string>& classes = parts->classes;
  parts->overlapping = manifest.at("overlapping_labels");
  parts->summary = parse_training_summary(manifest.at("training"));
  parts->video_options = parse_video_options(manifest.value("video", StoredJson::object()));
  const std::optional<std::string>& static_class = parts->summary.static_class;
  if (classes.size() < 2 || parts->summary.clips_per_class.size() != classes.size() ||
      (static_class && std::ranges::count(classes, *static_class) != 1)) {
    throw_error(
        ErrorCode::kInvalidModel,
        "the manifest needs at least 2 classes, consistent with clips_per_class and still_class");
  }
  for (const StoredJson& clip : manifest.at("trained_on"))
    parts->training_fingerprints.push_back(parse_fingerprint(clip));

  (has_context_model ? load_table_stages : load_clip_stages)(
      arrays, manifest.at("overlapping_events"), *parts);
  Model model(std::move(parts));
  model.metadata = manifest.value("metadata", model.metadata);
  return model;
}

VideoEncoder load_video_encoder(const StoredJson& manifest, NamedArrays& arrays) {
  return VideoEncoder(std::make_shared<Encoding>(Encoding::load(load_recipe(manifest), arrays)));
}

/// `open_archive` returns the archive after validating its manifest, and `build_object`
/// deserialises it.
template <class Open, class Build>
auto read_model_archive(std::string_view kind, const std::string& name, Open open_archive,
                        Build build_object) {
  const auto make_damage_error = [&](const std::exception& cause) {
    return Error(ErrorCode::kInvalidModel,
                 fmt::format("{}: the {} is damaged: {}", name, kind, cause.what()));
  };
  try {
    StoredJson manifest;
    Archive archive = open_archive([&](const std::string& text) {
      manifest = StoredJson::parse(text);
      check_versions(manifest, kind, name);
    });
    try {
      return build_object(manifest, archive.arrays);
    } catch (const Error& error) {
      throw make_damage_error(error);
    }
  } catch (const Json::exception& error) {
    throw make_damage_error(error);
  }
}

template <class Build>
auto read_model_bytes(std::string_view kind, std::string_view bytes, Build build_object) {
  const std::string name = fmt::format("the stored {}", kind);
  const auto open_archive = [&](const ManifestValidator& check) {
    return parse_archive(bytes, name, check);
  };
  return read_model_archive(kind, name, open_archive, build_object);
}

Archive build_model_archive(std::string_view kind, const Encoding& encoding,
                            const Json& extra_fields) {
  Json manifest = {{"format", fmt::format("kinema-{}", kind)},
                   {"format_version", kLatestFormatVersion},
                   {"feature_version", kFeatureVersion},
                   {"recipe_name", encoding.recipe.name()},
                   {"recipe", encoding.recipe.to_toml()}};
  manifest.update(extra_fields);
  Archive archive{manifest.dump(1, ' ', false, Json::error_handler_t::replace), {}};
  encoding.save(archive.arrays);
  return archive;
}

Archive build_model_archive(const Model& full_model) {
  const Model::Parts& model = full_model.parts();
  Json training_fingerprints = Json::array();
  for (const ClipFingerprint& fingerprint : model.training_fingerprints)
    training_fingerprints.push_back(to_json(fingerprint));
  Json fields = {
      {"classes", model.classes},
      {"overlapping_labels", model.overlapping},
      {"overlapping_events", model.context_model ? model.context_model->chains().overlapping
                                                 : model.detector->overlapping()},
      {"training", to_json(model.summary)},
      {"trained_on", training_fingerprints},
      {"metadata", full_model.metadata}};
  if (const Json video = to_json(model.video_options); !video.empty()) fields["video"] = video;
  Archive archive = build_model_archive(kModelKind, model, fields);
  if (model.context_model) {
    archive.arrays.insert_with_prefix("sources", model.table_encoder->save());
    archive.arrays.insert_with_prefix("context", model.context_model->save());
    return archive;
  }
  archive.arrays.insert_with_prefix("classifier", model.classifier->save());
  archive.arrays.insert_with_prefix("detector", model.detector->save());
  archive.arrays.insert("still_scores", Matrix::from_row(model.clip_gate.static_scores));
  return archive;
}

}  // namespace

void Model::save(const std::filesystem::path& file) const {
  const Archive archive = build_model_archive(*this);
  save_archive(file, archive.manifest, archive.arrays);
}

std::string Model::to_bytes() const {
  const Archive archive = build_model_archive(*this);
  return serialize_archive(archive.manifest, archive.arrays);
}

Model Model::load(const std::filesystem::path& file) {
  const auto open_archive = [&](const ManifestValidator& check) {
    return load_archive(file, check);
  };
  return read_model_archive(kModelKind, file, open_archive, load_model);
}

Model Model::from_bytes(std::string_view bytes) {
  return read_model_bytes(kModelKind, bytes, load_model);
}

std::string VideoEncoder::to_bytes() const {
  const Archive archive = build_model_archive(kEncoderKind, *encoding_, Json::object());
  return serialize_archive(archive.manifest, archive.arrays);
}

VideoEncoder VideoEncoder::from_bytes(std::string_view bytes) {
  return read_model_bytes(kEncoderKind, bytes, load_video_encoder);
}

}  // namespace kinema
