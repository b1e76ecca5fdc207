// Learns from a folder of class folders or a manifest, saves the model, and labels a video:
//   train_and_predict clips/ actions.kinema new-clip.mp4

#include <kinema/error.h>
#include <kinema/model.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: train_and_predict DATA MODEL VIDEO\n";
    return 2;
  }
  const kinema::Dataset clips = kinema::training_part(kinema::load_dataset(argv[1]));
  const auto model = kinema::Model::train(clips, kinema::Recipe::load("default"));
  model.save(argv[2]);

  const kinema::Prediction prediction = model.predict(argv[3]);
  std::cout << prediction.label.value_or("(no motion)") << '\n';
  for (std::size_t i = 0; i < prediction.scores.size(); ++i)
    std::cout << "  " << model.classes()[i] << ' ' << prediction.scores[i] << '\n';
} catch (const kinema::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
