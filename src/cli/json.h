#pragma once

// The output of `--json`: each function returns one line. The keys are a stable public interface.

#include <filesystem>
#include <string>
#include <vector>

#include "kinema/analyze.h"
#include "kinema/dataset.h"
#include "kinema/evaluate.h"
#include "kinema/findings.h"
#include "kinema/model.h"
#include "kinema/recipe.h"
#include "kinema/render.h"
#include "kinema/video.h"

namespace kinema::cli {

std::string format_json_line(const PredictionResult& outcome,
                             const std::vector<std::string>& classes);
std::string format_json_line(const Evaluation& evaluation);
std::string format_json_line(const std::filesystem::path& path, const VideoInfo& video);
std::string format_json_line(const std::filesystem::path& path, const Dataset& data);
std::string format_json_line(const std::filesystem::path& path, const Model& model,
                             const Dataset* training_data = nullptr);
std::string format_json_line(const Analysis& analysis);
std::string format_json_line(const Findings& findings);
std::string format_json_line(const BuiltInRecipe& recipe);
std::string format_json_line(const Recipe& recipe);
std::string format_json_line(const std::filesystem::path& video,
                             const std::filesystem::path& output, const RenderResult& rendering);
std::string format_extraction_json_line(const std::filesystem::path& video,
                                        const std::filesystem::path& output, const char* count_key,
                                        std::size_t count);

}  // namespace kinema::cli
