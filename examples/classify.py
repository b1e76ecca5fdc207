"""Trains, saves, and labels new clips: python classify.py DATA MODEL VIDEO..."""

import sys

import kinema

data_directory, model_file, *videos = sys.argv[1:]

data = kinema.load_dataset(data_directory)
classifier = kinema.ActionClassifier(recipe="default")
classifier.fit(data)  # Leaves out a test split, if there is one.
classifier.save(model_file)

for prediction in kinema.load(model_file).predictions(videos):
    print(prediction.clip, prediction.error or prediction.label)
